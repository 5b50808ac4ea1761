#include <functional>

#include "helpers.h"
#include "tamis/expr/evaluator.h"
#include "tamis/infer/level_index.h"

namespace tamis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> spelt(const Column& column) {
  std::vector<std::string> cells(size(column));
  for (std::size_t row = 0; row < cells.size(); ++row) append_cell(column, row, cells[row]);
  return cells;
}

std::vector<std::string> values_of(const Expr& expression, const std::vector<Column>& columns) {
  return spelt(Evaluator({&expression, 1})(columns, size(columns[0]))[0]);
}

// An expression of two columns, with the same formula for one row.
struct Formula {
  Expr expression;
  std::function<double(double, double)> of;
};

// NOLINTNEXTLINE(misc-no-recursion): the depth is given.
Formula random_formula(Random& random, int depth) {
  if (depth == 0) {
    const std::size_t leaf = random.below(3);
    const double value = random.below(3);
    return {leaf < 2 ? expr::column(leaf, ExprType::number) : expr::number(value), [=](double x, double y) {
              return leaf == 0 ? x : leaf == 1 ? y : value;
            }};
  }
  const Formula a = random_formula(random, depth - 1);
  const Formula b = random_formula(random, static_cast<int>(random.below(static_cast<std::size_t>(depth))));
  const Expr& p = a.expression;
  const Expr& q = b.expression;
  const double least = std::round(normal(random));
  const Expr low = expr::number(least);
  const Expr high = expr::number(1);
  const std::size_t op = random.below(10);
  const std::array expressions = {
      expr::sum({p, q, p}),
      expr::subtract(p, q),
      expr::multiply(p, q),
      expr::divide(p, q),
      expr::ln(p),
      expr::coalesce(p, q),
      expr::choice(std::array{std::pair(expr::less(p, q), p), std::pair(expr::is_gap(p), expr::number(7))}, q),
      expr::indicator(expr::either(expr::equal(p, q), expr::less(q, expr::number(0)))),
      expr::choice(std::array{std::pair(expr::less(p, low), low), std::pair(expr::less(high, p), high)}, p),
      expr::choice(std::array{std::pair(expr::less(p, low), low), std::pair(expr::less(high, q), high)}, p)};
  return {expressions[op], [=](double x, double y) {
            const double u = a.of(x, y);
            const double v = b.of(x, y);
            const auto clipped = [&](double tested) { return u < least ? least : 1 < tested ? 1 : u; };
            const std::array results = {u + v + u,
                                        u - v,
                                        u * v,
                                        u / v,
                                        std::log(u),
                                        std::isnan(u) ? v : u,
                                        u < v           ? u
                                        : std::isnan(u) ? 7
                                                        : v,
                                        u == v || v < 0 ? 1.0 : 0.0,
                                        clipped(u),
                                        clipped(v)};
            return std::isfinite(results[op]) ? results[op] : kGap;
          }};
}

TEST(Expr, RandomFormulasGiveWhatTheyGiveRowByRow) {
  on_every_target([] {
    Random random(1);
    for (const std::size_t rows : {0U, 1U, 13U, 13U, 13U, 13U, 64U, 4101U}) {
      const auto cell = [&](std::size_t) { return random.below(6) == 0 ? kGap : std::round(2 * normal(random)); };
      const Reals x = Reals::generate(rows, cell);
      const Reals y = Reals::generate(rows, cell);
      for (int trial = 0; trial < 12; ++trial) {
        const Formula formula = random_formula(random, 4);
        ASSERT_EQ(values_of(formula.expression, {x, y}),
                  spelt(Reals::generate(rows, [&](std::size_t row) { return formula.of(x[row], y[row]); })));
      }
    }
  });
}

TEST(Expr, DividingByZeroGivesAGap) {
  const Expr ratio = expr::divide(expr::column(0, ExprType::number), expr::number(0));
  on_every_target([&] { EXPECT_THAT(values_of(ratio, {Reals::copy_of(std::vector{0.0, 1.0})}), ElementsAre("", "")); });
}

TEST(Expr, TruthHasThreeValues) {
  const Reals a = Reals::copy_of(std::vector{1.0, 0.0, kGap, kGap, 0.0});
  const Reals b = Reals::copy_of(std::vector{kGap, kGap, 1.0, kGap, 0.0});
  const Expr either = expr::either(expr::column(0, ExprType::truth), expr::column(1, ExprType::truth));
  EXPECT_THAT(values_of(either, {a, b}), ElementsAre("1", "", "1", "", "0"));
}

TEST(Expr, LooksUpAndChoosesText) {
  const Column shops = to_levels(own_texts(std::vector<std::string_view>{"北", {}, "SOUTH", "west"}));
  const Expr shop = expr::column(0, ExprType::text);
  const auto index = std::make_shared<LevelIndex>(std::vector<std::string>{"south", "北"});
  const Expr region = expr::lookup(shop, index, own_texts(std::vector<std::string_view>{{}, "s", "n"}));
  EXPECT_THAT(values_of(expr::coalesce(expr::coalesce(region, shop), expr::text("?")), {shops}),
              ElementsAre("n", "?", "s", "west"));
}

TEST(Expr, RefusesWrongTypesAndDeepNesting) {
  EXPECT_EQ(error_of([] { expr::ln(expr::text("a")); }), "it needs a number, not text");
  Expr deep = expr::column(0, ExprType::number);
  // Without sharing, this would have 2⁴⁹⁹ nodes.
  for (std::size_t depth = 1; depth < expr::kDeepest; ++depth) deep = expr::multiply(deep, deep);
  EXPECT_THAT(values_of(deep, {Reals::copy_of(std::vector{-1.0, 2.0})}), ElementsAre("1", ""));
  EXPECT_THAT(error_of([&] { expr::ln(deep); }), HasSubstr("nested more than 500"));
}

}  // namespace
}  // namespace tamis
