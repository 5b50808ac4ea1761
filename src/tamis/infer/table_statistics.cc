#include "tamis/infer/table_statistics.h"

#include <algorithm>
#include <cmath>

#include "tamis/infer/gaps.h"
#include "tamis/infer/personal.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::size_t kLeastSketch = 128;

// Spaces part words, and so do about two Chinese characters.
double words_in(std::string_view text) {
  double words = 1;
  for (std::size_t offset = 0; offset < text.size();) {
    const char32_t character = next_character(text, offset);
    words += character == U' ' ? 1 : is_ideograph(character) ? 0.35 : 0;
  }
  return words;
}

}  // namespace

void ColumnStatistics::update(const Column& column, const Batch& batch) {
  if (const auto* times = std::get_if<Times>(&column)) {
    gaps += count_gaps(column);
    for (const std::int64_t tick : times->ticks) {
      if (tick != kIntegerGap)
        std::tie(first_tick, last_tick) = std::pair(std::min(first_tick, tick), std::max(last_tick, tick));
    }
    sketch.update(column, [&](std::size_t row) { return static_cast<double>(times->ticks[row]); });
    if (least.is_wanted() && times->clock != Clock::time_of_day) {
      const Reals days = Reals::generate(times->ticks.size(), [&](std::size_t row) {
        return times->ticks[row] == kIntegerGap ? kGap : static_cast<double>(day_of(times->ticks[row], *times));
      });
      least.update(days, 1);
      greatest.update(days, -1);
    }
  } else if (const auto* cells = std::get_if<Levels>(&column)) {
    gaps += count_gaps(column);
    for (std::size_t row = 0; row < cells->codes.size(); ++row) text_bytes += (*cells)[row].size();
    sketch.update(column, [&](std::size_t row) { return words_in((*cells)[row]); });
    for (std::size_t code = 0;
         const std::size_t count : sketch.entries().empty() ? std::vector<std::size_t>() : count_levels(*cells)) {
      const std::string_view name = cells->names[code++];
      if (count == 0) continue;
      forms[static_cast<std::size_t>(form_of(name))] += count;
      if (!name.empty() && is_gap_word(name)) gap_words[std::string(name)] += count;
    }
  } else if (!std::holds_alternative<Opaque>(column)) {
    const Reals values = to_reals(column);
    const Extent own = extent_of(values);
    extent.merge(own);
    gaps += values.size() - own.count;
    has_reals |= own.count > 0 && std::holds_alternative<Reals>(column);
    if (infinite_at.empty() && own.count > 0 && (std::isinf(own.min) || std::isinf(own.max)))
      infinite_at = batch.place(static_cast<std::size_t>(
          std::ranges::find_if(values, [](double value) { return std::isinf(value); }) - values.begin()));
    sketch.update(column, [&](std::size_t row) { return values[row]; });
    has_fractions = has_fractions || (!sketch.entries().empty() && std::ranges::any_of(values, [](double value) {
                      return std::floor(value) < value;
                    }));
    least.update(values, 1);
    greatest.update(values, -1);
    if (pilot_capacity > 0) pilot.add(values, 1, pilot_capacity, batch.first_row + own.count);
  }
  if (sketch.entries().size() > kMostCountedLevels || std::holds_alternative<Opaque>(column)) levels.reset();
  if (!levels) return;
  add_level_counts(to_levels(column), *levels);
  levels->erase("");
}

void ColumnStatistics::merge(const ColumnStatistics& later) {
  gaps += later.gaps;
  text_bytes += later.text_bytes;
  std::ranges::transform(forms, later.forms, forms.begin(), std::plus());
  for (const auto& [word, count] : later.gap_words) gap_words[word] += count;
  strays.merge(later.strays);
  extent.merge(later.extent);
  first_tick = std::min(first_tick, later.first_tick);
  last_tick = std::max(last_tick, later.last_tick);
  has_reals |= later.has_reals;
  has_fractions |= later.has_fractions;
  if (infinite_at.empty()) infinite_at = later.infinite_at;
  sketch.merge(later.sketch);
  least.merge(later.least);
  greatest.merge(later.greatest);
  pilot.add(later.pilot.values, later.pilot.stride, pilot_capacity, extent.count);
  if (!levels || !later.levels || sketch.entries().size() > kMostCountedLevels) {
    levels.reset();
    return;
  }
  for (const auto& [level, count] : *later.levels) (*levels)[level] += count;
}

TableStatistics::TableStatistics(std::span<const Field> fields, const StatisticsRequest& request, std::size_t memory)
    : columns(fields.size()) {
  const std::size_t capacity = std::clamp<std::size_t>(500'000 / fields.size(), 1024, 4096);
  // Numbers and the other columns each have a share, so that thousands of numbers take nothing from a few categories.
  const auto numbers = static_cast<std::size_t>(std::ranges::count(fields, Kind::number, &Field::kind));
  const auto capacity_for = [&](const Field& field) {
    const std::size_t alike = field.kind == Kind::number ? numbers : fields.size() - numbers;
    return std::clamp(memory / 16 / sizeof(Sketch::Entry) / alike, kLeastSketch, capacity);
  };
  for (std::size_t j = 0; j < fields.size(); ++j) {
    const bool is_counted = fields[j].name == request.counted;
    if (request.sketches || is_counted) columns[j].sketch = Sketch(is_counted ? capacity : capacity_for(fields[j]));
    if (request.ends && !fields[j].passed) columns[j].least = columns[j].greatest = LeastValues(kEndValues);
    if (request.pilots) columns[j].pilot_capacity = std::min<std::size_t>(1'000'000 / fields.size(), 32'768);
    if (is_counted) columns[j].levels.emplace();
  }
}

void TableStatistics::update(const Batch& typed, const Job& job) {
  rows += typed.rows;
  job.sized_for(typed.rows * columns.size()).for_each(columns.size(), [&](std::size_t j) {
    columns[j].update(typed.columns[j], typed);
  });
}

void TableStatistics::merge(const TableStatistics& later) {
  rows += later.rows;
  for (std::size_t j = 0; j < columns.size(); ++j) columns[j].merge(later.columns[j]);
}

}  // namespace tamis
