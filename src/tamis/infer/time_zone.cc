#include "tamis/infer/time_zone.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/dates.h"

namespace tamis {
namespace {

using namespace std::chrono;

// Times beyond the years 1 to 9999 take the offset of the nearest within them.
sys_seconds second_of(std::int64_t ticks, std::int64_t ticks_per_second) {
  const sys_seconds second(seconds(ticks / ticks_per_second - (ticks % ticks_per_second < 0 ? 1 : 0)));
  return std::clamp<sys_seconds>(second, sys_days(year(1) / 1 / 1), sys_days(year(9999) / 12 / 31));
}

std::int64_t shifted(std::int64_t ticks, seconds offset, std::int64_t ticks_per_second) {
  if (__builtin_add_overflow(ticks, offset.count() * ticks_per_second, &ticks)) fail("a time is out of range");
  return ticks;
}

}  // namespace

TimeZone::TimeZone(std::string_view name) {
  // Whatever may follow a time is a fixed offset.
  if (const auto date = scan_date(fmt::format("1970-01-01 00:00 {}", name == "UT" ? "UTC" : name));
      date && date->clock == Clock::utc) {
    last_.offset = duration_cast<seconds>(nanoseconds(-date->nanoseconds));
    return;
  }
  try {
    zone_ = locate_zone(name);
  } catch (const std::runtime_error&) {
    misuse("there is no time zone {}. Give a name such as Asia/Shanghai, or an offset such as +08:00", in_quotes(name));
  }
}

std::int64_t TimeZone::to_local(std::int64_t ticks, std::int64_t ticks_per_second) {
  const sys_seconds second = second_of(ticks, ticks_per_second);
  if (zone_ != nullptr && (second < last_.begin || second >= last_.end)) last_ = zone_->get_info(second);
  return shifted(ticks, last_.offset, ticks_per_second);
}

std::int64_t TimeZone::to_utc(std::int64_t ticks, std::int64_t ticks_per_second) {
  constexpr days kLargestOffset(1);
  const sys_seconds second = second_of(ticks, ticks_per_second);
  if (zone_ != nullptr && (second - kLargestOffset < last_.begin || second + kLargestOffset >= last_.end))
    last_ = zone_->get_info(local_seconds(second.time_since_epoch())).first;
  return shifted(ticks, -last_.offset, ticks_per_second);
}

std::optional<TimeZone> TimeZone::find(std::string_view name) {
  try {
    return name.empty() ? std::nullopt : std::optional(TimeZone(name));
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool TimeZone::is_fixed() const {
  return zone_ == nullptr || zone_->get_info(sys_days(year(2000) / 1 / 1)).end > sys_days(year(2100) / 1 / 1);
}

}  // namespace tamis
