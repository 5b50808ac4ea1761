// Fitted steps in order.
#pragma once

#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tamis/base/archive.h"
#include "tamis/base/findings.h"
#include "tamis/base/memory.h"
#include "tamis/recipe/plan.h"
#include "tamis/steps/core/step.h"
#include "tamis/table/source.h"

namespace tamis {

struct FittedStep {
  PlanStep planned;  // With every option that its method takes.
  std::unique_ptr<Step> step;

  // As a recipe has it.
  Json save() const;
  static FittedStep load(const Json& entry);
};

using NewNames = std::map<std::string, std::string>;

// For each step that has a window.
using WindowCarries = std::map<const Step*, std::shared_ptr<const WindowCarry>>;

class Chain {
 public:
  static constexpr std::size_t kAllSteps = std::numeric_limits<std::size_t>::max();

  Chain() = default;
  explicit Chain(Layout input) : input_(std::move(input)), output_(input_), widest_(input_.size()) {}

  const Layout& input() const { return input_; }
  const Layout& output() const { return output_; }
  const std::vector<FittedStep>& steps() const { return steps_; }
  // The most columns that a row has on its way through.
  std::size_t widest() const { return widest_; }
  // The most rows that should go through at once.
  std::size_t batch_rows() const {
    return rows_within(kBatchBytes, sizeof(double) * static_cast<double>(widest_), kBatchBytes);
  }

  void append(FittedStep fitted);
  // Forgets the input columns that no output needs, and all that was learned about them. Steps may lose their row
  // filters.
  void prune();
  // Gives some of the outputs other names. No step may be appended or pruned after it.
  void rename(NewNames names);
  const NewNames& renamed() const { return renamed_; }
  // Of a chain that was fitted here, with what it holds for training rows.
  Chain copy() const;
  void serialise_for_training(Archive& archive) const;

  // It drops no row, and its results may be sparse. `changes` has `counters()` entries. A batch that is the only one
  // may have a job, which shares out its columns.
  void apply(Batch& batch, RowMode mode, std::span<CellCounter> changes, const WindowCarries* carries = nullptr,
             const Job* job = nullptr) const;
  // The same for a whole table that has some history: earlier rows, which only its windows see.
  void apply_after(Batch history, Batch& batch, std::span<CellCounter> changes, const Job& job) const;
  // The same, with dense results.
  void apply(Batch& batch, RowMode mode = RowMode::new_rows, const Job* job = nullptr) const;
  // Training rows as the next step gets them: filters have dropped some, and columns may be sparse. They have passed
  // the steps before `first` already, and stop before `end`.
  void apply_for_fitting(Batch& batch, std::size_t first = 0, const WindowCarries* carries = nullptr,
                         const Job* job = nullptr, std::size_t end = kAllSteps) const;

  void invert(Batch& batch) const;
  // An expression of the input for each output.
  std::vector<Expr> lower() const;
  // The inputs that some output reads in its own row, and not only by a lag or window.
  NameSet read_in_own_row() const;

  // If so, a batch must be the whole table, or else each window needs a carry.
  bool has_window() const;
  // If so, new rows need `Batch::target`.
  bool reads_target() const;
  // One pass over numbered batches of the chain's input. Returns false if they are not in order of time.
  bool find_carry(std::size_t step, Source& source, RowMode mode, WindowCarries& carries, std::size_t memory,
                  const Job& job) const;
  // For rows of its input, a hash of the group in which the first window will find each.
  Buffer<std::uint64_t> group_keys(Batch batch) const;

  bool drops_rows() const;
  std::size_t counters() const;
  Findings describe(std::span<const CellCounter> changes, std::size_t rows) const;

 private:
  Layout input_;
  Layout output_;
  std::size_t widest_ = 0;
  std::vector<FittedStep> steps_;
  NewNames renamed_;
};

// Keeps those of a layout's columns that are in `needed`, which has them in the same order.
void keep_columns(Batch& rows, const Layout& layout, const Layout& needed);

// For rows that are neither sorted nor few enough to be held.
[[noreturn]] void fail_for_order(std::size_t memory);

}  // namespace tamis
