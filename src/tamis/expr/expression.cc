#include "tamis/expr/expression.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/expr/pattern.h"
#include "tamis/expr/window_function.h"
#include "tamis/infer/level_index.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

void expect(const Expr& operand, ExprType type) {
  constexpr std::array kNames = {"a number", "true or false", "text", "a date", "a cell of another kind"};
  if (operand->type != type)
    fail("it needs {}, not {}", kNames[static_cast<std::size_t>(type)],
         kNames[static_cast<std::size_t>(operand->type)]);
}

Expr make(ExprNode node) {
  for (const Expr& operand : node.operands) node.depth = std::max(node.depth, operand->depth + 1);
  if (node.depth > expr::kDeepest) fail("an expression is nested more than {} levels deep", expr::kDeepest);
  return std::make_shared<const ExprNode>(std::move(node));
}

// All the node's operands must have that type.
Expr make_of(ExprType operand_type, ExprNode node) {
  for (const Expr& operand : node.operands) expect(operand, operand_type);
  return make(std::move(node));
}

ExprType choosable_type(const Expr& value) {
  if (value->type != ExprType::text && value->type != ExprType::time) expect(value, ExprType::number);
  return value->type;
}

}  // namespace

ExprType expr_type_of(Kind kind) {
  return kind == Kind::number  ? ExprType::number
         : kind == Kind::date  ? ExprType::time
         : kind == Kind::other ? ExprType::other
                               : ExprType::text;
}

Signature signature_of(Op op) {
  using enum ExprType;
  switch (op) {
    case Op::add:
    case Op::least:
    case Op::greatest:
      return {number, {number, number}, true};
    case Op::subtract:
    case Op::multiply:
    case Op::divide:
    case Op::modulo:
    case Op::pow:
      return {number, {number, number}};
    case Op::either:
    case Op::both:
      return {truth, {truth, truth}, true};
    case Op::logical_not:
      return {truth, {truth}};
    case Op::to_number:
    case Op::length:
      return {number, {text}};
    case Op::compare:
      return {number, {text, text}};
    case Op::contains:
    case Op::starts_with:
    case Op::ends_with:
      return {truth, {text, text}};
    case Op::concat:
      return {text, {text, text}};
    case Op::lower:
    case Op::upper:
    case Op::trim:
      return {text, {text}};
    case Op::replace:
      return {text, {text, text, text}};
    case Op::substring:
      return {text, {text, number, number}};
    case Op::split_part:
      return {text, {text, text, number}};
    default:
      return {number, {number}};
  }
}

Kind kind_of(ExprType type) {
  constexpr std::array kKinds = {Kind::number, Kind::number, Kind::category, Kind::date, Kind::other};
  return kKinds[static_cast<std::size_t>(type)];
}

namespace expr {

Expr column(std::size_t position, ExprType type) { return make({Op::column, type, {}, position}); }

Expr number(double value) { return make({Op::constant, ExprType::number, {}, Column(Reals::copy_of({&value, 1}))}); }

Expr text(std::string_view value) {
  return make({Op::constant, ExprType::text, {}, Column(to_levels(Texts({&value, 1}, nullptr)))});
}

Expr time(Times cell) { return make({Op::constant, ExprType::time, {}, Column(std::move(cell))}); }

Expr call(Op op, std::vector<Expr> operands) {
  const auto [result, types, takes_more] = signature_of(op);
  if (operands.size() < types.size() || (operands.size() > types.size() && !takes_more))
    fail("it takes {}, not {}", counted(types.size(), "argument"), operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) expect(operands[i], types[std::min(i, types.size() - 1)]);
  return make({op, result, std::move(operands)});
}

Expr sum(std::vector<Expr> terms) {
  if (terms.size() < 2) terms.resize(2, number(0));
  return call(Op::add, std::move(terms));
}

Expr subtract(Expr a, Expr b) { return call(Op::subtract, {std::move(a), std::move(b)}); }
Expr multiply(Expr a, Expr b) { return call(Op::multiply, {std::move(a), std::move(b)}); }
Expr divide(Expr a, Expr b) { return call(Op::divide, {std::move(a), std::move(b)}); }
Expr ln(Expr x) { return call(Op::ln, {std::move(x)}); }

Expr floor(Expr x) { return call(Op::floor, {std::move(x)}); }
Expr to_text(Expr x) { return make_of(ExprType::number, {Op::to_text, ExprType::text, {std::move(x)}}); }

Expr less(Expr a, Expr b) {
  return make_of(ExprType::number, {Op::less, ExprType::truth, {std::move(a), std::move(b)}});
}
Expr equal(Expr a, Expr b) {
  return make_of(ExprType::number, {Op::equal, ExprType::truth, {std::move(a), std::move(b)}});
}
Expr either(Expr a, Expr b) { return call(Op::either, {std::move(a), std::move(b)}); }
Expr both(Expr a, Expr b) { return call(Op::both, {std::move(a), std::move(b)}); }
Expr is_gap(Expr x) { return make({Op::is_gap, ExprType::truth, {std::move(x)}}); }

Expr choice(std::span<const std::pair<Expr, Expr>> cases, Expr otherwise) {
  ExprNode node{Op::choice, choosable_type(otherwise)};
  for (const auto& [condition, value] : cases) {
    expect(condition, ExprType::truth);
    expect(value, node.type);
    node.operands.insert(node.operands.end(), {condition, value});
  }
  node.operands.push_back(std::move(otherwise));
  return make(std::move(node));
}

Expr indicator(Expr condition) { return choice(std::array{std::pair(std::move(condition), number(1))}, number(0)); }

std::vector<Expr> one_hot(const Expr& x, std::size_t count) {
  std::vector<Expr> columns(count);
  for (std::size_t i = 0; i < count; ++i) columns[i] = indicator(equal(x, number(static_cast<double>(i))));
  return columns;
}

Expr coalesce(Expr a, Expr b) {
  const ExprType type = choosable_type(a);
  return make_of(type, {Op::coalesce, type, {std::move(a), std::move(b)}});
}

Expr lookup(Expr cells, std::shared_ptr<const LevelIndex> index, Column values) {
  if (cells->type == ExprType::other) expect(cells, ExprType::text);
  if (size(values) != index->levels().size() + 1)
    fail("there must be a value for each level, and one for any other cell");
  const bool has_numbers = std::holds_alternative<Reals>(values);
  if (!has_numbers) values = to_levels(values);
  return make({Op::lookup,
               has_numbers ? ExprType::number : ExprType::text,
               {std::move(cells)},
               ExprNode::Lookup{std::move(index), std::move(values)}});
}

Expr date_part(Expr time, DatePart part) {
  return make_of(ExprType::time, {Op::date_part, ExprType::number, {std::move(time)}, part});
}

Expr yeo_johnson(Expr x, double power) {
  return make_of(ExprType::number,
                 {Op::yeo_johnson, ExprType::number, {std::move(x)}, Column(Reals::copy_of({&power, 1}))});
}

Expr quantile_level(Expr x, Reals quantiles) {
  return make_of(ExprType::number,
                 {Op::quantile_level, ExprType::number, {std::move(x)}, Column(std::move(quantiles))});
}

Expr regexp_matches(Expr cells, const std::string& pattern) {
  return make_of(
      ExprType::text,
      {Op::regexp_matches, ExprType::truth, {std::move(cells)}, std::make_shared<const Pattern>(pattern, 0)});
}

Expr regexp_extract(Expr cells, const std::string& pattern, std::size_t group) {
  return make_of(
      ExprType::text,
      {Op::regexp_extract, ExprType::text, {std::move(cells)}, std::make_shared<const Pattern>(pattern, group)});
}

Expr target() { return make({Op::target}); }

Expr window(Expr values, const WindowFunction& function) {
  const ExprType type = values->type;
  return make({Op::window, type, {std::move(values)}, std::make_shared<const WindowFunction>(function)});
}

Expr term_weight(Expr cells, std::shared_ptr<const TermColumns> terms, std::size_t position) {
  return make_of(ExprType::text,
                 {Op::term_weight, ExprType::number, {std::move(cells)}, ExprNode::Term{std::move(terms), position}});
}

}  // namespace expr

}  // namespace tamis
