#include "tamis/steps/core/rules.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

std::unordered_map<std::string_view, std::size_t> positions_in(const Layout& layout) {
  std::unordered_map<std::string_view, std::size_t> positions;
  for (std::size_t j = 0; j < layout.size(); ++j) positions.emplace(layout[j].name, j);
  return positions;
}

class Removal final : public Rule {
 public:
  bool takes(Kind /*kind*/) const override { return true; }
  Layout outputs(const Slot& /*input*/) const override { return {}; }
  void apply(const Column& /*input*/, const Context& /*context*/, std::span<Column> /*outputs*/,
             CellCounter& /*changes*/) const override {}
  void save(Json& /*entry*/) const override {}
};

}  // namespace

Column Rule::invert(const Column& /*output*/) const { fail("it has no inverse"); }

Layout RuleStep::bind(const Layout& input) {
  const auto positions = positions_in(input);
  key_columns_ = rules_.empty() ? KeyColumns() : find_key_columns(options_, input);
  routes_.assign(input.size(), {});
  sources_.clear();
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
    sources_.push_back(slot.source);
  }
  const auto guided = [&](Slot slot) {
    if (!key_columns_.time && !key_columns_.group) return slot;
    auto others = slot.others ? *slot.others : std::set<std::string>();
    for (const auto key_column : {key_columns_.time, key_columns_.group, key_columns_.time_of_day}) {
      if (key_column) input[*key_column].add_sources(others);
    }
    slot.others = std::make_shared<std::set<std::string>>(std::move(others));
    return slot;
  };
  Layout output;
  for (std::size_t j = 0; j < input.size(); ++j) {
    Route& route = routes_[j];
    const Layout made = route.rule ? rules_[*route.rule].rule->outputs(guided(input[j])) : Layout{input[j]};
    route.first = output.size();
    route.count = made.size();
    output.insert(output.end(), made.begin(), made.end());
  }
  width_ = output.size();
  return output;
}

bool RuleStep::restrict_to(const Layout& input) {
  const auto positions = positions_in(input);
  std::erase_if(rules_, [&](const NamedRule& named) { return !positions.contains(named.column); });
  // If a guide is gone, nothing that these rules make is needed.
  const NameIndex index(names_of(input));
  for (const char* key_column : {"time", "group", "time_of_day"}) {
    if (options_.has(key_column) && !options_.text(key_column).empty() && !index.find(options_.text(key_column)))
      rules_.clear();
  }
  return !rules_.empty();
}

Context RuleStep::context_for(const Batch& batch, const WindowCarry* carry) const {
  Context context{.batch = &batch};
  if (key_columns_.group) context.groups = to_levels(batch.columns[*key_columns_.group]);
  if (!reads_neighbours()) return context;
  std::optional<Column> time;
  if (key_columns_.time) time = batch.columns[*key_columns_.time];
  if (key_columns_.time_of_day)
    time = join_times(std::get<Times>(*time), std::get<Times>(batch.columns[*key_columns_.time_of_day]));
  context.timeline = Timeline(batch.rows, time ? &*time : nullptr, context.groups ? &*context.groups : nullptr,
                              carry != nullptr ? carry->first_rows[batch.number] : 0);
  return context;
}

bool RuleStep::stitch(const Batch& batch, WindowCarry& carry) const {
  const Context context = context_for(batch, &carry);
  carry.first_rows.push_back(carry.first_rows.back() + batch.rows);
  for (std::size_t j = 0; j < routes_.size(); ++j) {
    const auto rule = routes_[j].rule;
    if (rule && !context.timeline.carry_over(batch.columns[j], batch.number, carry.columns[rules_[*rule].column]))
      return false;
  }
  return true;
}

void RuleStep::serialise_for_training(Archive& archive) {
  for (const NamedRule& named : rules_) named.rule->serialise_for_training(archive);
}

void RuleStep::apply_rules(Batch& batch, std::span<CellCounter> changes, const WindowCarry* carry) const {
  if (rules_.empty()) return;
  Context context = context_for(batch, carry);
  std::vector<Column> output(width_);
  for (std::size_t j = 0; j < routes_.size(); ++j) {
    const Route& route = routes_[j];
    Column input = std::move(batch.columns[j]);
    if (route.rule) {
      if (carry != nullptr) context.gap_runs = &carry->columns.at(rules_[*route.rule].column);
      rules_[*route.rule].rule->apply(input, context, std::span(output).subspan(route.first, route.count),
                                      changes[*route.rule]);
    } else {
      output[route.first] = std::move(input);
    }
  }
  batch.columns = std::move(output);
}

void RuleStep::describe(std::span<const CellCounter> changes, std::size_t rows, Findings& findings) const {
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    const std::size_t before = findings.size();
    if (changes[i].count > 0) rules_[i].rule->describe(changes[i], rows, findings);
    for (Finding& finding : std::span(findings).subspan(before)) finding.column = sources_[i];
  }
}

void RuleStep::mark_rows(const Batch& batch, std::span<std::uint8_t> dropped) const {
  for (std::size_t j = 0; j < routes_.size(); ++j) {
    if (routes_[j].rule) rules_[*routes_[j].rule].rule->mark_rows(batch.columns[j], dropped);
  }
}

void RuleStep::invert(Batch& batch) const {
  std::vector<Column> input;
  for (const Route& route : routes_) {
    if (route.count != 1) fail("it has no inverse");
    input.push_back(route.rule ? rules_[*route.rule].rule->invert(batch.columns[route.first])
                               : batch.columns[route.first]);
  }
  batch.columns = std::move(input);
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

FinishContext::FinishContext(const Setup& setup, Findings& findings)
    : training_(&setup.training), findings_(&findings) {
  for (const std::string& name : setup.training.names) names_.reserve(name);
  for (const Slot& slot : setup.input) {
    names_.reserve(slot.name);
    if (slot.role == Role::indicator) indicators_.insert(slot.name);
  }
}

std::string FinishContext::make_name(std::string_view suffix) {
  std::string name = slot_->name + '_';
  for (const char c : safe_name(suffix)) name += c == ' ' ? '_' : c;
  return names_.claim(name);
}

void FinishContext::note(Topic topic, std::size_t count, Message text, std::optional<Hint> undo, double value) {
  note({topic, "", count, std::move(text), std::move(undo), value});
}

void FinishContext::note(Finding finding) {
  finding.column = slot_->source;
  findings_->push_back(std::move(finding));
}

}  // namespace tamis
