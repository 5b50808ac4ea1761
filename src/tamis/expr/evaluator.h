#pragma once

#include <span>
#include <vector>

#include "tamis/expr/expression.h"

namespace tamis {

// Evaluates some expressions together, a column at a time, on blocks of rows that stay in the processor's cache. Any
// number of threads may call it.
class Evaluator {
 public:
  Evaluator() = default;
  explicit Evaluator(std::span<const Expr> expressions);

  // A column for each expression: reals for numbers and for true and false, and levels for text.
  std::vector<Column> operator()(std::span<const Column> columns, std::size_t rows) const;

 private:
  // Each comes after its operands.
  struct Instruction {
    Expr node;
    std::vector<std::size_t> operands;
    std::size_t last_use = 0;
    bool is_clip = false;      // A choice that keeps its one operand between two constants.
    bool is_one_cell = false;  // A constant that only arithmetic reads, and that need not be repeated.
  };

  std::vector<Column> run_block(std::span<const Column> columns, std::size_t first, std::size_t rows) const;

  std::vector<Instruction> program_;
  std::vector<std::size_t> results_;
  std::size_t block_rows_ = 2048;
};

}  // namespace tamis
