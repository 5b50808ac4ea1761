#include "tamis/evaluate/report_sample.h"

#include <algorithm>
#include <cmath>

#include "tamis/base/random.h"
#include "tamis/stats/kernels.h"

namespace tamis {
namespace {

constexpr std::size_t kExtremes = 3;
constexpr std::size_t kStretches = 60;
constexpr std::size_t kMostRows = 50'000;
constexpr std::size_t kMostCells = 2'000'000;

// With a `sign` of −1 the greatest come first.
void offer(std::vector<Extreme>& kept, Extreme offered, double sign) {
  kept.insert(
      std::ranges::upper_bound(kept, sign * offered.value, {}, [&](const Extreme& each) { return sign * each.value; }),
      offered);
  if (kept.size() > kExtremes) kept.pop_back();
}

ColumnSummary summarise_column(const Column& column, const Batch& batch, std::span<const std::size_t> stretches) {
  ColumnSummary found{.gaps = std::vector<std::size_t>(stretches.size() - 1)};
  for (std::size_t i = 0; i < found.gaps.size(); ++i) {
    const std::size_t first = std::max(stretches[i], batch.first_row);
    const std::size_t last = std::min(stretches[i + 1], batch.first_row + batch.rows);
    if (first < last) found.gaps[i] = count_gaps(slice(column, first - batch.first_row, last - first));
  }
  if (!std::holds_alternative<Reals>(column) && !std::holds_alternative<Integers>(column)) return found;
  const Reals values = to_reals(column);
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (std::size_t row = 0; (row = find_outside(values, row, low, high)) < values.size(); ++row) {
    const double value = values[row];
    if (std::isinf(value)) continue;
    offer(found.least, {value, batch.position(row)}, 1);
    offer(found.greatest, {value, batch.position(row)}, -1);
    if (found.least.size() == kExtremes)
      std::tie(low, high) = std::pair(found.least.back().value, found.greatest.back().value);
  }
  return found;
}

void merge(ColumnSummary& whole, const ColumnSummary& later) {
  for (const Extreme& extreme : later.least) offer(whole.least, extreme, 1);
  for (const Extreme& extreme : later.greatest) offer(whole.greatest, extreme, -1);
  whole.gaps.resize(later.gaps.size());
  std::ranges::transform(whole.gaps, later.gaps, whole.gaps.begin(), std::plus());
}

// Joins small batches as they come, since each has a cost for every column, whatever its rows.
class BatchJoiner {
 public:
  void add(Batch batch, const Job& job) {
    loose_.push_back(std::move(batch));
    if (loose_.size() == 32) joined_.push_back(concatenate(std::exchange(loose_, {}), job));
  }

  Batch join(const Job& job) {
    std::ranges::move(loose_, std::back_inserter(joined_));
    return concatenate(std::move(joined_), job);
  }

 private:
  std::vector<Batch> loose_;
  std::vector<Batch> joined_;
};

}  // namespace

ReportSample sample_for_report(Source& source, std::size_t rows, std::size_t most_rows, std::uint64_t seed,
                               const Job& job, const std::optional<Sampler>& sampler) {
  ReportSample report_sample{.rows = rows, .columns = std::vector<ColumnSummary>(source.names().size())};
  const std::size_t stretches = std::min(rows, kStretches);
  for (std::size_t i = 0; i <= stretches; ++i) report_sample.stretches.push_back(i * rows / stretches);
  const std::size_t usual = std::clamp<std::size_t>(kMostCells / report_sample.columns.size(), 500, kMostRows);
  const double rate = static_cast<double>(std::min(usual, most_rows)) / static_cast<double>(rows);
  const auto look = [&](const Batch& batch) {
    ReportSample part;
    for (const Column& column : batch.columns)
      part.columns.push_back(summarise_column(column, batch, report_sample.stretches));
    std::vector<std::uint32_t> chosen;
    for (std::uint32_t row = 0; row < batch.rows; ++row) {
      if (Random(mix(seed, batch.first_row + row)).uniform() < rate) chosen.push_back(row);
    }
    part.sample = extract(batch, chosen);
    if (sampler) part.training_sample = extract(batch, sampler->choose(batch));
    return part;
  };
  BatchJoiner parts;
  BatchJoiner training_parts;
  scan(source, job, look, [&](ReportSample part) {
    for (std::size_t j = 0; j < part.columns.size(); ++j) merge(report_sample.columns[j], part.columns[j]);
    parts.add(std::move(part.sample), Job(1));
    training_parts.add(std::move(part.training_sample), Job(1));
  });
  report_sample.sample = parts.join(job);
  report_sample.training_sample = training_parts.join(job);
  return report_sample;
}

}  // namespace tamis
