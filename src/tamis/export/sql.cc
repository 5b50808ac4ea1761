#include "tamis/export/sql.h"

#include <fmt/args.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/export/dialects.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::size_t kMostKeys = 64;  // In one CASE. More are halved, so that a row takes few comparisons.
constexpr std::size_t kDeepest = 10;
constexpr std::size_t kFewColumns = 100;  // A stage passes so many on whole, needed or not.

using Strings = std::vector<std::string>;

std::string filled(std::string_view form, const Strings& operands) {
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const std::string& operand : operands) arguments.push_back(std::string_view(operand));
  return fmt::vformat(form, arguments);
}

// Its first bytes, without part of a character.
std::string_view start_of(std::string_view name, std::size_t bytes) {
  while (bytes < name.size() && (static_cast<unsigned char>(name[bytes]) & 0xC0U) == 0x80U) --bytes;
  return name.substr(0, bytes);
}

// A term that is used twice, or lies deep, becomes a column of a stage. Each stage selects from the one before.
class Query {
 public:
  Query(const Recipe& recipe, SqlDialect dialect)
      : sql_(dialect), program_(program_of(recipe, sql_.abilities())), places_(program_.terms.size()) {
    count_uses();
    for (std::size_t i = 0; i < places_.size(); ++i) {
      if (places_[i].uses > 0) write(i);
    }
  }

  std::string text(std::string_view table) {
    Strings outputs;
    std::size_t last = 1;
    for (const Program::Output& output : program_.outputs) last = std::max(last, places_[output.term].stage);
    std::map<std::string_view, std::string_view> names;
    for (const auto& [slot, term] : program_.outputs) {
      if (const auto [other, is_new] = names.emplace(start_of(slot.name, sql_.longest_name()), slot.name); !is_new)
        fail("{} cuts names to {} bytes, and would confuse {} with {}", sql_.engine(), sql_.longest_name(),
             in_quotes(other->second), in_quotes(slot.name));
      const bool is_time = slot.kind == Kind::date && program_.terms[term].type != ExprType::other;
      outputs.push_back(
          filled(is_time ? sql_.time_form(slot.clock) : "{0}", {is_time ? places_[term].text : bare(term)}) + " AS " +
          sql_.name(slot.name));
      note_use(term, last);
    }
    Strings path;
    for (const auto part : std::views::split(table, '.')) path.push_back(sql_.name({part.begin(), part.end()}));
    std::string from = fmt::format("{} AS t", fmt::join(path, "."));
    std::string query;
    for (std::size_t stage = 0, width = 0; stage < last; ++stage) {
      query += fmt::format("{} tamis_{} AS (\n{}{}\n)", stage == 0 ? "WITH" : ",", stage + 1,
                           select(columns_of(stage, width), from, "  "), sql_.fence());
      from = fmt::format("tamis_{}", stage + 1);
    }
    return fmt::format("{}\n{}\n", query, select(outputs, from, ""));
  }

 private:
  struct Place {
    std::size_t uses = 0;
    std::size_t uses_as_blank = 0;  // Those that take a gap for the empty text.
    std::string text;               // How other terms refer to it.
    std::string definition;         // If it is a column.
    std::string source;             // The first of the table's columns that it reads.
    std::size_t stage = 0;          // The first in which `text` has a meaning.
    std::size_t last_stage = 0;
    std::size_t depth = 0;
  };

  std::string form_of(const Term& term) const {
    const std::size_t count = term.operands.size();
    Strings slots(count);
    for (std::size_t i = 0; i < count; ++i) slots[i] = fmt::format("{{{}}}", i);
    if (term.op == Op::add || term.op == Op::either || term.op == Op::both)
      return fmt::format("({})", fmt::join(slots, term.op == Op::add      ? " + "
                                                  : term.op == Op::either ? " OR "
                                                                          : " AND "));
    if (term.op == Op::least || term.op == Op::greatest) return sql_.extreme_form(term.op, slots);
    if (std::holds_alternative<Term::Deviation>(term.detail))
      return "(SELECT sqrt(sum((value - {1}) * (value - {1})) / nullif(count(value) - 1, 0)) FROM json_each({0}))";
    if (term.op == Op::window) return window_form(std::get<Term::Frame>(term.detail), term.type, slots);
    if (term.op == Op::choice) {
      std::string form = "CASE";
      for (std::size_t i = 0; i + 1 < count; i += 2) form += fmt::format(" WHEN {} THEN {}", slots[i], slots[i + 1]);
      const Term& otherwise = program_.terms[term.operands.back()];
      const bool is_gap = otherwise.op == Op::constant && otherwise.detail.index() == 0;
      return count == 1 ? slots[0] : is_gap ? form + " END" : fmt::format("{} ELSE {} END", form, slots.back());
    }
    std::string form = sql_.form(term, program_);
    if (form.empty())
      fail("the step {}: {} has no {} that gives the same values. Use another engine, or fit with {}",
           in_quotes(term.step), sql_.engine(), name_of(term.op), hint("portable"));
    return form;
  }

  std::string window_form(const Term::Frame& frame, ExprType type, const Strings& slots) const {
    using enum Term::Frame::Function;
    constexpr std::array kNames = {"avg",        "stddev_samp",     "min", "max", "sum", "count", "last_value",
                                   "dense_rank", "json_group_array"};
    std::string window =
        fmt::format("PARTITION BY {}", fmt::join(std::span(slots).subspan(frame.is_ordered ? 2 : 1), ", "));
    if (frame.is_ordered) window += " ORDER BY {1}";
    const auto bound = [](double amount) {
      return amount == 0 ? "CURRENT ROW" : fmt::format("{:.0f} PRECEDING", amount);
    };
    if (frame.is_ordered && frame.function != rank)
      window += fmt::format(" RANGE BETWEEN {} AND {}", frame.furthest ? bound(*frame.furthest) : "UNBOUNDED PRECEDING",
                            bound(frame.nearest));
    const std::string call = fmt::format("{}({}) OVER ({})", kNames[static_cast<std::size_t>(frame.function)],
                                         frame.function == rank ? "" : "{0}", window);
    return type == ExprType::number && (frame.function == rank || frame.function == count)
               ? filled(sql_.real_form(), {call})
               : call;
  }

  void count_uses() {
    for (const Program::Output& output : program_.outputs) ++places_[output.term].uses;
    for (std::size_t i = places_.size(); i-- > 0;) {
      const Term& term = program_.terms[i];
      if (places_[i].uses == 0 || term.operands.empty()) continue;
      const std::string form = term.op == Op::lookup ? "" : form_of(term);
      const auto* table = std::get_if<Term::Table>(&term.detail);
      const auto* last = std::get_if<std::string>(&program_.terms[term.operands.back()].detail);
      if (term.op == Op::coalesce && last != nullptr && last->empty()) ++places_[term.operands[0]].uses_as_blank;
      for (std::size_t k = 0; k < term.operands.size(); ++k) {
        const std::string slot = fmt::format("{{{}}}", k);
        const bool repeats = term.op != Op::lookup
                                 ? term.op == Op::window || form.find(slot) != form.rfind(slot)
                                 : table == nullptr || table->values.size() > kMostKeys ||
                                       (k == 0 && !std::ranges::all_of(table->values, [&](std::size_t value) {
                                          return value == table->values[0];
                                        }));
        places_[term.operands[k]].uses += repeats ? 2 : 1;
      }
    }
  }

  std::string constant(std::size_t i) const {
    const Term& term = program_.terms[i];
    if (const auto* number = std::get_if<double>(&term.detail))
      return *number < 0 ? '(' + sql_.number(*number) + ')' : sql_.number(*number);
    const auto* text = std::get_if<std::string>(&term.detail);
    return text != nullptr ? sql_.text(*text) : sql_.gap(term.type);
  }

  std::string key_text(const std::string& key) const { return sql_.text(key); }
  std::string key_text(double key) const {
    return key == std::floor(key) && std::abs(key) < 1e15 ? fmt::format("{}", key) : sql_.number(key);
  }

  // NOLINTBEGIN(misc-no-recursion): each level halves the list.
  template <class Key>
  std::string table_text(const Strings& operands, std::span<const Key> keys,
                         std::span<const std::size_t> values) const {
    if (const std::size_t half = keys.size() / 2; keys.size() > kMostKeys)
      return fmt::format("CASE WHEN {} < {}{} THEN {}\n      ELSE {} END", operands[0], key_text(keys[half]),
                         std::is_same_v<Key, double> ? "" : sql_.by_bytes(),
                         table_text(operands, keys.first(half), values.first(half)),
                         table_text(operands, keys.subspan(half), values.subspan(half)));
    std::map<std::size_t, Strings> by_value;
    for (std::size_t i = 0; i < keys.size(); ++i) by_value[values[i]].push_back(key_text(keys[i]));
    std::string text = "CASE";
    for (const auto& [value, own] : by_value)
      text +=
          fmt::format(" WHEN {} THEN {}",
                      filled(sql_.membership_form(own.size()), {operands[0], fmt::format("{}", fmt::join(own, ", "))}),
                      constant(value));
    return fmt::format("{} ELSE {} END", text, operands[1]);
  }

  std::string intervals_text(const std::string& x, std::span<const double> edges,
                             std::span<const std::size_t> values) const {
    if (const std::size_t half = edges.size() / 2; edges.size() > kMostKeys / 4)
      return fmt::format("CASE WHEN {} < {} THEN {}\n      ELSE {} END", x, key_text(edges[half]),
                         intervals_text(x, edges.first(half), values.first(half + 1)),
                         intervals_text(x, edges.subspan(half + 1), values.subspan(half + 1)));
    std::string text;
    for (std::size_t i = 0; i < edges.size(); ++i)
      text += fmt::format(" WHEN {} < {} THEN {}", x, key_text(edges[i]), constant(values[i]));
    return edges.empty() ? constant(values[0]) : fmt::format("CASE{} ELSE {} END", text, constant(values.back()));
  }
  // NOLINTEND(misc-no-recursion)

  std::string expression(const Term& term, const Place& place, const Strings& operands) const {
    if (const auto* input = std::get_if<Term::Input>(&term.detail))
      return filled(sql_.input_form(*input, place.uses == place.uses_as_blank),
                    {"t." + sql_.name(input->name)});  // SQLite takes an unknown bare name for text.
    if (const auto* own = std::get_if<Term::Intervals>(&term.detail))
      return intervals_text(operands[0], own->edges, own->values);
    const auto* table = std::get_if<Term::Table>(&term.detail);
    if (table == nullptr) return filled(form_of(term), operands);
    return std::visit([&](const auto& keys) { return table_text(operands, std::span(keys), table->values); },
                      table->keys);
  }

  void write(std::size_t i) {
    const Term& term = program_.terms[i];
    Place& place = places_[i];
    if (term.op == Op::constant) {
      place.text = constant(i);
      return;
    }
    Strings operands;
    if (term.op == Op::column) place.source = std::get<Term::Input>(term.detail).name;
    for (const std::size_t operand : term.operands) {
      const Place& own = places_[operand];
      const bool is_enclosed = term.op == Op::choice || term.op == Op::coalesce || term.op == Op::floor;
      operands.push_back(is_enclosed ? bare(operand) : own.text);
      std::tie(place.stage, place.depth) =
          std::pair(std::max(place.stage, own.stage), std::max(place.depth, own.depth + 1));
      if (place.source.empty()) place.source = own.source;
    }
    place.text = expression(term, place, operands);
    if (term.op != Op::column && place.uses == 1 && place.depth < kDeepest) return;
    for (const std::size_t operand : term.operands) note_use(operand, place.stage);
    place.text = bare(i);
    place.definition =
        std::exchange(place.text, sql_.name(fmt::format("{}_{}", start_of(place.source, 40), ++columns_)));
    ++place.stage;
    place.depth = 0;
  }

  // Without the brackets of an operator, for a place that needs none.
  std::string bare(std::size_t i) const {
    constexpr std::array kOperators = {Op::constant, Op::add,    Op::subtract, Op::multiply, Op::divide,     Op::less,
                                       Op::equal,    Op::either, Op::both,     Op::is_gap,   Op::logical_not};
    const std::string& text = places_[i].text;
    return text.starts_with('(') && std::ranges::count(kOperators, program_.terms[i].op) > 0
               ? text.substr(1, text.size() - 2)
               : text;
  }

  // NOLINTNEXTLINE(misc-no-recursion): it stops at the nearest columns.
  void note_use(std::size_t i, std::size_t stage) {
    places_[i].last_stage = std::max(places_[i].last_stage, stage);
    if (!places_[i].definition.empty()) return;
    for (const std::size_t operand : program_.terms[i].operands) note_use(operand, stage);
  }

  // `width` is that of the stage before, and becomes this one's.
  Strings columns_of(std::size_t stage, std::size_t& width) const {
    Strings passed;
    Strings made;
    for (const Place& place : places_) {
      if (place.definition.empty() || place.last_stage <= stage || place.stage > stage + 1) continue;
      place.stage <= stage ? passed.push_back(place.text) : made.push_back(place.definition + " AS " + place.text);
    }
    const bool passes_all =
        stage > 0 && (width <= kFewColumns || width == passed.size()) && width + made.size() <= sql_.most_columns();
    width = (passes_all ? width : passed.size()) + made.size();
    check_width(width);
    if (!passed.empty()) made.insert(made.begin(), passes_all ? "*" : fmt::format("{}", fmt::join(passed, ", ")));
    return made.empty() ? Strings{"1"} : made;
  }

  void check_width(std::size_t width) const {
    if (width > sql_.most_columns())
      fail("the query needs {} columns at once, and {} takes {}. Select fewer with {}, or use another engine",
           grouped(width), sql_.engine(), grouped(sql_.most_columns()), hint("count"));
  }

  std::string select(const Strings& columns, std::string_view from, std::string_view indent) const {
    check_width(columns.size());
    return fmt::format("{0}SELECT\n{0}  {1}\n{0}FROM {2}", indent, fmt::join(columns, fmt::format(",\n{}  ", indent)),
                       from);
  }

  SqlSpelling sql_;
  Program program_;
  std::vector<Place> places_;
  std::size_t columns_ = 0;
};

}  // namespace

std::string to_sql(const Recipe& recipe, std::string_view table, std::string_view dialect) {
  if (table.empty() || table.starts_with('.') || table.ends_with('.'))
    misuse("{} is no name for a table", in_quotes(table));
  return Query(recipe, static_cast<SqlDialect>(choose("the dialect", dialect, kSqlDialectNames))).text(table);
}

}  // namespace tamis
