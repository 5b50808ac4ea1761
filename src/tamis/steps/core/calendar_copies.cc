#include "tamis/steps/core/calendar_copies.h"

#include <cmath>

#include "tamis/stats/kernels.h"
#include "tamis/stats/moments.h"

namespace tamis {

CalendarCopies::CalendarCopies(const Column& time) {
  const auto* times = std::get_if<Times>(&time);
  if (times == nullptr) return;
  using enum DatePart;
  for (const DatePart part : {days, month, weekday, hour, year, day, day_of_year, week}) {
    parts_.emplace_back(part, date_part(*times, part));
    if (part != year) continue;
    const Extent years = extent_of(parts_.back().second);
    lies_in_one_year_ = years.min == years.max;
  }
}

std::optional<DatePart> CalendarCopies::part_of(const Reals& values) const {
  if (parts_.empty() || count_gaps(values) > count_gaps(parts_[0].second)) return std::nullopt;
  for (const auto& [part, own] : parts_) {
    Correlation correlation;
    correlation.update(values, own);
    if (std::abs(correlation.value()) > 1 - 1e-10) return part;
  }
  return std::nullopt;
}

}  // namespace tamis
