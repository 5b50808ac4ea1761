// Identifiers and free text.
#include <algorithm>
#include <array>
#include <cmath>

#include "tamis/infer/table.h"
#include "tamis/stats/kernels.h"
#include "tamis/table/levels.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::size_t kFewestRows = 20;  // Below this, distinct values are no sign of anything.

// The last word of a name such as user_id, PassengerId or "Order No.", in lower case.
std::string last_word(std::string_view name) {
  if (name.ends_with('.')) name.remove_suffix(1);
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  std::size_t start = name.size();
  while (start > 0 && is_lower(to_lower(name[start - 1]))) {
    --start;
    if (start > 0 && is_lower(name[start - 1]) && !is_lower(name[start])) break;
  }
  return fold(name.substr(start));
}

bool is_named_like_identifier(std::string_view name) {
  constexpr auto kEndings = std::to_array<std::string_view>(
      {"编号", "編號", "序号", "单号", "学号", "工号", "证号", "账号", "卡号", "手机号"});
  const std::string word = last_word(name);
  return word == "id" || word == "uid" || word == "uuid" || word == "userid" ||
         std::ranges::any_of(kEndings, [&](std::string_view ending) { return name.ends_with(ending); });
}

// Whole numbers can name rows, or groups of rows such as shops, without measuring anything.
Kind kind_of_numbers(const ColumnStatistics& statistics, const Field& field) {
  if (!field.unit.empty() || statistics.has_fractions || field.duration != DurationForm::none ||
      !field.indicators.empty())
    return Kind::number;
  if (field.name.starts_with("__index_level_")) return Kind::identifier;  // A pandas index that had no name.
  const Extent& extent = statistics.extent;
  const auto cells = static_cast<double>(extent.count);
  const bool named = is_named_like_identifier(field.name);
  const bool counts_rows = (extent.min == 0 || extent.min == 1) && extent.max - extent.min + 1 == cells;
  const bool is_long = !statistics.has_reals && extent.min > 0x1p53;
  const bool may_be = counts_rows || is_long || last_word(field.name) == "no" || field.name == "Unnamed: 0";
  if (named ? extent.count < 3 : !may_be || extent.count < kFewestRows) return Kind::number;
  const bool is_mostly_distinct = statistics.sketch.distinct() >= 0.9 * cells;
  if (!named) return is_mostly_distinct && statistics.sketch.equal_pairs() == 0 ? Kind::identifier : Kind::number;
  return is_mostly_distinct ? Kind::identifier : Kind::category;
}

Kind kind_of_words(const ColumnStatistics& statistics, const Field& field, std::size_t rows) {
  const auto cells = static_cast<double>(rows - statistics.gaps);
  const double distinct = statistics.sketch.distinct();
  if (distinct >= std::max(3.0, 0.9 * cells) && is_named_like_identifier(field.name)) return Kind::identifier;
  if (distinct < kFewestRows) return Kind::category;
  double words = 0;
  for (const Sketch::Entry& entry : statistics.sketch.entries()) words += entry.measure;
  words /= static_cast<double>(statistics.sketch.entries().size());
  // Sentences may well repeat, and phrases that do are names.
  if (distinct >= cells / 2 ? words >= 3 : distinct > 100 && words >= 7) return Kind::text;
  return distinct >= 0.9 * cells ? Kind::identifier : Kind::category;
}

}  // namespace

void refine_kinds(Table& table, std::span<const std::size_t> features, const Job& job) {
  job.for_each(table.schema.fields.size(), [&](std::size_t j) {
    Field& field = table.schema.fields[j];
    // Batches that were joined list their names again and again.
    if (auto* levels = table.is_held() ? std::get_if<Levels>(&table.rows.columns[j]) : nullptr)
      *levels = compact(*levels);
    if (table.kind_given[j] || field.passed) return;
    const bool is_feature = std::ranges::count(features, j) > 0;
    if (field.kind == Kind::category) {
      field.kind = kind_of_words(table.statistics[j], field, table.rows.rows);
      if (is_feature && field.kind == Kind::identifier) field.kind = Kind::category;
    } else if (field.kind == Kind::number && !is_feature) {
      field.kind = kind_of_numbers(table.statistics[j], field);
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

}  // namespace tamis
