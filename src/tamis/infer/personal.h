// Cells that name one person or one record.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tamis {

enum class CellForm : std::uint8_t {
  other,
  personal,     // An e-mail address, a phone number or a national id.
  long_digits,  // Seven digits or more, perhaps in groups, which may be one of those.
  hash,         // A UUID or a digest.
};

CellForm form_of(std::string_view cell);
inline bool is_personal(std::string_view cell) { return form_of(cell) == CellForm::personal; }

// Whether a Chinese mobile number starts as a network's numbers do.
bool has_mobile_prefix(std::string_view digits);

// Free text with a space in place of each such cell that it holds.
std::string without_personal(std::string_view text);

}  // namespace tamis
