// The vector loops over a node's rows. They may read, but never write, up to kSlack values past a node's last row.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tamis/models/tree/node_splitter.h"

namespace tamis {

inline constexpr std::size_t kSlack = 64;

// Sums over some of a node's rows.
struct RowSums {
  double weight = 0;
  double residual = 0;
  std::size_t count = 0;
};

// A node's labels less their mean, scaled to at most about 1 and multiplied by the weights.
struct Residuals {
  double* values = nullptr;  // With kSlack to spare, which may be written.
  RowSums total;
  double mean = 0;
  double scale = 1;
  double largest = 0;    // The largest in size, before weighting: 0 in a pure node.
  double magnitude = 0;  // The sum of their sizes.
  double squares = 0;    // The weighted sum of squares.
};

// Fills everything, and the array that `values` already points to.
void find_residuals(const NodeRows& node, Residuals& residuals);

// The fall in squared error when `left` is parted from the rest of `whole`.
inline double gain_of(const RowSums& left, const RowSums& whole, double least_weight) {
  const double contrast = left.residual * whole.weight - left.weight * whole.residual;
  return contrast * contrast / (whole.weight * left.weight * std::max(whole.weight - left.weight, least_weight));
}

// A node's rows by their rank on one feature, against the range from `low` to `high`.
struct RankZones {
  RowSums up_to_low;
  RowSums gaps;
  std::uint32_t last_up_to_low = 0;
  std::uint32_t first_above = kGapRank;
  std::size_t inside = 0;  // Rows above `low` and up to `high`.
};

// Also writes rank · 2^32 + index for each row inside to `keys`, which has kSlack to spare.
RankZones find_zones(const NodeRows& node, const double* residuals, const std::uint32_t* ranks, std::uint32_t low,
                     std::uint32_t high, std::uint64_t* keys);

// Sorts such keys, whose ranks lie from `low` to `high`. `spare` is as long as `keys`.
void sort_keys(std::span<std::uint64_t> keys, std::uint32_t low, std::uint32_t high, std::uint64_t* spare);

inline void gather_ranks(const NodeRows& node, const Candidate& candidate, std::uint32_t* out) {
  const Candidate local = candidate;
  for (std::size_t i = 0; i < node.count; ++i) out[i] = local.rank(node.rows[i]);
}

struct RowSlots {
  std::uint32_t* rows;
  double* labels;
  double* weights;
};

// Copies the rows up to `left_rank` to the start of `out` and the others after them, each in their order. Returns the
// number on the left.
std::size_t partition(const NodeRows& node, const std::uint32_t* ranks, std::uint32_t left_rank, bool gaps_go_left,
                      RowSlots out);

}  // namespace tamis
