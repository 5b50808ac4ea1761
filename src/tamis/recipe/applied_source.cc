#include "tamis/recipe/apply.h"

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/steps/core/window.h"

namespace tamis {
namespace {

// The file that some rows are from, in a table of several.
std::int64_t part_of(const Batch& rows) { return rows.rows > 0 && rows.parts ? rows.position(0) / kLinesInPart : 0; }

}  // namespace

AppliedSource::AppliedSource(const Applier& applier, Source& source, const Job& job, std::size_t memory,
                             std::optional<Batch> history)
    : source_(&source), applier_(&applier) {
  if (history || (applier.chain().has_window() && !(source.is_read() && find_carries(job, memory))))
    hold(job, memory, std::move(history));
}

void AppliedSource::check() const {
  applier_->check_spelling(tally_);
  applier_->check_past(tally_);
}

bool AppliedSource::find_carries(const Job& job, std::size_t memory) {
  const Chain& chain = applier_->chain();
  MappedSource typed(*source_, {}, [&](const Batch& rows) {
    Tally unused;
    Batch batch = applier_->read(rows, unused);
    batch.columns.resize(chain.input().size());
    return batch;
  });
  for (std::size_t i = 0; i < chain.steps().size(); ++i) {
    if (chain.steps()[i].step->window() != nullptr &&
        !chain.find_carry(i, typed, RowMode::new_rows, carries_, memory, job))
      return false;
  }
  return true;
}

void AppliedSource::hold(const Job& job, std::size_t memory, std::optional<Batch> history) {
  const std::vector<std::string>& names = applier_->output_names();
  std::vector<Batch> parts;
  std::size_t bytes = 0;
  job.begin("Reading", kScanProgress);
  const auto read = [&](const Batch& rows) {
    std::pair<Batch, Tally> result;
    result.first = applier_->read(rows, result.second);
    return result;
  };
  scan(*source_, job, read, [&](std::pair<Batch, Tally> result) {
    bytes += std::max(bytes_in(result.first), result.first.rows * names.size() * sizeof(double));
    if (bytes > holdable(memory) && history)
      fail("rows that have a history must fit in {} MB. Put them in one file with it, or give more {}",
           grouped(memory >> 20U), hint("memory"));
    if (bytes > holdable(memory)) fail_for_order(memory);
    add_tally(result.second, part_of(result.first));
    parts.push_back(std::move(result.first));
  });
  applier_->check_spelling(tally_);
  if (parts.empty()) return;
  Batch whole = concatenate(std::move(parts), job);
  whole = history ? applier_->finish_after(std::move(*history), std::move(whole), tally_, job)
                  : applier_->finish(std::move(whole), tally_, nullptr, &job);
  applier_->check_past(tally_);
  finished_ = std::make_unique<MemorySource>(names, std::move(whole), batch_rows_for(names.size()));
}

// Each file is judged by itself.
void AppliedSource::add_tally(const Tally& tally, std::int64_t part) {
  if (part > part_) {
    applier_->check_spelling(tally_);
    tally_.spelling = {};
    part_ = part;
  }
  tally_.merge(tally);
}

void AppliedSource::rewind() {
  if (finished_) {
    finished_->rewind();
    return;
  }
  source_->rewind();
  fetched_ = merged_ = 0;
  waiting_.clear();
  batches_.reset();
  tally_ = {};
  part_ = 0;
}

Source::Piece AppliedSource::next() {
  if (finished_) return finished_->next();
  Piece piece = source_->next();
  // The spelling is judged when the source has ended and its last batch is in, whichever comes later.
  if (!piece) {
    const std::scoped_lock lock(mutex_);
    batches_ = fetched_;
    if (merged_ == batches_) check();
    return {};
  }
  return [this, piece = std::move(piece), number = fetched_++] {
    Tally tally;
    Batch batch = applier_->read(piece(), tally);
    batch.number = number;
    batch = applier_->finish(std::move(batch), tally, &carries_);
    const std::scoped_lock lock(mutex_);
    waiting_[number] = {std::move(tally), part_of(batch)};
    for (; waiting_.contains(merged_); ++merged_) {
      const auto [next, part] = std::move(waiting_.extract(merged_).mapped());
      add_tally(next, part);
    }
    if (merged_ == batches_) check();
    return batch;
  };
}

Findings AppliedSource::findings() const {
  Findings findings = source_->findings();
  std::ranges::move(applier_->describe(tally_), std::back_inserter(findings));
  return findings;
}

}  // namespace tamis
