// Keeps the features that say something about the target.
#include <algorithm>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/base/random.h"
#include "tamis/base/words.h"
#include "tamis/models/validation/sample.h"
#include "tamis/select/methods.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/dataset.h"
#include "tamis/steps/core/footprint.h"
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

// One pass gathers a sample of the rows.
class SelectLearner final : public Learner {
 public:
  explicit SelectLearner(const Setup& setup)
      : setup_(&setup),
        positions_(chosen_columns(
            setup, [](const Options&, const Slot& slot) { return suits_if(slot.kind == Kind::number); })),
        sampler_(setup.training.counts, affordable_rows(setup, positions_.size()), mix(setup.training.seed, kMostRows)),
        columns_(positions_.size() + 1) {}

  std::unique_ptr<Learner> clone() const override { return std::make_unique<SelectLearner>(*this); }
  bool wants_rows() const override { return true; }
  void serialise(Archive& archive) override { archive(columns_, keys_, blocks_); }

  void update(const Batch& batch) override {
    const std::vector<std::uint32_t> rows = sampler_.choose(batch);
    for (const std::uint32_t row : rows) {
      keys_.push_back(batch.keys[row]);
      blocks_.push_back((batch.blocks.empty() ? batch.keys : batch.blocks)[row]);
    }
    for (std::size_t j = 0; j < positions_.size() + (setup_->training.has_target ? 1 : 0); ++j) {
      const Reals values = j < positions_.size() ? to_reals(batch.columns[positions_[j]]) : batch.target;
      columns_[j].reserve(rows.size());
      for (const std::uint32_t row : rows) columns_[j].push_back(values[row]);
    }
  }

  void merge(const Learner& later) override {
    const auto& other = dynamic_cast<const SelectLearner&>(later);
    const auto& others = other.columns_;
    keys_.insert(keys_.end(), other.keys_.begin(), other.keys_.end());
    blocks_.insert(blocks_.end(), other.blocks_.begin(), other.blocks_.end());
    for (std::size_t j = 0; j < columns_.size(); ++j)
      columns_[j].insert(columns_[j].end(), others[j].begin(), others[j].end());
  }

  std::unique_ptr<Step> finish(Findings& findings) override {
    sort_rows();
    if (affordable_rows(*setup_, positions_.size()) < usual_rows(setup_->training, positions_.size()))
      findings.push_back(
          {.topic = Topic::note,
           .text = compose("selection saw only {}, to stay within {}. With more, it would find fainter effects",
                           counted(keys_.size(), "row"), hint("memory"))});
    std::vector<DatasetColumn> columns;
    for (std::size_t j = 0; j < positions_.size(); ++j)
      columns.push_back(dataset_column(setup_->input[positions_[j]], Reals(columns_[j], nullptr)));
    const ModelDataset data(std::move(columns), keys_.size());
    const std::vector<bool> kept = choose_features(data, findings);
    std::vector<NamedRule> removals;
    for (std::size_t j = 0; j < positions_.size(); ++j) {
      if (!kept[data.x.group_of[j]]) removals.push_back({setup_->input[positions_[j]].name, make_removal()});
    }
    return std::make_unique<RuleStep>(std::move(removals), Options());
  }

 private:
  // So that the result does not depend on the order in which they came.
  void sort_rows() {
    std::vector<std::size_t> order(keys_.size());
    std::iota(order.begin(), order.end(), 0);
    const std::vector<double>& target = columns_.back();
    std::ranges::sort(order, {},
                      [&](std::size_t row) { return std::pair(keys_[row], target.empty() ? 0 : target[row]); });
    const auto reorder = [&](auto& values) {
      const auto given = values;
      for (std::size_t row = 0; row < values.size(); ++row) values[row] = given[order[row]];
    };
    reorder(blocks_);
    setup_->job.for_each(columns_.size(), [&](std::size_t j) { reorder(columns_[j]); });
  }

  std::vector<bool> choose_features(const ModelDataset& prepared, Findings& findings) const {
    const std::vector<std::string>& features = prepared.features;
    if (features.empty()) return {};
    const Training& training = setup_->training;
    const SelectOptions options = select_options(setup_->options);
    // The test against shadows was tuned on one-hot columns. The other methods take a category whole.
    const ModelDataset data = options.method == "auto" ? prepared : prepared.with_indicators_joined();
    const GroupedMatrix& x = data.x;
    const Selection selection = select_groups(
        {&x, {columns_.back(), training.classes}, training.seed, setup_->job, blocks_, training.blocks_are_periods},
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
    }
    if (selection.selected.empty())
      findings.push_back({.topic = Topic::warning, .text = "no column passed, so selection kept every column"});
    return kept;
  }

  const Setup* setup_;
  std::vector<std::size_t> positions_;
  Sampler sampler_;
  std::vector<std::vector<double>> columns_;  // The last is the target.
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> blocks_;  // What folds go by.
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
