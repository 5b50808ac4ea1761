#include "tamis/evaluate/separability.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "tamis/base/random.h"
#include "tamis/models/presets.h"
#include "tamis/models/validation/folds.h"
#include "tamis/models/validation/metrics.h"
#include "tamis/table/hashing.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::size_t kFewestRows = 30;
constexpr std::size_t kMostShuffled = 100;

// The columns whose own values put the rows most nearly in order.
std::vector<std::size_t> likeliest(const Matrix& x, const Labels& labels) {
  std::vector<std::size_t> order(x.width());
  std::iota(order.begin(), order.end(), 0);
  if (order.size() <= kMostShuffled) return order;
  std::vector<double> distances;
  for (const std::size_t j : order) {
    const Reals values = Reals::generate(x.rows, [&](std::size_t row) {
      return std::isnan(x(row, j)) ? std::numeric_limits<double>::lowest() : x(row, j);
    });
    distances.push_back(separation_of(labels, {x.rows, {values.data(), values.data()}}).ks);
  }
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t j) { return distances[j]; });
  order.resize(kMostShuffled);
  return order;
}

}  // namespace

std::optional<Separability> separability_of(std::vector<DatasetColumn> columns, std::size_t first_rows,
                                            std::size_t second_rows, const Job& job) {
  if (columns.empty() || std::min(first_rows, second_rows) < kFewestRows) return std::nullopt;
  const std::size_t rows = first_rows + second_rows;
  // A row that is in both tables is held out from both.
  std::vector<std::uint64_t> keys(rows);
  for (const DatasetColumn& column : columns) hash_cells(column.cells, keys);
  // Rows that are mostly equal by chance are not copies.
  if (2 * std::set(keys.begin(), keys.end()).size() < std::max(first_rows, second_rows))
    std::iota(keys.begin(), keys.end(), 0);
  const ModelDataset all(std::move(columns), rows);
  const Reals tables = Reals::generate(rows, [&](std::size_t row) { return row < first_rows ? 0.0 : 1.0; });
  const Split split = FoldPlan(keys, {tables, 2}, 3, 0).split(0, 1);
  if (all.columns.empty() || split.training.empty() || split.held_out.empty()) return std::nullopt;
  const ModelDataset training = all.take(split.training, job);
  const ModelDataset held_out = all.take(split.held_out, job);
  const Reals known = to_reals(take(tables, split.training));
  const Reals truth = to_reals(take(tables, split.held_out));
  job.begin("Telling the tables apart");
  const std::unique_ptr<Model> model = train_quick_boosted({.x = training.x, .labels = {known, 2}}, job);
  const auto score = [&](const Matrix& x) { return area_under_curve({truth, 2}, model->predict(x, Job(1)).view()); };
  Separability found{score(held_out.x.matrix)};
  if (std::isnan(found.auc)) return std::nullopt;
  const std::vector<std::size_t> shuffled = likeliest(held_out.x.matrix, {truth, 2});
  std::vector<double> losses(shuffled.size());
  job.for_each(shuffled.size(), [&](std::size_t i) {
    Matrix x = held_out.x.matrix;
    std::vector<double> values(x.column(shuffled[i]).begin(), x.column(shuffled[i]).end());
    Random random(shuffled[i]);
    for (std::size_t left = values.size(); left > 1; --left) std::swap(values[left - 1], values[random.below(left)]);
    x.columns[shuffled[i]] = values.data();
    losses[i] = found.auc - score(x);
  });
  for (std::size_t i = 0; i < shuffled.size(); ++i)
    found.importances[all.features[all.x.group_of[shuffled[i]]]] += losses[i];
  return found;
}

}  // namespace tamis
