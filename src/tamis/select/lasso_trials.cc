// Until a shadow enters, the path with shadows is the path without them. So one path serves all the draws: a shadow
// enters where its product with the residuals first exceeds the penalty.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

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

using Slopes = std::array<double, kLassoDraws>;

double steepest(std::span<const double> products, std::size_t rows) {
  const Extent extent = extent_of(products);
  return std::max(-extent.min, extent.max) / static_cast<double>(rows);
}

// `shadow_slopes()` gives each draw's steepest slope, where the path then stands.
template <class ShadowSlopes>
Entries follow_path(LassoPath& path, const ShadowSlopes& shadow_slopes) {
  const std::size_t width = path.coefficients().size();
  Entries entries{.columns = std::vector<double>(width)};
  double highest_shadow = path.largest_penalty();
  for (int step = 0; step < kMostSteps && std::ranges::count(entries.shadows, 0.0) > 0; ++step) {
    const double penalty = path.largest_penalty() * std::pow(kStep, step);
    path.solve(penalty);
    for (std::size_t j = 0; j < width; ++j) {
      // It entered somewhere in the last step, and gets the benefit of the doubt.
      if (entries.columns[j] == 0 && path.coefficients()[j] != 0) entries.columns[j] = penalty / kStep;
    }
    // Shadows' slopes shrink with the residuals, so they need no look while the penalty is well above them.
    if (penalty > 1.3 * highest_shadow) continue;
    const Slopes slopes = shadow_slopes();
    highest_shadow = std::ranges::max(slopes);
    for (std::size_t draw = 0; draw < slopes.size(); ++draw) {
      if (entries.shadows[draw] == 0 && slopes[draw] > penalty) entries.shadows[draw] = slopes[draw];
    }
  }
  return entries;
}

// Shuffling the residuals is the same as shuffling every column the other way.
Entries entries_from_rows(const Matrix& x, std::vector<double> y, const Orders& orders, const Job& job) {
  to_z_scores(y, Moments(y), y);
  LassoPath path(x, y, job);
  return follow_path(path, [&] {
    const std::vector<double> residuals = path.residuals();
    Dense shuffled(x.rows, kLassoDraws);
    for (std::size_t draw = 0; draw < orders.size(); ++draw) {
      for (std::size_t row = 0; row < x.rows; ++row) shuffled(row, draw) = residuals[orders[draw][row]];
    }
    const Dense products = cross_products(x, shuffled.view(), job);
    Slopes slopes{};
    for (std::size_t draw = 0; draw < orders.size(); ++draw) slopes[draw] = steepest(products.column(draw), x.rows);
    return slopes;
  });
}

// The products of the centred columns with each column, and then with the z-scores of each class's indicator. Both of
// those have their rows in `order`.
Dense products_in_order(const Matrix& x, const Labels& labels, std::span<const std::uint32_t> order, const Job& job) {
  constexpr std::size_t kColumns = 24;
  Dense products(x.width(), x.width() + labels.classes);
  std::vector<std::size_t> classes(x.rows);
  std::vector<double> counts(labels.classes);
  for (std::size_t row = 0; row < x.rows; ++row) ++counts[classes[row] = labels.class_at(order[row])];
  job.for_each((x.width() + kColumns - 1) / kColumns, [&](std::size_t part) {
    const std::size_t first = part * kColumns;
    Dense ordered(x.rows, std::min(kColumns, x.width() - first));
    for (std::size_t j = first; j < first + ordered.width(); ++j) {
      std::vector<double> sums(labels.classes);
      for (std::size_t row = 0; row < x.rows; ++row) {
        ordered(row, j - first) = x(order[row], j);
        sums[classes[row]] += x(row, j);
      }
      for (std::size_t k = 0; k < labels.classes; ++k) {
        const double share = counts[k] / static_cast<double>(x.rows);
        products(j, x.width() + k) = share > 0 && share < 1 ? sums[k] / std::sqrt(share * (1 - share)) : 0;
      }
    }
    std::ranges::copy(cross_products(x, ordered.view(), job.sized_for(0)).values(), &products(0, first));
  });
  return products;
}

// The paths of many classes share the columns' products, and then never look at a row.
std::vector<Entries> entries_from_products(const Matrix& x, const Labels& labels, const Orders& orders,
                                           const Job& job) {
  std::vector<std::uint32_t> in_place(x.rows);
  std::iota(in_place.begin(), in_place.end(), 0U);
  const Dense plain = products_in_order(x, labels, in_place, job);
  std::vector<Dense> shuffled;
  for (const std::vector<std::uint32_t>& order : orders) shuffled.push_back(products_in_order(x, labels, order, job));
  const std::size_t width = x.width();
  std::vector<Entries> paths(labels.classes);
  job.for_each(paths.size(), [&](std::size_t k) {
    Dense own(width + 1, width + 1);
    for (std::size_t j = 0; j <= width; ++j) std::ranges::copy(plain.column(j < width ? j : width + k), &own(0, j));
    for (std::size_t j = 0; j < width; ++j) own(width, j) = own(j, width);
    own(width, width) = static_cast<double>(x.rows);
    LassoPath path(own, static_cast<double>(x.rows), job.sized_for(0));
    paths[k] = follow_path(path, [&] {
      Slopes slopes{};
      for (std::size_t draw = 0; draw < orders.size(); ++draw) {
        const std::span<const double> with_class = shuffled[draw].column(width + k);
        std::vector<double> products(with_class.begin(), with_class.end());
        for (std::size_t j = 0; j < width; ++j) {
          if (path.coefficients()[j] != 0) add_scaled(products, -path.coefficients()[j], shuffled[draw].column(j));
        }
        slopes[draw] = steepest(products, x.rows);
      }
      return slopes;
    });
  });
  return paths;
}

std::vector<Entries> entries_of(const Matrix& x, const Labels& labels, const Orders& orders, const Job& job) {
  // The products must cost less than the paths' looks at the rows, and take at most twice the memory of those.
  if (labels.classes > 2 && x.width() > 0 && x.width() <= 20 * labels.classes &&
      (kLassoDraws + 1) * (x.width() + labels.classes) <= 2 * x.rows)
    return entries_from_products(x, labels, orders, job);
  std::vector<Entries> paths(labels.classes > 2 ? labels.classes : 1);
  job.for_each(paths.size(), [&](std::size_t k) {
    std::vector<double> y(labels.values.begin(), labels.values.end());
    for (std::size_t row = 0; paths.size() > 1 && row < y.size(); ++row) y[row] = labels.class_at(row) == k ? 1 : 0;
    paths[k] = entries_from_rows(x, std::move(y), orders, job);
  });
  return paths;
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

  std::array<double, kLassoDraws> bars{};
  std::vector<double> entries(x.groups);
  for (const Entries& path : entries_of(standard, labels, orders, job)) {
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
