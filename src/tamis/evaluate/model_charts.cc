#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>
#include <unordered_map>

#include "tamis/base/error.h"
#include "tamis/evaluate/charts.h"
#include "tamis/evaluate/distribution.h"
#include "tamis/evaluate/paths.h"
#include "tamis/evaluate/prepared_state.h"
#include "tamis/evaluate/ranks.h"
#include "tamis/evaluate/tree_rules.h"
#include "tamis/fit/fit_steps.h"
#include "tamis/models/presets.h"
#include "tamis/models/validation/sample.h"
#include "tamis/stats/entropy.h"
#include "tamis/stats/moments.h"
#include "tamis/stats/pearson.h"
#include "tamis/text/display.h"

namespace tamis {
namespace {

constexpr std::size_t kFewestRows = 20;
constexpr std::size_t kUsualRows = 4000;
constexpr std::size_t kMostRows = 12'000;  // For classes, which each tell less than a number does.
constexpr std::size_t kMostCells = 1'000'000;
constexpr std::size_t kMostColumns = 20;
constexpr std::size_t kShapRows = 400;
constexpr std::size_t kShapColumns = 12;

// The ranking, and for each column the entropies of it and the target, with numbers in up to ten bins.
Json information(const TableDataset& data, const Ranking& ranking) {
  const auto codes = [](std::span<const double> values, bool is_discrete) {
    return is_discrete ? codes_of(Reals(values, nullptr)) : quantile_bins(values, 10);
  };
  const Codes target = codes(data.labels, !data.target.classes.empty());
  const auto members = data.x.columns_by_group();
  Json json = ranking_json(data.features, ranking);
  for (std::size_t place = 0; const std::size_t group : best_first(ranking.scores)) {
    Entropies best;
    for (const std::size_t j : members[group]) {
      const Entropies own = entropies_of(codes(data.x.matrix.column(j), data.x.is_category(j)), target);
      if (own.mutual() >= best.mutual()) best = own;
    }
    const auto bits = [](double nats) { return brief(nats / std::numbers::ln2); };
    json[place++].update(
        {{"entropy", bits(best.x)}, {"target_entropy", bits(best.y)}, {"shared", bits(best.mutual())}});
  }
  return json;
}

Json shallow_tree(const TableDataset& data, const Job& job) {
  const ForestOptions options = forest_options(ForestPreset::shallow_tree, {data.x, data.classes_or_numbers()});
  const Tree tree = train_forest(data.x.matrix, data.classes_or_numbers(), options, job).trees[0];
  return parse_json(tree_json({&tree, data.columns, data.target.classes, true}));
}

// Of two classes the second is explained, and of more the one that the columns move most.
Json shap(const TableDataset& data, const RankingProblem& problem, Ranking& ranking) {
  std::vector<std::uint32_t> rows = Random(problem.seed).permutation(data.x.matrix.rows);
  rows.resize(std::min(rows.size(), kShapRows));
  const Dense cells = take_rows(data.x.matrix, rows);
  GroupedMatrix x = data.x;
  x.matrix = cells.view();
  const Dense values = grouped_shap(*problem.forest, x, problem.job);
  Dense sizes(x.groups, problem.forest->outputs());
  std::vector<double> totals(sizes.width());
  ranking.scores.resize(x.groups);
  for (std::size_t j = 0; j < values.width(); ++j) {
    for (const double value : values.column(j)) sizes.values()[j] += std::abs(value) / static_cast<double>(rows.size());
    totals[j / x.groups] += sizes.values()[j];
    ranking.scores[j % x.groups] += sizes.values()[j] / static_cast<double>(sizes.width());
  }
  const std::size_t output = totals.size() == 2 ? 1 : best_first(totals)[0];
  const std::vector<std::size_t> order = best_first(sizes.column(output));
  Json json{{"class", data.target.classes.empty() ? Json() : Json(data.target.classes[output])}};
  for (const std::size_t group : std::span(order).first(std::min(order.size(), kShapColumns))) {
    const std::size_t j = x.columns_by_group()[group][0];
    Json& column = json["columns"].emplace_back(Json{{"column", data.features[group]}});
    if (data.columns[j].counts_days) column["days"] = true;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double cell = cells(row, j);
      column["values"].push_back(x.is_category(j) && !std::isnan(cell)
                                     ? Json(fitted(data.columns[j].levels[static_cast<std::size_t>(cell)], 40))
                                     : Json(cell));
      column["effects"].push_back(brief(values(row, output * x.groups + group)));
    }
  }
  return json;
}

// Each column's ranks, and the mean of Spearman's correlation between each method and the others.
Json agreement(const TableDataset& data, std::span<const NamedRanking> rankings, const Job& job) {
  Matrix scores{.rows = data.features.size()};
  for (const NamedRanking& each : rankings) scores.columns.push_back(each.ranking.scores.data());
  const Dense r = spearman(scores, scores, job).values;
  Json json{{"columns", ranks_json(data.features, rankings)}};
  for (std::size_t m = 0; m < rankings.size(); ++m) {
    std::vector<double> others(r.column(m).begin(), r.column(m).end());
    others[m] = kGap;
    const Moments moments(others);
    json["with_others"][rankings[m].method] = moments.count() > 0 ? brief(moments.mean()) : kGap;
  }
  return json;
}

// `even` has the classes in the table's own proportions, which correlation and information depend on.
void add_top_charts(Json& charts, const TableDataset& data, const TableDataset& even, std::uint64_t seed,
                    const Job& job) {
  RankingProblem problem{&data.x, data.classes_or_numbers(), seed, job, data.keys};
  problem.forest = reference_forest(problem);
  const RankingProblem even_problem{&even.x, even.classes_or_numbers(), seed, job, even.keys};
  std::vector<NamedRanking> rankings = {{"pearson"}, {"mi"}, {"mdi"}, {"permutation"}, {"shap"}, {"lasso"}};
  std::array<Json, 3> parts;
  job.for_each(rankings.size() + 1, [&](std::size_t m) {
    if (m < 4) rankings[m].ranking = rank_groups(ranking_method(rankings[m].method), m < 2 ? even_problem : problem);
    if (m == 4) parts[0] = shap(data, problem, rankings[m].ranking);
    if (m == 5) parts[1] = lasso_path_json(data, rankings[m].ranking, job);
    if (m == 6) parts[2] = shallow_tree(data, job);
  });
  charts.update({{"information", information(even, rankings[1].ranking)},
                 {"tree", std::move(parts[2])},
                 {"gini", ranking_json(data.features, rankings[2].ranking)},
                 {"permutation", ranking_json(data.features, rankings[3].ranking)},
                 {"shap", std::move(parts[0])},
                 {"lasso", std::move(parts[1])},
                 {"agreement", agreement(data, rankings, job)}});
}

// A rare class is sampled more densely, since importance rests on its rows.
Batch rows_for_models(const Batch& sample, const Training& training, std::size_t size, const Job& job) {
  const Sampler sampler(recount(training, sample).counts, size, mix(training.seed, kUsualRows), 0.5);
  return take(sample, sampler.choose(sample), job);
}

// As many of `rows` as have the classes in the table's own proportions.
Batch in_proportion(const Batch& rows, const Training& training, const Job& job) {
  const std::vector<std::size_t> counts = recount(training, rows).counts;
  std::vector<double> rates(counts.size());
  for (std::size_t k = 0; k < counts.size(); ++k)
    rates[k] = static_cast<double>(training.counts[k]) / static_cast<double>(std::max<std::size_t>(1, counts[k]));
  const double usual = rates[static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin())];
  for (double& rate : rates) rate /= usual;
  return take(rows, Sampler(std::move(rates), mix(training.seed, kMostRows)).choose(rows), job);
}

// The Lasso's chart takes the most: up to a hundred columns for a category, and a factor of them for each class shown.
double lasso_row_bytes(const Prepared& prepared) {
  const auto categories = static_cast<std::size_t>(
      std::ranges::count(prepared.state->fit.builder.schema.fields, Kind::category, &Field::kind));
  const std::size_t paths =
      prepared.state->fit.training.classes > 2 ? std::min<std::size_t>(prepared.state->fit.training.classes, 10) : 1;
  return static_cast<double>(100 * std::min(categories, kMostColumns) * (2 + paths) * sizeof(double));
}

}  // namespace

Json model_charts(const Prepared& prepared, std::vector<std::string>& ranked, std::size_t kept, const Job& job) {
  const Training& training = prepared.state->fit.training;
  const Batch& sample = prepared.state->report_sample.training_sample;
  const std::size_t most =
      std::clamp(training.rows() / 4, kUsualRows, training.classes > 0 ? kMostRows : kMostRows / 2);
  const std::size_t size = rows_within(training.sample_memory, lasso_row_bytes(prepared),
                                       std::clamp(kMostCells / (ranked.size() + 1), kUsualRows / 2, most));
  Batch rows = rows_for_models(sample, training, size, job);
  Json charts = Json::object();
  if (rows.rows < kFewestRows || ranked.empty()) return charts;
  Target target = *prepared.recipe->target;
  const Outcome outcome = outcome_of(target, rows.target);
  Batch even = rows.rows < training.rows() ? in_proportion(rows, training, job) : rows;
  const bool is_enriched = 10 * even.rows < 9 * rows.rows;
  if (even.rows < kFewestRows ||
      (training.classes == 2 && std::ranges::min(recount(training, even).counts) < kFewestRows))
    even = rows;
  even.target = outcome.labels_of(even.target);
  std::tie(rows.target, target.classes) = std::pair(outcome.labels, outcome.classes);
  try {
    std::vector<std::string> by_forest = ranked;
    charts["growth"] = growth_json(rows, prepared, target, by_forest, job);
    std::unordered_map<std::string, std::size_t> places;
    for (const std::string& name : by_forest) places.emplace(name, places.size());
    for (const auto part : {std::span(ranked).first(kept), std::span(ranked).subspan(kept)})
      std::ranges::stable_sort(part, {}, [&](const std::string& name) { return places[name]; });
    const std::span<const std::string> top = std::span(ranked).first(std::min(ranked.size(), kMostColumns));
    charts["models"] = {{"rows", rows.rows}, {"columns", top.size()}, {"of", ranked.size()}, {"pooled", Json::array()}};
    const TableDataset data = table_dataset(rows, prepared.state->fit.builder.layout(), top, target, job);
    for (const Finding& finding : data.findings) charts["models"]["pooled"].push_back(finding.column);
    charts["models"].update(
        {{"even_rows", even.rows}, {"is_enriched", is_enriched}, {"class_rows", outcome.counts_of(training.counts)}});
    add_top_charts(
        charts, data,
        even.rows == rows.rows ? data : table_dataset(even, prepared.state->fit.builder.layout(), top, target, job),
        training.seed, job);
  } catch (const Error& error) {
    if (error.fault() != Fault::data) throw;
    charts["failure"] = error.what();  // The table and the recipe are sound without these charts.
  }
  return charts;
}

}  // namespace tamis
