// The fitted `window` step: columns of lags and rolling statistics.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tamis/stats/rolling.h"
#include "tamis/steps/core/options.h"
#include "tamis/steps/core/step.h"

namespace tamis {

struct PastColumn {
  std::string column;
  bool is_target = false;
  Offset offset;
  std::optional<Statistic> statistic;  // None for a lag.
  std::string name;

  // Such as "lag7" or "mean28d".
  std::string suffix() const;
};

// The values of some rows in a timeline's order, from which any rows' past can be found.
class PastValues {
 public:
  // `values` are the columns of some rows, which may also have a time and groups.
  PastValues(std::size_t rows, const Column* time, const Levels* groups, std::span<const Reals> values, const Job& job);

  struct Wanted {
    std::size_t values = 0;
    Offset offset;
    std::optional<Statistic> statistic;
  };
  // For `count` of the rows, from `first`.
  std::vector<Reals> columns(std::span<const Wanted> wanted, Offset horizon, std::size_t first, std::size_t count,
                             const Job& job) const;

 private:
  Periods periods_;
  std::vector<Reals> values_;
};

std::unique_ptr<Step> make_past_columns(const Options& options, Offset horizon, std::vector<PastColumn> columns);
std::unique_ptr<Step> load_past_columns(const Options& options, JsonReader& entry);

}  // namespace tamis
