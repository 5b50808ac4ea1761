// A scorecard's bins, and what they say about a target.
#pragma once

#include <span>
#include <vector>

namespace tamis {

// One bin's part of an information value, from its shares of the events and of the other rows.
double information_part(double event_share, double other_share);

// Of rows that are in bins numbered from 0, for one class against the rest. A bin without a class gets half a row of
// it.
double information_value(std::span<const std::size_t> bins, std::span<const double> classes, double event);

// The places in `sorted` at which up to `bins` parts of about equal size start, and then its end. Equal values stay
// together.
std::vector<std::size_t> even_cuts(std::span<const double> sorted, std::size_t bins);

struct MonotoneBins {
  std::size_t most = 5;
  double least_share = 0.05;
  bool counts_events = false;  // The target is 0 or 1.
};
// The edges of bins whose mean target only rises or only falls. Of all such cuts at 40 quantiles, they have the most
// information value or, for a target of numbers, leave the least squared error. No value may be a gap.
std::vector<double> monotone_edges(std::span<const double> values, std::span<const double> target,
                                   const MonotoneBins& wanted);

}  // namespace tamis
