// Most steps treat each column by itself: a state for each column learns a rule, which replaces that column with none,
// one or several. This file does the rest for them.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "tamis/steps/core/choice.h"
#include "tamis/steps/core/step.h"

namespace tamis {

// What a rule may know of the rows besides its own column.
struct Context {
  const Batch* batch = nullptr;  // Without its columns.
  std::optional<Levels> groups;
  // Only for rules that read neighbours.
  Timeline timeline;
  const GapRuns* gap_runs = nullptr;
};

// Its members mean what Step's do.
class Rule {
 public:
  Rule() = default;
  Rule(const Rule&) = delete;
  Rule& operator=(const Rule&) = delete;
  virtual ~Rule() = default;

  virtual bool takes(Kind kind) const { return kind == Kind::number; }
  virtual Layout outputs(const Slot& input) const { return {input}; }
  virtual void apply(const Column& input, const Context& context, std::span<Column> outputs,
                     CellCounter& changes) const = 0;
  virtual bool reads_neighbours() const { return false; }
  // It is called if there were changes. The step fills in the findings' column.
  virtual void describe(const CellCounter& /*changes*/, std::size_t /*rows*/, Findings& /*findings*/) const {}
  virtual std::string why_rows_go() const { return {}; }
  virtual void mark_rows(const Column& /*input*/, std::span<std::uint8_t> /*dropped*/) const {}
  virtual Column invert(const Column& output) const;
  virtual void save(Json& entry) const = 0;
  virtual void serialise_for_training(Archive& /*archive*/) {}
};

struct NamedRule {
  std::string column;
  std::unique_ptr<Rule> rule;
};

class RuleStep : public Step {
 public:
  RuleStep(std::vector<NamedRule> rules, Options options) : rules_(std::move(rules)), options_(std::move(options)) {}

  Layout bind(const Layout& input) override;
  bool restrict_to(const Layout& input) override;
  void apply(Batch& batch, std::span<CellCounter> changes) const override { apply_rules(batch, changes, nullptr); }
  bool stitch(const Batch& batch, WindowCarry& carry) const override;
  void apply_stitched(Batch& batch, std::span<CellCounter> changes, const WindowCarry& carry) const override {
    apply_rules(batch, changes, &carry);
  }
  std::size_t counters() const override { return rules_.size(); }
  bool reads_neighbours() const override { return !rules_.empty() && rules_[0].rule->reads_neighbours(); }
  std::optional<std::size_t> group() const override { return key_columns_.group; }
  void describe(std::span<const CellCounter> changes, std::size_t rows, Findings& findings) const override;
  std::string why_rows_go() const override { return rules_.empty() ? "" : rules_[0].rule->why_rows_go(); }
  void mark_rows(const Batch& batch, std::span<std::uint8_t> dropped) const override;
  void invert(Batch& batch) const override;
  void save(Json& entry) const override;
  void serialise_for_training(Archive& archive) override;

 private:
  Context context_for(const Batch& batch, const WindowCarry* carry) const;
  void apply_rules(Batch& batch, std::span<CellCounter> changes, const WindowCarry* carry) const;

  // Where an input column goes.
  struct Route {
    std::optional<std::size_t> rule;
    std::size_t first = 0;
    std::size_t count = 0;
  };

  std::vector<NamedRule> rules_;
  Options options_;
  KeyColumns key_columns_;
  std::vector<std::string> sources_;
  std::vector<Route> routes_;
  std::size_t width_ = 0;
};

using RuleLoader = std::unique_ptr<Rule> (*)(const Options& options, JsonReader& entry);
std::unique_ptr<Step> load_rule_step(const Options& options, JsonReader& entry, RuleLoader load);

template <RuleLoader Load>
std::unique_ptr<Step> load_rules(const Options& options, JsonReader& entry) {
  return load_rule_step(options, entry, Load);
}

// The rule that replaces a column with none.
std::unique_ptr<Rule> make_removal();
inline std::unique_ptr<Rule> load_removal(const Options& /*options*/, JsonReader& /*entry*/) { return make_removal(); }

// What a column's state has at hand when it makes its rule.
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

  std::optional<std::span<const std::size_t>> columns() const override { return positions_; }

  bool adopt(Learner& other) override {
    auto& rider = dynamic_cast<RuleLearner&>(other);
    std::map<std::string_view, State*> theirs;
    for (std::size_t i = 0; i < rider.states_.size(); ++i)
      theirs[rider.setup_->input[rider.positions_[i]].name] = &rider.states_[i];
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
    for_each_open(batch.rows, [&](std::size_t i) { states_[i].update(batch.columns[positions_[i]], batch); });
  }

  void merge(const Learner& later) override {
    const std::vector<State>& others = dynamic_cast<const RuleLearner&>(later).states_;
    for_each_open(100, [&](std::size_t i) { states_[i].merge(others[i]); });
  }

  std::unique_ptr<Step> finish(Findings& findings) override {
    for_each_open(setup_->training.rows(), [&](std::size_t i) { states_[i].end_pass(); });
    if (wants_rows()) return nullptr;
    FinishContext context(*setup_, findings);
    if constexpr (requires { State::compare(states_); }) State::compare(states_);
    std::vector<NamedRule> rules;
    for (std::size_t i = 0; i < states_.size(); ++i) {
      context.turn_to(setup_->input[positions_[i]]);
      if (auto rule = states_[i].finish(context)) rules.push_back({context.slot().name, std::move(rule)});
    }
    return std::make_unique<RuleStep>(std::move(rules), setup_->options);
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
