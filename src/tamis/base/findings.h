#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tamis {

enum class Topic : std::uint8_t {
  layout,      // How a file was laid out: lines above the header, a totals row, renamed columns.
  strays,      // Cells that could not be read, and count as gaps.
  unlabelled,  // Rows without a target.
  useless,     // A column dropped before selection.
  outliers,    // Values beyond the box plot's fences.
  clipped,
  filled,
  encoded,
  unseen,  // Cells of new rows whose level was not among the training rows.
  selected,
  rejected,  // A column that selection dropped.
  warning,
};

inline constexpr std::array<std::string_view, 12> kTopicNames = {"layout",   "strays",   "unlabelled", "useless",
                                                                 "outliers", "clipped",  "filled",     "encoded",
                                                                 "unseen",   "selected", "rejected",   "warning"};

// One fact about the table or the fit. The terminal, report.json and report.html draw these.
struct Finding {
  Topic topic = Topic::warning;
  std::string column;     // The source column; empty for the whole table.
  std::size_t count = 0;  // Cells, rows or levels, as the topic has it.
  std::string text;       // A phrase without a full stop.
  std::string flag;       // The flag that undoes the decision, if there is one.
  double value = 0;       // For selection, the column's share of the importance.
};

using Findings = std::vector<Finding>;

}  // namespace tamis
