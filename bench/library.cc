// Usage: bench_library WORK FILE [PLAN]. Prints the best time of one call of the library, and a number from its result.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <functional>

#include "tamis/infer/table.h"
#include "tamis/io/read.h"
#include "tamis/linalg/blas.h"
#include "tamis/models/forest.h"
#include "tamis/models/linear.h"
#include "tamis/recipe/plan_file.h"
#include "tamis/recipe/prepare.h"
#include "tamis/recipe/row.h"
#include "tamis/stats/pearson.h"

namespace tamis {
namespace {

void time_calls(const std::function<double()>& work, int calls = 1) {
  using Seconds = std::chrono::duration<double>;
  Seconds best = Seconds::max();
  Seconds total{};
  double result = 0;
  for (int run = 0; run < 7 && total.count() < 2; ++run) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) result = work();
    const Seconds taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken);
    total += taken;
  }
  fmt::print("{} {}\n", best.count() / calls, result);
}

void time_one_row(const Recipe& recipe) {
  const RowPreparer prepare(recipe, recipe.schema.names());
  std::vector<std::string> levels;
  for (const Field& field : recipe.schema.fields) levels.push_back(field.name + '1');
  std::vector<Cell> row(levels.size(), 0.5);
  for (std::size_t j = 0; j < row.size(); ++j) {
    if (recipe.schema.fields[j].kind == Kind::category) row[j] = levels[j];
  }
  time_calls([&] { return prepare(row).back(); }, 10'000);
}

// The table holds reals, with the target last.
void time_on_numbers(std::string_view work, const Table& table, const Job& job) {
  Matrix x = as_matrix(table.rows.columns, table.rows.rows);
  const std::span<const double> y = x.column(x.width() - 1);
  x.columns.pop_back();
  if (work == "pearson") time_calls([&] { return pearson(x, x, job).values(0, 1); });
  if (work == "ridge") time_calls([&] { return fit_ridge(x, y, std::array{0.1, 1.0, 10.0}, job).coefficients(0, 0); });
  if (work == "tree")
    time_calls([&] { return train_forest(x, {y}, {.trees = 1, .bootstrap = false}, job).trees[0].nodes[0].threshold; });
}

void time_cleaning(const Table& table, const Plan& plan, const Job& job) {
  time_calls([&] {
    MemorySource source(table.schema.names(), table.rows);
    const Prepared prepared = prepare(source, plan, Extras::none, job);
    const std::vector<bool> are_real(table.rows.columns.size(), true);
    return collect(*prepared_rows(prepared, Shape::all_rows), table.rows.rows, are_real, job).block[0];
  });
}

}  // namespace
}  // namespace tamis

int main(int count, char** words) {
  if (count < 3) return 2;
  const std::string_view work = words[1];
  tamis::stop_blas_threads();
  const tamis::Job job;
  const auto read = [&] { return tamis::read_table(*tamis::open_table(words[2], {}), {}, job); };
  if (work == "row") {
    tamis::time_one_row(tamis::Recipe::load(words[2]));
  } else if (work == "read") {
    tamis::time_calls([&] { return static_cast<double>(read().rows.rows); });
  } else if (work == "clean" && count == 4) {
    tamis::time_cleaning(read(), tamis::load_plan(words[3]), job);
  } else {
    tamis::time_on_numbers(work, read(), job);
  }
}
