#include "tamis/fit/pass.h"

#include <algorithm>

#include "tamis/base/error.h"

namespace tamis {

FitPass::Pupil FitPass::enrol(const PlanStep& step, const Layout& input, const Training& training, const Job& job) {
  const StepType& type = step_type(step.name);
  const auto setup = std::make_shared<const Setup>(type.checked(step.options), input, training, job);
  return {setup, type.learn(*setup), type.only_removes};
}

FitPass::FitPass(std::span<const PlanStep> steps, const Layout& input, const Training& training, const Job& job)
    : counts_(steps.empty() ? training.counts.size() : 0) {
  for (const PlanStep& step : steps) pupils_.push_back(enrol(step, input, training, job));
}

FitPass::FitPass(const FitPass& other) : counts_(other.counts_), rows_(other.rows_) {
  for (const Pupil& pupil : other.pupils_)
    pupils_.push_back({pupil.setup, pupil.learner ? pupil.learner->clone() : nullptr, pupil.only_removes});
}

void FitPass::add_riders(std::span<const PlanStep> following) {
  std::set<std::size_t> changed;
  for (const PlanStep& step : following) {
    const auto columns = pupils_.back().learner->columns();
    if (!columns) return;
    if (!pupils_.back().only_removes) changed.insert(columns->begin(), columns->end());
    try {
      Pupil rider = enrol(step, setup().input, setup().training, setup().job);
      const auto own = rider.learner->columns();
      if (!own || rider.setup->key_columns.time || rider.setup->key_columns.group ||
          std::ranges::any_of(*own, [&](std::size_t j) { return changed.contains(j); }))
        return;
      pupils_.push_back(std::move(rider));
    } catch (const Error&) {
      return;  // It may name a column that is yet to be made.
    }
  }
}

std::vector<FitPass> FitPass::release_riders() {
  std::vector<FitPass> riders;
  for (Pupil& pupil : std::span(pupils_).subspan(1)) riders.emplace_back(FitPass()).pupils_.push_back(std::move(pupil));
  pupils_.resize(1);
  return riders;
}

void FitPass::update(const Batch& batch) {
  rows_ += batch.rows;
  if (counts_.size() == 1) counts_[0] += batch.rows;
  for (std::size_t row = 0; counts_.size() > 1 && row < batch.rows; ++row)
    ++counts_[static_cast<std::size_t>(batch.target[row])];
  for (std::size_t i = 0; i < pupils_.size() && batch.rows > 0; ++i) {
    try {
      if (pupils_[i].learner) pupils_[i].learner->update(batch);
    } catch (const Error& error) {
      // A rider may fail on a column that would never have reached it.
      if (i == 0 || error.fault() != Fault::data) throw;
      pupils_[i].learner = nullptr;
    }
  }
}

void FitPass::merge(const FitPass& later) {
  rows_ += later.rows_;
  std::ranges::transform(counts_, later.counts_, counts_.begin(), std::plus());
  for (std::size_t i = 0; i < pupils_.size() && later.rows_ > 0; ++i) {
    if (!later.pupils_[i].learner) pupils_[i].learner = nullptr;
    if (pupils_[i].learner) pupils_[i].learner->merge(*later.pupils_[i].learner);
  }
}

void FitPass::serialise(Archive& archive) {
  archive(counts_, rows_);
  for (Pupil& pupil : pupils_) {
    bool has_failed = !pupil.learner;
    archive(has_failed);
    has_failed ? pupil.learner.reset() : pupil.learner->serialise(archive);
  }
}

}  // namespace tamis
