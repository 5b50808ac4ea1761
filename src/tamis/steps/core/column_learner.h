// The learner of a step that learns about each column by itself, with a small state for each.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "tamis/base/words.h"
#include "tamis/infer/names.h"
#include "tamis/steps/core/added_columns.h"
#include "tamis/steps/core/choice.h"
#include "tamis/steps/core/rules.h"

namespace tamis {

// What a column's state has at hand when it finishes.
class FinishContext {
 public:
  FinishContext(const Setup& setup, Findings& findings);

  const Slot& slot() const { return *slot_; }
  const Training& training() const { return *training_; }
  void turn_to(const Slot& slot) { slot_ = &slot; }
  // A name for a column made from this one, which no other column has.
  std::string make_name(std::string_view suffix);
  std::string claim_name(const std::string& wanted) { return names_.claim(wanted); }
  // Whether an earlier step made an indicator from this column with that suffix.
  bool has_made(std::string_view suffix) const {
    return indicators_.contains(fmt::format("{}_{}", slot_->name, suffix));
  }
  void note(Topic topic, std::size_t count, Message text, std::optional<Hint> undo = {}, double value = 0);
  // The step fills in its column.
  void note(Finding finding);

 private:
  const Training* training_;
  const Slot* slot_ = nullptr;
  UniqueNames names_;
  std::set<std::string> indicators_;
  Findings* findings_;
};

// A State is a copyable value with:
//
//   static Suits suits(const Options&, const Slot&);
//   State(const Setup&, const Slot&);
//   bool wants_rows() const;
//   void update(const Column&, const Batch&);
//   void merge(const State& later);
//   void end_pass();
//   void serialise(Archive&);
//   std::unique_ptr<Rule> finish(FinishContext&);  // Null leaves the column as it is.
//
// For a step that is not made of rules, such as one that adds columns, `finish` returns a vector of entries, and
// `static std::unique_ptr<Step> make_step(const Options&, entries)` gets those of all columns. Either may also have
// `static void compare(std::span<State>)`, which sees all the columns' states before they finish.
template <class State>
class ColumnLearner : public Learner {
 public:
  explicit ColumnLearner(const Setup& setup) : setup_(&setup), positions_(chosen_columns(setup, State::suits)) {
    states_.reserve(positions_.size());
    for (const std::size_t position : positions_) states_.emplace_back(setup, setup.input[position]);
  }

  static std::unique_ptr<Learner> make(const Setup& setup) { return std::make_unique<ColumnLearner>(setup); }

  std::unique_ptr<Learner> clone() const override { return std::make_unique<ColumnLearner>(*this); }
  bool wants_rows() const override {
    return std::ranges::any_of(states_, [](const State& state) { return state.wants_rows(); });
  }
  void serialise(Archive& archive) override {
    for (State& state : states_) state.serialise(archive);
  }

  std::optional<std::span<const std::size_t>> columns() const override { return positions_; }

  bool adopt(Learner& other) override {
    auto& speculative = dynamic_cast<ColumnLearner&>(other);
    std::map<std::string_view, State*> theirs;
    for (std::size_t i = 0; i < speculative.states_.size(); ++i)
      theirs[speculative.setup_->input[speculative.positions_[i]].name] = &speculative.states_[i];
    if (!std::ranges::all_of(positions_, [&](std::size_t j) { return theirs.contains(setup_->input[j].name); }))
      return false;
    for (std::size_t i = 0; i < states_.size(); ++i) {
      Archive out;
      theirs[setup_->input[positions_[i]].name]->serialise(out);
      Archive in(out.bytes());
      states_[i].serialise(in);
    }
    return true;
  }

  void update(const Batch& batch) override {
    for_each_open(batch.rows, [&](std::size_t i) {
      const Column& column = batch.columns[positions_[i]];
      std::holds_alternative<SparseReals>(column) ? states_[i].update(to_reals(column), batch)
                                                  : states_[i].update(column, batch);
    });
  }

  void merge(const Learner& later) override {
    const std::vector<State>& others = dynamic_cast<const ColumnLearner&>(later).states_;
    for_each_open(100, [&](std::size_t i) { states_[i].merge(others[i]); });
  }

  std::unique_ptr<Step> finish(Findings& findings) override {
    for_each_open(setup_->training.rows(), [&](std::size_t i) { states_[i].end_pass(); });
    if (wants_rows()) return nullptr;
    FinishContext context(*setup_, findings);
    if constexpr (requires { State::compare(states_); }) State::compare(states_);
    if constexpr (requires { State::make_step; }) {
      decltype(states_[0].finish(context)) entries;
      for (std::size_t i = 0; i < states_.size(); ++i) {
        context.turn_to(setup_->input[positions_[i]]);
        std::ranges::move(states_[i].finish(context), std::back_inserter(entries));
      }
      return State::make_step(setup_->options, std::move(entries));
    } else {
      std::vector<NamedRule> rules;
      for (std::size_t i = 0; i < states_.size(); ++i) {
        context.turn_to(setup_->input[positions_[i]]);
        if (auto rule = states_[i].finish(context)) rules.push_back({context.slot().name, std::move(rule)});
      }
      return std::make_unique<RuleStep>(std::move(rules), setup_->options);
    }
  }

 private:
  template <class Work>
  void for_each_open(std::size_t rows, const Work& work) {
    setup_->job.sized_for(rows * states_.size()).for_each(states_.size(), [&](std::size_t i) {
      if (states_[i].wants_rows()) work(i);
    });
  }

  const Setup* setup_;
  std::vector<std::size_t> positions_;
  std::vector<State> states_;
};

// A base for a State that needs no rows.
struct Stateless {
  static bool wants_rows() { return false; }
  static void update(const Column& /*column*/, const Batch& /*batch*/) {}
  static void merge(const Stateless& /*later*/) {}
  static void end_pass() {}
  static void serialise(Archive& /*archive*/) {}
};

}  // namespace tamis
