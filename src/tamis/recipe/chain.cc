#include "tamis/recipe/chain.h"

#include <unordered_set>

#include "tamis/base/error.h"

namespace tamis {

void Chain::append(FittedStep fitted) {
  output_ = fitted.step->bind(output_);
  steps_.push_back(std::move(fitted));
}

void Chain::prune() {
  std::unordered_set<std::string> needed;
  for (const Slot& slot : output_) needed.insert(slot.source);
  std::erase_if(input_, [&](const Slot& slot) { return !needed.contains(slot.source); });
  output_ = input_;
  for (FittedStep& fitted : std::exchange(steps_, {})) {
    if (fitted.step->restrict_to(output_)) append(std::move(fitted));
  }
}

void Chain::apply(Batch& batch, std::span<Oddities> changes) const {
  for (const FittedStep& fitted : steps_) {
    fitted.step->apply(batch, changes.first(fitted.step->counters()));
    changes = changes.subspan(fitted.step->counters());
  }
}

void Chain::apply(Batch& batch) const {
  std::vector<Oddities> changes(counters());
  apply(batch, changes);
}

std::size_t Chain::counters() const {
  std::size_t count = 0;
  for (const FittedStep& fitted : steps_) count += fitted.step->counters();
  return count;
}

Findings Chain::describe(std::span<const Oddities> changes, std::size_t rows) const {
  Findings findings;
  for (const FittedStep& fitted : steps_) {
    fitted.step->describe(changes.first(fitted.step->counters()), rows, findings);
    changes = changes.subspan(fitted.step->counters());
  }
  return findings;
}

void fit_steps(Chain& chain, std::span<const PlanStep> plan, Source& source, const Training& training,
               Findings& findings, const Job& job) {
  for (const PlanStep& planned : plan) {
    const StepType& type = step_type(planned.name);
    const Setup setup{Options(type.options, planned.options), chain.output(), training, job};
    std::unique_ptr<Learner> learner = type.learn(setup);
    std::unique_ptr<Step> step;
    while (!step) {
      if (learner->wants_rows()) {
        job.begin(fmt::format("Fitting the step \"{}\"", planned.name), kScanProgress);
        const std::unique_ptr<const Learner> blank = std::exchange(learner, nullptr);
        const auto learn = [&](Batch batch) {
          chain.apply(batch);
          std::unique_ptr<Learner> part = blank->clone();
          part->update(batch);
          return part;
        };
        scan(source, job, learn, [&](std::unique_ptr<Learner> part) {
          if (learner) learner->merge(*part);
          if (!learner) learner = std::move(part);
        });
        if (!learner) fail("there are no rows to learn from");
      }
      step = learner->finish(findings);
    }
    chain.append({planned, std::move(step)});
  }
}

}  // namespace tamis
