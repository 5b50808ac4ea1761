// Finds the numbers that restate a part of the time, such as a column "month" beside the date, or a count of the hours.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "tamis/table/calendar.h"

namespace tamis {

class CalendarCopies {
 public:
  // A time that is no date has no copies.
  explicit CalendarCopies(const Column& time);

  // The part of which the values are a straight line, if any.
  std::optional<DatePart> part_of(const Reals& values) const;
  bool lies_in_one_year() const { return lies_in_one_year_; }

 private:
  std::vector<std::pair<DatePart, Reals>> parts_;
  bool lies_in_one_year_ = false;
};

}  // namespace tamis
