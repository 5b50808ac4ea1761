#include "tamis/steps/core/footprint.h"

#include "tamis/base/words.h"
#include "tamis/stats/level_tally.h"

namespace tamis {

double Footprint::columns() const {
  double total = 0;
  for (const Feature& feature : features) total += feature.columns;
  return total;
}

void Footprint::add_need(Need need) {
  if (need.bytes >= greatest.bytes) greatest = std::move(need);
}

double tallied_levels(const ColumnStatistics& statistics) {
  return std::min(statistics.sketch.distinct(), 1.5 * kMostTalliedLevels);
}

double level_tally_bytes(const ColumnStatistics& statistics, std::size_t rows) {
  return tallied_levels(statistics) *
         (kLevelBytes + static_cast<double>(statistics.text_bytes) / static_cast<double>(rows));
}

std::string for_classes(const Training& training) {
  return training.classes > 2 ? fmt::format(" for {} classes", grouped(training.classes)) : "";
}

}  // namespace tamis
