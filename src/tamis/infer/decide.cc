// From evidence to a field.
#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/century.h"
#include "tamis/infer/durations.h"
#include "tamis/infer/evidence.h"
#include "tamis/infer/unit_choice.h"
#include "tamis/infer/units.h"

namespace tamis {
namespace {

// Whether `good` cells make the column theirs. Among many distinct values, a few words may be repeated often.
bool dominates(std::size_t good, const Evidence& evidence) {
  const bool few_words = evidence.words.size() < Evidence::kMostWords && evidence.most_values > 30;
  const std::size_t others = evidence.cells - good;
  return good > 0 &&
         (others <= stray_allowance(evidence.cells) ||
          (few_words && others < good && good == evidence.numbers + evidence.dates + evidence.long_durations));
}

bool holds_addresses(const Evidence& evidence) { return 2 * evidence.addresses > evidence.numbers; }

// Measurements of a fixed width all have as many digits, or some are negative. Codes such as 038, 011.40 and 11.4 do
// not.
bool holds_codes(const Evidence& evidence) {
  if (!evidence.has_fractions) return evidence.codes > 0;
  const PaddedNumbers& padded = evidence.padded;
  return padded.count > evidence.cells / 100 && padded.least_other >= 0 &&
         (padded.least_other < std::pow(10.0, padded.widest - 1) || padded.fewest_decimals < padded.most_decimals);
}

std::size_t count_of(Mark mark, const Evidence& evidence) { return evidence.marks[static_cast<std::size_t>(mark)]; }

// Marks qualify measurements. Where every cell has one they are names, as <=50K and >50K or 92# and 95# are, unless all
// are bounds on one side. So they are among a few values of which some are words.
bool are_marks_names(const Evidence& evidence) {
  const std::size_t below = count_of(Mark::below, evidence);
  const std::size_t above = count_of(Mark::above, evidence);
  const std::size_t marked = below + above + count_of(Mark::note, evidence);
  if (marked > 0 && !evidence.words.empty() && evidence.most_values <= 12) return true;
  const bool is_one_sided = std::max(below, above) == marked && evidence.most_values >= 3;
  return marked > 0 && !is_one_sided && evidence.numbers - marked < std::max<std::size_t>(1, evidence.cells / 20);
}

bool holds_numbers(const Evidence& evidence) {
  const UnitChoice choice = choose_unit(evidence);
  return !choice.is_mixed && dominates(choice.cells, evidence) && !holds_addresses(evidence) &&
         !holds_codes(evidence) && !are_marks_names(evidence) && !is_direction(choice.unit);
}

// The mark that nearly all the cells show, of those that show one.
std::optional<char> shown_decimal(const Evidence& evidence) {
  const auto [fewer, more] = std::minmax(evidence.sure_point.count, evidence.sure_comma.count);
  if (more == fewer || fewer > stray_allowance(more + fewer)) return std::nullopt;
  return evidence.sure_point.count == more ? '.' : ',';
}

char choose_decimal(const Field& field, const Evidence& evidence, const Surroundings& around,
                    const TypingOptions& options) {
  const std::optional<char> own = shown_decimal(evidence);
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
  const UnitChoice choice = choose_unit(evidence);
  field.unit = choice.unit;
  field.takes_ranges = around.asked.has_value();
  field.takes_flags = choice.flagged > 0;
  field.decimal = choose_decimal(field, evidence, around, options);
  field.thousands = field.decimal == '.' ? evidence.groups_by_commas || evidence.doubtful_comma
                                         : evidence.groups_by_points || evidence.doubtful_point;
  set_unit(field, choice, evidence);
  for (const Mark mark : {Mark::below, Mark::above, Mark::note}) {
    if (count_of(mark, evidence) > 0 || (mark == Mark::note && field.takes_flags)) field.indicators.push_back({mark});
  }
  if (field.decimal == '.' ? evidence.sure_comma : evidence.sure_point) field.stray_forms.emplace_back("decimal");
  if (evidence.numbers < evidence.cells) field.stray_forms.emplace_back("word");
}

std::size_t count_durations(const Evidence& evidence) {
  return evidence.long_durations + evidence.clocks[static_cast<std::size_t>(Clock::time_of_day)].count;
}

// Times of day are durations if some are too long for a day, or if numbers are wanted.
bool holds_durations(const Evidence& evidence, const Surroundings& around) {
  const std::size_t durations = count_durations(evidence);
  if (around.asked) return around.asked == Kind::number && durations > evidence.numbers;
  const std::size_t slips = 2 * evidence.short_duration.count > durations ? stray_allowance(evidence.cells) : 0;
  return dominates(durations, evidence) && (around.is_target || evidence.long_durations > slips) &&
         evidence.has_clear_durations;
}

void decide_duration(Field& field, const Evidence& evidence, const Surroundings& around) {
  field.kind = Kind::number;
  field.date_format = around.date_format;
  field.duration = duration_form(around.date_format);
  if (evidence.short_duration && around.date_format.empty()) {
    fail(
        "in column {}, {} could be minutes and seconds, or hours and minutes. Give --date-format {} or --date-format "
        "{}",
        in_quotes(field.name), evidence.short_duration.example, in_quotes(field.name + "=%M:%S"),
        in_quotes(field.name + "=%H:%M"));
  }
  if (count_durations(evidence) + evidence.numbers < evidence.cells) field.stray_forms.emplace_back("word");
  for (const auto& entry : evidence.units) {
    if (!entry.first.empty()) field.stray_forms.push_back("unit " + entry.first);
  }
}

int choose_first_year(const Field& field, const Evidence& evidence, const TypingOptions& options) {
  const std::optional<int> year =
      options.first_year ? options.first_year
                         : find_first_year(evidence.short_years[static_cast<std::size_t>(field.date_order)]);
  if (!year) {
    fail(
        "in column {}, years such as that of {} do not show their century. Give the earliest that it can have, as in "
        "--first-year 1920",
        in_quotes(field.name), evidence.short_year.example);
  }
  return *year;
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
  field.first_year = choose_first_year(field, evidence, options);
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
  return dominates(evidence.numbers, evidence) && !holds_addresses(evidence) ? shown_decimal(evidence) : std::nullopt;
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
  if (holds_durations(evidence, around)) {
    decide_duration(field, evidence, around);
  } else if (around.asked ? field.kind == Kind::number : evidence.cells == 0 || holds_numbers(evidence)) {
    if (evidence.numbers == 0 && evidence.cells > 0) fail("column {} holds no number", in_quotes(field.name));
    decide_number(field, evidence, around, options);
  } else if (around.asked ? field.kind == Kind::date : dominates(evidence.dates, evidence)) {
    field.date_format = around.date_format;
    decide_date(field, evidence, options);
  }
  return field;
}

}  // namespace tamis
