// Whether a rule changes many more cells of new rows than it did in training.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string_view>

#include <nlohmann/json.hpp>

#include "tamis/base/findings.h"
#include "tamis/base/json.h"

namespace tamis {

class DriftBaseline {
 public:
  DriftBaseline(std::size_t changed, std::size_t rows)
      : share_(static_cast<double>(changed) / static_cast<double>(rows)) {}
  explicit DriftBaseline(JsonReader& entry) : share_(entry.has("share") ? entry.number("share") : 0) {}

  void save(Json& entry) const {
    if (share_ > 0) entry["share"] = share_;
  }

  // Notes the change. It adds a warning if the share has doubled and risen by 5 points, by more than chance would.
  void describe(Finding change, std::size_t rows, std::string_view what, Findings& findings) const {
    const auto count = static_cast<double>(change.count);
    const auto total = static_cast<double>(rows);
    findings.push_back(std::move(change));
    const double bar = std::min(std::max(2 * share_, share_ + 0.05), (1 + share_) / 2) * total;
    if (count < 5 || count < bar || count < share_ * total + 4 * std::sqrt(share_ * (1 - share_) * total)) return;
    findings.push_back({.topic = Topic::warning,
                        .count = findings.back().count,
                        .text = fmt::format("{:.1f}% of the new rows {}, where {:.1f}% is usual", 100 * count / total,
                                            what, 100 * share_)});
  }

 private:
  double share_;
};

// The cause of a warning that a column has moved, which gives way to a later step's more exact one.
inline constexpr std::string_view kMoved = "moved";

}  // namespace tamis
