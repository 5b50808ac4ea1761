#include "tamis/fit/pass.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/stats/kernels.h"

namespace tamis {
namespace {

void check_target(TargetUse use, const Training& training) {
  if (use >= TargetUse::required && !training.has_target) fail("it needs a target. Give {}", hint("target"));
  if (use == TargetUse::requires_classes && training.classes == 0)
    fail("it needs a target of classes. Give {} if it is one, or use another method", hint("task", "classification"));
}

}  // namespace

FitPass::Entry FitPass::entry_for(const PlanStep& step, const Layout& input, const Training& training, const Job& job) {
  const StepType& type = step_type(step.name);
  const auto setup = std::make_shared<const Setup>(type.checked(step.options), input, training, job);
  check_target(type.traits(setup->options).target, training);
  return {setup, type.learn(*setup), type.traits(setup->options).keeps_cells};
}

FitPass::FitPass(std::span<const PlanStep> steps, const Layout& input, const Training& training, const Job& job)
    : counts_(steps.empty() ? training.counts.size() : 0) {
  for (const PlanStep& step : steps) entries_.push_back(entry_for(step, input, training, job));
}

FitPass::FitPass(const FitPass& other) : counts_(other.counts_), rows_(other.rows_) {
  for (const Entry& entry : other.entries_)
    entries_.push_back({entry.setup, entry.learner ? entry.learner->clone() : nullptr, entry.keeps_cells});
}

void FitPass::speculate(std::span<const PlanStep> following) {
  const Setup& first = *entries_[0].setup;
  std::set<std::size_t> changed;
  for (const PlanStep& step : following) {
    const auto columns = entries_.back().learner->columns();
    if (!columns) return;
    if (!entries_.back().keeps_cells) changed.insert(columns->begin(), columns->end());
    try {
      Entry next = entry_for(step, first.input, first.training, first.job);
      const auto own = next.learner->columns();
      if (!own || next.setup->key_columns.time || next.setup->key_columns.group ||
          std::ranges::any_of(*own, [&](std::size_t j) { return changed.contains(j); }))
        return;
      entries_.push_back(std::move(next));
    } catch (const Error&) {
      return;  // It may name a column that is yet to be made.
    }
  }
}

std::vector<FitPass> FitPass::release_speculative() {
  std::vector<FitPass> released;
  for (Entry& entry : std::span(entries_).subspan(1))
    released.emplace_back(FitPass()).entries_.push_back(std::move(entry));
  entries_.resize(1);
  return released;
}

void FitPass::thin(Batch& batch) {
  const Sampler* sampler = entries_.size() == 1 ? learner()->sampler() : nullptr;
  if (sampler == nullptr) return;
  const std::vector<std::uint32_t> rows = sampler->choose(batch);
  if (rows.size() > batch.rows / 4) return;
  rows_ += (batch.target.empty() ? batch.rows : extent_of(batch.target).count) - rows.size();
  batch = take(batch, rows, Job(1));
}

void FitPass::update(const Batch& batch) {
  rows_ += batch.rows;
  if (counts_.size() == 1) counts_[0] += batch.rows;
  for (std::size_t row = 0; counts_.size() > 1 && row < batch.rows; ++row)
    ++counts_[static_cast<std::size_t>(batch.target[row])];
  for (std::size_t i = 0; i < entries_.size() && batch.rows > 0; ++i) {
    try {
      if (entries_[i].learner) entries_[i].learner->update(batch);
    } catch (const Error& error) {
      // A speculative learner may fail on a column that would never have reached it.
      if (i == 0 || error.fault() != Fault::data) throw;
      entries_[i].learner = nullptr;
    }
  }
}

void FitPass::merge(const FitPass& later) {
  rows_ += later.rows_;
  std::ranges::transform(counts_, later.counts_, counts_.begin(), std::plus());
  for (std::size_t i = 0; i < entries_.size() && later.rows_ > 0; ++i) {
    if (!later.entries_[i].learner) entries_[i].learner = nullptr;
    if (entries_[i].learner) entries_[i].learner->merge(*later.entries_[i].learner);
  }
}

void FitPass::serialise(Archive& archive) {
  archive(counts_, rows_);
  for (Entry& entry : entries_) {
    bool has_failed = !entry.learner;
    archive(has_failed);
    has_failed ? entry.learner.reset() : entry.learner->serialise(archive);
  }
}

}  // namespace tamis
