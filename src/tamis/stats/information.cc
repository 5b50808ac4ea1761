#include "tamis/stats/information.h"

#include <cmath>
#include <numbers>
#include <optional>

#include "tamis/base/error.h"
#include "tamis/base/random.h"
#include "tamis/stats/entropy.h"
#include "tamis/stats/moments.h"
#include "tamis/stats/neighbours.h"

namespace tamis {
namespace {

// ψ(n) for each n from 1 up to `most`.
std::vector<double> digammas(std::size_t most) {
  std::vector<double> table(most + 2, -std::numbers::egamma);
  for (std::size_t n = 1; n <= most; ++n) table[n + 1] = table[n] + 1 / static_cast<double>(n);
  return table;
}

// Nothing for a constant column.
std::optional<Axis> axis_of(std::span<const double> values, std::uint64_t seed) {
  const Moments moments(values);
  if (moments.deviation() == 0) return std::nullopt;
  std::vector<double> standard(values.size());
  standardise(values, moments.mean(), moments.deviation(), standard.data());
  Axis axis(standard);
  const std::span<const double> sorted = axis.values();
  if (std::ranges::adjacent_find(sorted) == sorted.end()) return axis;
  Random random(seed);
  for (double& value : standard)
    value += 1e-10 * std::max(1.0, std::abs(value)) * (random.uniform() - random.uniform());
  return Axis(standard);
}

class Estimator {
 public:
  Estimator(std::size_t rows, const InformationOptions& options) : options_(options), digamma_(digammas(rows)) {}

  std::optional<Axis> target_axis(const Variable& y) const {
    return y.is_discrete ? std::nullopt : axis_of(y.values, mix(options_.seed, 1));
  }

  // Neither has gaps.
  double between(const Variable& x, const Variable& y, const std::optional<Axis>& y_axis) const {
    if (x.is_discrete && y.is_discrete) return entropies_of(codes_of(x.values), codes_of(y.values)).mutual();
    if (x.is_discrete) return y_axis ? ross(*y_axis, codes_of(x.values)) : 0;
    const std::optional<Axis> x_axis = axis_of(x.values, mix(options_.seed, 0));
    if (!x_axis) return 0;
    if (y.is_discrete) return ross(*x_axis, codes_of(y.values));
    return y_axis ? kraskov(*x_axis, *y_axis) : 0;
  }

 private:
  double mean_digamma(const Axis& axis, std::span<const double> centres, const std::vector<double>& radii) const {
    std::vector<std::uint32_t> counts(centres.size());
    axis.count_within(centres, radii.data(), counts.data());
    double sum = 0;
    for (const std::uint32_t count : counts) sum += digamma_[count];
    return sum / static_cast<double>(counts.size());
  }

  double kraskov(const Axis& x, const Axis& y) const {
    const std::size_t rows = x.rows().size();
    const std::size_t k = std::min(options_.neighbours, rows - 1);
    const Radii points = find_radii(x, y, k);
    return std::max(0.0, digamma_[rows] + digamma_[k] - mean_digamma(x, points.x, points.radius) -
                             mean_digamma(y, points.y, points.radius));
  }

  // A level with one row has no neighbour, and is left out.
  double ross(const Axis& x, const Codes& levels) const {
    std::vector<std::vector<double>> by_level(levels.counts.size());
    for (std::size_t i = 0; i < x.rows().size(); ++i)
      by_level[static_cast<std::size_t>(levels.of_row[x.rows()[i]])].push_back(x.values()[i]);
    std::vector<double> centres;
    std::vector<double> radii;
    double sum = 0;
    for (const std::vector<double>& values : by_level) {
      if (values.size() < 2) continue;
      const std::size_t k = std::min(options_.neighbours, values.size() - 1);
      sum += static_cast<double>(values.size()) * (digamma_[k] - digamma_[values.size()]);
      centres.insert(centres.end(), values.begin(), values.end());
      for (std::size_t i = 0; i < values.size(); ++i) {
        double radius = std::numeric_limits<double>::infinity();
        for (std::size_t first = i - std::min(i, k); first <= i && first + k < values.size(); ++first)
          radius = std::min(radius, std::max(values[i] - values[first], values[first + k] - values[i]));
        radii.push_back(radius);
      }
    }
    if (centres.empty()) return 0;
    const double near = centres.size() == x.rows().size() ? mean_digamma(x, centres, radii)
                                                          : mean_digamma(Axis(centres), centres, radii);
    return std::clamp(digamma_[centres.size()] + sum / static_cast<double>(centres.size()) - near, 0.0,
                      entropy_of(levels.counts));
  }

  InformationOptions options_;
  std::vector<double> digamma_;
};

bool is_whole(const Variable& variable) {
  const Extent extent = extent_of(variable.values);
  if (extent.count > 0 && (std::isinf(extent.min) || std::isinf(extent.max))) fail("a value is infinite");
  return extent.count == variable.values.size();
}

}  // namespace

std::vector<double> mutual_information(std::span<const Variable> columns, const Variable& target,
                                       const InformationOptions& options, const Job& job) {
  if (options.neighbours == 0) misuse("n_neighbors must be at least 1");
  const Estimator estimator(target.values.size(), options);
  const bool target_is_whole = within("the target", [&] { return is_whole(target); });
  const std::optional<Axis> target_axis = target_is_whole ? estimator.target_axis(target) : std::nullopt;
  std::vector<double> scores(columns.size());
  job.for_each(columns.size(), [&](std::size_t j) {
    const Variable& x = columns[j];
    if (x.values.size() != target.values.size())
      fail("there are {} rows but {} targets", x.values.size(), target.values.size());
    if (within(fmt::format("column {}", j + 1), [&] { return is_whole(x); }) && target_is_whole) {
      scores[j] = estimator.between(x, target, target_axis);
      return;
    }
    std::vector<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < x.values.size(); ++row) {
      if (!std::isunordered(x.values[row], target.values[row])) rows.push_back(row);
    }
    const auto known = [&](const Variable& whole) {
      return Variable{std::get<Reals>(take(whole.values, rows)), whole.is_discrete};
    };
    const Variable y = known(target);
    scores[j] = estimator.between(known(x), y, estimator.target_axis(y));
  });
  return scores;
}

}  // namespace tamis
