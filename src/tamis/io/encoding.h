// Text in other encodings as UTF-8, by ICU. Nothing is guessed: an invalid byte is an error.
#pragma once

#include <unicode/ucnv.h>

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "tamis/base/message.h"

namespace tamis {

inline Message encoding_advice() {
  return compose("Name its encoding with {}, such as gbk, gb18030, utf-16 or windows-1252", hint("encoding"));
}

// Whether it is a name for UTF-8, with a byte order mark or without.
bool names_utf8(const std::string& encoding);

// Converts a stream chunk by chunk. An empty chunk ends it. Names such as cp949 mean what they mean in Python.
class Transcoder {
 public:
  explicit Transcoder(const std::string& encoding);
  Transcoder(const Transcoder&) = delete;
  Transcoder& operator=(const Transcoder&) = delete;
  ~Transcoder() = default;

  std::string convert(std::string_view chunk);

 private:
  std::string encoding_;
  std::shared_ptr<UConverter> from_;
  std::shared_ptr<UConverter> to_;
  std::array<UChar, 4096> pivot_;
  UChar* pivot_source_ = pivot_.data();
  UChar* pivot_target_ = pivot_.data();
  std::size_t line_ = 1;
};

std::string to_utf8(std::string_view text, const std::string& encoding);

}  // namespace tamis
