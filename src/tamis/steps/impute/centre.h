#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tamis/stats/counts.h"
#include "tamis/stats/level_tally.h"
#include "tamis/stats/moments.h"
#include "tamis/stats/quantiles.h"
#include "tamis/stats/selector.h"

namespace tamis {

// The mean, median or mode of some cells, which are reals or, for the mode, levels. A mergeable state.
class Centre {
 public:
  enum class Method : std::uint8_t { mean, median, mode };

  Centre() = default;
  explicit Centre(Method method) : method_(method) {
    if (method == Method::median) median_ = Quantiles({0.5});
  }

  void expect(std::size_t rows, std::size_t capacity, std::span<const double> pilot) {
    median_.expect(rows, capacity, pilot);
  }
  bool is_known() const { return known_; }

  // In place of the passes, from all the cells, if that is quicker. Returns whether it is known.
  bool learn_at_once(const Column& cells) {
    const auto* values = std::get_if<Reals>(&cells);
    if (method_ != Method::median || values == nullptr || values->size() > kFewValuesToSelect) return false;
    found_ = median_of_few(*values);
    return known_ = true;
  }

  void update(const Column& cells) {
    if (known_) return;
    if (const auto* levels = std::get_if<Levels>(&cells)) {
      (levels_ ? *levels_ : levels_.emplace()).update(*levels);
    } else if (method_ == Method::median) {
      median_.update(std::get<Reals>(cells));
    } else {
      method_ == Method::mean ? moments_.update(std::get<Reals>(cells)) : values_.update(std::get<Reals>(cells));
    }
  }

  void merge(const Centre& later) {
    if (later.found_) *this = later;
    if (known_) return;
    moments_.merge(later.moments_);
    median_.merge(later.median_);
    values_.merge(later.values_);
    if (later.levels_) levels_ ? levels_->merge(*later.levels_) : void(levels_ = later.levels_);
  }

  bool end_pass() {
    if (!known_) known_ = method_ == Method::median ? median_.end_pass() : !levels_ || levels_->end_pass();
    return known_;
  }

  // A gap, or the empty level, if no cell was known. The mode is the least of the most frequent.
  double number() const {
    if (found_) return *found_;
    if (method_ == Method::mean) return moments_.count() > 0 ? moments_.mean() : kGap;
    return method_ == Method::median ? median_[0] : values_.mode();
  }

  std::string level() const {
    if (!levels_) return "";
    const auto found = std::ranges::max_element(
        levels_->counts(), {}, [](const auto& entry) { return entry.first.empty() ? 0 : entry.second; });
    return found == levels_->counts().end() ? "" : found->first;
  }

  void serialise(Archive& archive) { archive(method_, known_, found_, moments_, median_, values_, levels_); }

 private:
  Method method_ = Method::mean;
  bool known_ = false;
  std::optional<double> found_;  // At once.
  Moments moments_;
  Quantiles median_;
  ValueCounts values_;
  std::optional<LevelTally> levels_;
};

}  // namespace tamis
