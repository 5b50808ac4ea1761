// Rows of totals, which must never be read as data.
#pragma once

#include <map>
#include <string_view>

#include "tamis/table/batch.h"
#include "tamis/table/schema.h"

namespace tamis {

// Total, Grand total, Sum, 合计, 总计 and the like, in any case and with or without a colon.
bool is_sum_label(std::string_view cell);
bool is_mean_label(std::string_view cell);

// Sees a table's typed batches in order. It fails, with the line, at a row labelled as a subtotal.
class Totals {
 public:
  Totals(std::vector<Field> fields, std::vector<bool> kind_given);

  void update(const Batch& typed, const Job& job);
  // Fails if that row holds the sums of the rows above it. Blank cells in `unnamed` columns are no sign of it.
  void check_last_row(std::span<const std::size_t> unnamed) const;

 private:
  struct Sum {
    double total = 0;
    std::size_t terms = 0;
  };

  std::vector<Field> fields_;
  std::vector<bool> kind_given_;
  std::map<std::size_t, Sum> sums_;  // Of the first few columns of numbers.
  Batch last_;
};

}  // namespace tamis
