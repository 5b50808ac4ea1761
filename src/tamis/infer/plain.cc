#include "tamis/infer/plain.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

#include "tamis/infer/dates.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/numbers.h"
#include "tamis/infer/short_number.h"

namespace tamis {
namespace {

constexpr std::size_t kSafeDigits = 18;  // Any 18 digits fit in 64 bits.

std::string_view without_sign(std::string_view cell) {
  cell.remove_prefix(cell[0] == '-' ? 1 : 0);
  return cell;
}

bool has_leading_zero(std::string_view digits) { return digits.size() > 1 && digits[0] == '0' && is_digit(digits[1]); }

bool read_integer(std::string_view cell, std::int64_t& out) {
  const std::string_view digits = without_sign(cell);
  if (digits.empty() || digits.size() > kSafeDigits || has_leading_zero(digits)) return false;
  std::int64_t value = 0;
  if (!short_number::read_integer(digits, value)) {
    value = 0;
    for (const char c : digits) {
      if (!is_digit(c)) return false;
      value = value * 10 + (c - '0');
    }
  }
  out = cell[0] == '-' ? -value : value;
  return true;
}

bool read_real(std::string_view cell, double& out) {
  const std::string_view digits = without_sign(cell);
  if (has_leading_zero(digits)) return false;
  if (short_number::read_real(digits, out)) {
    out *= cell[0] == '-' ? -1 : 1;
    return true;
  }
  constexpr auto kFormat = fast_float::chars_format::general | fast_float::chars_format::no_infnan;
  const char* end = std::to_address(cell.end());
  const auto result =
      fast_float::from_chars_advanced(std::to_address(cell.begin()), end, out, fast_float::parse_options{kFormat});
  if (result.ptr != end || result.ec != std::errc()) return false;
  // A code may be too long for an integer, or look like 2E10.
  const auto* other = std::ranges::find_if_not(digits, is_digit);
  return other == digits.end() ? std::abs(out) < 1e18 : other[0] != 'E' || !is_digit(other[1]);
}

// The number of rows read before one that `read` refuses.
template <class T, class Read>
std::size_t read_rows(const Texts& cells, std::size_t first, T gap, T* out, std::size_t& count, const Read& read) {
  std::size_t gaps = 0;
  std::size_t row = first;
  for (; row < cells.size(); ++row) {
    const std::string_view cell = cells[row];
    if (!cell.empty() && read(cell, out[row])) continue;
    if (!cell.empty() && !is_gap_word(cell)) break;
    out[row] = gap;
    ++gaps;
  }
  count += row - first - gaps;
  return row;
}

void look_at_points(const Texts& cells, const Reals& values, PlainCells& plain) {
  for (std::size_t row = 0; row < cells.size() && !plain.sure_point; ++row) {
    if (std::isnan(values[row])) continue;
    const std::string_view digits = without_sign(cells[row]);
    const std::size_t point = digits.find('.');
    if (point == std::string_view::npos) {
      plain.has_hundreds |= digits.size() == 3;
    } else if (point == 0 || point > 3 || digits.size() != point + 4 || digits[0] == '0' ||
               !std::ranges::all_of(digits.substr(point + 1), is_digit)) {
      plain.sure_point = row;
    } else if (!plain.doubtful_point) {
      plain.doubtful_point = row;
    }
  }
}

}  // namespace

std::optional<PlainCells> read_plain_numbers(const Texts& cells) {
  PlainCells plain;
  Integers integers(cells.size());
  const std::size_t whole = read_rows(cells, 0, kIntegerGap, integers.writable(), plain.count,
                                      [](std::string_view cell, std::int64_t& out) { return read_integer(cell, out); });
  if (whole == cells.size()) {
    plain.has_hundreds = std::ranges::any_of(integers, [](std::int64_t value) { return value >= 100 && value < 1000; });
    plain.column = std::move(integers);
    return plain;
  }
  Reals reals(cells.size());
  if (read_rows(cells, whole, kGap, reals.writable(), plain.count,
                [](std::string_view cell, double& out) { return read_real(cell, out); }) < cells.size()) {
    return std::nullopt;
  }
  std::ranges::copy(to_reals(integers.slice(0, whole)), reals.writable());
  for (std::size_t row = 0; row < whole; ++row) {
    if (integers[row] == 0 && cells[row][0] == '-') reals.writable()[row] = -0.0;
  }
  look_at_points(cells, reals, plain);
  plain.column = std::move(reals);
  return plain;
}

std::optional<PlainCells> read_plain_dates(const Texts& cells) {
  PlainCells plain;
  Times times{Integers(cells.size())};
  std::optional<Clock> clock;
  const auto read = [&](std::string_view cell, std::int64_t& out) {
    if (const auto iso = scan_iso_time(cell)) {
      out = iso->microseconds;
      return std::exchange(clock, iso->clock).value_or(iso->clock) == iso->clock;
    }
    // Without a separator in these places, a date could be a number as well.
    if (cell.size() < 8 || (cell[4] != '-' && cell[4] != '/' && cell[2] != ':')) return false;
    const std::optional<DateText> date = scan_date(cell);
    if (!date || !date->fixed() || date->short_years[0] || date->nanoseconds % 1000 != 0 ||
        date->clock != clock.value_or(date->clock))
      return false;
    clock = date->clock;
    if (date->clock == Clock::utc) plain.offsets.insert(date->offset.value_or(0));
    out = date->ticks(DateOrder::unknown, times.ticks_per_second).value_or(kIntegerGap);
    return true;
  };
  if (read_rows(cells, 0, kIntegerGap, times.ticks.writable(), plain.count, read) < cells.size()) return std::nullopt;
  times.clock = clock.value_or(Clock::date);
  plain.column = std::move(times);
  return plain;
}

}  // namespace tamis
