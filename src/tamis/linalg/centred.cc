#include "tamis/linalg/centred.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tamis/linalg/blas.h"
#include "tamis/linalg/products.h"

namespace tamis {
namespace {

constexpr std::size_t kParts = 16;

double line_times(const SparseLines& lines, std::size_t line, const double* vector) {
  const std::uint32_t* places = lines.places.data();
  const double* values = lines.values.data();
  std::array<double, 4> sums{};
  std::size_t i = lines.start(line);
  const std::size_t end = lines.start(line + 1);
  for (; i + sums.size() <= end; i += sums.size()) {
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += values[i + k] * vector[places[i + k]];
  }
  for (; i < end; ++i) sums[0] += values[i] * vector[places[i]];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// Calls `work(first, end)` for runs of lines that have about as many entries each.
template <class Work>
void for_each_run(const SparseLines& lines, std::size_t work_for_entry, const Job& job, const Work& work) {
  const std::size_t entries = lines.start(lines.count());
  const auto edge = [&](std::size_t part) {
    if (part == kParts) return lines.count();
    const auto* found = std::lower_bound(lines.starts.begin(), lines.starts.end() - 1,
                                         static_cast<std::int64_t>(part * entries / kParts));
    return static_cast<std::size_t>(found - lines.starts.begin());
  };
  job.sized_for((entries + lines.count()) * work_for_entry / 3).for_each(kParts, [&](std::size_t part) {
    work(edge(part), edge(part + 1));
  });
}

// The products of all pairs of `lines`, in which each place counts `weight_of(place)` times.
template <class WeightOf>
Dense products_of(const SparseLines& lines, const SparseLines& across, const WeightOf& weight_of, const Job& job) {
  Dense products(lines.count(), lines.count());
  job.for_each(lines.count(), [&](std::size_t line) {
    double* sums = products.column(line).data();
    for (std::size_t i = lines.start(line); i < lines.start(line + 1); ++i) {
      const std::size_t place = lines.places[i];
      const double factor = lines.values[i] * weight_of(place);
      for (std::size_t k = across.start(place), end = across.start(place + 1); k < end; ++k)
        sums[across.places[k]] += factor * across.values[k];
    }
  });
  return products;
}

}  // namespace

Dense CentredDense::gram(bool of_rows, const Job& job) const {
  return of_rows ? gram_of_rows(cells_, job) : tamis::gram(cells_, job);
}

RowBlocks CentredDense::times(ConstPanel v) const {
  return {rows(), v.width, [this, v](std::size_t first, Panel block) {
            multiply(cells_.with_rows(first, block.rows), Form::plain, v, Form::plain, block);
          }};
}

Dense CentredDense::transposed_times(ConstPanel u, const Job& job) const {
  return cross_products(cells_.view(), u.view(), job);
}

void centre_offset_columns(SparseMatrix& cells, std::span<double> means) {
  const SparseLines& columns = cells.by_column;
  std::vector<double> offsets(means.size());
  bool has_any = false;
  for (std::size_t j = 0; !columns.starts.empty() && j < columns.count(); ++j) {
    const auto is_near = [&](double value) { return std::abs(value - means[j]) < std::abs(means[j]) / 4; };
    if (columns.values_in(j).size() < columns.length || !std::ranges::all_of(columns.values_in(j), is_near)) continue;
    offsets[j] = std::exchange(means[j], 0);
    has_any = true;
  }
  for (SparseLines* lines : {&cells.by_row, &cells.by_column}) {
    if (!has_any || lines->starts.empty()) continue;
    lines->values = Reals::copy_of(lines->values);
    for (std::size_t line = 0; line < lines->count(); ++line) {
      for (std::size_t i = lines->start(line); i < lines->start(line + 1); ++i)
        lines->values.writable()[i] -= offsets[lines == &cells.by_row ? lines->places[i] : line];
    }
  }
}

CentredSparse::CentredSparse(SparseMatrix cells, std::vector<double> means, std::span<const double> weights)
    : cells_(std::move(cells)), means_(std::move(means)), roots_(cells_.rows(), 1) {
  centre_offset_columns(cells_, means_);
  std::ranges::transform(weights, roots_.begin(), [](double weight) { return std::sqrt(weight); });
}

Dense CentredSparse::gram(bool of_rows, const Job& job) const {
  if (!of_rows) {
    Dense products =
        products_of(cells_.by_column, cells_.by_row, [&](std::size_t row) { return roots_[row] * roots_[row]; }, job);
    const double weight = dot(roots_, roots_);
    job.for_each(width(), [&](std::size_t j) {
      add_combination(std::array{means_.data()}, std::array{-weight * means_[j]}, products.column(j));
    });
    return products;
  }
  Dense products = products_of(cells_.by_row, cells_.by_column, [](std::size_t) { return 1.0; }, job);
  std::vector<double> shifts(rows(), dot(means_, means_) / 2);
  for (std::size_t row = 0; row < rows(); ++row) shifts[row] -= line_times(cells_.by_row, row, means_.data());
  job.for_each(rows(), [&](std::size_t j) {
    for (std::size_t i = 0; i < rows(); ++i)
      products(i, j) = (products(i, j) + (shifts[i] + shifts[j])) * (roots_[i] * roots_[j]);
  });
  return products;
}

RowBlocks CentredSparse::times(ConstPanel v) const {
  std::vector<double> offsets(v.width);
  for (std::size_t k = 0; k < v.width; ++k) offsets[k] = dot(means_, v.column(k));
  return {rows(), v.width, [this, v, offsets](std::size_t first, Panel block) {
            for (std::size_t k = 0; k < v.width; ++k) {
              for (std::size_t row = first; double& cell : block.column(k)) {
                cell = roots_[row] * (line_times(cells_.by_row, row, v.column(k).data()) - offsets[k]);
                ++row;
              }
            }
          }};
}

Dense CentredSparse::times(ConstPanel v, const Job& job) const {
  const RowBlocks blocks = times(v);
  Dense result(rows(), v.width);
  for_each_run(cells_.by_row, v.width, job, [&](std::size_t first, std::size_t end) {
    blocks.fill(first, panel_of(result).with_rows(first, end - first));
  });
  return result;
}

Dense CentredSparse::transposed_times(ConstPanel u, const Job& job) const {
  Dense weighted(rows(), u.width);
  std::vector<double> sums(u.width);
  for (std::size_t k = 0; k < u.width; ++k) {
    std::ranges::transform(u.column(k), roots_, weighted.column(k).begin(), std::multiplies());
    sums[k] = dot(u.column(k), roots_);
  }
  Dense result(width(), u.width);
  for_each_run(cells_.by_column, u.width, job, [&](std::size_t first, std::size_t end) {
    for (std::size_t k = 0; k < u.width; ++k) {
      for (std::size_t j = first; j < end; ++j)
        result(j, k) = line_times(cells_.by_column, j, weighted.column(k).data()) - means_[j] * sums[k];
    }
  });
  return result;
}

}  // namespace tamis
