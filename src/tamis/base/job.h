#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>

namespace tamis {

struct Progress {
  std::string stage;
  std::size_t done = 0;
  std::size_t total = 0;  // 0 when it is not known.
  std::size_t pass = 0;   // Over rows that are not in memory, from 1; or 0 if this stage makes none.
  std::size_t rows = 0;   // Read in that pass.
  std::chrono::steady_clock::time_point start;
};

// The threads of one piece of work, its progress, and the means to stop it. Copies share all three, and every member
// may be called from any thread. No result depends on the number of threads.
class Job {
 public:
  // What a stream does with one item: work that may run beside that of other items, and which returns the work that
  // must then run alone and in the items' order.
  using Task = std::function<std::function<void()>()>;

  // `threads` = 0 uses every core.
  explicit Job(int threads = 0);

  // Calls `body(i)` for each i below `count`. If several calls throw, the first of them by index wins.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& body) const;

  // Takes tasks from `next` until it gives an empty one, with few of them under way at a time. The earliest
  // task's exception wins.
  void stream(const std::function<Task()>& next) const;

  std::size_t threads() const;

  // The same job on the calling thread alone if `cells` are too few to repay waking the others.
  Job sized_for(std::size_t cells) const;

  // Before any work: has `check` ask `should_cancel` every 30 ms or so, and only on the thread that calls this.
  void poll(std::function<bool()> should_cancel) const;
  void cancel() const;
  // Throws if the job was cancelled. Long loops call it every few milliseconds.
  void check() const;

  void begin(std::string stage, std::size_t total = 0) const;
  void advance(std::size_t amount = 1) const;
  void begin_pass() const;
  void add_rows(std::size_t rows) const;
  Progress progress() const;
  // The same job for a part whose stages the user need not see.
  Job unseen() const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  bool serial_;
  bool seen_ = true;
};

}  // namespace tamis
