// Every way to choose groups of columns, behind one call. docs/selection.md compares them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tamis/select/filters.h"

namespace tamis {

struct SelectOptions {
  std::string method = "auto";
  std::optional<std::size_t> count;
  // The least score of a ranking; a search's tolerance; stability's least share; or the correlation filter's |r|.
  std::optional<double> threshold;
  std::string model = "linear";  // For a search; or "logistic" or "forest".
};

struct Selection {
  std::vector<std::size_t> selected;  // The best first, where the method has an order.
  std::vector<double> scores;         // For each group.
  std::vector<std::string> reasons;
  std::vector<Pick> steps;            // Of a search.
  std::string note;                   // About the whole, such as that no signal was found.
  std::vector<std::string> causes;    // For each group that was not selected: its reason without the particulars.
  std::vector<std::string> evidence;  // For each group, if its reason does not give it.
};

std::vector<std::string> selection_methods();

// `names` are the groups'. All but the correlation filter need labels.
Selection select_groups(const RankingProblem& problem, std::span<const std::string> names,
                        const SelectOptions& options);

}  // namespace tamis
