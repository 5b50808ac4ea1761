#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tamis/base/archive.h"
#include "tamis/base/words.h"
#include "tamis/table/batch.h"

namespace tamis {

// Cells of one sort, and the first of them.
struct CellsSeen {
  std::size_t count = 0;
  std::string example;  // `"1,234" on line 7`

  explicit operator bool() const { return count > 0; }
  void serialise(Archive& archive) { archive(count, example); }

  // Adds `cells` that are all `text`, of which the first is in `row`.
  void add(std::string_view text, std::size_t cells, const Batch& batch, std::size_t row) {
    if (count == 0) example = in_quotes(text) + " on " + batch.place(row);
    count += cells;
  }

  void merge(const CellsSeen& later) {
    if (count == 0) example = later.example;
    count += later.count;
  }
};

// How many of a column's `cells` may be strays: one in twenty, and one or two in a short column.
constexpr std::size_t stray_allowance(std::size_t cells) {
  return std::max(cells / 20, std::min<std::size_t>(2, cells / 5));
}

}  // namespace tamis
