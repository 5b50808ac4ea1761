#include "tamis/linalg/products.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/linalg/products.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;

// Adds to out[i + j · stride] the product of a[i] and b[j] over some rows, with every sum in a register.
template <std::size_t Height, std::size_t Width>
HWY_INLINE void cross_tile(const double* const* a, const double* const* b, std::size_t first, std::size_t last,
                           double* out, std::size_t stride) {
  std::array<Vector, Height * Width> sums;
  sums.fill(hn::Zero(d));
  const auto add = [&](const auto& load) HWY_ATTR {
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < Height; ++i) {
      const Vector left = load(a[i]);
      HWY_UNROLL(4)
      for (std::size_t j = 0; j < Width; ++j) sums[i * Width + j] = hn::MulAdd(left, load(b[j]), sums[i * Width + j]);
    }
  };
  std::size_t row = first;
  for (; row + hn::Lanes(d) <= last; row += hn::Lanes(d)) {
    add([&](const double* column) HWY_ATTR { return hn::LoadU(d, column + row); });
  }
  if (row < last) add([&](const double* column) HWY_ATTR { return hn::LoadN(d, column + row, last - row); });
  HWY_UNROLL(12)
  for (std::size_t k = 0; k < sums.size(); ++k) out[k / Width + k % Width * stride] += hn::ReduceSum(d, sums[k]);
}

template <std::size_t Width>
HWY_INLINE void cross_strip(std::span<const double* const> a, const double* const* b, std::size_t first,
                            std::size_t last, double* out, std::size_t stride) {
  std::size_t i = 0;
  for (; i + 4 <= a.size(); i += 4) cross_tile<4, Width>(&a[i], b, first, last, out + i, stride);
  for (; i < a.size(); ++i) cross_tile<1, Width>(&a[i], b, first, last, out + i, stride);
}

void cross_panel(std::span<const double* const> a, std::span<const double* const> b, std::size_t rows, double* out,
                 std::size_t stride) {
  constexpr std::size_t kRows = 512;
  for (std::size_t first = 0; first < rows; first += kRows) {
    const std::size_t last = std::min(rows, first + kRows);
    std::size_t j = 0;
    for (; j + 3 <= b.size(); j += 3) cross_strip<3>(a, &b[j], first, last, out + j * stride, stride);
    for (; j < b.size(); ++j) cross_strip<1>(a, &b[j], first, last, out + j * stride, stride);
  }
}

double dot(std::span<const double> a, std::span<const double> b) {
  std::array<Vector, 4> sums;
  sums.fill(hn::Zero(d));
  std::size_t i = 0;
  for (; i + 4 * hn::Lanes(d) <= a.size(); i += 4 * hn::Lanes(d)) {
    HWY_UNROLL(4)
    for (std::size_t k = 0; k < 4; ++k)
      sums[k] = hn::MulAdd(hn::LoadU(d, a.data() + i + k * hn::Lanes(d)), hn::LoadU(d, b.data() + i + k * hn::Lanes(d)),
                           sums[k]);
  }
  for (; i < a.size(); i += hn::Lanes(d))
    sums[0] = hn::MulAdd(hn::LoadN(d, a.data() + i, a.size() - i), hn::LoadN(d, b.data() + i, a.size() - i), sums[0]);
  return hn::ReduceSum(d, hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3])));
}

// Adds Count columns, each times its weight, to some rows of `out`.
template <std::size_t Count>
HWY_INLINE void add_columns(const double* const* columns, const double* weights, std::size_t first, std::size_t last,
                            double* HWY_RESTRICT out) {
  const auto sum = [&](const auto& load) HWY_ATTR {
    Vector total = load(out);
    HWY_UNROLL(8)
    for (std::size_t k = 0; k < Count; ++k) total = hn::MulAdd(load(columns[k]), hn::Set(d, weights[k]), total);
    return total;
  };
  std::size_t row = first;
  for (; row + hn::Lanes(d) <= last; row += hn::Lanes(d)) {
    hn::StoreU(sum([&](const double* from) HWY_ATTR { return hn::LoadU(d, from + row); }), d, out + row);
  }
  if (row == last) return;
  hn::StoreN(sum([&](const double* from) HWY_ATTR { return hn::LoadN(d, from + row, last - row); }), d, out + row,
             last - row);
}

// Three vectors of rows of Width results, with every sum in a register. Their digits are those of `combine`.
template <std::size_t Width>
HWY_INLINE void multiply_tile(std::span<const double* const> a, const double* const* b, std::size_t row, double* out,
                              std::size_t step) {
  std::array<Vector, 3 * Width> sums;
  sums.fill(hn::Zero(d));
  for (std::size_t k = 0; k < a.size(); ++k) {
    const double* cells = a[k] + row;
    const std::array rows = {hn::LoadU(d, cells), hn::LoadU(d, cells + hn::Lanes(d)),
                             hn::LoadU(d, cells + 2 * hn::Lanes(d))};
    HWY_UNROLL(4)
    for (std::size_t j = 0; j < Width; ++j) {
      const Vector weight = hn::Set(d, b[j][k]);
      HWY_UNROLL(3)
      for (std::size_t i = 0; i < 3; ++i) sums[3 * j + i] = hn::MulAdd(rows[i], weight, sums[3 * j + i]);
    }
  }
  HWY_UNROLL(12)
  for (std::size_t i = 0; i < sums.size(); ++i) hn::StoreU(sums[i], d, out + i / 3 * step + row + i % 3 * hn::Lanes(d));
}

void multiply_rows(std::span<const double* const> a, std::span<const double* const> b, std::size_t first,
                   std::size_t last, Panel out) {
  std::size_t row = first;
  for (; b.size() > 1 && row + 3 * hn::Lanes(d) <= last; row += 3 * hn::Lanes(d)) {
    std::size_t j = 0;
    for (; j + 4 <= b.size(); j += 4) multiply_tile<4>(a, &b[j], row, out.column(j).data(), out.step);
    for (; j + 2 <= b.size(); j += 2) multiply_tile<2>(a, &b[j], row, out.column(j).data(), out.step);
    if (j < b.size()) multiply_tile<1>(a, &b[j], row, out.column(j).data(), out.step);
  }
  for (std::size_t j = 0; j < b.size() && row < last; ++j) {
    double* column = out.column(j).data();
    std::fill(column + row, column + last, 0);
    std::size_t k = 0;
    for (; k + 8 <= a.size(); k += 8) add_columns<8>(&a[k], b[j] + k, row, last, column);
    for (; k < a.size(); ++k) add_columns<1>(&a[k], b[j] + k, row, last, column);
  }
}

void combine(std::span<const double* const> columns, const double* weights, std::span<double> out) {
  std::size_t k = 0;
  for (; k + 8 <= columns.size(); k += 8) add_columns<8>(&columns[k], weights + k, 0, out.size(), out.data());
  for (; k + 3 <= columns.size(); k += 3) add_columns<3>(&columns[k], weights + k, 0, out.size(), out.data());
  for (; k < columns.size(); ++k) add_columns<1>(&columns[k], weights + k, 0, out.size(), out.data());
}

HWY_INLINE Vector load_cells(const double* cells) { return hn::LoadU(d, cells); }
HWY_INLINE Vector load_cells(const float* cells) {
  return hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, Tag>(), cells));
}

// Four columns at a time, each used both ways while its cells are in registers.
template <class Cell>
void add_symmetric_product(PanelOf<const Cell> lower, std::size_t first, std::size_t last, const double* x,
                           double* HWY_RESTRICT out) {
  const std::size_t size = lower.rows;
  for (std::size_t j = first; j < last; j += 4) {
    std::size_t row = std::min(size, j + 4);
    std::array<Vector, 4> sums;
    sums.fill(hn::Zero(d));
    for (; row + hn::Lanes(d) <= size; row += hn::Lanes(d)) {
      const Vector factors = hn::LoadU(d, x + row);
      Vector total = hn::LoadU(d, out + row);
      HWY_UNROLL(4)
      for (std::size_t k = 0; k < 4; ++k) {
        const Vector cells = load_cells(lower.cells + (j + k) * lower.step + row);
        sums[k] = hn::MulAdd(cells, factors, sums[k]);
        total = hn::MulAdd(cells, hn::Set(d, x[j + k]), total);
      }
      hn::StoreU(total, d, out + row);
    }
    for (std::size_t k = j; k < std::min(size, j + 4); ++k) {
      const std::span<const Cell> column = lower.column(k);
      double sum = hn::ReduceSum(d, sums[k - j]) + column[k] * x[k];
      for (const auto& [from, to] : {std::pair(k + 1, std::min(size, j + 4)), std::pair(row, size)}) {
        for (std::size_t i = from; i < to; ++i) sum += column[i] * x[i], out[i] += column[i] * x[k];
      }
      out[k] += sum;
    }
  }
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(cross_panel);
HWY_EXPORT(dot);
HWY_EXPORT(multiply_rows);
HWY_EXPORT(combine);

namespace {

constexpr std::size_t kPanel = 24;

void cross_panels(const Matrix& a, const Matrix& b, Dense& out, const Job& job) {
  const auto panel = [](const Matrix& matrix, std::size_t first) {
    return std::span(matrix.columns).subspan(first, std::min(kPanel, matrix.width() - first));
  };
  const std::size_t down = (a.width() + kPanel - 1) / kPanel;
  const std::size_t across = (b.width() + kPanel - 1) / kPanel;
  job.sized_for(a.rows * out.values().size() / 16).for_each(down * across, [&](std::size_t index) {
    const std::size_t i = index % down * kPanel;
    const std::size_t j = index / down * kPanel;

    HWY_DYNAMIC_DISPATCH(cross_panel)(panel(a, i), panel(b, j), a.rows, &out(i, j), a.width());
  });
}

}  // namespace

double dot(std::span<const double> a, std::span<const double> b) { return HWY_DYNAMIC_DISPATCH(dot)(a, b); }

Dense cross_products(const Matrix& a, const Matrix& b, const Job& job) {
  Dense out(a.width(), b.width());
  cross_panels(a, b, out, job);
  return out;
}

void add_combination(std::span<const double* const> columns, std::span<const double> weights, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(combine)(columns, weights.data(), out);
}

void combine(std::span<const double* const> columns, std::span<const double> weights, std::span<double> out) {
  std::ranges::fill(out, 0);
  add_combination(columns, weights, out);
}

void combine(std::span<const double* const> columns, std::span<const double* const> weights, Panel out) {
  HWY_DYNAMIC_DISPATCH(multiply_rows)(columns, weights, 0, out.rows, out);
}

template <class Cell>
void multiply_symmetric(PanelOf<const Cell> lower, std::span<const double> x, std::span<double> out, const Job& job) {
  constexpr std::size_t kParts = 8;
  constexpr std::size_t kStrip = 16;
  const std::size_t size = lower.rows;
  Dense sums(size, kParts);
  job.sized_for(size * size / 8).for_each(kParts, [&](std::size_t part) {
    for (std::size_t first = part * kStrip; first < size; first += kParts * kStrip) {
      HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(add_symmetric_product<Cell>)(lower, first, std::min(size, first + kStrip),
                                                                     x.data(), &sums(0, part));
    }
  });
  combine(sums.view().columns, std::vector<double>(kParts, 1), out);
}

template void multiply_symmetric(ConstPanel, std::span<const double>, std::span<double>, const Job&);
template void multiply_symmetric(PanelOf<const float>, std::span<const double>, std::span<double>, const Job&);

Dense multiply(const Matrix& a, const Matrix& b, const Job& job) {
  constexpr std::size_t kRows = 240;
  Dense out(a.rows, b.width());
  job.sized_for(a.width() * out.values().size() / 16).for_each((a.rows + kRows - 1) / kRows, [&](std::size_t block) {
    HWY_DYNAMIC_DISPATCH(multiply_rows)(a.columns, b.columns, block * kRows, std::min(a.rows, (block + 1) * kRows),
                                        panel_of(out));
  });
  return out;
}

}  // namespace tamis
#endif
