// An awkward table, and the means to run steps on it.
#pragma once

#include <nlohmann/json.hpp>

#include "helpers.h"
#include "tamis/fit/fit_steps.h"
#include "tamis/table/levels.h"

namespace tamis {

inline constexpr std::size_t kRows = 400;

struct Sample {
  Layout layout;
  Batch rows{.rows = kRows};
  Training training{.has_target = true, .counts = {kRows}};

  explicit Sample(bool has_classes = false) {
    Random random(3);
    const auto add = [&](const std::string& name, Kind kind, Column column) {
      layout.push_back({name, kind, name, Role::measure, Clock::local});
      rows.columns.push_back(std::move(column));
    };
    const auto numbers = [&](double unit) {
      return Reals::generate(
          kRows, [&](std::size_t row) { return row % 10 == 3 ? kGap : unit * std::pow(normal(random), 3); });
    };
    const auto words = [&](std::size_t count) {
      std::vector<std::string> cells(kRows);
      for (std::string& cell : cells) cell = fmt::format("级{}", random.below(1 + random.below(count)));
      return to_levels(own_texts(
          Texts::generate(kRows, [&](std::size_t row) { return row % 17 == 0 ? std::string_view() : cells[row]; })));
    };
    const Reals plain = numbers(1);
    add("plain", Kind::number, plain);
    add("copy", Kind::number, plain);
    add("huge", Kind::number, numbers(1e300));
    add("tiny", Kind::number, numbers(1e-300));
    add("constant", Kind::number, Reals::generate(kRows, [](std::size_t) { return 0.1; }));
    add("empty", Kind::number, numbers(kGap));
    add("few", Kind::category, words(4));
    add("many", Kind::category, words(300));
    std::vector<std::string> reviews(kRows);
    for (std::size_t row = 0; row < kRows; row += 1 + row % 5 / 4)
      reviews[row] =
          fmt::format("{} w{} ran w{}", plain[row] > 0 ? "很好吃" : "Not good", random.below(9), random.below(90));
    add("review", Kind::text, to_levels(own_texts(std::vector<std::string_view>(reviews.begin(), reviews.end()))));
    add("when", Kind::date,
        Times{Integers::generate(kRows,
                                 [&](std::size_t row) {
                                   return row % 30 == 1 ? kIntegerGap
                                                        : std::int64_t{random.below(2'000'000'000)} - 100'000'000;
                                 }),
              1});
    rows.target = Reals::generate(kRows, [&](std::size_t row) { return (plain[row] > 0 ? 3 : 0) + normal(random); });
    if (has_classes) {
      rows.target = Reals::generate(
          kRows, [&](std::size_t row) { return std::clamp(std::floor(rows.target[row] / 1.5), 0.0, 2.0); });
      std::tie(training.classes, training.class_names) = std::pair(3, std::vector<std::string>{"0", "1", "2"});
      training = recount(training, rows);
    }
    training.names = names_of(layout);
    rows.keys = Buffer<std::uint64_t>::generate(kRows, [&](std::size_t) { return random.next(); });
  }

  Batch new_rows() const { return {.rows = kRows, .columns = rows.columns}; }
};

inline Json saved(const Step& step) {
  Json entry = Json::object();
  step.save(entry);
  return entry;
}

inline std::vector<std::string> rows_of(const Chain& chain, Batch batch) {
  chain.apply(batch);
  std::vector<std::string> rows(batch.rows);
  for (const Column& column : batch.columns) {
    EXPECT_EQ(size(column), batch.rows);
    for (std::size_t row = 0; row < batch.rows; ++row) append_cell(column, row, rows[row] += '|');
  }
  return rows;
}

inline void fit_onto(Chain& chain, const PlanStep& step, const Sample& sample, std::size_t batch_rows = kRows,
                     int threads = 1) {
  MemorySource source(names_of(sample.layout), sample.rows, batch_rows);
  Findings findings;
  const Job job(threads);
  fit_steps(chain, {&step, 1}, *make_memory_executor(source, job), sample.training, findings, job);
}

}  // namespace tamis
