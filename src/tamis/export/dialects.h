// How each engine spells things.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "tamis/export/program.h"

namespace tamis {

enum class SqlDialect : std::uint8_t { duckdb, postgres, sqlite, spark };
inline constexpr std::array<std::string_view, 4> kSqlDialectNames = {"duckdb", "postgres", "sqlite", "spark"};

// Forms have {0}, {1} and so on for their operands.
class SqlSpelling {
 public:
  explicit SqlSpelling(SqlDialect dialect) : dialect_(dialect) {}

  std::string_view engine() const { return of({"DuckDB", "PostgreSQL", "SQLite", "Spark SQL"}); }
  Abilities abilities() const {
    return {.cases_beyond_ascii = dialect_ != SqlDialect::sqlite, .deviation = dialect_ != SqlDialect::sqlite};
  }
  // In one SELECT.
  std::size_t most_columns() const;
  std::size_t longest_name() const { return dialect_ == SqlDialect::postgres ? 63 : std::string::npos; }
  // Keeps an engine from writing a column's expression out again wherever it is used.
  std::string_view fence() const { return of({"", " OFFSET 0", " LIMIT -1 OFFSET 0", ""}); }
  // Makes the text before it compare by its bytes.
  std::string_view by_bytes() const { return of({"", " COLLATE \"C\"", "", ""}); }

  // Of a value and a list. DuckDB would make a join of a long IN, which reorders the rows.
  std::string_view membership_form(std::size_t count) const {
    return count == 1 ? "{0} = {1}" : count > 4 && dialect_ == SqlDialect::duckdb ? "{0} IN [{1}]" : "{0} IN ({1})";
  }

  std::string name(std::string_view text) const;
  std::string text(std::string_view text) const;
  std::string number(double value) const;
  std::string gap(ExprType type) const;

  // Of the table's column.
  std::string input_form(const Term::Input& input, bool keeps_blanks) const;
  std::string_view time_form(Clock clock) const;
  // Of an integer.
  std::string_view real_form() const {
    return of({"CAST({0} AS DOUBLE)", "({0})::float8", "CAST({0} AS REAL)", "CAST({0} AS DOUBLE)"});
  }
  // Of `least` or `greatest`, which skip gaps.
  std::string extreme_form(Op op, const std::vector<std::string>& slots) const;
  // For a term of a fixed number of operands. Empty if the engine lacks it, or would give other values.
  std::string form(const Term& term, const Program& program) const;

 private:
  std::string_view of(std::array<std::string_view, 4> forms) const { return forms[static_cast<std::size_t>(dialect_)]; }
  std::string search_form(const Term& term) const;
  std::string_view calendar_form(DatePart part) const;

  SqlDialect dialect_;
};

}  // namespace tamis
