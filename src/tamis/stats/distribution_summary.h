// A few bins that describe a column's training rows, and how far other rows are from them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tamis/table/levels.h"

namespace tamis {

// Numbers are cut at their deciles and half their range beyond each end, and a value on an edge goes up. Each of a
// category's commonest levels is a bin, and the others share one more.
struct DistributionSummary {
  std::vector<double> edges;
  std::vector<std::string> levels;
  std::vector<double> counts;  // Of the training rows, or a sample of them, in each bin. The gaps come last.
};

class JsonReader;
// From the `edges` or `levels` of an entry in a recipe, and its `counts`.
DistributionSummary read_summary(JsonReader& entry);

// `values` may have gaps.
DistributionSummary summarise_numbers(std::span<const double> values);
// It names only levels that several rows have.
DistributionSummary summarise_levels(const LevelCounts& counts);

// The population stability index of two lists of counts. Half a row is added to each bin.
double stability_index(std::span<const double> expected, std::span<const double> found);
// Whether two samples of one population would differ so much less than once in 100,000 times, by the G-test.
bool differ_beyond_chance(std::span<const double> expected, std::span<const double> found);

}  // namespace tamis
