#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace tamis {

enum class Fault : std::uint8_t {
  data,       // A problem with the data or a file.
  usage,      // A wrong call, whatever the data.
  cancelled,  // The caller asked to stop.
};

// The one exception that Tamis throws. Its message names the cause and, where there is one, the flag that mends it.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(Fault::data, fmt::format(message, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void misuse(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(Fault::usage, fmt::format(message, std::forward<Args>(args)...));
}

// Runs `work`, and puts `place` (a file, a step) before the message of any problem with the data.
template <class Work>
decltype(auto) within(std::string_view place, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.fault() != Fault::data) throw;
    fail("{}: {}", place, error.what());
  }
}

}  // namespace tamis
