// The column to predict.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/infer/table_statistics.h"
#include "tamis/table/batch.h"
#include "tamis/table/schema.h"

namespace tamis {

enum class Task : std::uint8_t { automatic, regression, classification };
inline constexpr std::array<std::string_view, 3> kTaskNames = {"auto", "regression", "classification"};

inline constexpr std::size_t kFewestTrainingRows = 5;
inline constexpr std::size_t kMostClasses = 500;

struct Target {
  Field field;
  std::vector<std::string> classes;  // Sorted, by value if they are numbers. Empty for regression.

  void serialise(Archive& archive) { archive(field, classes); }
  Task task() const { return classes.empty() ? Task::regression : Task::classification; }
};

// A target that is not a number, or has two values, is a class. Unless `literal`, NA and the like are no class,
// and classes that differ only in case are one. A target that nothing can be learned from is an error.
Target describe_target(const Field& field, const ColumnStatistics& statistics, std::size_t rows, Task task,
                       bool literal);

// Says which spellings were taken for another class.
Findings describe_respelt_classes(const Target& target, const ColumnStatistics& statistics);

// The target's cells, with each class in its one spelling.
Column spell_classes(const Target& target, Column cells);

// The rows in each class, or one count of the rows that have a number.
std::vector<std::size_t> count_labels(const Target& target, const ColumnStatistics& statistics, std::size_t rows);

// Numbers, or the indices of classes; a gap for a row without a target. An unknown class is an error.
Reals to_labels(const Target& target, const Column& cells, const Batch& batch);

// Those of the rows that have a target, if the table has one.
Batch labelled_rows(Batch rows, const Job& job);

}  // namespace tamis
