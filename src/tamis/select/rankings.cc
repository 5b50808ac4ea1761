#include "tamis/select/rankings.h"

#include <cmath>
#include <numbers>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/explain/gini.h"
#include "tamis/explain/permutation.h"
#include "tamis/explain/shap.h"
#include "tamis/models/presets.h"
#include "tamis/models/tree/level_splitter.h"
#include "tamis/select/linear_rankings.h"
#include "tamis/stats/evidence.h"
#include "tamis/stats/information.h"
#include "tamis/stats/moments.h"
#include "tamis/stats/sorting.h"

namespace tamis {
namespace {

constexpr std::size_t kShapRows = 5000;

double known_share(std::span<const double> values) {
  return static_cast<double>(extent_of(values).count) / static_cast<double>(values.size());
}

Ranking best_of_each_group(const GroupedMatrix& x, std::span<const double> by_column) {
  Ranking ranking{std::vector<double>(x.groups)};
  for (std::size_t j = 0; j < by_column.size(); ++j)
    ranking.scores[x.group_of[j]] = std::max(ranking.scores[x.group_of[j]], by_column[j]);
  return ranking;
}

Ranking sum_of_each_group(const GroupedMatrix& x, std::span<const double> by_column) {
  Ranking ranking{std::vector<double>(x.groups)};
  for (std::size_t j = 0; j < by_column.size(); ++j) ranking.scores[x.group_of[j]] += by_column[j];
  return ranking;
}

Ranking by_information(const RankingProblem& problem) {
  const Matrix& x = problem.x->matrix;
  std::vector<Variable> columns;
  for (std::size_t j = 0; j < x.width(); ++j)
    columns.push_back({Reals(x.column(j), nullptr), problem.x->is_category(j)});
  std::vector<double> scores =
      mutual_information(columns, {Reals(problem.labels.values, nullptr), problem.labels.classes > 0},
                         {.seed = problem.seed}, problem.job);
  for (std::size_t j = 0; j < x.width(); ++j) scores[j] *= known_share(x.column(j)) / std::numbers::ln2;
  return best_of_each_group(*problem.x, scores);
}

// The gain of a tree of one split, on the column's known rows, times their share.
template <Criterion Measure>
Ranking by_split(const RankingProblem& problem) {
  const Matrix& x = problem.x->matrix;
  std::vector<double> scores(x.width());
  problem.job.for_each(x.width(), [&](std::size_t j) {
    const double share = known_share(x.column(j));
    if (share == 0) return;
    std::vector<double> weights(x.rows);
    for (std::size_t row = 0; row < x.rows; ++row) weights[row] = std::isnan(x(row, j)) ? 0 : 1;
    const ForestOptions options{.tree = {.criterion = Measure, .max_depth = 1, .multiway = true},
                                .trees = 1,
                                .bootstrap = false,
                                .categories = std::vector<std::size_t>(problem.x->is_category(j) ? 1 : 0),
                                .weights = weights};
    const Tree tree = train_forest(as_matrix(x.column(j)), problem.labels, options, problem.job).trees[0];
    std::vector<double> branches;
    for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
      scores[j] += share * tree.gain(node);
      if (tree.is_leaf(node)) branches.push_back(tree.weights[node]);
    }
    if (Measure == Criterion::gain_ratio && branches.size() > 1) scores[j] /= entropy_of_weights(branches);
  });
  return best_of_each_group(*problem.x, scores);
}

// Numbers are cut at their deciles, and gaps have a bin of their own.
Ranking by_information_value(const RankingProblem& problem) {
  const Matrix& x = problem.x->matrix;
  const std::size_t classes = problem.labels.classes;
  std::vector<double> scores(x.width());
  problem.job.for_each(x.width(), [&](std::size_t j) {
    const Sorted sorted = sort_values(x.column(j));
    const std::vector<std::size_t> cuts = even_cuts(sorted.values, 10);
    std::vector<std::size_t> bins(x.rows);
    for (std::size_t i = 0, bin = 0; i < sorted.rows.size(); ++i) {
      const bool starts_bin =
          problem.x->is_category(j) ? i == 0 || sorted.values[i] != sorted.values[i - 1] : i == cuts[bin];
      bins[sorted.rows[i]] = bin += starts_bin ? 1 : 0;
    }
    for (std::size_t k = 0; k < classes; ++k)
      scores[j] +=
          information_value(bins, problem.labels.values, static_cast<double>(k)) / static_cast<double>(classes);
  });
  return best_of_each_group(*problem.x, scores);
}

Ranking by_gini_importance(const RankingProblem& problem) {
  return sum_of_each_group(*problem.x, gini_importance(*reference_forest(problem)));
}

Ranking by_out_of_bag_gini(const RankingProblem& problem) {
  Ranking ranking = sum_of_each_group(
      *problem.x,
      out_of_bag_gini_importance(*reference_forest(problem), problem.x->matrix, problem.labels, problem.job));
  const double deviation = problem.labels.classes == 0 ? Moments(problem.labels.values).deviation() : 1;
  for (double& score : ranking.scores) score /= deviation * deviation;
  return ranking;
}

Ranking by_permutation(const RankingProblem& problem) {
  const bool has_classes = problem.labels.classes > 0;
  const PermutationOptions options{.groups = problem.x->columns_by_group(),
                                   .repeats = 7,
                                   .seed = problem.seed,
                                   .loss = !has_classes                  ? Loss::squared
                                           : problem.labels.classes == 2 ? Loss::wrong_order
                                                                         : Loss::log,
                                   .out_of_bag = true};
  const Losses losses =
      permutation_losses(*reference_forest(problem), problem.x->matrix, problem.labels.values, options, problem.job);
  const Dense by_group = transposed(losses.shuffled.view());
  const double unit = has_classes ? 1 : losses.variance;
  Ranking ranking;
  for (std::size_t group = 0; group < by_group.width(); ++group) {
    const Moments moments(by_group.column(group));
    ranking.scores.push_back((moments.mean() - losses.unshuffled) / unit);
    ranking.spreads.push_back(moments.deviation() / unit);
  }
  return ranking;
}

Ranking by_shap(const RankingProblem& problem) {
  const std::shared_ptr<const Forest> forest = reference_forest(problem);
  GroupedMatrix sample = *problem.x;
  std::vector<std::uint32_t> rows = Random(problem.seed).permutation(sample.matrix.rows);
  rows.resize(std::min(kShapRows, rows.size()));
  const Dense cells = take_rows(sample.matrix, rows);
  sample.matrix = cells.view();
  const Dense values = grouped_shap(*forest, sample, problem.job);
  Ranking ranking{std::vector<double>(sample.groups)};
  for (std::size_t j = 0; j < values.width(); ++j) {
    for (const double value : values.column(j))
      ranking.scores[j % sample.groups] += std::abs(value) / static_cast<double>(values.rows() * forest->outputs());
  }
  return ranking;
}

}  // namespace

std::vector<Split> RankingProblem::splits() const {
  constexpr std::size_t kFolds = 5;
  std::vector<std::uint64_t> own(keys.begin(), keys.end());
  for (std::size_t row = own.size(); row < x->matrix.rows; ++row) own.push_back(row);
  const FoldPlan folds(own, labels, kFolds, seed);
  std::vector<Split> result;
  for (std::size_t fold = 0; fold < kFolds; ++fold) {
    Split& split = result.emplace_back(keys_are_periods ? Split() : folds.split(fold, fold + 1));
    for (std::uint32_t row = 0; keys_are_periods && row < own.size(); ++row) {
      if (own[row] <= fold) (own[row] == fold ? split.held_out : split.training).push_back(row);
    }
  }
  std::erase_if(result, [](const Split& split) { return split.training.empty() || split.held_out.empty(); });
  if (result.empty()) fail("there are too few rows, groups or times to hold some out");
  return result;
}

std::span<const RankingMethod> ranking_methods() {
  static constexpr auto kMethods = std::to_array<RankingMethod>({
      {"pearson", "|r| with the target; for a category, the correlation ratio", rank_by_pearson},
      {"spearman", "|r| between ranks; for a category, the correlation ratio", rank_by_spearman},
      {"mi", "Mutual information with the target, in bits", by_information},
      {"gain", "Information gain of one split, in bits", by_split<Criterion::entropy>, true},
      {"gain-ratio", "Information gain of one split, over the split's own entropy", by_split<Criterion::gain_ratio>,
       true},
      {"gini", "Fall in Gini's index at one split", by_split<Criterion::gini>, true},
      {"iv", "Information value of the levels or deciles, with gaps in a bin of their own", by_information_value, true},
      {"lasso", "Standardised effect in a cross-validated Lasso", rank_by_lasso},
      {"ridge", "Standardised effect in a cross-validated ridge regression", rank_by_ridge},
      {"mdi", "Share of a forest's Gini importance, which favours columns with many values", by_gini_importance},
      {"mdi-oob", "A forest's Gini importance on the rows that its trees did not see", by_out_of_bag_gini},
      {"permutation",
       "What shuffling the column costs a forest, out of bag: in R², AUC or, beyond two classes, log loss",
       by_permutation},
      {"shap", "Mean size of the column's SHAP values in a forest", by_shap},
  });
  return kMethods;
}

const RankingMethod& ranking_method(std::string_view name) {
  std::vector<std::string_view> names;
  for (const RankingMethod& method : ranking_methods()) names.push_back(method.name);
  return ranking_methods()[choose("the method", name, names)];
}

Ranking rank_groups(const RankingMethod& method, const RankingProblem& problem) {
  if (method.needs_classes && problem.labels.classes == 0)
    fail("{} needs a target of classes. Use mi for numbers, or give {}", method.name, hint("task", "classification"));
  problem.job.begin(fmt::format("Ranking by {}", method.name));
  return method.rank(problem);
}

std::shared_ptr<const Forest> reference_forest(const RankingProblem& problem) {
  if (problem.forest) return problem.forest;
  const ForestOptions options = forest_options(ForestPreset::reference, {*problem.x, problem.labels, problem.seed});
  return std::make_shared<Forest>(train_forest(problem.x->matrix, problem.labels, options, problem.job));
}

Dense grouped_shap(const Forest& forest, const GroupedMatrix& x, const Job& job) {
  const std::size_t outputs = forest.outputs();
  std::vector<double> values(x.matrix.rows * x.matrix.width() * outputs);
  shap_values(forest, x.matrix, values, job);
  Dense sums(x.matrix.rows, outputs * x.groups);
  for (std::size_t row = 0, cell = 0; row < x.matrix.rows; ++row) {
    for (const std::size_t group : x.group_of) {
      for (std::size_t k = 0; k < outputs; ++k) sums(row, k * x.groups + group) += values[cell++];
    }
  }
  return sums;
}

}  // namespace tamis
