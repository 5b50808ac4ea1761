// What one pass finds of a typed table: enough to tell its kinds, its sentinels and its target without its rows.
// It is a mergeable state.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tamis/base/memory.h"
#include "tamis/infer/convert.h"
#include "tamis/stats/counts.h"
#include "tamis/stats/kernels.h"
#include "tamis/stats/sketch.h"
#include "tamis/stats/thinned_values.h"
#include "tamis/table/levels.h"

namespace tamis {

inline constexpr std::size_t kEndValues = 13;
inline constexpr std::size_t kMostCountedLevels = 1000;

// Gaps and ranges are always found.
struct StatisticsRequest {
  bool sketches = false;
  bool ends = false;
  std::string counted;  // A column whose levels are wanted, if they are few.
  bool pilots = false;
  bool spills = false;  // Rows that are not held will be read many times, so they may be kept on disk.

  void serialise(Archive& archive) { archive(sketches, ends, counted, pilots); }
};

struct ColumnStatistics {
  std::size_t gaps = 0;
  std::size_t text_bytes = 0;          // Of all its cells, if they are levels.
  std::array<std::size_t, 4> forms{};  // How many of those have each CellForm. Found only with sketches.
  LevelCounts gap_words;               // Levels such as "?", with their cells. Found only with sketches.
  CellCounter strays;
  Extent extent;                                                       // Of numbers.
  std::int64_t first_tick = std::numeric_limits<std::int64_t>::max();  // Of times.
  std::int64_t last_tick = std::numeric_limits<std::int64_t>::min();
  bool has_reals = false;             // Some batch did not come as integers.
  bool has_fractions = false;         // Found only with sketches.
  std::string infinite_at;            // The place of the first infinite value.
  Sketch sketch;                      // Its measure is a number, ticks, or the count of words in a text.
  LeastValues least;                  // Of numbers, or of the days of dates.
  LeastValues greatest;               // Negated.
  std::optional<LevelCounts> levels;  // Without blank cells.
  ThinnedValues pilot{.stride = 64};  // Of numbers, to bracket their quantiles.
  std::size_t pilot_capacity = 0;

  void update(const Column& column, const Batch& batch);
  void merge(const ColumnStatistics& later);
  void serialise(Archive& archive) {
    archive(gaps, text_bytes, forms, gap_words, strays, extent, first_tick, last_tick, has_reals, has_fractions,
            infinite_at, sketch, least, greatest, levels, pilot, pilot_capacity);
  }
};

struct TableStatistics {
  TableStatistics() = default;
  // Sketches shrink if they would take too much of `memory`.
  TableStatistics(std::span<const Field> fields, const StatisticsRequest& request, std::size_t memory = kAnyMemory);

  void update(const Batch& typed, const Job& job);
  void merge(const TableStatistics& later);
  void serialise(Archive& archive) { archive(rows, columns); }

  std::size_t rows = 0;
  std::vector<ColumnStatistics> columns;
};

}  // namespace tamis
