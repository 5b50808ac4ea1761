#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tamis/recipe/chain.h"
#include "tamis/steps/core/step_type.h"

namespace tamis {

// The state of one pass over the training rows, which can be merged. It has the learner of a step, and perhaps
// speculative learners of the next few, which are of use if the steps before them leave their columns alone. Without a
// step, it only counts the rows.
class FitPass {
 public:
  FitPass(std::span<const PlanStep> steps, const Layout& input, const Training& training, const Job& job);
  FitPass(const FitPass& other);
  FitPass(FitPass&&) = default;
  FitPass& operator=(FitPass&&) = default;
  FitPass& operator=(const FitPass&) = delete;
  ~FitPass() = default;

  // Takes on as many of the following steps as it can.
  void speculate(std::span<const PlanStep> following);
  // Hands them over, each as a pass of its own. One that failed has no learner.
  std::vector<FitPass> release_speculative();

  std::size_t steps() const { return entries_.size(); }
  Learner* learner() const { return entries_[0].learner.get(); }
  // Of the rows in each class, if there is no step.
  const std::vector<std::size_t>& counts() const { return counts_; }
  std::size_t rows() const { return rows_; }

  void restart() { rows_ = 0; }
  // Leaves out most rows of a batch, if no learner would look at them. They still count.
  void thin(Batch& batch);
  void update(const Batch& batch);
  void merge(const FitPass& later);
  void serialise(Archive& archive);

 private:
  struct Entry {
    std::shared_ptr<const Setup> setup;
    std::unique_ptr<Learner> learner;
    bool keeps_cells = false;
  };

  FitPass() = default;
  static Entry entry_for(const PlanStep& step, const Layout& input, const Training& training, const Job& job);

  std::vector<Entry> entries_;
  std::vector<std::size_t> counts_;
  std::size_t rows_ = 0;
};

}  // namespace tamis
