#include "tamis/report/report.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <unordered_map>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/evaluate/prepared_state.h"
#include "tamis/recipe/settings.h"
#include "tamis/report/made_columns.h"
#include "tamis/stats/evidence.h"

namespace tamis {
namespace {

// A column has the best place of the features that it went into.
void rank(ColumnReport& column, std::size_t place) {
  column.place = column.place == 0 ? place : std::min(column.place, place);
}

// A made feature's importance is shared among its sources.
void credit(std::span<ColumnReport* const> sources, const Finding& selected) {
  for (ColumnReport* column : sources) {
    column->importance += selected.value / static_cast<double>(sources.size());
    if (column->place == 0) column->reason = fmt::format("kept, since {} is made from it", in_quotes(selected.column));
    rank(*column, selected.count);
  }
}

void add_finding(ColumnReport& column, const Finding& finding) {
  const bool is_fate = finding.topic == Topic::useless || finding.topic == Topic::leak ||
                       finding.topic == Topic::rejected || finding.topic == Topic::selected;
  if (finding.topic == Topic::outliers) column.outliers = finding.count;
  if (finding.topic == Topic::term) {
    column.terms.push_back(finding);
  } else if (finding.topic == Topic::bin) {
    column.bins.push_back(finding);
  } else if (!is_fate || (column.kept && finding.topic == Topic::leak)) {  // Its lags may stay.
    column.findings.push_back(finding);
  } else if (column.kept == (finding.topic == Topic::selected)) {
    // A step can drop one of the columns made from a source that stays.
    column.reason = finding.text.worded();
    column.cause = finding.cause;
    column.undo = finding.undo;
    column.importance += finding.value;
    if (column.kept) rank(column, finding.count);
    column.findings.push_back(finding);
  }
}

void add_finding(MadeReport& made, const Finding& finding) {
  if (finding.topic == Topic::selected) made.importance = finding.value;
  if (finding.topic == Topic::constructed)
    std::tie(made.formula, made.gain) = std::pair(finding.text.worded(), finding.value);
}

// With two classes, each also has its weight of evidence and its part of the information value.
Json bins_json(const Findings& bins, std::span<const std::size_t> class_rows) {
  Json table = Json::array();
  for (const Finding& bin : bins) {
    Json& row = table.emplace_back(Json{{"bin", bin.text.worded()}, {"rows", bin.count}, {"mean", bin.value}});
    if (class_rows.size() != 2) continue;
    const auto rows = static_cast<double>(bin.count);
    const double events = std::max(0.5, rows * bin.value) / static_cast<double>(class_rows[1]);
    const double others = std::max(0.5, rows * (1 - bin.value)) / static_cast<double>(class_rows[0]);
    row.update({{"woe", std::log(events / others)}, {"iv", information_part(events, others)}});
  }
  return table;
}

Json made_json(const Report& report) {
  Json list = Json::array();
  for (const MadeReport& made : report.made) {
    list.push_back({{"name", made.name}, {"description", made.description}, {"importance", made.importance}});
    if (!made.formula.empty()) list.back().update({{"formula", made.formula}, {"gain", made.gain}});
  }
  return list;
}

Json score_json(const Report& report) {
  if (!report.score) return {};
  const Score& score = *report.score;
  constexpr std::array kVerdicts = {"no_difference", "selection_gains", "selection_loses", "unclear"};
  const Scores& all = score.best_with_all().all;
  const Scores& selected = score.best_with_selected().selected;
  Json models = Json::array();
  for (const ModelScores& model : score.models) {
    models.push_back({{"model", model.model}, {"all", model.all.parts}, {"selected", model.selected.parts}});
    if (!model.unconstructed.parts.empty()) models.back()["unconstructed"] = model.unconstructed.parts;
    if (!model.ks.parts.empty()) models.back().update({{"pr_auc", model.pr_auc.parts}, {"ks", model.ks.parts}});
  }
  Json json = {{"metric", score.metric},
               {"all", all.mean()},
               {"selected", selected.mean()},
               {"all_spread", all.spread()},
               {"selected_spread", selected.spread()},
               {"verdict", kVerdicts[static_cast<std::size_t>(score.verdict())]},
               {"method", describe_method(score)},
               {"conclusion", describe_verdict(report, score)},
               {"rows", score.rows},
               {"splits", score.splits},
               {"models", std::move(models)}};
  if (const std::string text = describe_construction(score); !text.empty()) json["construction"] = text;
  if (const std::string text = describe_naive(score); !text.empty())
    json["naive"] = {{"column", score.naive_column}, {"score", score.naive.mean()}, {"text", text}};
  if (const ModelScores& best = score.best_with_selected(); !best.ks.parts.empty())
    json.update({{"pr_auc", best.pr_auc.mean()}, {"ks", best.ks.mean()}, {"pr_auc_note", describe_precision(report)}});
  return json;
}

}  // namespace

Report make_report(const Prepared& prepared, std::string input) {
  const Recipe& recipe = *prepared.recipe;
  Report report{.input = std::move(input),
                .rows_read = prepared.rows_read,
                .rows_prepared = prepared.rows_prepared,
                .outputs = recipe.chain.output().size(),
                .target = recipe.target,
                .score = prepared.score,
                .fields = recipe.schema.fields};
  if (recipe.target) report.fields.push_back(recipe.target->field);
  if (prepared.state->fit.training.classes > 0) report.class_rows = prepared.state->fit.training.counts;
  report.is_automatic = prepared.plan.is_automatic;
  for (const PlanStep& step : prepared.plan.steps) report.steps.push_back(step.name);
  std::unordered_map<std::string_view, std::size_t> index;
  for (const Field& field : recipe.schema.fields) {
    report.columns.push_back({.name = field.name,
                              .kind = field.kind,
                              .reason = "nothing that was made from it stayed",
                              .gaps = prepared.state->fit.gaps[index.size()]});
    index.emplace(field.name, index.size());
  }
  std::unordered_map<std::string_view, std::vector<ColumnReport*>> sources;  // Of each made feature.
  std::unordered_map<std::string_view, std::size_t> made;
  ColumnReport past;
  for (const Slot& slot : recipe.chain.output()) {
    const bool is_new = slot.sources != nullptr && !sources.contains(slot.feature);
    for (const std::string& source : slot.all_sources()) {
      if (!index.contains(source)) {  // The target, whose past it is.
        if (is_new) sources[slot.feature].push_back(&past);
        continue;
      }
      ColumnReport& column = report.columns[index.at(source)];
      column.kept = true;
      column.reason = recipe.target ? "kept, since no step dropped it" : "kept, since there is no target to select by";
      column.passed |= slot.role == Role::passed && slot.sources == nullptr;
      if (column.passed) column.reason = "passed through by request";
      column.outputs.push_back(slot.name);
      if (is_new) sources[slot.feature].push_back(&column);
    }
    if (slot.sources != nullptr && !slot.sources->contains(slot.feature) &&
        made.emplace(slot.feature, report.made.size()).second)
      report.made.push_back({slot.feature});
  }
  PlanChoices none;
  const std::vector<Setting> choices = declared(none);
  for (Finding finding : prepared.findings) {
    // A written plan is undone by editing it.
    if (!report.is_automatic && finding.undo && std::ranges::count(choices, finding.undo->option, &Setting::option) > 0)
      finding.undo.reset();
    if (const auto own = sources.find(finding.column); own != sources.end() && finding.topic == Topic::selected)
      credit(own->second, finding);
    if (const auto own = made.find(finding.column); own != made.end()) add_finding(report.made[own->second], finding);
    if (finding.topic == Topic::constructed) continue;
    const auto found = index.find(finding.column);
    if (found == index.end() && finding.topic == Topic::rejected)
      finding.undo.reset();  // Only the table's can be kept.
    found == index.end() ? report.findings.push_back(finding) : add_finding(report.columns[found->second], finding);
  }
  for (ColumnReport& column : report.columns) {
    if (column.cause.empty()) column.cause = column.reason;
  }
  report.past_importance = past.importance;
  if (!report.made.empty()) {
    std::map<std::string, std::string> descriptions = describe_made_columns(recipe.chain);
    for (MadeReport& own : report.made)
      own.description = descriptions.contains(own.name) ? descriptions[own.name] : "a combination of several columns";
  }
  return report;
}

std::string report_json(const Report& report, Json charts) {
  Json columns = Json::array();
  Json findings = Json::array();
  for (const Finding& finding : report.findings) findings.push_back(finding_json(finding, report.wording));
  for (const ColumnReport& column : report.columns) {
    columns.push_back({{"name", column.name},
                       {"kind", name_of(column.kind)},
                       {"kept", column.kept},
                       {"reason", column.reason},
                       {"gaps", column.gaps},
                       {"outliers", column.outliers},
                       {"importance", column.importance},
                       {"outputs", column.outputs}});
    for (const Finding& term : column.terms)
      columns.back()["terms"].push_back({{"term", term.text.worded()}, {"rows", term.count}, {"r", term.value}});
    if (!column.kept) columns.back()["cause"] = column.cause;
    if (!column.bins.empty()) columns.back()["bins"] = bins_json(column.bins, report.class_rows);
    for (const Finding& finding : column.findings) findings.push_back(finding_json(finding, report.wording));
  }
  Json target;
  if (report.target) {
    target = {{"name", report.target->field.name},
              {"task", kTaskNames[static_cast<std::size_t>(report.target->task())]},
              {"classes", report.target->classes},
              {"class_rows", report.class_rows},
              {"past_importance", report.past_importance}};
  }
  return pretty_json({{"input", report.input},
                      {"rows_read", report.rows_read},
                      {"rows_prepared", report.rows_prepared},
                      {"columns_prepared", report.outputs},
                      {"target", std::move(target)},
                      {"score", score_json(report)},
                      {"steps", report.steps},
                      {"columns", std::move(columns)},
                      {"made", made_json(report)},
                      {"findings", std::move(findings)},
                      {"charts", std::move(charts)}});
}

std::vector<const ColumnReport*> kept_columns(const Report& report) {
  std::vector<const ColumnReport*> kept;
  for (const ColumnReport& column : report.columns) {
    if (column.kept) kept.push_back(&column);
  }
  std::ranges::stable_sort(
      kept, {}, [](const ColumnReport* column) { return std::pair(column->place - 1, -column->importance); });
  return kept;
}

std::string selection_json(const Report& report) {
  Json selected = Json::array();
  Json columns = Json::array();
  Json steps = Json::array();
  Json findings = Json::array();
  for (const ColumnReport* column : kept_columns(report)) selected.push_back(column->name);
  const auto add_step = [&](const Finding& finding) {
    if (finding.topic == Topic::searched)
      steps[finding.count - 1] = {{"column", finding.column}, {"search_score", finding.value}};
  };
  for (const Finding& finding : report.findings) {
    findings.push_back(finding_json(finding, report.wording));
    add_step(finding);
  }
  for (const ColumnReport& column : report.columns) {
    columns.push_back(
        {{"name", column.name}, {"kept", column.kept}, {"reason", column.reason}, {"importance", column.importance}});
    for (const Finding& finding : column.findings) {
      add_step(finding);
      if (finding.topic == Topic::warning) findings.push_back(finding_json(finding, report.wording));
    }
  }
  return pretty_json({{"selected", std::move(selected)},
                      {"score", score_json(report)},
                      {"steps", std::move(steps)},
                      {"columns", std::move(columns)},
                      {"findings", std::move(findings)}});
}

}  // namespace tamis
