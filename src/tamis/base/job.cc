#include "tamis/base/job.h"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "tamis/base/error.h"

namespace tamis {

constexpr std::chrono::milliseconds kPollEvery(30);

struct Job::Shared {
  // Work on every core shares the calling thread's arena, which saves making one for each call.
  explicit Shared(int threads) {
    if (threads > 1 && threads < tbb::info::default_concurrency()) arena.emplace(threads);
  }

  template <class Work>
  void execute(const Work& work) {
    arena ? arena->execute(work) : work();
  }

  std::optional<tbb::task_arena> arena;
  std::function<bool()> should_cancel;
  std::thread::id polling_thread;
  std::chrono::steady_clock::time_point next_poll;
  std::atomic<bool> cancelled = false;
  std::atomic<std::size_t> done = 0;
  std::atomic<std::size_t> rows = 0;
  std::mutex mutex;
  std::size_t passes = 0;
  Progress progress;
};

Job::Job(int threads) : shared_(std::make_shared<Shared>(threads)), serial_(threads == 1) {}

void Job::for_each(std::size_t count, const std::function<void(std::size_t)>& body) const {
  if (serial_ || count <= 1) {
    for (std::size_t i = 0; i < count; ++i) {
      check();
      body(i);
    }
    return;
  }
  std::atomic<std::size_t> first_failure = count;
  std::exception_ptr failure;
  std::mutex mutex;
  const auto guarded = [&](std::size_t i) {
    if (i > first_failure) return;
    try {
      check();
      body(i);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (i > first_failure) return;
      first_failure = i;
      failure = std::current_exception();
    }
  };
  shared_->execute([&] { tbb::parallel_for(std::size_t{0}, count, guarded); });
  if (failure) std::rethrow_exception(failure);
}

void Job::stream(const std::function<Task()>& next) const {
  using Ending = std::function<void()>;
  if (serial_) {
    while (const Task task = next()) {
      check();
      task()();
    }
    return;
  }
  // An exception travels down the pipeline as an ending that throws, so that it surfaces in order. It must not
  // leave a filter, since oneTBB would then leak the items that wait.
  const auto rethrowing = [] {
    return Ending([thrown = std::current_exception()] { std::rethrow_exception(thrown); });
  };
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto take = [&](tbb::flow_control& control) -> Task {
    try {
      check();
      Task task = failed ? Task() : next();
      if (!task) control.stop();
      return task;
    } catch (...) {
      failed = true;
      return [ending = rethrowing()] { return ending; };
    }
  };
  const auto work = [&](const Task& task) {
    try {
      return task();
    } catch (...) {
      return rethrowing();
    }
  };
  const auto end = [&](const Ending& ending) {
    try {
      if (!failure) ending();
    } catch (...) {
      failure = std::current_exception();
      failed = true;
    }
  };
  shared_->execute([&] {
    tbb::parallel_pipeline(2 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()),
                           tbb::make_filter<void, Task>(tbb::filter_mode::serial_in_order, take) &
                               tbb::make_filter<Task, Ending>(tbb::filter_mode::parallel, work) &
                               tbb::make_filter<Ending, void>(tbb::filter_mode::serial_in_order, end));
  });
  if (failure) std::rethrow_exception(failure);
}

std::size_t Job::threads() const {
  if (serial_) return 1;
  return static_cast<std::size_t>(shared_->arena ? shared_->arena->max_concurrency()
                                                 : tbb::info::default_concurrency());
}

Job Job::sized_for(std::size_t cells) const {
  Job job = *this;
  job.serial_ |= cells < 20'000;
  return job;
}

void Job::cancel() const { shared_->cancelled = true; }

void Job::poll(std::function<bool()> should_cancel) const {
  shared_->should_cancel = std::move(should_cancel);
  shared_->polling_thread = std::this_thread::get_id();
  shared_->next_poll = std::chrono::steady_clock::now() + kPollEvery;
}

void Job::check() const {
  if (shared_->polling_thread == std::this_thread::get_id() && !shared_->cancelled &&
      std::chrono::steady_clock::now() > shared_->next_poll) {
    if (shared_->should_cancel()) cancel();
    shared_->next_poll = std::chrono::steady_clock::now() + kPollEvery;
  }
  if (shared_->cancelled.load(std::memory_order_relaxed)) throw Error(Fault::cancelled, "cancelled");
}

void Job::begin(std::string stage, std::size_t total) const {
  if (!seen_) return;
  const std::scoped_lock lock(shared_->mutex);
  shared_->progress = {.stage = std::move(stage), .total = total, .start = std::chrono::steady_clock::now()};
  shared_->done = 0;
}

void Job::advance(std::size_t amount) const {
  if (seen_) shared_->done += amount;
}

void Job::begin_pass() const {
  if (!seen_) return;
  const std::scoped_lock lock(shared_->mutex);
  shared_->progress.pass = ++shared_->passes;
  shared_->rows = 0;
}

void Job::add_rows(std::size_t rows) const {
  if (seen_) shared_->rows += rows;
}

Progress Job::progress() const {
  const std::scoped_lock lock(shared_->mutex);
  Progress now = shared_->progress;
  now.done = shared_->done;
  now.rows = shared_->rows;
  return now;
}

Job Job::unseen() const {
  Job job = *this;
  job.seen_ = false;
  return job;
}

}  // namespace tamis
