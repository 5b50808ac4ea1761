#include "tamis/fit/fit_steps.h"

#include <deque>

#include "tamis/base/error.h"
#include "tamis/base/memory.h"
#include "tamis/base/words.h"
#include "tamis/recipe/target.h"

namespace tamis {
namespace {

class Fitter {
 public:
  Fitter(Chain& chain, PassExecutor& executor, Training& training, Findings& findings, Job job)
      : chain_(&chain), executor_(&executor), training_(&training), findings_(&findings), job_(std::move(job)) {}

  // The first of `steps`.
  void fit(std::span<const PlanStep> steps) {
    std::unique_ptr<Step> fitted = learn(steps);
    PlanStep planned = steps[0];
    planned.options = resolve_options(step_type(planned.name).options, planned.options);
    chain_->append({std::move(planned), std::move(fitted)});
    training_->gaps.clear();
    release_if_short(*training_);
    const Step& step = *chain_->steps().back().step;
    if (step.window() != nullptr) executor_->expect_window(*chain_);
    step.apply_to_pilots(training_->pilots);
    if (step.row_filter() != nullptr) count_kept_rows(step.row_filter()->which_rows());
  }

 private:
  std::unique_ptr<Step> learn(std::span<const PlanStep> steps) {
    FitPass pass(steps.first(1), chain_->output(), *training_, job_);
    bool is_adopted = false;
    if (!speculative_.empty()) {
      is_adopted = speculative_.front().learner() != nullptr && pass.learner()->adopt(*speculative_.front().learner());
      speculative_.pop_front();
    }
    for (bool is_first = true;; is_first = false) {
      if (pass.learner()->wants_rows() && !(is_first && is_adopted)) {
        if (is_first && speculative_.empty() && executor_->has_expensive_passes()) pass.speculate(steps.subspan(1));
        job_.begin(fmt::format("Fitting the step \"{}\"", steps[0].name), kScanProgress);
        pass.restart();
        executor_->run_pass(*chain_, pass, *training_);
        if (pass.rows() == 0) fail("there are no rows to learn from");
        if (pass.rows() != training_->rows()) fail("the rows changed from one pass to the next");
        std::ranges::move(pass.release_speculative(), std::back_inserter(speculative_));
        release_if_short(*training_);
      }
      if (std::unique_ptr<Step> step = pass.learner()->finish(*findings_)) return step;
    }
  }

  void count_kept_rows(const std::string& why) {
    speculative_.clear();
    training_->pilots.clear();
    FitPass pass({}, chain_->output(), *training_, job_);
    job_.begin("Counting the rows that stay", kScanProgress);
    executor_->run_pass(*chain_, pass, *training_);
    const std::size_t dropped = training_->rows() - pass.rows();
    training_->counts = pass.counts();
    if (training_->rows() < (training_->has_target ? kFewestTrainingRows : 1))
      fail("it drops {} {}, and leaves too few to learn from", counted(dropped, "row"), why);
    if (dropped > 0)
      findings_->push_back(
          {Topic::dropped_rows, "", dropped, fmt::format("{} {} dropped", counted(dropped, "row"), why)});
  }

  Chain* chain_;
  PassExecutor* executor_;
  Training* training_;
  Findings* findings_;
  Job job_;
  std::deque<FitPass> speculative_;  // One for each of the next steps, after its first pass.
};

}  // namespace

void release_if_short(const Training& training) {
  if (training.sample_memory < 8 * kLeastMemory) release_memory();
}

Training recount(Training training, const Batch& rows) {
  training.counts.resize(std::max<std::size_t>(1, training.classes));
  FitPass pass({}, {}, training, Job(1));
  pass.update(rows);
  training.counts = pass.counts();
  return training;
}

std::size_t fit_steps(Chain& chain, std::span<const PlanStep> plan, PassExecutor& executor, Training training,
                      Findings& findings, const Job& job) {
  Fitter fitter(chain, executor, training, findings, job);
  for (; !plan.empty(); plan = plan.subspan(1)) {
    const std::size_t found = findings.size();
    within(fmt::format("the step \"{}\"{}", step_type(plan[0].name).name,
                       plan[0].line > 0 ? fmt::format(" on line {} of the plan", plan[0].line) : ""),
           [&] { fitter.fit(plan); });
    for (Finding& finding : std::span(findings).subspan(found)) finding.step = chain.steps().size();
  }
  return training.rows();
}

}  // namespace tamis
