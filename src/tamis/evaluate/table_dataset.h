// A raw table in the form that trees and rankings take: numbers with their gaps, categories as codes, and dates as
// elapsed time and calendar parts. Identifiers, free text and empty columns are set aside, and codes for gaps are gaps.
#pragma once

#include <string>
#include <vector>

#include "tamis/models/grouped.h"
#include "tamis/models/labels.h"
#include "tamis/recipe/prepare.h"

namespace tamis {

struct StudyColumn {
  std::string name;
  std::vector<std::string> levels;  // Of a category.
  bool has_gaps = false;
  bool counts_days = false;  // From 1970.
};

struct Study {
  std::vector<StudyColumn> columns;
  std::vector<std::string> sources;  // One for each group.
  Target target;
  GroupedMatrix x;  // The rows that have a target.
  Reals labels;
  Buffer<std::uint64_t> keys;
  Matrix all_rows;
  Findings findings;
  std::vector<Column> storage;

  Labels classes_or_numbers() const { return {labels, target.classes.size()}; }
};

// The settings must name a target.
Study study_table(Source& source, const Settings& settings, const Job& job);

// The same for some named columns of training rows, which are numbers, categories or dates.
Study study_rows(const Batch& rows, const Layout& layout, std::span<const std::string> names, const Target& target,
                 const Job& job);

}  // namespace tamis
