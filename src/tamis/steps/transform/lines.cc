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

Line LineFormula::operator()(const WeightedMoments& moments, const Quantiles& quantiles) const {
  Line line = moments.weight == 0 && quantiles.count() == 0 ? Line() : line_of(moments, quantiles);
  if (!centres_) line.centre = 0;
  return spreads_ ? line : Line{line.centre};
}

Line LineFormula::line_of(const WeightedMoments& moments, const Quantiles& quantiles) const {
  if (method_ == Method::zscore) {
    const double deviation = moments.deviation;
    return deviation > 0 ? Line{moments.mean, deviation} : unit_line(moments.min, moments.min);
  }
  if (method_ == Method::decimal) return decimal_line(std::max(-moments.min, moments.max));
  if (method_ == Method::robust) {
    const Line line = unit_line(quantiles[0], quantiles[2]);
    return {quantiles[1], line.spread, line.factor};
  }
  const Line line = unit_line(moments.min, moments.max);
  return {line.centre, line.spread, line.factor * (range_->back() - range_->front()), range_->front(), line.constant};
}

std::vector<Line> LineFormula::by_moments(std::span<const WeightedMoments> moments) const {
  std::vector<Line> lines(moments.size());
  std::ranges::transform(moments, lines.begin(),
                         [&, none = Quantiles()](const WeightedMoments& own) { return (*this)(own, none); });
  return lines;
}

Line LineFormula::by_quantiles(std::span<const double> values) const {
  Quantiles quantiles = blank_quantiles();
  for (bool known = false; !known; known = quantiles.end_pass()) quantiles.update(values);
  return (*this)(WeightedMoments(), quantiles);
}

std::vector<Line> LineFormula::of_columns(const Matrix& x, std::span<const WeightedMoments> moments,
                                          const Job& job) const {
  if (method_ != Method::robust) return by_moments(moments);
  std::vector<Line> lines(x.width());
  Reals room(x.stride == 1 ? 0 : x.rows * x.width());
  const Panel copied{room.writable(), x.rows, x.width()};
  if (x.stride != 1) copy_tiles(x, copied, job);
  job.sized_for(x.rows * x.width()).for_each(x.width(), [&](std::size_t j) {
    lines[j] = by_quantiles(x.stride == 1 ? x.column(j) : copied.column(j));
  });
  return lines;
}

std::vector<Line> LineFormula::of_columns(const SparseLines& x, bool by_rows, std::span<const WeightedMoments> moments,
                                          const Job& job) const {
  if (method_ != Method::robust) return by_moments(moments);
  const SparseLines columns = by_rows ? x.transposed() : x;
  // With so few entries, every quantile lies among the zeros.
  const double few =
      std::min({quantiles_->front(), 1 - quantiles_->back(), 0.5}) * static_cast<double>(columns.length) / 2 - 1;
  std::vector<Line> lines(columns.count(), by_quantiles(std::array{0.0}));
  job.for_each(lines.size(), [&](std::size_t j) {
    const std::span<const double> listed = columns.values_in(j);
    if (static_cast<double>(listed.size()) < few) return;
    std::vector<double> values(columns.length);
    std::ranges::copy(listed, values.begin());
    lines[j] = by_quantiles(values);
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

bool apply_lines(std::span<const Line> lines, const SparseLines& x, bool by_rows, bool inverts, double* out,
                 const Job& job) {
  constexpr std::size_t kLines = 1024;
  std::atomic<bool> is_finite = true;
  job.for_each((x.count() + kLines - 1) / kLines, [&](std::size_t part) {
    const std::size_t last = std::min(x.count(), (part + 1) * kLines);
    for (std::size_t i = part * kLines; i < last; ++i) {
      for (std::size_t at = x.start(i), end = x.start(i + 1); at < end; ++at) {
        const Line& line = lines[by_rows ? x.places[at] : i];
        out[at] = inverts ? x.values[at] / line.factor * line.spread : x.values[at] / line.spread * line.factor;
      }
    }
    const std::size_t first = x.start(part * kLines);
    if (is_infinite(extent_of(std::span(x.values.data() + first, x.start(last) - first)))) is_finite = false;
  });
  return is_finite;
}

}  // namespace tamis
