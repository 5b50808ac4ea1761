#include "tamis/steps/transform/lines.h"

#include <atomic>
#include <charconv>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/stats/column_moments.h"
#include "tamis/stats/kernels.h"

namespace tamis {
namespace {

constexpr auto kMethods = std::to_array<std::string_view>({"zscore", "minmax", "decimal", "log", "robust"});

bool is_infinite(const Extent& extent) {
  return extent.count > 0 && (std::isinf(extent.min) || std::isinf(extent.max));
}

// 10^j, for the least j that brings `largest` below 1.
Line decimal_line(double largest) {
  if (largest == 0) return {};
  for (int j = std::max(-323, static_cast<int>(std::log10(largest)) - 2); j <= 308; ++j) {
    const std::string digits = fmt::format("1e{}", j);
    double power = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), power);
    if (largest < power) return {.spread = power};
  }
  return {.spread = 1e308, .factor = 0.1};
}

// Takes `low` to 0 and `high` to 1, though their difference may be too large for a double.
Line unit_line(double low, double high) {
  if (low == high) return {.centre = low, .constant = true};
  return std::isfinite(high - low) ? Line{low, high - low} : Line{low, high / 2 - low / 2, 0.5};
}

}  // namespace

void Line::apply(std::span<const double> values, double* out) const {
  standardise(values, centre, spread, out);
  if (has_range()) stretch({out, values.size()}, factor, shift, out);
}

void Line::invert(std::span<const double> values, double* out) const {
  if (has_range()) standardise(values, shift, factor, out);
  stretch(has_range() ? std::span<const double>(out, values.size()) : values, spread, centre, out);
}

LineFormula::LineFormula(const Options& options)
    : method_(static_cast<Method>(choose("method", options.text("method"), kMethods))),
      centres_(options.flag("centre")),
      spreads_(options.flag("spread")),
      range_(&options.numbers("range")),
      quantiles_(&options.numbers("quantiles")) {}

Quantiles LineFormula::blank_quantiles() const {
  return method_ == Method::robust ? Quantiles({quantiles_->front(), 0.5, quantiles_->back()}) : Quantiles();
}

Line LineFormula::operator()(const Moments& moments, const Quantiles& quantiles) const {
  Line line = moments.count() + quantiles.count() == 0 ? Line() : line_of(moments, quantiles);
  if (!centres_) line.centre = 0;
  return spreads_ ? line : Line{line.centre};
}

Line LineFormula::line_of(const Moments& moments, const Quantiles& quantiles) const {
  if (method_ == Method::zscore) {
    const double deviation = moments.deviation();
    return deviation > 0 ? Line{moments.mean(), deviation} : unit_line(moments.min(), moments.min());
  }
  if (method_ == Method::decimal) return decimal_line(std::max(-moments.min(), moments.max()));
  if (method_ == Method::robust) {
    const Line line = unit_line(quantiles[0], quantiles[2]);
    return {quantiles[1], line.spread, line.factor};
  }
  const Line line = unit_line(moments.min(), moments.max());
  return {line.centre, line.spread, line.factor * (range_->back() - range_->front()), range_->front(), line.constant};
}

std::optional<std::vector<Line>> LineFormula::of_columns(const Matrix& x, const Job& job) const {
  const std::vector<Moments> moments = column_moments(x, job);
  if (std::ranges::any_of(moments, [](const Moments& own) { return is_infinite({own.count(), own.min(), own.max()}); }))
    return std::nullopt;
  std::vector<Line> lines(x.width());
  const Quantiles blank = blank_quantiles();
  if (method_ != Method::robust) {
    std::ranges::transform(moments, lines.begin(), [&](const Moments& own) { return (*this)(own, blank); });
    return lines;
  }
  Reals room(x.stride == 1 ? 0 : x.rows * x.width());
  const Panel copied{room.writable(), x.rows, x.width()};
  if (x.stride != 1) copy_tiles(x, copied, job);
  job.sized_for(x.rows * x.width()).for_each(x.width(), [&](std::size_t j) {
    Quantiles quantiles = blank;
    for (bool known = false; !known; known = quantiles.end_pass())
      quantiles.update(x.stride == 1 ? x.column(j) : copied.column(j));
    lines[j] = (*this)({}, quantiles);
  });
  return lines;
}

bool apply_lines(std::span<const Line> lines, const Matrix& x, bool inverts, Panel out, const Job& job) {
  std::atomic<bool> is_finite = true;
  copy_tiles(x, out, job, [&](Panel part, std::size_t first) {
    for (std::size_t j = 0; j < part.width; ++j) {
      const std::span<double> values = part.column(j);
      if (is_infinite(extent_of(values))) is_finite = false;
      inverts ? lines[first + j].invert(values, values.data()) : lines[first + j].apply(values, values.data());
    }
  });
  return is_finite;
}

}  // namespace tamis
