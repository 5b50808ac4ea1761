#include "tamis/expr/formula/sql_functions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/expr/formula/sql_types.h"
#include "tamis/expr/pattern.h"
#include "tamis/expr/text_functions.h"

namespace tamis::sql {
namespace {

using Arguments = std::vector<Expr>;

Expr times_plus(const Expr& x, double factor, const Expr& more) {
  return expr::sum({expr::multiply(x, expr::number(factor)), more});
}

Expr truncate(const Expr& x) {
  return case_of(std::array{expr::less(x, expr::number(0))}, {expr::call(Op::ceil, {x}), expr::floor(x)});
}

const std::map<std::string, DatePart>& calendar_parts() {
  static const std::map<std::string, DatePart> parts = {
      {"year", DatePart::year},         {"quarter", DatePart::month},  {"month", DatePart::month},
      {"week", DatePart::week},         {"day", DatePart::day},        {"dayofyear", DatePart::day_of_year},
      {"dayofweek", DatePart::weekday}, {"isodow", DatePart::weekday}, {"hour", DatePart::hour},
      {"minute", DatePart::minute},     {"second", DatePart::second}};
  return parts;
}

template <class Map>
void append_keys(const Map& map, std::vector<std::string>& keys) {
  for (const auto& entry : map) keys.push_back(entry.first);
}

std::string usual_spelling(std::string part) {
  if (part.ends_with('s')) part.pop_back();
  return part == "dow" ? "dayofweek" : part == "doy" ? "dayofyear" : part;
}

// Such as 'Days', as "day".
std::string part_name(const Expr& literal) {
  std::string name;
  append_in_case(literal_text(literal, "the part of a date"), false, name);
  name = usual_spelling(name);
  if (calendar_parts().contains(name)) return name;
  std::vector<std::string> known;
  append_keys(calendar_parts(), known);
  fail("a date has no part {}.{}", in_quotes(name), suggestion(name, known, "The parts are"));
}

Expr calendar_part(const std::string& name, const Expr& time) {
  Expr part = expr::date_part(coerce(time, ExprType::time), calendar_parts().at(name));
  if (name == "quarter") return expr::call(Op::ceil, {expr::divide(part, expr::number(3))});
  if (name == "dayofweek") return expr::call(Op::modulo, {part, expr::number(7)});
  return name == "hour" ? expr::floor(part) : part;
}

// The number of the year, month, day or other period that a time lies in.
Expr period_of(const std::string& name, const Expr& time) {
  if (name == "year") return calendar_part(name, time);
  if (name == "quarter" || name == "month")
    return times_plus(calendar_part("year", time), name == "month" ? 12 : 4, calendar_part(name, time));
  Expr count = expr::floor(expr::date_part(coerce(time, ExprType::time), DatePart::days));
  if (name != "hour" && name != "minute" && name != "second") return count;
  for (const auto& [part, factor] : {std::pair("hour", 24), std::pair("minute", 60), std::pair("second", 60)}) {
    count = times_plus(count, factor, calendar_part(part, time));
    if (name == part) break;
  }
  return count;
}

Expr date_diff(const Arguments& given) {
  const std::string name = part_name(given[0]);
  const Expr periods = expr::subtract(period_of(name, given[2]), period_of(name, given[1]));
  return name == "week" ? truncate(expr::divide(periods, expr::number(7))) : periods;
}

Expr round_to_digits(const Arguments& given) {
  const Expr x = coerce(given[0], ExprType::number);
  if (given.size() == 1) return expr::call(Op::round, {x});
  const double digits = literal_number(given[1], "the number of digits");
  const Expr unit = expr::number(std::pow(10, std::abs(digits)));
  const Expr whole = expr::call(Op::round, {expr::call(digits < 0 ? Op::divide : Op::multiply, {x, unit})});
  return expr::coalesce(expr::call(digits < 0 ? Op::multiply : Op::divide, {whole, unit}), x);
}

Expr sign_of(const Arguments& given) {
  const Expr zero = expr::number(0);
  return expr::subtract(cast(compare(">", given[0], zero), "double"), cast(compare("<", given[0], zero), "double"));
}

Expr substring(const Arguments& given) {
  return call(Op::substring, {given[0], given[1], given.size() > 2 ? given[2] : expr::number(0x1p32)});
}

Expr regexp_extract(const Arguments& given) {
  const double group = given.size() > 2 ? literal_number(given[2], "the group") : 0;
  if (group < 0) fail("the group must be 0 or more");
  return expr::regexp_extract(coerce(given[0], ExprType::text), literal_text(given[1], "the pattern"),
                              static_cast<std::size_t>(group));
}

Expr regexp_matches(const Arguments& given) {
  return expr::regexp_matches(coerce(given[0], ExprType::text), literal_text(given[1], "the pattern"));
}

Expr nullif(const Arguments& given) {
  return case_of(std::array{compare("=", given[0], given[1])}, {null(), given[0]});
}

struct Function {
  std::size_t fewest;
  std::size_t most;
  Expr (*make)(const Arguments& given);
};

const std::map<std::string, Function>& composed_functions() {
  constexpr std::size_t kAny = 10'000;
  static const std::map<std::string, Function> functions = {
      {"coalesce", {1, kAny, [](const Arguments& given) { return coalesce(given); }}},
      {"date_diff", {3, 3, date_diff}},
      {"date_part", {2, 2, [](const Arguments& given) { return calendar_part(part_name(given[0]), given[1]); }}},
      {"datediff", {3, 3, date_diff}},
      {"greatest", {1, kAny, [](const Arguments& given) { return extreme(Op::greatest, given); }}},
      {"if", {3, 3, [](const Arguments& given) { return case_of(std::span(given).first(1), {given[1], given[2]}); }}},
      {"ifnull", {2, 2, [](const Arguments& given) { return coalesce(given); }}},
      {"least", {1, kAny, [](const Arguments& given) { return extreme(Op::least, given); }}},
      {"nullif", {2, 2, nullif}},
      {"pi", {0, 0, [](const Arguments& /*given*/) { return expr::number(std::numbers::pi); }}},
      {"regexp_extract", {2, 3, regexp_extract}},
      {"regexp_matches", {2, 2, regexp_matches}},
      {"round", {1, 2, round_to_digits}},
      {"sign", {1, 1, sign_of}},
      {"substr", {2, 3, substring}},
      {"substring", {2, 3, substring}},
      {"trunc", {1, 1, [](const Arguments& given) { return truncate(coerce(given[0], ExprType::number)); }}},
  };
  return functions;
}

const std::map<std::string, Op>& plain_functions() {
  static const std::map<std::string, Op> functions = {{"abs", Op::abs},
                                                      {"ceil", Op::ceil},
                                                      {"contains", Op::contains},
                                                      {"cos", Op::cos},
                                                      {"ends_with", Op::ends_with},
                                                      {"exp", Op::exp},
                                                      {"floor", Op::floor},
                                                      {"length", Op::length},
                                                      {"ln", Op::ln},
                                                      {"log", Op::log10},
                                                      {"log10", Op::log10},
                                                      {"lower", Op::lower},
                                                      {"pow", Op::pow},
                                                      {"power", Op::pow},
                                                      {"replace", Op::replace},
                                                      {"sin", Op::sin},
                                                      {"split_part", Op::split_part},
                                                      {"sqrt", Op::sqrt},
                                                      {"starts_with", Op::starts_with},
                                                      {"trim", Op::trim},
                                                      {"upper", Op::upper}};
  return functions;
}

void check_count(const Arguments& given, std::size_t fewest, std::size_t most) {
  if (given.size() >= fewest && given.size() <= most) return;
  fail("it takes {}{}, not {}",
       fewest == most          ? ""
       : given.size() < fewest ? "at least "
                               : "at most ",
       counted(given.size() < fewest ? fewest : most, "argument"), given.size());
}

}  // namespace

Expr call_function(const std::string& name, std::vector<Expr> arguments) {
  if (plain_functions().contains(name)) return call(plain_functions().at(name), std::move(arguments));
  if (calendar_parts().contains(name)) {
    check_count(arguments, 1, 1);
    return calendar_part(name, arguments[0]);
  }
  if (const auto found = composed_functions().find(name); found != composed_functions().end()) {
    check_count(arguments, found->second.fewest, found->second.most);
    return found->second.make(arguments);
  }
  std::vector<std::string> known;
  append_keys(plain_functions(), known);
  append_keys(composed_functions(), known);
  append_keys(calendar_parts(), known);
  fail("there is no function {}.{}", in_quotes(name), suggestion(name, known, "The functions are"));
}

bool reads_calendar(const std::string& name) { return calendar_parts().contains(usual_spelling(name)); }

Expr like(const Expr& x, const Expr& pattern, bool ignores_case) {
  std::string regex = ignores_case ? "(?is)^" : "(?s)^";
  for (const char c : literal_text(pattern, "the pattern"))
    regex += c == '%' ? ".*" : c == '_' ? "." : Pattern::quoted({&c, 1});
  return expr::regexp_matches(coerce(x, ExprType::text), regex + '$');
}

}  // namespace tamis::sql
