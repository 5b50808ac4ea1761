#include "tamis/infer/part_spellings.h"

#include "tamis/base/error.h"

namespace tamis {

void PartSpellings::update(const TypeCounts& type_counts, std::optional<char> context) {
  const CellsSeen& doubtful = type_counts.doubtful_comma ? type_counts.doubtful_comma : type_counts.doubtful_point;
  if (const auto decimal = sure_decimal(type_counts)) {
    (decimal == '.' ? points_ : commas_).merge(type_counts.sure(*decimal));
  } else if (context) {
    (context == '.' ? points_ : commas_).merge(doubtful);
  }
  if (const DateOrder order = sure_order(type_counts); order != DateOrder::unknown)
    (order == DateOrder::dmy ? day_first_ : month_first_).merge(type_counts.sure(order));
}

void PartSpellings::merge(const PartSpellings& later) {
  for (const auto cells :
       {&PartSpellings::points_, &PartSpellings::commas_, &PartSpellings::day_first_, &PartSpellings::month_first_})
    (this->*cells).merge(later.*cells);
}

void PartSpellings::check(const Field& field, const TypingOptions& options) const {
  if (field.kind == Kind::number && !options.decimal && points_ && commas_) {
    fail(
        "column {} has decimal points in one part ({}) and decimal commas in another ({}). Convert each part by "
        "itself, or give {} if they are alike",
        in_quotes(field.name), points_.example, commas_.example, hint("decimal"));
  }
  if (field.kind == Kind::date && options.date_order == DateOrder::unknown && day_first_ && month_first_) {
    fail(
        "column {} has the day first in one part ({}) and the month first in another ({}). Convert each part by "
        "itself, or give {} if they are alike",
        in_quotes(field.name), day_first_.example, month_first_.example, hint("date_order"));
  }
}

}  // namespace tamis
