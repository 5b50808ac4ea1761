// Fitted steps in order.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tamis/recipe/plan.h"
#include "tamis/steps/core/step.h"
#include "tamis/table/source.h"

namespace tamis {

struct FittedStep {
  PlanStep planned;
  std::unique_ptr<Step> step;
};

// For each step that reads neighbours.
using WindowCarries = std::map<const Step*, WindowCarry>;

using NewNames = std::map<std::string, std::string>;

enum class Rows : std::uint8_t { training, new_ones };

class Chain {
 public:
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
  // Forgets the input columns from which no output comes, and all that was learned about them.
  void prune();
  // Gives some of the outputs other names. No step may be appended or pruned after it.
  void rename(NewNames names);
  const NewNames& renamed() const { return renamed_; }

  // `changes` has `counters()` entries.
  void apply(Batch& batch, std::span<CellCounter> changes, const WindowCarries* carries = nullptr) const;
  void apply(Batch& batch) const;
  // The same for training rows, which steps may drop. The rows have passed the steps before `first`.
  void apply_to_training(Batch& batch, std::size_t first = 0, const WindowCarries* carries = nullptr) const;
  void invert(Batch& batch) const;
  // If so, a batch must be the whole table, or else each such step must be stitched.
  bool reads_neighbours() const;
  // One pass over numbered batches of the chain's input. Returns false if they are not in order of time.
  bool stitch(std::size_t step, Source& source, Rows rows, WindowCarries& carries, std::size_t memory,
              const Job& job) const;
  // For rows of its input, a hash of the group in which the first such step will find each.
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
