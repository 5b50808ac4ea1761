// Until a shadow enters, the path with shadows is the path without them. So one path serves all the draws: a shadow
// enters where its product with the residuals first exceeds the penalty.
#include <algorithm>
#include <array>
#include <cmath>

#include "tamis/base/random.h"
#include "tamis/linalg/products.h"
#include "tamis/models/linear/lasso.h"
#include "tamis/select/shadows.h"
#include "tamis/stats/standard.h"

namespace tamis {
namespace {

constexpr double kStep = 0.95;
constexpr int kMostSteps = 180;  // Down to a ten-thousandth of the largest penalty.

using Orders = std::array<std::vector<std::uint32_t>, kLassoDraws>;

// The penalties at which each column, and the first shadow of each draw, enter the path; 0 if they do not.
struct Entries {
  std::vector<double> columns;
  std::array<double, kLassoDraws> shadows{};
};

// Shuffling the residuals is the same as shuffling every column the other way.
std::array<double, kLassoDraws> shadow_slopes(const Matrix& x, const std::vector<double>& residuals,
                                              const Orders& orders, const Job& job) {
  Dense shuffled(x.rows, kLassoDraws);
  for (std::size_t draw = 0; draw < orders.size(); ++draw) {
    for (std::size_t row = 0; row < x.rows; ++row) shuffled(row, draw) = residuals[orders[draw][row]];
  }
  const Dense products = cross_products(x, shuffled.view(), job);
  std::array<double, kLassoDraws> slopes{};
  for (std::size_t draw = 0; draw < orders.size(); ++draw) {
    const Extent extent = extent_of(products.column(draw));
    slopes[draw] = std::max(-extent.min, extent.max) / static_cast<double>(x.rows);
  }
  return slopes;
}

Entries follow_path(const Matrix& x, std::vector<double> y, const Orders& orders, const Job& job) {
  to_z_scores(y, Moments(y), y);
  LassoPath path(x, y, job);
  Entries entries{.columns = std::vector<double>(x.width())};
  double highest_shadow = path.largest_penalty();
  for (int step = 0; step < kMostSteps && std::ranges::count(entries.shadows, 0.0) > 0; ++step) {
    const double penalty = path.largest_penalty() * std::pow(kStep, step);
    path.solve(penalty);
    for (std::size_t j = 0; j < x.width(); ++j) {
      // It entered somewhere in the last step, and gets the benefit of the doubt.
      if (entries.columns[j] == 0 && path.coefficients()[j] != 0) entries.columns[j] = penalty / kStep;
    }
    // Shadows' slopes shrink with the residuals, so they need no look while the penalty is well above them.
    if (penalty > 1.3 * highest_shadow) continue;
    const auto slopes = shadow_slopes(x, path.residuals(), orders, job);
    highest_shadow = std::ranges::max(slopes);
    for (std::size_t draw = 0; draw < slopes.size(); ++draw) {
      if (entries.shadows[draw] == 0 && slopes[draw] > penalty) entries.shadows[draw] = slopes[draw];
    }
  }
  return entries;
}

}  // namespace

std::vector<int> lasso_wins(const GroupedMatrix& x, const Labels& labels, std::uint64_t seed, const Job& job) {
  Reals cells(x.matrix.rows * x.matrix.width());
  Matrix standard{x.matrix.rows, std::vector<const double*>(x.matrix.width())};
  job.for_each(standard.width(), [&](std::size_t j) {
    const std::span own(cells.writable() + j * standard.rows, standard.rows);
    to_z_scores(x.matrix.column(j), Moments(x.matrix.column(j)), own);
    standard.columns[j] = own.data();
  });
  Orders orders;
  for (std::size_t draw = 0; draw < orders.size(); ++draw)
    orders[draw] = Random(mix(seed, draw)).permutation(standard.rows);

  std::vector<Entries> paths(labels.classes > 2 ? labels.classes : 1);
  job.for_each(paths.size(), [&](std::size_t k) {
    std::vector<double> y(labels.values.begin(), labels.values.end());
    for (std::size_t row = 0; paths.size() > 1 && row < y.size(); ++row) y[row] = labels.class_at(row) == k ? 1 : 0;
    paths[k] = follow_path(standard, std::move(y), orders, job);
  });

  std::array<double, kLassoDraws> bars{};
  std::vector<double> entries(x.groups);
  for (const Entries& path : paths) {
    for (std::size_t draw = 0; draw < bars.size(); ++draw) bars[draw] = std::max(bars[draw], path.shadows[draw]);
    for (std::size_t j = 0; j < standard.width(); ++j)
      entries[x.group_of[j]] = std::max(entries[x.group_of[j]], path.columns[j]);
  }
  std::vector<int> wins(x.groups);
  for (std::size_t group = 0; group < x.groups; ++group) {
    wins[group] = static_cast<int>(std::ranges::count_if(bars, [&](double bar) { return entries[group] > bar; }));
  }
  return wins;
}

}  // namespace tamis
