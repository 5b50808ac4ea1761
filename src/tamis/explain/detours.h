// How a forest's sums change when a row takes one group of its values from another row.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tamis/models/forest.h"

namespace tamis {

class Detours {
 public:
  static constexpr std::size_t kLanes = 8;  // The row itself, and then up to seven donors.

  // A node whose feature is the offset of its lanes in a row's cells.
  struct Turn {
    double threshold;
    std::uint32_t cell;
    std::uint32_t left;
  };

  // A group's cells follow each other.
  struct Span {
    std::uint32_t first = 0;
    std::uint32_t length = 0;
    std::uint32_t group = 0;
  };

  struct Changes {
    std::vector<double> sums;        // For each row and output.
    std::vector<double> by_shuffle;  // For each row, group, lane and output.
    std::vector<double> trees;       // How many each row walked.
  };

  // A column in two groups is an error. The forest must outlive it.
  Detours(const Forest& forest, std::span<const std::vector<std::size_t>> groups, const Job& job);

  Changes follow(const Matrix& x, std::size_t first, std::size_t count,
                 std::span<const std::vector<std::uint32_t>> donors, bool out_of_bag, const Job& job) const;

 private:
  const Forest* forest_;
  std::size_t groups_;
  std::vector<std::size_t> features_;  // In the order of their cells.
  std::vector<Span> spans_;            // For each of those. A feature that is in no group has an empty one.
  std::vector<std::vector<Turn>> turns_;
};

}  // namespace tamis
