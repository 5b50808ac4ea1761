// A recipe is a fitted plan: the schema and every learned number. docs/recipe-format.md describes its file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "tamis/recipe/chain.h"
#include "tamis/recipe/target.h"

namespace tamis {

inline constexpr int kRecipeFormat = 2;

// It does not change once made, so any number of threads may use it.
struct Recipe {
  Schema schema;  // Every column of the training table but the target, in order.
  std::optional<Target> target;
  Chain chain;  // Its input is the columns that new rows need.
  // Some name or level in the saved recipe is spelt as ="00123", which files must then not be rid of.
  bool has_quoted_formulas = false;

  // The columns of the table that its prepared columns are made from, in order. It may need others, such as a time.
  std::vector<std::string> selected_columns() const;

  // Renames the prepared numbers and categories whose names XGBoost or LightGBM would refuse. It is the last change to
  // a recipe.
  void make_names_safe();

  // The same recipe always gives the same text.
  std::string to_json() const;
  // Anything damaged or unknown is an error that says where it is.
  static Recipe from_json(std::string_view text);
  static Recipe load(const std::filesystem::path& path);
};

Slot slot_of(const Field& field);

}  // namespace tamis
