// How a forest's sums change when a row takes one group of its values from another row.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "tamis/models/forest.h"

namespace tamis {

class Detours {
 public:
  static constexpr std::size_t kLanes = 8;  // The row itself, and then up to seven donors.

  // An inner node. Values are compared as ranks among the table's own, which take half the room.
  struct Turn {
    std::int32_t bar;    // The least rank that goes right; or, for a split of levels, the node's complement.
    std::uint32_t cell;  // The offset of its feature's lanes in a row's cells.
    std::array<std::int32_t, 2> children;  // A turn, or the complement of a leaf's node.
  };

  // The cells of one group, which follow each other.
  struct Span {
    std::uint32_t first = 0;
    std::uint32_t last = 0;  // From the first, to the start of the last feature's.
  };

  struct Changes {
    std::vector<double> sums;        // For each row and output.
    std::vector<double> by_shuffle;  // For each row, cell and output. A group has them at its first cells.
    std::vector<double> trees;       // How many each row walked.
  };

  // A column in two groups is an error. The forest must outlive it.
  Detours(const Forest& forest, const Matrix& x, std::span<const std::vector<std::size_t>> groups, const Job& job);

  std::size_t cells_in_row() const { return places_.size() * kLanes; }
  std::size_t first_cell(std::size_t group) const { return group_starts_[group]; }

  Changes follow(std::size_t first, std::size_t count, std::span<const std::vector<std::uint32_t>> donors,
                 bool out_of_bag, const Job& job) const;

  // A feature's lanes. One with gaps has two places: for the nodes that send them left, and for those that send them
  // right.
  struct Place {
    std::size_t feature = 0;
    std::int32_t gap_rank = -1;
    Span span;
    bool is_shuffled = false;
    std::span<const double> values;  // By rank.
  };

 private:
  const Forest* forest_;
  std::vector<RankedColumn> columns_;
  std::vector<Place> places_;
  std::vector<std::size_t> group_starts_;
  std::vector<std::vector<Turn>> turns_;
};

}  // namespace tamis
