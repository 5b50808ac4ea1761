// Counts a column's cells in the bins of a summary.
#pragma once

#include <memory>
#include <span>

#include "tamis/infer/level_index.h"
#include "tamis/stats/distribution_summary.h"
#include "tamis/stats/kernels.h"
#include "tamis/table/levels.h"

namespace tamis {

class BinCounter {
 public:
  BinCounter(DistributionSummary given, bool has_levels) : summary(std::move(given)) {
    if (!has_levels) return;
    std::vector<std::string> levels = summary.levels;
    levels.emplace_back();
    index_ = std::make_shared<LevelIndex>(std::move(levels), GapWords::null);
  }

  bool has_levels() const { return index_ != nullptr; }

  // It adds to `bins`, which are as many as the summary's counts.
  void count(const Column& column, std::span<CellCounter> bins) const {
    if (has_levels()) {
      CellCounter unseen;
      for (const std::int32_t level : index_->look_up(to_levels(column), unseen))
        ++bins[level < 0                                ? bins.size() - 2
               : std::cmp_equal(level + 2, bins.size()) ? bins.size() - 1
                                                        : static_cast<std::size_t>(level)]
              .count;
      return;
    }
    const Reals values = to_reals(column);
    const std::size_t known = extent_of(values).count;
    std::size_t below = 0;
    for (std::size_t bin = 0; bin < summary.edges.size(); ++bin) {
      const std::size_t before =
          std::exchange(below, count_outside(values, summary.edges[bin], std::numeric_limits<double>::infinity()));
      bins[bin].count += below - before;
    }
    bins[bins.size() - 2].count += known - below;
    bins.back().count += values.size() - known;
  }

  DistributionSummary summary;

 private:
  std::shared_ptr<const LevelIndex> index_;
};

}  // namespace tamis
