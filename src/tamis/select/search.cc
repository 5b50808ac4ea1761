#include "tamis/select/search.h"

#include <cmath>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/models/validation/metrics.h"

namespace tamis {
namespace {

class RefittingSubsetScorer final : public SubsetScorer {
 public:
  RefittingSubsetScorer(std::vector<std::vector<std::size_t>> members, Direction direction, ScoreFunction scorer,
                        Job job)
      : members_(std::move(members)),
        is_in_(members_.size(), direction == Direction::backward),
        scorer_(std::move(scorer)),
        job_(std::move(job)) {}

  double score_of_all() override { return score_with(members_.size()); }

  std::vector<double> scores_with(std::span<const std::size_t> groups) override {
    std::vector<double> scores(groups.size());
    job_.for_each(groups.size(), [&](std::size_t i) { scores[i] = score_with(groups[i]); });
    return scores;
  }

  void move(std::size_t group) override { is_in_[group].flip(); }

 private:
  double score_with(std::size_t moved) const {
    std::vector<std::size_t> columns;
    for (std::size_t group = 0; group < members_.size(); ++group) {
      if (is_in_[group] != (group == moved))
        columns.insert(columns.end(), members_[group].begin(), members_[group].end());
    }
    std::ranges::sort(columns);
    return scorer_(columns);
  }

  std::vector<std::vector<std::size_t>> members_;
  std::vector<bool> is_in_;
  ScoreFunction scorer_;
  Job job_;
};

Dense cells_of(const Matrix& x, std::span<const std::size_t> columns, std::span<const std::uint32_t> rows) {
  Dense cells(rows.size(), columns.size());
  for (std::size_t j = 0; j < columns.size(); ++j) {
    for (std::size_t i = 0; i < rows.size(); ++i) cells(i, j) = x(rows[i], columns[j]);
  }
  return cells;
}

double score_of(const Labels& truth, const Dense& predicted, Metric metric) {
  if (metric == Metric::r2) return r_squared(truth.values, predicted.column(0));
  if (metric == Metric::auc) return area_under_curve(truth, predicted.view());
  if (metric == Metric::negative_log_loss) return -log_loss(truth, predicted.view());
  double sum = 0;
  for (std::size_t row = 0; row < predicted.rows(); ++row) {
    std::size_t likeliest = 0;
    for (std::size_t k = 1; k < predicted.width(); ++k)
      likeliest = predicted(row, k) > predicted(row, likeliest) ? k : likeliest;
    sum += metric != Metric::accuracy         ? -std::pow(predicted(row, 0) - truth.values[row], 2)
           : likeliest == truth.class_at(row) ? 1
                                              : 0;
  }
  return sum / static_cast<double>(predicted.rows());
}

}  // namespace

Search search_greedily(SubsetScorer& subsets, std::size_t groups, const SearchOptions& options, const Job& job) {
  const bool is_forward = options.direction == Direction::forward;
  const std::size_t wanted = std::clamp<std::size_t>(options.count.value_or(is_forward ? groups : 1), 1, groups);
  const std::size_t moves = is_forward ? wanted : groups - wanted;
  job.begin("Searching", moves);
  std::vector<std::size_t> open(groups);
  std::iota(open.begin(), open.end(), 0);
  Search search;
  double current = is_forward || !options.tolerance ? -std::numeric_limits<double>::infinity() : subsets.score_of_all();
  while (search.steps.size() < moves) {
    const std::vector<double> scores = subsets.scores_with(open);
    std::size_t best = 0;
    for (std::size_t i = 1; i < scores.size(); ++i)
      best = std::isnan(scores[best]) || scores[i] > scores[best] + 1e-12 * std::abs(scores[best]) ? i : best;
    if (std::isnan(scores[best])) fail("the score is undefined on the held-out rows, which are too few or all alike");
    if (options.tolerance && scores[best] - current < (is_forward ? 1 : -1) * std::abs(*options.tolerance)) break;
    search.steps.push_back({open[best], current = scores[best]});
    if (is_forward) search.selected.push_back(open[best]);
    subsets.move(open[best]);
    open.erase(open.begin() + static_cast<std::ptrdiff_t>(best));
    job.advance();
  }
  if (!is_forward) search.selected = open;
  return search;
}

std::unique_ptr<SubsetScorer> make_refitting_scorer(std::vector<std::vector<std::size_t>> members, Direction direction,
                                                    ScoreFunction scorer, Job job) {
  return std::make_unique<RefittingSubsetScorer>(std::move(members), direction, std::move(scorer), std::move(job));
}

ScoreFunction cross_validating(const GroupedMatrix& x, Labels labels, std::span<const Split> splits, Trainer trainer,
                               Metric metric, std::uint64_t seed, Job job) {
  check_splits(splits, x.matrix.rows);
  return [&x, labels, splits, trainer = std::move(trainer), metric, seed,
          job = std::move(job)](const std::vector<std::size_t>& columns) {
    double sum = 0;
    double scored = 0;
    for (const Split& split : splits) {
      const auto labels_of = [&](std::span<const std::uint32_t> rows) {
        return cells_of(as_matrix(labels.values), std::array{std::size_t{0}}, rows);
      };
      const Dense cells = cells_of(x.matrix, columns, split.training);
      const Dense own_labels = labels_of(split.training);
      TrainingSet training{x.with_columns(columns), {own_labels.values(), labels.classes}, seed};
      training.x.matrix = cells.view();
      const Job alone = job.sized_for(0);
      const Dense predicted =
          trainer(training, alone)->predict(cells_of(x.matrix, columns, split.held_out).view(), alone);
      // A split whose held-out rows are all alike has no score for any set.
      const double score = score_of({labels_of(split.held_out).values(), labels.classes}, predicted, metric);
      sum += std::isnan(score) ? 0 : score;
      scored += std::isnan(score) ? 0 : 1;
    }
    return sum / scored;
  };
}

}  // namespace tamis
