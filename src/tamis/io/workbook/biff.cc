#include "tamis/io/workbook/biff.h"

#include <unicode/unistr.h>

#include <algorithm>

#include "tamis/io/encoding.h"

namespace tamis {
namespace {

constexpr std::uint16_t kContinue = 0x3c;
constexpr unsigned kIsWide = 1;
constexpr unsigned kHasPhonetics = 4;
constexpr unsigned kHasRuns = 8;

std::string_view take_body(std::string_view& stream) {
  const std::size_t size = value_at<std::uint16_t>(stream, 2);
  if (size + 4 > stream.size()) fail("the workbook is damaged or cut short");
  const std::string_view body = stream.substr(4, size);
  stream.remove_prefix(size + 4);
  return body;
}

}  // namespace

BiffRecord::BiffRecord(std::string_view& stream) : type_(value_at<std::uint16_t>(stream, 0)), rest_(take_body(stream)) {
  while (stream.size() >= 4 && value_at<std::uint16_t>(stream, 0) == kContinue) pieces_.push_back(take_body(stream));
}

void BiffRecord::advance() {
  if (next_ == pieces_.size()) fail("the workbook is damaged: a record ends early");
  rest_ = pieces_[next_++];
}

void BiffRecord::skip(std::size_t bytes) {
  while (bytes > rest_.size()) {
    bytes -= rest_.size();
    advance();
  }
  rest_.remove_prefix(bytes);
}

std::string BiffRecord::read_text(std::size_t length, const std::string& code_page) {
  if (!code_page.empty()) {
    std::string bytes;
    while (bytes.size() < length) bytes += read<char>();
    return to_utf8(bytes, code_page);
  }
  unsigned flags = length == 0 && is_done() ? 0 : read<std::uint8_t>();
  std::size_t trailing = (flags & kHasRuns) != 0 ? std::size_t{4} * read<std::uint16_t>() : 0;
  trailing += (flags & kHasPhonetics) != 0 ? read<std::uint32_t>() : 0;
  std::u16string units;
  while (units.size() < length) {
    // Each continuation says anew how wide its characters are.
    if (rest_.empty()) flags = read<std::uint8_t>();
    units += (flags & kIsWide) != 0 ? read<char16_t>() : read<std::uint8_t>();
  }
  skip(trailing);
  std::string text;
  return icu::UnicodeString::readOnlyAlias(units).toUTF8String(text);
}

}  // namespace tamis
