#include "tamis/stats/moments.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "tamis/linalg/products.h"

namespace tamis {
namespace {

constexpr std::size_t kBlock = 2048;  // Stays in the first cache between passes.

double magnitude(const Extent& extent) { return std::max(std::abs(extent.min), std::abs(extent.max)); }

}  // namespace

double unit_scale(double magnitude) {
  constexpr int kBias = 1023;
  const int exponent = static_cast<int>(std::bit_cast<std::uint64_t>(std::abs(magnitude)) >> 52U) - kBias;
  return magnitude == 0
             ? 1
             : std::bit_cast<double>(static_cast<std::uint64_t>(kBias - std::clamp(exponent, -1000, 1000)) << 52U);
}

void Moments::update(std::span<const double> values) {
  for (std::size_t first = 0; first < values.size(); first += kBlock) {
    const auto part = values.subspan(first, std::min(kBlock, values.size() - first));
    Moments block;
    block.extent_ = extent_of(part);
    if (block.count() == 0) continue;
    const auto count = static_cast<double>(block.count());
    block.scale_ = unit_scale(magnitude(block.extent_));
    const double low = block.min() * block.scale_;
    block.mean_ = low + deviations_from(part, block.scale_, low).sum / count;
    const Deviations rest = deviations_from(part, block.scale_, block.mean_);
    block.mean_error_ = rest.sum / count;
    block.squares_ = std::max(0.0, rest.sum_of_squares - rest.sum * block.mean_error_);
    merge(block);
  }
}

void Moments::merge(const Moments& other) {
  if (other.count() == 0) return;
  if (count() == 0) {
    *this = other;
    return;
  }
  const auto own_count = static_cast<double>(count());
  extent_.merge(other.extent_);
  const double share = static_cast<double>(other.count()) / static_cast<double>(count());
  const double scale = unit_scale(magnitude(extent_));
  const double ours = scale / scale_;
  const double theirs = scale / other.scale_;
  const double start = mean_ * ours;
  const double difference = (other.mean_ * theirs - start) + (other.mean_error_ * theirs - mean_error_ * ours);
  const double step = mean_error_ * ours + difference * share;
  squares_ = squares_ * ours * ours + other.squares_ * theirs * theirs + difference * difference * own_count * share;
  mean_ = start + step;
  mean_error_ = step - (mean_ - start);
  scale_ = scale;
}

double Moments::deviation() const {
  return min() < max() ? std::sqrt(squares_ / static_cast<double>(count())) / scale_ : 0;
}

void Correlation::update(std::span<const double> x, std::span<const double> y) {
  std::vector<double> xs(std::min(kBlock, x.size()));
  std::vector<double> ys(xs.size());
  for (std::size_t first = 0; first < x.size(); first += kBlock) {
    std::size_t kept = 0;
    for (std::size_t i = first; i < std::min(x.size(), first + kBlock); ++i) {
      xs[kept] = x[i];
      ys[kept] = y[i];
      kept += std::isunordered(x[i], y[i]) ? 0 : 1;
    }
    const std::span<double> a(xs.data(), kept);
    const std::span<double> b(ys.data(), kept);
    Correlation block;
    block.x_.update(a);
    block.y_.update(b);
    if (block.x_.deviation() > 0 && block.y_.deviation() > 0) {
      standardise(a, block.x_.mean(), block.x_.deviation(), a.data());
      standardise(b, block.y_.mean(), block.y_.deviation(), b.data());
      block.r_ = dot(a, b) / static_cast<double>(kept);
    }
    merge(block);
  }
}

void Correlation::merge(const Correlation& other) {
  const Correlation own = *this;
  x_.merge(other.x_);
  y_.merge(other.y_);
  r_ = 0;
  if (x_.deviation() == 0 || y_.deviation() == 0) return;
  const auto offset = [](const Moments& part, const Moments& whole) {
    return (part.mean() / 2 - whole.mean() / 2) / whole.deviation() * 2;
  };
  for (const Correlation* part : {&own, &other}) {
    if (part->x_.count() == 0) continue;
    const double share = static_cast<double>(part->x_.count()) / static_cast<double>(x_.count());
    const double within = part->r_ * (part->x_.deviation() / x_.deviation()) * (part->y_.deviation() / y_.deviation());
    r_ += share * (within + offset(part->x_, x_) * offset(part->y_, y_));
  }
}

double Correlation::value() const {
  return x_.deviation() > 0 && y_.deviation() > 0 ? std::clamp(r_, -1.0, 1.0)
                                                  : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace tamis
