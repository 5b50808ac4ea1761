#include "tamis/evaluate/profile.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tamis/base/finding_json.h"
#include "tamis/evaluate/charts.h"
#include "tamis/evaluate/distribution.h"
#include "tamis/infer/sentinels.h"
#include "tamis/stats/level_tally.h"
#include "tamis/steps/core/footprint.h"

namespace tamis {
namespace {

constexpr std::size_t kCommonLevels = 5;

// What takes passes of its own: a category's levels; and a number's quartiles, and then its box plot.
class ColumnProfiler {
 public:
  ColumnProfiler(const Field& field, std::size_t rows, std::size_t capacity, const Reals& pilot) {
    if (field.kind == Kind::category) tally_.emplace();
    if (field.kind == Kind::number) quartiles_.emplace(std::vector{0.25, 0.5, 0.75}).expect(rows, capacity, pilot);
    is_open_ = tally_ || quartiles_;
  }

  bool is_open() const { return is_open_; }

  void update(const Column& column) {
    if (tally_) {
      tally_->update(std::get<Levels>(column));
      return;
    }
    const Reals values = measures_of(column);
    box_ ? box_->update(values) : quartiles_->update(values);
    extent_.merge(extent_of(values));
  }

  void merge(const ColumnProfiler& later) {
    tally_ ? tally_->merge(*later.tally_) : box_ ? box_->merge(*later.box_) : quartiles_->merge(*later.quartiles_);
    extent_.merge(later.extent_);
  }

  void end_pass() {
    if (tally_ || box_ || extent_.count == 0) {
      is_open_ = tally_ && !tally_->end_pass();
    } else if (quartiles_->end_pass()) {
      box_.emplace(std::array{extent_.min, (*quartiles_)[0], (*quartiles_)[1], (*quartiles_)[2], extent_.max});
    }
  }

  void describe(ColumnProfile& profile, std::size_t rows) const {
    profile.box = box_;
    if (quartiles_) profile.infinite = rows - profile.gaps - quartiles_->count();
    if (!tally_) return;
    std::ranges::copy_if(tally_->counts(), std::back_inserter(profile.common),
                         [](const auto& entry) { return !entry.first.empty(); });
    if (tally_->others() == 0)
      std::tie(profile.distinct, profile.is_distinct_exact) = std::pair(profile.common.size(), true);
    std::ranges::stable_sort(profile.common, std::greater(), [](const auto& entry) { return entry.second; });
    profile.common.resize(std::min(profile.common.size(), kCommonLevels));
    profile.common.shrink_to_fit();
  }

 private:
  bool is_open_ = false;
  std::optional<LevelTally> tally_;
  std::optional<Quantiles> quartiles_;
  Extent extent_;  // Its count is of all passes.
  std::optional<BoxPlot> box_;
};

using Profilers = std::vector<ColumnProfiler>;

// About what counting the levels of every category takes.
double tally_bytes(const Table& table) {
  double bytes = 0;
  for (std::size_t j = 0; j < table.statistics.size(); ++j) {
    if (table.schema.fields[j].kind == Kind::category) bytes += level_tally_bytes(table.statistics[j], table.rows.rows);
  }
  return bytes;
}

Profilers profile_columns(const Table& table, Source& source, std::size_t memory, const Job& job) {
  Profilers profilers;
  for (std::size_t j = 0; j < table.statistics.size(); ++j)
    profilers.emplace_back(table.schema.fields[j], table.rows.rows,
                           quantile_capacity(memory, 2 * table.statistics.size()), table.pilot(j));
  const auto for_each_open = [&](const auto& visit) {
    for (std::size_t j = 0; j < profilers.size(); ++j) {
      if (profilers[j].is_open()) visit(j);
    }
  };
  while (std::ranges::any_of(profilers, &ColumnProfiler::is_open)) {
    job.begin("Profiling columns", kScanProgress);
    const Profilers blank = profilers;
    const auto update = [&](const Batch& batch) {
      std::map<std::size_t, ColumnProfiler> parts;
      for (std::size_t j = 0; j < blank.size(); ++j) {
        if (blank[j].is_open()) parts.emplace(j, blank[j]).first->second.update(batch.columns[j]);
      }
      return parts;
    };
    scan(source, job, update, [&](const std::map<std::size_t, ColumnProfiler>& parts) {
      for_each_open([&](std::size_t j) { profilers[j].merge(parts.at(j)); });
    });
    for_each_open([&](std::size_t j) { profilers[j].end_pass(); });
  }
  return profilers;
}

ColumnProfile profile_of(const Field& field, const ColumnStatistics& statistics, const Column& sample,
                         std::size_t rows) {
  const auto is_code = [&](const Sketch::Entry& entry) {
    return std::ranges::count(field.sentinels, entry.measure) > 0;
  };
  const auto codes = static_cast<std::size_t>(std::ranges::count_if(statistics.sketch.entries(), is_code));
  ColumnProfile profile{
      .field = field,
      .gaps = statistics.gaps,
      .distinct = std::min(rows - statistics.gaps, static_cast<std::size_t>(statistics.sketch.distinct()) - codes),
      .is_distinct_exact = statistics.sketch.is_exact()};
  if (const auto* times = std::get_if<Times>(&sample); times != nullptr && statistics.gaps < rows) {
    const Times ends{Integers::copy_of(std::array{statistics.first_tick, statistics.last_tick}),
                     times->ticks_per_second, times->clock};
    for (const std::size_t end : {0U, 1U}) append_cell(ends, end, profile.range.emplace_back());
  }
  const bool shows_examples = field.kind == Kind::text || field.kind == Kind::identifier;
  for (std::size_t row = 0; shows_examples && row < size(sample) && profile.examples.size() < kCommonLevels; ++row) {
    if (!is_gap(sample, row)) append_cell(sample, row, profile.examples.emplace_back());
  }
  return profile;
}

Json column_json(const ColumnProfile& column) {
  const Field& field = column.field;
  Json json{{"name", field.name}, {"kind", name_of(field.kind)}, {"gaps", column.gaps}, {"distinct", column.distinct}};
  if (!column.is_distinct_exact) json["distinct_is_estimate"] = true;
  if (!column.examples.empty()) json["examples"] = column.examples;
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
                 {"outliers", column.box->outliers()}});
  }
  if (!column.range.empty()) json.update({{"min", column.range[0]}, {"max", column.range[1]}});
  for (const auto& [level, count] : column.common) json["common"].push_back(Json::array({level, count}));
  return json;
}

}  // namespace

Profile make_profile(Source& source, const TypingOptions& options, bool keep_codes, std::string input, const Job& job,
                     std::size_t memory) {
  Table table = read_table(source, options, job, {.sketches = true, .ends = !keep_codes, .pilots = true}, memory);
  remove_unread(table);
  refine_kinds(table, {}, job);
  blank_sentinels(table, job);
  const std::size_t rows = table.rows.rows;
  check_fits(tally_bytes(table), memory, "the levels of its categories",
             compose("{} those with the most", hint("drop")));
  const std::unique_ptr<Source> batches =
      batches_of(table, rows_within(kBatchBytes, table.row_bytes(),
                                    std::max<std::size_t>(1024, batch_rows_for(table.statistics.size() / 4))));
  const Profilers profilers = profile_columns(table, *batches, memory, job);
  job.begin("Sampling rows", kScanProgress);
  Profile profile{.input = std::move(input),
                  .format = source.dialect().format,
                  .rows = rows,
                  .findings = std::move(table.findings),
                  .report_sample = sample_for_report(*batches, rows,
                                                     rows_within(usable(memory) / 4, table.row_bytes(), rows), 0, job)};
  for (std::size_t j = 0; j < profilers.size(); ++j)
    profilers[j].describe(profile.columns.emplace_back(profile_of(table.schema.fields[j], table.statistics[j],
                                                                  profile.report_sample.sample.columns[j], rows)),
                          rows);
  return profile;
}

std::string profile_json(const Profile& profile, bool with_charts, const Job& job, Wording wording) {
  Json json{{"input", profile.input},
            {"format", profile.format},
            {"rows", profile.rows},
            {"columns", Json::array()},
            {"findings", Json::array()}};
  for (const ColumnProfile& column : profile.columns) json["columns"].push_back(column_json(column));
  for (const Finding& finding : profile.findings) json["findings"].push_back(finding_json(finding, wording));
  SampledTable table{&profile.report_sample};
  for (const ColumnProfile& column : profile.columns) {
    table.order.push_back(table.fields.size());
    table.fields.push_back(column.field);
  }
  if (with_charts) json["charts"] = table_charts(table, job);
  return pretty_json(json);
}

}  // namespace tamis
