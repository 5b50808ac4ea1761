#include "tamis/fit/fit_plan.h"

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/fit/fit_steps.h"
#include "tamis/infer/names.h"
#include "tamis/recipe/plan_file.h"

namespace tamis {
namespace {

constexpr double kSourceColumnBytes = 5000;
constexpr double kPreparedColumnBytes = 1500;

Footprint estimate_footprint(const Table& table, const FitState& state) {
  Footprint footprint{.rows = table.rows.rows};
  for (const std::size_t j : state.builder.features) {
    const Field& field = table.schema.fields[j];
    const double columns = (field.kind == Kind::date ? 4 : 1) + (table.statistics[j].gaps > 0 ? 1 : 0);
    footprint.features.push_back({&field, &table.statistics[j], field.passed || field.kind > Kind::text ? 0 : columns});
  }
  for (const PlanStep& step : state.plan.steps)
    step_type(step.name).estimate(step.checked(), state.training, footprint);
  footprint.lasting +=
      kSourceColumnBytes * static_cast<double>(table.statistics.size()) + kPreparedColumnBytes * footprint.columns();
  if (footprint.greatest.what.empty())
    footprint.greatest = {0, "preparing " + counted(static_cast<std::size_t>(footprint.columns()), "column"),
                          compose("{} some", hint("drop"))};
  return footprint;
}

// Rows without a target may have other values than the rest.
Pilots pilots_of(const Table& table, const FitState& state) {
  Pilots pilots;
  if (state.training.rows() < state.rows_read || state.rows_read <= state.training.quantile_capacity) return pilots;
  for (const std::size_t j : state.builder.features) {
    if (const Field& field = table.schema.fields[j]; field.kind == Kind::number && !field.passed)
      pilots[field.name] = table.pilot(j);
  }
  return pilots;
}

void list_constructed(const Findings& findings, Plan& plan) {
  for (const Finding& finding : findings) {
    if (finding.topic != Topic::constructed) continue;
    std::vector<std::string>& remarks = plan.steps[finding.step - 1].remarks;
    if (remarks.empty())
      remarks.emplace_back(
          "It made these. To pin one, list it in formulas, after any that it uses; to strike one, list its name in "
          "strike.");
    remarks.push_back("  " + toml_of(finding.cause) + ',');
  }
}

void check_something_is_left(const Chain& chain, const Findings& findings) {
  if (std::ranges::any_of(chain.output(), [](const Slot& slot) { return slot.role != Role::passed; })) return;
  std::vector<std::string> reasons;
  for (const Finding& finding : findings) {
    if (finding.topic == Topic::useless || finding.topic == Topic::leak)
      reasons.push_back(fmt::format("{} is {}", in_quotes(finding.column), finding.text.worded()));
  }
  fail("no column is left to learn from: {}. Give {} or {} for one that should stay", listed(reasons, 5), hint("keep"),
       hint("type"));
}

// Only the user can tell whether these will be known when the forecast is made.
void note_needed_in_advance(FitState& state) {
  const Chain& chain = state.recipe->chain;
  if (!state.plan.is_automatic || !chain.reads_target()) return;
  const NameSet needed = chain.read_in_own_row();
  std::vector<std::string> keys;
  for (const auto& key : {state.plan.settings.time, state.plan.settings.group}) {
    if (key) keys.push_back(*key);
  }
  const NameIndex key_index(keys);
  std::vector<std::string> names;
  for (const Slot& slot : chain.input()) {
    const bool is_listed = !names.empty() && names.back() == slot.feature;
    if (needed.contains(slot.name) && slot.role != Role::passed && !is_listed && !key_index.find(slot.feature))
      names.push_back(slot.feature);
  }
  if (names.empty()) return;
  state.findings.push_back({.topic = Topic::note,
                            .count = names.size(),
                            .text = compose("rows to forecast must bring {}. If you will not know one by then, give {}",
                                            listed(names, 20), hint("drop", "COLUMN"))});
}

}  // namespace

void fit_plan(TrainingTable& rows, FitState& state, const Job& job) {
  const TypingOptions typing = typing_for(state.plan);
  Table table = rows.read(typing, statistics_for(state.plan, rows.names()), job);
  set_up_training(table, state, job);
  const Footprint footprint = estimate_footprint(table, state);
  Chain& chain = state.recipe->chain;
  std::vector<std::size_t> gaps;
  for (const std::size_t j : state.builder.features) gaps.push_back(table.statistics[j].gaps);
  const bool gaps_are_known = table.is_held() && state.training.rows() == state.rows_read;
  {
    Pilots pilots = pilots_of(table, state);
    const std::unique_ptr<PassExecutor> executor = rows.open(std::move(table), footprint, state, job);
    Training training = state.training;
    training.pilots = std::move(pilots);
    if (gaps_are_known) training.gaps = std::move(gaps);
    state.rows_prepared = fit_steps(chain, state.plan.steps, *executor, std::move(training), state.findings, job);
  }
  check_something_is_left(chain, state.findings);
  state.widest = chain.widest();
  list_constructed(state.findings, state.plan);
}

void finish_recipe(FitState& state) {
  const Chain& chain = state.recipe->chain;
  state.training_recipe = state.recipe;
  if (chain.drops_rows())
    state.recipe = std::make_shared<Recipe>(state.recipe->schema, state.recipe->target, chain.copy());
  state.recipe->chain.prune();
  note_needed_in_advance(state);
  if (!state.plan.keeps_names) state.recipe->make_names_safe();
}

}  // namespace tamis
