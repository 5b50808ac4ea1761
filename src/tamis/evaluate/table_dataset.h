// A raw table and its target, for the commands and charts that measure columns.
#pragma once

#include <span>
#include <string>

#include "tamis/models/dataset.h"
#include "tamis/models/labels.h"
#include "tamis/recipe/recipe.h"

namespace tamis {

// Its own rows are those that have a target.
struct TableDataset : ModelDataset {
  Target target;
  Reals labels;
  Buffer<std::uint64_t> keys;
  ModelDataset all_rows;

  Labels classes_or_numbers() const { return {labels, target.classes.size()}; }
  std::vector<std::size_t> class_rows() const;
};

// Identifiers, free text and empty columns are set aside, and sentinels are gaps. The settings must name a target.
TableDataset read_dataset(Source& source, const Settings& settings, const Job& job);

// Of some features of labelled rows, which are numbers, categories or dates.
TableDataset table_dataset(const Batch& rows, const Layout& layout, std::span<const std::string> features,
                           const Target& target, const Job& job);

}  // namespace tamis
