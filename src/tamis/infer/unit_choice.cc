#include "tamis/infer/unit_choice.h"

#include <algorithm>
#include <map>

#include "tamis/infer/units.h"

namespace tamis {
namespace {

Magnitudes sizes_of(const UnitCells& cells) { return cells.with_point.max > 0 ? cells.with_point : cells.with_comma; }

bool is_flag(const std::string& unit, const UnitCells& cells) {
  return !unit.empty() && cells.flag_like == cells.count;
}

// A letter alone may be something else: 100m beside 5k are metres, 3m beside 2w months, 512B bytes and 14K a seat.
// Multiples are written with fractions or run into the hundreds, and each higher one starts from small numbers.
bool are_letters_names(const TypeCounts& type_counts) {
  std::map<int, Magnitudes> sizes;  // By exponent.
  for (const auto& [unit, cells] : type_counts.units) {
    const int exponent = split_unit(unit).exponent;
    if (unit.size() > 1 && exponent > 0) return false;
    if (unit.empty() || (exponent > 0 && !is_flag(unit, cells))) sizes[exponent].merge(sizes_of(cells));
  }
  if (sizes.size() < 2) return false;
  const auto starts_high = [](const auto& entry) { return entry.first > 4 && entry.second.min >= 10; };
  return (sizes.contains(4) && sizes.contains(6)) || (sizes.contains(9) && sizes[9].max >= 100) ||
         (!type_counts.has_fractions && sizes.begin()->second.max < 100) ||
         std::any_of(std::next(sizes.begin()), sizes.end(), starts_high);
}

// Bare numbers are ones if they reach up to where the multiples begin, as 950 does to 1.2k. A bare 280 among prices of
// 120万 has only lost its unit.
bool bare_are_ones(const TypeCounts& type_counts) {
  const double greatest = sizes_of(type_counts.units.at("")).max;
  return std::ranges::any_of(type_counts.units, [&](const auto& entry) {
    const double factor = unit_factor(entry.first);
    return factor > 1 && greatest > 0 && sizes_of(entry.second).min * factor <= 5 * greatest;
  });
}

std::vector<std::string> find_multiples(const TypeCounts& type_counts, const std::string& unit) {
  std::vector<std::string> multiples;
  if (are_letters_names(type_counts)) return multiples;
  const Multiple own = split_unit(unit);
  for (const auto& [other, cells] : type_counts.units) {
    const Multiple theirs = split_unit(other);
    if (other != unit && theirs.base == own.base && theirs.exponent + own.exponent > 0 && !is_flag(other, cells) &&
        (!(other.empty() || unit.empty()) || bare_are_ones(type_counts)))
      multiples.push_back(other);
  }
  return multiples;
}

}  // namespace

UnitChoice choose_unit(const TypeCounts& type_counts) {
  if (type_counts.units.empty()) return {};
  const UnitCells bare = type_counts.units.contains("") ? type_counts.units.at("") : UnitCells();
  const std::size_t kinds = type_counts.units.size() - (bare.count > 0 ? 1 : 0);
  const std::string& named = type_counts.units.rbegin()->first;
  if (kinds == 1 && is_currency(named)) return {.unit = named, .cells = type_counts.numbers};
  std::string unit =
      std::ranges::max_element(type_counts.units, {}, [](const auto& entry) { return entry.second.count; })->first;
  // Where bare numbers are ones, all become ones: a new row's 950 then means the same as text and as a number.
  if (std::ranges::count(find_multiples(type_counts, unit), "") > 0) unit.clear();
  UnitChoice choice{
      .unit = unit, .multiples = find_multiples(type_counts, unit), .cells = type_counts.units.at(unit).count};
  for (const auto& [other, cells] : type_counts.units) {
    if (other == unit) continue;
    const bool is_flagged = unit.empty() && is_flag(other, cells);
    const bool may_lack_unit = other.empty() && (unit_factor(unit) == 1 || sizes_of(cells).max == 0);
    choice.flagged += is_flagged ? cells.count : 0;
    if (is_flagged || may_lack_unit || std::ranges::count(choice.multiples, other) > 0) {
      choice.cells += cells.count;
    } else if (!unit.empty()) {
      choice.is_mixed |= !other.empty() || cells.count > stray_allowance(type_counts.cells);
    }
  }
  return choice;
}

void set_unit(Field& field, const UnitChoice& choice, const TypeCounts& type_counts) {
  field.multiples = choice.multiples;
  const double factor = unit_factor(field.unit);
  Magnitudes all;
  for (const auto& [unit, cells] : type_counts.units) {
    const Magnitudes& sizes = field.decimal == '.' ? cells.with_point : cells.with_comma;
    if (unit == field.unit || std::ranges::count(field.multiples, unit) > 0) {
      const double scale = unit_factor(unit) / factor;
      if (!unit.empty()) all.merge({sizes.min * scale, sizes.max * scale});
    } else if (unit.empty() ? factor != 1 && sizes.max > 0 : choice.flagged == 0 || !is_flag(unit, cells)) {
      field.stray_forms.push_back("unit " + unit);
    }
  }
  if (factor != 1 && all.max > 0) field.magnitudes = all;
}

}  // namespace tamis
