// A learner fits a step in passes over the training rows.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/base/memory.h"
#include "tamis/models/validation/sample.h"
#include "tamis/steps/core/options.h"
#include "tamis/steps/core/step.h"
#include "tamis/table/grouping.h"
#include "tamis/text/word_cache.h"

namespace tamis {

inline constexpr std::size_t kSampleCells = 8'000'000;

// What is known about the training rows before the first step.
struct Training {
  bool has_target = false;
  std::string target_name;
  std::size_t classes = 0;
  std::vector<std::string> class_names;
  std::vector<std::size_t> counts;                         // Rows in each class, or one count of all the rows.
  std::set<std::string> keep;                              // Features that no step may drop.
  std::set<std::string> typed;                             // Those whose kind the user gave.
  std::vector<std::string> names;                          // All the table's names, which made columns must avoid.
  std::map<std::string, std::vector<std::string>> orders;  // The levels of each ordered category.
  std::vector<std::size_t> gaps;                           // In each column, if no step has yet changed them.
  Pilots pilots;
  std::uint64_t seed = 0;
  bool blocks_are_periods = false;         // See `Batch::blocks`.
  bool rows_are_held = false;              // The table's own columns then cost nothing to keep.
  std::size_t quantile_capacity = 32'768;  // More may save a pass, and changes no result.

  std::size_t sample_cells = kSampleCells;
  std::size_t sample_memory = kAnyMemory;  // For one sample of the rows, and the models that are fitted to it.
  double text_bytes = 0;                   // The mean size of a row's free text.
  std::shared_ptr<WordCache> words;        // Null unless the rows are on this machine.

  std::size_t rows() const;
  // Tells a state of quantiles what to expect of a column.
  template <class State>
  void announce(State& quantiles, const Slot& slot) const {
    const auto pilot = pilots.find(slot.name);
    quantiles.expect(rows(), quantile_capacity, pilot == pilots.end() ? Reals() : pilot->second);
  }
  std::size_t folds() const { return blocks_are_periods ? kPeriods : kCrossFits; }
  // For a sample of `width` columns that may take a `share` of `sample_cells`.
  std::size_t sample_rows(std::size_t width, double share, std::size_t most) const;
  void serialise(Archive& archive) {
    archive(has_target, target_name, classes, class_names, counts, keep, typed, names, orders, seed, blocks_are_periods,
            quantile_capacity, sample_cells, sample_memory, text_bytes);
  }
};

// All that a learner is given. It outlives the learner.
struct Setup {
  Options options;
  Layout input;
  Training training;
  Job job;
  KeyColumns key_columns = find_key_columns(options, input);
  std::shared_ptr<GroupingCache> groupings = std::make_shared<GroupingCache>();
  std::shared_ptr<SampleCache> samples = std::make_shared<SampleCache>();
};

// A small state. Each pass copies it for every batch, updates the copies, merges them in the batches' order and calls
// `finish` on the result; so nothing that it learns depends on the number of threads, or beyond rounding on the
// batches.
class Learner {
 public:
  Learner() = default;
  Learner(const Learner&) = default;
  Learner& operator=(const Learner&) = delete;
  virtual ~Learner() = default;

  virtual std::unique_ptr<Learner> clone() const = 0;
  // False if the next call to `finish` needs no pass before it.
  virtual bool wants_rows() const = 0;
  virtual void update(const Batch& batch) = 0;
  // `later` is a copy from the start of this pass.
  virtual void merge(const Learner& later) = 0;
  // Writes the state, or reads it into a learner that was made from an equal Setup.
  virtual void serialise(Archive& archive) = 0;
  // The positions of its columns, if it learns of each by itself and changes no other.
  virtual std::optional<std::span<const std::size_t>> columns() const { return std::nullopt; }
  // Not null if it looks at no rows but those that this chooses. The others then need not pass the earlier steps.
  virtual const Sampler* sampler() const { return nullptr; }
  // Takes the state of a like learner whose input had more columns, if that one had all of its own.
  virtual bool adopt(Learner& /*other*/) { return false; }
  // Ends a pass. Returns the fitted step, or null if it needs another pass.
  virtual std::unique_ptr<Step> finish(Findings& findings) = 0;
};

// A base for a learner that needs only its setup.
template <class Derived>
class RowlessLearner : public Learner {
 public:
  std::unique_ptr<Learner> clone() const final { return std::make_unique<Derived>(static_cast<const Derived&>(*this)); }
  bool wants_rows() const final { return false; }
  void update(const Batch& /*batch*/) final {}
  void merge(const Learner& /*later*/) final {}
  void serialise(Archive& /*archive*/) final {}

 private:
  friend Derived;
  RowlessLearner() = default;
};

}  // namespace tamis
