// One row of a JSON table, by simdjson.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace tamis {

class JsonObjectReader {
 public:
  // Both last until the next call.
  using OnMember = std::function<void(std::string_view key, std::string_view value)>;

  // Without `wants_values`, values are not checked, and only their first character is given.
  explicit JsonObjectReader(bool wants_values);
  JsonObjectReader(const JsonObjectReader&) = delete;
  JsonObjectReader& operator=(const JsonObjectReader&) = delete;
  ~JsonObjectReader();

  // A number keeps its digits, null and NaN are empty, and a nested value is JSON without spaces. `noun` and `number`
  // name the row in an error.
  // `rest` is the number of bytes that may be read after the text. Values that need no change are then views of it.
  void read(std::string_view text, std::size_t rest, std::string_view noun, std::size_t number,
            const OnMember& on_member);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace tamis
