// How the rows of one table differ from those of an earlier one, or from a recipe's training rows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tamis/infer/bin_counter.h"
#include "tamis/infer/table.h"
#include "tamis/recipe/recipe.h"

namespace tamis {

struct ColumnShift {
  std::string name;
  Kind kind = Kind::number;  // Of text and identifiers, only the gaps are compared.
  Clock clock = Clock::date;
  BinCounter before;
  std::shared_ptr<const LevelIndex> known;  // All of a category's earlier levels, if they are at hand.

  std::vector<double> after;  // In the same bins.
  double psi = 0;
  CellCounter new_levels;
  std::optional<double> importance;  // What the model's AUC loses when this column is shuffled.

  // By more than a little, and by more than chance would.
  bool has_moved() const;
  // The shares of gaps, before and after.
  std::array<double, 2> gaps() const;
};

struct TableComparison {
  std::array<std::string, 2> inputs;
  std::array<std::size_t, 2> rows{};  // A recipe's are those of the sample that it describes.
  std::vector<ColumnShift> columns;   // The worst first.
  std::optional<double> auc;          // Of a model that tells the two tables' rows apart. 0.5 means that it cannot.
  Findings findings;
};

// What later rows are compared with. It holds a sample of the table, and counts of its levels.
class Baseline {
 public:
  Baseline(Source& source, TypingOptions typing, std::string input, const Job& job, std::size_t memory = kAnyMemory);
  // The recipe must outlive it, and have the step `drift`.
  Baseline(const Recipe& recipe, TypingOptions typing, std::string input);

  TableComparison compare(Source& later, std::string input, const Job& job, std::size_t memory = kAnyMemory) const;

 private:
  TypingOptions typing_;
  const Recipe* recipe_ = nullptr;
  TableComparison start_;
  Batch sample_;
};

// Whether a file starts as a saved recipe does, and not as a table.
bool holds_recipe(const std::filesystem::path& path);

std::string comparison_json(const TableComparison& comparison, Wording wording = as_flag);

}  // namespace tamis
