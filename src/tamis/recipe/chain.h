// Fitted steps in order.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tamis/recipe/plan.h"
#include "tamis/steps/step.h"
#include "tamis/table/source.h"

namespace tamis {

struct FittedStep {
  PlanStep planned;
  std::unique_ptr<Step> step;
};

class Chain {
 public:
  Chain() = default;
  explicit Chain(Layout input) : input_(std::move(input)), output_(input_) {}

  const Layout& input() const { return input_; }
  const Layout& output() const { return output_; }
  const std::vector<FittedStep>& steps() const { return steps_; }

  void append(FittedStep fitted);
  // Forgets the input columns from which no output comes, and all that was learned about them.
  void prune();

  // `changes` has `counters()` entries.
  void apply(Batch& batch, std::span<Oddities> changes) const;
  void apply(Batch& batch) const;
  // The same for training rows, which steps may drop. The rows have passed the steps before `first`.
  void apply_to_training(Batch& batch, std::size_t first = 0) const;
  void invert(Batch& batch) const;
  // If so, a batch must be the whole table.
  bool reads_neighbours() const;
  bool drops_rows() const;
  std::size_t counters() const;
  Findings describe(std::span<const Oddities> changes, std::size_t rows) const;

 private:
  Layout input_;
  Layout output_;
  std::vector<FittedStep> steps_;
};

}  // namespace tamis
