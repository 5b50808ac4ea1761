// A score for each group of columns; the higher, the more it says about the target. docs/measures.md defines them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tamis/models/forest.h"
#include "tamis/models/grouped.h"
#include "tamis/models/validation/folds.h"
#include "tamis/stats/order.h"

namespace tamis {

struct RankingProblem {
  const GroupedMatrix* x;
  Labels labels;
  std::uint64_t seed = 0;
  Job job;
  // Rows with the same key share a fold. Without keys, each row is by itself.
  std::span<const std::uint64_t> keys;
  bool keys_are_periods =
      false;  // Counted from 0. A split then trains on the periods before the one that it holds out.

  std::shared_ptr<const Forest> forest;  // The reference forest, if it is grown already.

  // Up to five, stratified by class.
  std::vector<Split> splits() const;
};

struct Ranking {
  std::vector<double> scores;
  std::vector<double> spreads;  // Their standard deviations, if the method has them.
};

struct RankingMethod {
  std::string_view name;
  std::string_view meaning;  // Of a score.
  Ranking (*rank)(const RankingProblem& problem);
  bool needs_classes = false;
};

std::span<const RankingMethod> ranking_methods();

// An unknown name is a wrong call.
const RankingMethod& ranking_method(std::string_view name);

Ranking rank_groups(const RankingMethod& method, const RankingProblem& problem);

// The forest behind the rankings that need one, and behind the report's importance.
std::shared_ptr<const Forest> reference_forest(const RankingProblem& problem);

// SHAP values summed over each group's columns: a column for each output and group, in that order.
Dense grouped_shap(const Forest& forest, const GroupedMatrix& x, const Job& job);

}  // namespace tamis
