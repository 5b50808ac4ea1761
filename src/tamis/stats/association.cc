#include "tamis/stats/association.h"

#include <cmath>
#include <numeric>

namespace tamis {

void TargetAssociation::update(std::span<const double> values, std::span<const double> target) {
  if (by_class_.empty()) {
    correlation_.update(values, target);
    return;
  }
  std::vector<std::size_t> ends(by_class_.size());
  for (const double label : target) ++ends[static_cast<std::size_t>(label)];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
  std::vector<double> sorted(values.size());
  for (std::size_t row = 0; row < values.size(); ++row)
    sorted[ends[static_cast<std::size_t>(target[row])]++] = values[row];
  for (std::size_t k = 0, first = 0; k < ends.size(); first = ends[k++]) {
    by_class_[k].update(std::span(sorted).subspan(first, ends[k] - first));
  }
}

void TargetAssociation::merge(const TargetAssociation& other) {
  correlation_.merge(other.correlation_);
  for (std::size_t k = 0; k < by_class_.size(); ++k) by_class_[k].merge(other.by_class_[k]);
}

double TargetAssociation::strength() const {
  if (by_class_.empty()) return std::isnan(correlation_.value()) ? 0 : std::abs(correlation_.value());
  return correlation_ratio(by_class_);
}

double correlation_ratio(std::span<const Moments> groups) {
  Moments whole;
  for (const Moments& moments : groups) whole.merge(moments);
  if (whole.deviation() == 0) return 0;
  double between = 0;
  for (const Moments& moments : groups) {
    if (moments.count() == 0) continue;
    const double offset = (moments.mean() / 2 - whole.mean() / 2) / whole.deviation() * 2;
    between += static_cast<double>(moments.count()) * offset * offset;
  }
  return std::min(1.0, std::sqrt(between / static_cast<double>(whole.count())));
}

}  // namespace tamis
