#include "tamis/steps/core/row_sample.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "tamis/base/random.h"
#include "tamis/table/levels.h"

namespace tamis {

RowSample::RowSample(const Training& training, std::vector<std::size_t> positions, std::size_t rows, std::uint64_t seed)
    : positions_(std::move(positions)),
      sampler_(training.counts, rows, seed),
      even_sampler_(std::array{training.rows()}, rows, seed),
      columns_(positions_.size()) {}

void RowSample::update(const Batch& batch) {
  const std::vector<std::uint32_t> rows = sampler_.choose(batch);
  append_rows(keys_, batch.keys, rows);
  if (!batch.blocks.empty()) append_rows(blocks_, batch.blocks, rows);
  if (!batch.target.empty()) append_rows(target_, batch.target, rows);
  if (!batch.weights.empty()) append_rows(weights_, batch.weights, rows);
  for (std::size_t j = 0; j < positions_.size(); ++j) {
    const Column& column = batch.columns[positions_[j]];
    if (const auto* levels = std::get_if<Levels>(&column)) {
      append_rows(columns_[j].texts, *levels, rows);
    } else if (const auto* times = std::get_if<Times>(&column)) {
      append_rows(columns_[j].ticks, times->ticks, rows);
      columns_[j].ticks_per_second = times->ticks_per_second;
    } else {
      if (columns_[j].numbers.empty()) columns_[j].numbers.reserve(rows.size());
      append_rows(columns_[j].numbers, to_reals(column), rows);
    }
  }
}

void RowSample::merge(const RowSample& later) {
  append_all(keys_, later.keys_);
  append_all(blocks_, later.blocks_);
  append_all(target_, later.target_);
  append_all(weights_, later.weights_);
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    append_all(columns_[j].numbers, later.columns_[j].numbers);
    append_all(columns_[j].texts, later.columns_[j].texts);
    append_all(columns_[j].ticks, later.columns_[j].ticks);
    columns_[j].ticks_per_second = std::max(columns_[j].ticks_per_second, later.columns_[j].ticks_per_second);
  }
}

Batch RowSample::release(const Layout& input, const Job& job) {
  std::vector<std::size_t> order(keys_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::size_t row) { return std::pair(keys_[row], target_.empty() ? 0 : target_[row]); });
  const auto ordered = [&]<class T>(std::vector<T>& given) {
    const std::vector<T> values = std::exchange(given, {});
    return Buffer<T>::generate(values.size(), [&](std::size_t row) { return values[order[row]]; });
  };
  Batch batch{.rows = order.size(),
              .columns = std::vector<Column>(columns_.size()),
              .target = ordered(target_),
              .keys = ordered(keys_),
              .weights = ordered(weights_),
              .blocks = ordered(blocks_)};
  job.sized_for(order.size() * columns_.size()).for_each(columns_.size(), [&](std::size_t j) {
    Cells cells = std::exchange(columns_[j], {});
    const Slot& slot = input[positions_[j]];
    if (slot.kind == Kind::number) {
      batch.columns[j] = ordered(cells.numbers);
    } else if (slot.kind == Kind::date) {
      batch.columns[j] = Times{ordered(cells.ticks), cells.ticks_per_second, slot.clock};
    } else {
      batch.columns[j] = to_levels(Texts::generate(order.size(), [&](std::size_t row) {
        return cells.texts[order[row]].empty() ? std::string_view() : cells.texts[order[row]];
      }));
    }
  });
  return batch;
}

Sampler even_sampler(const Setup& setup, std::size_t most, std::size_t cells, std::size_t fewest) {
  return {std::array{setup.training.rows()}, std::clamp(cells / setup.input.size(), fewest, most),
          mix(setup.training.seed, fewest)};
}

Sampler column_sampler(const Setup& setup, std::size_t most) {
  return even_sampler(setup, most, std::min<std::size_t>(1'000'000, setup.training.sample_memory / 200), 250);
}

Reals as_numbers(const Column& column) {
  const auto* times = std::get_if<Times>(&column);
  if (times == nullptr) return to_reals(column);
  return Reals::generate(times->ticks.size(), [&](std::size_t row) {
    return times->ticks[row] == kIntegerGap
               ? kGap
               : static_cast<double>(times->ticks[row]) / static_cast<double>(times->ticks_per_second);
  });
}

}  // namespace tamis
