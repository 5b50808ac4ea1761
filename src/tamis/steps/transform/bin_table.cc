#include "tamis/steps/transform/bin_table.h"

#include <algorithm>
#include <cmath>

#include "tamis/base/words.h"

namespace tamis {
namespace {

std::string name_of_bin(std::size_t bin, std::span<const double> edges, std::span<const double> special) {
  if (bin > edges.size() + special.size()) return "a gap";
  if (bin > edges.size()) return "the code " + rounded(special[bin - edges.size() - 1]);
  if (edges.empty()) return "any value";
  if (bin == 0) return "under " + rounded(edges[0]);
  if (bin == edges.size()) return rounded(edges.back()) + " or more";
  return fmt::format("{} to under {}", rounded(edges[bin - 1]), rounded(edges[bin]));
}

}  // namespace

std::vector<double> events_of(std::span<const double> labels, const Training& training) {
  std::vector<double> events(labels.begin(), labels.end());
  if (training.classes <= 2) return events;
  const auto rarest = static_cast<double>(std::ranges::min_element(training.counts) - training.counts.begin());
  for (double& event : events) event = event == rarest ? 1 : 0;
  return events;
}

void note_bin_table(std::span<const double> bins, std::span<const double> labels, std::span<const double> edges,
                    std::span<const double> special, FinishContext& context) {
  const Training& training = context.training();
  const auto class_of = [&](std::size_t row) {
    return training.classes > 0 ? static_cast<std::size_t>(labels[row]) : 0;
  };
  std::vector<double> sampled(training.counts.size());
  for (std::size_t row = 0; row < bins.size(); ++row) ++sampled[class_of(row)];
  const std::vector<double> events = events_of(labels, training);
  std::vector<double> rows(edges.size() + special.size() + 2);
  std::vector<double> sums(rows.size());
  for (std::size_t row = 0; row < bins.size(); ++row) {
    const std::size_t bin = std::isnan(bins[row]) ? rows.size() - 1 : static_cast<std::size_t>(bins[row]);
    const double weight = static_cast<double>(training.counts[class_of(row)]) / sampled[class_of(row)];
    rows[bin] += weight;
    sums[bin] += weight * events[row];
  }
  for (std::size_t bin = 0; bin < rows.size(); ++bin) {
    if (rows[bin] > 0)
      context.note(Topic::bin, static_cast<std::size_t>(std::llround(rows[bin])), name_of_bin(bin, edges, special), {},
                   sums[bin] / rows[bin]);
  }
}

}  // namespace tamis
