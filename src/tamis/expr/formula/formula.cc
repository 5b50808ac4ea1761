#include "tamis/expr/formula/formula.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/expr/formula/sql_functions.h"
#include "tamis/expr/formula/sql_types.h"
#include "tamis/expr/pattern.h"
#include "tamis/expr/text_functions.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

using Type = FormulaToken::Type;

// From the loosest.
enum class Binding : std::uint8_t {
  none,
  either,
  both,
  negation,
  is,
  comparison,
  membership,
  concat,
  sum,
  product,
  power,
  sign,
  cast
};

struct Operator {
  Binding binding = Binding::none;
  Op op = Op::constant;  // If it is one operation.
};

Operator operator_of(const FormulaToken& token) {
  static const std::map<std::string, Operator> operators = {{"or", {Binding::either, Op::either}},
                                                            {"and", {Binding::both, Op::both}},
                                                            {"is", {Binding::is}},
                                                            {"=", {Binding::comparison}},
                                                            {"==", {Binding::comparison}},
                                                            {"<>", {Binding::comparison}},
                                                            {"!=", {Binding::comparison}},
                                                            {"<", {Binding::comparison}},
                                                            {"<=", {Binding::comparison}},
                                                            {">", {Binding::comparison}},
                                                            {">=", {Binding::comparison}},
                                                            {"not", {Binding::membership}},
                                                            {"in", {Binding::membership}},
                                                            {"between", {Binding::membership}},
                                                            {"like", {Binding::membership}},
                                                            {"ilike", {Binding::membership}},
                                                            {"||", {Binding::concat, Op::concat}},
                                                            {"+", {Binding::sum, Op::add}},
                                                            {"-", {Binding::sum, Op::subtract}},
                                                            {"*", {Binding::product, Op::multiply}},
                                                            {"/", {Binding::product, Op::divide}},
                                                            {"%", {Binding::product, Op::modulo}},
                                                            {"^", {Binding::power, Op::pow}},
                                                            {"**", {Binding::power, Op::pow}},
                                                            {"::", {Binding::cast}}};
  const auto found = operators.find(token.key);
  return found == operators.end() ? Operator() : found->second;
}

std::string quoted(std::string_view text, char quote) {
  std::string out(1, quote);
  for (const char c : text) out.append(c == quote ? 2 : 1, c);
  return out + quote;
}

Expr negated_if(bool negates, const Expr& x) { return negates ? sql::call(Op::logical_not, {x}) : x; }

Expr binary(Op op, const Expr& a, const Expr& b) {
  if (op == Op::concat) return sql::call(op, {sql::cast(a, "varchar"), sql::cast(b, "varchar")});
  if (op != Op::subtract || a->type != ExprType::time) return sql::call(op, {a, b});
  return expr::subtract(expr::date_part(a, DatePart::days),
                        expr::date_part(sql::coerce(b, ExprType::time), DatePart::days));
}

// NOLINTBEGIN(misc-no-recursion): it goes no deeper than kDeepestFormula.
class Parser {
 public:
  Parser(std::span<const FormulaToken> tokens, const std::function<Expr(const std::string&)>& column)
      : next_(tokens.data()), blamed_(next_), column_(&column) {}

  Expr whole() {
    Expr result = expression();
    if (next_->type != Type::end) expected("an operator. A name with spaces or signs takes double quotes");
    return result;
  }

  // Where the last error was.
  std::size_t offset() const { return blamed_->offset; }

 private:
  // It takes the operators that bind tighter than `outer`.
  Expr expression(Binding outer = Binding::none) {
    blamed_ = next_;
    if (++depth_ > kDeepestFormula) fail("it is nested more than {} levels deep", kDeepestFormula);
    Expr left = operand();
    while (operator_of(*next_).binding > outer) left = operation(left);
    --depth_;
    return left;
  }

  Expr operation(const Expr& left) {
    const FormulaToken& token = *next_;
    const auto [binding, op] = operator_of(token);
    if (binding == Binding::membership) return membership(left);
    ++next_;
    if (binding == Binding::cast) return cast(left);
    if (binding == Binding::is) {
      const bool negates = accept("not");
      expect("null");
      return negated_if(negates, expr::is_gap(left));
    }
    const Expr right = expression(binding);
    blamed_ = &token;
    if (binding != Binding::comparison) return binary(op, left, right);
    if (operator_of(*next_).binding == Binding::comparison)
      fail("comparisons cannot be chained. Join them with \"and\"");
    return sql::compare(token.key, left, right);
  }

  Expr membership(const Expr& left) {
    const bool negates = accept("not");
    const FormulaToken& token = *next_;
    std::vector<Expr> values;
    if (accept("in")) {
      expect("(");
      values = list();
      blamed_ = &token;
      for (Expr& value : values) value = sql::compare("=", left, value);
      values.push_back(sql::truth(false));
      return negated_if(negates, expr::call(Op::either, std::move(values)));
    }
    if (!accept("between") && !accept("like") && !accept("ilike")) expected("\"in\", \"between\" or \"like\"");
    values.push_back(expression(Binding::membership));
    if (token.key == "between") {
      expect("and");
      values.push_back(expression(Binding::membership));
    }
    blamed_ = &token;
    return negated_if(negates, token.key == "between" ? expr::both(sql::compare(">=", left, values[0]),
                                                                   sql::compare("<=", left, values[1]))
                                                      : sql::like(left, values[0], token.key == "ilike"));
  }

  Expr operand() {
    const FormulaToken& token = *next_;
    if (accept("not") || accept("-") || accept("+")) return prefixed(token);
    if (accept("(")) return closed(expression());
    if (accept("case")) return cases(token);
    if (accept("null")) return sql::null();
    if (accept("true") || accept("false")) return sql::truth(token.key == "true");
    if (token.type == Type::symbol || token.type == Type::end) expected("a value");
    blamed_ = next_++;
    if (token.type == Type::text) return expr::text(token.value);
    if (token.type == Type::number) {
      if (std::isnan(parse_number(token.value))) fail("this number is too large");
      return expr::number(parse_number(token.value));
    }
    if (token.type == Type::word && accept("(")) return function(token);
    if ((token.key == "date" || token.key == "timestamp") && next_->type == Type::text)
      return sql::cast(expr::text(next_++->value), token.key);
    return (*column_)(token.value);
  }

  Expr prefixed(const FormulaToken& token) {
    const Expr x = expression(token.key == "not" ? Binding::negation : Binding::sign);
    blamed_ = &token;
    if (token.key == "not") return negated_if(true, x);
    const double factor = token.key == "-" ? -1 : 1;
    if (x->op == Op::constant && x->type == ExprType::number)
      return expr::number(factor * std::get<Reals>(std::get<Column>(x->detail))[0]);
    return sql::call(Op::multiply, {expr::number(factor), x});
  }

  Expr cases(const FormulaToken& token) {
    const Expr subject = next_->key == "when" ? nullptr : expression();
    std::vector<Expr> conditions;
    std::vector<Expr> values;
    while (conditions.empty() || next_->key == "when") {
      expect("when");
      const Expr condition = expression();
      conditions.push_back(subject ? sql::compare("=", subject, condition) : condition);
      expect("then");
      values.push_back(expression());
    }
    values.push_back(accept("else") ? expression() : sql::null());
    expect("end");
    blamed_ = &token;
    return sql::case_of(conditions, std::move(values));
  }

  Expr function(const FormulaToken& token) {
    if (token.key == "cast" || token.key == "try_cast") {
      const Expr x = expression();
      expect("as");
      return closed(cast(x));
    }
    std::vector<Expr> arguments;
    if (token.key == "extract") {
      arguments.push_back(expr::text(word("the part of a date")));
      expect("from");
      arguments.push_back(closed(expression()));
    } else if (!accept(")")) {
      arguments = list();
    }
    blamed_ = &token;
    return sql::call_function(token.key == "extract" ? "date_part" : token.key, std::move(arguments));
  }

  Expr cast(const Expr& x) { return sql::cast(x, word("a type")); }

  // Up to its closing bracket.
  std::vector<Expr> list() {
    std::vector<Expr> values = {expression()};
    while (accept(",")) values.push_back(expression());
    expect(")");
    return values;
  }

  Expr closed(Expr x) {
    expect(")");
    return x;
  }

  const std::string& word(std::string_view what) {
    if (next_->type != Type::word) expected(what);
    return (blamed_ = next_++)->key;
  }

  bool accept(std::string_view key) {
    const bool is_next = next_->key == key;
    next_ += is_next ? 1 : 0;
    return is_next;
  }

  void expect(std::string_view key) {
    if (!accept(key)) expected(in_quotes(key));
  }

  [[noreturn]] void expected(std::string_view what) {
    blamed_ = next_;
    fail("it needs {}", what);
  }

  const FormulaToken* next_;
  const FormulaToken* blamed_;
  const std::function<Expr(const std::string&)>* column_;
  std::size_t depth_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Formula::Formula(std::string text) : text_(std::move(text)) {
  if (text_.size() > kLongestFormula)
    fail("a formula may have {} bytes, and one has {}", grouped(kLongestFormula), grouped(text_.size()));
  tokens_ = formula_tokens(text_);
  if (!tokens_[0].is_name() || trim(name()).empty() || tokens_[1].key != "=")
    fail("{} must start with a name and an equals sign, as in: age = year(sold) - built", in_quotes(text_));
}

std::vector<std::string> Formula::names() const {
  std::vector<std::string> names;
  for (const FormulaToken& token : std::span(tokens_).subspan(2)) {
    if (token.is_name()) names.push_back(fold(token.value));
  }
  return names;
}

std::vector<std::string> Formula::instants() const {
  std::vector<std::string> names;
  for (std::size_t i = 2; i + 1 < tokens_.size(); ++i) {
    const FormulaToken& before = tokens_[i - 1];
    const FormulaToken& part = tokens_[i - 2];
    const bool is_calendar =
        tokens_[i + 1].key == ")" && (before.key == "(" || before.key == "from" || before.key == ",") &&
        (before.key == ",") == (part.type == FormulaToken::Type::text) && sql::reads_calendar(fold(part.value));
    if (tokens_[i].is_name() && !is_calendar) names.push_back(fold(tokens_[i].value));
  }
  return names;
}

bool Formula::mentions(std::string_view column) const { return std::ranges::count(names(), fold(column)) > 0; }

std::string sql_name(std::string_view name) {
  constexpr std::array kKeywords = {"and",   "as",   "between", "case",      "date", "else", "end",
                                    "false", "from", "ilike",   "in",        "is",   "like", "not",
                                    "null",  "or",   "then",    "timestamp", "true", "when"};
  static const Pattern plain(R"(^[\pL_][\pL\d_]*$)", 0);
  return plain.find(name) && std::ranges::count(kKeywords, fold(name)) == 0 ? std::string(name) : quoted(name, '"');
}

std::string sql_text(std::string_view text) { return quoted(text, '\''); }

Expr Formula::expression(const std::function<Expr(const std::string&)>& column) const {
  Parser parser{std::span(tokens_).subspan(2), column};
  try {
    Expr result = parser.whole();
    if (result->type == ExprType::other) fail("it needs numbers, dates or text");
    if (result->type == ExprType::text) return sql::call_function("nullif", {result, expr::text("")});
    // A column that is passed through may hold integers.
    return result->op == Op::column && result->type == ExprType::number ? sql::cast(result, "double") : result;
  } catch (const Error& error) {
    fail_in_formula(text_, parser.offset(), error.message());
  }
}

}  // namespace tamis
