#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tamis/base/findings.h"
#include "tamis/base/job.h"
#include "tamis/table/batch.h"

namespace tamis {

// What the layout of a source says about its cells.
struct Dialect {
  std::string format;                // For people: "text separated by tabs".
  bool typed_by_hand = false;        // A text file or a sheet, which may end in a row of totals.
  bool semicolons = false;           // As where the decimal mark is a comma.
  bool decimal_points = false;       // Its numbers were written by a program, with points.
  std::vector<std::size_t> unnamed;  // Columns whose names were made up. They go if they are empty.
};

// Gives the rows of a table in batches, as often as it is asked. Every pass gives the same batches in the same order,
// whatever the number of threads.
class Source {
 public:
  // A batch that has been fetched but not decoded. It may be called on any thread, once.
  using Piece = std::function<Batch()>;

  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  // Distinct names, one for each column of a batch.
  virtual const std::vector<std::string>& names() const = 0;
  virtual void rewind() = 0;
  // The next piece, or an empty function after the last.
  virtual Piece next() = 0;
  // The share of the pass that has been fetched, from 0 to 1.
  virtual double share_fetched() const = 0;
  // Whether a pass reads a file.
  virtual bool is_read() const { return true; }
  virtual Dialect dialect() const { return {}; }
  // What the source had to make of its file. It is complete after one pass.
  virtual Findings findings() const { return {}; }
};

// Rows in a batch of `width` columns that stays in the processor's cache.
constexpr std::size_t batch_rows_for(std::size_t width) {
  return std::clamp<std::size_t>(200'000 / (width + 1), 64, 16'384);
}

// A table in memory as a source.
class MemorySource final : public Source {
 public:
  static constexpr std::size_t kBatchRows = 16'384;

  MemorySource(std::vector<std::string> names, Batch table, std::size_t batch_rows = kBatchRows)
      : names_(std::move(names)), table_(std::move(table)), batch_rows_(batch_rows) {}

  const std::vector<std::string>& names() const override { return names_; }
  void rewind() override { fetched_ = 0; }
  Piece next() override;
  double share_fetched() const override;
  bool is_read() const override { return false; }

 private:
  std::vector<std::string> names_;
  Batch table_;
  std::size_t batch_rows_;
  std::size_t fetched_ = 0;
};

// Another source's batches, numbered and then changed by a function that any number of threads may call.
class MappedSource final : public Source {
 public:
  MappedSource(Source& source, std::vector<std::string> names, std::function<Batch(Batch)> change)
      : source_(&source), names_(std::move(names)), change_(std::move(change)) {}

  const std::vector<std::string>& names() const override { return names_; }
  void rewind() override;
  Piece next() override;
  double share_fetched() const override { return source_->share_fetched(); }
  bool is_read() const override { return source_->is_read(); }

 private:
  Source* source_;
  std::vector<std::string> names_;
  std::function<Batch(Batch)> change_;
  std::size_t fetched_ = 0;
};

// Another source's batches, cut into slices of at most `most_rows`. Cutting a batch means decoding it on the thread
// that fetches, so if the first batch is small enough, all pass as they are.
class SlicedSource final : public Source {
 public:
  SlicedSource(Source& source, std::size_t most_rows) : source_(&source), most_rows_(most_rows) {}

  const std::vector<std::string>& names() const override { return source_->names(); }
  void rewind() override;
  Piece next() override;
  double share_fetched() const override { return source_->share_fetched(); }
  bool is_read() const override { return source_->is_read(); }
  Dialect dialect() const override { return source_->dialect(); }
  Findings findings() const override { return source_->findings(); }

 private:
  Source* source_;
  std::size_t most_rows_;
  std::optional<bool> cuts_;
  std::shared_ptr<const Batch> batch_;
  std::size_t offset_ = 0;
};

// All of a source's rows as one batch. Without rows it has no columns either.
Batch gather(Source& source, const Job& job);

// A source's rows in memory, with its columns of reals side by side in one block.
struct Collected {
  std::size_t rows = 0;
  Reals block;
  std::vector<std::size_t> reals;  // The positions of those columns.
  std::vector<std::pair<std::size_t, Column>> others;
};

// The source has `rows` rows, and its batches know their `first_row`. `is_real` says which columns always hold reals.
Collected collect(Source& source, std::size_t rows, const std::vector<bool>& is_real, const Job& job);

// The total for `Job::begin` before a `scan`, which advances the job by this much.
inline constexpr std::size_t kScanProgress = 1000;

// One pass: `work(batch)` runs for several batches at once, and `use` gets its results one at a time, in order.
template <class Work, class Use>
void scan(Source& source, const Job& job, const Work& work, const Use& use) {
  source.rewind();
  if (source.is_read()) job.begin_pass();
  std::size_t shown = 0;
  job.stream([&]() -> Job::Task {
    Source::Piece piece = source.next();
    if (!piece) return {};
    const double share = source.share_fetched();
    const auto fetched = std::max(shown, static_cast<std::size_t>(share * kScanProgress));
    job.advance(fetched - std::exchange(shown, fetched));
    return [&, share, piece = std::move(piece)] {
      Batch batch = piece();
      batch.share_fetched = share;
      job.add_rows(batch.rows);
      auto result = std::make_shared<decltype(work(piece()))>(work(std::move(batch)));
      return [&use, result] { use(std::move(*result)); };
    };
  });
}

}  // namespace tamis
