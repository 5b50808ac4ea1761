// Messages that name options. Each front end has its own words for an option, such as --keep-codes and keep_codes=True,
// so a message keeps them apart from its text.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace tamis {

// An option that the user could give.
struct Hint {
  std::string option;  // As a flag has it, with underscores: "date_format".
  std::string value;   // Empty for a switch, or where any value is meant.
  std::string column;  // If the value is for one column.
};

template <class Value = std::string_view>
Hint hint(std::string_view option, const Value& value = {}, std::string_view column = {}) {
  return {std::string(option), fmt::to_string(value), std::string(column)};
}

using Wording = std::string (*)(const Hint& hint);

// The command line's wording, quoted for a shell where it must be.
std::string as_flag(const Hint& hint);

class Message {
 public:
  Message() = default;
  // NOLINTBEGIN(google-explicit-constructor): plain text is a message, and so is a hint.
  Message(std::string text) : text_(std::move(text)) {}
  Message(std::string_view text) : text_(text) {}
  Message(const char* text) : text_(text) {}
  Message(Hint hint) : hints_{{0, std::move(hint)}} {}
  // NOLINTEND(google-explicit-constructor)

  bool empty() const { return text_.empty() && hints_.empty(); }
  std::vector<Hint> hints() const;
  std::string worded(Wording wording = as_flag) const;

 private:
  friend class Composer;

  std::string text_;
  std::vector<std::pair<std::size_t, Hint>> hints_;  // Each with its place in the text.
};

// Formats text among which messages stand. Use it through `compose`.
class Composer {
 public:
  struct Inner {
    Composer* composer;
    Message message;
  };

  template <class T>
  static constexpr bool kIsMessage = std::is_same_v<T, Message> || std::is_same_v<T, Hint>;

  template <class T>
  decltype(auto) argument(const T& value) {
    if constexpr (kIsMessage<T>) {
      return Inner{this, value};
    } else {
      return (value);
    }
  }

  template <class... Args>
  Message format(fmt::string_view pattern, const Args&... args) {
    return finish(pattern, fmt::make_format_args(args...));
  }

  void append(const Message& inner);

 private:
  Message finish(fmt::string_view pattern, fmt::format_args args);

  fmt::memory_buffer text_;
  Message whole_;
};

template <class... Args>
using MessagePattern = fmt::format_string<std::conditional_t<Composer::kIsMessage<Args>, Composer::Inner, Args>...>;

// As `fmt::format`, but arguments may also be hints and messages.
template <class... Args>
Message compose(MessagePattern<Args...> pattern, const Args&... args) {
  Composer composer;
  return composer.format(pattern.get(), composer.argument(args)...);
}

}  // namespace tamis

template <>
struct fmt::formatter<tamis::Composer::Inner> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }

  static auto format(const tamis::Composer::Inner& inner, format_context& context) {
    inner.composer->append(inner.message);
    return context.out();
  }
};
