// Applies a recipe to new rows. It never drops or reorders them, never learns, and needs no target.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tamis/base/memory.h"
#include "tamis/recipe/recipe.h"

namespace tamis {

struct ApplyOptions {
  bool with_target = true;  // Whether the target follows the prepared columns, if the rows have it.
  // For rows that are spelt otherwise than the training rows were.
  std::optional<char> decimal;
  DateOrder date_order = DateOrder::unknown;
  std::vector<std::string> missing;  // Each may be for one column, as age=99 is.
  bool stores_numbers = false;  // As a workbook does, so that they have decimal points whatever the training rows had.
  std::string zone;             // Where times without a zone lie, whatever the recipe says.
  // The zone of a Spark session. It serves where the recipe has none, and turns Spark's instants back into the times
  // that it read.
  std::string session_zone;
  std::vector<std::pair<std::string, std::string>> date_formats;
  std::optional<int> first_year;
  RowMode mode = RowMode::new_rows;  // Training rows must have their keys.
  bool may_lack_past = false;        // The rows may come without the target's past, as one part of a table does.
  bool has_history = false;          // So may these, and without any column of which only the past is read.
  bool keeps_sparse = false;         // Columns that a step made sparse stay so.
};

// Those that are among the options for typing a table.
ApplyOptions spelt_as(const TypingOptions& typing);

// What was odd about some rows.
struct Tally {
  std::size_t rows = 0;
  std::vector<CellCounter> counts;
  SpellingCheck spelling;

  void merge(const Tally& later);
};

// A recipe matched to the columns of some rows: exactly by name, or else ignoring case and outer spaces. Other columns
// are ignored, and a needed one that is absent is an error. The recipe must outlive it.
class Applier {
 public:
  Applier(const Recipe& recipe, std::span<const std::string> names, const ApplyOptions& options = {});

  const std::vector<std::string>& output_names() const { return output_names_; }
  // The position of each needed column, or 0 for one that only the history has.
  const std::vector<std::size_t>& positions() const { return positions_; }

  // The cells may be text, or typed already. Steps that read neighbours look no further than these rows.
  Batch apply(const Batch& rows, Tally& tally) const;
  // Its three parts: typing the needed columns; refusing rows that are in another spelling; and running the steps.
  Batch read(const Batch& rows, Tally& tally) const;
  void check_spelling(const Tally& tally) const;
  Batch finish(Batch batch, Tally& tally, const WindowCarries* carries = nullptr, const Job* job = nullptr) const;
  // The same for a whole table with a history, which another applier has read. Rows that are in both count once.
  Batch finish_after(Batch history, Batch batch, Tally& tally, const Job& job) const;
  // Refuses a whole table in which no row had the target's past that the recipe reads.
  void check_past(const Tally& tally) const;

  const Chain& chain() const { return recipe_->chain; }
  Findings describe(const Tally& tally) const;

 private:
  // Calls `run(batch, changes)` on the chain's input, and then adds any target.
  template <class Run>
  Batch finish_by(Batch batch, Tally& tally, const Run& run) const;
  [[noreturn]] void fail_for_past() const;

  const Recipe* recipe_;
  bool gives_target_ = false;
  bool reads_target_;
  bool may_lack_past_;
  RowMode mode_;
  bool keeps_sparse_;
  bool decimal_is_given_;
  bool order_is_given_;
  OwnGaps own_gaps_;
  std::vector<Field> fields_;                 // The needed ones, and then the target if it is to be given or read.
  std::vector<std::size_t> field_positions_;  // An indicator has that of the column whose marks it shows.
  std::vector<std::size_t> positions_;
  std::vector<std::size_t> absent_;                             // The fields that only the history has.
  std::vector<std::pair<std::size_t, const Field*>> unneeded_;  // Their positions, and their fields if they have any.
  std::vector<std::string> output_names_;
};

// Earlier rows, typed as the recipe's windows need them. It is an error if the recipe has none, or they do not fit.
Batch read_history(const Recipe& recipe, Source& source, ApplyOptions options, const Job& job,
                   std::size_t memory = kAnyMemory);

// Another source's rows, prepared. Its memory does not grow with their number, unless a step reads neighbours and they
// are not sorted by time: then they must fit `memory`, as they must if they have a history.
class AppliedSource final : public Source {
 public:
  AppliedSource(const Applier& applier, Source& source, const Job& job, std::size_t memory = kAnyMemory,
                std::optional<Batch> history = {});

  const std::vector<std::string>& names() const override { return applier_->output_names(); }
  void rewind() override;
  Piece next() override;
  double share_fetched() const override { return finished_ ? finished_->share_fetched() : source_->share_fetched(); }
  bool is_read() const override { return !finished_ && source_->is_read(); }
  Findings findings() const override;

 private:
  bool find_carries(const Job& job, std::size_t memory);
  void hold(const Job& job, std::size_t memory, std::optional<Batch> history);
  void check() const;
  void add_tally(const Tally& tally, std::int64_t part);

  Source* source_;
  const Applier* applier_;
  WindowCarries carries_;
  std::unique_ptr<Source> finished_;
  std::size_t fetched_ = 0;
  // Tallies are merged in the order of their batches, so that the examples are always the same.
  std::mutex mutex_;
  std::map<std::size_t, std::pair<Tally, std::int64_t>> waiting_;
  std::size_t merged_ = 0;
  std::optional<std::size_t> batches_;  // Known once the source has ended.
  Tally tally_;
  std::int64_t part_ = 0;  // The file whose spelling is in the tally.
};

}  // namespace tamis
