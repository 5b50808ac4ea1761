#include "tamis/base/message.h"

#include <algorithm>

namespace tamis {

std::string as_flag(const Hint& hint) {
  std::string flag = "--" + hint.option;
  std::ranges::replace(flag, '_', '-');
  const std::string value = hint.column.empty() ? hint.value : hint.column + '=' + hint.value;
  if (value.empty()) return flag;
  flag += value[0] == '-' ? '=' : ' ';
  if (value.find_first_of(" \t\n\r'\"\\$`!#&*()[]{}<>|;?~") == std::string::npos) return flag + value;
  flag += '\'';
  for (const char c : value) flag += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return flag + '\'';
}

std::vector<Hint> Message::hints() const {
  std::vector<Hint> all;
  all.reserve(hints_.size());
  for (const auto& entry : hints_) all.push_back(entry.second);
  return all;
}

std::string Message::worded(Wording wording) const {
  std::string text;
  std::size_t done = 0;
  for (const auto& [place, hint] : hints_) {
    text.append(text_, done, place - done).append(wording(hint));
    done = place;
  }
  return text.append(text_, done);
}

void Composer::append(const Message& inner) {
  for (const auto& [place, hint] : inner.hints_) whole_.hints_.emplace_back(text_.size() + place, hint);
  text_.append(inner.text_);
}

Message Composer::finish(fmt::string_view pattern, fmt::format_args args) {
  fmt::vformat_to(fmt::appender(text_), pattern, args);
  whole_.text_ = fmt::to_string(text_);
  return std::move(whole_);
}

}  // namespace tamis
