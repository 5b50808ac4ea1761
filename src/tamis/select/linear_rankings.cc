#include "tamis/select/linear_rankings.h"

#include <cmath>

#include "tamis/linalg/products.h"
#include "tamis/models/elastic_net.h"
#include "tamis/models/linear.h"
#include "tamis/models/linear/linear_form.h"
#include "tamis/models/validation/metrics.h"
#include "tamis/stats/association.h"
#include "tamis/stats/entropy.h"
#include "tamis/stats/pearson.h"

namespace tamis {
namespace {

constexpr std::size_t kFewestKnown = 10;  // Any two rows are perfectly correlated.

double association_with_levels(std::span<const double> levels, std::span<const double> values) {
  const Codes codes = codes_of(Reals(levels, nullptr));
  std::vector<double> groups(levels.size());
  std::vector<double> known(values.size());
  for (std::size_t row = 0; row < known.size(); ++row) {
    groups[row] = std::max(0, codes.of_row[row]);
    known[row] = codes.of_row[row] == kLevelGap ? kGap : values[row];
  }
  TargetAssociation association(std::max<std::size_t>(1, codes.counts.size()));
  association.update(known, groups);
  // Less what chance gives to so many levels (Kelley, 1935).
  const auto rows = static_cast<double>(extent_of(known).count);
  const double spare = rows - static_cast<double>(codes.counts.size());
  return spare < 1 ? 0 : std::sqrt(std::max(0.0, 1 - (1 - std::pow(association.strength(), 2)) * (rows - 1) / spare));
}

Ranking by_correlation(const RankingProblem& problem, bool by_ranks) {
  const GroupedMatrix& x = *problem.x;
  const Dense targets = linear_targets(problem.labels);
  const Correlations found = (by_ranks ? spearman : pearson)(x.matrix, targets.view(), problem.job);
  Ranking ranking{std::vector<double>(x.groups)};
  for (std::size_t j = 0; j < x.matrix.width(); ++j) {
    if (found.rows(j, 0) < static_cast<double>(std::min(kFewestKnown, x.matrix.rows))) continue;
    double& score = ranking.scores[x.group_of[j]];
    for (std::size_t k = 0; k < targets.width(); ++k)
      score = std::fmax(score, x.is_category(j) ? association_with_levels(x.matrix.column(j), targets.column(k))
                                                : std::abs(found.values(j, k)));
  }
  return ranking;
}

// The penalty falls until the loss on the last split's held-out rows stops falling.
Dense logistic_coefficients(const LinearForm& form, const RankingProblem& problem, bool is_sparse) {
  const Split split = problem.splits().back();
  const Labels& labels = problem.labels;
  const Design design(form.x.matrix, as_matrix(labels.values), false, problem.job);
  const SplitData data = split_rows(design, split);
  const auto features = [](const Dense& rows) {
    Matrix x = rows.view();
    x.columns.pop_back();
    return x;
  };
  const auto labels_of = [&](const Dense& rows) { return Labels{rows.column(design.features()), labels.classes}; };
  LogisticOptions options{.penalty = 0, .tolerance = 1e-5};
  double& penalty = is_sparse ? options.l1_penalty : options.penalty;
  LinearModel best;
  double chosen = 0;
  double least = std::numeric_limits<double>::infinity();
  for (int step = 0, worse = 0; step < 12 && worse < 2; ++step) {
    penalty = data.training_rows * (is_sparse ? 0.25 * std::pow(0.5, step) : std::pow(0.25, step));
    LinearModel model = fit_logistic(features(data.training), labels_of(data.training), options, problem.job);
    const double loss =
        log_loss(labels_of(data.held_out), class_probabilities(model, features(data.held_out), problem.job).view());
    worse = loss > least + 1e-6 ? worse + 1 : 0;
    if (loss >= least - 1e-5) continue;
    std::tie(least, chosen, best) = std::tuple(loss, penalty, std::move(model));
    options.start = &best;
  }
  penalty = chosen * static_cast<double>(labels.values.size()) / data.training_rows;
  return fit_logistic(form.x.matrix, labels, options, problem.job).coefficients;
}

}  // namespace

Ranking rank_by_pearson(const RankingProblem& problem) { return by_correlation(problem, false); }
Ranking rank_by_spearman(const RankingProblem& problem) { return by_correlation(problem, true); }

Ranking rank_by_lasso(const RankingProblem& problem) {
  const LinearForm form(*problem.x, Gaps::become_mean, problem.job);
  if (problem.labels.classes > 0) return {form.effects(logistic_coefficients(form, problem, true))};
  const Dense target = linear_targets(problem.labels);
  const Design design(form.x.matrix, target.view(), true, problem.job);
  const NetPath path = fit_net_path(design, problem.splits(), {.eps = design.is_tall() ? 1e-3 : 1e-2}, problem.job);
  Dense coefficients(design.features(), 1);
  std::ranges::copy(path.coefficients.column(path.best()), coefficients.values().begin());
  return {form.effects(coefficients)};
}

Ranking rank_by_ridge(const RankingProblem& problem) {
  const LinearForm form(*problem.x, Gaps::become_mean, problem.job);
  if (problem.labels.classes > 0) return {form.effects(logistic_coefficients(form, problem, false))};
  std::vector<double> penalties;
  for (int exponent = -4; exponent <= 12; ++exponent) penalties.push_back(std::pow(10, exponent / 2.0));
  return {form.effects(
      fit_ridge(form.x.matrix, linear_targets(problem.labels).values(), penalties, problem.job).coefficients)};
}

}  // namespace tamis
