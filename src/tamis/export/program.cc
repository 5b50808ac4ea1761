#include "tamis/export/program.h"

#include <nlohmann/json.hpp>

#include "tamis/base/json.h"

namespace tamis {

std::string_view name_of(Op op) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"column",         "constant",   "add",           "subtract",    "multiply",
                                       "divide",         "ln",         "floor",         "less",        "equal",
                                       "either",         "both",       "is_gap",        "choice",      "coalesce",
                                       "lookup",         "to_text",    "date_part",     "term_weight", "yeo_johnson",
                                       "quantile_level", "probit",     "target",        "window",      "logical_not",
                                       "modulo",         "pow",        "least",         "greatest",    "abs",
                                       "ceil",           "round",      "round_even",    "sqrt",        "exp",
                                       "log10",          "sin",        "cos",           "to_number",   "compare",
                                       "length",         "contains",   "starts_with",   "ends_with",   "regexp_matches",
                                       "concat",         "lower",      "upper",         "trim",        "replace",
                                       "substring",      "split_part", "regexp_extract"});
  static_assert(kNames.size() == static_cast<std::size_t>(Op::regexp_extract) + 1);
  return kNames[static_cast<std::size_t>(op)];
}

std::vector<bool> Program::live() const {
  std::vector<bool> is_live(terms.size());
  for (const Output& output : outputs) is_live[output.term] = true;
  for (std::size_t i = terms.size(); i-- > 0;) {
    for (const std::size_t operand : terms[i].operands) is_live[operand] = is_live[operand] || is_live[i];
  }
  return is_live;
}

std::string Program::to_json() const {
  const auto constant_at = [&](std::size_t i) {
    const auto* number = std::get_if<double>(&terms[i].detail);
    const auto* text = std::get_if<std::string>(&terms[i].detail);
    return number != nullptr ? Json(*number) : text != nullptr ? Json(*text) : Json();
  };
  Json all{{"terms", Json::array()}, {"outputs", Json::array()}};
  const std::vector<bool> is_live = live();
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const Term& term = terms[i];
    Json& json = all["terms"].emplace_back();
    if (!is_live[i]) continue;
    json = {{"op", name_of(term.op)},
            {"is_text", term.type == ExprType::text},
            {"is_truth", term.type == ExprType::truth},
            {"operands", term.operands},
            {"step", term.step},
            {"value", constant_at(i)}};
    const auto add_values = [&](const std::vector<std::size_t>& values) {
      for (const std::size_t value : values) json["values"].push_back(constant_at(value));
    };
    std::visit(
        Overload{[&](const Term::Input& input) {
                   json.update({{"name", input.name}, {"kind", name_of(input.kind)}, {"is_copied", input.is_copied}});
                 },
                 [&](const Term::Table& table) {
                   std::visit([&](const auto& keys) { json["keys"] = keys; }, table.keys);
                   add_values(table.values);
                 },
                 [&](const Term::Intervals& own) { json["edges"] = own.edges, add_values(own.values); },
                 [](const auto&) {}},
        term.detail);
  }
  for (const auto& [slot, term] : outputs)
    all["outputs"].push_back({{"name", slot.name}, {"kind", name_of(slot.kind)}, {"term", term}});
  return all.dump();
}

}  // namespace tamis
