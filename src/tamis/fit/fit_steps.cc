#include "tamis/fit/fit_steps.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "tamis/base/error.h"
#include "tamis/base/memory.h"
#include "tamis/base/words.h"
#include "tamis/recipe/target.h"

namespace tamis {
namespace {

template <class Apply>
void run_pass_over(Source& source, FitPass& lesson, const Apply& apply, std::size_t memory, const Job& job) {
  const FitPass blank = lesson;
  const auto update = [&](Batch batch) {
    apply(batch);
    FitPass part = blank;
    part.update(batch);
    return part;
  };
  std::size_t batches = 0;
  std::size_t next_check = 8;
  scan(source, job, update, [&](FitPass part) {
    lesson.rows() == 0 ? void(lesson = std::move(part)) : lesson.merge(part);
    if (memory == kAnyMemory || ++batches < next_check) return;
    next_check += next_check / 4;
    if (Archive::size_of(lesson) > memory / 4)
      fail("what it must remember of the rows does not fit in {} MB. Give more {}, or another method",
           grouped(memory >> 20U), hint("memory"));
  });
}

class MemoryExecutor final : public PassExecutor {
 public:
  MemoryExecutor(Source& source, Job job) : source_(&source), job_(std::move(job)) {}

  bool has_expensive_passes() const override { return false; }

  void run_pass(const Chain& chain, FitPass& lesson, const Training& /*training*/) override {
    // Held columns cost nothing more until a step makes many of one.
    SlicedSource sliced(*source_, chain.batch_rows());
    run_pass_over(
        chain.widest() > 2 * chain.input().size() ? sliced : *source_, lesson,
        [&](Batch& batch) { chain.apply_to_training(batch, passed_); }, kAnyMemory, job_);
  }

  // In memory the rows need not be sorted, since they go through the step as one batch.
  void expect_neighbours(const Chain& chain) override {
    Batch whole = gather(*source_, job_);
    chain.apply_to_training(whole, std::exchange(passed_, chain.steps().size()));
    held_ = std::make_unique<MemorySource>(names_of(chain.output()), std::move(whole));
    source_ = held_.get();
  }

 private:
  Source* source_;
  std::unique_ptr<Source> held_;
  std::size_t passed_ = 0;  // Steps that the source's rows are past.
  Job job_;
};

class Fitter {
 public:
  Fitter(Chain& chain, PassExecutor& stage, Training& training, Findings& findings, Job job)
      : chain_(&chain), stage_(&stage), training_(&training), findings_(&findings), job_(std::move(job)) {}

  // The first of `steps`.
  void fit(std::span<const PlanStep> steps) {
    chain_->append({steps[0], learn(steps)});
    release_if_short(*training_);
    const Step& step = *chain_->steps().back().step;
    if (step.reads_neighbours()) stage_->expect_neighbours(*chain_);
    if (const std::string why = step.why_rows_go(); !why.empty()) count_survivors(why);
  }

 private:
  std::unique_ptr<Step> learn(std::span<const PlanStep> steps) {
    FitPass lesson(steps.first(1), chain_->output(), *training_, job_);
    bool has_ridden = false;
    if (!riders_.empty()) {
      has_ridden = riders_.front().learner() != nullptr && lesson.learner()->adopt(*riders_.front().learner());
      riders_.pop_front();
    }
    for (bool is_first = true;; is_first = false) {
      if (lesson.learner()->wants_rows() && !(is_first && has_ridden)) {
        if (is_first && riders_.empty() && stage_->has_expensive_passes()) lesson.add_riders(steps.subspan(1));
        job_.begin(fmt::format("Fitting the step \"{}\"", steps[0].name), kScanProgress);
        lesson.start_pass();
        stage_->run_pass(*chain_, lesson, *training_);
        if (lesson.rows() == 0) fail("there are no rows to learn from");
        if (lesson.rows() != training_->rows()) fail("the rows changed from one pass to the next");
        std::ranges::move(lesson.release_riders(), std::back_inserter(riders_));
        release_if_short(*training_);
      }
      if (std::unique_ptr<Step> step = lesson.learner()->finish(*findings_)) return step;
    }
  }

  void count_survivors(const std::string& why) {
    riders_.clear();
    FitPass lesson({}, chain_->output(), *training_, job_);
    job_.begin("Counting the rows that stay", kScanProgress);
    stage_->run_pass(*chain_, lesson, *training_);
    const std::size_t dropped = training_->rows() - lesson.rows();
    training_->counts = lesson.counts();
    if (training_->rows() < (training_->has_target ? kFewestTrainingRows : 1))
      fail("it drops {} {}, and leaves too few to learn from", counted(dropped, "row"), why);
    if (dropped > 0)
      findings_->push_back(
          {Topic::dropped_rows, "", dropped, fmt::format("{} {} dropped", counted(dropped, "row"), why)});
  }

  Chain* chain_;
  PassExecutor* stage_;
  Training* training_;
  Findings* findings_;
  Job job_;
  std::deque<FitPass> riders_;  // One for each of the next steps, after its first pass.
};

}  // namespace

void StreamExecutor::run_pass(const Chain& chain, FitPass& lesson, const Training& /*training*/) {
  // Stitches go by the source's own batches.
  SlicedSource sliced(*source_, chain.batch_rows());
  run_pass_over(
      carries_->empty() ? sliced : *source_, lesson, [&](Batch& batch) { chain.apply_to_training(batch, 0, carries_); },
      memory_, job_);
}

void StreamExecutor::expect_neighbours(const Chain& chain) {
  if (!chain.stitch(chain.steps().size() - 1, *source_, Rows::training, *carries_, memory_, job_))
    fail_for_order(memory_);
}

void release_if_short(const Training& training) {
  if (training.sample_memory < 8 * kLeastMemory) release_memory();
}

Training recount(Training training, const Batch& rows) {
  training.counts.resize(std::max<std::size_t>(1, training.classes));
  FitPass lesson({}, {}, training, Job(1));
  lesson.update(rows);
  training.counts = lesson.counts();
  return training;
}

std::size_t fit_steps(Chain& chain, std::span<const PlanStep> plan, PassExecutor& stage, Training training,
                      Findings& findings, const Job& job) {
  Fitter fitter(chain, stage, training, findings, job);
  for (; !plan.empty(); plan = plan.subspan(1)) {
    const std::size_t found = findings.size();
    within(fmt::format("the step \"{}\"{}", step_type(plan[0].name).name,
                       plan[0].line > 0 ? fmt::format(" on line {} of the plan", plan[0].line) : ""),
           [&] { fitter.fit(plan); });
    for (Finding& finding : std::span(findings).subspan(found)) finding.step = chain.steps().size();
  }
  return training.rows();
}

void fit_steps(Chain& chain, std::span<const PlanStep> plan, MemorySource& source, const Training& training,
               Findings& findings, const Job& job) {
  MemoryExecutor stage(source, job);
  fit_steps(chain, plan, stage, training, findings, job);
}

}  // namespace tamis
