#include "tamis/expr/evaluator.h"

#include <cmath>
#include <map>
#include <unordered_map>

#include "tamis/base/error.h"
#include "tamis/expr/kernels.h"
#include "tamis/expr/pattern.h"
#include "tamis/expr/text_functions.h"
#include "tamis/infer/level_index.h"
#include "tamis/stats/kernels.h"
#include "tamis/stats/power.h"
#include "tamis/stats/quantile_levels.h"
#include "tamis/text/term_columns.h"

namespace tamis {
namespace {

constexpr std::size_t kTextBlockRows = 32'768;  // So that a level is met several times in a block.

// A text is split once for all its terms, prepared once for all its patterns, and found once in each index.
struct TextCache {
  std::map<std::pair<const TermColumns*, const ExprNode*>, std::vector<SparseReals>> terms;
  std::map<std::pair<const LevelIndex*, const ExprNode*>, Buffer<std::int32_t>> levels;
  std::map<const ExprNode*, std::pair<Levels, PatternFinder>> finders;
};

Column repeat(const Column& cell, std::size_t rows) {
  if (rows == 1) return cell;
  const auto* level = std::get_if<Levels>(&cell);
  if (level != nullptr)
    return Levels{Buffer<std::int32_t>::generate(rows, [&](std::size_t) { return level->codes[0]; }), level->names};
  if (const auto* time = std::get_if<Times>(&cell))
    return Times{Integers::generate(rows, [&](std::size_t) { return time->ticks[0]; }), time->ticks_per_second,
                 time->clock};
  return Reals::generate(rows, [value = std::get<Reals>(cell)[0]](std::size_t) { return value; });
}

Reals fold_numbers(Op op, std::span<const Column> operands, std::size_t rows) {
  Reals result(rows);
  for (std::size_t i = 1; i < operands.size(); ++i)
    apply_binary(op, i == 1 ? to_reals(operands[0]) : result, to_reals(operands[i]), {result.writable(), rows});
  return result;
}

// Whether `apply_binary` gives its value, and so takes a constant as one cell.
bool folds_numbers(const ExprNode& node) {
  constexpr std::array kFolded = {Op::add,   Op::subtract, Op::multiply, Op::divide, Op::less,
                                  Op::equal, Op::either,   Op::both,     Op::modulo, Op::pow,
                                  Op::least, Op::greatest, Op::coalesce};
  return std::ranges::count(kFolded, node.op) > 0 && std::ranges::all_of(node.operands, [](const Expr& operand) {
           return operand->type == ExprType::number || operand->type == ExprType::truth;
         });
}

double constant_of(const Expr& node) { return std::get<Reals>(std::get<Column>(node->detail))[0]; }

// Whether it is: if x < low then low, else if high < x then high, else x.
bool is_clip(const ExprNode& node) {
  const std::vector<Expr>& own = node.operands;
  if (node.op != Op::choice || node.type != ExprType::number || own.size() != 5) return false;
  const auto is_less = [](const Expr& test, const Expr& a, const Expr& b) {
    return test->op == Op::less && test->operands[0] == a && test->operands[1] == b;
  };
  return own[1]->op == Op::constant && own[3]->op == Op::constant && is_less(own[0], own[4], own[1]) &&
         is_less(own[2], own[3], own[4]);
}

Reals clipped(const ExprNode& node, const Reals& values) {
  Reals result(values.size());
  clip(values, constant_of(node.operands[1]), constant_of(node.operands[3]), result.writable());
  return result;
}

Reals map_numbers(const ExprNode& node, const Reals& values) {
  Reals result(values.size());
  if (node.op == Op::yeo_johnson) {
    yeo_johnson(values, std::get<Reals>(std::get<Column>(node.detail))[0], result.writable());
  } else if (node.op == Op::quantile_level) {
    levels_among(values, std::get<Reals>(std::get<Column>(node.detail)), result.writable());
  } else {
    apply_unary(node.op, values, result.writable());
  }
  return result;
}

Reals gap_marks(const Column& cells, std::size_t rows) {
  const auto* values = std::get_if<Reals>(&cells);
  if (values == nullptr) return Reals::generate(rows, [&](std::size_t row) { return is_gap(cells, row) ? 1.0 : 0.0; });
  Reals marks(rows);
  mark_gaps(*values, marks.writable());
  return marks;
}

// The operands are each case's condition and value, and then the value for all other rows.
Reals choose_numbers(std::span<const Column> operands) {
  Reals chosen = Reals::copy_of(to_reals(operands.back()));
  for (std::size_t i = operands.size() - 1; i > 0; i -= 2)
    replace_where(to_reals(operands[i - 2]), to_reals(operands[i - 1]).data(), chosen.writable());
  return chosen;
}

// Gives any times the finest tick among them.
void align_ticks(std::span<Column> columns) {
  std::int64_t finest = 1;
  for (const Column& column : columns) {
    if (const auto* times = std::get_if<Times>(&column)) finest = std::max(finest, times->ticks_per_second);
  }
  for (Column& column : columns) {
    if (auto* times = std::get_if<Times>(&column)) *times = with_ticks(*times, finest);
  }
}

// The texts or times are put end to end, and their positions are chosen as numbers are.
Column choose_cells(std::vector<Column> operands, std::size_t rows) {
  std::vector<Column> texts;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (i % 2 == 0 && i + 1 < operands.size()) continue;
    const Reals positions =
        Reals::generate(rows, [&](std::size_t row) { return static_cast<double>(texts.size() * rows + row); });
    const Column own = std::exchange(operands[i], positions);
    texts.push_back(std::holds_alternative<Times>(own) ? own : to_levels(own));
  }
  align_ticks(texts);
  const Reals chosen = choose_numbers(operands);
  return take(concatenate(texts), std::vector<std::uint32_t>(chosen.begin(), chosen.end()));
}

Column look_up(const ExprNode& node, const Column& cells, TextCache& cache) {
  const auto& table = std::get<ExprNode::Lookup>(node.detail);
  const auto [entry, is_new] = cache.levels.try_emplace({table.index.get(), node.operands[0].get()});
  if (CellCounter unseen; is_new) entry->second = table.index->look_up(to_levels(cells), unseen);
  const Buffer<std::int32_t>& levels = entry->second;
  if (const auto* values = std::get_if<Reals>(&table.values))
    return Reals::generate(levels.size(),
                           [&](std::size_t row) { return (*values)[static_cast<std::size_t>(levels[row]) + 1]; });
  return take(table.values, Buffer<std::uint32_t>::generate(levels.size(), [&](std::size_t row) {
                return static_cast<std::uint32_t>(levels[row] + 1);
              }));
}

SparseReals term_weight(const ExprNode& node, const Column& cells, TextCache& cache) {
  const auto& [terms, position] = std::get<ExprNode::Term>(node.detail);
  const auto [entry, is_new] = cache.terms.try_emplace({terms.get(), node.operands[0].get()});
  if (is_new) entry->second = terms->of(to_levels(cells));
  return entry->second[position];
}

Column find_pattern(const ExprNode& node, const Column& cells, TextCache& cache) {
  auto known = cache.finders.find(node.operands[0].get());
  if (known == cache.finders.end()) {
    Levels own = to_levels(cells);
    if (own.names.size() > own.codes.size()) own = compact(own);
    known = cache.finders.emplace(node.operands[0].get(), std::pair(own, PatternFinder(own.names))).first;
  }
  auto& [levels, finder] = known->second;
  Texts found = finder.find(*std::get<std::shared_ptr<const Pattern>>(node.detail));
  if (node.op == Op::regexp_extract) {
    std::ranges::replace(std::span(found.writable(), found.size()), std::string_view(), "");
    return Levels{levels.codes, found};
  }
  return Reals::generate(levels.codes.size(), [&codes = levels.codes, &found](std::size_t row) {
    return codes[row] == kLevelGap ? kGap : found[static_cast<std::size_t>(codes[row])].data() != nullptr ? 1 : 0;
  });
}

Column evaluate(const ExprNode& node, const std::vector<Column>& operands, std::size_t rows, TextCache& cache) {
  const bool has_cells = node.type == ExprType::text || node.type == ExprType::time;
  switch (node.op) {
    case Op::constant:
      return repeat(std::get<Column>(node.detail), rows);
    case Op::to_text:
      return to_levels(operands[0]);
    case Op::is_gap:
      return gap_marks(operands[0], rows);
    case Op::choice:
      return has_cells ? choose_cells(operands, rows) : choose_numbers(operands);
    case Op::coalesce:
      return has_cells ? choose_cells({gap_marks(operands[0], rows), operands[1], operands[0]}, rows)
                       : fold_numbers(node.op, operands, rows);
    case Op::lookup:
      return look_up(node, operands[0], cache);
    case Op::date_part:
      return date_part(std::get<Times>(operands[0]), std::get<DatePart>(node.detail));
    case Op::term_weight:
      return term_weight(node, operands[0], cache);
    case Op::regexp_matches:
    case Op::regexp_extract:
      return find_pattern(node, operands[0], cache);
    default:
      if (takes_text(node.op)) return apply_text_function(node, operands, rows);
      return operands.size() == 1 ? map_numbers(node, to_reals(operands[0])) : fold_numbers(node.op, operands, rows);
  }
}

}  // namespace

Evaluator::Evaluator(std::span<const Expr> expressions) {
  std::unordered_map<const ExprNode*, std::size_t> places;
  // NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than expr::kDeepest.
  const auto add = [&](const auto& self, const Expr& node) -> std::size_t {
    if (const auto known = places.find(node.get()); known != places.end()) return known->second;
    if (node->op == Op::window || node->op == Op::target) misuse("it reads other rows, so it is no formula of one row");
    if (takes_text(node->op)) block_rows_ = kTextBlockRows;
    Instruction instruction{.node = node, .is_clip = is_clip(*node), .is_one_cell = node->op == Op::constant};
    for (const Expr& operand : std::span(node->operands).subspan(instruction.is_clip ? 4 : 0))
      instruction.operands.push_back(self(self, operand));
    const bool folds = folds_numbers(*node);
    for (const std::size_t operand : instruction.operands) {
      program_[operand].last_use = program_.size();
      program_[operand].is_one_cell &= folds;
    }
    program_.push_back(std::move(instruction));
    return places[node.get()] = program_.size() - 1;
  };
  for (const Expr& expression : expressions) results_.push_back(add(add, expression));
  for (const std::size_t result : results_) {
    program_[result].last_use = program_.size();
    program_[result].is_one_cell = false;
  }
}

std::vector<Column> Evaluator::operator()(std::span<const Column> columns, std::size_t rows) const {
  if (rows <= block_rows_) return run_block(columns, 0, rows);
  // Numbers go to their place while they are in the cache.
  std::vector<Reals> numbers(results_.size());
  std::vector<std::vector<Column>> parts(results_.size());
  for (std::size_t first = 0; first < rows; first += block_rows_) {
    std::vector<Column> block = run_block(columns, first, std::min(block_rows_, rows - first));
    for (std::size_t i = 0; i < block.size(); ++i) {
      const auto* values = std::get_if<Reals>(&block[i]);
      if (values != nullptr && first == 0) numbers[i] = Reals(rows);
      values != nullptr ? void(std::ranges::copy(*values, numbers[i].writable() + first))
                        : parts[i].push_back(std::move(block[i]));
    }
  }
  std::vector<Column> results;
  results.reserve(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i)
    results.push_back(parts[i].empty() ? numbers[i] : concatenate(std::exchange(parts[i], {})));
  return results;
}

std::vector<Column> Evaluator::run_block(std::span<const Column> columns, std::size_t first, std::size_t rows) const {
  std::vector<Column> values(program_.size());
  std::vector<Column> operands;
  TextCache cache;
  for (std::size_t i = 0; i < program_.size(); ++i) {
    const ExprNode& node = *program_[i].node;
    operands.clear();
    for (const std::size_t operand : program_[i].operands) operands.push_back(values[operand]);
    values[i] = node.op == Op::column ? slice(columns[std::get<std::size_t>(node.detail)], first, rows)
                : program_[i].is_clip ? clipped(node, to_reals(operands[0]))
                                      : evaluate(node, operands, program_[i].is_one_cell ? 1 : rows, cache);
    for (const std::size_t operand : program_[i].operands) {
      if (program_[operand].last_use == i) values[operand] = Reals();
    }
  }
  std::vector<Column> results;
  results.reserve(results_.size());
  for (const std::size_t result : results_) results.push_back(values[result]);
  densify(results);
  return results;
}

}  // namespace tamis
