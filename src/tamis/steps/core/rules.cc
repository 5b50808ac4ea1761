#include "tamis/steps/core/rules.h"

#include <algorithm>
#include <unordered_map>

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

class Removal final : public Rule {
 public:
  bool takes(Kind /*kind*/) const override { return true; }
  Layout outputs(const Slot& /*input*/) const override { return {}; }
  void apply(const Column& /*input*/, const RuleContext& /*context*/, std::span<Column> /*outputs*/,
             CellCounter& /*changes*/) const override {}
  std::vector<Expr> lower(const Expr& /*input*/, const KeyExprs& /*keys*/) const override { return {}; }
  void save(Json& /*entry*/) const override {}
};

Column dense(Column column) {
  if (std::holds_alternative<SparseReals>(column)) densify({&column, 1});
  return column;
}

}  // namespace

Column Rule::invert(std::span<const Column> /*outputs*/) const { fail("it has no inverse"); }

Layout RuleStep::bind(const Layout& input) {
  const auto positions = positions_in(input);
  key_columns_ = rules_.empty() ? KeyColumns() : find_key_columns(options_, input);
  key_names_.clear();
  for (const auto key : {key_columns_.time, key_columns_.group, key_columns_.time_of_day}) {
    if (key) key_names_.push_back(input[*key].name);
  }
  routes_.assign(input.size(), {});
  bindings_.assign(rules_.size(), {});
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    const std::string& column = rules_[i].column;
    const auto found = positions.find(column);
    if (found == positions.end()) fail("no column {} reaches it", in_quotes(column));
    const Slot& slot = input[found->second];
    if (!rules_[i].rule->takes(slot.kind) || slot.role == Role::passed)
      fail("it cannot take {}, which is {}", in_quotes(column),
           slot.role == Role::passed ? "passed through" : fmt::format("a {}", name_of(slot.kind)));
    if (routes_[found->second].rule) fail("it lists {} twice", in_quotes(column));
    routes_[found->second].rule = i;
  }
  Layout output;
  output.reserve(input.size());
  for (std::size_t j = 0; j < input.size(); ++j) {
    Route& route = routes_[j];
    Layout made = route.rule ? rules_[*route.rule].rule->outputs(input[j]) : Layout{input[j]};
    if (route.rule) bindings_[*route.rule] = {input[j].feature, names_of(made)};
    route.first = output.size();
    route.count = made.size();
    output.insert(output.end(), std::make_move_iterator(made.begin()), std::make_move_iterator(made.end()));
  }
  width_ = output.size();
  return output;
}

RuleContext RuleStep::context_for(const Batch& batch, const ApplyContext& context) const {
  RuleContext own{.batch = &batch, .mode = context.mode, .job = context.job};
  if (key_columns_.group) own.groups = to_levels(batch.columns[*key_columns_.group]);
  if (window() == nullptr) return own;
  const std::optional<Column> time = time_of(batch, key_columns_);
  own.timeline = Timeline(batch.rows, time ? &*time : nullptr, own.groups ? &*own.groups : nullptr,
                          context.carry != nullptr ? context.carry->first_rows[batch.number] : 0, context.job);
  return own;
}

void RuleStep::apply(Batch& batch, const ApplyContext& context) const {
  if (rules_.empty()) return;
  const RuleContext shared = context_for(batch, context);
  std::optional<RuleContext> carrying = context.carry != nullptr ? std::optional(shared) : std::nullopt;
  std::vector<Column> output(width_);
  const auto route_column = [&](std::size_t j) {
    const Route& route = routes_[j];
    Column input = std::move(batch.columns[j]);
    if (!route.rule) {
      output[route.first] = std::move(input);
    } else if (route.count > 0 || !std::holds_alternative<SparseReals>(input)) {
      const NamedRule& named = rules_[*route.rule];
      if (carrying) carrying->gap_runs = &context.carry->columns.at(named.column);
      named.rule->apply(dense(std::move(input)), carrying ? *carrying : shared,
                        std::span(output).subspan(route.first, route.count), context.changes[*route.rule]);
    }
  };
  if (context.job != nullptr && !carrying) {
    context.job->sized_for(batch.rows * rules_.size()).for_each(routes_.size(), route_column);
  } else {
    for (std::size_t j = 0; j < routes_.size(); ++j) route_column(j);
  }
  batch.columns = std::move(output);
}

std::vector<Expr> RuleStep::lower(std::span<const Expr> inputs) const {
  const KeyExprs keys = key_expressions(key_columns_, inputs);
  std::vector<Expr> outputs;
  for (std::size_t j = 0; j < routes_.size(); ++j) {
    const auto rule = routes_[j].rule;
    std::ranges::move(rule ? rules_[*rule].rule->lower(inputs[j], keys) : std::vector{inputs[j]},
                      std::back_inserter(outputs));
  }
  return outputs;
}

void RuleStep::apply_to_pilots(Pilots& pilots) const {
  if (key_columns_.group || window() != nullptr) return;
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    const auto pilot = pilots.extract(rules_[i].column);
    const std::vector<std::string>& names = bindings_[i].outputs;
    if (!pilot || names.empty() || names[0] != pilot.key() || !rules_[i].rule->takes(Kind::number)) continue;
    const Batch rows{.rows = pilot.mapped().size()};
    std::vector<Column> outputs(names.size());
    CellCounter changes;
    try {
      rules_[i].rule->apply(pilot.mapped(), {.batch = &rows}, outputs, changes);
    } catch (const Error&) {
      continue;  // It no longer resembles its column.
    }
    if (const auto* values = std::get_if<Reals>(outputs.data())) pilots[names[0]] = *values;
  }
}

void RuleStep::invert(Batch& batch) const {
  std::vector<Column> input;
  for (const Route& route : routes_) {
    if (route.count == 0) fail("it has no inverse");
    input.push_back(route.rule
                        ? rules_[*route.rule].rule->invert(std::span(batch.columns).subspan(route.first, route.count))
                        : batch.columns[route.first]);
  }
  batch.columns = std::move(input);
}

NameSet RuleStep::inputs_for(const NameSet& live) const {
  NameSet inputs = live;
  NameSet needed;
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    std::size_t live_outputs = 0;
    for (const std::string& output : bindings_[i].outputs) live_outputs += inputs.erase(output);
    if (live_outputs > 0) needed.insert(rules_[i].column);
  }
  if (!needed.empty()) needed.insert(key_names_.begin(), key_names_.end());
  inputs.merge(needed);
  return inputs;
}

// A rule whose outputs are dead stays if its column does, since it is what takes that column away.
bool RuleStep::prune(const Layout& input, const NameSet& /*live*/) {
  const auto positions = positions_in(input);
  const auto is_gone = [&](const std::string& name) { return !positions.contains(name); };
  // If a key column is gone, none of the outputs is live.
  if (std::ranges::any_of(key_names_, is_gone)) rules_.clear();
  std::erase_if(rules_, [&](const NamedRule& named) { return is_gone(named.column); });
  return !rules_.empty();
}

const Window* RuleStep::window() const { return !rules_.empty() && rules_[0].rule->is_window() ? this : nullptr; }

bool RuleStep::carry_over(const Batch& batch, WindowCarry& carry) const {
  const RuleContext context = context_for(batch, {.carry = &carry});
  carry.first_rows.push_back(carry.first_rows.back() + batch.rows);
  for (std::size_t j = 0; j < routes_.size(); ++j) {
    const auto rule = routes_[j].rule;
    if (rule &&
        !context.timeline.carry_over(dense(batch.columns[j]), batch.number, carry.columns[rules_[*rule].column]))
      return false;
  }
  return true;
}

const RowFilter* RuleStep::row_filter() const {
  return !rules_.empty() && rules_[0].rule->filter() != nullptr ? this : nullptr;
}

void RuleStep::mark_rows(const Batch& batch, std::span<std::uint8_t> dropped) const {
  for (std::size_t j = 0; j < routes_.size(); ++j) {
    if (routes_[j].rule) rules_[*routes_[j].rule].rule->filter()->mark_rows(dense(batch.columns[j]), dropped);
  }
}

void RuleStep::describe(std::span<const CellCounter> changes, std::size_t rows, Findings& findings) const {
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    const std::size_t before = findings.size();
    if (changes[i].count > 0) rules_[i].rule->describe(changes[i], rows, findings);
    for (Finding& finding : std::span(findings).subspan(before)) finding.column = bindings_[i].feature;
  }
}

void RuleStep::serialise_for_training(Archive& archive) {
  for (const NamedRule& named : rules_) named.rule->serialise_for_training(archive);
}

void RuleStep::save(Json& entry) const {
  Json& columns = entry["columns"] = Json::array();
  for (const NamedRule& named : rules_) named.rule->save(columns.emplace_back(Json{{"name", named.column}}));
}

std::unique_ptr<Step> load_rule_step(const Options& options, JsonReader& entry, RuleLoader load) {
  std::vector<NamedRule> rules;
  for (const Json& json : entry.list("columns")) {
    JsonReader reader(json);
    const std::string name = reader.text("name");
    within("column " + in_quotes(name), [&] {
      rules.push_back({name, load(options, reader)});
      reader.finish();
    });
  }
  return std::make_unique<RuleStep>(std::move(rules), options);
}

std::unique_ptr<Rule> make_removal() { return std::make_unique<Removal>(); }

std::vector<std::int32_t> hottest_of(std::span<const Column> indicators) {
  std::vector<std::int32_t> hottest(size(indicators[0]), -1);
  std::vector<double> greatest(hottest.size());
  for (std::int32_t position = 0; const Column& column : indicators) {
    const auto offer = [&](std::size_t row, double value) {
      if (value > greatest[row]) std::tie(greatest[row], hottest[row]) = std::pair(value, position);
    };
    const auto* sparse = std::get_if<SparseReals>(&column);
    for (std::size_t i = 0; const double value : sparse != nullptr ? sparse->values : to_reals(column)) {
      offer(sparse != nullptr ? sparse->rows[i] : i, value);
      ++i;
    }
    ++position;
  }
  return hottest;
}

}  // namespace tamis
