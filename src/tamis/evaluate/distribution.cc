#include "tamis/evaluate/distribution.h"

#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tamis/stats/entropy.h"
#include "tamis/stats/moments.h"
#include "tamis/stats/sorting.h"
#include "tamis/table/levels.h"
#include "tamis/text/display.h"

namespace tamis {
namespace {

constexpr std::size_t kMostBars = 12;
constexpr std::size_t kBins = 30;

std::vector<LevelRows> commonest_levels(const Levels& levels) {
  std::vector<LevelRows> all = rows_by_level(levels);
  std::ranges::sort(all, [](const LevelRows& a, const LevelRows& b) {
    return a.rows.size() != b.rows.size() ? a.rows.size() > b.rows.size() : a.name < b.name;
  });
  all.resize(std::min(all.size(), kMostBars));
  for (LevelRows& level : all) level.name = level.name.empty() ? "(gap)" : fitted(level.name, 80);
  return all;
}

Json histogram(std::span<const double> sorted) {
  std::vector<double> values;
  std::vector<std::size_t> counts;
  for (const auto* at = sorted.data(); at != sorted.data() + sorted.size() && values.size() <= kBins;) {
    const auto* const next = std::upper_bound(at, sorted.data() + sorted.size(), values.emplace_back(*at));
    counts.push_back(static_cast<std::size_t>(next - std::exchange(at, next)));
  }
  if (values.size() <= kBins) return {{"values", values}, {"counts", counts}};
  counts.assign(kBins, 0);
  const double half_range = sorted.back() / 2 - sorted.front() / 2;
  for (const double value : sorted)
    ++counts[std::min(kBins - 1, static_cast<std::size_t>((value / 2 - sorted.front() / 2) / half_range * kBins))];
  return {{"min", sorted.front()}, {"max", sorted.back()}, {"counts", counts}};
}

}  // namespace

double brief(double value) {
  const std::string digits = fmt::format("{:.4g}", value);
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

bool holds_days(const Column& column) {
  const auto* times = std::get_if<Times>(&column);
  return times != nullptr && times->clock != Clock::time_of_day;
}

Reals measures_of(const Column& column) {
  const auto* times = std::get_if<Times>(&column);
  Reals values = to_reals(times != nullptr ? times->ticks : column);
  if (const Extent extent = extent_of(values); times == nullptr && !std::isinf(extent.min) && !std::isinf(extent.max))
    return values;
  const double unit =
      times == nullptr ? 1 : static_cast<double>(times->ticks_per_second) * (holds_days(column) ? 86'400 : 3600);
  return Reals::generate(values.size(),
                         [&](std::size_t row) { return std::isinf(values[row]) ? kGap : values[row] / unit; });
}

Json distribution_json(const Column& column) {
  if (const auto* levels = std::get_if<Levels>(&column)) {
    Json json{{"levels", Json::array()}, {"counts", Json::array()}, {"others", levels->codes.size()}};
    for (const LevelRows& level : commonest_levels(*levels)) {
      json["levels"].push_back(level.name);
      json["counts"].push_back(level.rows.size());
      json["others"] = json["others"].get<std::size_t>() - level.rows.size();
    }
    return json;
  }
  Json json = histogram(sort_values(measures_of(column)).values);
  if (holds_days(column)) json["days"] = true;
  return json;
}

Json relation_json(const Column& column, const Outcome& outcome, std::size_t most_parts) {
  Json json;
  std::vector<std::vector<std::uint32_t>> parts;
  if (const auto* levels = std::get_if<Levels>(&column)) {
    for (LevelRows& level : commonest_levels(*levels)) {
      json["levels"].push_back(level.name);
      parts.push_back(std::move(level.rows));
    }
  } else {
    const Reals values = measures_of(column);
    const Sorted sorted = sort_values(values);
    const Codes bins = quantile_bins(values, most_parts);
    for (std::size_t i = 0; i < sorted.rows.size(); ++i) {
      if (i == 0 || bins.of_row[sorted.rows[i]] != bins.of_row[sorted.rows[i - 1]]) parts.emplace_back();
      parts.back().push_back(sorted.rows[i]);
    }
    json["values"] = Json::array();
    for (const std::vector<std::uint32_t>& rows : parts) json["values"].push_back(values[rows[rows.size() / 2]]);
    if (holds_days(column)) json["days"] = true;
  }
  for (const std::vector<std::uint32_t>& rows : parts) json["rows"].push_back(rows.size());
  // Of two classes, the first's share would only mirror the second's.
  for (std::size_t k = outcome.classes.size() == 2 ? 1 : 0; k < std::max<std::size_t>(1, outcome.classes.size()); ++k) {
    std::vector<double> means;
    for (const std::vector<std::uint32_t>& rows : parts) {
      const Moments moments(Reals::generate(rows.size(), [&](std::size_t i) {
        const double label = outcome.labels[rows[i]];
        return outcome.classes.empty() || std::isnan(label) ? label : label == static_cast<double>(k) ? 1 : 0;
      }));
      means.push_back(moments.count() == 0 ? kGap : outcome.classes.empty() ? moments.mean() : brief(moments.mean()));
    }
    json["series"].push_back(
        {{"class", outcome.classes.empty() ? Json() : Json(outcome.classes[k])}, {"means", means}});
  }
  return json;
}

}  // namespace tamis
