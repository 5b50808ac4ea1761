#include "tamis/export/dialects.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {
namespace {

// The spaces that a formula's `trim` takes off.
constexpr std::string_view kSpaces =
    " \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000";

// SQLite casts any text to some number. Here a word is a gap, and 39M stops the query, as it does in the other engines.
constexpr std::string_view kSqliteNumber =
    "CASE WHEN CAST({0} AS REAL) = {0} THEN CAST({0} AS REAL) WHEN {0} GLOB '*[0-9]*' THEN json_extract('[]', 'not a "
    "number: ' || {0}) END";

std::string escaped(std::string_view text, std::initializer_list<std::pair<char, std::string_view>> escapes) {
  if (text.find('\0') != std::string_view::npos) fail("SQL cannot hold {}, which has a zero byte", in_quotes(text));
  std::string out;
  for (const char c : text) {
    const auto* found = std::ranges::find(escapes, c, &std::pair<char, std::string_view>::first);
    found == escapes.end() ? out.append(1, c) : out.append(found->second);
  }
  return out;
}

// So that it stands for itself in a form.
std::string in_form(std::string_view text) { return escaped(text, {{'{', "{{"}, {'}', "}}"}}); }

}  // namespace

std::size_t SqlSpelling::most_columns() const {
  return dialect_ == SqlDialect::postgres ? 1664 : dialect_ == SqlDialect::sqlite ? 2000 : std::string::npos;
}

std::string SqlSpelling::name(std::string_view text) const {
  if (dialect_ != SqlDialect::spark) return '"' + escaped(text, {{'"', "\"\""}}) + '"';
  if (text.find("${") != std::string_view::npos)
    fail("Spark would take part of the name {} for a variable", in_quotes(text));
  return '`' + escaped(text, {{'`', "``"}}) + '`';
}

std::string SqlSpelling::text(std::string_view text) const {
  // Spark puts its variables in for ${…}, even between quotes.
  if (dialect_ == SqlDialect::spark)
    return '\'' + escaped(text, {{'\'', "\\'"}, {'\\', "\\\\"}, {'$', "\\u0024"}}) + '\'';
  // Only this form means the same whatever `standard_conforming_strings` says.
  if (dialect_ == SqlDialect::postgres && text.find('\\') != std::string_view::npos)
    return "E'" + escaped(text, {{'\'', "''"}, {'\\', "\\\\"}}) + '\'';
  return '\'' + escaped(text, {{'\'', "''"}}) + '\'';
}

// A plain 0.1 would be a decimal, and a plain 1 an integer.
std::string SqlSpelling::number(double value) const {
  if (std::isinf(value))
    return fmt::format(fmt::runtime(of({"'{}inf'::DOUBLE", "'{}inf'::float8", "{}9e999", "double('{}inf')"})),
                       value < 0 ? "-" : "");
  std::string digits = fmt::format("{}", value);
  const bool has_exponent = digits.find('e') != std::string::npos;
  if (has_exponent && dialect_ != SqlDialect::postgres) return digits;
  return digits + std::string(of({"e0", "::float8", digits.find('.') == std::string::npos ? ".0" : "", "D"}));
}

std::string SqlSpelling::gap(ExprType type) const {
  return std::string(type == ExprType::text ? of({"NULL::VARCHAR", "NULL::text", "NULL", "string(NULL)"})
                                            : of({"NULL::DOUBLE", "NULL::float8", "NULL", "double(NULL)"}));
}

std::string SqlSpelling::input_form(const Term::Input& input, bool keeps_blanks) const {
  if (input.is_copied) return "{0}";
  if (input.kind == Kind::number)
    return std::string(of({"nullif(CAST({0} AS DOUBLE), 'NaN')", "nullif({0}::float8, 'NaN')", kSqliteNumber,
                           "nanvl(double({0}), NULL)"}));
  if (input.kind != Kind::date) {
    const std::string text = fmt::format("trim(CAST({{0}} AS {}))", of({"VARCHAR", "text", "TEXT", "STRING"}));
    return keeps_blanks ? text : fmt::format("nullif({}, '')", text);
  }
  if (input.clock == Clock::time_of_day)
    return std::string(of({"CAST(epoch_us(DATE '1970-01-01' + CAST({0} AS TIME)) AS DOUBLE)",
                           "(extract(epoch FROM {0}::time) * 1e6)::float8",
                           "(round((julianday({0}) - julianday('00:00')) * 864e5) * 1e3)",
                           "double(unix_micros(timestamp('1970-01-01 ' || string({0}) || 'Z')))"}));
  const bool is_utc = input.clock == Clock::utc;
  return std::string(of(
      {is_utc ? "CAST(epoch_us({0}) AS DOUBLE)" : "CAST(epoch_us(CAST({0} AS TIMESTAMP)) AS DOUBLE)",
       is_utc ? "(extract(epoch FROM {0}) * 1e6)::float8" : "(extract(epoch FROM {0}::timestamp) * 1e6)::float8",
       "(round((julianday({0}) - 2440587.5) * 864e5) * 1e3)",
       is_utc
           ? "double(unix_micros(timestamp({0})))"
           : "double(timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', CAST({0} AS TIMESTAMP_NTZ)))"}));
}

std::string_view SqlSpelling::time_form(Clock clock) const {
  if (clock == Clock::time_of_day)
    return of({"CAST(make_timestamp(CAST({0} AS BIGINT)) AS TIME)", "(TIME '00:00' + {0} * INTERVAL '1 microsecond')",
               "strftime('%H:%M:%f', {0} / 1e6, 'unixepoch')",
               "date_format(timestampadd(MICROSECOND, bigint({0}), TIMESTAMP_NTZ '1970-01-01 00:00:00'), "
               "'HH:mm:ss.SSSSSS')"});
  if (clock == Clock::utc)
    return of({"timezone('UTC', make_timestamp(CAST({0} AS BIGINT)))",
               "(TIMESTAMPTZ 'epoch' + {0} * INTERVAL '1 microsecond')",
               "strftime('%Y-%m-%d %H:%M:%fZ', {0} / 1e6, 'unixepoch')", "timestamp_micros(bigint({0}))"});
  return of({"make_timestamp(CAST({0} AS BIGINT))", "(TIMESTAMP 'epoch' + {0} * INTERVAL '1 microsecond')",
             "strftime('%Y-%m-%d %H:%M:%f', {0} / 1e6, 'unixepoch')",
             "timestampadd(MICROSECOND, bigint({0}), TIMESTAMP_NTZ '1970-01-01 00:00:00')"});
}

std::string_view SqlSpelling::calendar_form(DatePart part) const {
  if (part == DatePart::day_of_year) return of({"doy", "doy", "%j", "doy"});
  return dialect_ != SqlDialect::sqlite ? name_of(part)
         : part == DatePart::year       ? "%Y"
         : part == DatePart::month      ? "%m"
                                        : "%d";
}

// DuckDB has RE2 itself. Java's patterns mean the same, but for a few forms. PostgreSQL's prefer other matches.
std::string SqlSpelling::search_form(const Term& term) const {
  const auto& [pattern, group] = std::get<Term::Search>(term.detail);
  const bool differs =
      std::ranges::any_of(std::array{"\\p", "\\P", "(?P", "[:", "[[", "&&", "\\C", "(?U", "(?i", "\\b", "\\B"},
                          [&own = pattern](const char* form) { return own.find(form) != std::string::npos; });
  if (dialect_ != SqlDialect::duckdb && (dialect_ != SqlDialect::spark || differs)) return {};
  if (term.op == Op::regexp_extract) return fmt::format("regexp_extract({{0}}, {}, {})", in_form(text(pattern)), group);
  return fmt::format("{}({{0}}, {})", of({"regexp_matches", "", "", "regexp_like"}), in_form(text(pattern)));
}

std::string SqlSpelling::extreme_form(Op op, const std::vector<std::string>& slots) const {
  const std::string all = fmt::format("{}", fmt::join(slots, ", "));
  if (dialect_ != SqlDialect::sqlite) return fmt::format("{}({})", name_of(op), all);
  std::vector<std::string> known(slots.size());
  std::ranges::transform(slots, known.begin(),
                         [&](const std::string& slot) { return fmt::format("coalesce({}, {})", slot, all); });
  return fmt::format("{}({})", op == Op::least ? "min" : "max", fmt::join(known, ", "));
}

std::string SqlSpelling::form(const Term& term, const Program& program) const {
  const auto all = [&](std::array<std::string_view, 4> forms) { return std::string(of(forms)); };
  const auto detail = [&](std::size_t i) { return &program.terms[term.operands[i]].detail; };
  switch (term.op) {
    case Op::subtract:
      return "({0} - {1})";
    case Op::multiply:
      return "({0} * {1})";
    case Op::divide:
      return "({0} / {1})";
    case Op::equal:
      return "({0} = {1})";
    case Op::less:
      return fmt::format("({{0}} < {{1}}{})", program.terms[term.operands[0]].type == ExprType::text ? by_bytes() : "");
    case Op::logical_not:
      return "(NOT {0})";
    case Op::is_gap:
      return "({0} IS NULL)";
    case Op::coalesce:
    case Op::pow:
      return fmt::format("{}({{0}}, {{1}})", name_of(term.op));
    case Op::abs:
    case Op::cos:
    case Op::exp:
    case Op::length:
    case Op::ln:
    case Op::log10:
    case Op::lower:
    case Op::sin:
    case Op::sqrt:
    case Op::upper:
      return term.op == Op::length ? fmt::format(fmt::runtime(real_form()), "length({0})")
                                   : fmt::format("{}({{0}})", name_of(term.op));
    case Op::floor:  // Spark's gives an integer, which may overflow.
      return all({"floor({0})", "floor({0})", "floor({0})", "if(abs({0}) < 9e15, double(floor({0})), {0})"});
    case Op::modulo: {
      const auto* divisor = std::get_if<double>(detail(1));
      const bool is_whole = divisor != nullptr && *divisor == std::floor(*divisor);
      return all({"({0} % {1})", is_whole ? "({0} - {1} * trunc({0} / {1}))" : "", "mod({0}, {1})", "({0} % {1})"});
    }
    case Op::date_part:
      return fmt::format(fmt::runtime(of({"CAST(extract({} FROM DATE '1970-01-01' + CAST({{0}} AS INTEGER)) AS DOUBLE)",
                                          "extract({} FROM DATE '1970-01-01' + {{0}}::integer)::float8",
                                          "CAST(strftime('{}', {{0}} * 86400, 'unixepoch') AS REAL)",
                                          "double(extract({} FROM date_from_unix_date(int({{0}}))))"})),
                         calendar_form(std::get<DatePart>(term.detail)));
    case Op::to_text:
      return fmt::format(
          "CASE WHEN {{0}} = floor({{0}}) AND abs({{0}}) < 1e16 THEN CAST(CAST({{0}} AS BIGINT) AS {0}) ELSE "
          "CAST({{0}} AS {0}) END",
          of({"VARCHAR", "text", "TEXT", "STRING"}));
    case Op::to_number: {
      if (dialect_ == SqlDialect::sqlite)
        return "CASE WHEN CAST({0} AS REAL) = {0} AND abs(CAST({0} AS REAL)) < 9e999 THEN CAST({0} AS REAL) END";
      const std::string pattern = in_form(text(R"(^\s*[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,2})?\s*$)"));
      return fmt::format(fmt::runtime(of({"CASE WHEN regexp_matches({{0}}, {}) THEN TRY_CAST({{0}} AS DOUBLE) END",
                                          "CASE WHEN {{0}} ~ {} THEN {{0}}::float8 END", "",
                                          "CASE WHEN regexp_like({{0}}, {}) THEN try_cast({{0}} AS DOUBLE) END"})),
                         pattern);
    }
    case Op::contains:
      return all({"contains({0}, {1})", "(strpos({0}, {1}) > 0)", "(instr({0}, {1}) > 0)", "contains({0}, {1})"});
    case Op::starts_with:
      return all({"starts_with({0}, {1})", "starts_with({0}, {1})", "(instr({0}, {1}) = 1)", "startswith({0}, {1})"});
    case Op::ends_with:
      return all({"ends_with({0}, {1})", "(right({0}, length({1})) = {1})",
                  "(substr({0}, length({0}) + 1 - length({1})) = {1})", "endswith({0}, {1})"});
    case Op::concat:
      return "({0} || {1})";
    case Op::trim:
      return fmt::format(fmt::runtime(of({"trim({{0}})", "btrim({{0}}, {})", "trim({{0}}, {})", "btrim({{0}}, {})"})),
                         text(kSpaces));
    case Op::replace:
      return "replace({0}, {1}, {2})";
    case Op::substring:
      return "substr({0}, CAST({1} AS INTEGER), CAST({2} AS INTEGER))";
    case Op::split_part: {
      const auto* separator = std::get_if<std::string>(detail(1));
      const auto* place = std::get_if<double>(detail(2));
      const bool is_plain = separator != nullptr && !separator->empty() && place != nullptr && *place != 0 &&
                            *place == std::floor(*place);
      return is_plain && dialect_ != SqlDialect::sqlite
                 ? "CASE WHEN {0} IS NOT NULL THEN split_part({0}, {1}, CAST({2} AS INTEGER)) END"
                 : "";
    }
    case Op::regexp_matches:
    case Op::regexp_extract:
      return search_form(term);
    default:
      return {};
  }
}

}  // namespace tamis
