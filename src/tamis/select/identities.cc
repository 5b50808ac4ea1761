#include "tamis/select/identities.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tamis/linalg/products.h"
#include "tamis/stats/kernels.h"
#include "tamis/stats/moments.h"
#include "tamis/stats/quantiles.h"
#include "tamis/stats/sorting.h"

namespace tamis {
namespace {

constexpr std::size_t kMostTerms = 48;

// How far rounding may have moved each value: half their last decimal place, or the error of single precision.
double rounding_of(std::span<const double> values) {
  const Extent extent = extent_of(values);
  const double least = 1e-7 * std::max(-extent.min, extent.max);
  for (int decimals = -3; decimals <= 6; ++decimals) {
    const double step = std::pow(10, -decimals);
    const auto is_off = [&](double value) {
      return std::abs(value / step - std::round(value / step)) > 1e-9 + 1e-13 * std::abs(value / step);
    };
    if (std::ranges::none_of(values, is_off)) return step / 2;
  }
  return least;
}

// The length of the longest subsequence that never falls.
std::size_t longest_rise(std::span<const std::pair<double, double>> sorted) {
  std::vector<double> ends;
  for (const auto& pair : sorted) {
    const auto place = std::ranges::upper_bound(ends, pair.second);
    place == ends.end() ? ends.push_back(pair.second) : void(*place = pair.second);
  }
  return ends.size();
}

// Least squares by forward selection, with Gram and Schmidt's orthogonalisation.
class ForwardFit {
 public:
  // Of some rows and columns. The target is the last of the columns.
  ForwardFit(const Dense& cells, std::span<const std::uint32_t> rows, std::span<const std::size_t> columns)
      : left_(rows.size(), columns.size()), sizes_(columns.size()) {
    for (std::size_t j = 0; j < columns.size(); ++j) {
      for (std::size_t i = 0; i < rows.size(); ++i) left_(i, j) = cells(rows[i], columns[j]);
      standardise(left_.column(j), Moments(left_.column(j)).mean(), 1, left_.column(j).data());
      sizes_[j] = dot(left_.column(j), left_.column(j));
    }
    while (order_.size() < std::min(kMostTerms, rows.size() / 4) && unexplained() > 1e-22 && add_best()) {
    }
  }

  std::span<const double> residuals() const { return left_.column(left_.width() - 1); }
  double unexplained() const { return dot(residuals(), residuals()) / sizes_.back(); }

  // For each column but the target.
  std::vector<double> weights() const {
    std::vector<double> weights(left_.width() - 1);
    for (std::size_t i = order_.size(); i-- > 0;) {
      weights[order_[i]] = multiples_[i].back();
      for (std::size_t later = i + 1; later < order_.size(); ++later)
        weights[order_[i]] -= multiples_[i][order_[later]] * weights[order_[later]];
    }
    return weights;
  }

 private:
  bool add_best() {
    std::pair<double, std::size_t> best;
    for (std::size_t j = 0; j + 1 < left_.width(); ++j) {
      const double size = dot(left_.column(j), left_.column(j));
      if (size > 1e-18 * sizes_[j]) best = std::max(best, {std::pow(dot(left_.column(j), residuals()), 2) / size, j});
    }
    if (best.first == 0) return false;
    const std::vector<double> added(left_.column(best.second).begin(), left_.column(best.second).end());
    order_.push_back(best.second);
    std::vector<double>& multiples = multiples_.emplace_back();
    const double size = dot(added, added);
    for (std::size_t j = 0; j < left_.width(); ++j) {
      const double factor = -multiples.emplace_back(dot(left_.column(j), added) / size);
      add_combination(std::array{added.data()}, {&factor, 1}, left_.column(j));
    }
    return true;
  }

  Dense left_;
  std::vector<double> sizes_;
  std::vector<std::size_t> order_;
  std::vector<std::vector<double>> multiples_;  // Of each added column, in every column.
};

// Without the twentieth that has the largest residuals.
std::vector<std::uint32_t> trimmed(std::span<const std::uint32_t> rows, std::span<const double> residuals) {
  std::vector<std::uint32_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return std::abs(residuals[i]); });
  order.resize(rows.size() - rows.size() / 20);
  for (std::uint32_t& i : order) i = rows[i];
  return order;
}

// `cells` are scaled, and have the target last.
bool holds_to_rounding(const Dense& cells, std::span<const SumPart> parts, double rounding) {
  const std::span<const double> target = cells.column(cells.width() - 1);
  std::vector<double> errors(target.begin(), target.end());
  for (const auto [column, weight, share] : parts) {
    for (std::size_t row = 0; row < errors.size(); ++row) errors[row] -= weight * cells(row, column);
  }
  const double centre = quantiles_of(errors, {0.5})[0];
  const double deviation = Moments(target).deviation();
  const double tolerance = std::clamp(1.5 * rounding, 1e-6 * deviation, 0.02 * deviation);
  return 20 * count_outside(errors, centre - tolerance, centre + tolerance) <= errors.size();
}

double ratio_at(std::span<const double> a, std::span<const double> b, std::span<const double> target, bool is_quotient,
                std::size_t row) {
  return is_quotient ? target[row] / a[row] * b[row] : target[row] / a[row] / b[row];
}

// Comparing neighbours needs no median, so most pairs fail within a few rows. An odd row makes two misses.
bool is_nearly_constant(std::span<const double> a, std::span<const double> b, std::span<const double> target,
                        bool is_quotient) {
  std::size_t rows = 0;
  std::size_t misses = 0;
  double previous = 0;
  for (std::size_t row = 0; row < target.size(); ++row) {
    const double ratio = ratio_at(a, b, target, is_quotient, row);
    if (!std::isnormal(ratio)) continue;
    misses += rows++ > 0 && std::abs(ratio - previous) > 0.02 * std::abs(ratio) ? 1 : 0;
    if (misses > 3 + rows / 5) return false;
    previous = ratio;
  }
  return rows >= std::max(kFewestLeakRows, target.size() / 2);
}

bool is_constant_to_rounding(std::span<const double> a, std::span<const double> b, std::span<const double> target,
                             bool is_quotient) {
  const std::array roundings = {rounding_of(a), rounding_of(b), rounding_of(target)};
  std::vector<double> ratios;
  std::vector<double> tolerances;
  for (std::size_t row = 0; row < target.size(); ++row) {
    if (!std::isnormal(ratio_at(a, b, target, is_quotient, row))) continue;
    ratios.push_back(ratio_at(a, b, target, is_quotient, row));
    // Small whole numbers are counts, which were never rounded.
    const auto share = [](double rounding, double value) {
      return rounding == 0.5 && std::abs(value) < 25 ? 0 : rounding / std::abs(value);
    };
    tolerances.push_back(
        1e-6 + 1.5 * (share(roundings[0], a[row]) + share(roundings[1], b[row]) + share(roundings[2], target[row])));
  }
  const double centre = quantiles_of(ratios, {0.5})[0];
  std::size_t misses = 0;
  for (std::size_t i = 0; i < ratios.size(); ++i) misses += std::abs(ratios[i] / centre - 1) > tolerances[i] ? 1 : 0;
  return 10 * misses <= ratios.size();
}

bool varies_widely(std::span<const double> values) {
  const Moments moments(values);
  return moments.deviation() > 0.05 * std::abs(moments.mean());
}

}  // namespace

bool is_monotone(std::span<const double> x, std::span<const double> y) {
  std::vector<std::pair<double, double>> pairs;
  pairs.reserve(x.size());
  for (std::size_t row = 0; row < x.size(); ++row) {
    if (!std::isnan(x[row]) && !std::isnan(y[row])) pairs.emplace_back(x[row], y[row]);
  }
  // What is out of order among the first few is out of order among all.
  const auto rises = [&](std::size_t count) {
    std::vector some(pairs.begin(), pairs.begin() + static_cast<std::ptrdiff_t>(count));
    std::ranges::sort(some);
    return 100 * (count - longest_rise(some)) <= pairs.size();
  };
  for (int turn = 0; turn < 2 && pairs.size() >= kFewestLeakRows; ++turn) {
    if (rises(std::min(pairs.size(), 12 + pairs.size() / 40)) && rises(pairs.size())) return true;
    for (auto& pair : pairs) pair.second = -pair.second;
  }
  return false;
}

bool is_made_from(std::span<const double> x, std::span<const double> target) {
  const Sorted sorted = sort_values(target);
  std::size_t breaks = 0;
  for (std::size_t i = 1; i < sorted.rows.size(); ++i)
    breaks +=
        sorted.values[i] == sorted.values[i - 1] && std::abs(x[sorted.rows[i]] - x[sorted.rows[i - 1]]) > 0 ? 1 : 0;
  const auto is_linear_in = [&](std::span<const double> values) {
    Correlation correlation;
    correlation.update(x, values);
    return std::abs(correlation.value()) >= 0.9999;
  };
  const Reals logarithms =
      Reals::generate(x.size(), [&](std::size_t row) { return target[row] > 0 ? std::log(target[row]) : kGap; });
  return 50 * breaks <= x.size() || is_linear_in(target) || is_linear_in(logarithms);
}

std::vector<SumPart> find_sum(const Matrix& x, std::span<const double> target) {
  if (x.rows < kFewestLeakRows || x.width() < 2 || Moments(target).deviation() == 0) return {};
  Dense cells(x.rows, x.width() + 1);
  std::vector<double> scales;
  for (std::size_t j = 0; j < cells.width(); ++j) {
    const std::span<const double> values = j < x.width() ? x.column(j) : target;
    const Extent extent = extent_of(values);
    shift_and_stretch(values, 0, scales.emplace_back(unit_scale(std::max({0.0, -extent.min, extent.max}))),
                      cells.column(j).data());
  }
  std::vector<std::uint32_t> rows(x.rows);
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<std::size_t> columns(cells.width());
  std::iota(columns.begin(), columns.end(), 0);
  ForwardFit fit(cells, rows, columns);
  for (const double most : {0.3, 0.02}) {
    if (!(fit.unexplained() < most)) return {};
    rows = trimmed(rows, fit.residuals());
    fit = ForwardFit(cells, rows, columns);
  }
  if (!(fit.unexplained() < 1e-3)) return {};

  // Columns that only fitted the rounding have slight effects.
  const auto effect = [&](const SumPart& part) {
    return std::abs(part.weight) * Moments(cells.column(part.column)).deviation();
  };
  const double least = std::max(1e-7, std::sqrt(fit.unexplained())) * Moments(cells.column(x.width())).deviation();
  const std::vector<double> first_weights = fit.weights();
  std::erase_if(columns, [&](std::size_t j) { return j < x.width() && effect({j, first_weights[j]}) <= least; });
  std::vector<SumPart> parts;
  double rounding = rounding_of(target) * scales.back();
  for (std::size_t i = 0; const double weight : ForwardFit(cells, rows, columns).weights()) {
    const std::size_t j = columns[i++];
    if (effect({j, weight}) <= least) continue;
    parts.push_back({j, weight});
    rounding += std::abs(weight) * rounding_of(x.column(j)) * scales[j];
  }
  if (parts.size() < 2 || !holds_to_rounding(cells, parts, rounding)) return {};
  std::ranges::stable_sort(parts, std::greater(), effect);
  for (SumPart& part : parts)
    part = {part.column, part.weight * scales[part.column] / scales.back(),
            effect(part) / Moments(cells.column(x.width())).deviation()};
  return parts;
}

std::vector<Product> find_products(const Matrix& x, std::span<const double> target) {
  std::vector<std::size_t> factors;
  for (std::size_t j = 0; j < x.width() && varies_widely(target); ++j) {
    if (varies_widely(x.column(j))) factors.push_back(j);
  }
  std::vector<Product> products;
  for (const std::size_t i : factors) {
    for (const std::size_t j : factors) {
      for (const bool is_quotient : {false, true}) {
        if ((is_quotient ? i != j : i < j) && is_nearly_constant(x.column(i), x.column(j), target, is_quotient))
          products.push_back(
              {i, j, is_quotient, is_constant_to_rounding(x.column(i), x.column(j), target, is_quotient)});
      }
    }
  }
  return products;
}

}  // namespace tamis
