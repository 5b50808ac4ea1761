#include "tamis/fit/executor.h"

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {
namespace {

template <class Apply>
void run_pass_over(Source& source, FitPass& pass, const Apply& apply, std::size_t memory, const Job& job) {
  const FitPass blank = pass;
  const auto update = [&](Batch batch) {
    apply(batch);
    FitPass part = blank;
    part.update(batch);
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

class MemoryExecutor final : public PassExecutor {
 public:
  MemoryExecutor(Source& source, Job job) : source_(&source), job_(std::move(job)) {}

  bool has_expensive_passes() const override { return false; }

  void run_pass(const Chain& chain, FitPass& pass, const Training& /*training*/) override {
    if (windows_end_ > applied_) hold_applied(chain);
    // Held columns cost nothing more until a step makes many of one.
    SlicedSource sliced(*source_, chain.batch_rows());
    run_pass_over(
        chain.widest() > 2 * chain.input().size() ? sliced : *source_, pass,
        [&](Batch& batch) { chain.apply_for_fitting(batch, applied_); }, kAnyMemory, job_);
  }

  void expect_window(const Chain& chain) override { windows_end_ = chain.steps().size(); }

 private:
  // In memory the rows need not be sorted, since they go through a window as one batch.
  void hold_applied(const Chain& chain) {
    Batch whole = gather(*source_, job_);
    chain.apply_for_fitting(whole, std::exchange(applied_, chain.steps().size()), nullptr, &job_);
    held_ = std::make_unique<MemorySource>(names_of(chain.output()), std::move(whole));
    source_ = held_.get();
  }

  Source* source_;
  std::unique_ptr<Source> held_;
  std::size_t windows_end_ = 0;
  std::size_t applied_ = 0;  // Steps that the source's rows are past.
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
        carries_->empty() ? sliced : *source_, pass, [&](Batch& batch) { chain.apply_for_fitting(batch, 0, carries_); },
        memory_, job_);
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
