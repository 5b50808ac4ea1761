// A fitted step. learner.h says how one is fitted, and step_type.h how one is declared.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "tamis/base/archive.h"
#include "tamis/base/findings.h"
#include "tamis/base/job.h"
#include "tamis/base/json.h"
#include "tamis/expr/expression.h"
#include "tamis/infer/convert.h"
#include "tamis/steps/core/layout.h"
#include "tamis/table/batch.h"

namespace tamis {

enum class RowMode : std::uint8_t {
  new_rows,
  training,  // The rows that the step was fitted on, with their keys. What it learned from the target is cross-fitted.
};

// Samples of some columns of numbers, by their names, which say roughly where the quantiles lie.
using Pilots = std::map<std::string, Reals>;

class Window;
struct WindowCarry;

struct ApplyContext {
  RowMode mode = RowMode::new_rows;
  std::span<CellCounter> changes;      // One for each of the step's `counters()`.
  const WindowCarry* carry = nullptr;  // For a window, unless the batch is the whole table.
  const Job* job = nullptr;            // If the batch is the only one.
  std::size_t uncounted_rows = 0;      // For a window: the first rows are history, whose changes do not count.
};

// The side of a step that drops training rows, before it is applied to the rest. New rows are never dropped.
class RowFilter {
 public:
  virtual ~RowFilter() = default;

  // For people: "with an outlier".
  virtual std::string which_rows() const = 0;
  virtual void mark_rows(const Batch& batch, std::span<std::uint8_t> dropped) const = 0;
};

// After `bind` it does not change, and any number of threads may apply it.
class Step {
 public:
  Step() = default;
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step() = default;

  // Finds its columns in `input`, and returns the layout after the step. A column that is absent, or of the wrong kind,
  // is an error.
  virtual Layout bind(const Layout& input) = 0;

  // The result for a row depends on that row alone, unless the step has a window.
  virtual void apply(Batch& batch, const ApplyContext& context) const = 0;

  // What `apply` gives new rows: an expression for each output, from one for each input.
  virtual std::vector<Expr> lower(std::span<const Expr> inputs) const = 0;

  // Changes them about as it changes their columns.
  virtual void apply_to_pilots(Pilots& /*pilots*/) const {}

  // From its output back to its input. It is an error if the step has no inverse.
  virtual void invert(Batch& batch) const;

  // Pruning goes backwards through a chain and then forwards. First each step turns the names of its live outputs into
  // those of the inputs that they need.
  virtual NameSet inputs_for(const NameSet& live) const = 0;
  // Then it forgets the columns that are no longer in `input`, and may forget outputs that are not live. It returns
  // false if that leaves it nothing to do, and is bound again otherwise.
  virtual bool prune(const Layout& input, const NameSet& live) = 0;

  // Null for most steps.
  virtual const Window* window() const { return nullptr; }
  virtual const RowFilter* row_filter() const { return nullptr; }

  // How many counts of changed cells it keeps, and what those, summed over some new rows, say about them.
  virtual std::size_t counters() const { return 0; }
  virtual void describe(std::span<const CellCounter> /*changes*/, std::size_t /*rows*/, Findings& /*findings*/) const {}

  // Adds everything that it learned to a JSON object.
  virtual void save(Json& entry) const = 0;
  // What it holds for training rows alone, which is not saved.
  virtual void serialise_for_training(Archive& /*archive*/) {}
};

// An expression for each column of a batch.
inline std::vector<Expr> column_expressions(const Layout& layout) {
  std::vector<Expr> columns;
  columns.reserve(layout.size());
  for (const Slot& slot : layout) columns.push_back(expr::column(columns.size(), expr_type_of(slot.kind)));
  return columns;
}

inline KeyExprs key_expressions(const KeyColumns& keys, std::span<const Expr> inputs) {
  const auto at = [&](std::optional<std::size_t> position) { return position ? inputs[*position] : nullptr; };
  return {at(keys.time), at(keys.group), at(keys.time_of_day)};
}

inline void Step::invert(Batch& /*batch*/) const { fail("it has no inverse"); }

}  // namespace tamis
