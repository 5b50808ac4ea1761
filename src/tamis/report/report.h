// What a run of the main job found, as plain data. The terminal, report.json and report.html draw it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tamis/base/finding_json.h"
#include "tamis/recipe/prepare.h"

namespace tamis {

struct ColumnReport {
  std::string name;
  Kind kind = Kind::number;
  bool kept = false;
  bool passed = false;
  std::string reason;
  std::string cause;         // Of dropping it, without the particulars.
  std::optional<Hint> undo;  // The option that keeps a dropped column.
  std::size_t gaps = 0;
  std::size_t outliers = 0;
  double importance = 0;
  std::size_t place = 0;  // Among those selected, from 1.
  std::vector<std::string> outputs;
  Findings findings;
  Findings terms;  // Of a text, the most significant first.
  Findings bins;   // If it was cut by the target.
};

// A feature that stands for no one column of the table.
struct MadeReport {
  std::string name;
  double importance = 0;
  std::string formula;  // If a search made it.
  double gain = 0;      // In that search.
  std::string description;
};

struct Report {
  std::string input;
  std::size_t rows_read = 0;
  std::size_t rows_prepared = 0;
  std::size_t outputs = 0;  // Prepared columns, without the target.
  std::optional<Target> target;
  std::vector<std::size_t> class_rows;
  std::vector<ColumnReport> columns;  // Every source column but the target.
  Findings findings;                  // About the whole table, or the target.
  std::vector<MadeReport> made;       // Those that stayed.
  double past_importance = 0;         // The share of the target's own earlier values.
  std::optional<Score> score;
  bool is_automatic = true;
  std::vector<std::string> steps;  // The plan's.
  std::vector<Field> fields;       // The target's too.
  Wording wording = as_flag;
};

Report make_report(const Prepared& prepared, std::string input);

// `charts` is what `report_charts` gives.
std::string report_json(const Report& report, Json charts);
// One screen of text, `width` columns wide.
std::string report_summary(const Report& report, std::size_t width);

// The same two, for a run that only selects.
std::string selection_json(const Report& report);
std::string selection_summary(const Report& report, std::size_t width);

// The kept columns, the best first.
std::vector<const ColumnReport*> kept_columns(const Report& report);

// Phrases that the summary and the page share.
std::string describe_target(const Target& target, std::span<const std::size_t> class_rows);
std::string describe_method(const Score& score);
std::string describe_verdict(const Report& report, const Score& score);
// Empty unless a search made columns.
std::string describe_construction(const Score& score);
// Empty unless numbers are forecast from their past.
std::string describe_naive(const Score& score);
// Empty for a target of numbers.
std::string describe_precision(const Report& report);
std::string describe_scores(const Scores& scores);
}  // namespace tamis
