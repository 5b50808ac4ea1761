#include "tamis/fit/executor.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/recipe/target.h"

namespace tamis {
namespace {

constexpr double kMostHeldBytes = 2e8;  // More would take as long to get from the system as to make again.

template <class Apply>
void run_pass_over(const Chain& chain, Source& source, FitPass& pass, const Apply& apply, std::size_t memory,
                   const Job& job) {
  const FitPass blank = pass;
  const bool may_thin = !chain.has_window() && !chain.drops_rows();
  const auto update = [&](Batch batch) {
    FitPass part = blank;
    if (may_thin) part.thin(batch);
    if (batch.rows == 0) return part;
    apply(batch);
    part.update(labelled_rows(std::move(batch), Job(1)));
    return part;
  };
  std::size_t batches = 0;
  std::size_t next_check = 8;
  scan(source, job, update, [&](FitPass part) {
    pass.rows() == 0 ? void(pass = std::move(part)) : pass.merge(part);
    if (memory == kAnyMemory || ++batches < next_check) return;
    next_check += next_check / 4;
    if (Archive::size_of(pass) > memory / 4)
      fail("what it must remember of the rows does not fit in {} MB. Give more {}, or another method",
           grouped(memory >> 20U), hint("memory"));
  });
}

// If the rows are one batch, which needs no copies of the pass. Returns whether they are.
template <class Apply>
bool update_at_once(Source& source, FitPass& pass, const Apply& apply) {
  source.rewind();
  const Source::Piece piece = source.next();
  if (!piece || source.share_fetched() < 1) return false;
  Batch batch = piece();
  apply(batch);
  pass.update(labelled_rows(std::move(batch), Job(1)));
  return true;
}

// Batches in memory, each as it is.
class HeldBatches final : public Source {
 public:
  explicit HeldBatches(std::vector<Batch> batches) : batches_(std::move(batches)) {}
  const std::vector<std::string>& names() const override { return names_; }
  void rewind() override { fetched_ = 0; }
  double share_fetched() const override { return static_cast<double>(fetched_) / static_cast<double>(batches_.size()); }
  bool is_read() const override { return false; }

  Piece next() override {
    if (fetched_ == batches_.size()) return {};
    return [batch = &batches_[fetched_++]] { return *batch; };
  }

 private:
  std::vector<std::string> names_;
  std::vector<Batch> batches_;
  std::size_t fetched_ = 0;
};

class MemoryExecutor final : public PassExecutor {
 public:
  MemoryExecutor(Source& source, Job job) : source_(&source), job_(std::move(job)) {}

  bool has_expensive_passes() const override { return false; }

  void run_pass(const Chain& chain, FitPass& pass, const Training& training) override {
    if (windows_end_ > applied_) hold_whole(chain);
    // Held columns cost nothing more until a step makes many of one.
    SlicedSource sliced(*source_, chain.batch_rows());
    Source* source = chain.widest() > 2 * chain.input().size() ? &sliced : source_;
    if (is_worth_holding(chain, training)) source = hold_batches(chain, *source);
    const auto apply = [&](Batch& batch) { chain.apply_for_fitting(batch, applied_); };
    const auto apply_to_all = [&](Batch& batch) { chain.apply_for_fitting(batch, applied_, nullptr, &job_); };
    if (source == &sliced || !update_at_once(*source, pass, apply_to_all))
      run_pass_over(chain, *source, pass, apply, kAnyMemory, job_);
  }

  void expect_window(const Chain& chain) override { windows_end_ = chain.steps().size(); }

 private:
  static auto costly_columns(const Chain& chain) {
    return std::ranges::count_if(chain.output(), [](const Slot& slot) { return slot.sources || slot.is_cross_fitted; });
  }

  // Most steps are quicker to apply again in each pass, while a batch is in the cache. Those that make columns are not.
  bool is_worth_holding(const Chain& chain, const Training& training) const {
    const double bytes = sizeof(double) * static_cast<double>(training.rows() * chain.output().size());
    return costly_columns(chain) > held_costly_ &&
           bytes <= std::min(kMostHeldBytes, static_cast<double>(training.sample_memory) / 8);
  }

  Source* hold_batches(const Chain& chain, Source& source) {
    std::vector<Batch> batches;
    const auto apply = [&](Batch batch) {
      chain.apply_for_fitting(batch, applied_);
      return batch;
    };
    scan(source, job_.unseen(), apply, [&](Batch batch) { batches.push_back(std::move(batch)); });
    return hold(chain, std::make_unique<HeldBatches>(std::move(batches)));
  }

  // In memory the rows need not be sorted, since they go through a window as one batch.
  void hold_whole(const Chain& chain) {
    Batch whole = gather(*source_, job_);
    chain.apply_for_fitting(whole, applied_, nullptr, &job_);
    hold(chain, std::make_unique<MemorySource>(names_of(chain.output()), std::move(whole)));
  }

  Source* hold(const Chain& chain, std::unique_ptr<Source> rows) {
    std::tie(applied_, held_costly_, held_) = std::tuple(chain.steps().size(), costly_columns(chain), std::move(rows));
    return source_ = held_.get();
  }

  Source* source_;
  std::unique_ptr<Source> held_;
  std::size_t windows_end_ = 0;
  std::size_t applied_ = 0;  // Steps that the source's rows are past.
  std::ptrdiff_t held_costly_ = 0;
  Job job_;
};

class StreamExecutor final : public PassExecutor {
 public:
  StreamExecutor(Source& source, WindowCarries& carries, std::size_t memory, Job job)
      : source_(&source), carries_(&carries), memory_(memory), job_(std::move(job)) {}

  void run_pass(const Chain& chain, FitPass& pass, const Training& /*training*/) override {
    // Carries go by the source's own batches.
    SlicedSource sliced(*source_, chain.batch_rows());
    run_pass_over(
        chain, carries_->empty() ? sliced : *source_, pass,
        [&](Batch& batch) { chain.apply_for_fitting(batch, 0, carries_); }, memory_, job_);
  }

  void expect_window(const Chain& chain) override {
    if (!chain.find_carry(chain.steps().size() - 1, *source_, RowMode::training, *carries_, memory_, job_))
      fail_for_order(memory_);
  }

 private:
  Source* source_;
  WindowCarries* carries_;
  std::size_t memory_;
  Job job_;
};

}  // namespace

std::unique_ptr<PassExecutor> make_memory_executor(MemorySource& source, const Job& job) {
  return std::make_unique<MemoryExecutor>(source, job);
}

std::unique_ptr<PassExecutor> make_stream_executor(Source& source, WindowCarries& carries, std::size_t memory,
                                                   const Job& job) {
  return std::make_unique<StreamExecutor>(source, carries, memory, job);
}

}  // namespace tamis
