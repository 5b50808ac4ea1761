// One row at a time, for a program that serves a model.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tamis/recipe/apply.h"

namespace tamis {

// A gap, a number, or text as a file would have it.
using Cell = std::variant<std::monostate, double, std::string_view>;

// Any number of threads may call it. The recipe must outlive it, and make only numbers.
class RowPreparer {
 public:
  // `names` are those of the cells in each row.
  RowPreparer(const Recipe& recipe, const std::vector<std::string>& names);

  const std::vector<std::string>& output_names() const { return applier_.output_names(); }
  std::vector<double> operator()(const std::vector<Cell>& row) const;

 private:
  Applier applier_;
  std::size_t width_;
};

}  // namespace tamis
