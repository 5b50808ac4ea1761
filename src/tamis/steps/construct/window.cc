// Adds lags and rolling statistics of earlier rows.
#include <algorithm>

#include "tamis/base/words.h"
#include "tamis/infer/names.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/construct/lag_choice.h"
#include "tamis/steps/core/choice.h"
#include "tamis/steps/core/column_learner.h"

namespace tamis {
namespace {

std::vector<Offset> offsets_of(const Options& options, std::string_view option) {
  std::vector<Offset> offsets;
  for (const std::string& word : options.words(option)) {
    const Offset offset = within(option, [&] { return Offset::parse(word); });
    if (std::ranges::count(offsets, offset) > 0) fail("{} lists {} twice", option, offset.text());
    offsets.push_back(offset);
  }
  return offsets;
}

bool chooses(const Options& options) { return options.words("lags").empty() && options.words("sizes").empty(); }

bool names_target(const Setup& setup) {
  const std::vector<std::string>& names = setup.training.names;
  return setup.training.has_target && std::ranges::any_of(setup.options.texts("columns"), [&](const std::string& name) {
           const auto found = NameIndex(names).find(name);
           return found && names[*found] == setup.training.target_name;
         });
}

Suits suits(const Options& /*options*/, const Slot& slot) {
  if (slot.kind != Kind::number || slot.is_cross_fitted) return Suits::no;
  return slot.role == Role::measure ? Suits::yes : Suits::if_named;
}

// It needs rows only to choose its own lags and windows.
class WindowLearner final : public Learner {
 public:
  explicit WindowLearner(const Setup& setup)
      : setup_(&setup), positions_(chosen_columns(setup, suits)), sample_(setup, positions_) {}
  std::unique_ptr<Learner> clone() const override { return std::make_unique<WindowLearner>(*this); }
  bool wants_rows() const override { return chooses(setup_->options); }
  void serialise(Archive& archive) override { sample_.serialise(archive); }

  void update(const Batch& batch) override {
    if (wants_rows()) sample_.update(batch);
  }

  void merge(const Learner& later) override { sample_.merge(dynamic_cast<const WindowLearner&>(later).sample_); }

  std::unique_ptr<Step> finish(Findings& findings) override {
    const Training& training = setup_->training;
    const bool is_target_named = names_target(*setup_);
    const bool takes_target = is_target_named && training.classes <= 2;
    if (is_target_named && !takes_target) {
      const std::string text =
          fmt::format("the target {} has over two classes, so its past is no number", in_quotes(training.target_name));
      if (!wants_rows()) fail("{}", text);
      findings.push_back({.topic = Topic::warning, .text = text + ", and is not used"});
    }
    const Offset given = offsets_of(setup_->options, "horizon")[0];
    auto [horizon, columns] =
        wants_rows() ? sample_.choose(given, takes_target) : SeriesSample::Choice{given, listed_columns(takes_target)};
    FinishContext context(*setup_, findings);
    for (PastColumn& column : columns) {
      const Slot source{.name = column.column};
      context.turn_to(source);
      column.name = context.make_name(column.suffix());
    }
    const auto spelt = [](Offset offset) {
      return offset.unit == Offset::Unit::periods ? counted(static_cast<std::size_t>(offset.amount), "period")
                                                  : offset.text();
    };
    if (!columns.empty())
      findings.push_back(
          {.topic = Topic::note,
           .count = columns.size(),
           .text = fmt::format(
               "lags and windows read what lies {} or more before each row. History should cover {} before that",
               spelt(horizon), spelt(std::ranges::max(columns, {}, &PastColumn::offset).offset))});
    return make_past_columns(setup_->options, horizon, std::move(columns));
  }

 private:
  std::vector<PastColumn> listed_columns(bool takes_target) const {
    const Options& options = setup_->options;
    std::vector<PastColumn> columns;
    const auto add = [&](const std::string& name, bool is_target) {
      for (const Offset lag : offsets_of(options, "lags")) columns.push_back({name, is_target, lag});
      for (const Offset size : offsets_of(options, "sizes")) {
        for (const std::string& statistic : options.texts("statistics"))
          columns.push_back(
              {name, is_target, size, static_cast<Statistic>(choose("statistics", statistic, kStatisticNames))});
      }
    };
    if (takes_target) add(setup_->training.target_name, true);
    for (const std::size_t j : positions_) add(setup_->input[j].name, false);
    return columns;
  }

  const Setup* setup_;
  std::vector<std::size_t> positions_;
  SeriesSample sample_;
};

void check_window(const Options& options) {
  const Offset horizon = offsets_of(options, "horizon")[0];
  for (const Offset lag : offsets_of(options, "lags")) {
    if (lag.unit == horizon.unit && lag.amount < horizon.amount)
      fail("a lag of {} lies within the horizon of {}, so it would not be known", lag.text(), horizon.text());
  }
  offsets_of(options, "sizes");
  const std::vector<std::string>& statistics = options.texts("statistics");
  if (statistics.empty() || NameSet(statistics.begin(), statistics.end()).size() < statistics.size())
    fail("statistics must list one or more, each once");
}

}  // namespace

StepType window_step() {
  const std::vector<std::string> none;
  return {
      .name = "window",
      .summary = "Adds lags and rolling statistics of earlier rows. Without lags or sizes, it chooses them.",
      .options =
          {
              {"time", "", "The column that orders the rows. Without it, they are one apart."},
              {"time_of_day", "", "A column of times of day, for a time that has only dates."},
              {"group", "", "A column whose groups each have their own past."},
              {.name = "lags",
               .default_value = none,
               .help = "How far back each lag lies: numbers of rows, or durations such as \"7d\" and \"12mo\".",
               .number_or_text = true},
              {.name = "sizes",
               .default_value = none,
               .help = "The length of each window, in rows or as a duration.",
               .number_or_text = true},
              {"statistics",
               std::vector<std::string>{"mean"},
               "What to add for each window.",
               {kStatisticNames.begin(), kStatisticNames.end()}},
              {.name = "horizon",
               .default_value = 1.0,
               .help = "How long before its own row a window ends, in rows or as a duration.",
               .number_or_text = true},
          },
      .learn = [](const Setup& setup) -> std::unique_ptr<Learner> { return std::make_unique<WindowLearner>(setup); },
      .load = load_past_columns,
      .check = check_window,
      .traits =
          [](const Options& options) {
            return Traits{.target = TargetUse::optional,
                          .needs_order = true,
                          .adds_past = true,
                          .without_order = compose("Give {}", hint(options.names("time") ? "group" : "time"))};
          },
  };
}

}  // namespace tamis
