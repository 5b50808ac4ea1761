// The files of a table in parts may have been saved by different programs. A column has one decimal mark and one order
// of dates, so a part that shows another would be misread, however small it is.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "tamis/infer/type_counts.h"

namespace tamis {

// What the parts show of one column. It is a mergeable state.
class PartSpellings {
 public:
  // `type_counts` is of one batch. `context` is the decimal mark that its other columns or its separator suggest.
  void update(const TypeCounts& type_counts, std::optional<char> context);
  void merge(const PartSpellings& later);
  void serialise(Archive& archive) { archive(points_, commas_, day_first_, month_first_); }

  // Fails if the parts disagree about the column.
  void check(const Field& field, const TypingOptions& options) const;

 private:
  CellsSeen points_;
  CellsSeen commas_;
  CellsSeen day_first_;
  CellsSeen month_first_;
};

}  // namespace tamis
