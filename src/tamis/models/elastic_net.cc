#include "tamis/models/elastic_net.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "tamis/base/error.h"
#include "tamis/linalg/products.h"
#include "tamis/models/linear/lasso.h"
#include "tamis/models/linear/weights.h"

namespace tamis {
namespace {

LassoPath path_on(const SplitData& data, bool has_products, const NetOptions& options, const Job& job) {
  Matrix x = data.training.view();
  x.columns.pop_back();
  LassoPath path = has_products ? LassoPath(data.training, data.training_rows, job)
                                : LassoPath(x, data.training.column(x.width()), job);
  if (options.is_positive) path.keep_positive();
  return path;
}

// Of rows, the combination is the residuals. Of products, it is their products with the columns.
double held_out_error(const SplitData& data, bool has_products, std::span<const double> coefficients) {
  std::vector<double> weights = {1};
  std::vector<const double*> columns = {data.held_out.column(coefficients.size()).data()};
  for (std::size_t j = 0; j < coefficients.size(); ++j) {
    if (coefficients[j] == 0) continue;
    weights.push_back(-coefficients[j]);
    columns.push_back(data.held_out.column(j).data());
  }
  std::vector<double> rest(data.held_out.rows());
  combine(columns, weights, rest);
  return std::max(0.0, has_products ? rest.back() - dot(coefficients, rest) : dot(rest, rest)) / data.held_out_rows;
}

}  // namespace

std::vector<double> NetOptions::alphas_below(double largest) const {
  if (!alphas.empty()) return alphas;
  if (l1_ratio <= 0) fail("with an l1_ratio of 0 there is no largest alpha, so give the alphas");
  std::vector<double> falling(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(std::max<std::size_t>(2, count) - 1);
    falling[i] = std::max(largest / l1_ratio, 1e-300) * std::pow(eps, share);
  }
  return falling;
}

std::size_t NetPath::best() const {
  std::vector<double> sums(alphas.size());
  for (std::size_t split = 0; split < errors.width(); ++split)
    std::ranges::transform(sums, errors.column(split), sums.begin(), std::plus());
  return static_cast<std::size_t>(std::ranges::min_element(sums) - sums.begin());
}

NetPath fit_net_path(const Design& design, std::span<const Split> splits, const NetOptions& options, const Job& job) {
  check_splits(splits, design.rows());
  check_weights_of(splits, design.weights());
  // One solve reads the rows a few times, which for a small or wide table costs less than the products of all pairs.
  const bool solves_once = splits.empty() && options.alphas.size() == 1;
  const bool has_products =
      design.is_tall() && (!solves_once || design.features() <= 50 ||
                           (design.features() <= 1000 && design.rows() * design.features() >= 1'000'000));
  std::optional<FoldProducts> products;
  if (has_products) products.emplace(design, splits, job);
  const SplitData whole = has_products ? products->of_all_rows() : split_rows(design, all_rows(design.rows()));
  // Paths run side by side, and their own steps are too short to share.
  const Job inner = job.sized_for(splits.empty() ? design.rows() * design.width() / 64 : 0);
  LassoPath whole_path = path_on(whole, has_products, options, inner);
  NetPath result{options.alphas_below(whole_path.largest_penalty())};
  result.coefficients = Dense(design.features(), result.alphas.size());
  result.errors = Dense(result.alphas.size(), splits.size());
  const auto follow = [&](LassoPath path, const auto& note) {
    std::vector<std::size_t> iterations;
    for (std::size_t i = 0; i < result.alphas.size(); ++i) {
      iterations.push_back(path.solve(result.alphas[i] * options.l1_ratio, result.alphas[i] * (1 - options.l1_ratio)));
      note(i, path.coefficients());
    }
    return iterations;
  };
  job.for_each(1 + splits.size(), [&](std::size_t task) {
    if (task == 0) {
      result.iterations = follow(whole_path, [&](std::size_t i, std::span<const double> own) {
        std::ranges::copy(own, result.coefficients.column(i).begin());
      });
      return;
    }
    const SplitData data = has_products ? products->of_split(task - 1) : split_rows(design, splits[task - 1]);
    follow(path_on(data, has_products, options, inner), [&](std::size_t i, std::span<const double> own) {
      result.errors(i, task - 1) = held_out_error(data, has_products, own);
    });
  });
  for (std::size_t i = 0; i < result.alphas.size(); ++i)
    result.intercepts.push_back(design.means().back() - dot(result.coefficients.column(i), design.means()));
  return result;
}

}  // namespace tamis
