#include "tamis/expr/formula/sql_types.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <sstream>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/expr/text_functions.h"

namespace tamis::sql {
namespace {

bool is_literal(const Expr& x, ExprType type) { return x->op == Op::constant && x->type == type && x != null(); }

Expr time_at(std::int64_t microseconds, Clock clock) {
  return expr::time({Integers::copy_of({&microseconds, 1}), 1'000'000, clock});
}

Expr gap_of(ExprType type) {
  if (type == ExprType::text) return expr::to_text(expr::number(kGap));
  if (type == ExprType::time) return time_at(kIntegerGap, Clock::date);
  return type == ExprType::truth ? expr::equal(expr::number(kGap), expr::number(0)) : expr::number(kGap);
}

Expr parse_time(const std::string& text) {
  for (const std::string_view format : {"%F", "%F %T", "%FT%T", "%F %R"}) {
    std::istringstream stream(text);
    std::chrono::sys_time<std::chrono::microseconds> time;
    if (std::chrono::from_stream(stream, std::string(format).c_str(), time) && stream.peek() == EOF)
      return time_at(time.time_since_epoch().count(), format == "%F" ? Clock::date : Clock::local);
  }
  fail("{} is no date such as '2024-01-31' or '2024-01-31 09:30:00'", in_quotes(text));
}

Expr number_of_truth(const Expr& x) {
  return expr::choice(std::array{std::pair(x, expr::number(1)), std::pair(expr::is_gap(x), expr::number(kGap))},
                      expr::number(0));
}

Expr truth_of_text(const Expr& x) {
  const auto says = [&](const std::string& words) { return expr::regexp_matches(x, "(?i)^(?:" + words + ")$"); };
  const std::array cases = {std::pair(says("true|t|yes|y|1"), expr::number(1)),
                            std::pair(says("false|f|no|n|0"), expr::number(0))};
  return expr::equal(expr::choice(cases, expr::number(kGap)), expr::number(1));
}

Expr to_number(const Expr& x) {
  if (x->type == ExprType::time) fail("a date is no number. Take a part of it, or use date_diff");
  return x->type == ExprType::text    ? expr::call(Op::to_number, {x})
         : x->type == ExprType::truth ? number_of_truth(x)
                                      : x;
}

Expr to_text(const Expr& x) {
  if (x->type == ExprType::time) fail("a date cannot be cast to text. Take a part of it");
  if (x->type == ExprType::truth)
    return case_of(std::array{x, expr::is_gap(x)}, {expr::text("true"), null(), expr::text("false")});
  return x->type == ExprType::text ? x : expr::to_text(x);
}

Expr to_integer(const Expr& x, double bound) {
  const bool is_decimal = x->type == ExprType::text || x->op == Op::constant;
  const Expr whole = expr::call(is_decimal ? Op::round : Op::round_even, {to_number(x)});
  return case_of(
      std::array{expr::both(expr::less(whole, expr::number(bound)), compare(">=", whole, expr::number(-bound)))},
      {whole, null()});
}

// Brings values to one type, and returns it. True and false become numbers, though the type stays theirs.
ExprType unify(std::span<Expr> values, bool reads_text) {
  const auto any_is = [&](ExprType type) {
    return std::ranges::any_of(values, [&](const Expr& x) { return x != null() && x->type == type; });
  };
  constexpr std::array kOrder = {ExprType::time, ExprType::number, ExprType::truth, ExprType::text};
  const auto* found = std::ranges::find_if(kOrder, any_is);
  const ExprType type = found == kOrder.end() ? ExprType::number : *found;
  for (Expr& x : values) {
    x = coerce(x, type);
    if (x->type == ExprType::truth || (reads_text && type == ExprType::number)) x = to_number(x);
  }
  return type;
}

Expr restore(const Expr& unified, ExprType type) {
  return type == ExprType::truth ? expr::equal(unified, expr::number(1)) : unified;
}

// In halves, so that a long list is not nested deeply.
template <class Join>
Expr reduce(std::vector<Expr> values, const Join& join) {
  for (std::size_t step = 1; step < values.size(); step *= 2) {
    for (std::size_t i = 0; i + step < values.size(); i += 2 * step) values[i] = join(values[i], values[i + step]);
  }
  return values[0];
}

}  // namespace

const Expr& null() {
  static const Expr node = expr::number(kGap);
  return node;
}

Expr truth(bool value) { return expr::equal(expr::number(value ? 1 : 0), expr::number(1)); }

std::string literal_text(const Expr& x, std::string_view what) {
  if (!is_literal(x, ExprType::text)) fail("{} must be text in single quotes", what);
  return std::string(std::get<Levels>(std::get<Column>(x->detail))[0]);
}

double literal_number(const Expr& x, std::string_view what) {
  const double value = is_literal(x, ExprType::number) ? std::get<Reals>(std::get<Column>(x->detail))[0] : kGap;
  if (value != std::floor(value) || std::abs(value) > 300) fail("{} must be a small whole number, written out", what);
  return value;
}

Expr coerce(const Expr& x, ExprType type) {
  if (x == null()) return gap_of(type);
  if (type == ExprType::truth && x->type == ExprType::text) return truth_of_text(x);
  if (type == ExprType::truth && x->type == ExprType::number)
    return expr::call(Op::logical_not, {expr::equal(x, expr::number(0))});
  if (!is_literal(x, ExprType::text) || type == ExprType::text) return x;
  const std::string text = literal_text(x, "it");
  if (type == ExprType::time) return parse_time(text);
  if (std::isnan(parse_number(text)))
    fail("it needs a number, not the text {}. A column's name takes double quotes", in_quotes(text));
  return expr::number(parse_number(text));
}

Expr cast(const Expr& x, std::string_view type) {
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, type) > 0;
  };
  if (is_any({"double"})) return expr::coalesce(to_number(x), expr::number(kGap));
  if (is_any({"integer", "int", "bigint"})) return to_integer(x, type == "bigint" ? 0x1p63 : 0x1p31);
  if (is_any({"varchar", "text", "string"})) return to_text(x);
  if (is_any({"boolean", "bool"}) && x->type != ExprType::time) return coerce(x, ExprType::truth);
  if (is_any({"date", "timestamp"})) {
    const std::string text = literal_text(x, "what is cast to a date");
    return parse_time(type == "date" ? text.substr(0, text.find_first_of(" T")) : text);
  }
  const std::vector<std::string> types = {"double", "integer", "bigint", "varchar", "boolean"};
  fail("it cannot be cast to {}.{}", in_quotes(type), suggestion(type, types, "The types are"));
}

Expr call(Op op, std::vector<Expr> operands) {
  const std::vector<ExprType> types = signature_of(op).operands;
  for (std::size_t i = 0; i < operands.size(); ++i)
    operands[i] = coerce(operands[i], types[std::min(i, types.size() - 1)]);
  return expr::call(op, std::move(operands));
}

Expr compare(std::string_view sign, const Expr& a, const Expr& b) {
  std::array sides = {a, b};
  auto& [left, right] = sides;
  const ExprType type = unify(sides, true);
  if (type == ExprType::time) sides = {expr::date_part(left, DatePart::days), expr::date_part(right, DatePart::days)};
  if (type == ExprType::text) sides = {expr::call(Op::compare, {left, right}), expr::number(0)};
  if (sign == ">" || sign == "<=") std::swap(left, right);
  const bool orders = sign == "<" || sign == ">" || sign == "<=" || sign == ">=";
  const Expr plain = orders ? expr::less(left, right) : expr::equal(left, right);
  return sign.size() == 1 || sign == "==" ? plain : expr::call(Op::logical_not, {plain});
}

Expr case_of(std::span<const Expr> conditions, std::vector<Expr> values) {
  if (std::ranges::count(values, null()) == std::ssize(values)) return null();
  const ExprType type = unify(values, false);
  std::vector<std::pair<Expr, Expr>> cases;
  for (const Expr& condition : conditions) cases.emplace_back(coerce(condition, ExprType::truth), values[cases.size()]);
  return restore(expr::choice(cases, values.back()), type);
}

Expr coalesce(std::vector<Expr> values) {
  if (std::ranges::count(values, null()) == std::ssize(values)) return null();
  const ExprType type = unify(values, false);
  return restore(reduce(std::move(values), expr::coalesce), type);
}

Expr extreme(Op op, std::vector<Expr> values) {
  const ExprType type = unify(values, false);
  const auto join = [&](const Expr& a, const Expr& b) {
    if (a->type == ExprType::number) return expr::call(op, {a, b});
    return case_of(std::array{expr::either(expr::is_gap(a), compare(op == Op::least ? "<" : ">", b, a))}, {b, a});
  };
  return restore(reduce(std::move(values), join), type);
}

}  // namespace tamis::sql
