#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/base/message.h"

namespace tamis {

enum class Topic : std::uint8_t {
  layout,      // How a file was laid out: lines above the header, a totals row, renamed columns.
  strays,      // Cells that could not be read, and count as gaps.
  codes,       // A value that stands for a gap.
  unknown,     // A category whose cells are mostly one word for a gap, such as "?". Its cause is that word.
  unlabelled,  // Rows without a target.
  dropped_rows,
  useless,   // A column dropped before selection.
  leak,      // A column dropped since it restates the target.
  outliers,  // Values beyond the box plot's fences.
  extremes,  // Repeated far values, which got an indicator.
  clipped,
  blanked,
  flagged,
  neighbours,  // Gaps that were given the values of neighbouring rows, where there were any.
  filled,
  binned,
  bin,          // One of the bins that were cut by the target: its rows, and their mean target or share of the event.
  categorised,  // A number or a date that is also a category.
  constructed,  // A column that the search made: its value is what it gained.
  encoded,
  term,  // A word or pair that goes with the target: its rows, and its correlation.
  scaled,
  merged,
  unseen,    // Cells of new rows whose level was not among the training rows.
  searched,  // A step of a greedy search: its number, and the score that chose it.
  selected,  // Its count is the column's place among them, from 1.
  rejected,  // A column that selection dropped.
  evidence,  // What selection measured of a column.
  note,
  warning,
};

inline constexpr auto kTopicNames = std::to_array<std::string_view>(
    {"layout",   "strays",      "codes",       "unknown",  "unlabelled", "dropped_rows", "useless", "leak",
     "outliers", "extremes",    "clipped",     "blanked",  "flagged",    "neighbours",   "filled",  "binned",
     "bin",      "categorised", "constructed", "encoded",  "term",       "scaled",       "merged",  "unseen",
     "searched", "selected",    "rejected",    "evidence", "note",       "warning"});

// One fact about the table or the fit. The terminal, report.json and report.html draw these.
struct Finding {
  Topic topic = Topic::warning;
  std::string column;        // The source column; empty for the whole table.
  std::size_t count = 0;     // Cells or rows, as the topic has it.
  Message text;              // A phrase without a full stop.
  std::optional<Hint> undo;  // The option that undoes the decision.
  double value = 0;          // For selection, the column's share of the importance. For a code, itself.
  std::size_t step = 0;      // The number, from 1, of the plan's step that found it.
  std::string cause;  // Why a column went, without the particulars, if `text` has any. Summaries group columns by it.
};

using Findings = std::vector<Finding>;

// A finding with its column, and the option that undoes it.
std::string describe_finding(const Finding& finding, Wording wording = as_flag);

// " (undo: --scale none)", or nothing.
Message undo_note(const std::optional<Hint>& undo);

}  // namespace tamis
