#include "tamis/recipe/fit.h"

#include <algorithm>
#include <utility>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/recipe/target.h"

namespace tamis {
namespace {

// The training rows as they are after the chain's last step.
class Stage {
 public:
  Stage(const Chain& chain, Source& source, Job job)
      : chain_(&chain), source_(&source), passed_(chain.steps().size()), job_(std::move(job)) {}

  template <class Work, class Use>
  void pass(const Work& work, const Use& use) {
    scan(
        *source_, job_,
        [&](Batch batch) {
          chain_->apply_to_training(batch, passed_);
          return work(batch);
        },
        use);
  }

  void hold_in_memory() {
    Batch whole = gather(*source_, job_);
    chain_->apply_to_training(whole, std::exchange(passed_, chain_->steps().size()));
    held_ = std::make_unique<MemorySource>(names_of(chain_->output()), std::move(whole));
    source_ = held_.get();
  }

 private:
  const Chain* chain_;
  Source* source_;
  std::unique_ptr<Source> held_;
  std::size_t passed_;  // Steps that the source's rows are past.
  Job job_;
};

std::unique_ptr<Step> learn(const StepType& type, const Setup& setup, Stage& stage, Findings& findings) {
  std::unique_ptr<Learner> learner = type.learn(setup);
  std::unique_ptr<Step> step;
  while (!step) {
    if (learner->wants_rows()) {
      setup.job.begin(fmt::format("Fitting the step \"{}\"", type.name), kScanProgress);
      const std::unique_ptr<const Learner> blank = std::exchange(learner, nullptr);
      const auto update = [&](const Batch& batch) {
        std::unique_ptr<Learner> part = blank->clone();
        part->update(batch);
        return part;
      };
      stage.pass(update, [&](std::unique_ptr<Learner> part) {
        if (learner) learner->merge(*part);
        if (!learner) learner = std::move(part);
      });
      if (!learner) fail("there are no rows to learn from");
    }
    step = learner->finish(findings);
  }
  return step;
}

void count_survivors(Stage& stage, const std::string& why, Training& training, Findings& findings) {
  const std::size_t before = training.rows();
  std::ranges::fill(training.counts, 0);
  stage.pass([&](const Batch& batch) { return recount({.classes = training.classes}, batch).counts; },
             [&](const std::vector<std::size_t>& counts) {
               std::ranges::transform(training.counts, counts, training.counts.begin(), std::plus());
             });
  const std::size_t dropped = before - training.rows();
  if (training.rows() < (training.has_target ? kFewestTrainingRows : 1))
    fail("it drops {} {}, and leaves too few to learn from", counted(dropped, "row"), why);
  if (dropped > 0)
    findings.push_back({Topic::dropped_rows, "", dropped, fmt::format("{} {} dropped", counted(dropped, "row"), why)});
}

}  // namespace

Training recount(Training training, const Batch& rows) {
  training.counts.assign(training.classes, 0);
  if (training.classes == 0) training.counts = {rows.rows};
  for (std::size_t row = 0; training.classes > 0 && row < rows.rows; ++row) {
    ++training.counts[static_cast<std::size_t>(rows.target[row])];
  }
  return training;
}

void fit_steps(Chain& chain, std::span<const PlanStep> plan, Source& source, Training training, Findings& findings,
               const Job& job) {
  Stage stage(chain, source, job);
  for (const PlanStep& planned : plan) {
    const StepType& type = step_type(planned.name);
    const std::size_t found = findings.size();
    within(fmt::format("the step \"{}\"{}", type.name,
                       planned.line > 0 ? fmt::format(" on line {} of the plan", planned.line) : ""),
           [&] {
             const Setup setup{type.checked(planned.options), chain.output(), training, job};
             chain.append({planned, learn(type, setup, stage, findings)});
             const Step& step = *chain.steps().back().step;
             if (step.reads_neighbours()) stage.hold_in_memory();
             if (const std::string why = step.why_rows_go(); !why.empty())
               count_survivors(stage, why, training, findings);
           });
    for (Finding& finding : std::span(findings).subspan(found)) finding.step = chain.steps().size();
  }
}

}  // namespace tamis
