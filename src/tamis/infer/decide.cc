// From evidence to a field.
#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/evidence.h"
#include "tamis/infer/units.h"

namespace tamis {
namespace {

// Whether `good` cells make the column theirs. Among many distinct values, a few words may be repeated often.
bool dominates(std::size_t good, const Evidence& evidence) {
  const bool few_words = evidence.words.size() < Evidence::kMostWords && evidence.most_values > 30;
  const std::size_t others = evidence.cells - good;
  return good > 0 && (others <= stray_allowance(evidence.cells) ||
                      (few_words && others < good && good == evidence.numbers + evidence.dates));
}

// A bare number beside one with such a unit may be on either scale.
bool changes_scale(std::string_view unit) { return unit_factor(unit) != 1; }

struct UnitChoice {
  std::string unit;
  std::size_t cells = 0;  // Those that it reads.
  bool mixed = false;
};

UnitChoice choose_unit(const Evidence& evidence) {
  if (evidence.units.empty()) return {};
  const auto& [unit, commonest] =
      *std::ranges::max_element(evidence.units, {}, [](const auto& entry) { return entry.second.count; });
  const std::size_t count = commonest.count;
  const std::size_t bare = evidence.units.contains("") ? evidence.units.at("").count : 0;
  const std::size_t kinds = evidence.units.size() - (bare > 0 ? 1 : 0);
  const std::string& named = evidence.units.rbegin()->first;
  if (kinds == 1 && is_currency(named)) return {named, evidence.numbers};
  if (unit.empty()) return {unit, count};
  if (changes_scale(unit)) return {unit, count, kinds > 1 || bare > stray_allowance(evidence.cells)};
  return {unit, count + bare, kinds > 1};
}

bool holds_addresses(const Evidence& evidence) { return 2 * evidence.addresses > evidence.numbers; }

bool holds_numbers(const Evidence& evidence) {
  const UnitChoice choice = choose_unit(evidence);
  return !choice.mixed && dominates(choice.cells, evidence) && !holds_addresses(evidence) &&
         (evidence.codes == 0 || evidence.has_fractions);
}

char choose_decimal(const Field& field, const Evidence& evidence, const Surroundings& around,
                    const TypingOptions& options) {
  const std::optional<char> own = sure_decimal(evidence);
  if (options.decimal) {
    const Sighting& contrary = *options.decimal == '.' ? evidence.sure_comma : evidence.sure_point;
    return own && contrary.count > stray_allowance(evidence.cells) ? *own : *options.decimal;
  }
  if (own == ',' && around.stores_numbers && evidence.doubtful_point) {
    fail(
        "in column {}, {} has a decimal point or a thousands separator, and {} has a decimal comma. Mend the cells, or "
        "give --decimal , if all are text",
        in_quotes(field.name), evidence.doubtful_point.example, evidence.sure_comma.example);
  }
  if (own) return *own;
  if (evidence.sure_point) {
    fail("column {} mixes decimal points ({}) and decimal commas ({}). Mend the cells, or give --type {}",
         in_quotes(field.name), evidence.sure_point.example, evidence.sure_comma.example,
         in_quotes(field.name + "=category"));
  }
  if (implies_decimal_point(field.unit)) return '.';
  if (around.decimal) return *around.decimal;
  if (evidence.doubtful_comma || (evidence.doubtful_point && (around.semicolons || evidence.has_hundreds))) {
    fail("in column {}, {} could have a decimal mark or a thousands separator. Give --decimal . or --decimal ,",
         in_quotes(field.name), (evidence.doubtful_comma ? evidence.doubtful_comma : evidence.doubtful_point).example);
  }
  return '.';
}

void decide_number(Field& field, const Evidence& evidence, const Surroundings& around, const TypingOptions& options) {
  field.kind = Kind::number;
  field.unit = choose_unit(evidence).unit;
  field.decimal = choose_decimal(field, evidence, around, options);
  field.thousands = field.decimal == '.' ? evidence.groups_by_commas || evidence.doubtful_comma
                                         : evidence.groups_by_points || evidence.doubtful_point;
  for (const auto& [unit, cells] : evidence.units) {
    const Magnitudes& sizes = field.decimal == '.' ? cells.with_point : cells.with_comma;
    if (unit == field.unit && changes_scale(unit) && sizes.max > 0) field.magnitudes = sizes;
    if (unit != field.unit && (!unit.empty() || changes_scale(field.unit))) field.stray_forms.push_back("unit " + unit);
  }
  if (field.decimal == '.' ? evidence.sure_comma : evidence.sure_point) field.stray_forms.emplace_back("decimal");
  if (evidence.numbers < evidence.cells) field.stray_forms.emplace_back("word");
}

DateOrder choose_order(const Field& field, const Evidence& evidence, const TypingOptions& options) {
  if (!evidence.unordered) return options.date_order;
  const auto against = [&](DateOrder order) -> const Sighting& {
    return evidence.against[static_cast<std::size_t>(order)];
  };
  std::array orders = {DateOrder::dmy, DateOrder::mdy, DateOrder::ymd};
  std::ranges::stable_sort(
      orders, {}, [&](DateOrder order) { return std::pair(against(order).count, order != options.date_order); });
  const Sighting& first = against(orders[0]);
  const Sighting& second = against(orders[1]);
  if (orders[0] == options.date_order && first.count <= stray_allowance(evidence.cells)) return orders[0];
  // One slip among many is a stray. Any more, and the dates that fit both orders cannot be trusted.
  if (first.count * 50 > second.count) {
    fail("column {} has dates in more than one order: {} and {}. Mend the cells, or give --type {}",
         in_quotes(field.name), first.example, second.example, in_quotes(field.name + "=category"));
  }
  if (!second) {
    fail("in column {}, no date shows the order of day and month in {}. Give --date-order {} or --date-order {}",
         in_quotes(field.name), evidence.unordered.example, kDateOrderNames[static_cast<std::size_t>(orders[0])],
         kDateOrderNames[static_cast<std::size_t>(orders[1])]);
  }
  return orders[0];
}

void decide_date(Field& field, const Evidence& evidence, const TypingOptions& options) {
  const auto seen = [&](Clock clock) -> const Sighting& { return evidence.clocks[static_cast<std::size_t>(clock)]; };
  field.kind = Kind::date;
  field.nanoseconds = evidence.nanoseconds;
  field.date_order = choose_order(field, evidence, options);
  if (evidence.against[static_cast<std::size_t>(field.date_order)]) field.stray_forms.emplace_back("order");
  if (seen(Clock::utc) && seen(Clock::local)) {
    fail("column {} has times with a zone ({}) and without ({}). Mend the cells, or give --type {}",
         in_quotes(field.name), seen(Clock::utc).example, seen(Clock::local).example,
         in_quotes(field.name + "=category"));
  }
  if (seen(Clock::local)) field.clock = Clock::local;
  if (seen(Clock::utc)) field.clock = Clock::utc;
  if (2 * seen(Clock::time_of_day).count > evidence.dates) field.clock = Clock::time_of_day;
  if (seen(Clock::time_of_day) && seen(Clock::time_of_day).count < evidence.dates)
    field.stray_forms.emplace_back("clock");
  if (evidence.dates < evidence.cells) field.stray_forms.emplace_back("word");
}

}  // namespace

std::optional<char> sure_decimal(const Evidence& evidence) {
  const auto [fewer, more] = std::minmax(evidence.sure_point.count, evidence.sure_comma.count);
  if (more == fewer || fewer > stray_allowance(more + fewer) || !dominates(evidence.numbers, evidence) ||
      holds_addresses(evidence))
    return std::nullopt;
  return evidence.sure_point.count == more ? '.' : ',';
}

DateOrder sure_order(const Evidence& evidence) {
  const bool day_first = static_cast<bool>(evidence.sure(DateOrder::dmy));
  // Dates such as 24/01/05 may have the year first.
  const bool rules_out_year = static_cast<bool>(evidence.against[static_cast<std::size_t>(DateOrder::ymd)]);
  if (day_first == static_cast<bool>(evidence.sure(DateOrder::mdy)) || !rules_out_year ||
      !dominates(evidence.dates, evidence))
    return DateOrder::unknown;
  return day_first ? DateOrder::dmy : DateOrder::mdy;
}

Field decide(std::string name, const Evidence& evidence, const Surroundings& around, const TypingOptions& options) {
  Field field{.name = std::move(name), .kind = around.asked.value_or(Kind::category)};
  if (around.asked ? field.kind == Kind::number : evidence.cells == 0 || holds_numbers(evidence)) {
    if (evidence.numbers == 0 && evidence.cells > 0) fail("column {} holds no number", in_quotes(field.name));
    decide_number(field, evidence, around, options);
  } else if (around.asked ? field.kind == Kind::date : dominates(evidence.dates, evidence)) {
    decide_date(field, evidence, options);
  }
  return field;
}

}  // namespace tamis
