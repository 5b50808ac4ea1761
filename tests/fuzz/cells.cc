// The fast way through plain cells must agree with the careful one, and what is written must read back.
#include <cmath>
#include <string>

#include "harness.h"
#include "tamis/infer/durations.h"
#include "tamis/infer/marked_numbers.h"
#include "tamis/infer/plain.h"
#include "tamis/text/unicode.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tamis;
  using fuzz::require;
  const std::string_view cell = trim(fuzz::text_of(data, size));
  const Texts column({&cell, 1}, nullptr);
  const auto number = scan_number(cell);
  if (const auto plain = read_plain_numbers(column); plain && plain->count == 1 && number) {
    require(number->point && number->point->real == to_reals(plain->column)[0] && !number->code);
  }
  if (number && number->point && std::isfinite(number->point->real)) {
    std::string written;
    append_cell(Reals({&number->point->real, 1}, nullptr), 0, written);
    require(scan_number(written)->point->real == number->point->real);
  }
  require(scan_marked_number(cell, true, 4).has_value() || !number);
  if (const auto duration = scan_duration(cell)) require(std::isfinite(duration->seconds.real));
  std::ignore = scan_date(cell, {"%d%m%y %I:%M:%S.%f %p %z"});
  const auto date = scan_date(cell);
  const auto ticks = date ? date->ticks(DateOrder::dmy, 1'000'000'000) : std::nullopt;
  if (ticks) {
    std::string written;
    append_cell(Times{Integers({&*ticks, 1}, nullptr), 1'000'000'000, date->clock}, 0, written);
    const auto again = scan_date(written);
    require(again && again->ticks(DateOrder::unknown, 1'000'000'000).value_or(*ticks) == ticks);
  }
  return 0;
}
