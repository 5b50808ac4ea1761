// Fits the steps of a plan, one after another.
#pragma once

#include <span>

#include "tamis/fit/pass.h"

namespace tamis {

// `training` with the counts of these rows.
Training recount(Training training, const Batch& rows);

// Returns freed memory to the system, if memory is so short that this is worth its time.
void release_if_short(const Training& training);

// The training rows, wherever they are.
class PassExecutor {
 public:
  PassExecutor() = default;
  PassExecutor(const PassExecutor&) = delete;
  PassExecutor& operator=(const PassExecutor&) = delete;
  virtual ~PassExecutor() = default;

  // One pass: gives the lesson every row, as it is after the chain.
  virtual void run_pass(const Chain& chain, FitPass& lesson, const Training& training) = 0;
  // The chain has gained a step that reads neighbours.
  virtual void expect_neighbours(const Chain& chain) = 0;
  // Whether saving a pass is worth some work that may be wasted.
  virtual bool has_expensive_passes() const { return true; }
};

// Rows that are read again for each pass. A state that outgrows `memory` is an error.
class StreamExecutor final : public PassExecutor {
 public:
  StreamExecutor(Source& source, WindowCarries& carries, std::size_t memory, Job job)
      : source_(&source), carries_(&carries), memory_(memory), job_(std::move(job)) {}

  void run_pass(const Chain& chain, FitPass& lesson, const Training& training) override;
  void expect_neighbours(const Chain& chain) override;

 private:
  Source* source_;
  WindowCarries* carries_;
  std::size_t memory_;
  Job job_;
};

// Adds steps to the chain, each after as many passes as it needs. The stage has training rows in the chain's input
// layout. Returns how many of them no step drops.
std::size_t fit_steps(Chain& chain, std::span<const PlanStep> plan, PassExecutor& stage, Training training,
                      Findings& findings, const Job& job);

// The same for rows in memory.
void fit_steps(Chain& chain, std::span<const PlanStep> plan, MemorySource& source, const Training& training,
               Findings& findings, const Job& job);

}  // namespace tamis
