#include "tamis/select/linear_screen.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/linalg/dense.h"
#include "tamis/linalg/products.h"
#include "tamis/stats/chance.h"
#include "tamis/stats/standard.h"

namespace tamis {
namespace {

constexpr std::size_t kMostOpen = 150;  // Candidates that stay in the running after the first look.

void add_multiple(std::span<const double> column, double factor, std::span<double> sums) {
  add_combination(std::array{column.data()}, {&factor, 1}, sums);
}

double left_out(double residual, double leverage) { return residual / std::max(0.1, 1 - leverage); }

}  // namespace

LinearScreen::LinearScreen(const Matrix& base, std::span<const double> target, std::span<const double> weights,
                           double ridge, Job job)
    : scales_(base.rows, 1), ridge_(ridge), residuals_(base.rows), leverages_(base.rows), job_(std::move(job)) {
  std::ranges::transform(weights, scales_.begin(), [](double weight) { return std::sqrt(weight); });
  Dense design(base.rows, base.width() + 1);
  for (std::size_t j = 0; j < base.width(); ++j)
    std::ranges::transform(base.column(j), scales_, design.column(j).begin(), std::multiplies());
  std::ranges::copy(scales_, design.column(base.width()).begin());
  Dense products = gram(panel_of(design), job_);
  for (std::size_t j = 0; j < base.width(); ++j) products(j, j) += ridge;
  const std::optional<DenseCholesky> factor = DenseCholesky::of(std::move(products), job_);
  basis_ = factor ? product(panel_of(design), panel_of(factor->inverse_root()), job_) : Dense(base.rows, 1);
  std::ranges::transform(target, scales_, residuals_.begin(), std::multiplies());
  const Dense parts = cross_products(basis_.view(), as_matrix(residuals_), job_);
  for (std::size_t j = 0; j < basis_.width(); ++j) {
    add_multiple(basis_.column(j), -parts(j, 0), residuals_);
    for (std::size_t row = 0; row < base.rows; ++row) leverages_[row] += basis_(row, j) * basis_(row, j);
  }
  std::ranges::transform(residuals_, leverages_, std::back_inserter(errors_), left_out);
}

void LinearScreen::cluster_by(std::span<const std::uint64_t> keys) {
  clusters_ = codes_of(Integers::generate(
      keys.size(), [&](std::size_t row) { return static_cast<std::int64_t>(keys[row] & (~std::uint64_t{0} >> 1U)); }));
  if (10 * clusters_.counts.size() > 9 * keys.size()) clusters_ = {};
}

std::vector<double> LinearScreen::residualise(Dense& candidates) const {
  job_.for_each(candidates.width(), [&](std::size_t j) {
    const std::span<double> own = candidates.column(j);
    to_z_scores(own, Moments(own), own);
    std::ranges::transform(own, scales_, own.begin(), std::multiplies());
  });
  const Dense parts = cross_products(basis_.view(), candidates.view(), job_);
  const Dense explained = product(panel_of(basis_), panel_of(parts), job_);
  std::vector<double> penalties(candidates.width());
  job_.for_each(candidates.width(), [&](std::size_t j) {
    add_multiple(explained.column(j), -1, candidates.column(j));
    penalties[j] = ridge_ + std::max(0.0, dot(explained.column(j), candidates.column(j)));
  });
  return penalties;
}

LinearScreen::Effect LinearScreen::effect_of(std::span<const double> own, double penalty) const {
  std::vector<double> terms(own.size());
  std::ranges::transform(own, errors_, terms.begin(), std::multiplies());
  const double sum = dot(own, residuals_);
  double variance = dot(terms, terms);
  if (const auto count = static_cast<double>(clusters_.counts.size()); count > 1) {
    std::vector<double> sums(clusters_.counts.size());
    for (std::size_t row = 0; row < terms.size(); ++row)
      sums[static_cast<std::size_t>(clusters_.of_row[row])] += terms[row];
    const double each = std::reduce(sums.begin(), sums.end()) / static_cast<double>(terms.size());
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] -= each * static_cast<double>(clusters_.counts[k]);
    variance = std::max(variance, dot(sums, sums) * count / (count - 1));
  }
  if (!(variance > 0)) return {};
  return {.t = sum / std::sqrt(variance),
          .gain = sum * sum / (dot(own, own) + penalty) / static_cast<double>(own.size())};
}

std::vector<LinearScreen::Effect> LinearScreen::effects_of(Dense candidates) const {
  std::vector<Effect> effects;
  for (const double penalty : residualise(candidates)) {
    const std::size_t j = effects.size();
    effects.emplace_back(effect_of(candidates.column(j), penalty)).candidate = j;
  }
  return effects;
}

Dense LinearScreen::product_effects(const Matrix& left, const Matrix& right) const {
  std::vector<double> pulls(residuals_.size());
  std::ranges::transform(residuals_, scales_, pulls.begin(), std::multiplies());
  Dense pulled(left.rows, left.width());
  Dense plain(right.rows, right.width());
  for (std::size_t j = 0; j < left.width(); ++j)
    std::ranges::transform(left.column(j), pulls, pulled.column(j).begin(), std::multiplies());
  for (std::size_t j = 0; j < right.width(); ++j) std::ranges::copy(right.column(j), plain.column(j).begin());
  Dense effects = cross_products(pulled.view(), plain.view(), job_);
  for (Dense* own : {&pulled, &plain}) {
    for (double& value : own->values()) value *= value;
  }
  std::ranges::transform(
      effects.values(), cross_products(pulled.view(), plain.view(), job_).values(), effects.values().begin(),
      [](double sum, double variance) { return variance > 0 ? std::abs(sum) / std::sqrt(variance) : 0; });
  return effects;
}

bool LinearScreen::accept(std::span<const double> direction) {
  std::vector<double> residuals = residuals_;
  std::vector<double> leverages = leverages_;
  std::vector<double> errors(errors_.size());
  add_multiple(direction, -dot(direction, residuals), residuals);
  for (std::size_t row = 0; row < errors.size(); ++row)
    errors[row] = left_out(residuals[row], leverages[row] += direction[row] * direction[row]);
  if (dot(errors, errors) >= dot(errors_, errors_)) return false;
  std::tie(residuals_, leverages_, errors_) = std::tuple(std::move(residuals), std::move(leverages), std::move(errors));
  basis_.values().insert(basis_.values().end(), direction.begin(), direction.end());
  basis_ = Dense(direction.size(), std::move(basis_.values()));
  return true;
}

std::vector<LinearScreen::Effect> LinearScreen::add_best(Dense candidates, const Rules& rules) {
  if (candidates.width() == 0) return {};
  const std::vector<double> penalties = residualise(candidates);
  std::vector<Effect> added;
  std::vector<Effect> open(candidates.width());
  for (std::size_t j = 0; j < open.size(); ++j) open[j].candidate = j;
  for (std::vector<double> last; added.size() < rules.most && !open.empty();) {
    job_.sized_for(open.size() * candidates.rows()).for_each(open.size(), [&](std::size_t i) {
      const std::size_t j = open[i].candidate;
      if (!last.empty()) add_multiple(last, -dot(last, candidates.column(j)), candidates.column(j));
      open[i] = effect_of(candidates.column(j), penalties[j]);
      open[i].candidate = j;
      if (rules.must_rise.empty() || !rules.must_rise[j]) open[i].t = std::abs(open[i].t);
    });
    if (open.size() > kMostOpen) {
      std::ranges::stable_sort(open, std::greater(), &Effect::t);
      open.resize(kMostOpen);
    }
    const double bar = least_z(rules.tried, added.size());
    const auto best =
        std::ranges::max_element(open, {}, [&](const Effect& own) { return own.t >= bar ? own.gain : -1; });
    if (best->t < bar || best->gain < rules.least_gain) break;
    const std::span<const double> own = candidates.column(best->candidate);
    last.assign(own.size(), 0);
    add_multiple(own, 1 / std::sqrt(dot(own, own) + penalties[best->candidate]), last);
    accept(last) ? added.push_back(*best) : last.clear();
    open.erase(best);
  }
  return added;
}

}  // namespace tamis
