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
  const auto ceiling = [&] {
    return values_.size() < most_ ? std::numeric_limits<double>::infinity() : values_.back().value;
  };
  double bar = ceiling();
  constexpr std::size_t kBlock = 64;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  for (std::size_t first = 0; first < values.size(); first += kBlock) {
    const std::span block = values.subspan(first, std::min(kBlock, values.size() - first));
    // Few blocks have anything to offer.
    const double next = sign * std::nextafter(bar, kInfinity);
    if (bar < kInfinity && count_outside(block, sign > 0 ? next : -kInfinity, sign > 0 ? kInfinity : next) == 0)
      continue;
    for (const double value : block) {
      if (sign * value <= bar && sign * value > floor_) {
        add({sign * value + 0.0, 1});
        bar = ceiling();
      }
    }
  }
}

void LeastValues::merge(const LeastValues& other) {
  for (const ValueCount& added : other.values_) add(added);
}

}  // namespace tamis
