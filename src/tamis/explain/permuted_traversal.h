// How a forest's sums change when a row takes one group of its values from another row.
//
// A row with a donor's values follows the row's own path until a node on that group sends it the other way. Only from
// there is it walked, as a permuted row. A block of rows goes down a tree together, so each node splits a list of them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "tamis/models/forest.h"

namespace tamis {

class PermutedTraversal {
 public:
  static constexpr std::size_t kLanes = 8;  // The row itself, and then up to seven donors.

  // A node. Values are compared as ranks among the table's own, which take half the room.
  struct RankedNode {
    std::int32_t bar = 0;  // The least rank that goes right, or −1 for a split of levels.
    std::uint32_t place = 0;
    std::uint32_t group = 0;
    std::uint32_t left = 0;  // 0 for a leaf.
  };

  // A feature's ranks. One with gaps has two places: for the nodes that send them left, and for those that send them
  // right.
  struct Place {
    std::size_t feature = 0;
    std::int32_t gap_rank = -1;
    std::uint32_t group = 0;
    std::span<const double> values;  // By rank.
  };

  struct Changes {
    std::vector<double> sums;        // For each row and output.
    std::vector<double> by_shuffle;  // For each group, row of a full block, lane and output.
    std::vector<double> trees;       // How many each row walked.
  };

  // A column in two groups is an error. The forest must outlive it.
  PermutedTraversal(const Forest& forest, const Matrix& x, std::span<const std::vector<std::size_t>> groups,
                    const Job& job);

  // The most rows to follow at once: a power of two that does not depend on the number of threads.
  std::size_t block_rows() const { return block_rows_; }

  Changes follow(std::size_t first, std::size_t count, std::span<const std::vector<std::uint32_t>> donors,
                 bool out_of_bag, const Job& job) const;

 private:
  const Forest* forest_;
  std::size_t groups_;  // The features in none share one more, which is never shuffled.
  std::size_t block_rows_;
  std::vector<RankedColumn> columns_;
  std::vector<Place> places_;
  std::vector<std::vector<RankedNode>> nodes_;
};

}  // namespace tamis
