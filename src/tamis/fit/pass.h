// What one pass over the training rows teaches.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tamis/recipe/chain.h"

namespace tamis {

// The learner of a step and perhaps those of the next few, which ride along in the hope that the steps before them
// leave their columns alone. Without a step, it only counts the rows. It is a mergeable state.
class FitPass {
 public:
  FitPass(std::span<const PlanStep> steps, const Layout& input, const Training& training, const Job& job);
  FitPass(const FitPass& other);
  FitPass(FitPass&&) = default;
  FitPass& operator=(FitPass&&) = default;
  FitPass& operator=(const FitPass&) = delete;
  ~FitPass() = default;

  // Takes on as many of the following steps as can ride.
  void add_riders(std::span<const PlanStep> following);
  // Hands them over, each as a lesson. One that failed has no learner.
  std::vector<FitPass> release_riders();

  std::size_t steps() const { return pupils_.size(); }
  Learner* learner() const { return pupils_[0].learner.get(); }
  const Setup& setup() const { return *pupils_[0].setup; }
  // Of the rows in each class, if there is no step.
  const std::vector<std::size_t>& counts() const { return counts_; }
  std::size_t rows() const { return rows_; }

  void update(const Batch& batch);
  void merge(const FitPass& later);
  void serialise(Archive& archive);
  void start_pass() { rows_ = 0; }

 private:
  struct Pupil {
    std::shared_ptr<const Setup> setup;
    std::unique_ptr<Learner> learner;
    bool only_removes = false;
  };

  FitPass() = default;
  static Pupil enrol(const PlanStep& step, const Layout& input, const Training& training, const Job& job);

  std::vector<Pupil> pupils_;
  std::vector<std::size_t> counts_;
  std::size_t rows_ = 0;
};

}  // namespace tamis
