#include "tamis/select/filters.h"

#include <cmath>
#include <numbers>
#include <numeric>

#include "tamis/models/linear/linear_form.h"
#include "tamis/select/linear_rankings.h"
#include "tamis/stats/entropy.h"
#include "tamis/stats/pearson.h"

namespace tamis {
namespace {

constexpr std::size_t kBlock = 256;  // Columns compared at once, so that no matrix of all pairs is needed.

Matrix columns_of(const Matrix& x, std::span<const std::size_t> columns) {
  Matrix chosen{.rows = x.rows};
  for (const std::size_t j : columns) chosen.columns.push_back(x.columns[j]);
  return chosen;
}

std::vector<double> independence(const GroupedMatrix& x, const Job& job) {
  std::vector<std::size_t> all(x.matrix.width());
  std::iota(all.begin(), all.end(), 0);
  std::vector<double> scores(x.groups);
  for (std::size_t first = 0; first < all.size(); first += kBlock) {
    const Dense r =
        pearson(x.matrix, columns_of(x.matrix, std::span(all).subspan(first, std::min(kBlock, all.size() - first))),
                job)
            .values;
    for (std::size_t j = 0; j < r.width(); ++j) {
      double sum = 0;
      for (const double value : r.column(j)) sum += std::isnan(value) ? 0 : std::abs(value);
      scores[x.group_of[first + j]] = std::min(scores[x.group_of[first + j]], -sum);
    }
  }
  return scores;
}

// A gap is a level of its own.
Codes bins_of(std::span<const double> values, bool is_discrete) {
  const auto count =
      std::clamp<std::size_t>(static_cast<std::size_t>(std::sqrt(static_cast<double>(values.size()) / 5)), 2, 10);
  Codes codes = is_discrete ? codes_of(Reals(values, nullptr)) : quantile_bins(values, count);
  if (const auto gaps = std::ranges::count(codes.of_row, kLevelGap); gaps > 0) {
    std::ranges::replace(codes.of_row, kLevelGap, static_cast<std::int32_t>(codes.counts.size()));
    codes.counts.push_back(static_cast<std::size_t>(gaps));
  }
  return codes;
}

// Less what chance alone gives, so that many levels earn nothing.
double shared_bits(const Codes& a, const Codes& b) {
  const double chance =
      static_cast<double>((a.counts.size() - 1) * (b.counts.size() - 1)) / static_cast<double>(2 * a.of_row.size());
  return std::max(0.0, entropies_of(a, b).mutual() - chance) / std::numbers::ln2;
}

}  // namespace

std::vector<std::optional<std::size_t>> find_redundant(const RankingProblem& problem,
                                                       std::span<const std::string> names, double threshold) {
  const LinearForm form(*problem.x, Gaps::stay, problem.job);
  const std::vector<double> merits =
      problem.labels.values.empty() ? independence(form.x, problem.job) : rank_by_pearson(problem).scores;
  std::vector<std::size_t> order(form.x.groups);
  std::iota(order.begin(), order.end(), 0);
  // Rounding, which the order of the columns can change, must not decide.
  std::ranges::sort(order, {}, [&](std::size_t group) {
    return std::pair(-std::round(merits[group] * 1e8), std::string_view(names[group]));
  });
  const std::vector<std::vector<std::size_t>> members = form.x.columns_by_group();
  std::vector<std::optional<std::size_t>> rivals(order.size());
  std::vector<std::size_t> kept;
  for (std::size_t first = 0, last = 0; first < order.size(); first = last) {
    std::vector<std::size_t> block;
    for (; last < order.size() && block.size() < kBlock; ++last)
      std::ranges::copy(members[order[last]], std::back_inserter(block));
    std::vector<std::size_t> compared = kept;
    std::ranges::copy(block, std::back_inserter(compared));
    const Correlations found =
        pearson(columns_of(form.x.matrix, compared), columns_of(form.x.matrix, block), problem.job);
    std::vector<std::size_t> places(kept.size());  // Of the kept columns among those compared.
    std::iota(places.begin(), places.end(), 0);
    for (std::size_t at = first, start = 0; at < last; start += members[order[at++]].size()) {
      std::optional<std::size_t>& rival = rivals[order[at]];
      bool is_first = true;
      for (std::size_t j = start; j < start + members[order[at]].size() && (is_first || rival); ++j) {
        // A constant, such as a date's year may be, adds nothing to its group.
        if (std::isnan(found.values(compared.size() - block.size() + j, j))) continue;
        is_first = false;
        const auto place = std::ranges::find_if(places, [&](std::size_t i) {
          return std::abs(found.values(i, j)) >= threshold - 1e-12 &&
                 found.rows(i, j) >= std::min(10.0, static_cast<double>(form.cells.rows()));
        });
        rival = place == places.end() ? std::nullopt : std::optional(form.x.group_of[compared[*place]]);
      }
      for (std::size_t j = start; !rival && j < start + members[order[at]].size(); ++j) {
        places.push_back(compared.size() - block.size() + j);
        kept.push_back(block[j]);
      }
    }
  }
  return rivals;
}

std::vector<Pick> pick_by_mrmr(const RankingProblem& problem, std::size_t count) {
  const GroupedMatrix& x = *problem.x;
  const Codes target = bins_of(problem.labels.values, problem.labels.classes > 0);
  const std::vector<std::vector<std::size_t>> members = x.columns_by_group();
  std::vector<Codes> codes(x.groups);
  std::vector<double> relevance(x.groups, -1);
  // A group is its most relevant column.
  problem.job.for_each(x.groups, [&](std::size_t group) {
    for (const std::size_t j : members[group]) {
      Codes own = bins_of(x.matrix.column(j), x.is_category(j));
      if (const double bits = shared_bits(own, target); bits > relevance[group])
        std::tie(relevance[group], codes[group]) = std::pair(bits, std::move(own));
    }
  });
  std::vector<Pick> picks;
  std::vector<double> redundancy(x.groups);
  std::vector<std::size_t> open(x.groups);
  std::iota(open.begin(), open.end(), 0);
  // A constant column repeats nothing, and must not win by that.
  const auto merit = [&](std::size_t group) {
    return std::pair(relevance[group] > 0,
                     relevance[group] - redundancy[group] / std::max(1.0, static_cast<double>(picks.size())));
  };
  while (picks.size() < count && !open.empty()) {
    const std::size_t best = std::ranges::max(open, {}, merit);
    picks.push_back({best, merit(best).second});
    std::erase(open, best);
    problem.job.for_each(open.size(),
                         [&](std::size_t i) { redundancy[open[i]] += shared_bits(codes[open[i]], codes[best]); });
  }
  return picks;
}

}  // namespace tamis
