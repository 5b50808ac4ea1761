// How well models do on held-out rows, with all the prepared columns and with the selected ones. The whole plan is
// fitted again inside each split, so the rows that give a score had no part in choosing anything.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tamis {

// One model on one set of columns: its score on each of three sets of held-out rows.
struct Scores {
  std::vector<double> parts;

  double mean() const;
  double spread() const;  // Their standard deviation.
};

struct ModelScores {
  std::string model;     // "boosted" or "linear".
  Scores unconstructed;  // With all the columns but those that a search made. Empty without one.
  Scores all;
  Scores selected;
  // For classes, with the selected columns: average precision, and the Kolmogorov-Smirnov statistic.
  Scores pr_auc;
  Scores ks;
};

enum class Verdict : std::uint8_t { no_difference, selection_gains, selection_loses, unclear };

struct Score {
  std::string metric;      // "r2" or "auc".
  std::size_t rows = 0;    // Those used, which are a sample of a large table.
  std::size_t splits = 0;  // Three; or one, whose held-out rows are scored in three parts.
  bool by_time = false;
  bool by_group = false;
  std::array<ModelScores, 2> models;
  bool is_weighted = false;
  std::size_t positive =
      1;  // Of two classes, the one that average precision is for: the second, unless the first is rare.
  // For a forecast of numbers: the lag or window of the target that is closest to it, and its score by itself.
  std::string naive_column;
  Scores naive;

  // The better model for each set of columns.
  const ModelScores& best_with_all() const;
  const ModelScores& best_with_selected() const;
  Verdict verdict() const;
};

}  // namespace tamis
