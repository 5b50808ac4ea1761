// Mutual information, in nats, between a target and columns of numbers or levels.
//
// Two columns of levels are counted. Two of numbers take the estimate of Kraskov, Stögbauer and Grassberger (2004), and
// one of each that of Ross (2014). Numbers are divided by their deviation, and equal ones are parted by a tiny seeded
// jitter. A result is never below 0 or above the entropy of the levels, and is 0 for a constant column.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/table/column.h"

namespace tamis {

// Each distinct value of a discrete one is a level. Gaps are allowed, and infinities are not.
struct Variable {
  Reals values;
  bool is_discrete = false;
};

struct InformationOptions {
  std::size_t neighbours = 3;
  std::uint64_t seed = 0;
};

// Each column is taken over the rows where it and the target are known.
std::vector<double> mutual_information(std::span<const Variable> columns, const Variable& target,
                                       const InformationOptions& options, const Job& job);

}  // namespace tamis
