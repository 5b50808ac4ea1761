#include "tamis/stats/counts.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>

#include "tamis/stats/kernels.h"

namespace tamis {

void ValueCounts::update(std::span<const double> values) {
  std::vector<double> known;
  known.reserve(values.size());
  for (const double value : values) {
    if (!std::isnan(value)) known.push_back(value + 0.0);
  }
  hwy::VQSort(known.data(), known.size(), hwy::SortAscending());
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (i == 0 || known[i] != known[i - 1]) runs_.push_back({known[i]});
    ++runs_.back().count;
  }
}

void ValueCounts::merge(const ValueCounts& other) {
  runs_.insert(runs_.end(), other.runs_.begin(), other.runs_.end());
  if (runs_.size() > 4 * joined_ + 4096) join();
}

void ValueCounts::join() {
  std::ranges::sort(runs_, {}, &ValueCount::value);
  joined_ = 0;
  for (const ValueCount run : runs_) {
    if (joined_ > 0 && runs_[joined_ - 1].value == run.value) {
      runs_[joined_ - 1].count += run.count;
    } else {
      runs_[joined_++] = run;
    }
  }
  runs_.resize(joined_);
}

double ValueCounts::mode() const {
  ValueCounts whole = *this;
  whole.join();
  return runs_.empty() ? std::numeric_limits<double>::quiet_NaN()
                       : std::ranges::max_element(whole.runs_, {}, &ValueCount::count)->value;
}

void LeastValues::add(ValueCount added) {
  const auto place = std::ranges::lower_bound(values_, added.value, {}, &ValueCount::value);
  if (place != values_.end() && place->value == added.value) {
    place->count += added.count;
    return;
  }
  values_.insert(place, added);
  if (values_.size() > most_) values_.pop_back();
}

void LeastValues::update(std::span<const double> values, double sign) {
  if (most_ == 0) return;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr std::size_t kBlock = 16;  // Such values often come in runs, as the zeros of a count do.
  for (std::size_t row = 0; row < values.size();) {
    const double bar = values_.size() < most_ ? kInfinity : values_.back().value;
    if (const double next = sign * std::nextafter(bar, kInfinity); bar < kInfinity)
      row = find_outside(values, row, sign > 0 ? next : -kInfinity, sign > 0 ? kInfinity : next);
    for (const std::size_t end = std::min(row + kBlock, values.size()); row < end; ++row) {
      if (const double value = sign * values[row]; value <= bar && value > floor_) add({value + 0.0, 1});
    }
  }
}

void LeastValues::merge(const LeastValues& other) {
  for (const ValueCount& added : other.values_) add(added);
}

}  // namespace tamis
