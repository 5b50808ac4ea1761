// Prints the best mean time, of five runs, to prepare one row of a recipe's numbers and categories.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "tamis/recipe/row.h"

int main(int count, char** words) {
  if (count != 2) return 2;
  constexpr int kRows = 20'000;
  const auto recipe = tamis::Recipe::load(words[1]);
  const tamis::RowPreparer prepare(recipe, recipe.schema.names());
  std::vector<std::string> levels;
  for (const tamis::Field& field : recipe.schema.fields) levels.push_back(field.name + '1');
  std::vector<tamis::Cell> row(levels.size(), 0.5);
  for (std::size_t j = 0; j < row.size(); ++j) {
    if (recipe.schema.fields[j].kind == tamis::Kind::category) row[j] = levels[j];
  }
  auto best = std::chrono::duration<double>::max();
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kRows; ++i) prepare(row);
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  fmt::print("{}\n", best.count() / kRows);
}
