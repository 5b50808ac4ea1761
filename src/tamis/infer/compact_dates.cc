#include "tamis/infer/compact_dates.h"

#include "tamis/infer/dates.h"
#include "tamis/infer/numbers.h"
#include "tamis/table/levels.h"

namespace tamis {

void CompactDates::add(std::string_view digits, std::size_t count) {
  const bool may_be =
      (digits.size() == 8 || digits.size() == 14) && digits.find_first_not_of("0123456789") == std::string_view::npos;
  const std::optional<DateText> date = may_be ? scan_date(digits) : std::nullopt;
  is_ruled_out_ |= !date;
  if (date) merge_in(count, date->clock);
}

void CompactDates::merge_in(std::size_t count, Clock clock) {
  if (count == 0) return;
  is_ruled_out_ |= count_ > 0 && clock != clock_;
  count_ += count;
  clock_ = clock;
}

void CompactDates::update(const Column& column, const OwnGaps& own_gaps) {
  if (const auto* levels = std::get_if<Levels>(&column)) {
    const std::vector<std::size_t> counts = count_levels(*levels);
    for (std::size_t code = 0; code < counts.size() && !is_ruled_out_; ++code) {
      const std::string_view text = levels->names[code];
      if (counts[code] > 0 && !own_gaps.matches(text) && scan_number(text)) add(text, counts[code]);
    }
  } else if (std::holds_alternative<Integers>(column)) {
    const Integers numbers = std::get<Integers>(own_gaps.blank(column));
    for (std::size_t row = 0; row < numbers.size() && !is_ruled_out_; ++row) {
      if (numbers[row] != kIntegerGap) add(std::to_string(numbers[row]), 1);
    }
  } else {
    is_ruled_out_ = true;
  }
}

void CompactDates::merge(const CompactDates& later) {
  is_ruled_out_ |= later.is_ruled_out_;
  merge_in(later.count_, later.clock_);
}

std::optional<Clock> CompactDates::clock() const {
  constexpr std::size_t kFewest = 3;
  return is_ruled_out_ || count_ < kFewest ? std::nullopt : std::optional(clock_);
}

}  // namespace tamis
