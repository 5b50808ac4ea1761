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
Kind kind_of_numbers(const Column& column, const Field& field) {
  const Reals values = to_reals(column);
  if (!field.unit.empty() || std::ranges::any_of(values, [](double value) { return std::floor(value) < value; })) {
    return Kind::number;
  }
  const Extent extent = extent_of(values);
  const bool named = is_named_like_identifier(field.name);
  const bool counts_rows =
      (extent.min == 0 || extent.min == 1) && extent.max - extent.min + 1 == static_cast<double>(extent.count);
  const bool is_long = std::holds_alternative<Integers>(column) && extent.min > 0x1p53;
  const bool may_be = counts_rows || is_long || last_word(field.name) == "no" || field.name == "Unnamed: 0" ||
                      field.name.starts_with("__index_level_");
  if (named ? extent.count < 3 : !may_be || extent.count < kFewestRows) return Kind::number;
  std::vector<std::uint64_t> hashes(values.size());
  hash_cells(column, hashes);
  std::ranges::sort(hashes);
  const auto distinct = static_cast<std::size_t>(std::ranges::unique(hashes).begin() - hashes.begin());
  if (!named) return distinct >= extent.count ? Kind::identifier : Kind::number;
  return distinct * 10 >= extent.count * 9 ? Kind::identifier : Kind::category;
}

// Spaces part words, and so do about two Chinese characters.
double mean_words(const Levels& levels) {
  const std::size_t count = std::min<std::size_t>(levels.names.size(), 2000);
  double words = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view name = levels.names[i * levels.names.size() / count];
    words += 1;
    for (std::size_t offset = 0; offset < name.size();) {
      const char32_t character = next_character(name, offset);
      if (character == U' ') words += 1;
      if (is_ideograph(character)) words += 0.35;
    }
  }
  return words / static_cast<double>(count);
}

Kind kind_of_words(const Levels& levels, const Field& field) {
  const auto cells = static_cast<double>(levels.codes.size() - count_gaps(levels));
  const auto distinct = static_cast<double>(levels.names.size());
  if (distinct >= std::max(3.0, 0.9 * cells) && is_named_like_identifier(field.name)) return Kind::identifier;
  if (distinct < kFewestRows) return Kind::category;
  // Sentences may well repeat, and phrases that do are names.
  if (mean_words(levels) >= (distinct >= cells / 2 ? 3 : distinct > 100 ? 7 : 1e9)) return Kind::text;
  return distinct >= 0.9 * cells ? Kind::identifier : Kind::category;
}

}  // namespace

void refine_kinds(Table& table, std::span<const std::size_t> features, const Job& job) {
  job.for_each(table.schema.fields.size(), [&](std::size_t j) {
    Field& field = table.schema.fields[j];
    Column& column = table.rows.columns[j];
    auto* levels = std::get_if<Levels>(&column);
    if (levels != nullptr) *levels = compact(*levels);
    if (table.kind_given[j] || field.passed) return;
    const bool is_feature = std::ranges::count(features, j) > 0;
    if (levels != nullptr) {
      field.kind = kind_of_words(*levels, field);
      if (is_feature && field.kind == Kind::identifier) field.kind = Kind::category;
    } else if (field.kind == Kind::number && !is_feature) {
      field.kind = kind_of_numbers(column, field);
      if (field.kind == Kind::category) column = to_levels(column);
    }
  });
}

}  // namespace tamis
