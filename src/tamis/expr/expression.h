// A typed formula that gives a value for each row. It has SQL's meaning, with a gap for NULL: an operation on a gap
// gives a gap unless it says otherwise, and so does arithmetic without a finite result.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "tamis/table/calendar.h"
#include "tamis/table/schema.h"

namespace tamis {

class LevelIndex;
class Pattern;
struct TermColumns;
struct WindowFunction;

enum class ExprType : std::uint8_t { number, truth, text, time, other };

ExprType expr_type_of(Kind kind);
Kind kind_of(ExprType type);

enum class Op : std::uint8_t {
  column,
  constant,
  add,
  subtract,
  multiply,
  divide,
  ln,
  floor,
  less,
  equal,
  either,
  both,
  is_gap,
  choice,
  coalesce,
  lookup,
  to_text,
  date_part,
  term_weight,
  yeo_johnson,
  quantile_level,
  probit,
  // These two are for exports. The evaluator sees one row, and refuses them.
  target,
  window,
  // From here on they mean what DuckDB's functions and operators do.
  logical_not,
  modulo,
  pow,
  least,
  greatest,
  abs,
  ceil,
  round,
  round_even,
  sqrt,
  exp,
  log10,
  sin,
  cos,
  // From here on they take text.
  to_number,
  compare,  // −1, 0 or 1, by code point.
  length,
  contains,
  starts_with,
  ends_with,
  regexp_matches,
  concat,
  lower,
  upper,
  trim,
  replace,
  substring,
  split_part,
  regexp_extract,
};

constexpr bool takes_text(Op op) { return op >= Op::to_number; }

// Of an operation that needs nothing besides its operands.
struct Signature {
  ExprType result = ExprType::number;
  std::vector<ExprType> operands;
  bool takes_more = false;  // Like the last.
};
Signature signature_of(Op op);

struct ExprNode;

// It never changes. Copies share their nodes, and a node that is used several times is evaluated once.
using Expr = std::shared_ptr<const ExprNode>;

struct ExprNode {
  struct Lookup {
    std::shared_ptr<const LevelIndex> index;
    Column values;
  };

  struct Term {
    std::shared_ptr<const TermColumns> terms;
    std::size_t position = 0;
  };

  Op op = Op::column;
  ExprType type = ExprType::number;
  std::vector<Expr> operands;
  // A column's position, a constant's one cell, or what the operation needs besides its operands.
  std::variant<std::monostate, std::size_t, Column, Lookup, DatePart, Term, std::shared_ptr<const Pattern>,
               std::shared_ptr<const WindowFunction>>
      detail;
  std::size_t depth = 1;
};

// What orders rows, and puts them in groups. Any of them may be null.
struct KeyExprs {
  Expr time;
  Expr group;
  Expr time_of_day;
};

// Each of these fails for an operand of the wrong type, or if the result would be nested more than kDeepest levels
// deep.
namespace expr {

inline constexpr std::size_t kDeepest = 500;

// The column at that position in a batch.
Expr column(std::size_t position, ExprType type);
// kGap gives a gap.
Expr number(double value);
Expr text(std::string_view value);
// `cell` is one time.
Expr time(Times cell);

// An operation that has a signature.
Expr call(Op op, std::vector<Expr> operands);
// From left to right.
Expr sum(std::vector<Expr> terms);
Expr subtract(Expr a, Expr b);
Expr multiply(Expr a, Expr b);
Expr divide(Expr a, Expr b);
Expr ln(Expr x);
Expr floor(Expr x);
// A number as a level is named.
Expr to_text(Expr x);

// Of numbers.
Expr less(Expr a, Expr b);
Expr equal(Expr a, Expr b);
// SQL's OR: true if either is, even beside a gap.
Expr either(Expr a, Expr b);
// SQL's AND: false if either is, even beside a gap.
Expr both(Expr a, Expr b);
Expr is_gap(Expr x);

// SQL's CASE: the value of the first pair whose condition is true. The values are all numbers, all text or all times.
Expr choice(std::span<const std::pair<Expr, Expr>> cases, Expr otherwise);
// 1 where the condition is true, and 0 where it is false or a gap.
Expr indicator(Expr condition);
// An indicator for each whole number below `count`.
std::vector<Expr> one_hot(const Expr& x, std::size_t count);
// The first that is not a gap.
Expr coalesce(Expr a, Expr b);

// The value for each cell's level, which is matched as the index does it. `values` holds reals or texts: one for a cell
// without a level, and then one for each level.
Expr lookup(Expr cells, std::shared_ptr<const LevelIndex> index, Column values);
Expr date_part(Expr time, DatePart part);
// As stats/power.h and stats/quantile_levels.h define them.
Expr yeo_johnson(Expr x, double power);
Expr quantile_level(Expr x, Reals quantiles);
Expr regexp_matches(Expr cells, const std::string& pattern);
// The text of a group of the first match, or of all of it for group 0. Without a match it is empty.
Expr regexp_extract(Expr cells, const std::string& pattern, std::size_t group);
// The number, or the index of the class.
Expr target();
// From the values of other rows.
Expr window(Expr values, const WindowFunction& function);
// A gap gives 0.
Expr term_weight(Expr cells, std::shared_ptr<const TermColumns> terms, std::size_t position);

}  // namespace expr

}  // namespace tamis
