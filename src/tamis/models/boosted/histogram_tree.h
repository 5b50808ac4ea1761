// One tree of a boosted model, grown leaf by leaf on histograms of the loss's derivatives (Ke et al., 2017).
#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "tamis/models/boosted/bins.h"

namespace tamis {

// The loss's first and second derivative at a row, or their sums.
struct alignas(8) Derivatives {
  float slope = 0;
  float curvature = 0;

  Derivatives operator+(Derivatives other) const { return {slope + other.slope, curvature + other.curvature}; }
  Derivatives operator-(Derivatives other) const { return {slope - other.slope, curvature - other.curvature}; }
};

// Leaves are numbered as they appear. The rows that go left keep their leaf, and the others get the next number.
struct BinSplit {
  float gain = 0;
  std::size_t column = 0;
  std::uint8_t leaf = 0;
  std::uint8_t last_left = 0;   // Of a column of numbers.
  std::bitset<256> goes_right;  // For each bin.
  Derivatives left;
};

struct LeafLimits {
  std::size_t most_leaves = 31;
  float least_rows = 20;
  float penalty = 1;          // On a leaf's value.
  float least_curvature = 0;  // That of so many average rows, which is what a leaf is held to. The grower sets it.
};

// The gain of each column's best split of the first rows, which have these derivatives.
std::vector<double> root_gains(std::span<const BinnedColumn> columns, std::span<const Derivatives> rows,
                               LeafLimits limits);

class HistogramGrower {
 public:
  static constexpr std::size_t kMostBins = 65'535;

  // It splits by the `chosen` columns, which have at most kMostBins between them. The columns must outlive it.
  HistogramGrower(std::span<const BinnedColumn> columns, std::vector<std::size_t> chosen, std::size_t rows);

  // It rearranges `rows`.
  std::vector<BinSplit> grow(std::span<const Derivatives> derivatives, std::span<std::uint32_t> rows,
                             LeafLimits limits);

 private:
  struct Leaf {
    std::span<std::uint32_t> rows;
    Derivatives total;
    std::span<Derivatives> histogram;
    BinSplit best;
  };

  void fill_histogram(const Leaf& leaf, std::span<const Derivatives> derivatives) const;
  void find_split(Leaf& leaf, LeafLimits limits) const;

  std::span<const BinnedColumn> columns_;
  std::vector<std::size_t> chosen_;
  std::vector<std::size_t> offsets_;  // Of each chosen column in a histogram, and then its size.
  // Each row's places in a histogram. A column's commonest bin is left out, so mostly-zero columns cost little.
  std::vector<std::uint16_t> places_;
  std::vector<std::size_t> row_starts_;
  std::vector<Derivatives> histograms_;
};

// Writes the leaf of every row.
void find_leaves(std::span<const BinnedColumn> columns, std::span<const BinSplit> splits,
                 std::span<std::uint8_t> leaves);

}  // namespace tamis
