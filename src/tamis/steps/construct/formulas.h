// What the steps that hold formulas share.
#pragma once

#include <string>
#include <vector>

#include "tamis/expr/formula/formula.h"
#include "tamis/infer/names.h"
#include "tamis/steps/core/added_columns.h"
#include "tamis/steps/core/step_type.h"

namespace tamis {

// The columns that formulas may name, by their positions.
class FormulaScope {
 public:
  FormulaScope(const Layout& layout, const Training& training);

  struct Bound {
    Expr expression;
    std::vector<std::string> inputs;
  };
  Bound bind(const Formula& formula) const;

  bool has(const std::string& name) const;
  void check_is_new(const std::string& name) const;
  void add(const std::string& name, ExprType type);

 private:
  std::vector<std::string> names_;
  std::vector<Expr> columns_;
  NameIndex index_;
  const Training* training_;
};

// From an entry's "formula" and "inputs".
AddedColumn load_formula(const Options& options, JsonReader& entry);
// What the option "formulas" makes and reads.
Traits formula_traits(const Options& options);

}  // namespace tamis
