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
  Outcome outcome{labels};
  std::vector<double> counts(target.classes.size());
  for (const double label : labels) {
    if (!counts.empty() && !std::isnan(label)) ++counts[static_cast<std::size_t>(label)];
  }
  std::vector<std::size_t> shown = best_first(counts);
  if (shown.size() > kMostShownClasses) shown.resize(kMostShownClasses - 1);
  std::ranges::sort(shown);
  for (const std::size_t k : shown) outcome.classes.push_back(fitted(target.classes[k], 60));
  if (shown.size() == counts.size()) return outcome;
  outcome.classes.emplace_back("(other classes)");
  outcome.labels = Reals::generate(labels.size(), [&](std::size_t row) {
    if (std::isnan(labels[row])) return kGap;
    return static_cast<double>(std::ranges::find(shown, static_cast<std::size_t>(labels[row])) - shown.begin());
  });
  return outcome;
}

void add_prepared_distributions(Json& distributions, const Prepared& prepared) {
  const Chain& chain = prepared.recipe->chain;
  Batch rows = labelled_rows(prepared.state->report_sample.sample, Job(1));
  keep_columns(rows, prepared.state->fit.builder.layout(), chain.input());
  chain.apply_for_fitting(rows);
  for (Json& entry : distributions) entry["after"] = after_json(entry["column"], chain.output(), rows);
}

}  // namespace tamis
