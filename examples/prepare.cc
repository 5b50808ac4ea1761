// Fits the automatic plan on a file, saves the recipe, and prints the columns that stayed.
// Usage: prepare FILE TARGET RECIPE
#include "tamis/recipe/prepare.h"

#include <fstream>

#include "tamis/base/error.h"
#include "tamis/io/read.h"

int main(int count, char** words) try {
  if (count != 4) return 2;
  const auto source = tamis::open_table(words[1], {});
  const tamis::Plan plan = tamis::automatic_plan({.target = words[2]});
  const tamis::Prepared prepared = tamis::prepare(*source, plan, tamis::Extras::none, tamis::Job());
  std::ofstream(words[3]) << prepared.recipe->to_json();
  for (const std::string& name : prepared.recipe->selected_columns()) fmt::print("{}\n", name);
} catch (const tamis::Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
