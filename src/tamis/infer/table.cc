#include "tamis/infer/table.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/indicators.h"
#include "tamis/infer/names.h"
#include "tamis/infer/totals.h"
#include "tamis/infer/units.h"
#include "tamis/table/batch_store.h"

namespace tamis {
namespace {

// Whether cells that were read the fast way stand as they are under the field that the whole column gave.
bool plain_fits(const Column& plain, const Field& field) {
  if (const auto* times = std::get_if<Times>(&plain)) {
    return field.kind == Kind::date && !field.nanoseconds &&
           (field.local_time == LocalTime::none || !field.zone.empty()) &&
           (times->clock == Clock::time_of_day) == (field.clock == Clock::time_of_day);
  }
  return field.kind == Kind::number && unit_factor(field.unit) == 1 &&
         (field.decimal == '.' || std::holds_alternative<Integers>(plain));
}

bool is_misfit(const Column& cells, const Field& field) {
  return !std::holds_alternative<Levels>(cells) && !plain_fits(cells, field);
}

// Reads the source again if some batch's cells were taken for plain numbers or dates, and the column is otherwise.
void fetch_misfits(std::vector<Batch>& parts, std::span<const TypeInferrer::Decision> decisions, Source& source,
                   const Job& job) {
  std::vector<std::size_t> columns;
  for (std::size_t j = 0; j < decisions.size(); ++j) {
    const auto has_misfit = [&](const Batch& part) { return is_misfit(part.columns[j], decisions[j].field); };
    if (decisions[j].came_as_text && std::ranges::any_of(parts, has_misfit)) columns.push_back(j);
  }
  if (columns.empty()) return;
  std::size_t next = 0;
  const auto encode = [&](Batch batch) {
    for (const std::size_t j : columns) batch.columns[j] = tidy_levels(to_levels(batch.columns[j]));
    return batch;
  };
  scan(source, job.unseen(), encode, [&](Batch batch) {
    if (next == parts.size() || batch.rows != parts[next].rows) fail("it changed while it was being read");
    for (const std::size_t j : columns) parts[next].columns[j] = std::move(batch.columns[j]);
    ++next;
  });
}

// Joins the batches that the first pass kept.
void hold(Table& table, std::vector<Batch> parts, std::span<const TypeInferrer::Decision> decisions,
          TableStatistics& statistics, const Job& job) {
  fetch_misfits(parts, decisions, *table.source, job);
  const OwnGaps own_gaps(table.schema.missing);
  const std::vector<ColumnReading>& readings = table.readings;
  for (Batch& part : parts) {
    for (std::size_t j = decisions.size(); j < readings.size(); ++j)
      part.columns.push_back(part.columns[readings[j].position]);
  }
  job.sized_for(parts.size() * parts[0].rows * readings.size()).for_each(readings.size(), [&](std::size_t j) {
    const Field& field = readings[j].field;
    const bool is_tidy =
        decisions[readings[j].position].came_as_text && field.kind != Kind::number && field.kind != Kind::date;
    for (Batch& part : parts) {
      Column& column = part.columns[j];
      column = is_tidy ? own_gaps.with(field.missing).blank(column)
                       : convert(column, field, own_gaps, part, statistics.columns[j].strays);
    }
  });
  const bool is_joined = parts.size() > 1;
  table.rows = concatenate(std::move(parts), job);
  job.sized_for(table.rows.rows * readings.size()).for_each(readings.size(), [&](std::size_t j) {
    // Batches of text list the same names again and again, and a sketch would look at each of them.
    if (auto* levels = std::get_if<Levels>(&table.rows.columns[j]); levels != nullptr && is_joined &&
                                                                    decisions[readings[j].position].came_as_text &&
                                                                    statistics.columns[j].sketch.is_wanted()) {
      *levels = compact(*levels);
      levels->names = own_texts(levels->names);
    }
  });
  statistics.update(table.rows, job);
}

// What the first pass finds.
struct TypingPass {
  TypeInferrer inferrer;
  std::vector<std::size_t> batch_rows;
  std::size_t bytes = 0;  // Of the typed rows, or about that.
  BatchStore parts;       // The rows, if they fit.
  bool is_whole = true;

  void add(const TypeInferrer& later, std::size_t rows) {
    inferrer.merge(later);
    batch_rows.push_back(rows);
  }
};

// With `may_stop`, it ends where the rows no longer fit.
TypingPass infer_types(Source& source, const TypeInferrer& blank, std::size_t memory, bool may_stop, const Job& job) {
  struct TooMany : std::exception {};
  TypingPass typing{blank};
  job.begin("Reading", kScanProgress);
  const auto look = [&](Batch batch) {
    std::pair result(blank, std::move(batch));
    // A file comes in many batches at once, and a table in memory as one.
    result.first.update(result.second, source.is_read() ? job.sized_for(0) : job);
    return result;
  };
  try {
    scan(source, job, look, [&](std::pair<TypeInferrer, Batch> result) {
      typing.add(result.first, result.second.rows);
      typing.bytes += memory == kAnyMemory ? 0 : bytes_in(result.second);
      // Rows that are in memory already, or will not fit, are not worth moving.
      const bool may_move = source.is_read() && static_cast<double>(typing.bytes) <
                                                    result.second.share_fetched * static_cast<double>(holdable(memory));
      typing.bytes <= holdable(memory) ? typing.parts.add(std::move(result.second), may_move) : void(typing.parts = {});
      if (may_stop && typing.parts.empty()) throw TooMany();
    });
  } catch (const TooMany&) {
    typing.is_whole = false;
    typing.bytes = static_cast<std::size_t>(static_cast<double>(typing.bytes) / std::max(1e-6, source.share_fetched()));
  }
  return typing;
}

// A table whose fields are decided, and the states that its rows go through.
struct OpenTable {
  OpenTable(Source& source, const TypeInferrer& inferrer, const TypingOptions& options,
            const StatisticsRequest& request, std::size_t memory)
      : decisions(inferrer.decide(source.dialect())),
        table(start_table(decisions, options)),
        statistics(table.schema.fields, request, memory) {
    table.source = &source;
    if (source.dialect().typed_by_hand)
      totals.emplace(std::vector(table.schema.fields.begin(), table.schema.fields.begin() + std::ssize(decisions)),
                     table.kind_given);
  }

  bool reads_as(const OpenTable& other) const {
    const auto bytes_of = [](std::vector<TypeInferrer::Decision> own) {
      Archive archive;
      for (TypeInferrer::Decision& decision : own) archive(decision.field, decision.came_as_text, decision.is_given);
      return std::string(archive.bytes());
    };
    return bytes_of(decisions) == bytes_of(other.decisions);
  }

  std::vector<TypeInferrer::Decision> decisions;
  Table table;
  TableStatistics statistics;
  std::optional<Totals> totals;
};

// If there is a `typing`, the same pass fills it.
void gather_statistics(OpenTable& open, bool may_spill, std::size_t bytes, TypingPass* typing, const Job& job) {
  struct Counted {
    TableStatistics statistics;
    std::optional<TypeInferrer> inferrer;
    Batch rows;
    Spill::Place place;
  };
  release_memory();
  Table& table = open.table;
  // A copy that outgrows the system's cache is no faster to read than a file of typed columns is.
  const Dialect dialect = table.source->dialect();
  const bool spills = may_spill && table.source->is_read() &&
                      (dialect.typed_by_hand || dialect.decimal_points || bytes <= usual_memory());
  const std::shared_ptr<Spill> spill = spills ? Spill::with_room_for(bytes) : nullptr;
  job.begin("Counting", kScanProgress);
  const Counted blank{open.statistics, typing != nullptr ? std::optional(typing->inferrer) : std::nullopt};
  const OwnGaps own_gaps(table.schema.missing);
  const auto count = [&](Batch raw) {
    Counted result = blank;
    if (result.inferrer) {
      Batch plain = raw;
      result.inferrer->update(plain);
      for (std::size_t j = 0; j < raw.columns.size(); ++j) {
        if (std::holds_alternative<Texts>(raw.columns[j]) && !std::holds_alternative<Opaque>(plain.columns[j]) &&
            !is_misfit(plain.columns[j], open.decisions[j].field))
          raw.columns[j] = std::move(plain.columns[j]);
      }
    }
    result.rows = count_rows(result.statistics, raw, table.readings, own_gaps);
    if (spill) result.place = spill->write(result.rows);
    return result;
  };
  scan(*table.source, job, count, [&](const Counted& result) {
    if (result.inferrer) typing->add(*result.inferrer, result.rows.rows);
    open.statistics.merge(result.statistics);
    if (open.totals) open.totals->update(result.rows, job);
    if (!spill) return;
    spill->batches.push_back(result.place);
    spill->parts = result.rows.parts;
  });
  if (spill && spill->is_sound()) table.spill = spill;
}

// The first rows nearly always show the fields of all, so one pass can both check those and count. It makes the typing
// whole, and gives nothing if it meets an error, which the usual passes then find or clear up.
std::optional<OpenTable> count_by_first_rows(Source& source, TypingPass& typing, const TypeInferrer& blank,
                                             const TypingOptions& options, const StatisticsRequest& request,
                                             std::size_t memory, const Job& job) {
  try {
    OpenTable open(source, typing.inferrer, options, request, memory);
    TypingPass whole{.inferrer = blank, .bytes = typing.bytes};
    gather_statistics(open, request.spills, typing.bytes, &whole, job);
    typing = std::move(whole);
    return open;
  } catch (const Error& error) {
    if (error.fault() != Fault::data) throw;
    return std::nullopt;
  }
}

template <class Keeps>
void keep_columns(Table& table, const Keeps& keeps) {
  std::vector<bool> kept;
  for (std::size_t j = 0; j < table.schema.fields.size(); ++j) kept.push_back(keeps(j));
  const auto narrow = [&]<class T>(std::vector<T>& items) {
    std::vector<T> all = std::exchange(items, {});
    for (std::size_t j = 0; j < all.size(); ++j) {
      if (kept[j]) items.push_back(std::move(all[j]));
    }
  };
  narrow(table.schema.fields), narrow(table.rows.columns), narrow(table.kind_given), narrow(table.statistics),
      narrow(table.readings);
}

}  // namespace

double Table::row_bytes() const {
  double bytes = 0;
  for (const ColumnStatistics& column : statistics)
    bytes += sizeof(double) + static_cast<double>(column.text_bytes) / static_cast<double>(rows.rows);
  return bytes;
}

Reals Table::pilot(std::size_t j) const {
  return std::get<Reals>(blank_values(Reals::copy_of(statistics[j].pilot.values), schema.fields[j].sentinels));
}

Table start_table(std::span<const TypeInferrer::Decision> decisions, const TypingOptions& options) {
  Table table;
  std::vector<std::string> names;
  UniqueNames unique;
  const auto add = [&](std::size_t position, const Field& field, bool is_given) {
    table.readings.push_back({.position = position, .field = field, .spilled = table.readings.size()});
    table.schema.fields.push_back(field);
    table.kind_given.push_back(is_given);
  };
  for (const TypeInferrer::Decision& decision : decisions) {
    add(names.size(), decision.field, decision.is_given);
    unique.reserve(names.emplace_back(decision.field.name));
  }
  table.schema.missing = split_missing(options.missing, names).everywhere;
  const auto target = options.target ? NameIndex(names).find(*options.target) : std::nullopt;
  for (std::size_t j = 0; j < decisions.size(); ++j) {
    Field& field = table.schema.fields[j];
    if (decisions[j].marked) table.findings.push_back(describe_marks(field, decisions[j].marked));
    for (MarkIndicator& indicator : field.indicators)
      indicator.name =
          unique.claim(fmt::format("{}_{}", field.name, kMarkNames[static_cast<std::size_t>(indicator.mark)]));
    if (!options.adds_indicators || field.passed || j == target) field.indicators.clear();
    for (const Field& indicator : indicator_fields(field)) add(j, indicator, true);
  }
  return table;
}

void finish_table(Table& table, TableStatistics statistics, std::span<const std::size_t> unnamed) {
  table.rows.rows = statistics.rows;
  table.statistics = std::move(statistics.columns);
  if (!unnamed.empty())
    keep_columns(table, [&](std::size_t j) {
      return !std::ranges::binary_search(unnamed, j) || table.statistics[j].gaps < statistics.rows;
    });
  for (std::size_t j = 0; j < table.statistics.size(); ++j) {
    table.readings[j].has_reals = table.statistics[j].has_reals;
    const Field& field = table.schema.fields[j];
    for (const auto& [word, count] : table.statistics[j].gap_words) {
      if (2 * count <= table.rows.rows || field.passed) continue;
      table.findings.push_back(
          {.topic = Topic::unknown,
           .column = field.name,
           .count = count,
           .text = compose("{}% of its cells are {}, which counts as a level. To take it for a gap, give {}",
                           100 * count / table.rows.rows, in_quotes(word), hint("missing", word, field.name)),
           .cause = word});
    }
    const CellCounter& strays = table.statistics[j].strays;
    if (strays.count == 0) continue;
    if (table.kind_given[j] && table.statistics[j].gaps == table.rows.rows) {
      fail("column {} holds no {}{}: it has {}{}", in_quotes(field.name), name_of(field.kind),
           field.date_format.empty() ? "" : " in the format " + in_quotes(field.date_format),
           listed(strays.examples, CellCounter::kExamples),
           field.kind == Kind::date && field.date_format.empty()
               ? compose(". If these are dates, give {}", hint("date_format", "FORMAT", field.name))
               : "");
    }
    table.findings.push_back(stray_finding(field, strays));
  }
}

Table read_table(Source& source, const TypingOptions& options, const Job& job, const StatisticsRequest& request,
                 std::size_t memory) {
  const TypeInferrer blank(source.names(), options);
  TypingPass typing = infer_types(source, blank, memory, source.is_read(), job);
  std::optional<OpenTable> guessed;
  if (!typing.is_whole) guessed = count_by_first_rows(source, typing, blank, options, request, memory, job);
  if (!typing.is_whole) typing = infer_types(source, blank, memory, false, job);

  OpenTable open(source, typing.inferrer, options, request, memory);
  Table& table = open.table;
  table.batch_rows = std::move(typing.batch_rows);
  const Findings of_layout = source.findings();
  table.findings.insert(table.findings.begin(), of_layout.begin(), of_layout.end());
  const Dialect dialect = source.dialect();
  if (guessed && guessed->reads_as(open)) {
    std::tie(open.statistics, open.totals, table.spill) =
        std::tuple(std::move(guessed->statistics), std::move(guessed->totals), guessed->table.spill);
  } else if (typing.parts.empty()) {
    guessed.reset();
    gather_statistics(open, request.spills, typing.bytes, nullptr, job);
  } else {
    hold(table, std::move(typing.parts).release(), open.decisions, open.statistics, job);
    if (open.totals) open.totals->update(table.rows, job);
  }
  if (open.totals) open.totals->check_last_row(dialect.unnamed);
  finish_table(table, std::move(open.statistics), dialect.unnamed);
  return std::move(table);
}

void remove_unread(Table& table) {
  keep_columns(table, [&](std::size_t j) { return !table.is_unread(j); });
  if (table.schema.fields.empty()) fail("{} leaves no column", hint("drop"));
}

}  // namespace tamis
