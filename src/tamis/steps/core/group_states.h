#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tamis/base/archive.h"
#include "tamis/steps/core/learner.h"
#include "tamis/table/levels.h"

namespace tamis {

// A mergeable state for each group of a column's rows. A State has `update(Column)`, `merge`, `serialise`, and an
// `end_pass` that says whether it is done. It may have a `learn_at_once(Column)` that does too.
//
// Batches wait, and are grouped many at a time, so that none costs anything for each group. Rows that are held anyway
// wait for the end of the pass, and then only one group has a state at a time.
template <class State>
class GroupStates {
 public:
  // With more than `most` groups it gives up, and then has none.
  GroupStates(State blank, const Setup& setup, std::size_t most = std::numeric_limits<std::size_t>::max())
      : blank_(std::move(blank)),
        groupings_(setup.key_columns.group ? setup.groupings : nullptr),
        most_(most),
        are_held_(setup.training.rows_are_held),
        most_waiting_(most_waiting_rows(setup)) {}

  bool wants_rows() const { return !has_given_up_ && (is_first_pass_ || !open_.empty()); }

  void update(const Levels& groups, const Column& cells) {
    if (wants_rows()) are_held_ ? wait(groups, cells) : wait(own_copy(groups), own_copy(cells));
  }

  void merge(const GroupStates& later) {
    has_given_up_ |= later.has_given_up_;
    if (!later.open_.empty()) settle();
    for (const auto& [group, state] : later.open_) {
      if (const auto [entry, fresh] = open_.try_emplace(group, state); !fresh) entry->second.merge(state);
    }
    for (std::size_t i = 0; i < later.cells_.size(); ++i) wait(later.groups_[i], later.cells_[i]);
  }

  // Calls `done(group, state)` for each group that needs no more passes, in the order of their names.
  template <class Done>
  void end_pass(const Done& done) {
    if (is_first_pass_ && open_.empty()) {
      State state = blank_;
      for_each_waiting([&](const std::string& group, const Column& cells) {
        state = blank_;
        bool is_done = false;
        if constexpr (requires { state.learn_at_once(cells); }) is_done = state.learn_at_once(cells);
        for (; !is_done; is_done = state.end_pass()) state.update(cells);
        done(group, state);
      });
    }
    settle();
    is_first_pass_ = false;
    for (auto entry = open_.begin(); entry != open_.end();) {
      const bool is_done = entry->second.end_pass();
      if (is_done) done(entry->first, entry->second);
      entry = is_done ? open_.erase(entry) : std::next(entry);
    }
  }

  void serialise(Archive& archive) {
    settle();
    archive(is_first_pass_, has_given_up_, open_);
  }

 private:
  // Earlier steps may have made many columns of each that the table has.
  static std::size_t most_waiting_rows(const Setup& setup) {
    const Training& training = setup.training;
    const std::size_t width = std::max<std::size_t>({1, setup.input.size(), training.names.size()});
    if (!training.rows_are_held) return 4 * training.quantile_capacity * training.names.size() / width;
    return std::max(kSampleCells, training.rows() * training.names.size()) / width;
  }

  // A column that was just read may keep the bytes of its whole batch.
  static Column own_copy(const Column& column) {
    const auto* levels = std::get_if<Levels>(&column);
    if (levels == nullptr) return Reals::copy_of(std::get<Reals>(column));
    return Levels{Buffer<std::int32_t>::copy_of(levels->codes), own_texts(levels->names), levels->boolean,
                  levels->is_ordered};
  }

  void wait(Column groups, Column cells) {
    if (!wants_rows()) return;
    waiting_ += size(groups);
    groups_.push_back(std::move(groups));
    cells_.push_back(std::move(cells));
    if (waiting_ > most_waiting_) settle();
  }

  template <class Visit>
  void for_each_waiting(const Visit& visit) {
    if (std::exchange(waiting_, 0) == 0) return;
    const Levels levels = std::get<Levels>(concatenate(std::exchange(groups_, {})));
    const Column cells = concatenate(std::exchange(cells_, {}));
    const std::shared_ptr<const Grouping> grouping =
        groupings_ ? groupings_->of(levels, most_) : GroupingCache().of(levels, most_);
    has_given_up_ |= !grouping;
    if (has_given_up_) return;
    const Column grouped = take(cells, grouping->rows);
    for (std::size_t i = 0; i < grouping->names.size(); ++i)
      visit(grouping->names[i], slice(grouped, grouping->starts[i], grouping->starts[i + 1] - grouping->starts[i]));
  }

  void settle() {
    for_each_waiting([&](const std::string& group, const Column& cells) {
      if (is_first_pass_ || open_.contains(group)) open_.try_emplace(group, blank_).first->second.update(cells);
    });
    has_given_up_ |= open_.size() > most_;
    if (has_given_up_) open_.clear();
  }

  State blank_;
  std::shared_ptr<GroupingCache> groupings_;  // If the columns share their groups.
  std::size_t most_;
  bool are_held_;
  std::size_t most_waiting_;
  bool has_given_up_ = false;
  bool is_first_pass_ = true;
  std::size_t waiting_ = 0;  // Rows.
  std::vector<Column> groups_;
  std::vector<Column> cells_;
  std::map<std::string, State> open_;
};

}  // namespace tamis
