#include "tamis/expr/formula/formula.h"

#include "harness.h"
#include "tamis/expr/evaluator.h"

// A formula is refused, or gives a cell for each row. A name's first letter says what its column holds.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tamis;
  const std::array<Column, 3> columns = {
      Reals::copy_of(std::array{-2.5, kGap, 1e308}), own_texts(std::array<std::string_view, 3>{"3室 a,b", {}, "-7"}),
      Times{Integers::copy_of(std::array<std::int64_t, 3>{-1, kIntegerGap, 1'700'000'000}), 1}};
  const auto column = [](const std::string& name) {
    if (name.starts_with('t')) return expr::column(1, ExprType::text);
    return name.starts_with('d') ? expr::column(2, ExprType::time) : expr::column(0, ExprType::number);
  };
  fuzz::may_refuse([&] {
    const Expr made = Formula(std::string(fuzz::text_of(data, size))).expression(column);
    fuzz::require(tamis::size(Evaluator({&made, 1})(columns, 3)[0]) == 3);
  });
  return 0;
}
