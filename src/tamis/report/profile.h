// A first look at a table: what its columns are, and how their values lie.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tamis/infer/table.h"
#include "tamis/report/screen.h"

namespace tamis {

struct BoxPlot {
  std::array<double, 5> five{};  // The least value, the quartiles, and the greatest.
  double low_whisker = 0;
  double high_whisker = 0;
  std::size_t outliers = 0;
  std::vector<double> marks;  // One outlier from each stretch of the range that has any.
};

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
};

Profile make_profile(Table table, std::string input, std::string format, const Job& job);

std::string profile_json(const Profile& profile);
std::string profile_summary(const Profile& profile, std::size_t width);

// How numbers and dates were spelt, where that was not the plain way: a line for each spelling, with its columns.
void add_spellings(Page& page, const std::vector<Field>& fields);

}  // namespace tamis
