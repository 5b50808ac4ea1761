#include "tamis/text/unicode.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <array>
#include <cstring>

#include "tamis/base/ascii.h"
#include "tamis/base/error.h"

namespace tamis {
namespace {

// Negative for an invalid sequence.
UChar32 decode(std::string_view text, std::size_t& offset) {
  const char* bytes = text.data();
  UChar32 character = 0;
  U8_NEXT(bytes, offset, text.size(), character);  // NOLINT
  return character;
}

bool is_blank(UChar32 character) {
  constexpr UChar32 kLastSpace = 0x3000;
  if (character < 0 || character > kLastSpace) return character == 0xfeff;
  return character == 0x200b || u_isUWhiteSpace(character) != 0;
}

bool is_visible_ascii(char c) { return c > ' ' && c <= '~'; }

// Whether it has only ASCII and the characters from U+4000 to U+9FFF, which are the common ideographs.
bool is_plainly_composed(std::string_view text) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  // The top bit of each byte that starts a character, and is not from 0xe4 to 0xe9.
  const auto others_in = [](std::uint64_t word) {
    const std::uint64_t low = word & 0x7f * kOnes;
    return word & word << 1U & ~((low + 0x1c * kOnes) & ~(low + 0x16 * kOnes)) & 0x80 * kOnes;
  };
  std::uint64_t others = 0;
  for (std::size_t i = 0; text.size() < 8 && i < text.size(); ++i)
    others |= others_in(static_cast<unsigned char>(text[i]));
  for (std::size_t i = 0; text.size() >= 8 && i < text.size(); i += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + std::min(i, text.size() - 8), sizeof word);
    others |= others_in(word);
  }
  return others == 0;
}

template <class Getter>
std::string normalised(std::string_view text, const Getter& get_normaliser) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normaliser = get_normaliser(status);
  std::string out;
  icu::StringByteSink<std::string> sink(&out, static_cast<std::int32_t>(text.size()));
  if (normaliser != nullptr) normaliser->normalizeUTF8(0, text, sink, nullptr, status);
  if (U_FAILURE(status) != 0) fail("text could not be normalised: {}", u_errorName(status));
  return out;
}

bool is_composed(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normaliser = icu::Normalizer2::getNFCInstance(status);
  return normaliser != nullptr && normaliser->isNormalizedUTF8(text, status) != 0;
}

std::size_t width_of(char32_t character) {
  const auto code = static_cast<UChar32>(character);
  if ((U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const int width = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

}  // namespace

bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  return bits < 0x80;
}

std::size_t find_invalid_utf8(std::string_view text) {
  constexpr std::size_t kStretch = 256;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t end = std::min(text.size(), offset + kStretch);
    if (is_ascii(text.substr(offset, kStretch))) offset = end;
    while (offset < end) {
      const std::size_t start = offset;
      if (decode(text, offset) < 0) return start;
    }
  }
  return std::string_view::npos;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && !is_visible_ascii(text.front()) && !starts_with_ideograph(text)) {
    std::size_t length = 0;
    if (!is_blank(decode(text, length))) break;
    text.remove_prefix(length);
  }
  while (!text.empty() && !is_visible_ascii(text.back())) {
    std::size_t start = text.size() - 1;
    while (start > 0 && U8_IS_TRAIL(text[start])) --start;
    std::size_t end = start;
    if (starts_with_ideograph(text.substr(start)) || !is_blank(decode(text, end))) break;
    text = text.substr(0, start);
  }
  return text;
}

std::string_view tidy(std::string_view text, std::string& storage) {
  text = trim(text);
  if (is_plainly_composed(text) || (is_composed(text) && text.find("\u00a0") == std::string_view::npos)) return text;
  storage = normalised(text, icu::Normalizer2::getNFCInstance);
  if (storage.find("\u00a0") != std::string::npos) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < storage.size(); ++i) {
      const bool no_break = storage.compare(i, 2, "\u00a0") == 0;
      storage[kept++] = no_break ? ' ' : storage[i];
      i += no_break ? 1 : 0;
    }
    storage.resize(kept);
  }
  return storage == text ? text : storage;
}

std::string fold(std::string_view text) {
  if (!is_ascii(text)) return normalised(trim(text), icu::Normalizer2::getNFKCCasefoldInstance);
  std::string folded(trim(text));
  for (char& c : folded) c = to_lower(c);
  return folded;
}

char32_t next_character(std::string_view text, std::size_t& offset) {
  const UChar32 character = decode(text, offset);
  return character < 0 ? U'\ufffd' : static_cast<char32_t>(character);
}

bool is_ideograph(char32_t character) {
  return character > 0x2e7f && u_hasBinaryProperty(static_cast<UChar32>(character), UCHAR_IDEOGRAPHIC) != 0;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for (std::size_t offset = 0; offset < text.size();) width += width_of(next_character(text, offset));
  return width;
}

std::string shorten(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string(text);
  std::size_t end = 0;
  for (std::size_t offset = 0, used = 1; (used += width_of(next_character(text, offset))) <= width;) end = offset;
  return std::string(text.substr(0, end)) + "…";
}

}  // namespace tamis
