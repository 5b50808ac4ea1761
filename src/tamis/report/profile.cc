#include "tamis/report/profile.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "tamis/report/charts.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::size_t kCommonLevels = 5;

// Sorted, and without gaps.
template <class T>
std::vector<T> sorted_values(const Column& column, const Buffer<T>& cells) {
  std::vector<T> values;
  values.reserve(cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (!is_gap(column, row)) values.push_back(cells[row]);
  }
  hwy::VQSort(values.data(), values.size(), hwy::SortAscending());
  return values;
}

template <class T>
std::size_t count_distinct(const std::vector<T>& sorted) {
  std::size_t count = sorted.empty() ? 0 : 1;
  for (std::size_t i = 1; i < sorted.size(); ++i) count += sorted[i] != sorted[i - 1] ? 1 : 0;
  return count;
}

void profile_numbers(const Column& column, ColumnProfile& profile) {
  std::vector<double> values = sorted_values(column, to_reals(column));
  const auto* integers = std::get_if<Integers>(&column);
  profile.distinct = integers != nullptr ? count_distinct(sorted_values(column, *integers)) : count_distinct(values);
  profile.infinite = std::erase_if(values, [](double value) { return std::isinf(value); });
  if (!values.empty() && profile.field.kind == Kind::number) profile.box = box_plot(values);
}

void profile_times(const Column& column, Times times, ColumnProfile& profile) {
  const std::vector<std::int64_t> ticks = sorted_values(column, times.ticks);
  profile.distinct = count_distinct(ticks);
  if (ticks.empty()) return;
  times.ticks = Integers::copy_of(std::array{ticks.front(), ticks.back()});
  for (const std::size_t end : {0U, 1U}) append_cell(times, end, profile.range.emplace_back());
}

void profile_levels(const Levels& levels, ColumnProfile& profile) {
  const std::vector<std::size_t> counts = count_levels(levels);
  std::vector<std::size_t> order(counts.size());
  std::iota(order.begin(), order.end(), 0);
  const auto shown = order.begin() + static_cast<std::ptrdiff_t>(std::min(kCommonLevels, order.size()));
  std::ranges::partial_sort(order, shown, [&](std::size_t a, std::size_t b) {
    return counts[a] != counts[b] ? counts[a] > counts[b] : levels.names[a] < levels.names[b];
  });
  profile.distinct = counts.size();
  for (const std::size_t code : std::span(order.begin(), shown))
    profile.common.emplace_back(levels.names[code], counts[code]);
}

Json column_json(const ColumnProfile& column) {
  const Field& field = column.field;
  Json json{{"name", field.name}, {"kind", name_of(field.kind)}, {"gaps", column.gaps}, {"distinct", column.distinct}};
  if (field.decimal != '.') json["decimal"] = ",";
  if (!field.unit.empty()) json["unit"] = field.unit;
  if (field.date_order != DateOrder::unknown)
    json["date_order"] = kDateOrderNames[static_cast<std::size_t>(field.date_order)];
  if (column.infinite > 0) json["infinite"] = column.infinite;
  if (column.box) {
    const auto& [min, q1, median, q3, max] = column.box->five;
    json.update({{"min", min},
                 {"q1", q1},
                 {"median", median},
                 {"q3", q3},
                 {"max", max},
                 {"whiskers", {column.box->low_whisker, column.box->high_whisker}},
                 {"outliers", column.box->outliers}});
  }
  if (!column.range.empty()) json.update({{"min", column.range[0]}, {"max", column.range[1]}});
  for (const auto& [level, count] : column.common) json["common"].push_back(Json::array({level, count}));
  return json;
}

}  // namespace

Profile make_profile(Table table, std::string input, std::string format, const Job& job) {
  refine_kinds(table, {}, job);
  Profile profile{std::move(input), std::move(format), table.rows.rows,
                  std::vector<ColumnProfile>(table.schema.fields.size()), std::move(table.findings)};
  job.begin("Profiling columns", profile.columns.size());
  job.for_each(profile.columns.size(), [&](std::size_t j) {
    const Column& column = table.rows.columns[j];
    ColumnProfile& found = profile.columns[j] = {.field = table.schema.fields[j], .gaps = count_gaps(column)};
    std::visit(Overload{[&](const Levels& levels) { profile_levels(levels, found); },
                        [&](const Times& times) { profile_times(column, times, found); }, [](const Opaque&) {},
                        [&](const auto&) { profile_numbers(column, found); }},
               column);
    job.advance();
  });
  MemorySource source(table.schema.names(), table.rows);
  profile.survey = survey_rows(source, profile.rows, 0, job);
  return profile;
}

std::string profile_json(const Profile& profile, bool with_charts, const Job& job) {
  Json json{{"input", profile.input},
            {"format", profile.format},
            {"rows", profile.rows},
            {"columns", Json::array()},
            {"findings", Json::array()}};
  for (const ColumnProfile& column : profile.columns) json["columns"].push_back(column_json(column));
  for (const Finding& finding : profile.findings) json["findings"].push_back(finding_json(finding));
  SurveyedTable table{&profile.survey};
  for (const ColumnProfile& column : profile.columns) {
    table.order.push_back(table.fields.size());
    table.fields.push_back(column.field);
  }
  if (with_charts) json["charts"] = table_charts(table, job);
  return pretty_json(json);
}

}  // namespace tamis
