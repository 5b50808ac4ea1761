#include "tamis/recipe/row.h"

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {

RowPreparer::RowPreparer(const Recipe& recipe, const std::vector<std::string>& names)
    : applier_(recipe, names, {.with_target = false}), width_(names.size()) {
  for (const Slot& slot : recipe.chain.output()) {
    if (slot.kind != Kind::number || slot.role == Role::passed)
      fail("the recipe's column {} is not a prepared number", in_quotes(slot.name));
  }
}

std::vector<double> RowPreparer::operator()(const std::vector<Cell>& row) const {
  if (row.size() != width_)
    fail("the row has {}, and there are {}", counted(row.size(), "cell"), counted(width_, "name"));
  Batch batch{.rows = 1};
  batch.columns.reserve(width_);
  for (const Cell& cell : row) {
    batch.columns.push_back(
        std::visit(Overload{[](std::monostate) -> Column { return Reals({&kGap, 1}, nullptr); },
                            []<class T>(const T& value) -> Column { return Buffer<T>({&value, 1}, nullptr); }},
                   cell));
  }
  Tally tally;
  std::vector<double> values;
  values.reserve(output_names().size());
  for (const Column& column : applier_.apply(batch, tally).columns) values.push_back(std::get<Reals>(column)[0]);
  return values;
}

}  // namespace tamis
