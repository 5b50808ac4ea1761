// A plan lists steps and their options, and says what the table's columns are for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tamis/infer/options.h"
#include "tamis/steps/core/options.h"

namespace tamis {

struct Traits;

struct PlanStep {
  std::string name;
  Values options;
  std::size_t line = 0;              // In its file, if it has one.
  std::vector<std::string> remarks;  // Comments for its file.

  // Each fails for an unknown name, or a wrong option.
  Options checked() const;
  Traits traits() const;
};

// recipe/settings.h declares these, and `PlanChoices`, for the front ends.
struct Settings {
  std::optional<std::string> target;
  std::optional<std::string> task;
  std::optional<std::string> time;   // The score trains on its past.
  std::optional<std::string> group;  // Without a time, the score keeps each group on one side.
  std::vector<std::string> keep;
  std::optional<std::uint64_t> seed;
  bool keep_codes = false;  // Take numbers such as −999 at their word.
  TypingWords typing;
  std::optional<std::string> weight;  // Of each row.
};

struct Plan {
  Settings settings;
  std::vector<PlanStep> steps;
  bool is_automatic = false;
  bool keeps_names = false;  // Even those that XGBoost or LightGBM would refuse.
};

// What users can say about the automatic steps without writing their own.
struct PlanChoices {
  std::optional<std::string> outliers;
  std::optional<double> fence;
  std::optional<std::string> fill;
  std::optional<std::string> scale;
  std::optional<std::string> select;
  std::vector<std::string> words;  // Terms of a text that are never split.
  // For the selection.
  std::optional<double> count;
  std::optional<double> threshold;
  std::optional<std::string> model;
  std::optional<std::string> preset;  // The models that the table is for: "any", "trees" or "linear".
  std::vector<std::string> derive;    // Formulas, each `name = expression`.
  std::optional<double> horizon;      // Of a forecast, in periods.
  std::optional<std::string> construct;
  bool portable = false;  // Only steps that every export can express.
};

// A choice that no step accepts is a wrong call.
Plan automatic_plan(Settings settings, const PlanChoices& choices = {});

// The automatic plan, once its time has turned out to be dates whose hours are in another column.
void add_time_of_day(Plan& plan, const std::string& column);

// A written plan with more settings: single values replace its own, and lists add to them. Any choice is a wrong call,
// since the plan has its own steps.
Plan amended(Plan plan, const Settings& settings, const PlanChoices& choices = {});

}  // namespace tamis
