#include "tamis/evaluate/charts.h"

#include <nlohmann/json.hpp>

#include "tamis/evaluate/distribution.h"
#include "tamis/evaluate/prepared_state.h"
#include "tamis/stats/order.h"
#include "tamis/text/display.h"

namespace tamis {
namespace {

constexpr std::size_t kMostShownClasses = 10;
constexpr std::size_t kMostIndicators = 12;

// What the recipe makes of a source column: its first measure, or else how often each indicator is 1.
Json after_json(const std::string& source, const Layout& layout, const Batch& rows) {
  Json indicators;
  for (std::size_t j = 0; j < layout.size(); ++j) {
    if (layout[j].feature != source) continue;
    if (layout[j].role != Role::indicator) {
      Json json = distribution_json(std::holds_alternative<SparseReals>(rows.columns[j]) ? to_reals(rows.columns[j])
                                                                                         : rows.columns[j]);
      json["name"] = layout[j].name;
      return json;
    }
    if (indicators["levels"].size() == kMostIndicators) continue;
    indicators["levels"].push_back(layout[j].name);
    indicators["counts"].push_back(std::ranges::count(to_reals(rows.columns[j]), 1.0));
  }
  return indicators;
}

}  // namespace

Outcome outcome_of(const Target& target, const Reals& labels) {
  Outcome outcome;
  std::vector<double> counts(target.classes.size());
  for (const double label : labels) {
    if (!counts.empty() && !std::isnan(label)) ++counts[static_cast<std::size_t>(label)];
  }
  std::vector<std::size_t> shown = best_first(counts);
  if (shown.size() > kMostShownClasses) shown.resize(kMostShownClasses - 1);
  std::ranges::sort(shown);
  for (const std::size_t k : shown) outcome.classes.push_back(fitted(target.classes[k], 60));
  if (shown.size() < counts.size()) outcome.classes.emplace_back("(other classes)");
  for (std::size_t k = 0; k < counts.size(); ++k)
    outcome.places.push_back(static_cast<std::size_t>(std::ranges::find(shown, k) - shown.begin()));
  outcome.labels = outcome.labels_of(labels);
  return outcome;
}

Reals Outcome::labels_of(const Reals& own) const {
  if (classes.empty()) return own;
  return Reals::generate(own.size(), [&](std::size_t row) {
    return std::isnan(own[row]) ? kGap : static_cast<double>(places[static_cast<std::size_t>(own[row])]);
  });
}

std::vector<std::size_t> Outcome::counts_of(std::span<const std::size_t> own) const {
  std::vector<std::size_t> counts(classes.size());
  for (std::size_t k = 0; k < places.size(); ++k) counts[places[k]] += own[k];
  return counts;
}

void add_prepared_distributions(Json& distributions, const Prepared& prepared, const Job& job) {
  const Chain& chain = prepared.recipe->chain;
  Batch rows = labelled_rows(prepared.state->report_sample.sample, Job(1));
  keep_columns(rows, prepared.state->fit.builder.layout(), chain.input());
  chain.apply_for_fitting(rows, 0, nullptr, &job);
  for (Json& entry : distributions) entry["after"] = after_json(entry["column"], chain.output(), rows);
}

}  // namespace tamis
