#include "tamis/steps/rules.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {
namespace {

std::unordered_map<std::string_view, std::size_t> positions_in(const Layout& layout) {
  std::unordered_map<std::string_view, std::size_t> positions;
  for (std::size_t j = 0; j < layout.size(); ++j) positions.emplace(layout[j].name, j);
  return positions;
}

class RuleStep final : public Step {
 public:
  explicit RuleStep(std::vector<NamedRule> rules) : rules_(std::move(rules)) {}

  Layout bind(const Layout& input) override {
    const auto positions = positions_in(input);
    routes_.assign(input.size(), {});
    sources_.clear();
    for (std::size_t i = 0; i < rules_.size(); ++i) {
      const std::string& column = rules_[i].column;
      const auto found = positions.find(column);
      if (found == positions.end()) fail("no column {} reaches it", in_quotes(column));
      const Slot& slot = input[found->second];
      if (!rules_[i].rule->takes(slot.kind))
        fail("it cannot take {}, which is a {}", in_quotes(column), name_of(slot.kind));
      if (routes_[found->second].rule) fail("it lists {} twice", in_quotes(column));
      routes_[found->second].rule = i;
      sources_.push_back(slot.source);
    }
    Layout output;
    for (std::size_t j = 0; j < input.size(); ++j) {
      Route& route = routes_[j];
      const Layout made = route.rule ? rules_[*route.rule].rule->outputs(input[j]) : Layout{input[j]};
      route.first = output.size();
      route.count = made.size();
      output.insert(output.end(), made.begin(), made.end());
    }
    if (positions_in(output).size() < output.size()) fail("it makes two columns of one name");
    width_ = output.size();
    return output;
  }

  bool restrict_to(const Layout& input) override {
    const auto positions = positions_in(input);
    std::erase_if(rules_, [&](const NamedRule& named) { return !positions.contains(named.column); });
    return !rules_.empty();
  }

  void apply(Batch& batch, std::span<Oddities> changes) const override {
    std::vector<Column> output(width_);
    for (std::size_t j = 0; j < routes_.size(); ++j) {
      const Route& route = routes_[j];
      Column input = std::move(batch.columns[j]);
      if (route.rule) {
        rules_[*route.rule].rule->apply(input, batch, std::span(output).subspan(route.first, route.count),
                                        changes[*route.rule]);
      } else {
        output[route.first] = std::move(input);
      }
    }
    batch.columns = std::move(output);
  }

  std::size_t counters() const override { return rules_.size(); }

  void describe(std::span<const Oddities> changes, std::size_t rows, Findings& findings) const override {
    for (std::size_t i = 0; i < rules_.size(); ++i) {
      std::optional<Finding> finding = changes[i].count > 0 ? rules_[i].rule->describe(changes[i], rows) : std::nullopt;
      if (!finding) continue;
      finding->column = sources_[i];
      findings.push_back(std::move(*finding));
    }
  }

  void save(Json& entry) const override {
    Json& columns = entry["columns"] = Json::array();
    for (const NamedRule& named : rules_) named.rule->save(columns.emplace_back(Json{{"name", named.column}}));
  }

 private:
  // Where an input column goes.
  struct Route {
    std::optional<std::size_t> rule;
    std::size_t first = 0;
    std::size_t count = 0;
  };

  std::vector<NamedRule> rules_;
  std::vector<std::string> sources_;
  std::vector<Route> routes_;
  std::size_t width_ = 0;
};

class Removal final : public Rule {
 public:
  bool takes(Kind /*kind*/) const override { return true; }
  Layout outputs(const Slot& /*input*/) const override { return {}; }
  void apply(const Column& /*input*/, const Batch& /*batch*/, std::span<Column> /*outputs*/,
             Oddities& /*changes*/) const override {}
  void save(Json& /*entry*/) const override {}
};

}  // namespace

std::unique_ptr<Step> make_rule_step(std::vector<NamedRule> rules) {
  return std::make_unique<RuleStep>(std::move(rules));
}

std::unique_ptr<Step> load_rule_step(JsonReader& entry, const std::function<std::unique_ptr<Rule>(JsonReader&)>& load) {
  std::vector<NamedRule> rules;
  for (const Json& json : entry.list("columns")) {
    JsonReader reader(json);
    const std::string name = reader.text("name");
    within("column " + in_quotes(name), [&] {
      rules.push_back({name, load(reader)});
      reader.finish();
    });
  }
  return make_rule_step(std::move(rules));
}

std::unique_ptr<Rule> make_removal() { return std::make_unique<Removal>(); }

std::unique_ptr<Step> load_removals(const Options& /*options*/, JsonReader& entry) {
  return load_rule_step(entry, [](JsonReader&) { return make_removal(); });
}

Finishing::Finishing(const Setup& setup, Findings& findings) : findings_(&findings) {
  for (const std::string& name : setup.training.names) names_.reserve(name);
  for (const Slot& slot : setup.input) names_.reserve(slot.name);
}

std::string Finishing::make_name(std::string_view suffix) {
  // XGBoost and LightGBM refuse these characters in names.
  std::string name = slot_->name + '_';
  for (const char c : suffix) {
    if (c == '<' || c == '>') {
      name += c == '<' ? "lt" : "gt";
    } else {
      name += std::string_view("[]{}\":,").find(c) != std::string_view::npos || (c >= 0 && c <= ' ') ? '_' : c;
    }
  }
  return names_.claim(name);
}

void Finishing::note(Topic topic, std::size_t count, std::string text, std::string flag) {
  findings_->push_back({topic, slot_->source, count, std::move(text), std::move(flag)});
}

std::vector<std::size_t> chosen_columns(const Setup& setup, bool (*suits)(const Slot&)) {
  std::vector<std::size_t> positions;
  for (std::size_t j = 0; j < setup.input.size(); ++j) {
    if (suits(setup.input[j])) positions.push_back(j);
  }
  return positions;
}

std::string flag_for(std::string_view flag, std::string_view column) {
  if (!column.empty() && column.find_first_of(" \t\n\r'\"\\$`!#&*()[]{}<>|;?~") == std::string_view::npos) {
    return fmt::format("{} {}", flag, column);
  }
  std::string quoted;
  for (const char c : column) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return fmt::format("{} '{}'", flag, quoted);
}

}  // namespace tamis
