// Where passes run. fit/remote.h has the executor for other machines.
#pragma once

#include <memory>

#include "tamis/fit/pass.h"

namespace tamis {

class PassExecutor {
 public:
  PassExecutor() = default;
  PassExecutor(const PassExecutor&) = delete;
  PassExecutor& operator=(const PassExecutor&) = delete;
  virtual ~PassExecutor() = default;

  // Gives the pass every training row, as it is after the chain.
  virtual void run_pass(const Chain& chain, FitPass& pass, const Training& training) = 0;
  // The chain has gained a step with a window.
  virtual void expect_window(const Chain& chain) = 0;
  // Whether saving a pass is worth some work that may be wasted.
  virtual bool has_expensive_passes() const { return true; }
};

// The source of each has training rows in the chain's input layout, and must outlive it.
std::unique_ptr<PassExecutor> make_memory_executor(MemorySource& source, const Job& job);

// It reads the rows again for each pass, and leaves the carries of any windows. A state that outgrows `memory` is an
// error.
std::unique_ptr<PassExecutor> make_stream_executor(Source& source, WindowCarries& carries, std::size_t memory,
                                                   const Job& job);

}  // namespace tamis
