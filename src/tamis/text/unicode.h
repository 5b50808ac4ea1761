// Unicode, by ICU. All text is UTF-8, and nothing here depends on the locale.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tamis {

bool is_ascii(std::string_view text);

// The offset of the first byte that is not part of valid UTF-8, or npos.
std::size_t find_invalid_utf8(std::string_view text);

// Without outer white space, which includes no-break, ideographic and zero-width spaces.
std::string_view trim(std::string_view text);

// Trimmed and composed (NFC), with no-break spaces as plain ones. The result is a part of `text` or of `storage`.
std::string_view tidy(std::string_view text, std::string& storage);

// A key that is equal for texts that differ only in case, width of characters or outer spaces (NFKC_Casefold).
std::string fold(std::string_view text);

// Calls to `next_character` step through text. An invalid byte gives U+FFFD.
char32_t next_character(std::string_view text, std::size_t& offset);

// Whether its first character is from U+4000 to U+9FFF, as the common ideographs are.
inline bool starts_with_ideograph(std::string_view text) {
  return !text.empty() && static_cast<unsigned char>(text[0]) >= 0xe4 && static_cast<unsigned char>(text[0]) <= 0xe9;
}

bool is_ideograph(char32_t character);

// The columns that text takes in a terminal: two for most Chinese characters, none for accents.
std::size_t display_width(std::string_view text);

// Cut with an ellipsis if it takes more than `width` columns.
std::string shorten(std::string_view text, std::size_t width);

}  // namespace tamis
