// Rows of totals, which must never be read as data.
#pragma once

#include <string_view>

#include "tamis/infer/table.h"

namespace tamis {

// Total, Grand total, Sum, 合计, 总计 and the like, in any case and with or without a colon.
bool is_sum_label(std::string_view cell);
bool is_mean_label(std::string_view cell);

// Fails, with the line, at a row labelled as a subtotal or a last row that holds the sums of the rows above it.
void refuse_totals(const Table& table);

}  // namespace tamis
