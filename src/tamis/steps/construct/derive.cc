// Adds columns by formulas.
#include <algorithm>

#include <nlohmann/json.hpp>

#include "tamis/base/words.h"
#include "tamis/expr/formula/formula.h"
#include "tamis/infer/names.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/added_columns.h"
#include "tamis/steps/core/choice.h"
#include "tamis/steps/core/learner.h"

namespace tamis {
namespace {

// The name is the formula's own.
AddedColumn load_formula(const Options& /*options*/, JsonReader& entry) {
  const std::vector<std::string> inputs = entry.texts("inputs");
  const auto make = [formula = Formula(entry.text("formula")), inputs](std::span<const Expr> columns) {
    return formula.expression([&](const std::string& name) { return columns[find_column(name, inputs)]; });
  };
  return {inputs, make, true};
}

// It needs no rows, and only matches each formula's names with the columns.
class DeriveLearner final : public Learner {
 public:
  explicit DeriveLearner(const Setup& setup) : setup_(&setup) {}

  std::unique_ptr<Learner> clone() const override { return std::make_unique<DeriveLearner>(*this); }
  bool wants_rows() const override { return false; }
  void update(const Batch& /*batch*/) override {}
  void merge(const Learner& /*later*/) override {}
  void serialise(Archive& /*archive*/) override {}

  std::unique_ptr<Step> finish(Findings& /*findings*/) override {
    std::vector<std::string> names = names_of(setup_->input);
    std::vector<Expr> columns = column_expressions(setup_->input);
    Json entries = Json::array();
    for (const std::string& text : setup_->options.texts("formulas")) {
      const Formula formula(text);
      if (std::ranges::count(names, formula.name()) + std::ranges::count(setup_->training.names, formula.name()) > 0)
        fail("there is a column {} already. Give the formula another name", in_quotes(formula.name()));
      const NameIndex index(names);
      std::vector<std::string> inputs;
      columns.push_back(formula.expression([&](const std::string& name) {
        if (!index.find(name) && NameIndex(setup_->training.names).find(name))
          fail("{} is the target, the weights or a dropped column, which a formula cannot use", in_quotes(name));
        const std::size_t j = find_column(name, index, names);
        if (std::ranges::count(inputs, names[j]) == 0) inputs.push_back(names[j]);
        return columns[j];
      }));
      names.push_back(formula.name());
      entries.push_back({{"name", formula.name()}, {"formula", text}, {"inputs", inputs}});
    }
    return make_added_columns(setup_->options, entries, load_formula);
  }

 private:
  const Setup* setup_;
};

std::vector<std::string> made_names(const Options& options) {
  std::vector<std::string> names;
  for (const std::string& text : options.texts("formulas")) names.push_back(Formula(text).name());
  return names;
}

void check_derive(const Options& options) {
  if (made_names(options).empty()) fail("derive needs formulas");
  if (names_columns(options) || !options.texts("except").empty())
    fail("derive takes the columns that its formulas name");
}

}  // namespace

StepType derive_step() {
  return {
      .name = "derive",
      .summary = "Adds a column for each formula.",
      .options = {{"formulas", std::vector<std::string>(),
                   "Each is name = an expression of SQL, and may use the earlier ones."}},
      .learn = [](const Setup& setup) -> std::unique_ptr<Learner> { return std::make_unique<DeriveLearner>(setup); },
      .load = load_added_columns<load_formula>,
      .check = check_derive,
      .traits = [](const Options& options) { return Traits{.makes = made_names(options)}; },
  };
}

}  // namespace tamis
