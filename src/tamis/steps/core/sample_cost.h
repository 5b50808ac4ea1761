// The memory that a sample of training rows takes, together with the work that is done on it. The figures are measured.
#pragma once

#include <cstddef>
#include <string_view>

namespace tamis {

struct SampleCost {
  double fixed = 0;
  double per_row = 0;

  // The most rows, up to `most`, that fit in `memory`.
  std::size_t rows_within(std::size_t memory, std::size_t most) const;
  double bytes(std::size_t rows) const { return fixed + per_row * static_cast<double>(rows); }
};

// A smaller sample of a larger table says too little to choose anything by.
std::size_t fewest_sample_rows(std::size_t classes);

// Of selecting among `width` prepared columns.
SampleCost selection_cost(std::size_t width, std::size_t classes, std::string_view method);

// Of finding the terms in rows that have `text_bytes` of text each.
SampleCost terms_cost(double text_bytes);

}  // namespace tamis
