#include "tamis/steps/impute/neighbour_trial.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tamis/base/random.h"
#include "tamis/stats/quantiles.h"
#include "tamis/steps/core/row_sample.h"
#include "tamis/table/hashing.h"

namespace tamis {
namespace {

constexpr std::size_t kCells = 200;  // In a stretch.
constexpr std::size_t kFewestPairs = 5;

}  // namespace

void NeighbourTrial::thin(std::vector<Cell>& stretch) {
  if (stretch.size() <= kCells) return;
  std::nth_element(stretch.begin(), stretch.begin() + kCells - 1, stretch.end());
  stretch.resize(kCells);
}

void NeighbourTrial::update(std::span<const double> values, const Batch& batch, const KeyColumns& key_columns) {
  std::vector<std::uint64_t> groups(batch.rows);
  if (key_columns.group) hash_cells(batch.columns[*key_columns.group], groups);
  const auto numbers = [&](std::optional<std::size_t> j) { return j ? as_numbers(batch.columns[*j]) : Reals(); };
  const Reals times = numbers(key_columns.time);
  const Reals clock = numbers(key_columns.time_of_day);
  stretches_.resize(kPeriods);
  std::array<std::optional<Cell>, kPeriods> bars;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    const std::size_t period = batch.blocks.empty() ? 0 : batch.blocks[row] % kPeriods;
    const Cell cell{mix(period, groups[row]), (times.empty() ? 0 : times[row]) + (clock.empty() ? 0 : clock[row]),
                    batch.position(row), values[row]};
    if (std::isnan(cell.value) || std::isnan(cell.time) || (bars[period] && *bars[period] < cell)) continue;
    std::vector<Cell>& stretch = stretches_[period];
    stretch.push_back(cell);
    if (stretch.size() < 2 * kCells) continue;
    thin(stretch);
    bars[period] = stretch.back();
  }
}

void NeighbourTrial::merge(const NeighbourTrial& later) {
  stretches_.resize(kPeriods);
  for (std::size_t period = 0; period < later.stretches_.size(); ++period) {
    append_all(stretches_[period], later.stretches_[period]);
    thin(stretches_[period]);
  }
}

bool NeighbourTrial::favours_previous() const {
  std::vector<double> values;
  std::vector<double> previous;
  for (std::vector<Cell> stretch : stretches_) {
    thin(stretch);
    std::sort(stretch.begin(), stretch.end());  // NOLINT(modernize-use-ranges): cells have only <.
    for (std::size_t i = 1; i < stretch.size(); ++i) {
      if (stretch[i].group != stretch[i - 1].group) continue;
      values.push_back(stretch[i].value);
      previous.push_back(stretch[i - 1].value);
    }
  }
  if (values.size() < kFewestPairs) return false;
  const double median = quantiles_of(values, {0.5})[0];
  double lead = 0;
  for (std::size_t i = 0; i < values.size(); ++i)
    lead += std::abs(values[i] - median) - std::abs(values[i] - previous[i]);
  return lead > 0;
}

}  // namespace tamis
