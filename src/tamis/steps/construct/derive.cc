// Adds columns by formulas.
#include <algorithm>

#include <nlohmann/json.hpp>

#include "tamis/base/words.h"
#include "tamis/expr/formula/formula.h"
#include "tamis/infer/names.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/construct/formulas.h"
#include "tamis/steps/core/added_columns.h"
#include "tamis/steps/core/choice.h"
#include "tamis/steps/core/learner.h"

namespace tamis {
namespace {

// It needs no rows, and only matches each formula's names with the columns.
class DeriveLearner final : public RowlessLearner<DeriveLearner> {
 public:
  explicit DeriveLearner(const Setup& setup) : setup_(&setup) {}

  std::unique_ptr<Step> finish(Findings& /*findings*/) override {
    FormulaScope scope(setup_->input, setup_->training);
    Json entries = Json::array();
    for (const std::string& text : setup_->options.texts("formulas")) {
      const Formula formula(text);
      scope.check_is_new(formula.name());
      const auto [expression, inputs] = scope.bind(formula);
      scope.add(formula.name(), expression->type);
      entries.push_back({{"name", formula.name()}, {"formula", text}, {"inputs", inputs}});
    }
    return make_added_columns(setup_->options, entries, load_formula);
  }

 private:
  const Setup* setup_;
};

void check_derive(const Options& options) {
  if (formula_traits(options).makes.empty()) fail("derive needs formulas");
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
      .traits = formula_traits,
  };
}

}  // namespace tamis
