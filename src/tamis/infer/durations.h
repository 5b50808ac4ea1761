// One cell as a length of time.
#pragma once

#include <optional>
#include <string_view>

#include "tamis/infer/numbers.h"
#include "tamis/table/schema.h"

namespace tamis {

struct DurationText {
  Number seconds;
  bool is_short = false;  // It has two parts and no fraction, as 45:30 has.
};

// What two parts mean under the format that the user gave.
inline DurationForm duration_form(std::string_view format) {
  return format == "%H:%M" ? DurationForm::hours_minutes : DurationForm::minutes_seconds;
}

// Reads trimmed text: 26:40:00, -0:05:00.5, 1 days 02:40:00, or two parts, which `form` explains.
std::optional<DurationText> scan_duration(std::string_view text, DurationForm form = DurationForm::minutes_seconds);

}  // namespace tamis
