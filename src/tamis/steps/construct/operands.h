// The columns of a sample, in the forms from which the search builds its candidates.
#pragma once

#include <string>
#include <vector>

#include "tamis/stats/moments.h"
#include "tamis/steps/core/learner.h"

namespace tamis {

// A column of numbers, or a category's level as 0 and 1.
struct Operand {
  std::string name;  // For the names that are made from it.
  std::string sql;
  std::string feature;  // Columns of the same one are not combined.
  Reals values;
  Moments moments;
  double median = 0;
  double strength = 0;       // About the share of the target that it explains alone.
  bool is_relevant = false;  // Its strength is beyond chance.
  bool is_indicator = false;
  bool counts_days = false;
  bool is_part = false;  // Such as a month or a ramp, whose ratio to another number would mean nothing.
  std::string key;       // If it is the mean target of a key's levels: that key's formula.

  // It describes the values itself. `target` holds z-scores.
  static Operand of(std::string name, std::string sql, std::string feature, Reals values,
                    std::span<const double> target);
};

// A category, or a number with few values.
struct Key {
  std::string name;
  std::string sql;                  // Text, which is never a gap.
  std::vector<std::int32_t> codes;  // A gap has one too.
  std::size_t levels = 0;
  double strength = 0;
  bool is_relevant = false;
};

// Each list has the strongest first, and a bounded length.
struct Operands {
  // `rows` has the columns of `layout`, and a target that is z-scores, or 0 and 1. Formulas may use those that
  // `is_usable` marks, and the others only serve the models.
  Operands(const Layout& layout, const std::vector<bool>& is_usable, const Batch& rows, const Training& training,
           const Job& job);

  std::vector<double> target;  // As z-scores.
  std::vector<Operand> numbers;
  std::vector<Operand> means;  // Of the target, by the levels of one category.
  std::vector<Operand> indicators;
  std::vector<Key> keys;
  // About what a model gets from the table without any search. Numbers are z-scores, and indicators keep their size.
  std::vector<Reals> base;
};

}  // namespace tamis
