// Most steps treat each column by itself: a rule replaces its column, in its place, with none, one or several. They
// stay one feature for selection.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tamis/steps/core/options.h"
#include "tamis/steps/core/step.h"
#include "tamis/steps/core/window.h"

namespace tamis {

// What a rule may know of the rows besides its own column.
struct RuleContext {
  const Batch* batch = nullptr;  // Without its columns.
  RowMode mode = RowMode::new_rows;
  const Job* job = nullptr;  // If the batch is the only one.
  std::optional<Levels> groups;

  // Only for the rules of a window.
  Timeline timeline;
  const GapRuns* gap_runs = nullptr;
};

// The side of a rule that drops training rows for their cells in its column.
class CellFilter {
 public:
  virtual ~CellFilter() = default;

  virtual std::string which_rows() const = 0;
  // It leaves the marks of other columns.
  virtual void mark_rows(const Column& input, std::span<std::uint8_t> dropped) const = 0;
};

// Its members mean what Step's do. Its input is never sparse.
class Rule {
 public:
  Rule() = default;
  Rule(const Rule&) = delete;
  Rule& operator=(const Rule&) = delete;
  virtual ~Rule() = default;

  virtual bool takes(Kind kind) const { return kind == Kind::number; }
  virtual Layout outputs(const Slot& input) const { return {input}; }
  virtual void apply(const Column& input, const RuleContext& context, std::span<Column> outputs,
                     CellCounter& changes) const = 0;
  virtual std::vector<Expr> lower(const Expr& input, const KeyExprs& keys) const = 0;
  virtual Column invert(std::span<const Column> outputs) const;

  // All the rules of a step agree in these two.
  virtual bool is_window() const { return false; }
  virtual const CellFilter* filter() const { return nullptr; }

  // It is called if there were changes. The step fills in the findings' column.
  virtual void describe(const CellCounter& /*changes*/, std::size_t /*rows*/, Findings& /*findings*/) const {}
  virtual void save(Json& entry) const = 0;
  virtual void serialise_for_training(Archive& /*archive*/) {}
};

struct NamedRule {
  std::string column;
  std::unique_ptr<Rule> rule;
};

class RuleStep : public Step, protected RowFilter, private Window {
 public:
  RuleStep(std::vector<NamedRule> rules, Options options) : rules_(std::move(rules)), options_(std::move(options)) {}

  Layout bind(const Layout& input) override;
  void apply(Batch& batch, const ApplyContext& context) const override;
  std::vector<Expr> lower(std::span<const Expr> inputs) const override;
  void apply_to_pilots(Pilots& pilots) const override;
  void invert(Batch& batch) const override;
  NameSet inputs_for(const NameSet& live) const override;
  bool prune(const Layout& input, const NameSet& live) override;
  const Window* window() const override;
  const RowFilter* row_filter() const override;
  std::size_t counters() const override { return rules_.size(); }
  void describe(std::span<const CellCounter> changes, std::size_t rows, Findings& findings) const override;
  void save(Json& entry) const override;
  void serialise_for_training(Archive& archive) override;

 private:
  std::string which_rows() const override { return rules_[0].rule->filter()->which_rows(); }
  void mark_rows(const Batch& batch, std::span<std::uint8_t> dropped) const override;
  std::optional<std::size_t> group() const override { return key_columns_.group; }
  bool carry_over(const Batch& batch, WindowCarry& carry) const override;

  RuleContext context_for(const Batch& batch, const ApplyContext& context) const;

  // Where an input column goes.
  struct Route {
    std::optional<std::size_t> rule;
    std::size_t first = 0;
    std::size_t count = 0;
  };

  // What binding found for a rule.
  struct Binding {
    std::string feature;
    std::vector<std::string> outputs;
  };

  std::vector<NamedRule> rules_;
  Options options_;
  KeyColumns key_columns_;
  std::vector<std::string> key_names_;
  std::vector<Binding> bindings_;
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

// For each row, the position of the greatest of some indicators, or −1 if none is above 0.
std::vector<std::int32_t> hottest_of(std::span<const Column> indicators);

}  // namespace tamis
