#include "harness.h"
#include "tamis/recipe/apply.h"

// A recipe that loads must save as one that loads, and take a row or refuse it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tamis;
  fuzz::may_refuse([&] {
    const Recipe recipe = Recipe::from_json(fuzz::text_of(data, size));
    const std::string saved = recipe.to_json();
    fuzz::require(Recipe::from_json(saved).to_json() == saved);
    static constexpr std::array<std::string_view, 3> kCells = {"1.5", "", "NA"};
    const std::vector<std::string> names = recipe.schema.names();
    Tally tally;
    Applier(recipe, names)
        .apply({.rows = kCells.size(), .columns = std::vector<Column>(names.size(), Texts(kCells, nullptr))}, tally);
  });
  return 0;
}
