#include "tamis/stats/weighted_moments.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/stats/column_moments.h"

namespace tamis {
namespace {

// From a centre near the mean, in a scale in which nothing overflows.
struct CentredSums {
  double sum = 0;
  double squares = 0;

  static CentredSums of(double deviation, double weight) {
    return {weight * deviation, weight * deviation * deviation};
  }
  void add(const CentredSums& other) { *this = {sum + other.sum, squares + other.squares}; }
  void settle(double centre, double scale, WeightedMoments& found) const {
    found.mean = (centre + sum / found.weight) / scale;
    found.deviation = std::sqrt(std::max(0.0, squares - sum * sum / found.weight) / found.weight) / scale;
  }
};

WeightedMoments moments_of(std::span<const double> values, std::span<const double> weights) {
  WeightedMoments found;
  const auto for_each = [&](const auto& visit) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (weights[i] > 0 && !std::isnan(values[i])) visit(values[i], weights[i]);
    }
  };
  for_each([&](double value, double weight) {
    found = {.weight = found.weight + weight, .min = std::min(found.min, value), .max = std::max(found.max, value)};
  });
  found.mean = found.weight > 0 ? found.min : 0;
  if (!(found.min < found.max) || std::isinf(found.min) || std::isinf(found.max)) return found;
  const double scale = unit_scale(std::max(-found.min, found.max));
  double sum = 0;
  for_each([&](double value, double weight) { sum += weight * (value * scale - found.min * scale); });
  const double mean = found.min * scale + sum / found.weight;
  CentredSums sums;
  for_each([&](double value, double weight) { sums.add(CentredSums::of(value * scale - mean, weight)); });
  sums.settle(mean, scale, found);
  return found;
}

// Of the entries that a sparse column lists.
struct Listed {
  std::size_t count = 0;
  double weight = 0;
  double gaps = 0;  // Their weight.
  double sum = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  void add(const Listed& other) {
    *this = {count + other.count, weight + other.weight,    gaps + other.gaps,
             sum + other.sum,     std::min(min, other.min), std::max(max, other.max)};
  }
};

// A `Sum` for each column, of the entries that have weight. The parts depend only on the matrix's shape.
template <class Sum, class Add>
Buffer<Sum> sum_entries(const SparseLines& x, bool by_rows, std::span<const double> weights, const Job& job,
                        const Add& add) {
  const std::size_t width = by_rows ? x.length : x.count();
  const std::size_t count = std::clamp<std::size_t>(x.values.size() / (32 * width + 65'536), 1, 8);
  std::vector<Buffer<Sum>> parts(count);
  job.for_each(count, [&](std::size_t part) {
    parts[part] = Buffer<Sum>::generate(width, [](std::size_t) { return Sum{}; });
    Sum* sums = parts[part].writable();
    for (std::size_t line = x.count() * part / count; line < x.count() * (part + 1) / count; ++line) {
      for (std::size_t at = x.start(line), end = x.start(line + 1); at < end; ++at) {
        const std::size_t j = by_rows ? x.places[at] : line;
        const double weight = weights.empty() ? 1 : weights[by_rows ? line : x.places[at]];
        if (weight > 0) add(sums[j], j, x.values[at], weight);
      }
    }
  });
  for (std::size_t part = 1; part < count; ++part) {
    for (std::size_t j = 0; j < width; ++j) parts[0].writable()[j].add(parts[part][j]);
  }
  return std::move(parts[0]);
}

}  // namespace

void WeightedMoments::merge(const WeightedMoments& other) {
  if (other.weight == 0) return;
  if (weight == 0) {
    *this = other;
    return;
  }
  const double own = weight / (weight + other.weight);
  const double theirs = other.weight / (weight + other.weight);
  const double half_step = other.mean / 2 - mean / 2;
  *this = {weight + other.weight, mean + half_step * theirs + half_step * theirs,
           std::hypot(deviation * std::sqrt(own), other.deviation * std::sqrt(theirs),
                      half_step * (2 * std::sqrt(own * theirs))),
           std::min(min, other.min), std::max(max, other.max)};
}

std::vector<WeightedMoments> weighted_moments(const Matrix& x, std::span<const double> weights, const Job& job) {
  std::vector<WeightedMoments> found(x.width());
  if (weights.empty()) {
    std::ranges::transform(column_moments(x, job), found.begin(), WeightedMoments::of);
    return found;
  }
  // A block stays in the cache for all its passes, whether the matrix lies by rows or by columns.
  constexpr std::size_t kRows = 1024;
  constexpr std::size_t kColumns = 8;
  job.sized_for(x.rows * x.width()).for_each((x.width() + kColumns - 1) / kColumns, [&](std::size_t part) {
    std::vector<double> values;
    for (std::size_t first = 0; first < x.rows; first += kRows) {
      values.resize(std::min(kRows, x.rows - first));
      for (std::size_t j = part * kColumns; j < std::min(x.width(), (part + 1) * kColumns); ++j) {
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = x(first + i, j);
        found[j].merge(moments_of(values, weights.subspan(first)));
      }
    }
  });
  return found;
}

std::vector<WeightedMoments> weighted_moments(const SparseLines& x, bool by_rows, std::span<const double> weights,
                                              const Job& job) {
  const std::size_t rows = by_rows ? x.count() : x.length;
  const double total = weights.empty() ? static_cast<double>(rows) : std::reduce(weights.begin(), weights.end());
  const std::size_t counted = rows - static_cast<std::size_t>(std::ranges::count(weights, 0));
  const double share = 0.5 / total;
  const Buffer<Listed> listed =
      sum_entries<Listed>(x, by_rows, weights, job, [&](Listed& own, std::size_t, double value, double weight) {
        own.add(std::isnan(value) ? Listed{.count = 1, .gaps = weight}
                                  : Listed{1, weight, 0, weight * share * value, value, value});
      });
  std::vector<WeightedMoments> found(listed.size());
  std::vector<std::pair<double, double>> lines(listed.size());  // A scale, and nearly the mean in it.
  for (std::size_t j = 0; j < found.size(); ++j) {
    Listed own = listed[j];
    if (own.count < counted) own.add({.weight = std::max(0.0, total - own.weight - own.gaps), .min = 0, .max = 0});
    found[j] = {.weight = own.weight, .mean = own.weight > 0 ? own.min : 0, .min = own.min, .max = own.max};
    if (!(own.min < own.max) || std::isinf(own.min) || std::isinf(own.max)) continue;
    const double scale = unit_scale(std::max(-own.min, own.max));
    lines[j] = {scale, own.sum * scale / (own.weight * share)};
  }
  const Buffer<CentredSums> sums = sum_entries<CentredSums>(
      x, by_rows, weights, job, [&](CentredSums& own, std::size_t j, double value, double weight) {
        if (!std::isnan(value)) own.add(CentredSums::of(value * lines[j].first - lines[j].second, weight));
      });
  for (std::size_t j = 0; j < found.size(); ++j) {
    if (lines[j].first == 0) continue;
    CentredSums own = CentredSums::of(-lines[j].second, found[j].weight - listed[j].weight);
    own.add(sums[j]);
    own.settle(lines[j].second, lines[j].first, found[j]);
  }
  return found;
}

}  // namespace tamis
