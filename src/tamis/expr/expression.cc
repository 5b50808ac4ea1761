#include "tamis/expr/expression.h"

#include <algorithm>

#include "tamis/base/error.h"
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

Expr arithmetic(Op op, std::vector<Expr> operands) {
  return make_of(ExprType::number, {op, ExprType::number, std::move(operands)});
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

Expr sum(std::vector<Expr> terms) {
  if (terms.size() < 2) terms.resize(2, number(0));
  return arithmetic(Op::add, std::move(terms));
}

Expr subtract(Expr a, Expr b) { return arithmetic(Op::subtract, {std::move(a), std::move(b)}); }
Expr multiply(Expr a, Expr b) { return arithmetic(Op::multiply, {std::move(a), std::move(b)}); }
Expr divide(Expr a, Expr b) { return arithmetic(Op::divide, {std::move(a), std::move(b)}); }
Expr ln(Expr x) { return arithmetic(Op::ln, {std::move(x)}); }

Expr floor(Expr x) { return arithmetic(Op::floor, {std::move(x)}); }
Expr to_text(Expr x) { return make_of(ExprType::number, {Op::to_text, ExprType::text, {std::move(x)}}); }

Expr less(Expr a, Expr b) {
  return make_of(ExprType::number, {Op::less, ExprType::truth, {std::move(a), std::move(b)}});
}
Expr equal(Expr a, Expr b) {
  return make_of(ExprType::number, {Op::equal, ExprType::truth, {std::move(a), std::move(b)}});
}
Expr either(Expr a, Expr b) {
  return make_of(ExprType::truth, {Op::either, ExprType::truth, {std::move(a), std::move(b)}});
}
Expr both(Expr a, Expr b) {
  return make_of(ExprType::truth, {Op::both, ExprType::truth, {std::move(a), std::move(b)}});
}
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

Expr term_weight(Expr cells, std::shared_ptr<const TermColumns> terms, std::size_t position) {
  return make_of(ExprType::text,
                 {Op::term_weight, ExprType::number, {std::move(cells)}, ExprNode::Term{std::move(terms), position}});
}

}  // namespace expr

}  // namespace tamis
