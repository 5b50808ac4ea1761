// From the counts of its cells' types to a column's field.
#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/century.h"
#include "tamis/infer/durations.h"
#include "tamis/infer/type_counts.h"
#include "tamis/infer/unit_choice.h"
#include "tamis/infer/units.h"

namespace tamis {
namespace {

// Whether `good` cells make the column theirs. Among many distinct values, a few words may be repeated often.
bool dominates(std::size_t good, const TypeCounts& type_counts) {
  const bool few_words = type_counts.words.size() < TypeCounts::kMostWords && type_counts.most_values > 30;
  const std::size_t others = type_counts.cells - good;
  return good > 0 &&
         (others <= stray_allowance(type_counts.cells) ||
          (few_words && others < good && good == type_counts.numbers + type_counts.dates + type_counts.long_durations));
}

bool holds_addresses(const TypeCounts& type_counts) { return 2 * type_counts.addresses > type_counts.numbers; }

// As V58 or 401A is among 401 and 250.83. One such cell is a slip. Among numbers with signs or units it is an
// instrument's error, and so are one or two that repeat among many values with fractions.
bool holds_lettered_codes(const TypeCounts& type_counts) {
  const UnitChoice choice = choose_unit(type_counts);
  std::size_t lettered = type_counts.lettered;
  for (const auto& [unit, cells] : type_counts.units) {
    if (choice.cells < type_counts.numbers && unit.size() == 1 && unit[0] >= 'A' && unit[0] <= 'Z')
      lettered += cells.count - cells.flag_like;
  }
  const bool are_readings = type_counts.has_fractions && type_counts.lettered_values <= 2 &&
                            type_counts.most_values > 200 && 50 * lettered < type_counts.cells;
  return lettered >= 2 && type_counts.padded.least_other >= 0 && choice.unit.empty() && !are_readings;
}

// Measurements of a fixed width all have as many digits, or some are negative. Codes such as 038, 011.40 and 11.4 do
// not.
bool holds_codes(const TypeCounts& type_counts) {
  const PaddedNumbers& padded = type_counts.padded;
  if (!type_counts.has_fractions) return type_counts.codes > 0;
  return padded.count > type_counts.cells / 100 && padded.least_other >= 0 &&
         (padded.least_other < std::pow(10.0, padded.widest - 1) || padded.fewest_decimals < padded.most_decimals);
}

std::size_t count_of(Mark mark, const TypeCounts& type_counts) {
  return type_counts.marks[static_cast<std::size_t>(mark)];
}

// Marks qualify measurements. Where every cell has one they are names, as <=50K and >50K or 92# and 95# are, unless all
// are bounds on one side. So they are among a few values of which some are words.
bool are_marks_names(const TypeCounts& type_counts) {
  const std::size_t below = count_of(Mark::below, type_counts);
  const std::size_t above = count_of(Mark::above, type_counts);
  const std::size_t marked = below + above + count_of(Mark::note, type_counts);
  if (marked > 0 && !type_counts.words.empty() && type_counts.most_values <= 12) return true;
  const bool is_one_sided = std::max(below, above) == marked && type_counts.most_values >= 3;
  return marked > 0 && !is_one_sided && type_counts.numbers - marked < std::max<std::size_t>(1, type_counts.cells / 20);
}

bool holds_numbers(const TypeCounts& type_counts) {
  const UnitChoice choice = choose_unit(type_counts);
  return !choice.is_mixed && dominates(choice.cells, type_counts) && !holds_addresses(type_counts) &&
         !holds_codes(type_counts) && !holds_lettered_codes(type_counts) && !are_marks_names(type_counts) &&
         !is_direction(choice.unit);
}

// The mark that nearly all the cells show, of those that show one.
std::optional<char> shown_decimal(const TypeCounts& type_counts) {
  const auto [fewer, more] = std::minmax(type_counts.sure_point.count, type_counts.sure_comma.count);
  if (more == fewer || fewer > stray_allowance(more + fewer)) return std::nullopt;
  return type_counts.sure_point.count == more ? '.' : ',';
}

char choose_decimal(const Field& field, const TypeCounts& type_counts, const TableContext& context,
                    const TypingOptions& options) {
  const std::optional<char> own = shown_decimal(type_counts);
  if (options.decimal) {
    const CellsSeen& contrary = *options.decimal == '.' ? type_counts.sure_comma : type_counts.sure_point;
    return own && contrary.count > stray_allowance(type_counts.cells) ? *own : *options.decimal;
  }
  if (own == ',' && context.stores_numbers && type_counts.doubtful_point) {
    fail(
        "in column {}, {} has a decimal point or a thousands separator, and {} has a decimal comma. Mend the cells, or "
        "give {} if all are text",
        in_quotes(field.name), type_counts.doubtful_point.example, type_counts.sure_comma.example,
        hint("decimal", ","));
  }
  if (own) return *own;
  if (type_counts.sure_point) {
    fail("column {} mixes decimal points ({}) and decimal commas ({}). Mend the cells, or give {}",
         in_quotes(field.name), type_counts.sure_point.example, type_counts.sure_comma.example,
         hint("type", "category", field.name));
  }
  if (implies_decimal_point(field.unit)) return '.';
  if (context.decimal) return *context.decimal;
  if (type_counts.doubtful_comma || (type_counts.doubtful_point && (context.semicolons || type_counts.has_hundreds))) {
    fail("in column {}, {} could have a decimal mark or a thousands separator. Give {} or {}", in_quotes(field.name),
         (type_counts.doubtful_comma ? type_counts.doubtful_comma : type_counts.doubtful_point).example,
         hint("decimal", "."), hint("decimal", ","));
  }
  return '.';
}

void decide_number(Field& field, const TypeCounts& type_counts, const TableContext& context,
                   const TypingOptions& options) {
  field.kind = Kind::number;
  const UnitChoice choice = choose_unit(type_counts);
  field.unit = choice.unit;
  field.takes_ranges = context.asked.has_value();
  field.takes_flags = choice.flagged > 0;
  field.decimal = choose_decimal(field, type_counts, context, options);
  field.thousands = field.decimal == '.' ? type_counts.groups_by_commas || type_counts.doubtful_comma
                                         : type_counts.groups_by_points || type_counts.doubtful_point;
  set_unit(field, choice, type_counts);
  for (const Mark mark : {Mark::below, Mark::above, Mark::note}) {
    if (count_of(mark, type_counts) > 0 || (mark == Mark::note && field.takes_flags))
      field.indicators.push_back({mark});
  }
  if (field.decimal == '.' ? type_counts.sure_comma : type_counts.sure_point) field.stray_forms.emplace_back("decimal");
  if (type_counts.numbers < type_counts.cells) field.stray_forms.emplace_back("word");
}

std::size_t count_durations(const TypeCounts& type_counts) {
  return type_counts.long_durations + type_counts.clocks[static_cast<std::size_t>(Clock::time_of_day)].count;
}

// Times of day are durations if some are too long for a day, or if numbers are wanted.
bool holds_durations(const TypeCounts& type_counts, const TableContext& context) {
  const std::size_t durations = count_durations(type_counts);
  if (context.asked) return context.asked == Kind::number && durations > type_counts.numbers;
  const std::size_t slips = 2 * type_counts.short_duration.count > durations ? stray_allowance(type_counts.cells) : 0;
  return dominates(durations, type_counts) && (context.is_target || type_counts.long_durations > slips) &&
         type_counts.has_clear_durations;
}

void decide_duration(Field& field, const TypeCounts& type_counts, const TableContext& context) {
  field.kind = Kind::number;
  field.date_format = context.date_format;
  field.duration = duration_form(context.date_format);
  if (type_counts.short_duration && context.date_format.empty()) {
    fail("in column {}, {} could be minutes and seconds, or hours and minutes. Give {} or {}", in_quotes(field.name),
         type_counts.short_duration.example, hint("date_format", "%M:%S", field.name),
         hint("date_format", "%H:%M", field.name));
  }
  if (count_durations(type_counts) + type_counts.numbers < type_counts.cells) field.stray_forms.emplace_back("word");
  for (const auto& entry : type_counts.units) {
    if (!entry.first.empty()) field.stray_forms.push_back("unit " + entry.first);
  }
}

int choose_first_year(const Field& field, const TypeCounts& type_counts, const TypingOptions& options) {
  const std::optional<int> year =
      options.first_year ? options.first_year
                         : find_first_year(type_counts.short_years[static_cast<std::size_t>(field.date_order)]);
  if (!year) {
    fail(
        "in column {}, years such as that of {} do not show their century. Give the earliest that it can have, as in "
        "{}",
        in_quotes(field.name), type_counts.short_year.example, hint("first_year", "1920"));
  }
  return *year;
}

DateOrder choose_order(const Field& field, const TypeCounts& type_counts, const TypingOptions& options) {
  if (!type_counts.unordered) return options.date_order;
  const auto against = [&](DateOrder order) -> const CellsSeen& {
    return type_counts.against[static_cast<std::size_t>(order)];
  };
  std::array orders = {DateOrder::dmy, DateOrder::mdy, DateOrder::ymd};
  std::ranges::stable_sort(
      orders, {}, [&](DateOrder order) { return std::pair(against(order).count, order != options.date_order); });
  const CellsSeen& first = against(orders[0]);
  const CellsSeen& second = against(orders[1]);
  if (orders[0] == options.date_order && first.count <= stray_allowance(type_counts.cells)) return orders[0];
  // One slip among many is a stray. Any more, and the dates that fit both orders cannot be trusted.
  if (first.count * 50 > second.count) {
    fail("column {} has dates in more than one order: {} and {}. Mend the cells, or give {}", in_quotes(field.name),
         first.example, second.example, hint("type", "category", field.name));
  }
  if (!second) {
    fail("in column {}, no date shows the order of day and month in {}. Give {} or {}", in_quotes(field.name),
         type_counts.unordered.example, hint("date_order", kDateOrderNames[static_cast<std::size_t>(orders[0])]),
         hint("date_order", kDateOrderNames[static_cast<std::size_t>(orders[1])]));
  }
  return orders[0];
}

void decide_date(Field& field, const TypeCounts& type_counts, const TypingOptions& options) {
  const auto seen = [&](Clock clock) -> const CellsSeen& {
    return type_counts.clocks[static_cast<std::size_t>(clock)];
  };
  field.kind = Kind::date;
  field.nanoseconds = type_counts.nanoseconds;
  field.date_order = choose_order(field, type_counts, options);
  field.first_year = choose_first_year(field, type_counts, options);
  if (type_counts.against[static_cast<std::size_t>(field.date_order)]) field.stray_forms.emplace_back("order");
  if (seen(Clock::utc) && seen(Clock::local)) {
    fail("column {} has times with a zone ({}) and without ({}). Mend the cells, or give {}", in_quotes(field.name),
         seen(Clock::utc).example, seen(Clock::local).example, hint("type", "category", field.name));
  }
  if (seen(Clock::local)) field.clock = Clock::local;
  if (seen(Clock::utc)) field.clock = Clock::utc;
  if (2 * seen(Clock::time_of_day).count > type_counts.dates) field.clock = Clock::time_of_day;
  if (seen(Clock::time_of_day) && seen(Clock::time_of_day).count < type_counts.dates)
    field.stray_forms.emplace_back("clock");
  if (type_counts.dates < type_counts.cells) field.stray_forms.emplace_back("word");
}

}  // namespace

std::optional<char> sure_decimal(const TypeCounts& type_counts) {
  return dominates(type_counts.numbers, type_counts) && !holds_addresses(type_counts) ? shown_decimal(type_counts)
                                                                                      : std::nullopt;
}

DateOrder sure_order(const TypeCounts& type_counts) {
  const bool day_first = static_cast<bool>(type_counts.sure(DateOrder::dmy));
  // Dates such as 24/01/05 may have the year first.
  const bool rules_out_year = static_cast<bool>(type_counts.against[static_cast<std::size_t>(DateOrder::ymd)]);
  if (day_first == static_cast<bool>(type_counts.sure(DateOrder::mdy)) || !rules_out_year ||
      !dominates(type_counts.dates, type_counts))
    return DateOrder::unknown;
  return day_first ? DateOrder::dmy : DateOrder::mdy;
}

Field decide(std::string name, const TypeCounts& type_counts, const TableContext& context,
             const TypingOptions& options) {
  Field field{.name = std::move(name), .kind = context.asked.value_or(Kind::category)};
  if (holds_durations(type_counts, context)) {
    decide_duration(field, type_counts, context);
  } else if (context.asked ? field.kind == Kind::number : type_counts.cells == 0 || holds_numbers(type_counts)) {
    if (type_counts.numbers == 0 && type_counts.cells > 0) fail("column {} holds no number", in_quotes(field.name));
    decide_number(field, type_counts, context, options);
  } else if (context.asked ? field.kind == Kind::date : dominates(type_counts.dates, type_counts)) {
    field.date_format = context.date_format;
    decide_date(field, type_counts, options);
  }
  return field;
}

}  // namespace tamis
