#include "tamis/recipe/chain.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/expr/window_function.h"
#include "tamis/steps/core/drift.h"
#include "tamis/steps/core/step_type.h"
#include "tamis/steps/core/window.h"
#include "tamis/table/hashing.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

bool is_window(const FittedStep& fitted) { return fitted.step->window() != nullptr; }

const WindowCarry* carry_for(const Step& step, const WindowCarries* carries) {
  return carries != nullptr && step.window() != nullptr ? carries->at(&step).get() : nullptr;
}

void filter_rows(const RowFilter& filter, Batch& batch) {
  std::vector<std::uint8_t> dropped(batch.rows);
  filter.mark_rows(batch, dropped);
  std::vector<std::uint32_t> kept;
  for (std::uint32_t row = 0; row < batch.rows; ++row) {
    if (dropped[row] == 0) kept.push_back(row);
  }
  if (kept.size() < batch.rows) batch = take(batch, kept, Job(1));
}

void filter_and_apply(std::span<const FittedStep> steps, Batch& batch, RowMode mode, const WindowCarries* carries,
                      const Job* job = nullptr) {
  for (const FittedStep& fitted : steps) {
    const Step& step = *fitted.step;
    if (mode == RowMode::training && step.row_filter() != nullptr) filter_rows(*step.row_filter(), batch);
    std::vector<CellCounter> changes(step.counters());
    step.apply(batch, {mode, changes, carry_for(step, carries), job});
  }
}

// Whether there are more outputs than inputs, and each feature is among them.
bool only_widens(const Layout& input, const Layout& output) {
  Dictionary features;
  for (const Slot& slot : output) features.add(slot.feature);
  return output.size() > input.size() &&
         std::ranges::all_of(input, [&](const Slot& slot) { return features.find(slot.feature) != kLevelGap; });
}

void check_distinct(const Layout& layout) {
  Dictionary names(layout.size());
  for (std::int32_t count = 0; const Slot& slot : layout) {
    if (names.add(slot.name) != count++) fail("it makes two columns named {}", in_quotes(slot.name));
  }
}

}  // namespace

Json FittedStep::save() const {
  Json entry{{"step", planned.name}, {"options", to_json(planned.options)}};
  step->save(entry);
  return entry;
}

FittedStep FittedStep::load(const Json& entry) {
  JsonReader json(entry);
  const StepType& type = step_type(json.text("step"));
  FittedStep fitted{{type.name, values_from_json(json.any("options"))}};
  fitted.step = type.load(type.checked(fitted.planned.options), json);
  json.finish();
  return fitted;
}

void Chain::append(FittedStep fitted) {
  output_ = fitted.step->bind(output_);
  widest_ = std::max(widest_, output_.size());
  check_distinct(output_);
  steps_.push_back(std::move(fitted));
}

void Chain::prune() {
  const bool is_lone = steps_.size() == 1 && !drops_rows();
  if (is_lone && only_widens(input_, output_)) return;
  NameSet live;
  for (const Slot& slot : output_) live.insert(slot.name);
  std::vector<NameSet> live_after(steps_.size());
  for (std::size_t i = steps_.size(); i-- > 0;) live_after[i] = std::exchange(live, steps_[i].step->inputs_for(live));
  // A column of the table comes with the indicators of its marks.
  NameSet features;
  for (const Slot& slot : input_) {
    if (live.contains(slot.name)) features.insert(slot.feature);
  }
  const bool has_lost = std::erase_if(input_, [&](const Slot& slot) { return !features.contains(slot.feature); }) > 0;
  // One step's outputs are all live, so it has nothing to forget.
  if (!has_lost && is_lone && steps_[0].step->prune(input_, live_after[0])) return;
  const Layout whole = std::exchange(output_, input_);
  widest_ = input_.size();
  for (std::size_t i = 0; FittedStep& fitted : std::exchange(steps_, {})) {
    if (fitted.step->prune(output_, live_after[i++])) append(std::move(fitted));
  }
  if (!std::ranges::equal(whole, output_, {}, &Slot::name, &Slot::name))
    throw std::logic_error("pruning changed the outputs");
}

void Chain::rename(NewNames names) {
  renamed_ = std::move(names);
  for (Slot& slot : output_) {
    if (const auto found = renamed_.find(slot.name); found != renamed_.end()) slot.name = found->second;
  }
  check_distinct(output_);
}

Chain Chain::copy() const {
  Chain other(input_);
  for (const FittedStep& fitted : steps_) other.append(FittedStep::load(fitted.save()));
  other.rename(renamed_);
  Archive out;
  serialise_for_training(out);
  Archive in(out.bytes());
  other.serialise_for_training(in);
  return other;
}

void Chain::serialise_for_training(Archive& archive) const {
  for (const FittedStep& fitted : steps_) fitted.step->serialise_for_training(archive);
}

void Chain::apply(Batch& batch, RowMode mode, std::span<CellCounter> changes, const WindowCarries* carries,
                  const Job* job) const {
  for (const FittedStep& fitted : steps_) {
    const Step& step = *fitted.step;
    step.apply(batch, {mode, changes.first(step.counters()), carry_for(step, carries), job});
    changes = changes.subspan(step.counters());
  }
}

void Chain::apply_after(Batch history, Batch& batch, std::span<CellCounter> changes, const Job& job) const {
  auto windows = std::ranges::count_if(steps_, is_window);
  for (const FittedStep& fitted : steps_) {
    const Step& step = *fitted.step;
    const std::span<CellCounter> own = changes.first(step.counters());
    changes = changes.subspan(step.counters());
    std::vector<CellCounter> unused(own.size());
    if (!is_window(fitted)) {
      if (windows > 0) step.apply(history, {.changes = unused, .job = &job});
      step.apply(batch, {.changes = own, .job = &job});
      continue;
    }
    --windows;
    Batch whole = concatenate({Batch{.rows = history.rows, .columns = history.columns, .target = history.target},
                               Batch{.rows = batch.rows, .columns = batch.columns, .target = batch.target}},
                              job);
    // Only lags can tell their changes to the history from those to the rows.
    step.apply(whole,
               {.changes = step.window()->reads_target() ? own : unused, .job = &job, .uncounted_rows = history.rows});
    batch.columns = slice(whole, history.rows, batch.rows).columns;
    history.columns = slice(whole, 0, history.rows).columns;
  }
}

void Chain::apply(Batch& batch, RowMode mode, const Job* job) const {
  std::vector<CellCounter> changes(counters());
  apply(batch, mode, changes, nullptr, job);
  densify(batch.columns);
}

void Chain::apply_for_fitting(Batch& batch, std::size_t first, const WindowCarries* carries, const Job* job,
                              std::size_t end) const {
  filter_and_apply(std::span(steps_).first(std::min(end, steps_.size())).subspan(first), batch, RowMode::training,
                   carries, job);
}

void Chain::invert(Batch& batch) const {
  for (const FittedStep& fitted : std::views::reverse(steps_))
    within("the step " + in_quotes(fitted.planned.name), [&] { fitted.step->invert(batch); });
}

std::vector<Expr> Chain::lower() const {
  std::vector<Expr> columns = column_expressions(input_);
  for (const FittedStep& fitted : steps_)
    columns = within("the step " + in_quotes(fitted.planned.name), [&] { return fitted.step->lower(columns); });
  return columns;
}

NameSet Chain::read_in_own_row() const {
  NameSet names;
  std::vector<Expr> waiting = lower();
  for (std::set<Expr> met; !waiting.empty();) {
    const Expr node = std::move(waiting.back());
    waiting.pop_back();
    if (node == nullptr || !met.insert(node).second) continue;
    if (node->op == Op::column) names.insert(input_[std::get<std::size_t>(node->detail)].name);
    if (node->op == Op::window) {
      const WindowFunction& window = *std::get<std::shared_ptr<const WindowFunction>>(node->detail);
      waiting.insert(waiting.end(), {window.keys.time, window.keys.group, window.keys.time_of_day});
      if (std::holds_alternative<WindowFunction::Past>(window.reads)) continue;
    }
    waiting.insert(waiting.end(), node->operands.begin(), node->operands.end());
  }
  return names;
}

bool Chain::has_window() const { return std::ranges::any_of(steps_, is_window); }

bool Chain::reads_target() const {
  return std::ranges::any_of(
      steps_, [](const FittedStep& fitted) { return is_window(fitted) && fitted.step->window()->reads_target(); });
}

bool Chain::find_carry(std::size_t step, Source& source, RowMode mode, WindowCarries& carries, std::size_t memory,
                       const Job& job) const {
  struct Unsorted : std::exception {};
  const auto carry = std::make_shared<WindowCarry>();
  job.begin("Gathering what rows need of their neighbours", kScanProgress);
  const auto apply = [&](Batch batch) {
    filter_and_apply(std::span(steps_).first(step), batch, mode, &carries);
    return batch;
  };
  try {
    scan(source, job, apply, [&](const Batch& batch) {
      if (!steps_[step].step->window()->carry_over(batch, *carry)) throw Unsorted();
      if (carry->part_bytes > memory / 3)
        fail("the columns that its lags read, with their times and groups, do not fit in {} MB. Give more {}",
             grouped(memory >> 20U), hint("memory"));
      if (carry->bytes() > memory / 3)
        fail(
            "there are too many groups with gaps to follow within {} MB. Sort the rows by group and then by time, or "
            "give more {}",
            grouped(memory >> 20U), hint("memory"));
    });
  } catch (const Unsorted&) {
    return false;
  }
  steps_[step].step->window()->settle(*carry, job);
  carries[steps_[step].step.get()] = carry;
  return true;
}

Buffer<std::uint64_t> Chain::group_keys(Batch batch) const {
  const auto first = std::ranges::find_if(steps_, is_window);
  auto keys = Buffer<std::uint64_t>::generate(batch.rows, [](std::size_t) { return std::uint64_t{0}; });
  if (const auto group = first == steps_.end() ? std::nullopt : first->step->window()->group()) {
    filter_and_apply({steps_.begin(), first}, batch, RowMode::new_rows, nullptr);
    hash_cells(to_levels(batch.columns[*group]), {keys.writable(), keys.size()});
  }
  return keys;
}

bool Chain::drops_rows() const {
  return std::ranges::any_of(steps_, [](const FittedStep& fitted) { return fitted.step->row_filter() != nullptr; });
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
  NameSet warned;
  for (const Finding& finding : findings) {
    if (finding.topic == Topic::warning && finding.cause != kMoved) warned.insert(finding.column);
  }
  std::erase_if(findings,
                [&](const Finding& finding) { return finding.cause == kMoved && warned.contains(finding.column); });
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
