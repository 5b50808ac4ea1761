// The values of a workbook's cells as text (ECMA-376, part 1, section 18).
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tamis {

// What a number format makes of a number.
struct CellStyle {
  bool date = false;
  bool time = false;
  bool duration = false;
  std::size_t padded_digits = 0;  // For a format of zeros alone, as postcodes have.
};

// `code` is empty for a built-in format.
CellStyle style_of(int format_id, std::string_view code);

// A date or time in ISO 8601, to the millisecond; a duration as `1 days 02:40:00`; any other number with its shortest
// digits.
std::string number_cell(double serial, CellStyle style, bool counts_from_1904);
std::string number_cell(std::string_view stored, CellStyle style, bool counts_from_1904);

// A strict workbook's date, which has the digits of a rounded double, to the millisecond.
std::string iso_date_cell(std::string_view stored);

// Undoes the _x000D_ escapes of control characters.
std::string string_cell(std::string_view stored);

}  // namespace tamis
