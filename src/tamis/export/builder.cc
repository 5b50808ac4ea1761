#include "tamis/export/builder.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tamis {
namespace {

// Equal for equal terms.
std::string key_of(const Term& term) {
  const std::string detail =
      std::visit(Overload{[](std::monostate) { return std::string(); }, [](Term::Deviation) { return std::string(); },
                          [](DatePart part) { return std::string(name_of(part)); },
                          [](const Term::Input& input) { return fmt::format("{} {}", input.is_copied, input.name); },
                          [](const Term::Table& table) {
                            return std::visit(
                                [&](const auto& keys) { return fmt::format("{} {}", table.values, keys); }, table.keys);
                          },
                          [](const Term::Intervals& own) { return fmt::format("{} {}", own.values, own.edges); },
                          [](const Term::Frame& frame) {
                            return fmt::format("{} {} {} {}", fmt::underlying(frame.function), frame.is_ordered,
                                               frame.furthest.value_or(-1), frame.nearest);
                          },
                          [](const Term::Search& search) { return fmt::format("{} {}", search.group, search.pattern); },
                          [](const auto& constant) { return fmt::format("{}", constant); }},
                 term.detail);
  return fmt::format("{} {} {} {} {}", fmt::underlying(term.op), fmt::underlying(term.type), term.operands,
                     term.detail.index(), detail);
}

std::array<Symbol, 2> values_of(SymbolOrNumber a, SymbolOrNumber b) {
  Builder& builder = *(a.builder() != nullptr ? a : b).builder();
  return {a.in(builder), b.in(builder)};
}

}  // namespace

const Term* Symbol::operator->() const { return &builder->terms[term]; }

Symbol SymbolOrNumber::in(Builder& builder) const {
  return value_.builder != nullptr ? value_ : builder.number(number_);
}

Symbol Builder::add(Term term) {
  const auto [entry, is_new] = known_.try_emplace(key_of(term), terms.size());
  if (is_new) terms.emplace_back(std::move(term)).step = step;
  return {this, entry->second};
}

Symbol Builder::call(Op op, ExprType type, std::span<const Symbol> operands) {
  Term term{op, type};
  for (const Symbol& operand : operands) term.operands.push_back(operand.term);
  return add(std::move(term));
}

Symbol Builder::number(double value) {
  return std::isnan(value) ? gap(ExprType::number) : add({.detail = value + 0.0});
}

Symbol Builder::text(std::string_view value) { return add({.type = ExprType::text, .detail = std::string(value)}); }

Symbol call(Op op, ExprType type, std::initializer_list<SymbolOrNumber> operands) {
  Builder& builder =
      *std::ranges::find_if(operands, [](const SymbolOrNumber& own) { return own.builder() != nullptr; })->builder();
  std::vector<Symbol> values;
  for (const SymbolOrNumber& operand : operands) values.push_back(operand.in(builder));
  return builder.call(op, type, values);
}

std::optional<double> constant_of(Symbol value) {
  const auto* number = std::get_if<double>(&value->detail);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

Symbol nonzero(Symbol x) { return constant_of(x).value_or(0) != 0 ? x : when(negation(equal(x, 0)), x); }

Symbol operator+(SymbolOrNumber a, SymbolOrNumber b) {
  const auto [x, y] = values_of(a, b);
  return constant_of(y) == 0.0 ? x : call(Op::add, {x, y});
}

Symbol operator-(SymbolOrNumber a, SymbolOrNumber b) {
  const auto [x, y] = values_of(a, b);
  const std::optional<double> number = constant_of(y);
  return number && *number <= 0 ? x + -*number : call(Op::subtract, {x, y});
}

Symbol operator*(SymbolOrNumber a, SymbolOrNumber b) {
  const auto [x, y] = values_of(a, b);
  return constant_of(y) == 1.0 ? x : call(Op::multiply, {x, y});
}

Symbol operator/(SymbolOrNumber a, SymbolOrNumber b) {
  const auto [x, y] = values_of(a, b);
  if (constant_of(y) == 1.0) return x;
  return call(Op::divide, {x, nonzero(y)});
}

Symbol when(Symbol condition, SymbolOrNumber value, SymbolOrNumber otherwise) {
  const Symbol chosen = value.in(*condition.builder);
  return call(Op::choice, chosen->type, {condition, chosen, otherwise});
}

Symbol when(Symbol condition, SymbolOrNumber value) {
  return when(condition, value, condition.builder->gap(value.in(*condition.builder)->type));
}

}  // namespace tamis
