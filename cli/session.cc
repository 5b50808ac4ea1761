#include "session.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <indicators/progress_bar.hpp>
#include <iostream>

#include "tamis/base/error.h"
#include "tamis/base/large_blocks.h"
#include "tamis/base/memory.h"
#include "tamis/base/words.h"
#include "tamis/io/columnar/read_pool.h"
#include "tamis/io/write.h"
#include "tamis/report/terminal/progress.h"
#include "tamis/report/terminal/screen.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace tamis::cli {
namespace {

// Has the allocator return large blocks to the system as soon as they are freed.
void release_memory_promptly() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 2 << 20U);
  mallopt(M_TRIM_THRESHOLD, 16 << 20U);
#endif
}

using namespace std::chrono_literals;

constexpr std::string_view kEraseLine = "\r\033[K";

// A handler can reach nothing but a global.
std::atomic<int> caught_signal = 0;

void catch_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that the caller ignores, as nohup does, stays ignored.
    if (std::signal(number, [](int caught) { caught_signal = caught; }) == SIG_IGN)
      std::ignore = std::signal(number, SIG_IGN);
  }
}

std::size_t width_of(int terminal) {
  winsize size{};
  const bool known = ioctl(terminal, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return known ? std::clamp<std::size_t>(size.ws_col - 1U, 50, 120) : 110;
}

std::size_t memory_of(const CommonFlags& flags) {
  const std::size_t memory = flags.memory ? bytes_of("--memory", *flags.memory) : usual_memory();
  if (memory < kLeastMemory) misuse("--memory must be at least {}MB", kLeastMemory >> 20U);
  return memory;
}

// Each thread has batches under way.
int threads_of(const CommonFlags& flags, std::size_t memory) {
  const auto affordable = static_cast<int>(std::min<std::size_t>(memory / (kLeastMemory / 2), 4096));
  return flags.threads > 0 ? std::min(flags.threads, affordable) : affordable;
}

void draw(const Progress& progress) {
  namespace option = indicators::option;
  indicators::ProgressBar bar(option::BarWidth(10), option::Start(""), option::Fill("█"), option::Lead("█"),
                              option::Remainder("░"), option::End(""), option::ShowPercentage(progress.total > 0),
                              option::PostfixText(fitted(describe(progress), width_of(STDERR_FILENO) - 17)),
                              option::Stream(std::cerr));
  std::cerr << kEraseLine;
  bar.set_progress(progress.total == 0 ? 0 : std::min<std::size_t>(99, 100 * progress.done / progress.total));
}

}  // namespace

Session::Session(const CommonFlags& flags)
    : flags_(flags),
      memory_(memory_of(flags)),
      job_(threads_of(flags, memory_)),
      shows_progress_(!flags.quiet && isatty(STDERR_FILENO) != 0) {
  limit_io_threads(std::min(threads_of(flags, memory_), static_cast<int>(std::thread::hardware_concurrency())));
  limit_read_pool(memory_);
  if (memory_ < 2 * kLeastMemory) {
    release_memory_promptly();
  } else {
    reuse_memory();
    keep_freed_blocks(memory_ / 64);
  }
  catch_signals();
  watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

// On a signal the process ends from here, wherever the work is, once the unfinished outputs are gone.
void Session::watch(const std::stop_token& stop) {
  std::condition_variable_any never;
  std::unique_lock lock(screen_);
  for (int tick = 1; !never.wait_for(lock, stop, 25ms, [&] { return stop.stop_requested(); }); ++tick) {
    if (const int number = caught_signal) {
      outputs_.abandon();
      if (has_drawn_) std::cerr << kEraseLine;
      std::ignore = std::signal(number, SIG_DFL);
      std::ignore = std::raise(number);
    }
    if (!shows_progress_ || tick < 16 || tick % 4 != 0) continue;
    draw(job_.progress());
    has_drawn_ = true;
  }
}

void Session::stop_progress() {
  const std::scoped_lock lock(screen_);
  shows_progress_ = false;
  if (std::exchange(has_drawn_, false)) std::cerr << kEraseLine;
}

std::size_t Session::width() { return width_of(STDOUT_FILENO); }

void Session::print(std::string_view text, bool beside_table) {
  stop_progress();
  if (flags_.quiet && !flags_.json) return;
  if (!((beside_table ? std::cerr : std::cout) << text << std::flush) && errno != EPIPE)
    fail("standard output cannot be written");
}

}  // namespace tamis::cli
