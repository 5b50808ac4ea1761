#include "tamis/recipe/apply.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/durations.h"
#include "tamis/infer/indicators.h"
#include "tamis/infer/names.h"
#include "tamis/infer/time_zone.h"
#include "tamis/stats/kernels.h"
#include "tamis/steps/core/window.h"
#include "tamis/table/hashing.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

std::vector<std::string> joined(std::vector<std::string> first, const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

[[noreturn]] void fail_for_absent(const std::vector<std::string>& absent, const Schema& schema,
                                  std::span<const std::string> names) {
  std::vector<std::string> shown;
  shown.reserve(absent.size());
  for (const std::string& name : absent) shown.push_back(in_quotes(name));
  const NameIndex known(schema.names());
  std::vector<std::string> unknown;
  std::ranges::copy_if(names, std::back_inserter(unknown), [&](const std::string& name) { return !known.find(name); });
  fail("the recipe needs {} {}, which {} not here.{}", absent.size() == 1 ? "the column" : "the columns",
       listed(shown, 8), absent.size() == 1 ? "is" : "are",
       suggestion(absent[0], unknown, "Columns that it does not know:"));
}

void check_finite(const Reals& values, const Field& field, const Batch& rows) {
  const Extent extent = extent_of(values);
  if (field.passed || extent.count == 0 || (std::isfinite(extent.min) && std::isfinite(extent.max))) return;
  const auto* first = std::ranges::find_if(values, [](double value) { return std::isinf(value); });
  fail_for_infinity(field, rows.place(static_cast<std::size_t>(first - values.begin())), *first);
}

void choose_zone(Field& field, const ApplyOptions& options) {
  // Spark has no nanoseconds, so such a field's zone did not come from a session.
  const bool keeps_own =
      !field.zone.empty() && (field.clock == Clock::utc || field.nanoseconds || field.local_time != LocalTime::none);
  if (!options.session_zone.empty() && !keeps_own) field.zone = options.session_zone;
  if (!options.zone.empty()) std::tie(field.zone, field.dates_are_in_zone) = std::pair(options.zone, true);
}

// A row of the history that is also among the new rows would count twice in a window. It goes, and lends its target
// and its cells of the `absent` columns.
void leave_out_copies(Batch& history, Batch& batch, std::span<const std::size_t> absent, const Job& job) {
  const auto hashes_of = [&](const Batch& rows) {
    std::vector<std::uint64_t> hashes(rows.rows);
    for (std::size_t j = 0; j < rows.columns.size(); ++j) {
      if (!std::ranges::binary_search(absent, j)) hash_cells(rows.columns[j], hashes);
    }
    return hashes;
  };
  std::unordered_multimap<std::uint64_t, std::size_t> unmatched;
  for (std::size_t row = 0; const std::uint64_t hash : hashes_of(batch)) unmatched.emplace(hash, row++);
  Reals target = Reals::copy_of(batch.target);
  std::vector<std::uint32_t> kept;
  for (std::uint32_t row = 0; const std::uint64_t hash : hashes_of(history)) {
    const auto [first, last] = unmatched.equal_range(hash);
    const auto copy = std::find_if(first, last, [&](const auto& entry) {
      return target.empty() || std::isnan(target[entry.second]) || target[entry.second] == history.target[row];
    });
    if (copy == last) {
      kept.push_back(row);
    } else {
      if (!target.empty() && std::isnan(target[copy->second])) target.writable()[copy->second] = history.target[row];
      for (const std::size_t j : absent)
        std::get<Reals>(batch.columns[j]).writable()[copy->second] = std::get<Reals>(history.columns[j])[row];
      unmatched.erase(copy);
    }
    ++row;
  }
  batch.target = std::move(target);
  if (kept.size() < history.rows) history = take(history, kept, job);
}

bool all_lack_past(const Findings& findings, std::size_t rows) {
  return std::ranges::any_of(findings,
                             [&](const Finding& own) { return own.cause == kWithoutPast && own.count == rows; });
}

}  // namespace

ApplyOptions spelt_as(const TypingOptions& typing) {
  return {.decimal = typing.decimal,
          .date_order = typing.date_order,
          .missing = typing.missing,
          .date_formats = typing.date_formats,
          .first_year = typing.first_year};
}

void Tally::merge(const Tally& later) {
  rows += later.rows;
  spelling.merge(later.spelling);
  counts.resize(std::max(counts.size(), later.counts.size()));
  for (std::size_t i = 0; i < later.counts.size(); ++i) counts[i].merge(later.counts[i]);
}

Applier::Applier(const Recipe& recipe, std::span<const std::string> names, const ApplyOptions& options)
    : recipe_(&recipe),
      reads_target_(recipe.chain.reads_target()),
      may_lack_past_(options.may_lack_past || options.has_history),
      mode_(options.mode),
      keeps_sparse_(options.keeps_sparse),
      decimal_is_given_(options.decimal.has_value()),
      order_is_given_(options.date_order != DateOrder::unknown),
      own_gaps_(recipe.schema.missing),
      output_names_(names_of(recipe.chain.output())) {
  if (!options.zone.empty()) std::ignore = TimeZone(options.zone);  // A wrong name is an error, even if unused.
  const NameIndex index(names);
  MissingValues missing = split_missing(options.missing, names);
  own_gaps_ = own_gaps_.with(missing.everywhere);
  std::map<std::size_t, std::string> formats;
  for (const auto& [name, format] : options.date_formats) formats[find_column(name, names)] = format;
  std::unordered_map<std::string_view, const Field*> known;
  for (const Field& field : recipe.schema.fields) known[field.name] = &field;
  if (recipe.target) known[recipe.target->field.name] = &recipe.target->field;
  std::vector<bool> is_used(names.size());
  const auto use = [&](const Field& field) {
    const auto position = index.find(field.name);
    // "area" cannot stand in for "Area" if the training table had both.
    if (!position || (names[*position] != field.name && known.contains(names[*position]))) return false;
    positions_.push_back(*position);
    Field& added = fields_.emplace_back(field);
    is_used[*position] = true;
    added.decimal = options.decimal.value_or(options.stores_numbers ? '.' : field.decimal);
    added.thousands &= added.decimal == field.decimal;
    if (options.date_order != DateOrder::unknown) added.date_order = options.date_order;
    if (field.kind == Kind::date) choose_zone(added, options);
    if (formats.contains(*position)) added.date_format = formats[*position];
    if (added.duration != DurationForm::none) added.duration = duration_form(added.date_format);
    added.first_year = options.first_year.value_or(field.first_year);
    added.missing = joined(field.missing, missing.by_column[*position]);
    std::ranges::move(indicator_fields(added), std::back_inserter(fields_));
    field_positions_.resize(fields_.size(), *position);
    return true;
  };
  std::vector<std::string> absent;
  std::optional<NameSet> own_row;
  auto needed = recipe.chain.input().begin();
  for (const Field& field : recipe.schema.fields) {
    if (needed == recipe.chain.input().end() || needed->name != field.name) continue;
    needed += 1 + std::ssize(field.indicators);
    if (use(field)) continue;
    if (options.has_history && !own_row) own_row = recipe.chain.read_in_own_row();
    const std::span slots(needed - 1 - std::ssize(field.indicators), needed);
    if (!own_row || field.kind != Kind::number ||
        std::ranges::any_of(slots, [&](const Slot& slot) { return own_row->contains(slot.name); })) {
      absent.push_back(field.name);
      continue;
    }
    for (std::size_t i = 0; i < slots.size(); ++i) absent_.push_back(fields_.size()), fields_.push_back(field);
    positions_.push_back(0);
    field_positions_.resize(fields_.size());
  }
  if (!absent.empty()) fail_for_absent(absent, recipe.schema, names);
  const bool has_target = (options.with_target || reads_target_) && recipe.target && use(recipe.target->field);
  if (reads_target_ && !has_target && !may_lack_past_) fail_for_past();
  gives_target_ = has_target && options.with_target;
  if (gives_target_) output_names_.push_back(recipe.target->field.name);
  for (std::size_t j = 0; j < names.size(); ++j) {
    if (!is_used[j]) unneeded_.emplace_back(j, known.contains(names[j]) ? known.at(names[j]) : nullptr);
  }
}

Batch Applier::apply(const Batch& rows, Tally& tally) const {
  Batch typed = read(rows, tally);
  check_spelling(tally);
  typed = finish(std::move(typed), tally);
  check_past(tally);
  return typed;
}

void Applier::fail_for_past() const {
  fail("the recipe reads earlier values of {}, and these rows bring none. Give the earlier rows as {}",
       in_quotes(recipe_->target->field.name), hint("history"));
}

void Applier::check_past(const Tally& tally) const {
  if (reads_target_ && !may_lack_past_ && all_lack_past(describe(tally), tally.rows)) fail_for_past();
}

void Applier::check_spelling(const Tally& tally) const {
  tally.spelling.check(fields_, decimal_is_given_, order_is_given_);
}

Batch Applier::read(const Batch& rows, Tally& tally) const {
  tally.rows += rows.rows;
  tally.counts.resize(fields_.size() + recipe_->chain.counters());
  Batch batch{.rows = rows.rows,
              .first_row = rows.first_row,
              .lines = rows.lines,
              .lines_are_rows = rows.lines_are_rows,
              .parts = rows.parts,
              .number = rows.number,
              .keys = rows.keys,
              .blocks = rows.blocks};
  batch.columns.reserve(fields_.size());
  const auto gaps = [&] { return Reals::generate(rows.rows, [](std::size_t) { return kGap; }); };
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (std::ranges::binary_search(absent_, i)) {
      batch.columns.emplace_back(gaps());
      continue;
    }
    const Field& field = fields_[i];
    const Column& cells = rows.columns[field_positions_[i]];
    const bool is_spelt = (field.kind == Kind::number || field.kind == Kind::date) &&
                          (std::holds_alternative<Texts>(cells) || std::holds_alternative<Levels>(cells));
    Column& column = batch.columns.emplace_back(
        convert(cells, field, own_gaps_, rows, tally.counts[i], is_spelt ? &tally.spelling.column(i) : nullptr));
    if (const auto* values = std::get_if<Reals>(&column)) check_finite(*values, field, rows);
    const bool is_class = i == recipe_->chain.input().size() && !recipe_->target->classes.empty();
    if (is_class) {
      to_labels(*recipe_->target, column, rows);  // An unseen class is an error.
      column = spell_classes(*recipe_->target, std::move(column));
    }
    if (!is_class && !field.passed && std::holds_alternative<Integers>(column)) column = to_reals(column);
  }
  if (reads_target_)
    batch.target = fields_.size() > recipe_->chain.input().size()
                       ? to_labels(*recipe_->target, batch.columns.back(), rows)
                       : gaps();
  if (rows.has_semicolons) tally.spelling.note_semicolons();
  if (tally.spelling.is_in_doubt()) {
    for (const auto& [position, field] : unneeded_) tally.spelling.consult(rows.columns[position], field, rows);
  }
  return batch;
}

template <class Run>
Batch Applier::finish_by(Batch batch, Tally& tally, const Run& run) const {
  std::optional<Column> target;
  if (gives_target_) target = std::move(batch.columns.back());
  batch.columns.resize(chain().input().size());
  run(batch, std::span(tally.counts).subspan(fields_.size()));
  if (!keeps_sparse_) densify(batch.columns);
  if (target) batch.columns.push_back(std::move(*target));
  return batch;
}

Batch Applier::finish(Batch batch, Tally& tally, const WindowCarries* carries, const Job* job) const {
  return finish_by(std::move(batch), tally, [&](Batch& own, std::span<CellCounter> changes) {
    chain().apply(own, mode_, changes, carries, job);
  });
}

Batch Applier::finish_after(Batch history, Batch batch, Tally& tally, const Job& job) const {
  batch = finish_by(std::move(batch), tally, [&](Batch& own, std::span<CellCounter> changes) {
    // Without a time, equal rows may well be different ones.
    if (std::ranges::all_of(chain().steps(), [](const FittedStep& fitted) {
          return fitted.step->window() == nullptr || fitted.planned.checked().names("time");
        }))
      leave_out_copies(history, own, absent_, job);
    chain().apply_after(std::move(history), own, changes, job);
  });
  if (reads_target_ && all_lack_past(describe(tally), tally.rows))
    fail(
        "the recipe reads earlier values of {}, and neither these rows nor their history have any within reach. Check "
        "the history's times and groups",
        in_quotes(recipe_->target->field.name));
  return batch;
}

Batch read_history(const Recipe& recipe, Source& source, ApplyOptions options, const Job& job, std::size_t memory) {
  if (!recipe.chain.has_window()) misuse("the recipe reads no earlier rows, so it needs no {}", hint("history"));
  options.with_target = false;
  options.may_lack_past = true;
  options.has_history = false;
  if (recipe.chain.reads_target() && !NameIndex(source.names()).find(recipe.target->field.name))
    fail("the history needs the column {}, whose past the recipe reads", in_quotes(recipe.target->field.name));
  const Applier applier(recipe, source.names(), options);
  std::vector<Batch> parts;
  Tally tally;
  std::size_t bytes = 0;
  job.begin("Reading the history", kScanProgress);
  const auto read = [&](const Batch& rows) {
    std::pair<Batch, Tally> result;
    result.first = applier.read(rows, result.second);
    result.first.columns.resize(recipe.chain.input().size());
    return result;
  };
  scan(source, job, read, [&](std::pair<Batch, Tally> result) {
    bytes += result.first.rows * recipe.chain.widest() * sizeof(double);
    if (bytes > holdable(memory))
      fail("the history does not fit in {} MB. Give its last rows alone, or more {}", grouped(memory >> 20U),
           hint("memory"));
    tally.merge(result.second);
    parts.push_back(std::move(result.first));
  });
  applier.check_spelling(tally);
  if (tally.rows == 0) fail("the history has no rows");
  return concatenate(std::move(parts), job);
}

Findings Applier::describe(const Tally& tally) const {
  if (tally.rows == 0) return {};
  Findings findings = recipe_->chain.describe(std::span(tally.counts).subspan(fields_.size()), tally.rows);
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (tally.counts[i].count > 0) findings.push_back(stray_finding(fields_[i], tally.counts[i]));
  }
  return findings;
}

}  // namespace tamis
