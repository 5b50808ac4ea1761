// A first look at a table: what its columns are, and how their values lie.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tamis/infer/survey.h"
#include "tamis/infer/table.h"
#include "tamis/report/box_plot.h"
#include "tamis/report/screen.h"

namespace tamis {

struct ColumnProfile {
  Field field;
  std::size_t gaps = 0;
  std::size_t infinite = 0;
  std::size_t distinct = 0;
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
  Survey survey;
};

Profile make_profile(Table table, std::string input, std::string format, const Job& job);

// The page needs its charts.
std::string profile_json(const Profile& profile, bool with_charts, const Job& job);
std::string profile_summary(const Profile& profile, std::size_t width);

// How numbers and dates were spelt, where that was not the plain way: a line for each spelling, with its columns.
void add_spellings(Page& page, const std::vector<Field>& fields);

}  // namespace tamis
