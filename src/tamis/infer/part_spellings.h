// The files of a table in parts may have been saved by different programs. A column has one decimal mark and one order
// of dates, so a part that shows another would be misread, however small it is.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "tamis/infer/evidence.h"

namespace tamis {

// What the parts show of one column. It is a mergeable state.
class PartSpellings {
 public:
  // `evidence` is of one batch. `around` is the decimal mark that its other columns or its separator suggest.
  void update(const Evidence& evidence, std::optional<char> around);
  void merge(const PartSpellings& later);
  void serialise(Archive& archive) { archive(points_, commas_, day_first_, month_first_); }

  // Fails if the parts disagree about the column.
  void check(const Field& field, const TypingOptions& options) const;

 private:
  Sighting points_;
  Sighting commas_;
  Sighting day_first_;
  Sighting month_first_;
};

}  // namespace tamis
