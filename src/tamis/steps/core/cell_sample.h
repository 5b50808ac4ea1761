#pragma once

#include "tamis/models/validation/sample.h"
#include "tamis/steps/core/row_sample.h"
#include "tamis/table/levels.h"

namespace tamis {

// Mergeable counts of the texts in a sample of a column. Gaps are left out.
class CellSample {
 public:
  static constexpr std::size_t kLongest = 1000;  // Longer cells are only counted.

  CellSample(const Setup& setup, std::size_t most) : setup_(&setup), sampler_(even_sampler(setup, most, 300'000)) {}

  bool wants_rows() const { return wants_rows_; }
  void update(const Column& column, const Batch& batch);
  void merge(const CellSample& later);
  void end_pass() { wants_rows_ = false; }
  void serialise(Archive& archive) { archive(wants_rows_, rows_, cells_); }

  const LevelCounts& cells() const { return cells_; }
  double rows() const { return static_cast<double>(rows_); }
  // Whether the automatic plan may look inside the cells: they are too many for a column each, they name no person or
  // record, and the user has not said what they are.
  bool may_be_split(const Slot& slot, const Training& training) const;

 private:
  const Setup* setup_;
  Sampler sampler_;
  bool wants_rows_ = true;
  std::size_t rows_ = 0;
  LevelCounts cells_;
};

constexpr bool holds_text(Kind kind) {
  return kind == Kind::category || kind == Kind::text || kind == Kind::identifier;
}

}  // namespace tamis
