// From the expressions of a recipe's steps to a program.
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/export/functions.h"
#include "tamis/export/lookups.h"
#include "tamis/export/windows.h"
#include "tamis/expr/pattern.h"
#include "tamis/infer/gaps.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::size_t kLongestChain = 16;  // Of sums and conditions, since engines limit the depth of an expression.

std::optional<double> number_in(const Expr& node) {
  if (node->op != Op::constant || node->type != ExprType::number) return std::nullopt;
  return std::get<Reals>(std::get<Column>(node->detail))[0];
}

// NOLINTBEGIN(misc-no-recursion): it goes no deeper than expr::kDeepest.
class Translation {
 public:
  Translation(const Recipe& recipe, const Abilities& abilities) : recipe_(&recipe), builder_(abilities) {
    for (const Field& field : recipe.schema.fields) fields_[field.name] = &field;
  }

  const std::string& step() const { return builder_.step; }

  Program run() {
    const Chain& chain = recipe_->chain;
    std::vector<Expr> columns = column_expressions(chain.input());
    for (const FittedStep& fitted : chain.steps()) {
      columns = fitted.step->lower(columns);
      for (const Expr& column : columns) note_step(column, fitted.planned.name);
    }
    Program program;
    for (std::size_t j = 0; const Slot& slot : chain.output()) {
      const Expr& column = columns[j++];
      const bool is_copied = column->op == Op::column && (slot.role == Role::passed || slot.kind == Kind::other);
      program.outputs.push_back(
          {slot, (is_copied ? copy_of(chain.input()[std::get<std::size_t>(column->detail)]) : value_of(column)).term});
    }
    program.terms = std::move(builder_.terms);
    return program;
  }

 private:
  void note_step(const Expr& node, const std::string& step) {
    if (node->op == Op::column || !steps_.try_emplace(node, step).second) return;
    for (const Expr& operand : node->operands) note_step(operand, step);
  }

  Symbol copy_of(const Slot& slot) {
    return builder_.add({Op::column, ExprType::other, {}, Term::Input{slot.name, slot.kind, slot.clock, true}});
  }

  // With the gaps that reading gives it. A category that was numbers stays numbers, and a time is one.
  Symbol input_of(const Field& field) {
    const Kind kind = field.was_numbers ? Kind::number : field.kind;
    const bool is_text = expr_type_of(kind) == ExprType::text;
    const Symbol cells = builder_.add(
        {Op::column, is_text ? ExprType::text : ExprType::number, {}, Term::Input{field.name, kind, field.clock}});
    const OwnGaps own = OwnGaps(recipe_->schema.missing).with(field.missing);
    std::vector<Symbol> conditions;
    if (is_text) {
      for (const std::string& text : own.texts()) conditions.push_back(equal(cells, builder_.text(text)));
    } else if (kind == Kind::date) {
      for (const std::int64_t seconds : own.seconds())
        conditions.push_back(equal(cells, static_cast<double>(seconds) * 1e6));
    } else if (field.indicates == Mark::none) {
      for (const double number : own.numbers()) conditions.push_back(equal(cells, number));
    }
    for (const double code : field.kind == kind ? field.sentinels : std::vector<double>())
      conditions.push_back(equal(kind == Kind::date ? floor(cells / kDayTicks) : cells, code));
    return conditions.empty() ? cells : when(negation(chain_of(Op::either, conditions)), cells);
  }

  Field field_at(const Expr& column) const {
    const Slot& slot = recipe_->chain.input()[std::get<std::size_t>(column->detail)];
    const auto found = fields_.find(slot.name);
    return found != fields_.end() ? *found->second : Field{.name = slot.name, .indicates = Mark::note};
  }

  Symbol chain_of(Op op, std::span<const Symbol> operands) {
    if (operands.size() <= kLongestChain)
      return operands.size() == 1 ? operands[0] : builder_.call(op, operands[0]->type, operands);
    const std::size_t half = operands.size() / 2;
    return chain_of(op, std::array{chain_of(op, operands.first(half)), chain_of(op, operands.subspan(half))});
  }

  Symbol constant_at(const Column& cells, std::size_t row) {
    if (const auto* levels = std::get_if<Levels>(&cells))
      return is_gap(cells, row) ? builder_.gap(ExprType::text) : builder_.text((*levels)[row]);
    if (const auto* times = std::get_if<Times>(&cells))
      return builder_.number(is_gap(cells, row) ? kGap
                                                : static_cast<double>(times->ticks[row]) *
                                                      (1e6 / static_cast<double>(times->ticks_per_second)));
    return builder_.number(std::get<Reals>(cells)[row]);
  }

  // Text, or the numbers that it names.
  Symbol cells_of(const Expr& node) {
    if (node->op == Op::to_text) return value_of(node->operands[0]);
    return node->op == Op::column ? input_of(field_at(node)) : value_of(node);
  }

  Symbol look_up_in(const Expr& node, const LevelIndex& index, std::span<const Symbol> values) {
    const auto value_for = [&](const Column& cells, std::size_t row) {
      return values[static_cast<std::size_t>(index.find(to_levels(cells)[row])) + 1];
    };
    if (node->type == ExprType::time) fail("dates cannot be the levels of an export");
    if (node->op == Op::constant) return value_for(std::get<Column>(node->detail), 0);
    if (node->op != Op::coalesce) return look_up(cells_of(node), index, values);
    return when(is_gap(cells_of(node->operands[0])), look_up_in(node->operands[1], index, values),
                look_up_in(node->operands[0], index, values));
  }

  // A column of a one-hot encoding reads better as a test of its own levels.
  std::optional<Symbol> as_test_of_levels(const ExprNode& choice) {
    constexpr std::size_t kMostLevels = 100;
    const Expr& test = choice.operands[0];
    if (!builder_.abilities.is_for_people || choice.operands.size() != 3 || test->op != Op::equal ||
        test->operands[0]->op != Op::lookup || !number_in(test->operands[1]) || !number_in(choice.operands[1]) ||
        !number_in(choice.operands[2]))
      return std::nullopt;
    const auto& [index, places] = std::get<ExprNode::Lookup>(test->operands[0]->detail);
    if (size(places) > kMostLevels) return std::nullopt;
    std::vector<Symbol> values;
    for (const double place : std::get<Reals>(places))
      values.push_back(value_of(choice.operands[place == number_in(test->operands[1]) ? 1 : 2]));
    return look_up_in(test->operands[0]->operands[0], *index, values);
  }

  std::optional<Clock> clock_of(const Expr& time) const {
    if (time->type != ExprType::time) return std::nullopt;
    if (time->op == Op::column) return field_at(time).clock;
    for (const Expr& operand : time->operands) {
      if (const auto clock = operand->op == Op::constant ? std::nullopt : clock_of(operand)) return clock;
    }
    return Clock::local;
  }

  Symbol window_of(const ExprNode& node) {
    const WindowFunction& function = *std::get<std::shared_ptr<const WindowFunction>>(node.detail);
    const KeyExprs& keys = function.keys;
    if (!keys.time) fail("it reads other rows, which have no order outside Tamis. Give it a {}", hint("time"));
    RowOrder order{value_of(keys.time), keys.time_of_day ? Clock::local : clock_of(keys.time)};
    if (keys.time_of_day) order.time = order.time + value_of(keys.time_of_day);
    if (keys.group) order.group = cells_of(keys.group);
    // As doubles, long numbers that name groups would run together.
    if (keys.group && keys.group->op == Op::column && field_at(keys.group).was_numbers &&
        (*order.group)->op == Op::column)
      order.group = copy_of(recipe_->chain.input()[std::get<std::size_t>(keys.group->detail)]);
    const Symbol values = value_of(node.operands[0]);
    return std::visit([&](const auto& reads) { return from_other_rows(values, order, reads); }, function.reads);
  }

  Symbol target() {
    const Target& own = *recipe_->target;
    if (own.classes.empty()) return input_of(own.field);
    std::vector<Symbol> values = {builder_.number(kGap)};
    for (std::size_t i = 0; i < own.classes.size(); ++i) values.push_back(builder_.number(static_cast<double>(i)));
    return look_up(input_of(own.field), LevelIndex(own.classes), values);
  }

  // From a start of 1 or more, and a count of 0 or more.
  static Symbol substring(Symbol text, Symbol start, Symbol count) {
    constexpr double kLongest = 1e9;
    const auto within = [&](Symbol x) { return when(less(x, 0), 0, when(less(kLongest, x), kLongest, x)); };
    const auto [from, length] = std::pair(constant_of(start).value_or(0), constant_of(count).value_or(-1));
    if (from >= 1 && from <= kLongest && length >= 0)
      return call(Op::substring, ExprType::text, {text, std::round(from), std::round(std::min(length, kLongest))});
    const Symbol place = round(start);
    const Symbol first = when(less(place, 0), call(Op::length, {text}) + place, place - 1);
    const Symbol last = first + round(count);
    const Symbol low = within(when(less(last, first), last, first));
    return call(Op::substring, ExprType::text, {text, low + 1, within(when(less(last, first), first, last)) - low});
  }

  // Those that need more than the values of their operands.
  std::optional<Symbol> translate_whole(const Expr& node) {
    const std::vector<Expr>& operands = node->operands;
    switch (node->op) {
      case Op::column: {
        const Symbol cells = input_of(field_at(node));
        return node->type == ExprType::text && cells->type == ExprType::number
                   ? call(Op::to_text, ExprType::text, {cells})
                   : cells;
      }
      case Op::constant:
        return constant_at(std::get<Column>(node->detail), 0);
      case Op::target:
        return target();
      case Op::window:
        return window_of(*node);
      case Op::to_text:
        return number_in(operands[0]) && std::isnan(*number_in(operands[0]))
                   ? std::optional(builder_.gap(ExprType::text))
                   : std::nullopt;
      case Op::is_gap:
        return is_gap(cells_of(operands[0]));
      case Op::choice:
        return as_test_of_levels(*node);
      case Op::lookup: {
        const auto& [index, cells] = std::get<ExprNode::Lookup>(node->detail);
        std::vector<Symbol> values(size(cells));
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = constant_at(cells, i);
        return look_up_in(operands[0], *index, values);
      }
      case Op::less:
      case Op::equal:
        if (operands[0]->op != Op::compare && operands[1]->op != Op::compare) return std::nullopt;
        // Formulas compare text by setting this beside 0.
        if (const bool is_first = operands[0]->op == Op::compare; number_in(operands[is_first ? 1 : 0]) == 0.0) {
          const std::vector<Expr>& sides = operands[is_first ? 0 : 1]->operands;
          return call(node->op, ExprType::truth,
                      {value_of(sides[is_first ? 0 : 1]), value_of(sides[is_first ? 1 : 0])});
        }
        return std::nullopt;
      case Op::lower:
      case Op::upper:
        if (!builder_.abilities.cases_beyond_ascii)
          fail("this engine knows the cases of ASCII's letters alone. Use another, or fit with {}", hint("portable"));
        return std::nullopt;
      case Op::term_weight:
        fail("no export can split text into words. Leave the column out, or fit with {}", hint("portable"));
      default:
        return std::nullopt;
    }
  }

  Symbol translate(const Expr& node) {
    if (const std::optional<Symbol> whole = translate_whole(node)) return *whole;
    std::vector<Symbol> given;
    for (const Expr& operand : node->operands) given.push_back(value_of(operand));
    const Symbol x = given[0];
    const auto numbers = [&] { return std::get<Reals>(std::get<Column>(node->detail)); };
    switch (node->op) {
      case Op::add:
        return given.size() == 2 ? x + given[1] : chain_of(Op::add, given);
      case Op::either:
      case Op::both:
      case Op::least:
      case Op::greatest:
        return chain_of(node->op, given);
      case Op::subtract:
        return x - given[1];
      case Op::multiply:
        return x * given[1];
      case Op::divide:
        return x / given[1];
      case Op::modulo:
        return call(Op::modulo, {x, nonzero(given[1])});
      case Op::pow:
        return pow(x, given[1]);
      case Op::ln:
        return ln(x);
      case Op::log10:
        return log10(x);
      case Op::sqrt:
        return sqrt(x);
      case Op::exp:
        return exp(x);
      case Op::ceil:
        return 0 - floor(0 - x);
      case Op::round:
        return round(x);
      case Op::round_even:
        return round_even(x);
      case Op::yeo_johnson:
        return yeo_johnson(x, numbers()[0]);
      case Op::quantile_level:
        return quantile_level(x, numbers());
      case Op::probit:
        return probit(x);
      case Op::date_part:
        return date_part(x, std::get<DatePart>(node->detail));
      case Op::substring:
        return substring(x, given[1], given[2]);
      case Op::regexp_matches:
      case Op::regexp_extract: {
        const Pattern& pattern = *std::get<std::shared_ptr<const Pattern>>(node->detail);
        return builder_.add({node->op, node->type, {x.term}, Term::Search{pattern.text(), pattern.group()}});
      }
      default:
        return builder_.call(node->op, node->type == ExprType::time ? ExprType::number : node->type, given);
    }
  }

  Symbol value_of(const Expr& node) {
    if (const auto known = values_.find(node); known != values_.end()) return known->second;
    // The operands come first, so that each has its own step.
    for (const Expr& operand : node->operands) value_of(operand);
    const std::string step = steps_.contains(node) ? steps_.at(node) : builder_.step;
    const std::string outer = std::exchange(builder_.step, step);
    const Symbol value = translate(node);
    builder_.step = outer;  // After an error, it stays the one to blame.
    return values_[node] = value;
  }

  const Recipe* recipe_;
  Builder builder_;
  std::unordered_map<std::string_view, const Field*> fields_;
  std::unordered_map<Expr, std::string> steps_;
  std::unordered_map<Expr, Symbol> values_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Program program_of(const Recipe& recipe, const Abilities& abilities) {
  Translation translation(recipe, abilities);
  try {
    return translation.run();
  } catch (const Error& error) {
    fail("the step {}: {}", in_quotes(translation.step()), error.message());
  }
}

}  // namespace tamis
