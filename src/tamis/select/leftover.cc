#include "tamis/select/leftover.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "tamis/base/random.h"
#include "tamis/models/presets.h"
#include "tamis/stats/chance.h"
#include "tamis/stats/entropy.h"
#include "tamis/stats/order.h"
#include "tamis/stats/quantiles.h"
#include "tamis/stats/standard.h"

namespace tamis {
namespace {

constexpr std::size_t kMostRows = 10'000;
constexpr std::size_t kMostRejected = 50;  // Columns that are tried in pairs.
constexpr std::size_t kMostPartners = 12;
constexpr std::size_t kMostClasses = 3;
constexpr double kLeastGain = 0.0005;  // As a share of the variance.

// Of one output. Each row's variance is what the model expects.
struct Residuals {
  std::vector<double> values;
  std::vector<double> variances;
  double least_variance = 0;  // Of a cell that is tested.
  double share = 1;           // Of the variance of a target of numbers.
};

std::vector<Residuals> residuals_of(const Labels& labels, const Dense& predicted) {
  const std::size_t rows = predicted.rows();
  std::vector<double> counts(predicted.width());
  for (std::size_t row = 0; row < rows && labels.classes > 0; ++row) ++counts[labels.class_at(row)];
  std::vector<std::size_t> outputs = best_first(counts);
  outputs.resize(labels.classes > 2 ? kMostClasses : 1);
  std::vector<Residuals> all;
  for (const std::size_t k : outputs) {
    Residuals& own =
        all.emplace_back(std::vector<double>(rows), std::vector<double>(rows, 1), labels.classes > 0 ? 2 : 5);
    for (std::size_t row = 0; row < rows; ++row) {
      const double guess = predicted(row, k);
      own.values[row] = (labels.classes == 0 ? labels.values[row] : labels.class_at(row) == k ? 1 : 0) - guess;
      if (labels.classes > 0) own.variances[row] = guess * (1 - guess);
    }
    if (labels.classes > 0) continue;
    const std::vector<double> ends = quantiles_of(own.values, {0.01, 0.99});
    clip(own.values, ends[0], ends[1], own.values.data());
    const std::vector<double> range = quantiles_of(labels.values, {0.01, 0.99});
    std::vector<double> clipped(rows);
    clip(labels.values, range[0], range[1], clipped.data());
    own.share = std::min(1.0, std::pow(Moments(own.values).deviation() / Moments(clipped).deviation(), 2));
    to_z_scores(own.values, Moments(own.values), own.values);
  }
  return all;
}

struct Binned {
  std::size_t group = 0;
  std::size_t count = 0;  // With that of gaps.
  std::vector<std::uint8_t> bins;
};

Binned binned(const GroupedMatrix& x, std::size_t j, std::size_t most) {
  const Codes codes = quantile_bins(x.matrix.column(j), most);
  Binned own{x.group_of[j], codes.counts.size() + 1};
  for (const std::int32_t code : codes.of_row) own.bins.push_back(static_cast<std::uint8_t>(code + 1));
  return own;
}

// The cells of two columns, or the bins of one that is given twice.
struct Cells {
  const Binned* first;
  const Binned* second;
  double z = 0;

  std::size_t of(std::size_t row) const { return first->bins[row] * second->count + second->bins[row]; }

  // How far their mean residuals are beyond chance. If that is over `bar`, they are taken out.
  double test(std::span<Residuals> outputs, double bar = std::numeric_limits<double>::infinity()) const {
    struct Sums {
      double values = 0, squares = 0, variances = 0;
    };
    std::vector<std::vector<Sums>> all;
    double statistic = 0;
    double degrees = 0;
    for (const Residuals& own : outputs) {
      std::vector<Sums>& cells = all.emplace_back(first->count * second->count);
      for (std::size_t row = 0; row < own.values.size(); ++row) {
        Sums& sums = cells[of(row)];
        sums = {sums.values + own.values[row], sums.squares + own.values[row] * own.values[row],
                sums.variances + own.variances[row]};
      }
      for (const Sums& sums : cells) {
        if (sums.variances < own.least_variance) continue;
        statistic += sums.values * sums.values / std::max(sums.squares, sums.variances);
        ++degrees;
      }
      --degrees;
    }
    const double gain = outputs[0].share * (statistic - degrees) / static_cast<double>(first->bins.size());
    const double found = degrees > 0 && gain > kLeastGain ? chi_square_z(statistic, degrees) : 0;
    for (std::size_t k = 0; k < outputs.size() && found > bar; ++k) {
      for (std::size_t row = 0; row < outputs[k].values.size(); ++row) {
        const Sums& sums = all[k][of(row)];
        outputs[k].values[row] -= sums.values * outputs[k].variances[row] / (sums.variances + 1e-9);
      }
    }
    return found;
  }
};

// The strongest go first, so that those which only repeat them fail.
void keep_significant(std::vector<Cells> tried, std::span<Residuals> residuals, const std::vector<bool>& passed,
                      std::span<Leftover> leftovers, const Job& job) {
  const double bar = z_beyond_chance(tried.size());
  job.for_each(tried.size(), [&](std::size_t i) { tried[i].z = tried[i].test(residuals); });
  std::ranges::stable_sort(tried, std::greater(), &Cells::z);
  for (const Cells& cells : tried) {
    if (cells.z <= bar || cells.test(residuals, bar) <= bar) continue;
    for (const auto& [own, other] :
         {std::pair(cells.first->group, cells.second->group), std::pair(cells.second->group, cells.first->group)}) {
      if (!passed[own] && leftovers[own].sort == Leftover::Sort::none)
        leftovers[own] = {own == other ? Leftover::Sort::curve : Leftover::Sort::together, other};
    }
  }
}

void find_shapes(const GroupedMatrix& x, const Labels& labels, const std::vector<bool>& passed,
                 std::span<const double> merits, std::uint64_t seed, std::span<Leftover> leftovers, const Job& job) {
  std::vector<std::size_t> modelled;
  std::array<std::vector<std::size_t>, 2> sides;  // The columns that are tried, of the groups that failed and passed.
  const std::vector<std::vector<std::size_t>> members = x.columns_by_group();
  for (const std::size_t group : best_first(merits)) {
    for (const std::size_t j : members[group]) {
      if (passed[group]) modelled.push_back(j);
      if (!x.is_indicator(j) || members[group].size() <= 3) sides[passed[group] ? 1 : 0].push_back(j);
    }
  }
  if (sides[0].empty() || modelled.empty()) return;
  sides[0].resize(std::min(sides[0].size(), kMostRejected));
  sides[1].resize(std::min(sides[1].size(), kMostPartners));
  const GroupedMatrix known = x.with_columns(modelled);
  std::vector<Residuals> residuals =
      residuals_of(labels, train_quick_boosted({known, labels, seed}, job)->predict(known.matrix, job));

  const std::size_t rejected = sides[0].size();
  const std::size_t bins = x.matrix.rows < 1000 ? 3 : x.matrix.rows < 3000 ? 4 : 6;
  std::vector<Binned> fine(rejected);
  std::vector<Binned> coarse(rejected + sides[1].size());
  job.for_each(coarse.size(), [&](std::size_t i) {
    coarse[i] = binned(x, i < rejected ? sides[0][i] : sides[1][i - rejected], bins);
    if (i < rejected) fine[i] = binned(x, sides[0][i], 2 * bins);
  });
  std::vector<Cells> singles;
  std::vector<Cells> pairs;
  for (std::size_t i = 0; i < rejected; ++i) {
    singles.push_back({&fine[i], &fine[i]});
    for (std::size_t j = i + 1; j < coarse.size(); ++j) pairs.push_back({&coarse[i], &coarse[j]});
  }
  keep_significant(std::move(singles), residuals, passed, leftovers, job);
  keep_significant(std::move(pairs), residuals, passed, leftovers, job);
}

}  // namespace

std::vector<Leftover> find_leftovers(const GroupedMatrix& x, const Labels& labels, const std::vector<bool>& passed,
                                     std::span<const double> merits, std::uint64_t seed, const Job& job) {
  std::vector<Leftover> leftovers(x.groups);
  if (std::ranges::count(passed, false) == 0) return leftovers;
  std::vector<std::uint32_t> rows = Random(seed).permutation(x.matrix.rows);
  rows.resize(std::min({rows.size(), kMostRows, std::max<std::size_t>(2000, 2'000'000 / x.matrix.width())}));
  const bool is_whole = rows.size() == x.matrix.rows;
  const Dense cells = is_whole ? Dense() : take_rows(x.matrix, rows);
  const Dense targets = take_rows(as_matrix(labels.values), rows);
  GroupedMatrix sample = x;
  if (!is_whole) sample.matrix = cells.view();
  find_shapes(sample, is_whole ? labels : Labels{targets.values(), labels.classes}, passed, merits, seed, leftovers,
              job);

  std::vector<bool> kept = passed;
  for (std::size_t group = 0; group < x.groups; ++group)
    kept[group] = passed[group] || leftovers[group].sort != Leftover::Sort::none;
  for (const std::size_t group : find_faint_effects(x, labels, kept, job)) leftovers[group] = {Leftover::Sort::faint};
  return leftovers;
}

}  // namespace tamis
