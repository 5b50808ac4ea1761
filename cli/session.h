// One run of a command: its threads, its progress bar, its outputs, and what happens on Ctrl-C.
#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "tamis/base/job.h"
#include "tamis/io/outputs.h"

namespace tamis::cli {

struct CommonFlags {
  int threads = 0;
  bool json = false;
  bool quiet = false;
  std::optional<std::string> memory;
};

class Session {
 public:
  explicit Session(const CommonFlags& flags);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { stop_progress(); }

  const Job& job() const { return job_; }
  std::size_t memory() const { return memory_; }
  Outputs& outputs() { return outputs_; }
  bool wants_json() const { return flags_.json; }

  // The width for summaries.
  static std::size_t width();
  // Prints the result on standard output, or on standard error if a table went there.
  void print(std::string_view text, bool beside_table = false);

 private:
  void watch(const std::stop_token& stop);
  void stop_progress();

  CommonFlags flags_;
  std::size_t memory_;
  Job job_;
  Outputs outputs_;
  std::mutex screen_;
  bool shows_progress_;
  bool has_drawn_ = false;
  std::jthread watcher_;
};

}  // namespace tamis::cli
