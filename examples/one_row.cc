// Prepares one made-up house with the recipe that `tamis prep examples/houses.csv --target price` writes.
#include <fmt/format.h>

#include "tamis/recipe/row.h"

int main(int count, char** words) {
  const auto recipe = tamis::Recipe::load(count > 1 ? words[1] : "prepared/recipe.json");
  const tamis::RowPreparer prepare(recipe, {"district", "area", "rooms", "year_built", "metro_km", "garage", "sold"});
  const std::vector<double> features = prepare({"朝阳", 84.5, 3.0, {}, 1.2, "single", "2023-05-17"});
  for (std::size_t j = 0; j < features.size(); ++j) fmt::print("{} {}\n", prepare.output_names()[j], features[j]);
}
