#include "tamis/recipe/chain.h"

#include <unordered_set>

#include <ranges>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

void apply_step(const Step& step, Batch& batch, std::span<CellCounter> changes, const WindowCarries* carries) {
  carries != nullptr&& step.reads_neighbours() ? step.apply_stitched(batch, changes, carries->at(&step))
                                               : step.apply(batch, changes);
}

void apply_steps(std::span<const FittedStep> steps, Batch& batch, Rows rows, const WindowCarries* carries) {
  for (const FittedStep& fitted : steps) {
    if (rows == Rows::training && !fitted.step->why_rows_go().empty()) {
      std::vector<std::uint8_t> dropped(batch.rows);
      fitted.step->mark_rows(batch, dropped);
      std::vector<std::uint32_t> kept;
      for (std::uint32_t row = 0; row < batch.rows; ++row) {
        if (dropped[row] == 0) kept.push_back(row);
      }
      if (kept.size() < batch.rows) batch = take(batch, kept, Job(1));
    }
    std::vector<CellCounter> changes(fitted.step->counters());
    apply_step(*fitted.step, batch, changes, carries);
  }
}

void check_distinct(const Layout& layout) {
  std::unordered_set<std::string_view> names;
  for (const Slot& slot : layout) {
    if (!names.insert(slot.name).second) fail("it makes two columns named {}", in_quotes(slot.name));
  }
}

}  // namespace

void Chain::append(FittedStep fitted) {
  output_ = fitted.step->bind(output_);
  widest_ = std::max(widest_, output_.size());
  check_distinct(output_);
  steps_.push_back(std::move(fitted));
}

void Chain::prune() {
  std::set<std::string> needed;
  for (const Slot& slot : output_) slot.add_sources(needed);
  std::erase_if(input_, [&](const Slot& slot) { return !needed.contains(slot.source); });
  output_ = input_;
  widest_ = input_.size();
  for (FittedStep& fitted : std::exchange(steps_, {})) {
    if (fitted.step->restrict_to(output_)) append(std::move(fitted));
  }
}

void Chain::rename(NewNames names) {
  renamed_ = std::move(names);
  for (Slot& slot : output_) {
    if (const auto found = renamed_.find(slot.name); found != renamed_.end()) slot.name = found->second;
  }
  check_distinct(output_);
}

void Chain::apply(Batch& batch, std::span<CellCounter> changes, const WindowCarries* carries) const {
  for (const FittedStep& fitted : steps_) {
    apply_step(*fitted.step, batch, changes.first(fitted.step->counters()), carries);
    changes = changes.subspan(fitted.step->counters());
  }
}

void Chain::apply(Batch& batch) const {
  std::vector<CellCounter> changes(counters());
  apply(batch, changes);
}

void Chain::apply_to_training(Batch& batch, std::size_t first, const WindowCarries* carries) const {
  apply_steps(std::span(steps_).subspan(first), batch, Rows::training, carries);
}

bool Chain::stitch(std::size_t step, Source& source, Rows rows, WindowCarries& carries, std::size_t memory,
                   const Job& job) const {
  struct Unsorted : std::exception {};
  WindowCarry carry;
  job.begin("Following gaps across batches", kScanProgress);
  const auto apply = [&](Batch batch) {
    apply_steps(std::span(steps_).first(step), batch, rows, &carries);
    return batch;
  };
  try {
    scan(source, job, apply, [&](const Batch& batch) {
      if (!steps_[step].step->stitch(batch, carry)) throw Unsorted();
      std::size_t bytes = 0;
      for (const auto& entry : carry.columns) bytes += entry.second.bytes();
      if (bytes > memory / 3)
        fail(
            "there are too many groups with gaps to follow within {} MB. Sort the rows by group and then by time, or "
            "give more {}",
            grouped(memory >> 20U), hint("memory"));
    });
  } catch (const Unsorted&) {
    return false;
  }
  carries[steps_[step].step.get()] = std::move(carry);
  return true;
}

void Chain::invert(Batch& batch) const {
  for (const FittedStep& fitted : std::views::reverse(steps_))
    within("the step " + in_quotes(fitted.planned.name), [&] { fitted.step->invert(batch); });
}

bool Chain::reads_neighbours() const {
  return std::ranges::any_of(steps_, [](const FittedStep& fitted) { return fitted.step->reads_neighbours(); });
}

Buffer<std::uint64_t> Chain::group_keys(Batch batch) const {
  const auto first = std::ranges::find_if(steps_, &Step::reads_neighbours, &FittedStep::step);
  auto keys = Buffer<std::uint64_t>::generate(batch.rows, [](std::size_t) { return std::uint64_t{0}; });
  if (const auto group = first == steps_.end() ? std::nullopt : first->step->group()) {
    apply_steps({steps_.begin(), first}, batch, Rows::new_ones, nullptr);
    hash_cells(to_levels(batch.columns[*group]), {keys.writable(), keys.size()});
  }
  return keys;
}

bool Chain::drops_rows() const {
  return std::ranges::any_of(steps_, [](const FittedStep& fitted) { return !fitted.step->why_rows_go().empty(); });
}

std::size_t Chain::counters() const {
  std::size_t count = 0;
  for (const FittedStep& fitted : steps_) count += fitted.step->counters();
  return count;
}

Findings Chain::describe(std::span<const CellCounter> changes, std::size_t rows) const {
  Findings findings;
  for (const FittedStep& fitted : steps_) {
    fitted.step->describe(changes.first(fitted.step->counters()), rows, findings);
    changes = changes.subspan(fitted.step->counters());
  }
  return findings;
}

void keep_columns(Batch& rows, const Layout& layout, const Layout& needed) {
  std::vector<Column> columns;
  for (std::size_t j = 0; j < layout.size() && columns.size() < needed.size(); ++j) {
    if (layout[j].name == needed[columns.size()].name) columns.push_back(std::move(rows.columns[j]));
  }
  rows.columns = std::move(columns);
}

void fail_for_order(std::size_t memory) {
  fail(
      "the rows are not sorted by time, and do not fit in {} MB. To fill gaps from neighbours, sort them or give more "
      "{}",
      grouped(memory >> 20U), hint("memory"));
}

}  // namespace tamis
