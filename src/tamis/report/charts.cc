#include "tamis/report/charts.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "tamis/evaluate/charts.h"
#include "tamis/evaluate/prepared_state.h"
#include "tamis/fit/fit_steps.h"

namespace tamis {
namespace {

bool is_usable(const ColumnReport& column) {
  const auto rules_out = [](const Finding& finding) {
    return finding.topic == Topic::useless || finding.topic == Topic::leak;
  };
  return column.kind <= Kind::date && std::ranges::none_of(column.findings, rules_out);
}

}  // namespace

Json report_charts(const Prepared& prepared, const Report& report, const Job& job) {
  job.begin("Drawing the report");
  release_if_short(prepared.state->fit.training);
  const Recipe& recipe = *prepared.recipe;
  SampledTable table{&prepared.state->report_sample};
  table.time = prepared.state->fit.builder.key_columns.time;
  std::unordered_map<std::string, std::size_t> index;
  for (const std::size_t j : prepared.state->fit.builder.features)
    table.fields.push_back(prepared.state->fit.builder.schema.fields[j]);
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
    table.outcome = &outcome.emplace(outcome_of(*recipe.target, prepared.state->report_sample.sample.target));
    table.order.push_back(index.at(recipe.target->field.name));
  }
  for (const auto* names : {&ranked, &unusable}) {
    for (const std::string& name : *names) table.order.push_back(index.at(name));
  }
  Json charts = table_charts(table, job);
  add_prepared_distributions(charts["distributions"], prepared, job);
  charts.update(models);
  return charts;
}

}  // namespace tamis
