#include "tamis/steps/construct/formulas.h"

#include <algorithm>

#include "tamis/base/words.h"

namespace tamis {

FormulaScope::FormulaScope(const Layout& layout, const Training& training)
    : names_(names_of(layout)), columns_(column_expressions(layout)), index_(names_), training_(&training) {}

FormulaScope::Bound FormulaScope::bind(const Formula& formula) const {
  Bound bound;
  bound.expression = formula.expression([&](const std::string& name) {
    if (!index_.find(name) && NameIndex(training_->names).find(name))
      fail("{} is the target, the weights or a dropped column, which a formula cannot use", in_quotes(name));
    const std::size_t j = find_column(name, index_, names_);
    if (std::ranges::count(bound.inputs, names_[j]) == 0) bound.inputs.push_back(names_[j]);
    return columns_[j];
  });
  return bound;
}

bool FormulaScope::has(const std::string& name) const {
  return index_.find_exactly(name) || std::ranges::count(training_->names, name) > 0;
}

void FormulaScope::check_is_new(const std::string& name) const {
  if (has(name)) fail("there is a column {} already. Give the formula another name", in_quotes(name));
}

void FormulaScope::add(const std::string& name, ExprType type) {
  columns_.push_back(expr::column(names_.size(), type));
  names_.push_back(name);
  index_ = NameIndex(names_);
}

AddedColumn load_formula(const Options& /*options*/, JsonReader& entry) {
  const std::vector<std::string> inputs = entry.texts("inputs");
  const auto make = [formula = Formula(entry.text("formula")), inputs](std::span<const Expr> columns) {
    return formula.expression([&](const std::string& name) { return columns[find_column(name, inputs)]; });
  };
  return {inputs, make, true};
}

Traits formula_traits(const Options& options) {
  Traits traits;
  for (const std::string& text : options.texts("formulas")) {
    const Formula formula(text);
    traits.makes.push_back(formula.name());
    const std::vector<std::string> instants = formula.instants();
    traits.reads_calendar |= instants.size() < formula.names().size();
    std::ranges::copy(instants, std::back_inserter(traits.reads));
  }
  return traits;
}

}  // namespace tamis
