// The records of an old workbook's stream, and the strings in them ([MS-XLS], sections 2.1.4 and 2.5.293).
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/io/workbook/compound_file.h"

namespace tamis {

// A record with those that continue it, read from front to back. Reading beyond its end is an error.
class BiffRecord {
 public:
  // Takes the record at the start of `stream`, which it advances. One that ends early is an error.
  explicit BiffRecord(std::string_view& stream);

  std::uint16_t type() const { return type_; }
  // The bytes that are left before the next continuation.
  std::size_t left() const { return rest_.size(); }
  bool is_done() const { return rest_.empty() && next_ == pieces_.size(); }

  template <class T>
  T read() {
    if (rest_.empty()) advance();
    const T value = value_at<T>(rest_, 0);
    rest_.remove_prefix(sizeof(T));
    return value;
  }

  void skip(std::size_t bytes);

  // A string of `length` characters, as UTF-8. Excel 95 wrote them in `code_page`, which is empty for later versions.
  std::string read_text(std::size_t length, const std::string& code_page);

 private:
  void advance();

  std::uint16_t type_;
  std::string_view rest_;
  std::vector<std::string_view> pieces_;
  std::size_t next_ = 0;
};

}  // namespace tamis
