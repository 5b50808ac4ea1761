#include "tamis/report/charts.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "tamis/evaluate/distribution.h"
#include "tamis/report/terminal/screen.h"
#include "tamis/select/rankings.h"
#include "tamis/stats/moments.h"

namespace tamis {
namespace {

constexpr std::size_t kMostShownClasses = 10;
constexpr std::size_t kMostIndicators = 12;

bool is_usable(const ColumnReport& column) {
  const auto rules_out = [](const Finding& finding) {
    return finding.topic == Topic::useless || finding.topic == Topic::leak;
  };
  return column.kind <= Kind::date && std::ranges::none_of(column.findings, rules_out);
}

// What the recipe makes of a source column: its first measure, or else how often each indicator is 1.
Json after_json(const std::string& source, const Layout& layout, const Batch& rows) {
  Json indicators;
  for (std::size_t j = 0; j < layout.size(); ++j) {
    if (layout[j].source != source) continue;
    if (layout[j].role != Role::indicator) {
      Json json = distribution_json(rows.columns[j]);
      json["name"] = layout[j].name;
      return json;
    }
    if (indicators["levels"].size() == kMostIndicators) continue;
    indicators["levels"].push_back(layout[j].name);
    indicators["counts"].push_back(std::ranges::count(std::get<Reals>(rows.columns[j]), 1.0));
  }
  return indicators;
}

void add_afters(Json& distributions, const Prepared& prepared,
                const std::unordered_map<std::string, std::size_t>& index) {
  const Chain& chain = prepared.recipe->chain;
  const Batch& sample = prepared.report_sample.sample;
  Batch rows = sample;
  rows.columns.clear();
  for (const Slot& slot : chain.input()) rows.columns.push_back(sample.columns[index.at(slot.name)]);
  rows = labelled_rows(rows, Job(1));
  chain.apply_to_training(rows);
  for (Json& entry : distributions) entry["after"] = after_json(entry["column"], chain.output(), rows);
}

}  // namespace

Outcome outcome_of(const Target& target, const Reals& labels) {
  Outcome outcome{labels};
  std::vector<double> counts(target.classes.size());
  for (const double label : labels) {
    if (!counts.empty() && !std::isnan(label)) ++counts[static_cast<std::size_t>(label)];
  }
  std::vector<std::size_t> shown = best_first(counts);
  if (shown.size() > kMostShownClasses) shown.resize(kMostShownClasses - 1);
  std::ranges::sort(shown);
  for (const std::size_t k : shown) outcome.classes.push_back(fitted(target.classes[k], 60));
  if (shown.size() == counts.size()) return outcome;
  outcome.classes.emplace_back("(other classes)");
  outcome.labels = Reals::generate(labels.size(), [&](std::size_t row) {
    if (std::isnan(labels[row])) return kGap;
    return static_cast<double>(std::ranges::find(shown, static_cast<std::size_t>(labels[row])) - shown.begin());
  });
  return outcome;
}

Json report_charts(const Prepared& prepared, const Report& report, const Job& job) {
  job.begin("Drawing the report");
  release_if_short(prepared.training);
  const Recipe& recipe = *prepared.recipe;
  SampledTable table{&prepared.report_sample};
  std::unordered_map<std::string, std::size_t> index;
  for (const std::size_t j : prepared.builder.features) table.fields.push_back(prepared.builder.schema.fields[j]);
  if (recipe.target) table.fields.push_back(recipe.target->field);
  for (const Field& field : table.fields) index.emplace(field.name, index.size());
  std::vector<const ColumnReport*> columns = kept_columns(report);
  const auto is_feature = [&](const ColumnReport* column) {
    return is_usable(*column) && !table.fields[index.at(column->name)].passed;
  };
  const auto kept = static_cast<std::size_t>(std::ranges::count_if(columns, is_feature));
  for (const ColumnReport& column : report.columns) {
    if (!column.kept && index.contains(column.name)) columns.push_back(&column);
  }
  std::vector<std::string> ranked;
  std::vector<std::string> unusable;
  for (const ColumnReport* column : columns) (is_feature(column) ? ranked : unusable).push_back(column->name);

  Json models = recipe.target ? model_charts(prepared, ranked, kept, job.unseen()) : Json::object();
  std::optional<Outcome> outcome;
  if (recipe.target) {
    table.outcome = &outcome.emplace(outcome_of(*recipe.target, prepared.report_sample.sample.target));
    table.order.push_back(index.at(recipe.target->field.name));
  }
  for (const auto* names : {&ranked, &unusable}) {
    for (const std::string& name : *names) table.order.push_back(index.at(name));
  }
  Json charts = table_charts(table, job);
  add_afters(charts["distributions"], prepared, index);
  charts.update(models);
  return charts;
}

}  // namespace tamis
