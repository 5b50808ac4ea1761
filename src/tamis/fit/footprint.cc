#include "tamis/fit/footprint.h"

#include <algorithm>

#include "tamis/base/words.h"
#include "tamis/stats/level_tally.h"
#include "tamis/steps/core/sample_cost.h"

namespace tamis {
namespace {

// These are measured, and include the copies that batches and the score make.
constexpr double kSourceColumnBytes = 5000;
constexpr double kPreparedColumnBytes = 1500;
constexpr double kLevelBytes = 100;        // In a map, besides its name.
constexpr double kMeanBytes = 64;          // For a level and an output: its mean, and the mean without each fold.
constexpr double kMeanWorkBytes = 100;     // Its sums, or its text in the recipe.
constexpr double kClassMomentBytes = 300;  // For a column and a class, in the search for leaks.
constexpr double kClassCountBytes = 64;    // For a level and a class, likewise.

std::optional<Options> options_of(const Plan& plan, std::string_view name) {
  const auto step = std::ranges::find(plan.steps, name, &PlanStep::name);
  return step == plan.steps.end() ? std::nullopt : std::optional(step_type(name).checked(step->options));
}

double tallied_levels(const ColumnStatistics& statistics) {
  return std::min(statistics.sketch.distinct(), 1.5 * kMostTalliedLevels);
}

// What encoding some categories takes.
struct Encodings {
  double columns = 0;
  double learning = 0;
  double learned = 0;
  double most_levels = 0;
  std::string largest;  // The category that has them.

  void add(const Field& field, const ColumnStatistics& statistics, const Options& options, const Training& training) {
    const std::string& method = options.text("method");
    const double distinct = statistics.sketch.distinct();
    const double levels = tallied_levels(statistics);
    const double tally = level_tally_bytes(statistics, training.rows());
    if (distinct > most_levels) std::tie(most_levels, largest) = std::pair(distinct, field.name);
    learning += tally;
    learned += tally;
    if (method != "target" && (method != "auto" || !training.has_target || distinct <= options.number("max_levels"))) {
      columns += method == "ordinal" ? 1 : std::min(distinct, options.number("max_levels") + 1);
      return;
    }
    // Only a level with two rows gets a mean.
    const auto& entries = statistics.sketch.entries();
    const auto repeated = std::ranges::count_if(entries, [](const Sketch::Entry& entry) { return entry.count > 1; });
    const double outputs = training.classes > 2 ? static_cast<double>(training.classes) : 1;
    const double means =
        outputs * levels * static_cast<double>(repeated) / std::max(1.0, static_cast<double>(entries.size()));
    columns += outputs;
    learning += means * kMeanWorkBytes;
    learned += means * kMeanBytes;
  }
};

// A category is only searched if its levels have ten rows each on average.
double leak_search_bytes(const Field& field, const ColumnStatistics& statistics, const Training& training) {
  const auto rows = static_cast<double>(training.rows());
  const auto classes = static_cast<double>(training.classes);
  const double levels = field.kind == Kind::category ? std::min({statistics.sketch.distinct(), rows / 10, 1e5}) : 0;
  return classes * kClassMomentBytes + levels * 2 * kLevelBytes + std::min(rows, levels * classes) * kClassCountBytes;
}

}  // namespace

double level_tally_bytes(const ColumnStatistics& statistics, std::size_t rows) {
  return tallied_levels(statistics) *
         (kLevelBytes + static_cast<double>(statistics.text_bytes) / static_cast<double>(rows));
}

Footprint estimate_footprint(const Table& table, const Admission& admission, const Plan& plan) {
  const Training& training = admission.training;
  const auto encode = options_of(plan, "encode");
  const auto text = options_of(plan, "text");
  const auto select = options_of(plan, "select");
  Footprint footprint;
  Encodings encodings;
  double leak_search = 0;
  for (const std::size_t j : admission.builder.features) {
    const Field& field = table.schema.fields[j];
    const ColumnStatistics& statistics = table.statistics[j];
    if (field.passed || field.kind > Kind::text) continue;
    leak_search += leak_search_bytes(field, statistics, training);
    if (field.kind == Kind::category && encode) {
      encodings.add(field, statistics, *encode, training);
    } else if (field.kind == Kind::text && text) {
      footprint.prepared_columns += text->number("max_terms");
      footprint.text_bytes += static_cast<double>(statistics.text_bytes) / static_cast<double>(table.rows.rows);
    } else {
      footprint.prepared_columns += (field.kind == Kind::date ? 4 : 1) + (statistics.gaps > 0 ? 1 : 0);
    }
  }
  footprint.prepared_columns += encodings.columns;
  footprint.lasting = kSourceColumnBytes * static_cast<double>(table.statistics.size()) +
                      kPreparedColumnBytes * footprint.prepared_columns + encodings.learned;

  const auto width = static_cast<std::size_t>(footprint.prepared_columns);
  const std::size_t rows = std::min(training.rows(), fewest_sample_rows(training.classes));
  const std::string classes = training.classes > 2 ? fmt::format(" for {} classes", grouped(training.classes)) : "";
  const auto offer = [&](Footprint::Need need) {
    if (need.bytes >= footprint.greatest.bytes) footprint.greatest = std::move(need);
  };
  offer({0, fmt::format("preparing {}", counted(width, "column")), compose("{} some", hint("drop"))});
  if (encodings.most_levels > 0)
    offer({encodings.learning, fmt::format("the levels of its categories{}", classes),
           compose("{} those with the most, such as {}", hint("drop"), in_quotes(encodings.largest))});
  if (training.has_target && options_of(plan, "leaks"))
    offer({leak_search,
           fmt::format("searching {} for leaks{}", counted(admission.builder.features.size(), "column"), classes),
           compose("{} some columns", hint("drop"))});
  if (footprint.text_bytes > 0)
    offer(
        {terms_cost(footprint.text_bytes).bytes(rows / 2), "the terms of its texts", compose("{} them", hint("drop"))});
  if (select)
    offer({selection_cost(width, training.classes, select->text("method")).bytes(rows),
           fmt::format("selecting among about {}{}", counted(width, "prepared column"), classes),
           compose("{} some columns", hint("drop"))});
  return footprint;
}

}  // namespace tamis
