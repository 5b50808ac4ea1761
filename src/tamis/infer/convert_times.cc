// Cells to dates and times.
#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/infer/cell_reader.h"
#include "tamis/infer/time_zone.h"
#include "tamis/infer/type_counts.h"

namespace tamis {
namespace {

bool clocks_agree(Clock cell, Clock field) {
  if (cell == Clock::time_of_day || field == Clock::time_of_day) return cell == field;
  return cell == Clock::date || (cell == Clock::utc) == (field == Clock::utc);
}

// Brings times onto a field's clock, by way of its zone.
class ClockChange {
 public:
  ClockChange(const Field& field, std::int64_t ticks_per_second) : field_(&field), per_second_(ticks_per_second) {}

  bool applies_to(Clock cell) const {
    if (field_->zone.empty() || cell == Clock::time_of_day) return false;
    if (field_->clock != Clock::utc) return cell == Clock::utc;
    return cell == Clock::local || (cell == Clock::date && field_->dates_are_in_zone);
  }

  std::int64_t operator()(std::int64_t ticks) {
    if (!zone_) zone_.emplace(field_->zone);
    if (field_->clock == Clock::utc) return zone_->to_utc(ticks, per_second_);
    const std::int64_t local = zone_->to_local(ticks, per_second_);
    // Spark puts a time of day that it finds in a CSV file on the day that it reads it.
    const std::int64_t per_day = 86'400 * per_second_;
    return field_->clock == Clock::time_of_day ? (local % per_day + per_day) % per_day : local;
  }

 private:
  const Field* field_;
  std::int64_t per_second_;
  std::optional<TimeZone> zone_;
};

Support support_of(const DateText& date, DateOrder order) {
  const auto& other = date.days[static_cast<std::size_t>(order == DateOrder::dmy ? DateOrder::mdy : DateOrder::dmy)];
  if (!other) return Support::confirms;
  return other == date.days[static_cast<std::size_t>(order)] ? Support::none : Support::doubtful;
}

Reading<std::int64_t> read_date(std::string_view text, const Field& field, std::int64_t ticks_per_second,
                                ClockChange& change) {
  std::optional<DateText> date = scan_date(text, {field.date_format, field.first_year});
  if (!date) return {};
  if (field.local_time == LocalTime::cells && date->clock == Clock::utc &&
      (date->offset.value_or(0) != 0 || field.zone.empty())) {
    date->nanoseconds += std::int64_t{1'000'000'000} * date->offset.value_or(0);
    date->clock = Clock::local;
  }
  const bool changes = change.applies_to(date->clock) && field.clock != Clock::time_of_day;
  if (!changes && !clocks_agree(date->clock, field.clock)) return {.form = "clock"};
  const std::optional<std::int64_t> ticks = date->ticks(field.date_order, ticks_per_second);
  return {ticks && changes ? change(*ticks) : ticks, date->fixed() ? "" : "order", support_of(*date, field.date_order)};
}

// Every batch of a column has the same unit, whatever its part stored. A time that the unit cannot reach is a stray.
Integers ticks_in(std::int64_t per_second, const Column& cells, CellCounter& strays) {
  const auto& times = std::get<Times>(cells);
  if (times.ticks_per_second == per_second) return times.ticks;
  const std::int64_t finer = per_second / times.ticks_per_second;
  return Integers::generate(times.ticks.size(), [&](std::size_t row) {
    std::int64_t ticks = times.ticks[row];
    if (ticks == kIntegerGap) return ticks;
    if (finer == 0) return ticks / (times.ticks_per_second / per_second);
    if (!__builtin_mul_overflow(ticks, finer, &ticks)) return ticks;
    std::string text;
    append_cell(cells, row, text);
    strays.add(text, 1);
    return kIntegerGap;
  });
}

}  // namespace

Column to_times(const Column& cells, const CellReader& reader) {
  const Field& field = reader.field;
  const std::int64_t per_second = field.nanoseconds ? 1'000'000'000 : 1'000'000;
  ClockChange change(field, per_second);
  if (const auto* times = std::get_if<Times>(&cells)) {
    if (change.applies_to(times->clock)) {
      const Integers ticks = ticks_in(per_second, cells, reader.strays);
      const auto changed = [&](std::size_t row) {
        return ticks[row] == kIntegerGap ? kIntegerGap : change(ticks[row]);
      };
      return Times{Integers::generate(ticks.size(), changed), per_second, std::max(field.clock, Clock::local)};
    }
    if (!clocks_agree(times->clock, field.clock) && count_gaps(cells) < size(cells)) {
      fail("column {} has another type of time, but {}", in_quotes(field.name), expected_form(field, "clock"));
    }
    return Times{ticks_in(per_second, cells, reader.strays), per_second, std::max(times->clock, field.clock)};
  }
  const Levels levels = tidy_levels(to_levels(cells));
  const auto values = reader.read_names<std::int64_t>(
      levels, [&](std::string_view text) { return read_date(text, field, per_second, change); });
  return Times{spread(levels, values, kIntegerGap, std::identity()), per_second, field.clock};
}

}  // namespace tamis
