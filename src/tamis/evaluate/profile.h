// A first look at a table: what its columns are, and how their values lie.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tamis/evaluate/box_plot.h"
#include "tamis/evaluate/report_sample.h"
#include "tamis/infer/table.h"

namespace tamis {

struct ColumnProfile {
  Field field;
  std::size_t gaps = 0;
  std::size_t infinite = 0;
  std::size_t distinct = 0;
  bool is_distinct_exact = true;
  std::vector<std::string> examples;                        // Of text and identifiers.
  std::optional<BoxPlot> box;                               // For numbers.
  std::vector<std::string> range;                           // The first and last date.
  std::vector<std::pair<std::string, std::size_t>> common;  // The most frequent levels.
};

struct Profile {
  std::string input;
  std::string format;  // What was detected, such as "text separated by tabs".
  std::size_t rows = 0;
  std::vector<ColumnProfile> columns;
  Findings findings;
  ReportSample report_sample;
};

Profile make_profile(Source& source, const TypingOptions& options, bool keep_codes, std::string input, const Job& job,
                     std::size_t memory = kAnyMemory);

// The page needs its charts.
std::string profile_json(const Profile& profile, bool with_charts, const Job& job, Wording wording = as_flag);

}  // namespace tamis
