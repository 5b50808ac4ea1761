#include "tamis/evaluate/paths.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "tamis/evaluate/distribution.h"
#include "tamis/evaluate/prepared_state.h"
#include "tamis/fit/splits.h"
#include "tamis/models/linear/lasso.h"
#include "tamis/models/linear/linear_form.h"
#include "tamis/models/presets.h"
#include "tamis/models/validation/metrics.h"

namespace tamis {
namespace {

constexpr std::size_t kPenalties = 31;  // Over two powers of ten.
constexpr std::size_t kManyColumns = 1000;
constexpr auto kSizes = std::to_array<std::size_t>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 13, 16, 20, 25, 30});

double held_out_score(const TableDataset& data, std::size_t training_rows, std::span<const std::size_t> groups,
                      std::uint64_t seed, const Job& job) {
  std::vector<std::size_t> columns;
  for (std::size_t j = 0; j < data.x.group_of.size(); ++j) {
    if (std::ranges::count(groups, data.x.group_of[j]) > 0) columns.push_back(j);
  }
  const std::size_t classes = data.target.classes.size();
  const std::span<const double> labels = data.labels;
  TrainingSet training{data.x.with_columns(columns), {labels.first(training_rows), classes}, seed};
  const Matrix x = std::exchange(training.x.matrix, training.x.matrix.slice(0, training_rows));
  const Dense predicted = forest_trainer(ForestPreset::growth_curve)(training, job)
                              ->predict(x.slice(training_rows, x.rows - training_rows), job);
  const std::span<const double> truth = labels.subspan(training_rows);
  return classes > 0 ? area_under_curve({truth, classes}, predicted.view()) : r_squared(truth, predicted.column(0));
}

}  // namespace

Json lasso_path_json(const TableDataset& data, Ranking& ranking, const Job& job) {
  const LinearForm form(data.x, Gaps::become_mean, job);
  const Dense targets = linear_targets(data.classes_or_numbers());
  std::vector<LassoPath> paths;
  double largest = 0;
  for (std::size_t k = 0; k < targets.width(); ++k)
    largest = std::max(largest, paths.emplace_back(form.x.matrix, targets.column(k), job).largest_penalty());
  ranking.scores.assign(form.x.groups, 0);
  if (largest == 0) return {};
  const auto members = form.x.columns_by_group();
  std::vector<double> penalties;
  Dense effects(kPenalties, form.x.groups);
  for (std::size_t step = 0; step < kPenalties; ++step) {
    penalties.push_back(brief(largest * std::pow(0.01, static_cast<double>(step) / (kPenalties - 1))));
    Dense coefficients(form.x.matrix.width(), targets.width());
    for (std::size_t k = 0; k < paths.size(); ++k) {
      paths[k].solve(penalties.back());
      std::ranges::copy(paths[k].coefficients(), coefficients.column(k).begin());
    }
    for (std::size_t group = 0; const double size : form.effects(coefficients)) {
      const bool is_lone = members[group].size() == 1 && paths.size() == 1;
      effects(step, group) = brief(is_lone ? coefficients(members[group][0], 0) : size);
      ranking.scores[group++] += size / kPenalties;
    }
  }
  Json json{{"penalties", penalties}};
  for (const std::size_t group : best_first(ranking.scores))
    json["columns"].push_back({{"column", data.features[group]}, {"effects", effects.column(group)}});
  return json;
}

Json growth_json(const Batch& rows, const Prepared& prepared, const Target& target, std::vector<std::string>& columns,
                 const Job& job) {
  Training training = prepared.state->fit.training;
  training.classes = target.classes.size();
  const ScoredSplit split = splits_for_score(rows, prepared.state->fit.builder.key_columns, training, true)[0];
  std::vector<std::uint32_t> order = split.training;
  for (const std::vector<std::uint32_t>& part : split.held_out) order.insert(order.end(), part.begin(), part.end());
  const std::size_t count = split.training.size();
  if (std::min(count, order.size() - count) < 10) return {};
  const TableDataset data =
      table_dataset(take(rows, order, job), prepared.state->fit.builder.layout(), columns, target, job);
  GroupedMatrix x = data.x;
  x.matrix = x.matrix.slice(0, count);
  RankingProblem problem{&x, {std::span(data.labels).first(count), training.classes}, training.seed, job};
  // Only the first thirty are shown, and shallow trees find those among many.
  if (x.groups > kManyColumns)
    problem.forest = std::make_shared<Forest>(train_forest(
        x.matrix, problem.labels, forest_options(ForestPreset::shadow_test, {x, problem.labels, problem.seed}), job));
  const std::vector<std::size_t> groups = best_first(rank_groups(ranking_method("mdi-oob"), problem).scores);
  columns.clear();
  for (const std::size_t group : groups) columns.push_back(data.features[group]);

  std::vector<std::size_t> sizes;
  for (const std::size_t size : kSizes) {
    if (sizes.empty() || sizes.back() < groups.size()) sizes.push_back(std::min(size, groups.size()));
  }
  std::vector<double> scores(sizes.size());
  job.for_each(sizes.size(), [&](std::size_t i) {
    scores[i] = brief(held_out_score(data, count, std::span(groups).first(sizes[i]), training.seed, job));
  });
  if (std::isnan(scores[0])) return {};  // The held-out rows have one class, or one value.
  return {{"metric", training.classes > 0 ? "auc" : "r2"},
          {"held_out_rows", order.size() - count},
          {"columns", std::span(columns).first(sizes.back())},
          {"sizes", sizes},
          {"scores", scores}};
}

}  // namespace tamis
