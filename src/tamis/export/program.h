// A recipe as a graph of a few plain operations, which SQL and ONNX both have. Times are microseconds from 1970.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tamis/expr/expression.h"
#include "tamis/recipe/recipe.h"

namespace tamis {

// What a target can do. The rest is spelt out in what it can.
struct Abilities {
  bool is_for_people = true;  // It is written to be read, and not only to run.
  bool cases_beyond_ascii = true;
  bool calendar = true;
  bool deviation = true;  // Over a window.
};

std::string_view name_of(Op op);

struct Term {
  struct Input {
    std::string name;
    Kind kind = Kind::number;
    Clock clock = Clock::date;
    bool is_copied = false;  // It keeps its own type, and is only an output.
  };
  // The value for the first operand among `keys`, and otherwise the second operand. Keys rise.
  struct Table {
    std::variant<std::vector<double>, std::vector<std::string>> keys;
    std::vector<std::size_t> values;  // Constant terms.
  };
  // The value at the number of edges that are at most the operand.
  struct Intervals {
    std::vector<double> edges;
    std::vector<std::size_t> values;
  };
  // An aggregate of the first operand. Any second orders the rows, and the others part them. The frame reaches back
  // from `furthest`, or from the start, to `nearest`.
  struct Frame {
    enum class Function : std::uint8_t { mean, sd, min, max, sum, count, last, rank, list };
    Function function = Function::mean;
    bool is_ordered = true;
    std::optional<double> furthest;
    double nearest = 0;
  };
  // Of a window's `list`, about its mean, which is the second operand.
  struct Deviation {};
  struct Search {
    std::string pattern;
    std::size_t group = 0;
  };

  // `less` and `equal` also take text. `date_part` takes whole days, and gives a year, month, day or day of the year.
  Op op = Op::constant;
  ExprType type = ExprType::number;
  std::vector<std::size_t> operands;  // Earlier terms.
  // A constant is a number, a text, or for a gap nothing.
  std::variant<std::monostate, double, std::string, Input, Table, Intervals, Frame, Deviation, Search, DatePart> detail;
  std::string step;  // The first that needs it.
};

struct Program {
  struct Output {
    Slot slot;
    std::size_t term = 0;
  };

  std::vector<Term> terms;  // Some may be unused.
  std::vector<Output> outputs;

  // For each term, whether an output needs it.
  std::vector<bool> live() const;
  std::string to_json() const;
};

// A step that no target can express is an error that names it.
Program program_of(const Recipe& recipe, const Abilities& abilities);

}  // namespace tamis
