// A step that adds features after the columns that it is given, and leaves those as they are. Each is an expression of
// any columns, even of earlier added ones, and is selected by itself.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tamis/steps/core/cross_fit.h"
#include "tamis/steps/core/options.h"
#include "tamis/steps/core/step.h"

namespace tamis {

struct AddedColumn {
  std::vector<std::string> inputs;
  // Gets an expression for each of `inputs`. A result of text makes a category.
  std::function<Expr(std::span<const Expr> inputs)> make;
  bool counts_gaps = false;   // Those among numbers that none of the inputs has.
  Role role = Role::measure;  // Of a number.
  bool is_hidden = false;     // Only later added columns see it.
  // For means of the target: `make` gives a level's name, from the step's own input.
  std::shared_ptr<const LevelIndex> levels;
  std::shared_ptr<CrossFittedValues> means;
};

struct NamedColumn {
  std::string name;
  AddedColumn column;
  std::function<Json()> save;  // Gives its entry in the step's "columns".
};

// Reads one such entry, apart from its "name". Most fitted steps are made from entries too, so that a loaded one cannot
// differ from them.
using AddedColumnLoader = AddedColumn (*)(const Options& options, JsonReader& entry);

std::unique_ptr<Step> make_added_columns(std::vector<NamedColumn> columns);
std::unique_ptr<Step> make_added_columns(const Options& options, Json entries, AddedColumnLoader load);
std::unique_ptr<Step> read_added_columns(const Options& options, JsonReader& entry, AddedColumnLoader load);

template <AddedColumnLoader Load>
std::unique_ptr<Step> load_added_columns(const Options& options, JsonReader& entry) {
  return read_added_columns(options, entry, Load);
}

// Whether a search made it, and so has tested it. Only such a part is a feature by itself.
inline bool is_constructed(const Slot& slot) { return slot.role == Role::part && slot.feature == slot.name; }

}  // namespace tamis
