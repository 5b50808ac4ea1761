#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "tamis/base/message.h"

namespace tamis {

enum class Fault : std::uint8_t {
  data,       // A problem with the data or a file.
  usage,      // A wrong call, whatever the data.
  cancelled,  // The caller asked to stop.
};

// The one exception that Tamis throws. Its message names the cause and, where there is one, the option that mends it.
// `what` words that as a flag.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, Message message)
      : std::runtime_error(message.worded()), fault_(fault), message_(std::make_shared<Message>(std::move(message))) {}
  Fault fault() const { return fault_; }
  const Message& message() const { return *message_; }

 private:
  Fault fault_;
  std::shared_ptr<const Message> message_;  // Copying an exception must not throw.
};

[[noreturn]] void throw_error(Fault fault, Message message);

template <class... Args>
[[noreturn]] void fail(MessagePattern<Args...> pattern, const Args&... args) {
  throw_error(Fault::data, compose<Args...>(pattern, args...));
}

template <class... Args>
[[noreturn]] void misuse(MessagePattern<Args...> pattern, const Args&... args) {
  throw_error(Fault::usage, compose<Args...>(pattern, args...));
}

// Runs `work`, and puts `place` (a file, a step) before the message of any problem with the data.
template <class Work>
decltype(auto) within(std::string_view place, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.fault() != Fault::data) throw;
    fail("{}: {}", place, error.message());
  }
}

}  // namespace tamis
