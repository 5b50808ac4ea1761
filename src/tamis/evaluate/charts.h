// The analyses behind the page's charts, from bounded samples and for the top columns. docs/report.md lists the keys.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tamis/base/json.h"
#include "tamis/evaluate/report_sample.h"
#include "tamis/recipe/prepare.h"

namespace tamis {

// The target of a sample's rows. Beyond ten classes, the rarest are pooled.
struct Outcome {
  Reals labels;
  std::vector<std::string> classes;
  std::vector<std::size_t> places;  // Of each of the target's own classes, among these.

  // The same pooling, for other rows and for counts of each class.
  Reals labels_of(const Reals& own) const;
  std::vector<std::size_t> counts_of(std::span<const std::size_t> own) const;
};

Outcome outcome_of(const Target& target, const Reals& labels);

struct SampledTable {
  const ReportSample* report_sample;
  std::vector<Field> fields;       // One for each of its columns.
  std::vector<std::size_t> order;  // Of the columns, the most important first.
  const Outcome* outcome = nullptr;
  std::optional<std::size_t> time;  // The column that orders the rows.
};

// Distributions, box plots, gaps and correlations.
Json table_charts(const SampledTable& table, const Job& job);

// Adds to each of those distributions what the recipe makes of its column.
void add_prepared_distributions(Json& distributions, const Prepared& prepared, const Job& job);

// Mutual information, a tree, importances and paths. `ranked` names columns that may be used, the most important first;
// its first `kept`, and then the rest, are put in the order that a forest gives them.
Json model_charts(const Prepared& prepared, std::vector<std::string>& ranked, std::size_t kept, const Job& job);

}  // namespace tamis
