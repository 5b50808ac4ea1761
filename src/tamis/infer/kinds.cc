// Identifiers, personal data and free text.
#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "tamis/infer/name_meaning.h"
#include "tamis/infer/personal.h"
#include "tamis/infer/table.h"
#include "tamis/stats/kernels.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::size_t kFewestRows = 20;  // Below this, distinct values are no sign of anything.

constexpr double kFewRowsEach = 20;

// Whether new rows will be of others: a customer has few visits, and a shop has many weeks.
bool names_entities(const ColumnStatistics& statistics, double cells, const NameMeaning& name) {
  const double distinct = statistics.sketch.distinct();
  return distinct >= kFewestRows && !name.is_thing && (cells < kFewRowsEach * distinct || name.is_studied);
}

// Amounts of eleven digits look like Chinese mobile numbers, until their first three are checked.
bool are_personal_numbers(const ColumnStatistics& statistics, const NameMeaning& name) {
  if (statistics.extent.max < 1e6 || (name.is_quantity && !name.is_document)) return false;
  const auto& entries = statistics.sketch.entries();
  const std::span some = std::span(entries).first(std::min<std::size_t>(100, entries.size()));
  std::map<std::size_t, std::size_t> lengths;
  std::size_t personal = 0;
  for (const Sketch::Entry& entry : some) {
    const std::string digits = fmt::format("{:.0f}", entry.measure);
    if (digits.size() >= 7) ++lengths[digits.size()];
    personal += is_personal(digits) && (digits.size() != 11 || has_mobile_prefix(digits)) ? 1 : 0;
  }
  const auto is_most = [&](const auto& length) { return 3 * length.second >= 2 * some.size(); };
  return some.size() >= 5 && (name.is_contact || name.is_document ? std::ranges::any_of(lengths, is_most)
                                                                  : 20 * personal >= 19 * some.size());
}

// They are all distinct, though they fill half their range. So many measurements would have equal ones.
bool are_row_numbers(const ColumnStatistics& statistics) {
  const auto cells = static_cast<double>(statistics.extent.count);
  const double range = statistics.extent.max - statistics.extent.min + 1;
  return cells > 0 && range <= 2 * cells && cells * cells >= kFewestRows * range;
}

// Whole numbers can name rows, or groups of rows such as shops, without measuring anything.
Kind kind_of_numbers(const ColumnStatistics& statistics, const Field& field, bool groups_recur) {
  if (!field.unit.empty() || statistics.has_fractions || field.duration != DurationForm::none ||
      !field.indicators.empty())
    return Kind::number;
  if (field.name.starts_with("__index_level_")) return Kind::identifier;  // A pandas index that had no name.
  const NameMeaning name(field.name);
  if (are_personal_numbers(statistics, name)) return Kind::identifier;
  const auto cells = static_cast<double>(statistics.extent.count);
  const double distinct = statistics.sketch.distinct();
  const bool is_mostly_distinct = statistics.sketch.is_mostly_distinct(cells);
  const bool is_long = !statistics.has_reals && statistics.extent.min > 0x1p53 && !name.is_quantity;
  if (name.is_identifier ? cells >= 3 : (name.is_person || is_long) && distinct >= kFewestRows) {
    return is_mostly_distinct || (!groups_recur && names_entities(statistics, cells, name)) ? Kind::identifier
                                                                                            : Kind::category;
  }
  const bool may_be = name.is_serial ? cells >= kFewestRows : !name.is_quantity && are_row_numbers(statistics);
  return may_be && is_mostly_distinct && statistics.sketch.equal_pairs() == 0 ? Kind::identifier : Kind::number;
}

Kind kind_of_words(const ColumnStatistics& statistics, const Field& field, std::size_t rows, bool groups_recur) {
  const auto cells = static_cast<double>(rows - statistics.gaps);
  const double distinct = statistics.sketch.distinct();
  const auto share_of = [&](CellForm form) {
    return static_cast<double>(statistics.forms[static_cast<std::size_t>(form)]) / cells;
  };
  const NameMeaning name(field.name);
  double words = 0;
  for (const Sketch::Entry& entry : statistics.sketch.entries()) words += entry.measure;
  words /= static_cast<double>(statistics.sketch.entries().size());
  if (words < 6 &&
      share_of(CellForm::personal) + (name.is_contact || name.is_document ? share_of(CellForm::long_digits) : 0) >=
          0.25)
    return Kind::identifier;
  if (distinct >= 3 && statistics.sketch.is_mostly_distinct(cells) && name.is_identifier) return Kind::identifier;
  if (distinct < kFewestRows) return Kind::category;
  if (name.is_document) return Kind::identifier;
  // Sentences may well repeat, and phrases that do are names.
  if (distinct >= cells / 2 ? words >= 3 : distinct > 100 && words >= 7) return Kind::text;
  const bool is_named = name.is_identifier || name.is_person || share_of(CellForm::hash) > 0.9;
  return statistics.sketch.is_mostly_distinct(cells) ||
                 (is_named && !groups_recur && names_entities(statistics, cells, name))
             ? Kind::identifier
             : Kind::category;
}

}  // namespace

void refine_kinds(Table& table, std::span<const std::size_t> features, const Job& job, bool groups_recur) {
  job.for_each(table.schema.fields.size(), [&](std::size_t j) {
    Field& field = table.schema.fields[j];
    // Batches that were joined list their names again and again.
    if (auto* levels = table.is_held() ? std::get_if<Levels>(&table.rows.columns[j]) : nullptr)
      *levels = compact(*levels);
    if (table.kind_given[j] || field.passed) return;
    const bool is_feature = std::ranges::count(features, j) > 0;
    if (field.kind == Kind::category) {
      field.kind = kind_of_words(table.statistics[j], field, table.rows.rows, groups_recur);
      if (is_feature && field.kind == Kind::identifier) field.kind = Kind::category;
    } else if (field.kind == Kind::number && !is_feature) {
      field.kind = kind_of_numbers(table.statistics[j], field, groups_recur);
      field.was_numbers = field.kind != Kind::number;
    }
  });
  refine_rows(table.rows, table.schema.fields, job);
}

void refine_groups(Table& table, std::span<const std::size_t> groups, const Job& job) {
  for (const std::size_t j : groups) {
    Field& field = table.schema.fields[j];
    const ColumnStatistics& statistics = table.statistics[j];
    if (auto* levels = table.is_held() ? std::get_if<Levels>(&table.rows.columns[j]) : nullptr;
        levels != nullptr && levels->names.size() > 1024)
      *levels = compact(*levels);  // Once, and not for each column that is grouped.
    if (field.kind != Kind::number || field.passed || statistics.has_reals ||
        std::max(-statistics.extent.min, statistics.extent.max) < 0x1p53)
      continue;
    field.kind = Kind::category;
    field.was_numbers = true;
    refine_rows(table.rows, table.schema.fields, job);
  }
}

std::optional<std::size_t> find_entities(const Table& table, std::span<const std::size_t> among) {
  const std::size_t rows = table.rows.rows;
  std::optional<std::size_t> found;
  std::pair<bool, double> best;
  for (std::size_t i = 0; i < among.size(); ++i) {
    const Field& field = table.schema.fields[among[i]];
    const ColumnStatistics& statistics = table.statistics[among[i]];
    const Sketch& sketch = statistics.sketch;
    if (sketch.distinct() < kFewestRows || 20 * sketch.equal_pairs() < static_cast<double>(rows)) continue;
    const Kind kind = !field.passed                  ? field.kind
                      : field.kind == Kind::number   ? kind_of_numbers(statistics, field, false)
                      : field.kind == Kind::category ? kind_of_words(statistics, field, rows, false)
                                                     : field.kind;
    const NameMeaning name(field.name);
    // Cells such as titles may be equal by chance, and one value for many rows is a word such as "none".
    const bool may_be_chance =
        sketch.is_mostly_distinct(static_cast<double>(rows - statistics.gaps)) && !name.is_identifier;
    if (kind != Kind::identifier || may_be_chance ||
        5 * std::ranges::max(sketch.entries(), {}, &Sketch::Entry::count).count >= rows)
      continue;
    if (const std::pair own(name.is_person, sketch.equal_pairs()); own > best)
      std::tie(found, best) = std::pair(i, own);
  }
  return found;
}

}  // namespace tamis
