#include "tamis/steps/construct/cell_parts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include <fmt/ranges.h>

#include "tamis/expr/evaluator.h"
#include "tamis/expr/formula/sql_functions.h"
#include "tamis/expr/pattern.h"
#include "tamis/expr/text_functions.h"
#include "tamis/infer/level_index.h"
#include "tamis/infer/numbers.h"
#include "tamis/infer/units.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

using Parts = std::vector<CellPart>;

constexpr std::size_t kMostUnits = 8;
constexpr std::size_t kMostFields = 12;
constexpr double kMostCells = 0.7;  // The share that must have some part.
constexpr double kSomeCells = 0.1;  // And that must have each.
constexpr std::string_view kPlainNumber = R"(\d+(?:\.\d+)?)";
constexpr std::string_view kGroupedNumber = R"(\d+(?:,\d\d\d)*(?:\.\d+)?)";
constexpr std::string_view kNumberStart = R"((?:^|[^\d.,]|\D,))";
constexpr std::string_view kDash = R"(\s*(?:[-~–～至到]|to)\s*[$€£¥￥₹]?)";

// The sample's distinct cells, on which patterns are tried.
class Trials {
 public:
  explicit Trials(const CellSample& sample) : rows_(sample.rows()) {
    std::vector<std::string_view> cells;
    for (const auto& [cell, count] : sample.cells()) {
      cells.push_back(cell);
      shares_.push_back(static_cast<double>(count) / rows_);
    }
    cells_ = to_levels(Texts::copy_of(cells));
  }

  std::size_t size() const { return shares_.size(); }
  double rows() const { return rows_; }
  std::string_view cell(std::size_t i) const { return cells_[i]; }
  double share_of(std::size_t i) const { return shares_[i]; }
  std::span<const double> shares() const { return shares_; }

  bool has_rates() const {
    return share_where([&](std::size_t i) { return cell(i).find('/') != std::string_view::npos; }) > 0;
  }

  template <class Holds>
  double share_where(const Holds& holds) const {
    double share = 0;
    for (std::size_t i = 0; i < size(); ++i) share += holds(i) ? share_of(i) : 0;
    return share;
  }

  double share_matching(const std::string& text) const {
    const Pattern pattern(text, 0);
    return share_where([&](std::size_t i) { return pattern.find(cell(i)).has_value(); });
  }

  Column values(const CellPart& part) const {
    const Expr made = extract_part(expr::column(0, ExprType::text), part);
    return Evaluator({&made, 1})(std::array{Column(cells_)}, size())[0];
  }

  // The share of the rows that have each text, greatest first.
  std::vector<double> level_shares(const Levels& levels) const {
    std::map<std::string_view, double> by_level;
    for (std::size_t i = 0; i < size(); ++i) {
      if (levels.codes[i] != kLevelGap) by_level[levels[i]] += share_of(i);
    }
    std::vector<double> shares;
    shares.reserve(by_level.size());
    for (const auto& entry : by_level) shares.push_back(entry.second);
    std::ranges::sort(shares, std::greater());
    return shares;
  }

 private:
  Levels cells_;
  std::vector<double> shares_;
  double rows_;
};

double sum_of_first(std::span<const double> shares, std::size_t count) {
  const std::span first = shares.first(std::min(count, shares.size()));
  return std::accumulate(first.begin(), first.end(), 0.0);
}

// What follows a number. Case counts only in m and M. Of ideographs, which run on into the next word, each start
// counts.
void add_units(std::string_view rest, std::set<std::string>& units) {
  static const Pattern unit(R"(^ ?([a-zA-Z]+|\p{Han}{1,4}|[%°℃㎡]))", 1);
  static const Pattern next_code(R"(^ [a-zA-Z]+\d)", 0);
  const std::string_view found = next_code.find(rest) ? "" : unit.find(rest).value_or("");
  if (found.empty() || found.size() > 12 || found == "to" || found == "x" || found == "至" || found == "到") return;
  if (is_ascii(found)) {
    std::string name = found == "M" ? "M" : fold(found);
    if (name.size() > 3 && name.ends_with('s')) name.pop_back();
    units.insert(name);
    return;
  }
  for (std::size_t end = 0; end < found.size();) {
    next_character(found, end);
    units.emplace(found.substr(0, end));
  }
}

std::vector<std::string> common_units(const Trials& trials) {
  std::map<std::string, double> shares;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const std::string_view cell = trials.cell(i);
    std::set<std::string> units;
    for (std::size_t at = 1; at < cell.size(); ++at) {
      if (is_digit(cell[at - 1]) && !is_digit(cell[at])) add_units(cell.substr(at), units);
    }
    for (const std::string& unit : units) shares[unit] += trials.share_of(i);
  }
  std::vector<std::string> units;
  for (const auto& [unit, share] : shares) {
    if (share < kSomeCells) continue;
    if (is_ascii(unit) || units.empty() || unit.substr(0, 3) != units.back().substr(0, 3)) {
      units.push_back(unit);
    } else if (share >= 0.9 * shares.at(units.back())) {
      units.back() = unit;
    }
  }
  std::ranges::stable_sort(units, std::greater(), [&](const std::string& unit) { return shares.at(unit); });
  units.resize(std::min(units.size(), kMostUnits));
  return units;
}

bool rises(const Trials& trials, const Parts& ends, double most_ratio) {
  const Reals low = to_reals(trials.values(ends[0]));
  const Reals high = to_reals(trials.values(ends[1]));
  const double ranges = trials.share_where([&](std::size_t i) { return std::islessgreater(low[i], high[i]); });
  const double known = trials.share_where([&](std::size_t i) { return !std::isnan(low[i]); });
  return ranges > known / 3 && trials.share_where([&](std::size_t i) { return low[i] < high[i]; }) >= 0.95 * ranges &&
         trials.share_where([&](std::size_t i) { return high[i] <= most_ratio * (low[i] + 3); }) >= 0.8 * known;
}

// A number or the ends of a range, and the pattern of what comes before any period, as 万 does in 2万/月.
struct Quantity {
  Parts parts;
  std::string unit;
};

// With a copy of its parts for each further period that many cells have.
Parts by_period(const Trials& trials, const Quantity& quantity) {
  if (quantity.parts.empty() || !trials.has_rates()) return quantity.parts;
  const std::string pattern = period_pattern(R"(\d ?)" + quantity.unit);
  Parts parts;
  for (const CellPeriod& period :
       find_periods(pattern, to_levels(trials.values({"", pattern, false})),
                    to_reals(trials.values(quantity.parts.back())), trials.shares(), kSomeCells)) {
    const std::string_view name = kTimeUnitNames[static_cast<std::size_t>(period.per)];
    const std::string ending = parts.empty() ? "" : fmt::format("_per_{}", name);
    for (const CellPart& part : quantity.parts) {
      parts.push_back(part);
      parts.back().suffix += ending;
      parts.back().period = period;
    }
  }
  return parts.empty() ? quantity.parts : parts;
}

Quantity parts_of_unit(const Trials& trials, const std::string& unit, std::string_view number) {
  const bool is_word = unit[0] >= 'A' && is_ascii(unit);
  const std::string spelt =
      !is_word || unit == "m" || unit == "M" ? unit : fmt::format("(?i:{}{})", unit, unit.size() > 2 ? "s?" : "");
  const std::string ending = fmt::format(" ?{}{}", spelt, is_word ? "(?:[^a-zA-Z]|$)" : "");
  const std::string suffix = unit == "%" ? "percent" : unit;
  Parts ends = {
      {suffix + "_low", fmt::format("{0}({1})(?:(?: ?{2})?{3}{1})?{4}", kNumberStart, number, spelt, kDash, ending)},
      {suffix + "_high", fmt::format("{0}(?:{1}(?: ?{2})?{3})?({1}){4}", kNumberStart, number, spelt, kDash, ending)}};
  if (rises(trials, ends, 1e6)) return {ends, spelt + "元?"};
  // A dash after a word is no minus sign.
  const bool has_sign = trials.share_matching(fmt::format(R"((?:^|[\s(:=])-{}{})", number, ending)) > 0;
  return {{{suffix, fmt::format("{}({}{}){}", kNumberStart, has_sign ? "-?" : "", number, ending)}}, spelt + "元?"};
}

// What follows any multiple in a unit: 公里 in 万公里 and in 公里, and nothing in 万元, 元 or k. A Latin word has none.
std::optional<std::string> base_of(const std::string& unit) {
  if (is_ascii(unit) && std::ranges::count(chinese_multiples(), unit) == 0) return std::nullopt;
  return split_unit(unit).base;
}

// The share of the numbers that have another multiple than the commonest.
double share_of_other_multiples(const Trials& trials, const Parts& ends) {
  std::map<int, double> shares;
  for (const CellPart& part : ends) {
    const Levels words = to_levels(trials.values({"", part.multiple, false}));
    const Reals numbers = to_reals(trials.values(part));
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (!std::isnan(numbers[i])) shares[split_unit(words[i]).exponent] += trials.share_of(i) / 2;
    }
  }
  double all = 0;
  double most = 0;
  for (const auto& entry : shares) all += entry.second, most = std::max(most, entry.second);
  return all - most;
}

// The one amount of each cell, in ones, where its multiple varies: 6-8千, 8千-1.2万, 4500元. Otherwise nothing.
Quantity parts_of_amount(const Trials& trials, const std::string& base, std::string_view number) {
  const std::string multiples = fmt::format("{}", fmt::join(chinese_multiples(), "|"));
  if (trials.share_matching(fmt::format("(?:{})元?{}", multiples, base)) == 0) return {};
  const auto pattern = [&](std::string_view form) {
    return fmt::format(fmt::runtime(form), fmt::arg("start", kNumberStart), fmt::arg("n", number),
                       fmt::arg("to", kDash),
                       fmt::arg("m", fmt::format("(?:{}|{})", multiples, base.empty() ? "元" : "")),
                       fmt::arg("base", "元?" + base), fmt::arg("end", "元?" + base + "(?:[^a-zA-Z]|$)"));
  };
  const double with_two = trials.share_matching(pattern(R"(\d ?{m}{base}.*[^\d.,\s元~–～至到-].*\d ?{m}{end})"));
  if (with_two >= 0.05) return {};
  const std::string suffix = base.empty() ? "amount" : base;
  // The low end of 8000-1.2万 has no multiple.
  Parts ends = {
      {suffix + "_low", pattern("{start}({n})(?:(?: ?{m}(?:{base})?)?{to}{n})? ?{m}{end}"), true,
       pattern(
           R"({start}(?:\d\d\d+{to}\d\d?(?:\.\d+)? ?{m}|{n}(?:{to}{n})? ?({m})(?:(?:{base})?{to}{n} ?{m})?){end})")},
      {suffix + "_high", pattern("{start}(?:{n}(?: ?{m}(?:{base})?)?{to})?({n}) ?{m}{end}"), true,
       pattern("{start}(?:{n}(?: ?{m}(?:{base})?)?{to})?{n} ?({m}){end}")}};
  if (share_of_other_multiples(trials, ends) <= 4 * with_two) return {};
  if (!rises(trials, ends, 1e6)) {
    ends.pop_back();
    ends[0].suffix = suffix;
  }
  return {ends, pattern("{m}{base}")};
}

Parts numbers_with_units(const Trials& trials, std::string_view number) {
  std::vector<Quantity> quantities;
  std::set<std::string> amounts;  // By their bases.
  for (const std::string& unit : common_units(trials)) {
    const std::optional<std::string> base = base_of(unit);
    if (base && amounts.contains(*base)) continue;
    const Quantity amount = base ? parts_of_amount(trials, *base, number) : Quantity();
    if (base && !amount.parts.empty()) amounts.insert(*base);
    quantities.push_back(amount.parts.empty() ? parts_of_unit(trials, unit, number) : amount);
  }
  const auto is_range = [](const Quantity& own) { return own.parts.size() == 2; };
  const bool has_one_range = std::ranges::count_if(quantities, is_range) == 1;
  Parts parts;
  for (Quantity& own : quantities) {
    if (has_one_range && is_range(own)) std::tie(own.parts[0].suffix, own.parts[1].suffix) = std::pair("low", "high");
    std::ranges::move(by_period(trials, own), std::back_inserter(parts));
  }
  return parts;
}

Parts plain_range(const Trials& trials, std::string_view number) {
  Parts ends = {{"low", fmt::format(R"(^\D*({0})(?:{1}{0})?\D*$)", number, kDash)},
                {"high", fmt::format(R"(^\D*(?:{0}{1})?({0})\D*$)", number, kDash)}};
  return trials.share_matching(R"(^\D*0\d)") < 0.02 && rises(trials, ends, 4)
             ? by_period(trials, {ends, R"([^\d/]{0,4})"})
             : Parts();
}

// Dashes and points would also take dates, versions and addresses.
Parts numbers_in_places(const Trials& trials) {
  const std::string number = fmt::format("-?{}", kPlainNumber);
  for (std::size_t count = 2; count <= 4; ++count) {
    Parts parts;
    for (std::size_t place = 0; place < count; ++place) {
      std::vector<std::string> numbers(count, number);
      numbers[place] = '(' + number + ')';
      parts.push_back(
          {std::to_string(place + 1), fmt::format(R"(^[^\d.-]*{}\D*$)", fmt::join(numbers, R"(\s*[,，;/x×* ]\s*)"))});
    }
    const bool is_other =
        trials.share_matching(R"(^\D*\d\d?\d?([, ]\d\d\d)+(\.\d+)?\D*$|^\d+/\d+/\d+$|^\D*[1-9]\d*,\d\d?\D*$)") > 0.9;
    if (!is_other && trials.share_matching(parts[0].pattern) >= 0.9) return parts;
  }
  return {};
}

// A whole number that no two rows share is a serial number.
bool is_measure(const Trials& trials, const Reals& values) {
  std::set<double> distinct;
  const double share =
      trials.share_where([&](std::size_t i) { return !std::isnan(values[i]) && (distinct.insert(values[i]), true); });
  const bool is_serial = static_cast<double>(distinct.size()) > 0.98 * share * trials.rows() &&
                         std::ranges::all_of(distinct, [](double value) { return value == std::floor(value); });
  return share >= kSomeCells && !is_serial && (distinct.size() > 1 || share < 0.9);
}

Parts numbers_in(const Trials& trials) {
  if (trials.share_matching(R"(\d)") < kMostCells) return {};
  const bool has_decimal_commas = trials.share_matching(R"(\d,\d\d?(\D|$))") > 0;
  const std::string_view number = has_decimal_commas ? kPlainNumber : kGroupedNumber;
  Parts parts = numbers_in_places(trials);
  if (parts.empty()) parts = numbers_with_units(trials, number);
  if (parts.empty()) parts = plain_range(trials, number);
  std::vector<bool> is_covered(trials.size());
  std::erase_if(parts, [&](const CellPart& part) {
    const Reals values = to_reals(trials.values(part));
    if (!is_measure(trials, values)) return true;
    for (std::size_t i = 0; i < values.size(); ++i) is_covered[i] = is_covered[i] || !std::isnan(values[i]);
    return false;
  });
  return trials.share_where([&](std::size_t i) { return is_covered[i]; }) >= kMostCells ? parts : Parts();
}

// A few words that most rows share, and that tell less than the whole cell does.
bool is_category(const Trials& trials, const CellPart& part) {
  const Levels levels = to_levels(trials.values(part));
  const std::vector<double> shares = trials.level_shares(levels);
  const double numbered = trials.share_where(
      [&](std::size_t i) { return levels[i].find_first_of("0123456789") != std::string_view::npos; });
  return shares.size() > 1 && shares[0] < 0.99 && 3 * shares.size() <= trials.size() &&
         sum_of_first(shares, 20) >= 0.8 && numbered < 0.5;
}

Parts fields_in(const Trials& trials) {
  for (const std::string_view bar : {"|", "丨", "·"}) {
    if (trials.share_where([&](std::size_t i) { return trials.cell(i).find(bar) != std::string_view::npos; }) < 0.9)
      continue;
    Parts parts;
    for (std::size_t field = 0; field < kMostFields; ++field) {
      const std::string before = field == 0 ? "" : fmt::format("(?:[^{0}]*[{0}]){{{1}}}", bar, field);
      const CellPart part{std::to_string(field + 1), fmt::format(R"(^{0}\s*([^{1}]*?)\s*(?:[{1}]|$))", before, bar),
                          false};
      if (trials.share_matching(part.pattern) < 0.8) break;
      if (is_category(trials, part)) parts.push_back(part);
    }
    return parts;
  }
  return {};
}

// Jobs that are paid by the year or by the day differ from others in more than their pay.
Parts period_in(const Trials& trials) {
  if (!trials.has_rates()) return {};
  const CellPart part{"per", period_pattern(R"(\d[^\d/]{0,4})"), false};
  const std::vector<double> shares = trials.level_shares(to_levels(trials.values(part)));
  const double all = sum_of_first(shares, shares.size());
  return all >= 0.01 && shares[0] < 0.99 * std::max(all, trials.share_matching(R"(\d)")) ? Parts{part} : Parts();
}

// Of names, such as the make of a car, and not of sentences.
Parts leading_word(const Trials& trials) {
  const CellPart part{"first_word", R"(^(\S+))", false};
  return trials.share_matching(R"(^\S+(\s+\S+){1,7}$)") >= 0.9 && is_category(trials, part) ? Parts{part} : Parts();
}

// The multiple as a number's text would end, such as e4. Multiplying would make 1.1万 a little more than 11,000.
Expr exponent_of(const Expr& words) {
  const std::vector<std::string> known = chinese_multiples();
  std::vector<std::string> endings = {"e0"};
  for (const std::string& word : known) endings.push_back(fmt::format("e{}", split_unit(word).exponent));
  return expr::lookup(words, std::make_shared<LevelIndex>(known),
                      own_texts(std::vector<std::string_view>(endings.begin(), endings.end())));
}

}  // namespace

std::vector<CellPart> find_cell_parts(const CellSample& sample) {
  const Trials trials(sample);
  if (trials.share_where([&](std::size_t i) { return trials.cell(i).size() <= 200; }) < 0.9) return {};
  Parts parts = numbers_in(trials);
  if (!parts.empty()) std::ranges::move(period_in(trials), std::back_inserter(parts));
  std::ranges::move(fields_in(trials), std::back_inserter(parts));
  return parts.empty() ? leading_word(trials) : parts;
}

Expr extract_part(const Expr& cells, const CellPart& part) {
  Expr text = expr::regexp_extract(cells, part.pattern, 1);
  if (!part.is_number) return sql::call_function("nullif", {text, expr::text("")});
  if (part.pattern.find(R"(,\d)") != std::string::npos)
    text = expr::call(Op::replace, {text, expr::text(","), expr::text("")});
  if (!part.multiple.empty())
    text = expr::call(Op::concat, {text, exponent_of(expr::regexp_extract(cells, part.multiple, 1))});
  const Expr number = expr::call(Op::to_number, {text});
  return part.period.pattern.empty() ? number : in_period(cells, number, part.period);
}

}  // namespace tamis
