// Faint linear effects among the columns that the test against shadows rejected.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tamis/linalg/products.h"
#include "tamis/models/linear/linear_form.h"
#include "tamis/select/leftover.h"
#include "tamis/stats/kernels.h"

namespace tamis {
namespace {

constexpr std::size_t kMostRows = 2000;  // With more, an effect that the Lasso misses is too faint to matter.
constexpr std::size_t kMostColumns = 600;
constexpr std::size_t kFewRows = 300;
constexpr std::size_t kMostClasses = 10;

// Takes from the products of all the columns what one of them explains. Returns false if it has nothing of its own.
bool sweep(Dense& products, std::size_t pivot, double rows) {
  const std::vector<double> own(products.column(pivot).begin(), products.column(pivot).end());
  if (own[pivot] < 1e-6 * rows) return false;
  for (std::size_t j = 0; j < products.width(); ++j) {
    const double factor = -own[j] / own[pivot];
    add_combination(std::array{own.data()}, {&factor, 1}, products.column(j));
  }
  return true;
}

// About a chi-square, on noise.
struct Effect {
  std::size_t group = 0;
  double statistic = 0;
  double degrees = 0;

  double excess() const { return (statistic - degrees) / std::sqrt(2 * degrees); }
};

// The last `targets` columns of the products are the targets. `freedom` is that of their residuals.
Effect effect_of(const Dense& products, std::vector<std::size_t> columns, std::size_t targets, double freedom) {
  const std::size_t width = columns.size();
  for (std::size_t k = products.width() - targets; k < products.width(); ++k) columns.push_back(k);
  Dense own(columns.size(), columns.size());
  for (std::size_t j = 0; j < columns.size(); ++j) {
    for (std::size_t i = 0; i < columns.size(); ++i) own(i, j) = products(columns[i], columns[j]);
  }
  Effect effect;
  for (std::size_t j = 0; j < width; ++j) effect.degrees += sweep(own, j, freedom) ? static_cast<double>(targets) : 0;
  for (std::size_t k = width; k < columns.size(); ++k) {
    const double before = products(columns[k], columns[k]);
    if (before > 1e-9 * freedom) effect.statistic += freedom * (1 - own(k, k) / before);
  }
  return effect;
}

}  // namespace

std::vector<std::size_t> find_faint_effects(const GroupedMatrix& x, const Labels& labels, const std::vector<bool>& kept,
                                            const Job& job) {
  if (x.matrix.rows > kMostRows || x.matrix.width() > kMostColumns || labels.classes > kMostClasses) return {};
  const LinearForm form(x, Gaps::become_mean, job);
  const Dense targets = linear_targets(labels);
  Matrix all = form.x.matrix;
  std::ranges::copy(targets.view().columns, std::back_inserter(all.columns));
  Dense products = cross_products(all, all, job);
  const auto rows = static_cast<double>(all.rows);
  double freedom = rows - 1;
  for (std::size_t j = 0; j < x.matrix.width(); ++j) freedom -= kept[x.group_of[j]] && sweep(products, j, rows) ? 1 : 0;
  if (freedom < rows / 4) return {};

  std::vector<Effect> effects;
  double excess = 0;
  for (std::size_t group = 0; std::vector<std::size_t> columns : x.columns_by_group()) {
    // A column that a few rows dominate can fit just those, and so can what is left of a near copy.
    std::erase_if(columns, [&](std::size_t j) {
      return products(j, j) < rows / 10 || count_outside(all.column(j), -std::sqrt(rows / 8), std::sqrt(rows / 8)) > 0;
    });
    Effect effect = kept[group] ? Effect() : effect_of(products, columns, targets.width(), freedom);
    effect.group = group++;
    if (effect.degrees > 0) excess += std::min(3.0, effects.emplace_back(effect).excess());
  }
  const auto count = static_cast<double>(effects.size());
  const bool has_signal = excess > 1.3 * std::sqrt(count);
  if (!has_signal && (all.rows >= kFewRows || 4 * count > rows)) return {};
  // One column then stays where Akaike's criterion would keep it. If most have some effect, all do.
  const auto above_chance = std::ranges::count_if(effects, [](const Effect& effect) { return effect.excess() > 0; });
  const bool have_most = has_signal && 2 * above_chance > std::ssize(effects);
  std::vector<std::size_t> faint;
  for (const Effect& effect : effects) {
    if (have_most || effect.excess() > std::sqrt(0.5)) faint.push_back(effect.group);
  }
  return faint;
}

}  // namespace tamis
