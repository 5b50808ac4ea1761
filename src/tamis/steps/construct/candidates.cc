#include "tamis/steps/construct/candidates.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tamis/expr/formula/formula.h"
#include "tamis/expr/pattern.h"
#include "tamis/expr/text_functions.h"
#include "tamis/stats/quantiles.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

using Form = FeatureCandidate::Form;

// With no more digits than matter beside `spread`.
double shortened(double value, double spread) {
  if (!(spread > 0) || std::abs(value) < spread / 100) return 0;
  const int digits = 2 + static_cast<int>(std::floor(std::log10(std::abs(value))) - std::floor(std::log10(spread)));
  return parse_number(fmt::format("{:.{}g}", value, std::clamp(digits, 1, 17)));
}

// -0.5 is minus_0_5. Spark, SQL and model formulas would read a sign or a point as syntax.
std::string in_name(double value) {
  std::string word = fmt::format("{}{}", value < 0 ? "minus_" : "", std::abs(value));
  std::erase(word, '+');
  std::ranges::replace_if(word, [](char c) { return c == '.' || c == '-'; }, '_');
  return word;
}

std::string minus(const std::string& sql, double amount) {
  return amount == 0 ? sql : fmt::format("{} {} {}", sql, amount < 0 ? '+' : '-', std::abs(amount));
}

std::string sql_of(const Operand& x) { return x.key.empty() ? x.sql : sql_name(x.name); }

std::string centred(const Operand& x) {
  const double centre = x.is_indicator ? 0 : shortened(x.median, x.moments.deviation());
  return centre == 0 ? sql_of(x) : '(' + minus(sql_of(x), centre) + ')';
}

bool is_amount(const Operand& x) { return x.moments.min() >= 0 && !x.counts_days; }

// What a divisor or a logarithm needs added, to be above 0.
double floor_of(const Operand& x) {
  if (x.moments.min() > 0) return 0;
  double least = x.moments.max();
  for (const double value : x.values) least = value > 0 ? std::min(least, value) : least;
  return least >= 1 ? 1 : shortened(least, least);
}

void add_ratio(const Operand& a, const Operand& b, FeatureCandidates& candidates) {
  const double floor = floor_of(b);
  candidates.push_back({.name = a.name + "_per_" + b.name,
                        .formula = a.sql + " / " + (floor == 0 ? b.sql : '(' + minus(b.sql, -floor) + ')'),
                        .takes_curves = true});
}

FeatureCandidate difference(const Operand& a, const Operand& b) {
  const auto& [larger, smaller] = a.moments.mean() >= b.moments.mean() ? std::tie(a, b) : std::tie(b, a);
  return {.name = larger.name + "_minus_" + smaller.name,
          .formula = larger.sql + " - " + smaller.sql,
          .takes_curves = true};
}

struct Place {
  const Operand* north;
  const Operand* east;
  std::string name;
};

// A latitude goes with the longitude whose name is otherwise the same.
std::vector<Place> places_in(std::span<const Operand> numbers) {
  static const std::array patterns = {Pattern(R"((?:^|[^a-z])(latitude|lat|纬度)(?:$|[^a-z]))", 1),
                                      Pattern(R"((?:^|[^a-z])(longitude|long|lon|lng|经度)(?:$|[^a-z]))", 1)};
  const auto rest_of = [&](const Operand& x, std::size_t axis) -> std::optional<std::string> {
    std::string name = fold(x.name);
    const auto word = patterns[axis].find(name);
    if (!word) return std::nullopt;
    return name.replace(static_cast<std::size_t>(word->data() - name.data()), word->size(), "place");
  };
  // The two numbers in cells such as "30.25,120.16".
  const auto is_degrees = [](const Operand& x) {
    return std::max(-x.moments.min(), x.moments.max()) <= 180 && 10 * x.moments.deviation() < std::abs(x.median) &&
           std::floor(100 * x.median) < 100 * x.median - 1e-6;
  };
  std::vector<Place> places;
  for (const Operand& north : numbers) {
    if (north.name.ends_with("_1") && is_degrees(north)) {
      const std::string stem = north.name.substr(0, north.name.size() - 2);
      const auto east = std::ranges::find(numbers, stem + "_2", &Operand::name);
      if (east != numbers.end() && is_degrees(*east)) places.push_back({&north, &*east, stem});
    }
    const auto name = rest_of(north, 0);
    const auto east = std::ranges::find_if(numbers, [&](const Operand& x) { return name && rest_of(x, 1) == name; });
    if (east != numbers.end()) places.push_back({&north, &*east, *name});
  }
  return places;
}

std::string distance(const std::string& north, const std::string& east) {
  return fmt::format("sqrt(({}) ^ 2 + ({}) ^ 2)", north, east);
}

}  // namespace

void add_curves(const Operand& x, FeatureCandidates& candidates) {
  const double spread = x.moments.deviation();
  const std::vector<double> quantiles = quantiles_of(x.values, {0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97});
  double last = x.moments.min();
  for (const double quantile : quantiles) {
    const double knot = shortened(quantile, std::min(spread, quantiles[6] - quantiles[0]));
    if (knot <= last || knot >= x.moments.max()) continue;
    last = knot;
    // It is 0 for most rows.
    const bool is_low = quantile < x.median;
    candidates.push_back(
        {fmt::format("{}_{}_{}", x.name, is_low ? "under" : "over", in_name(knot)),
         is_low ? fmt::format("greatest({} - {}, 0)", knot, x.sql) : fmt::format("greatest({}, 0)", minus(x.sql, knot)),
         Form::curve});
  }
  if (is_amount(x) && quantiles[6] - x.median > 2 * (x.median - quantiles[0]))
    candidates.push_back({x.name + "_log", fmt::format("ln({})", minus(x.sql, -floor_of(x))), Form::curve});
  // A least value that many rows share is often a case of its own, such as no debt.
  if (quantiles[1] == x.moments.min())
    candidates.push_back({fmt::format("{}_above_{}", x.name, in_name(x.moments.min())),
                          fmt::format("if({} > {}, 1, 0)", x.sql, x.moments.min()), Form::curve});
}

void add_arithmetic(const Operand& a, const Operand& b, FeatureCandidates& candidates) {
  if (is_amount(b)) add_ratio(a, b, candidates);
  if (is_amount(a)) add_ratio(b, a, candidates);
  if (is_amount(a) || is_amount(b))
    candidates.push_back({.name = a.name + "_times_" + b.name, .formula = a.sql + " * " + b.sql, .takes_curves = true});
  const auto [narrower, wider] = std::minmax({a.moments.deviation(), b.moments.deviation()});
  const auto [least, greatest] = std::minmax({std::abs(a.moments.mean()), std::abs(b.moments.mean())});
  // They may have the same unit if they are much alike, or go together.
  const auto are_within = [&](double factor) {
    return wider < factor * narrower && greatest < factor * (least + narrower);
  };
  if (!are_within(4)) return;
  Correlation correlation;
  correlation.update(a.values, b.values);
  if (!are_within(1.3) && !(std::abs(correlation.value()) > 0.3)) return;
  candidates.push_back({.name = a.name + "_plus_" + b.name, .formula = a.sql + " + " + b.sql, .takes_curves = true});
  candidates.push_back(difference(a, b));
}

FeatureCandidate interaction(const Operand& first, const Operand& second) {
  const auto& [a, b] = first.is_indicator && !second.is_indicator ? std::tie(second, first) : std::tie(first, second);
  FeatureCandidate product{a.name +
                               (!b.is_indicator  ? "_by_"
                                : a.is_indicator ? "_and_"
                                                 : "_if_") +
                               b.name,
                           centred(a) + " * " + centred(b)};
  for (const Operand* x : {&a, &b}) {
    if (!x->key.empty()) product.means.push_back(x);
  }
  return product;
}

void add_differences_of_dates(std::span<const Operand> numbers, FeatureCandidates& candidates) {
  constexpr std::size_t kMostDates = 8;
  std::vector<const Operand*> dates;
  for (const Operand& x : numbers) {
    if (!x.counts_days || dates.size() == kMostDates) continue;
    for (const Operand* other : dates) candidates.push_back(difference(*other, x));
    dates.push_back(&x);
  }
}

void add_pair_of_keys(const Key& a, const Key& b, FeatureCandidates& candidates) {
  if (a.levels * b.levels > 20 * a.codes.size()) return;
  FeatureCandidate pair{fmt::format("mean_by_{}_and_{}", a.name, b.name),
                        fmt::format("{} || ' & ' || {}", a.sql, b.sql), Form::mean};
  pair.is_likely = a.is_relevant && b.is_relevant;
  std::vector<std::int32_t> code_of(a.levels * b.levels, kLevelGap);
  pair.codes.reserve(a.codes.size());
  for (std::size_t row = 0; row < a.codes.size(); ++row) {
    std::int32_t& code =
        code_of[static_cast<std::size_t>(a.codes[row]) * b.levels + static_cast<std::size_t>(b.codes[row])];
    if (code == kLevelGap) code = static_cast<std::int32_t>(pair.levels++);
    pair.codes.push_back(code);
  }
  // One that only refines the other says nothing new, and nor do levels of a row or two.
  if (10 * pair.levels > 11 * std::max(a.levels, b.levels) && 3 * pair.levels < a.codes.size())
    candidates.push_back(std::move(pair));
}

void add_places(std::span<const Operand> numbers, FeatureCandidates& candidates) {
  const std::vector<Place> places = places_in(numbers);
  for (const auto& [north, east, name] : places) {
    for (const int degrees : {30, 60, 120, 150}) {
      const double angle = degrees * std::numbers::pi / 180;
      candidates.push_back({.name = fmt::format("{}_along_{}", name, degrees),
                            .formula = fmt::format("{:.3f} * {} + {:.3f} * {}", std::cos(angle), centred(*east),
                                                   std::sin(angle), centred(*north)),
                            .takes_curves = true});
    }
    candidates.push_back(
        {.name = name + "_from_centre", .formula = distance(centred(*north), centred(*east)), .takes_curves = true});
    const std::vector<double> ends = quantiles_of(north->values, {0.05, 0.95});
    for (const double cells : {6, 16, 40, 100}) {
      const double size = shortened((ends[1] - ends[0]) / cells, 10 * (ends[1] - ends[0]) / cells);
      if (size > 0)
        candidates.push_back(
            {fmt::format("mean_by_{}_cell_{}", name, in_name(size)),
             fmt::format("floor({} / {}) || ', ' || floor({} / {})", north->sql, size, east->sql, size), Form::mean});
    }
  }
  for (std::size_t i = 1; i < places.size(); ++i)
    candidates.push_back({.name = places[0].name + "_to_" + places[i].name,
                          .formula = distance(places[0].north->sql + " - " + places[i].north->sql,
                                              places[0].east->sql + " - " + places[i].east->sql),
                          .takes_curves = true});
}

}  // namespace tamis
