#include "tamis/stats/power_search.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "tamis/stats/power.h"

namespace tamis {
namespace {

constexpr double kTrialStep = 1e-3;  // In units.
constexpr std::size_t kMostPasses = 8;

// For each value, less a constant. It is concave in the power.
double log_likelihood(double power, const Moments& raised, const Moments& logs) {
  return (power - 1) * logs.mean() - std::log(raised.deviation());
}

// By golden sections.
template <class Function>
double highest_between(double low, double high, double tolerance, const Function& function) {
  double inner = high - (high - low) / std::numbers::phi;
  double height = function(inner);
  while (high - low > tolerance) {
    const bool looks_up = high - inner > inner - low;
    const double other = inner + ((looks_up ? high : low) - inner) * (2 - std::numbers::phi);
    if (const double found = function(other); found > height) {
      (looks_up ? low : high) = std::exchange(inner, other);
      height = found;
    } else {
      (looks_up ? high : low) = other;
    }
  }
  return inner;
}

}  // namespace

bool PowerSearch::start(std::vector<double> sample, const Extent& extent) {
  constexpr double kOverflow = 300;
  constexpr double kVanishing = 18;  // Beyond it, all the results would round to nearly one value.
  std::ranges::sort(sample);
  signed_logs(sample, sample.data());
  const Moments logs(sample);
  std::array ends = {extent.min, extent.max};
  signed_logs(ends, ends.data());
  const auto [least, greatest] = ends;
  if (logs.deviation() < 1e-12 * std::max({1.0, -least, greatest})) return true;
  unit_ = 1 / logs.deviation();
  low_ = std::max({-100 * unit_, least < 0 ? 2 + kOverflow / least : -1e300, least > 0 ? -kVanishing / least : -1e300});
  high_ = std::min(
      {2 + 100 * unit_, greatest > 0 ? kOverflow / greatest : 1e300, greatest < 0 ? 2 - kVanishing / greatest : 1e300});
  if (low_ >= high_) return true;
  std::vector<double> raised(sample.size());
  settle(highest_between(low_, high_, 1e-7 * std::min(unit_, high_ - low_), [&](double power) {
    raise_logs(sample, power, raised.data());
    return log_likelihood(power, Moments(raised), logs);
  }));
  return sample.size() == extent.count;
}

void PowerSearch::update(std::span<const double> values) {
  std::vector<double> logs(values.size());
  std::vector<double> raised(values.size());
  signed_logs(values, logs.data());
  logs_.update(logs);
  for (std::size_t i = 0; i < trials_.size(); ++i) {
    raise_logs(logs, power_ + (static_cast<double>(i) - 1) * kTrialStep * unit_, raised.data());
    trials_[i].update(raised);
  }
}

void PowerSearch::merge(const PowerSearch& later) {
  logs_.merge(later.logs_);
  for (std::size_t i = 0; i < trials_.size(); ++i) trials_[i].merge(later.trials_[i]);
}

bool PowerSearch::end_pass() {
  const double step = kTrialStep * unit_;
  const double below = log_likelihood(power_ - step, trials_[0], logs_);
  const double above = log_likelihood(power_ + step, trials_[2], logs_);
  const double curvature = 2 * log_likelihood(power_, trials_[1], logs_) - below - above;
  const double before = power_;
  const double wanted = curvature > 0 ? step * (above - below) / (2 * curvature) : std::copysign(unit_, above - below);
  settle(power_ + std::clamp(wanted, -unit_ / 2, unit_ / 2));
  logs_ = {};
  trials_ = {};
  return std::abs(power_ - before) < step || ++passes_ == kMostPasses;
}

// It drops the digits that depend on the order of the sums.
void PowerSearch::settle(double power) {
  const double grid = 0x1p-22 / unit_scale(std::min(unit_, high_ - low_));
  power_ = std::round(std::clamp(power, low_, high_) / grid) * grid;
}

}  // namespace tamis
