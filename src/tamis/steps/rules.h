// Most steps treat each column by itself: a state for each column learns a rule, which replaces that column with none,
// one or several. This file does the rest for them.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "tamis/steps/step.h"

namespace tamis {

class Rule {
 public:
  Rule() = default;
  Rule(const Rule&) = delete;
  Rule& operator=(const Rule&) = delete;
  virtual ~Rule() = default;

  virtual bool takes(Kind kind) const { return kind == Kind::number; }
  virtual Layout outputs(const Slot& input) const { return {input}; }
  virtual void apply(const Column& input, const Batch& batch, std::span<Column> outputs, Oddities& changes) const = 0;
  // What its changes to `rows` new rows say about them, if anything. The step fills in the column.
  virtual std::optional<Finding> describe(const Oddities& /*changes*/, std::size_t /*rows*/) const { return {}; }
  virtual void save(Json& entry) const = 0;
};

struct NamedRule {
  std::string column;
  std::unique_ptr<Rule> rule;
};

std::unique_ptr<Step> make_rule_step(std::vector<NamedRule> rules);
std::unique_ptr<Step> load_rule_step(JsonReader& entry, const std::function<std::unique_ptr<Rule>(JsonReader&)>& load);

// The rule that replaces a column with none, and a step of such rules.
std::unique_ptr<Rule> make_removal();
std::unique_ptr<Step> load_removals(const Options& options, JsonReader& entry);

// What a column's state has at hand when it makes its rule.
class Finishing {
 public:
  Finishing(const Setup& setup, Findings& findings);

  const Slot& slot() const { return *slot_; }
  void turn_to(const Slot& slot) { slot_ = &slot; }
  // A name for a column made from this one, which no other column has.
  std::string make_name(std::string_view suffix);
  void note(Topic topic, std::size_t count, std::string text, std::string flag = {});

 private:
  const Slot* slot_ = nullptr;
  UniqueNames names_;
  Findings* findings_;
};

// The positions of the columns that a step acts on.
std::vector<std::size_t> chosen_columns(const Setup& setup, bool (*suits)(const Slot&));

// A State is a copyable value with:
//
//   static bool suits(const Slot&);
//   State(const Setup&, const Slot&);
//   bool wants_rows() const;
//   void update(const Column&, const Batch&);
//   void merge(const State& later);
//   void end_pass();
//   void serialise(Archive&);
//   std::unique_ptr<Rule> finish(Finishing&);  // Null leaves the column as it is.
//
// It may also have `static void compare(std::span<State>)`, which sees all the columns' states before they finish.
template <class State>
class RuleLearner : public Learner {
 public:
  explicit RuleLearner(const Setup& setup) : setup_(&setup), positions_(chosen_columns(setup, State::suits)) {
    states_.reserve(positions_.size());
    for (const std::size_t position : positions_) states_.emplace_back(setup, setup.input[position]);
  }

  static std::unique_ptr<Learner> make(const Setup& setup) { return std::make_unique<RuleLearner>(setup); }

  std::unique_ptr<Learner> clone() const override { return std::make_unique<RuleLearner>(*this); }
  bool wants_rows() const override {
    return std::ranges::any_of(states_, [](const State& state) { return state.wants_rows(); });
  }
  void serialise(Archive& archive) override {
    for (State& state : states_) state.serialise(archive);
  }

  void update(const Batch& batch) override {
    for_each_open(batch.rows, [&](std::size_t i) { states_[i].update(batch.columns[positions_[i]], batch); });
  }

  void merge(const Learner& later) override {
    const std::vector<State>& others = dynamic_cast<const RuleLearner&>(later).states_;
    for_each_open(100, [&](std::size_t i) { states_[i].merge(others[i]); });
  }

  std::unique_ptr<Step> finish(Findings& findings) override {
    for_each_open(setup_->training.rows(), [&](std::size_t i) { states_[i].end_pass(); });
    if (wants_rows()) return nullptr;
    Finishing finishing(*setup_, findings);
    if constexpr (requires { State::compare(states_); }) State::compare(states_);
    std::vector<NamedRule> rules;
    for (std::size_t i = 0; i < states_.size(); ++i) {
      finishing.turn_to(setup_->input[positions_[i]]);
      if (auto rule = states_[i].finish(finishing)) rules.push_back({finishing.slot().name, std::move(rule)});
    }
    return make_rule_step(std::move(rules));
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

// A flag that names a column, quoted for a shell if it must be.
std::string flag_for(std::string_view flag, std::string_view column);

}  // namespace tamis
