// Plans as TOML. docs/plans.md describes the file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "tamis/recipe/plan.h"

namespace tamis {

inline constexpr int kPlanFormat = 2;

// A mistake is an error that gives its line and the nearest valid word.
Plan parse_plan(std::string_view text);
Plan load_plan(const std::filesystem::path& path);

// With a comment on each step and option. It parses back to the same plan.
std::string plan_text(const Plan& plan);

// The same, with a last line by which `is_edited` can tell that someone has changed it.
std::string sealed_plan_text(const Plan& plan);
bool is_edited(std::string_view text);

// An option's value as a plan spells it.
std::string toml_of(const Value& value);

}  // namespace tamis
