#pragma once

#include <optional>
#include <string_view>

#include "tamis/infer/gaps.h"

namespace tamis {

// Whether a column's numbers are all like 20240105, or all like 20240105093000. Mergeable.
class CompactDates {
 public:
  // Of plain numbers or tidy levels.
  void update(const Column& column, const OwnGaps& own_gaps);
  void merge(const CompactDates& later);
  std::optional<Clock> clock() const;

 private:
  void add(std::string_view digits, std::size_t count);
  void merge_in(std::size_t count, Clock clock);

  bool is_ruled_out_ = false;
  std::size_t count_ = 0;
  Clock clock_ = Clock::date;
};

}  // namespace tamis
