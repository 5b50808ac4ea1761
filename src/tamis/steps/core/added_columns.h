// A step that adds features after the columns that it is given, and leaves those as they are. Each is an expression of
// any columns, even of earlier added ones, and is selected by itself.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tamis/steps/core/options.h"
#include "tamis/steps/core/step.h"

namespace tamis {

struct AddedColumn {
  std::vector<std::string> inputs;
  // Gets an expression for each of `inputs`. A result of text makes a category.
  std::function<Expr(std::span<const Expr> inputs)> make;
  bool counts_gaps = false;  // Those among numbers that none of the inputs has.
};

// Reads one entry of the step's "columns", apart from its "name". A fitted step is made from such entries too, so a
// loaded one cannot differ from it.
using AddedColumnLoader = AddedColumn (*)(const Options& options, JsonReader& entry);

std::unique_ptr<Step> make_added_columns(const Options& options, const Json& entries, AddedColumnLoader load);

template <AddedColumnLoader Load>
std::unique_ptr<Step> load_added_columns(const Options& options, JsonReader& entry) {
  return make_added_columns(options, entry.list("columns"), Load);
}

}  // namespace tamis
