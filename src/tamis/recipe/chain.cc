#include "tamis/recipe/chain.h"

#include <unordered_set>

#include <ranges>

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {

void Chain::append(FittedStep fitted) {
  output_ = fitted.step->bind(output_);
  std::unordered_set<std::string_view> names;
  for (const Slot& slot : output_) {
    if (!names.insert(slot.name).second) fail("it makes two columns named {}", in_quotes(slot.name));
  }
  steps_.push_back(std::move(fitted));
}

void Chain::prune() {
  std::set<std::string> needed;
  for (const Slot& slot : output_) slot.add_sources(needed);
  std::erase_if(input_, [&](const Slot& slot) { return !needed.contains(slot.source); });
  output_ = input_;
  for (FittedStep& fitted : std::exchange(steps_, {})) {
    if (fitted.step->restrict_to(output_)) append(std::move(fitted));
  }
}

void Chain::apply(Batch& batch, std::span<Oddities> changes) const {
  for (const FittedStep& fitted : steps_) {
    fitted.step->apply(batch, changes.first(fitted.step->counters()));
    changes = changes.subspan(fitted.step->counters());
  }
}

void Chain::apply(Batch& batch) const {
  std::vector<Oddities> changes(counters());
  apply(batch, changes);
}

void Chain::apply_to_training(Batch& batch, std::size_t first) const {
  for (const FittedStep& fitted : std::span(steps_).subspan(first)) {
    if (!fitted.step->why_rows_go().empty()) {
      std::vector<std::uint8_t> dropped(batch.rows);
      fitted.step->mark_rows(batch, dropped);
      std::vector<std::uint32_t> kept;
      for (std::uint32_t row = 0; row < batch.rows; ++row) {
        if (dropped[row] == 0) kept.push_back(row);
      }
      if (kept.size() < batch.rows) batch = take(batch, kept, Job(1));
    }
    std::vector<Oddities> changes(fitted.step->counters());
    fitted.step->apply(batch, changes);
  }
}

void Chain::invert(Batch& batch) const {
  for (const FittedStep& fitted : std::views::reverse(steps_))
    within("the step " + in_quotes(fitted.planned.name), [&] { fitted.step->invert(batch); });
}

bool Chain::reads_neighbours() const {
  return std::ranges::any_of(steps_, [](const FittedStep& fitted) { return fitted.step->reads_neighbours(); });
}

bool Chain::drops_rows() const {
  return std::ranges::any_of(steps_, [](const FittedStep& fitted) { return !fitted.step->why_rows_go().empty(); });
}

std::size_t Chain::counters() const {
  std::size_t count = 0;
  for (const FittedStep& fitted : steps_) count += fitted.step->counters();
  return count;
}

Findings Chain::describe(std::span<const Oddities> changes, std::size_t rows) const {
  Findings findings;
  for (const FittedStep& fitted : steps_) {
    fitted.step->describe(changes.first(fitted.step->counters()), rows, findings);
    changes = changes.subspan(fitted.step->counters());
  }
  return findings;
}

}  // namespace tamis
