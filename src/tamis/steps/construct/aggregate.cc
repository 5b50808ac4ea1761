// Adds statistics of each row's group.
#include <cmath>

#include "tamis/infer/level_index.h"
#include "tamis/stats/moments.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/group_states.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::array<std::string_view, 5> kStatistics = {"mean", "sd", "min", "max", "count"};

std::array<double, kStatistics.size()> statistics_of(const Moments& moments) {
  const auto count = static_cast<double>(moments.count());
  const double sd = moments.deviation() * std::sqrt(count / (count - 1));
  return {moments.mean(), sd, moments.min(), moments.max(), count};
}

struct GroupMoments {
  Moments moments;

  void update(const Column& cells) { moments.update(std::get<Reals>(cells)); }
  void merge(const GroupMoments& later) { moments.merge(later.moments); }
  static bool end_pass() { return true; }
};

AddedColumn by_group(const std::string& column, const std::shared_ptr<const LevelIndex>& groups,
                     std::span<const double> values) {
  const Reals cells = Reals::generate(values.size() + 1, [&](std::size_t i) { return i == 0 ? kGap : values[i - 1]; });
  return {{column}, [=](std::span<const Expr> by) { return expr::lookup(by[0], groups, cells); }};
}

class AggregateState {
 public:
  static Suits suits(const Options& /*options*/, const Slot& slot) {
    if (slot.kind != Kind::number || slot.is_cross_fitted) return Suits::no;
    return slot.role == Role::measure ? Suits::yes : Suits::if_named;
  }

  AggregateState(const Setup& setup, const Slot& /*slot*/) : setup_(&setup), open_({}, setup) {}

  bool wants_rows() const { return open_.wants_rows(); }
  void merge(const AggregateState& later) { open_.merge(later.open_); }
  void serialise(Archive& archive) { archive(open_, groups_, moments_); }

  void update(const Column& column, const Batch& batch) {
    open_.update(to_levels(batch.columns[*setup_->key_columns.group]), column);
  }

  void end_pass() {
    open_.end_pass([&](const std::string& group, const GroupMoments& own) {
      // A group with one value would put that row in the recipe.
      if (own.moments.count() < 2) return;
      groups_.push_back(group);
      moments_.push_back(own.moments);
    });
  }

  // Entries in JSON would take longer to make than the statistics, so they wait until they are saved.
  std::vector<NamedColumn> finish(FinishContext& context) {
    const std::string& by = setup_->input[*setup_->key_columns.group].name;
    const auto groups = LevelIndex::shared(std::move(groups_));
    std::vector<NamedColumn> columns;
    for (const std::string& statistic : setup_->options.texts("statistics")) {
      const std::size_t choice = choose("statistics", statistic, kStatistics);
      const Reals values =
          Reals::generate(moments_.size(), [&](std::size_t i) { return statistics_of(moments_[i])[choice]; });
      const std::string name = context.make_name(fmt::format("{}_by_{}", statistic, by));
      columns.push_back({name, by_group(by, groups, values), [=] {
                           return Json{{"name", name},
                                       {"group", by},
                                       {"groups", groups->levels()},
                                       {"values", std::vector(values.begin(), values.end())}};
                         }});
    }
    return columns;
  }

  static std::unique_ptr<Step> make_step(const Options& /*options*/, std::vector<NamedColumn> columns) {
    return make_added_columns(std::move(columns));
  }

  static AddedColumn load(const Options& /*options*/, JsonReader& entry) {
    const auto groups = LevelIndex::shared(entry.texts("groups"));
    const std::vector<double> values = entry.numbers("values");
    return by_group(entry.text("group"), groups, values);
  }

 private:
  const Setup* setup_;
  GroupStates<GroupMoments> open_;
  std::vector<std::string> groups_;
  std::vector<Moments> moments_;
};

void check_aggregate(const Options& options) {
  if (!options.names("group")) fail("aggregate needs a group");
  const std::vector<std::string>& statistics = options.texts("statistics");
  if (statistics.empty() || NameSet(statistics.begin(), statistics.end()).size() < statistics.size())
    fail("statistics must list one or more, each once");
}

}  // namespace

StepType aggregate_step() {
  return {
      .name = "aggregate",
      .summary = "Adds statistics of each row's group, which are learned on the training rows.",
      .options =
          {
              {"group", "", "The column whose levels are the groups."},
              {"statistics",
               std::vector<std::string>{"mean"},
               "What to add for each column of numbers.",
               {kStatistics.begin(), kStatistics.end()}},
          },
      .learn = ColumnLearner<AggregateState>::make,
      .load = load_added_columns<AggregateState::load>,
      .check = check_aggregate,
  };
}

}  // namespace tamis
