// Adds the columns that a search finds.
#include <algorithm>

#include <nlohmann/json.hpp>

#include "tamis/base/random.h"
#include "tamis/base/words.h"
#include "tamis/expr/evaluator.h"
#include "tamis/expr/formula/sql_types.h"
#include "tamis/infer/level_index.h"
#include "tamis/infer/personal.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/construct/feature_search.h"
#include "tamis/steps/core/choice.h"
#include "tamis/steps/core/footprint.h"
#include "tamis/steps/core/row_sample.h"
#include "tamis/steps/core/sample_cost.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::size_t kMostRows = 10'000;
constexpr std::size_t kMostCells = 400'000;
constexpr std::size_t kSearchedRows = 5000;  // The rest serve only the means.
constexpr std::size_t kSearchColumns = 600;  // What the search holds besides the sample, as columns of its rows.

constexpr std::string_view kOtherLevel = "(other)";

RowSample sample_for(const Setup& setup) {
  std::vector<std::size_t> positions = positions_where(setup.input, &Slot::is_modelled);
  const Training& training = setup.training;
  const std::size_t rows = selection_cost(positions.size() + kSearchColumns / 4, 0, "auto")
                               .rows_within(training.sample_memory,
                                            std::clamp(kMostCells / (positions.size() + 1), kSearchedRows, kMostRows));
  return {training, std::move(positions),
          std::min(rows, std::max<std::size_t>(1000, 5 * kMostCells / (setup.input.size() + 1))),
          mix(training.seed, kSearchedRows)};
}

// A new cell takes the spelling of the level that it matches, as it does for an encoding.
void respell_inputs(const Json& spellings, AddedColumn& column) {
  std::vector<ExprNode::Lookup> lookups(column.inputs.size());
  JsonReader reader(spellings);
  for (std::size_t i = 0; i < lookups.size(); ++i) {
    if (!reader.has(column.inputs[i])) continue;
    const std::vector<std::string> levels = reader.texts(column.inputs[i]);
    std::vector<std::string_view> names = {kOtherLevel};
    for (const std::string& level : levels) names.push_back(level.empty() ? std::string_view() : level);
    lookups[i] = {std::make_shared<LevelIndex>(levels), to_levels(own_texts(names))};
  }
  reader.finish();
  column.make = [make = column.make, lookups](std::span<const Expr> given) {
    std::vector<Expr> inputs(given.begin(), given.end());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (lookups[i].index) inputs[i] = expr::lookup(inputs[i], lookups[i].index, lookups[i].values);
    }
    return make(inputs);
  };
}

// A level with one row would put that row in the recipe.
std::vector<std::string> repeated_levels(const Column& cells) {
  LevelCounts counts;
  add_level_counts(std::get<Levels>(cells), counts);
  std::vector<std::string> levels;
  for (const auto& [level, count] : counts) {
    if (count > 1 && without_personal(level) == level) levels.push_back(level);
  }
  return levels;
}

AddedColumn load_constructed(const Options& options, JsonReader& entry) {
  AddedColumn column = load_formula(options, entry);
  column.counts_gaps = false;
  column.role = Role::part;
  if (entry.has("spellings")) respell_inputs(entry.any("spellings"), column);
  column.is_hidden = entry.has("hidden") && entry.flag("hidden");
  if (entry.has("means")) {
    column.levels = std::make_shared<LevelIndex>(entry.texts("levels"), GapWords::none);
    column.means = std::make_shared<CrossFittedValues>(entry.numbers("means"), entry.number("prior"));
    if (column.means->values().size() != column.levels->levels().size()) fail("there must be a mean for each level");
    return column;
  }
  column.make = [make = column.make, low = expr::number(entry.number("low")),
                 high = expr::number(entry.number("high"))](std::span<const Expr> inputs) {
    Expr x = make(inputs);
    if (x->type != ExprType::number) x = sql::cast(x, "double");
    const std::array cases = {std::pair(expr::less(x, low), low), std::pair(expr::less(high, x), high)};
    return expr::choice(cases, x);
  };
  return column;
}

// One pass gathers a sample of the rows.
class ConstructLearner final : public SampleLearner<ConstructLearner> {
 public:
  explicit ConstructLearner(const Setup& setup)
      : SampleLearner(sample_for(setup)),
        setup_(&setup),
        chosen_(chosen_columns(setup, [](const Options&, const Slot& slot) { return suits_if(slot.is_modelled()); })) {}

  std::unique_ptr<Step> finish(Findings& findings) override {
    const Options& options = setup_->options;
    const Batch rows = sample_.release(setup_->input, setup_->job);
    const std::vector<std::string>& struck = options.texts("strike");
    FeatureSearch search{
        {}, options.texts("formulas"), {struck.begin(), struck.end()}, options.text("models") == "any"};
    Layout layout;
    for (const std::size_t j : sample_.positions()) {
      layout.push_back(setup_->input[j]);
      search.is_usable.push_back(std::ranges::binary_search(chosen_, j));
    }
    const std::vector<std::string> names = names_of(setup_->input);
    FormulaScope scope(layout, setup_->training);
    Json entries = Json::array();
    Archive for_training;
    for (const MadeFeature& made :
         search_features(search, layout, {names.begin(), names.end()},
                         slice(rows, 0, std::min(rows.rows, kSearchedRows)), setup_->training, setup_->job)) {
      const auto [expression, inputs] = scope.bind(Formula(made.text()));
      scope.add(made.name, ExprType::number);
      Json& entry = entries.emplace_back(Json{{"name", made.name}, {"formula", made.text()}, {"inputs", inputs}});
      for (std::size_t j = 0; j < layout.size() && entries.size() > search.pinned.size(); ++j) {
        if (layout[j].kind == Kind::category && std::ranges::count(inputs, layout[j].name) > 0)
          entry["spellings"][layout[j].name] = repeated_levels(take(rows.columns[j], sample_.even_rows(rows)));
      }
      if (made.is_hidden) entry["hidden"] = true;
      made.is_mean ? add_means(expression, rows, entry, for_training)
                   : entry.update({{"low", made.low}, {"high", made.high}});
      findings.push_back({.topic = Topic::constructed,
                          .column = made.name,
                          .text = (made.is_mean ? "the mean target for each " : "") + made.formula,
                          .value = made.gain,
                          .cause = made.text()});
    }
    std::unique_ptr<Step> step = make_added_columns(options, entries, load_constructed);
    Archive saved(for_training.bytes());
    step->serialise_for_training(saved);
    return step;
  }

 private:
  void add_means(const Expr& key, const Batch& rows, Json& entry, Archive& for_training) const {
    const Levels cells = to_levels(Evaluator({&key, 1})(rows.columns, rows.rows)[0]);
    const std::vector<std::string> levels = repeated_levels(take(cells, sample_.even_rows(rows)));
    CellCounter unseen;
    CrossFittedValues means = CrossFittedValues::means_of(LevelIndex(levels, GapWords::none).look_up(cells, unseen),
                                                          levels.size(), rows, setup_->training);
    entry.update({{"levels", levels}, {"means", means.values()}, {"prior", means.unseen()}});
    means.serialise_for_training(for_training);
  }

  const Setup* setup_;
  std::vector<std::size_t> chosen_;
};

}  // namespace

StepType construct_step() {
  const std::vector<std::string> none;
  return {
      .name = "construct",
      .summary = "Searches for ratios, products, ramps and other columns that help a model.",
      .options =
          {
              {"models", "any", "What the columns must help.", {"any", "trees"}},
              {"formulas", none, "Columns to make and keep whatever they gain. Text becomes its mean target."},
              {"strike", none, "The names of columns that it must not make."},
          },
      .learn = [](const Setup& setup) -> std::unique_ptr<Learner> { return std::make_unique<ConstructLearner>(setup); },
      .load = load_added_columns<load_constructed>,
      .check = [](const Options& options) { formula_traits(options); },
      .traits =
          [](const Options& options) {
            Traits traits = formula_traits(options);
            traits.target = TargetUse::required;
            traits.pins = true;
            return traits;
          },
      .estimate = [](const Options&, const Training& training,
                     Footprint& footprint) { footprint.may_cross_fit |= training.classes <= 2; },
  };
}

}  // namespace tamis
