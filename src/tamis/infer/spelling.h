// Whether new rows spell their numbers and dates as the training rows did. One cell in another form is a slip, but a
// file in another spelling also has cells that fit by chance, such as 1,234 or 03/01/2022, and would be misread.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "tamis/infer/cells_seen.h"
#include "tamis/table/schema.h"

namespace tamis {

// How the text cells of one column fit their field.
struct FormCounts {
  std::size_t fitting = 0;
  std::size_t confirming = 0;                // Those that only the field's decimal mark or order of dates can read.
  CellsSeen doubtful;                        // Those to which the other mark or order would give another value.
  CellsSeen thousands;                       // The doubtful ones whose mark was taken for a thousands separator.
  std::map<std::string, CellsSeen> misfits;  // Numbers and dates that became gaps, by their form.

  // Stray cells can have any number of units, and only the first few are counted.
  bool has_room_for(const std::string& form) const;
  void merge(const FormCounts& later);
};

// Completes "column x has 5 g on line 2, but…". A form is one of those in `Field::stray_forms`.
Message expected_form(const Field& field, std::string_view form);
[[noreturn]] void fail_for_form(const Field& field, std::string_view form, const CellsSeen& cells);

// What the rows of one file show. It is a mergeable state.
class SpellingCheck {
 public:
  // For the field with that index, among those that `check` will get.
  FormCounts& column(std::size_t index) { return columns_[index]; }

  // Whether some column has doubtful cells, and none that settles them.
  bool is_in_doubt() const;
  // Takes what a column that is not being prepared shows. Its field is null if the training table did not have it.
  void consult(const Column& cells, const Field* field, const Batch& batch);
  void note_semicolons() { has_semicolons_ = true; }

  void merge(const SpellingCheck& later);

  // Fails, with a cell and the flag that settles it, if the rows may have been misread. What the user has said of the
  // decimal mark or of the order is not doubted.
  void check(std::span<const Field> fields, bool decimal_is_given, bool order_is_given) const;

 private:
  bool confirms_decimal(char decimal, std::span<const Field> fields) const;
  void check_decimal(const FormCounts& forms, const Field& field, std::span<const Field> fields) const;
  void check_order(const FormCounts& forms, const Field& field) const;

  std::map<std::size_t, FormCounts> columns_;
  // Of the other columns, for a point and a comma: whether any shows it, and one that training did not show it in.
  std::array<bool, 2> shows_decimal_ = {};
  std::array<CellsSeen, 2> new_decimals_;
  std::array<CellsSeen, kDateOrderNames.size()> new_orders_;
  bool has_semicolons_ = false;
};

}  // namespace tamis
