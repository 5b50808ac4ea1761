// Keeps the source columns that say something about the target.
#include <algorithm>
#include <deque>
#include <numeric>
#include <unordered_map>

#include "tamis/base/error.h"
#include "tamis/base/random.h"
#include "tamis/base/words.h"
#include "tamis/models/validation/sample.h"
#include "tamis/select/methods.h"
#include "tamis/steps/core/rules.h"
#include "tamis/steps/core/sample_cost.h"
#include "tamis/steps/types.h"

namespace tamis {
namespace {

constexpr std::size_t kMostRows = 50'000;

// The level that some 0/1 columns stand for, unless a row has two of them.
std::optional<std::vector<double>> as_levels(const Matrix& x, std::span<const std::size_t> columns) {
  std::vector<double> codes(x.rows);
  for (std::size_t level = 0; level < columns.size(); ++level) {
    for (std::size_t row = 0; row < x.rows; ++row) {
      if (x(row, columns[level]) != 0 && std::exchange(codes[row], static_cast<double>(level + 1)) != 0)
        return std::nullopt;
    }
  }
  return codes;
}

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
      const Reals& values = j < positions_.size() ? std::get<Reals>(batch.columns[positions_[j]]) : batch.target;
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
    GroupedMatrix x{.matrix = {.rows = keys_.size()}};
    std::vector<std::string> sources;
    std::unordered_map<std::string, std::size_t> group_of;
    for (std::size_t j = 0; j < positions_.size(); ++j) {
      const std::string& source = setup_->input[positions_[j]].source;
      if (group_of.emplace(source, sources.size()).second) sources.push_back(source);
      x.matrix.columns.push_back(columns_[j].data());
      x.group_of.push_back(group_of[source]);
    }
    x.groups = sources.size();
    const std::vector<bool> kept = judge(x, sources, findings);
    std::vector<NamedRule> removals;
    for (std::size_t j = 0; j < positions_.size(); ++j) {
      if (!kept[x.group_of[j]]) removals.push_back({setup_->input[positions_[j]].name, make_removal()});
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

  // The test against shadows was tuned on one-hot columns. The other methods take a category whole.
  GroupedMatrix with_categories(const GroupedMatrix& x, std::deque<std::vector<double>>& storage) const {
    GroupedMatrix result{.matrix = {.rows = x.matrix.rows}, .groups = x.groups};
    for (const std::vector<std::size_t>& columns : x.columns_by_group()) {
      const bool are_indicators = std::ranges::all_of(
          columns, [&](std::size_t j) { return setup_->input[positions_[j]].role == Role::indicator; });
      if (auto codes = are_indicators ? as_levels(x.matrix, columns) : std::nullopt) {
        result.categories.push_back(result.matrix.width());
        result.matrix.columns.push_back(storage.emplace_back(std::move(*codes)).data());
      } else {
        for (const std::size_t j : columns) result.matrix.columns.push_back(x.matrix.columns[j]);
      }
      result.group_of.resize(result.matrix.width(), x.group_of[columns[0]]);
    }
    return result;
  }

  std::vector<bool> judge(const GroupedMatrix& prepared, const std::vector<std::string>& sources,
                          Findings& findings) const {
    if (sources.empty()) return {};
    const Training& training = setup_->training;
    const SelectOptions options = select_options(setup_->options);
    std::deque<std::vector<double>> storage;
    const GroupedMatrix x = options.method == "auto" ? prepared : with_categories(prepared, storage);
    const Selection selection = select_groups(
        {&x, {columns_.back(), training.classes}, training.seed, setup_->job, blocks_, training.blocks_are_periods},
        sources, options);
    if (!selection.note.empty())
      findings.push_back({.topic = options.method == "auto" ? Topic::warning : Topic::note, .text = selection.note});
    for (std::size_t i = 0; i < selection.steps.size(); ++i)
      findings.push_back({Topic::searched,
                          sources[selection.steps[i].group],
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
          places[group] == 0 && (training.keep.contains(sources[group]) || selection.selected.empty());
      if (is_spared) places[group] = ++count;
      kept[group] = places[group] > 0;
      findings.push_back({kept[group] ? Topic::selected : Topic::rejected, sources[group], places[group],
                          !is_spared                   ? selection.reasons[group]
                          : selection.selected.empty() ? "kept, since no column passed"
                                                       : "kept by request",
                          kept[group] ? std::nullopt : std::optional(hint("keep", sources[group])),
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

}  // namespace

StepType select_step() {
  const auto all_but = [](std::initializer_list<std::string_view> others) {
    std::vector<std::string> methods = selection_methods();
    std::erase_if(methods, [&](const std::string& method) { return std::ranges::count(others, method) > 0; });
    return methods;
  };
  return {
      .name = "select",
      .summary = "Keeps the source columns that say something about the target.",
      .options =
          {
              {"method", "auto", "\"auto\" tests each against shuffled copies, in forests and the Lasso.",
               selection_methods()},
              {.name = "count",
               .default_value = "auto",
               .help = "How many to keep.",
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
  };
}

}  // namespace tamis
