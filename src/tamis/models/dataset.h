// Typed columns in the form that every model takes: numbers with their gaps, categories as codes, and dates as elapsed
// time and calendar parts. Linear models go on from it to a `LinearForm`.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tamis/base/findings.h"
#include "tamis/base/job.h"
#include "tamis/models/grouped.h"
#include "tamis/table/schema.h"

namespace tamis {

struct DatasetColumn {
  std::string name;
  std::string feature;  // Columns with the same one are a group.
  Column cells;
  Kind kind = Kind::number;  // Or a category, or a date.
  bool is_indicator = false;
};

struct ModelColumn {
  std::string name;
  std::vector<std::string> levels;  // Of a category, sorted.
  bool has_gaps = false;
  bool counts_days = false;  // From 1970.
};

struct ModelDataset {
  ModelDataset() = default;
  // Many small levels would let a model learn its rows by heart, so they are pooled, which is noted.
  ModelDataset(std::vector<DatasetColumn> given, std::size_t rows);

  ModelDataset take(std::span<const std::uint32_t> rows, const Job& job) const;

  // The same, but a feature that is only indicators, of which no row has two, is one category.
  ModelDataset with_indicators_joined() const;

  std::vector<ModelColumn> columns;
  std::vector<std::string> features;  // One for each group.
  GroupedMatrix x;
  std::vector<Reals> cells;  // What `x` points into.
  Findings findings;

 private:
  void add(ModelColumn column, Reals values, std::size_t group);
};

// For a model with one input for each column, such as scikit-learn's: numbers, even from text, and dates as seconds
// from 1970. A word is an error.
Reals as_one_number(const Column& cells);

}  // namespace tamis
