// Keeps the features that say something about the target.
#include <algorithm>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/base/random.h"
#include "tamis/base/words.h"
#include "tamis/models/validation/sample.h"
#include "tamis/select/methods.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/added_columns.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/dataset.h"
#include "tamis/steps/core/footprint.h"
#include "tamis/steps/core/row_sample.h"
#include "tamis/steps/core/sample_cost.h"

namespace tamis {
namespace {

constexpr std::size_t kMostRows = 50'000;

SelectOptions select_options(const Options& options) {
  SelectOptions result{.method = options.text("method"), .model = options.text("model")};
  if (options.is_number("count")) result.count = static_cast<std::size_t>(options.number("count"));
  if (options.is_number("threshold")) result.threshold = options.number("threshold");
  return result;
}

std::size_t usual_rows(const Training& training, std::size_t width) {
  return std::min(training.rows(), training.sample_rows(width, 1, kMostRows));
}

std::size_t affordable_rows(const Setup& setup, std::size_t width) {
  const Training& training = setup.training;
  return selection_cost(width, training.classes, setup.options.text("method"))
      .rows_within(training.sample_memory, training.sample_rows(width, 1, kMostRows));
}

// Categories are left to an encoding step, unless they are asked for.
RowSample sample_for(const Setup& setup) {
  std::vector<std::size_t> positions = chosen_columns(setup, [](const Options& options, const Slot& slot) {
    if (is_constructed(slot) && options.text("method") == "auto" && !options.is_number("count")) return Suits::if_named;
    return suits_if(slot.kind == Kind::number ||
                    (slot.kind == Kind::category && std::ranges::count(options.texts("kinds"), "category") > 0));
  });
  const std::size_t rows = affordable_rows(setup, positions.size());
  return {setup.training, std::move(positions), rows, mix(setup.training.seed, kMostRows)};
}

// One pass gathers a sample of the rows.
class SelectLearner final : public SampleLearner<SelectLearner> {
 public:
  explicit SelectLearner(const Setup& setup) : SampleLearner(sample_for(setup)), setup_(&setup) {}

  std::unique_ptr<Step> finish(Findings& findings) override {
    const Batch rows = sample_.release(setup_->input, setup_->job);
    const std::vector<std::size_t>& positions = sample_.positions();
    if (affordable_rows(*setup_, positions.size()) < usual_rows(setup_->training, positions.size()))
      findings.push_back(
          {.topic = Topic::note,
           .text = compose("selection saw only {}, to stay within {}. With more, it would find fainter effects",
                           counted(rows.rows, "row"), hint("memory"))});
    std::vector<DatasetColumn> columns;
    for (std::size_t j = 0; j < positions.size(); ++j)
      columns.push_back(dataset_column(setup_->input[positions[j]], rows.columns[j]));
    const ModelDataset data(std::move(columns), rows.rows);
    const std::vector<bool> kept = choose_features(data, rows, findings);
    std::vector<NamedRule> removals;
    for (std::size_t j = 0; j < positions.size(); ++j) {
      if (!kept[data.x.group_of[j]]) removals.push_back({setup_->input[positions[j]].name, make_removal()});
    }
    return std::make_unique<RuleStep>(std::move(removals), Options());
  }

 private:
  std::vector<bool> choose_features(const ModelDataset& prepared, const Batch& rows, Findings& findings) const {
    const std::vector<std::string>& features = prepared.features;
    if (features.empty()) return {};
    const Training& training = setup_->training;
    const SelectOptions options = select_options(setup_->options);
    // The test against shadows was tuned on one-hot columns. The other methods take a category whole.
    const ModelDataset data = options.method == "auto" ? prepared : prepared.with_indicators_joined();
    const GroupedMatrix& x = data.x;
    const Buffer<std::uint64_t> blocks = Buffer<std::uint64_t>::generate(rows.rows, [&](std::size_t row) {
      return rows.blocks.empty() ? rows.keys[row] : rows.blocks[row] / (training.folds() / kCrossFits);
    });
    const Selection selection = select_groups(
        {&x, {rows.target, training.classes}, training.seed, setup_->job, blocks, training.blocks_are_periods},
        features, options);
    if (!selection.note.empty())
      findings.push_back({.topic = options.method == "auto" ? Topic::warning : Topic::note, .text = selection.note});
    for (std::size_t i = 0; i < selection.steps.size(); ++i)
      findings.push_back({Topic::searched,
                          features[selection.steps[i].group],
                          i + 1,
                          selection.reasons[selection.steps[i].group],
                          {},
                          selection.steps[i].score});
    std::vector<std::size_t> places(x.groups);
    std::size_t count = 0;
    for (const std::size_t group : selection.selected) places[group] = ++count;
    double total = 0;
    for (const double score : selection.scores) total += std::max(0.0, score);
    std::vector<bool> kept(x.groups);
    for (std::size_t group = 0; group < x.groups; ++group) {
      // A model needs some column, so a method that finds none removes none.
      const bool is_spared =
          places[group] == 0 && (training.keep.contains(features[group]) || selection.selected.empty());
      if (is_spared) places[group] = ++count;
      kept[group] = places[group] > 0;
      findings.push_back({kept[group] ? Topic::selected : Topic::rejected, features[group], places[group],
                          !is_spared                   ? selection.reasons[group]
                          : selection.selected.empty() ? "kept, since no column passed"
                                                       : "kept by request",
                          kept[group] ? std::nullopt : std::optional(hint("keep", features[group])),
                          total > 0 ? std::max(0.0, selection.scores[group]) / total : 0});
      if (!kept[group]) findings.back().cause = selection.causes[group];
      if (!selection.evidence.empty())
        findings.push_back({.topic = Topic::evidence, .column = features[group], .text = selection.evidence[group]});
    }
    if (selection.selected.empty())
      findings.push_back({.topic = Topic::warning, .text = "no column passed, so selection kept every column"});
    return kept;
  }

  const Setup* setup_;
};

Traits select_traits(const Options& options) {
  const std::string& method = options.text("method");
  const auto ranking = std::ranges::find(ranking_methods(), method, &RankingMethod::name);
  const bool needs_classes =
      options.text("model") == "logistic" || (ranking != ranking_methods().end() && ranking->needs_classes);
  return {.target = needs_classes             ? TargetUse::requires_classes
                    : method == "correlation" ? TargetUse::optional
                                              : TargetUse::required,
          .selects = true};
}

void estimate_select(const Options& options, const Training& training, Footprint& footprint) {
  const auto width = static_cast<std::size_t>(footprint.columns());
  const std::size_t rows = std::min(training.rows(), fewest_sample_rows(training.classes));
  footprint.add_need(
      {selection_cost(width, training.classes, options.text("method")).bytes(rows),
       fmt::format("selecting among about {}{}", counted(width, "prepared column"), for_classes(training)),
       compose("{} some columns", hint("drop"))});
}

}  // namespace

StepType select_step() {
  const auto all_but = [](std::initializer_list<std::string_view> others) {
    std::vector<std::string> methods = selection_methods();
    std::erase_if(methods, [&](const std::string& method) { return std::ranges::count(others, method) > 0; });
    return methods;
  };
  return {
      .name = "select",
      .summary = "Keeps the columns that say something about the target.",
      .options =
          {
              {"method", "auto", "\"auto\" tests each against shuffled copies, in forests and the Lasso.",
               selection_methods()},
              {.name = "count",
               .default_value = "auto",
               .help = "How many columns to keep.",
               .choices = {"auto"},
               .methods = all_but({"correlation"}),
               .min = 1,
               .max = 1e9,
               .whole = true,
               .number_or_text = true},
              {.name = "threshold",
               .default_value = "auto",
               .help = "A ranking's least score, a search's tolerance, stability's least share, or the filter's |r|.",
               .choices = {"auto"},
               .methods = all_but({"auto", "mrmr"}),
               .number_or_text = true},
              {"model", "linear", "What a search fits.", {"linear", "logistic", "forest"}, {"forward", "backward"}},
          },
      .learn = [](const Setup& setup) -> std::unique_ptr<Learner> { return std::make_unique<SelectLearner>(setup); },
      .load = load_rules<load_removal>,
      .traits = select_traits,
      .estimate = estimate_select,
  };
}

}  // namespace tamis
