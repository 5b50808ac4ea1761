// Imputes gaps: with a value that it learns or is given, or from the neighbouring rows.
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/group_states.h"
#include "tamis/steps/impute/centre.h"
#include "tamis/steps/impute/imputers.h"
#include "tamis/steps/impute/neighbour_trial.h"
#include "tamis/steps/impute/regression.h"

namespace tamis {
namespace {

constexpr std::array<std::string_view, 3> kCentreNames = {"mean", "median", "mode"};

std::size_t gaps_in(const Column& column) {
  const auto* values = std::get_if<Reals>(&column);
  return values != nullptr ? values->size() - extent_of(*values).count : count_gaps(column);
}

class ImputerState {
 public:
  static Suits suits(const Options& options, const Slot& slot) {
    const std::string& method = options.text("method");
    if (method == "constant" && !options.is_number("value")) return suits_if(slot.kind == Kind::category);
    // A later row's lag may be this row's own target.
    if (slot.role == Role::past && fills_from_neighbours(options) && method != "previous") return Suits::no;
    if (slot.kind == Kind::number) return Suits::yes;
    if (method == "mean" || method == "median" || method == "linear") return Suits::no;
    if (slot.kind == Kind::category) return method == "constant" ? Suits::if_named : Suits::yes;
    return slot.kind == Kind::date && fills_from_neighbours(options) ? Suits::if_named : Suits::no;
  }

  ImputerState(const Setup& setup, const Slot& slot)
      : setup_(&setup), method_(&setup.options.text("method")), has_levels_(slot.kind == Kind::category) {
    const auto* centre = std::ranges::find(kCentreNames, method());
    learns_ = centre != kCentreNames.end();
    if (learns_) overall_ = Centre(static_cast<Centre::Method>(centre - kCentreNames.begin()));
    if (setup.key_columns.group && (learns_ || method() == "constant")) groups_.emplace(overall_, setup);
    if (method() == "previous" && setup.options.flag("careful") && slot.kind == Kind::number) trial_.emplace();
    counts_gaps_ = setup.training.gaps.empty();
    if (!counts_gaps_) gaps_ = setup.training.gaps[static_cast<std::size_t>(&slot - setup.input.data())];
    is_first_pass_ = counts_gaps_ || learns_ || groups_ || trial_;
    setup.training.announce(overall_, slot);
    const bool has_duration = std::isfinite(longest_gap(setup.options).seconds);
    if (has_duration && (!setup.key_columns.time || setup.input[*setup.key_columns.time].kind != Kind::date))
      fail("a duration in max_gap needs a column of dates as the time");
  }

  bool wants_rows() const {
    return is_first_pass_ || (learns_ && (!overall_.is_known() || (groups_ && groups_->wants_rows())));
  }

  void update(const Column& column, const Batch& batch) {
    if (counts_gaps_) gaps_ += gaps_in(column);
    if (trial_) trial_->update(std::get<Reals>(column), batch, setup_->key_columns);
    if (learns_ && (batch.rows < setup_->training.rows() || !overall_.learn_at_once(column))) overall_.update(column);
    if (!groups_) return;
    const Levels groups = to_levels(batch.columns[*setup_->key_columns.group]);
    // For given values, it only finds which groups there are.
    groups_->update(groups, learns_ ? column : groups);
  }

  void merge(const ImputerState& later) {
    if (counts_gaps_) gaps_ += later.gaps_;
    if (trial_) trial_->merge(*later.trial_);
    overall_.merge(later.overall_);
    if (groups_) groups_->merge(*later.groups_);
  }

  void end_pass() {
    is_first_pass_ = counts_gaps_ = false;
    overall_.end_pass();
    if (!groups_ || !groups_->wants_rows()) return;
    Settled settled = *settled_;
    groups_->end_pass([&](const std::string& group, const Centre& centre) {
      const GroupValue value{group, has_levels_ ? kGap : centre.number(), centre.level()};
      if (!learns_ || (has_levels_ ? !value.level.empty() : !std::isnan(value.number))) settled.push_back(value);
    });
    if (!settled_->empty()) std::ranges::sort(settled, {}, &GroupValue::group);
    settled_ = std::make_shared<Settled>(std::move(settled));
  }

  void serialise(Archive& archive) {
    Settled settled = *settled_;
    archive(is_first_pass_, counts_gaps_, gaps_, overall_, settled, trial_);
    if (groups_) groups_->serialise(archive);
    settled_ = std::make_shared<Settled>(std::move(settled));
  }

  std::unique_ptr<Rule> finish(FinishContext& context) const {
    const Slot& slot = context.slot();
    if (trial_ && !trial_->favours_previous()) return nullptr;
    // Every lag has a few gaps, where its series start.
    const bool is_reported =
        slot.role == Role::past ? 20 * gaps_ > setup_->training.rows() : gaps_ > 0 && slot.role == Role::measure;
    const bool is_marked = is_reported && setup_->options.flag("indicator") && !context.has_made("missing");
    GapRecord record{is_marked ? context.make_name("missing") : "", DriftBaseline(gaps_, setup_->training.rows())};
    if (!learns_ && method() != "constant") {
      if (is_reported)
        context.note(
            Topic::neighbours, gaps_,
            fmt::format("{} filled from neighbouring rows ({}), where there are any", counted(gaps_, "gap"), method()));
      return make_neighbour_imputer(setup_->options, std::move(record));
    }
    if (!learns_) warn_of_unknown_groups(context);
    FillValues values = learns_ ? learned(slot) : given(slot);
    if (!values.levels.empty() && values.levels[0].empty()) return nullptr;
    if (is_reported) {
      const std::string value = values.levels.empty() ? rounded(values.numbers[0]) : in_quotes(values.levels[0]);
      context.note(Topic::filled, gaps_,
                   fmt::format("{} filled with the {}{}, {}", counted(gaps_, "gap"), method(),
                               values.groups.empty() ? "" : " of their group or else of all rows", value));
    }
    return make_value_imputer(std::move(values), std::move(record));
  }

 private:
  struct GroupValue {
    std::string group;
    double number = kGap;
    std::string level;

    void serialise(Archive& archive) { archive(group, number, level); }
  };

  using Settled = std::vector<GroupValue>;

  const std::string& method() const { return *method_; }

  void warn_of_unknown_groups(FinishContext& context) const {
    std::vector<std::string> known;
    for (const GroupValue& value : *settled_) known.push_back(value.group);
    const NameIndex index(known);
    for (const std::string& group : setup_->options.words("groups")) {
      if (!index.find(group))
        context.note(Topic::warning, 0,
                     fmt::format("it has a value for the group {}, which no row is in.{}", in_quotes(group),
                                 suggestion(group, known, "The groups are")));
    }
  }

  FillValues learned(const Slot& slot) const {
    FillValues values;
    if (slot.kind == Kind::category) values.levels = {overall_.level()};
    if (slot.kind == Kind::number) values.numbers = {overall_.number()};
    if (slot.kind == Kind::number && std::isnan(values.numbers[0])) values.numbers[0] = 0;
    for (const auto& [group, number, level] : *settled_) {
      values.groups.push_back(group);
      slot.kind == Kind::category ? values.levels.push_back(level) : values.numbers.push_back(number);
    }
    return values;
  }

  FillValues given(const Slot& slot) const {
    const Options& options = setup_->options;
    FillValues values{.groups = options.words("groups")};
    if (slot.kind == Kind::category) {
      values.levels = options.words("values");
      values.levels.insert(values.levels.begin(), options.words("value")[0]);
    } else {
      if (!values.groups.empty()) values.numbers = options.numbers("values");
      values.numbers.insert(values.numbers.begin(), options.number("value"));
    }
    return values;
  }

  const Setup* setup_;
  const std::string* method_;
  bool has_levels_;
  bool learns_ = false;
  bool is_first_pass_ = true;
  bool counts_gaps_ = true;
  std::size_t gaps_ = 0;
  Centre overall_;
  std::optional<NeighbourTrial> trial_;
  std::optional<GroupStates<Centre>> groups_;
  std::shared_ptr<const Settled> settled_ = std::make_shared<Settled>();  // The copies for each batch share them.
};

bool by_regression(const Options& options) { return options.text("method") == "regression"; }

void check_fill(const Options& options) {
  if (by_regression(options) && options.names("group")) fail("regression takes no group");
  longest_gap(options);
  const std::size_t groups = options.words("groups").size();
  if (groups != options.words("values").size()) fail("there must be one of values for each of groups");
  if (groups > 0 && options.is_number("values") != options.is_number("value"))
    fail("value and values must both be numbers, or both text");
  if (options.text("method") == "constant" && (groups > 0) == options.text("group").empty())
    fail("a constant for each group needs all of group, groups and values");
}

}  // namespace

StepType fill_step() {
  const std::vector<std::string> neighbours = {"previous", "next", "nearest", "linear"};
  const std::vector<std::string> none;
  return {
      .name = "fill",
      .summary = "Fills gaps.",
      .options =
          {
              {"method",
               "median",
               "What to fill them with.",
               {"mean", "median", "mode", "constant", "previous", "next", "nearest", "linear", "regression"}},
              {"indicator", false, "Add a 0/1 column that marks the gaps, where the training rows have any."},
              {"group", "", "A column whose groups are each filled from their own rows."},
              {.name = "value",
               .default_value = 0.0,
               .help = "A number for numbers, or text for categories.",
               .methods = {"constant"},
               .number_or_text = true},
              {.name = "groups",
               .default_value = none,
               .help = "Groups that have a value of their own.",
               .methods = {"constant"},
               .number_or_text = true},
              {.name = "values",
               .default_value = none,
               .help = "Their values.",
               .methods = {"constant"},
               .number_or_text = true},
              {.name = "time",
               .default_value = "",
               .help = "The column that orders the rows. Without it, they are one apart.",
               .methods = neighbours},
              {.name = "time_of_day",
               .default_value = "",
               .help = "A column of times of day, for a time that has only dates.",
               .methods = neighbours},
              {.name = "careful",
               .default_value = false,
               .help = "Skip the numbers whose median is a better guess than their previous value.",
               .methods = {"previous"}},
              {.name = "max_gap",
               .default_value = "",
               .help = "Leave longer runs of gaps: a number of rows, or a duration such as \"3h\".",
               .methods = neighbours,
               .min = 1,
               .whole = true,
               .number_or_text = true},
          },
      .learn =
          [](const Setup& setup) {
            return by_regression(setup.options) ? learn_regression_imputer(setup)
                                                : ColumnLearner<ImputerState>::make(setup);
          },
      .load =
          [](const Options& options, JsonReader& entry) {
            return by_regression(options) ? load_regression_imputer(entry) : load_rules<load_imputer>(options, entry);
          },
      .check = check_fill,
      .traits =
          [](const Options& options) {
            return Traits{.needs_order = fills_from_neighbours(options),
                          .finds_quantiles = options.text("method") == "median",
                          .without_order = compose("Give {}, or {}", hint("group"), hint("fill", "median"))};
          },
  };
}

}  // namespace tamis
