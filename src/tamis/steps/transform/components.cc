#include "tamis/steps/transform/components.h"

#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/linalg/centred.h"
#include "tamis/linalg/dense.h"
#include "tamis/linalg/products.h"
#include "tamis/linalg/spectrum.h"
#include "tamis/stats/column_moments.h"
#include "tamis/stats/kernels.h"
#include "tamis/stats/weighted_moments.h"

namespace tamis {
namespace {

constexpr std::size_t kMostSide = 10'000;

// Zero for a share of the variance.
std::size_t count_wanted(const Options& options) { return static_cast<std::size_t>(options.number("components")); }

// From eigenvectors of the rows' products to those of the columns'.
using ToWeights = std::function<Dense(ConstPanel)>;

// Null without cells.
ToWeights through(const Dense& cells, const Job& job) {
  if (cells.rows() == 0) return nullptr;
  return [&](ConstPanel vectors) { return product(panel_of(cells), vectors, job); };
}

// `total` is the sum of all the eigenvalues. With `to_weights`, the spectrum is that of the rows' products.
Components components_from(const Spectrum& spectrum, double total, const ToWeights& to_weights, std::size_t rows,
                           double unit, const Options& options) {
  const auto& [values, vectors, noise] = spectrum;
  const bool has_rows = to_weights != nullptr;
  const double wanted = options.number("components");
  Components found;
  for (double explained = 0; const double value : values) {
    const auto count = static_cast<double>(found.shares.size());
    if (count > 0 && (wanted == std::floor(wanted) ? count == wanted : explained > wanted || total == 0)) break;
    found.deviations.push_back(std::sqrt(value / std::max(1.0, static_cast<double>(rows) - 1)) * unit);
    explained += found.shares.emplace_back(total > 0 ? value / total : 0);
  }
  const ConstPanel kept = panel_of(vectors).with_columns(0, found.shares.size());
  found.weights =
      has_rows ? to_weights(kept) : Dense(kept.rows, std::vector(kept.cells, kept.cells + kept.rows * kept.width));
  const bool whitens = options.flag("whiten");
  for (std::size_t k = 0; k < kept.width; ++k) {
    const std::span<double> weights = found.weights.column(k);
    // A component without variance is rounding alone, and cannot be scaled up.
    const bool is_void = values[k] <= noise * values[0] && (whitens || has_rows);
    const double largest = std::ranges::max(weights, {}, [](double weight) { return std::abs(weight); });
    const double divisor =
        std::copysign(std::sqrt(dot(weights, weights)), largest) * (whitens ? found.deviations[k] : 1);
    for (double& weight : weights) weight = is_void ? 0 : weight / divisor;
  }
  return found;
}

}  // namespace

void check_side(std::size_t side, std::size_t width, const Options& options) {
  if (side > kMostSide) fail("it takes at most {} columns, not {}", grouped(kMostSide), grouped(width));
  if (options.text("method") == "pca" && width > 0 && options.number("components") > static_cast<double>(side))
    fail("components must be at most {}, the number of {}", side, side < width ? "rows" : "columns");
}

Components components_of(Dense sums, bool has_rows, std::size_t rows, double unit, const Options& options,
                         const Job& job) {
  const Dense cells = has_rows ? std::exchange(sums, {}) : Dense();
  if (has_rows) sums = gram(panel_of(cells), job);
  double total = 0;
  for (std::size_t k = 0; k < sums.rows(); ++k) total += sums(k, k);
  std::vector<double> squares(cells.rows());
  for (std::size_t k = 0; k < cells.width(); ++k) {
    for (std::size_t j = 0; j < cells.rows(); ++j) squares[j] += cells(j, k) * cells(j, k);
  }
  const Spectrum spectrum = is_graded(squares) ? spectrum_of_root(transposed(cells.view()))
                                               : leading_spectrum(std::move(sums), count_wanted(options), job);
  return components_from(spectrum, total, through(cells, job), rows, unit, options);
}

Components components_of(const Matrix& x, std::vector<double>& means, const Options& options, const Job& job) {
  const bool has_rows = x.rows < x.width();
  check_side(std::min(x.rows, x.width()), x.width(), options);
  double widest = 0;
  double total = 0;
  means.clear();
  for (const Moments& moments : column_moments(x, job)) {
    means.push_back(moments.mean());
    widest = std::max(widest, moments.deviation());
    total += moments.deviation() * moments.deviation() * static_cast<double>(x.rows);
  }
  // A power of two keeps the products from overflowing or vanishing.
  const double unit = widest > 1e-100 && widest < 1e100 ? 1 : 1 / unit_scale(widest);
  const auto fill = [&](std::size_t first, Panel block) {
    copy_cells(x, first, 0, block, unit == 1 ? means.data() : nullptr);
    for (std::size_t j = 0; unit != 1 && j < block.width; ++j)
      standardise(block.column(j), means[j], unit, block.column(j).data());
  };
  Dense cells(has_rows ? x.rows : 0, x.width());
  RowBlocks blocks{x.rows, x.width(), fill};
  if (has_rows) {
    fill(0, panel_of(cells));
    cells = transposed(cells.view());
    blocks = {x.width(), x.rows,
              [view = cells.view()](std::size_t first, Panel block) { copy_cells(view, first, 0, block); }};
  }
  const bool fits_floats = widest > 1e-10 && widest < 1e10;
  if (const auto spectrum = fits_floats ? leading_spectrum_by_floats(blocks, count_wanted(options), job) : std::nullopt)
    return components_from(*spectrum, total, through(cells, job), x.rows, unit, options);
  return components_of(has_rows ? std::move(cells) : gram(blocks, job), has_rows, x.rows, unit, options, job);
}

void project(const Matrix& x, std::span<const double> centres, const Matrix& weights, Panel out, const Job& job) {
  const std::size_t block = std::clamp<std::size_t>(1000 / x.width(), 1, 40) * 24;
  const std::size_t part = 8 * block;
  job.sized_for(x.rows * x.width() * (out.width + 8) / 32).for_each((x.rows + part - 1) / part, [&](std::size_t index) {
    Reals room(std::min(block, x.rows) * x.width());
    const Panel cells{room.writable(), std::min(block, x.rows), x.width()};
    const Matrix columns = cells.view();
    for (std::size_t first = index * part; first < std::min(x.rows, (index + 1) * part); first += block) {
      const std::size_t count = std::min(block, x.rows - first);
      copy_cells(x, first, 0, cells.with_rows(0, count), centres.data());
      combine(columns.columns, weights.columns, out.with_rows(first, count));
    }
  });
}

Components components_of(const SparseMatrix& x, std::vector<double>& means, const Options& options, const Job& job) {
  constexpr std::size_t kSmallSide = 600;
  double total = 0;
  means.clear();
  for (const WeightedMoments& moments : weighted_moments(x.by_column, false, {}, job)) {
    means.push_back(moments.mean);
    total += moments.deviation * moments.deviation * moments.weight;
  }
  if (!std::isfinite(total)) fail("the values are too large. Scale them first");
  const CentredSparse centred(x, means, {});
  const bool has_rows = x.rows() < x.width();
  const std::size_t side = std::min(x.rows(), x.width());
  const auto times = [&](std::span<const double> vector, std::span<double> out) {
    const ConstPanel given{vector.data(), side, 1};
    const Dense half = has_rows ? centred.transposed_times(given, job) : centred.times(given, job);
    const Dense whole = has_rows ? centred.times(panel_of(half), job) : centred.transposed_times(panel_of(half), job);
    std::ranges::copy(whole.values(), out.begin());
  };
  std::optional<Spectrum> spectrum =
      side > kSmallSide ? leading_spectrum(times, side, count_wanted(options), job) : std::nullopt;
  if (!spectrum) {
    check_side(side, x.width(), options);
    spectrum = leading_spectrum(centred.gram(has_rows, job), count_wanted(options), job);
  }
  const auto to_weights = [&](ConstPanel vectors) { return centred.transposed_times(vectors, job); };
  return components_from(*spectrum, total, has_rows ? ToWeights(to_weights) : nullptr, x.rows(), 1, options);
}

Dense project(const SparseLines& rows, std::span<const double> centres, ConstPanel weights, const Job& job) {
  return CentredSparse({.by_row = rows}, {centres.begin(), centres.end()}, {}).times(weights, job);
}

}  // namespace tamis
