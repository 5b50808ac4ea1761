#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "tamis/evaluate/box_plot.h"
#include "tamis/evaluate/distribution.h"
#include "tamis/stats/pearson.h"

namespace tamis {
namespace {

constexpr std::size_t kMostDistributions = 120;
constexpr std::size_t kMostBoxes = 60;
constexpr std::size_t kMostGappy = 30;
constexpr std::size_t kMostCorrelated = 30;
constexpr std::size_t kTimelineParts = 150;

// The first `most` columns, in the table's order of importance, that suit a chart; and how many do.
template <class Suits>
std::pair<std::vector<std::size_t>, std::size_t> top_columns(const SampledTable& table, std::size_t most,
                                                             const Suits& suits) {
  std::vector<std::size_t> columns;
  std::ranges::copy_if(table.order, std::back_inserter(columns), suits);
  const std::size_t all = columns.size();
  columns.resize(std::min(all, most));
  return {columns, all};
}

bool varies(const SampledTable& table, std::size_t j, bool needs_three_values = false) {
  const Column& column = table.report_sample->sample.columns[j];
  if (table.fields[j].kind != Kind::number || table.fields[j].passed) return false;
  const Reals values = measures_of(column);
  const Extent extent = extent_of(values);
  const auto is_between = [&](double value) { return value > extent.min && value < extent.max; };
  return needs_three_values ? std::ranges::any_of(values, is_between) : extent.min < extent.max;
}

Json distributions(const SampledTable& table, const Job& job) {
  const std::vector<Column>& columns = table.report_sample->sample.columns;
  const std::vector<std::size_t> shown = top_columns(table, kMostDistributions, [&](std::size_t j) {
                                           return !std::holds_alternative<Opaque>(columns[j]) &&
                                                  !table.fields[j].passed && table.fields[j].kind <= Kind::date;
                                         }).first;
  std::vector<Json> charts(shown.size());
  job.for_each(shown.size(), [&](std::size_t i) {
    charts[i] = {{"column", table.fields[shown[i]].name}, {"before", distribution_json(columns[shown[i]])}};
    if (table.outcome != nullptr) charts[i]["relation"] = relation_json(columns[shown[i]], *table.outcome);
  });
  return charts;
}

Json box_json(const SampledTable& table, std::size_t j) {
  const Reals values = measures_of(table.report_sample->sample.columns[j]);
  const BoxPlot box = box_plot(values);
  const ColumnSummary& report_sample = table.report_sample->columns[j];
  std::vector<Extreme> extremes = report_sample.greatest;
  extremes.insert(extremes.end(), report_sample.least.begin(), report_sample.least.end());
  const auto excess = [&](const Extreme& each) {
    return std::max(each.value - box.fences.high, box.fences.low - each.value);
  };
  std::erase_if(extremes, [&](const Extreme& each) { return excess(each) <= 0; });
  std::ranges::stable_sort(extremes, std::greater(), excess);
  Json json{{"column", table.fields[j].name},
            {"quartiles", std::span(box.five).subspan(1, 3)},
            {"whiskers", {box.low_whisker, box.high_whisker}},
            {"fences", {box.fences.low, box.fences.high}},
            {"share", brief(static_cast<double>(box.outside) / static_cast<double>(extent_of(values).count))},
            {"marks", Json::array()},
            {"extremes", Json::array()}};
  for (const auto& mark : box.marks) json["marks"].push_back(mark.second);
  for (const Extreme& each : extremes)
    json["extremes"].push_back(Json::array({table.report_sample->sample.place_at(each.position), each.value}));
  return json;
}

Json outliers(const SampledTable& table, const Job& job) {
  const auto [shown, all] = top_columns(table, kMostBoxes, [&](std::size_t j) { return varies(table, j, true); });
  std::vector<Json> boxes(shown.size());
  job.for_each(shown.size(), [&](std::size_t i) { boxes[i] = box_json(table, shown[i]); });
  return {{"of", all}, {"boxes", boxes}};
}

Json gaps(const SampledTable& table) {
  const ReportSample& report_sample = *table.report_sample;
  const auto total = [&](std::size_t j) {
    return std::reduce(report_sample.columns[j].gaps.begin(), report_sample.columns[j].gaps.end());
  };
  SampledTable by_gaps = table;
  std::ranges::stable_sort(by_gaps.order, std::greater(), total);
  const auto [shown, all] = top_columns(by_gaps, kMostGappy, [&](std::size_t j) { return total(j) > 0; });
  Json columns = Json::array();
  for (const std::size_t j : shown)
    columns.push_back(
        {{"column", table.fields[j].name}, {"gaps", total(j)}, {"by_stretch", report_sample.columns[j].gaps}});
  return {{"of", all}, {"stretches", report_sample.stretches}, {"columns", std::move(columns)}};
}

// The leaves of a clustering by average linkage on |r|.
std::vector<std::size_t> clustered(const Dense& r) {
  std::vector<std::vector<std::size_t>> clusters;
  for (std::size_t j = 0; j < r.width(); ++j) clusters.push_back({j});
  const auto link = [&](std::size_t a, std::size_t b) { return std::fmax(0, std::abs(r(a, b))); };
  while (clusters.size() > 1) {
    std::tuple<double, std::size_t, std::size_t> best{-1, 0, 0};
    for (std::size_t a = 0; a < clusters.size(); ++a) {
      for (std::size_t b = a + 1; b < clusters.size(); ++b) {
        double mean = 0;
        for (const std::size_t i : clusters[a]) {
          for (const std::size_t j : clusters[b])
            mean += link(i, j) / static_cast<double>(clusters[a].size() * clusters[b].size());
        }
        if (mean > std::get<0>(best)) best = {mean, a, b};
      }
    }
    std::vector<std::size_t>& first = clusters[std::get<1>(best)];
    std::vector<std::size_t>& second = clusters[std::get<2>(best)];
    if (link(first.back(), second.back()) > link(first.back(), second.front())) std::ranges::reverse(second);
    first.insert(first.end(), second.begin(), second.end());
    clusters.erase(clusters.begin() + static_cast<std::ptrdiff_t>(std::get<2>(best)));
  }
  return clusters[0];
}

Json correlation(const SampledTable& table, const Job& job) {
  const auto [shown, all] = top_columns(table, kMostCorrelated, [&](std::size_t j) { return varies(table, j); });
  if (shown.size() < 2) return {};
  std::vector<Column> columns;
  for (const std::size_t j : shown) columns.emplace_back(measures_of(table.report_sample->sample.columns[j]));
  const Matrix x = as_matrix(columns, table.report_sample->sample.rows);
  const Dense r = pearson(x, x, job).values;
  const std::vector<std::size_t> order = clustered(r);
  Json json{{"of", all}};
  for (const std::size_t a : order) {
    json["columns"].push_back(table.fields[shown[a]].name);
    Json& row = json["r"].emplace_back();
    for (const std::size_t b : order) row.push_back(std::round(1000 * r(a, b)) / 1000);
  }
  return json;
}

}  // namespace

Json table_charts(const SampledTable& table, const Job& job) {
  const Batch& sample = table.report_sample->sample;
  Json timeline;
  if (table.time && table.outcome != nullptr && !std::holds_alternative<Levels>(sample.columns[*table.time])) {
    timeline = relation_json(sample.columns[*table.time], *table.outcome, kTimelineParts);
    timeline["column"] = table.fields[*table.time].name;
  }
  return {{"sample_rows", sample.rows},
          {"timeline", std::move(timeline)},
          {"distributions", distributions(table, job)},
          {"outliers", outliers(table, job)},
          {"gaps", gaps(table)},
          {"correlation", correlation(table, job)}};
}

}  // namespace tamis
