// Greedy search: forward from no group of columns, or backward from all, by cross-validated score.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "tamis/models/linear/fold_products.h"
#include "tamis/models/model.h"
#include "tamis/select/filters.h"

namespace tamis {

enum class Direction : std::uint8_t { forward, backward };

// Scores sets of groups that differ from the current one by a single group.
class SubsetScorer {
 public:
  SubsetScorer() = default;
  SubsetScorer(const SubsetScorer&) = delete;
  SubsetScorer& operator=(const SubsetScorer&) = delete;
  virtual ~SubsetScorer() = default;

  // Of all the groups, where a backward search starts.
  virtual double score_of_all() = 0;
  // If each of those were added or, going backward, removed.
  virtual std::vector<double> scores_with(std::span<const std::size_t> groups) = 0;
  virtual void move(std::size_t group) = 0;
};

struct SearchOptions {
  Direction direction = Direction::forward;
  std::optional<std::size_t> count;  // Stop with this many.
  // Stop before an addition that gains less, or a removal that costs more. The first addition is always made.
  std::optional<double> tolerance;
};

struct Search {
  std::vector<Pick> steps;  // Each group that moved, and the score after it. Those scores flatter: they chose it.
  std::vector<std::size_t> selected;
};

// A tie goes to the first group.
Search search_greedily(SubsetScorer& subsets, std::size_t groups, const SearchOptions& options, const Job& job);

// Gets the columns of a set, rising.
using ScoreFunction = std::function<double(const std::vector<std::size_t>& columns)>;
// Scores each set anew, on the job's threads.
std::unique_ptr<SubsetScorer> make_refitting_scorer(std::vector<std::vector<std::size_t>> members, Direction direction,
                                                    ScoreFunction scorer, Job job);

enum class Metric : std::uint8_t { r2, negative_squared_error, accuracy, auc, negative_log_loss };

// The mean over the splits. All that it is given must outlive it.
ScoreFunction cross_validating(const GroupedMatrix& x, Labels labels, std::span<const Split> splits, Trainer trainer,
                               Metric metric, std::uint64_t seed, Job job);

struct LinearScoring {
  Direction direction = Direction::forward;
  double penalty = 0;  // Ridge's.
  Metric metric = Metric::r2;
};

// Least squares or ridge by the shortcut of cross-products; with several targets, their errors are summed. Null if the
// design is too wide for that, which only a forward search without a penalty never is.
std::unique_ptr<SubsetScorer> make_linear_scorer(const Design& design, std::vector<std::vector<std::size_t>> members,
                                                 std::span<const Split> splits, const LinearScoring& options,
                                                 const Job& job);

}  // namespace tamis
