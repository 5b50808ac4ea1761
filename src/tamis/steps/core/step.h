// The step contract. A Learner fits in passes over the training rows, and gives a Step, which only applies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/base/archive.h"
#include "tamis/base/findings.h"
#include "tamis/base/job.h"
#include "tamis/base/json.h"
#include "tamis/base/memory.h"
#include "tamis/infer/convert.h"
#include "tamis/infer/names.h"
#include "tamis/stats/timeline.h"
#include "tamis/steps/core/options.h"
#include "tamis/table/batch.h"
#include "tamis/table/schema.h"

namespace tamis {

enum class Role : std::uint8_t {
  measure,    // A column of the table, or a number that stands for one.
  part,       // A number that accompanies one, such as a date's month.
  indicator,  // 0 or 1.
  term,       // The weight of a word, which is mostly 0.
  passed,     // Copied as it was read. No step changes it.
};

// One column between steps. Numbers are reals, dates times, and categories levels.
struct Slot {
  std::string name;
  Kind kind = Kind::number;
  std::string source;  // The column of the table that it comes from, or its own name if it merges several.
  Role role = Role::measure;
  Clock clock = Clock::date;
  std::shared_ptr<const std::set<std::string>> others;  // Any other columns of the table that it needs.

  // A column of numbers that is made from this one.
  Slot made(std::string made_name, Role made_role) const {
    return {std::move(made_name), Kind::number, source, made_role, Clock::date, others};
  }

  bool is_sparse() const { return role == Role::indicator || role == Role::term; }

  void add_sources(std::set<std::string>& sources) const {
    sources.insert(source);
    if (others) sources.insert(others->begin(), others->end());
  }
};

using Layout = std::vector<Slot>;

std::vector<std::string> names_of(const Layout& layout);

// What a step that reads neighbours must know of the other batches, to be applied to one of them.
struct WindowCarry {
  std::map<std::string, GapRuns> columns;
  std::vector<std::size_t> first_rows = {0};  // Of each batch, as it reaches the step.
};

// A fitted step. After `bind` it does not change, and any number of threads may apply it.
class Step {
 public:
  Step() = default;
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step() = default;

  // Finds its columns in `input`, and returns the layout after the step. A column that is absent, or of the wrong kind,
  // is an error.
  virtual Layout bind(const Layout& input) = 0;
  // Forgets what it learned about columns that are no longer in `input`. Returns false if that leaves it nothing to do.
  virtual bool restrict_to(const Layout& input) = 0;

  // The result for a row depends on that row alone, unless the step reads its neighbours: then the batch must be the
  // whole table. `changes` holds `counters()` counts of the cells that it changes.
  virtual void apply(Batch& batch, std::span<CellCounter> changes) const = 0;
  virtual std::size_t counters() const { return 0; }
  virtual bool reads_neighbours() const { return false; }
  // The position of the column within whose groups it reads them.
  virtual std::optional<std::size_t> group() const { return std::nullopt; }
  // Such a step can also take batches, once it has been given each in turn. False means that they are not in order of
  // time.
  virtual bool stitch(const Batch& /*batch*/, WindowCarry& /*carry*/) const { return true; }
  virtual void apply_stitched(Batch& batch, std::span<CellCounter> changes, const WindowCarry& /*carry*/) const {
    apply(batch, changes);
  }
  // What those counts, summed over some new rows, say about them.
  virtual void describe(std::span<const CellCounter> /*changes*/, std::size_t /*rows*/, Findings& /*findings*/) const {}

  // A step that drops training rows ends the phrase "12 rows …", and marks them before it is applied.
  virtual std::string why_rows_go() const { return {}; }
  virtual void mark_rows(const Batch& /*batch*/, std::span<std::uint8_t> /*dropped*/) const {}

  // From its output back to its input. It is an error if the step has no inverse.
  virtual void invert(Batch& batch) const = 0;

  // Adds everything that it learned to a JSON object.
  virtual void save(Json& entry) const = 0;
  // What it holds for training rows alone, which is not saved.
  virtual void serialise_for_training(Archive& /*archive*/) {}
};

inline constexpr std::size_t kSampleCells = 8'000'000;

// What is known about the training rows before the first step.
struct Training {
  bool has_target = false;
  std::size_t classes = 0;
  std::vector<std::string> class_names;
  std::vector<std::size_t> counts;                         // Rows in each class, or one count of all the rows.
  std::set<std::string> keep;                              // Source columns that no step may drop.
  std::vector<std::string> names;                          // All the table's names, which made columns must avoid.
  std::map<std::string, std::vector<std::string>> orders;  // The levels of each ordered category.
  std::uint64_t seed = 0;
  bool blocks_are_periods = false;         // See `Batch::blocks`.
  std::size_t quantile_capacity = 32'768;  // More may save a pass, and changes no result.

  std::size_t sample_cells = kSampleCells;
  std::size_t sample_memory = kAnyMemory;  // For one sample of the rows, and the models that are fitted to it.
  double text_bytes = 0;                   // The mean size of a row's free text.

  std::size_t rows() const;
  // For a sample of `width` columns that may take a `share` of `sample_cells`.
  std::size_t sample_rows(std::size_t width, double share, std::size_t most) const;
  void serialise(Archive& archive) {
    archive(has_target, classes, class_names, counts, keep, names, orders, seed, blocks_are_periods, quantile_capacity,
            sample_cells, sample_memory, text_bytes);
  }
};

// The positions of the columns that a step's options `time`, `group` and `time_of_day` name.
struct KeyColumns {
  std::optional<std::size_t> time;
  std::optional<std::size_t> group;
  std::optional<std::size_t> time_of_day;
};

KeyColumns find_key_columns(const std::optional<std::string>& time, const std::optional<std::string>& group,
                            const Layout& layout);
KeyColumns find_key_columns(const Options& options, const Layout& layout);

// All that a learner is given. It outlives the learner.
struct Setup {
  Options options;
  Layout input;
  Training training;
  Job job;
  KeyColumns key_columns = find_key_columns(options, input);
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
  // Takes the state of a like learner whose input had more columns, if that one had all of its own.
  virtual bool adopt(Learner& /*other*/) { return false; }
  // Ends a pass. Returns the fitted step, or null if it needs another pass.
  virtual std::unique_ptr<Step> finish(Findings& findings) = 0;
};

struct StepType {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::unique_ptr<Learner> (*learn)(const Setup& setup);
  // Reads what `Step::save` wrote.
  std::unique_ptr<Step> (*load)(const Options& options, JsonReader& entry);
  // Fails if options that are each valid do not go together. May be null.
  void (*check)(const Options& options) = nullptr;
  bool only_removes = false;  // It changes no cell.

  Options checked(const Values& given) const;
};

// The table of all steps.
const std::vector<StepType>& step_types();

// An unknown name is an error that gives the nearest one.
const StepType& step_type(std::string_view name);

}  // namespace tamis
