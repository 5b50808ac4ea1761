// Writes a program's terms as one writes arithmetic. Equal terms are made once.
#pragma once

#include <initializer_list>
#include <map>

#include "tamis/export/program.h"

namespace tamis {

class Builder;

// Stands for a term.
struct Symbol {
  Builder* builder = nullptr;
  std::size_t term = 0;

  const Term* operator->() const;
};

// A symbol, or a number that becomes a constant beside one.
class SymbolOrNumber {
 public:
  SymbolOrNumber(Symbol value) : value_(value) {}     // NOLINT(*-explicit-*)
  SymbolOrNumber(double number) : number_(number) {}  // NOLINT(*-explicit-*)

  Builder* builder() const { return value_.builder; }
  Symbol in(Builder& builder) const;

 private:
  Symbol value_;
  double number_ = 0;
};

class Builder {
 public:
  explicit Builder(const Abilities& given) : abilities(given) {}

  Symbol add(Term term);
  Symbol call(Op op, ExprType type, std::span<const Symbol> operands);
  // kGap gives a gap.
  Symbol number(double value);
  Symbol text(std::string_view value);
  Symbol gap(ExprType type) { return add({.type = type}); }

  Abilities abilities;
  std::string step;  // For the terms to come.
  std::vector<Term> terms;

 private:
  std::map<std::string, std::size_t> known_;
};

// At least one operand is a symbol.
Symbol call(Op op, ExprType type, std::initializer_list<SymbolOrNumber> operands);
inline Symbol call(Op op, std::initializer_list<SymbolOrNumber> operands) {
  return call(op, ExprType::number, operands);
}

// The number of a constant.
std::optional<double> constant_of(Symbol value);

// A divisor, with a gap in place of 0.
Symbol nonzero(Symbol x);

Symbol operator+(SymbolOrNumber a, SymbolOrNumber b);
Symbol operator-(SymbolOrNumber a, SymbolOrNumber b);
Symbol operator*(SymbolOrNumber a, SymbolOrNumber b);
// By 0 it gives a gap.
Symbol operator/(SymbolOrNumber a, SymbolOrNumber b);
inline Symbol less(SymbolOrNumber a, SymbolOrNumber b) { return call(Op::less, ExprType::truth, {a, b}); }
inline Symbol equal(SymbolOrNumber a, SymbolOrNumber b) { return call(Op::equal, ExprType::truth, {a, b}); }
inline Symbol either(Symbol a, Symbol b) { return call(Op::either, ExprType::truth, {a, b}); }
inline Symbol both(Symbol a, Symbol b) { return call(Op::both, ExprType::truth, {a, b}); }
inline Symbol negation(Symbol a) { return call(Op::logical_not, ExprType::truth, {a}); }
inline Symbol is_gap(Symbol a) { return call(Op::is_gap, ExprType::truth, {a}); }
inline Symbol floor(Symbol x) { return call(Op::floor, {x}); }
inline Symbol coalesce(Symbol a, SymbolOrNumber b) { return call(Op::coalesce, a->type, {a, b}); }
Symbol when(Symbol condition, SymbolOrNumber value, SymbolOrNumber otherwise);
// Otherwise a gap.
Symbol when(Symbol condition, SymbolOrNumber value);

}  // namespace tamis
