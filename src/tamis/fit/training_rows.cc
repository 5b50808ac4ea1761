#include "tamis/fit/training_rows.h"

#include <algorithm>

#include "tamis/base/random.h"
#include "tamis/fit/splits.h"
#include "tamis/infer/gaps.h"
#include "tamis/table/hashing.h"

namespace tamis {
namespace {

// pandas makes a gap of NA, and a row must have the same key whoever read it.
Column without_null_words(const Column& column) {
  const auto* levels = std::get_if<Levels>(&column);
  if (levels == nullptr || std::ranges::none_of(levels->names, is_null_word)) return column;
  const auto code_at = [&](std::size_t row) { return is_null_word((*levels)[row]) ? kLevelGap : levels->codes[row]; };
  return Levels{Buffer<std::int32_t>::generate(levels->codes.size(), code_at), levels->names};
}

Buffer<std::uint64_t> keys_of(const Batch& rows, const TrainingRowBuilder& builder, const Job& job) {
  constexpr std::size_t kBlock = 8192;
  constexpr std::size_t kLongText = 24;  // Bytes.
  if (builder.keys_are_positions && !rows.keys.empty()) return rows.keys;
  std::vector<Column> columns;
  if (!builder.keys_are_positions)
    std::ranges::transform(rows.columns, std::back_inserter(columns), without_null_words);
  Buffer<std::uint64_t> keys(rows.rows);
  job.for_each((rows.rows + kBlock - 1) / kBlock, [&](std::size_t block) {
    const std::span hashes(keys.writable() + block * kBlock, std::min(kBlock, rows.rows - block * kBlock));
    if (builder.keys_are_positions) {
      for (std::size_t row = rows.first_row + block * kBlock; std::uint64_t& hash : hashes) hash = mix(0, row++);
      return;
    }
    std::ranges::fill(hashes, 0);
    for (std::size_t i = 0; i < builder.features.size(); ++i) {
      if (is_in_key(builder.schema.fields[builder.features[i]])) hash_cells(columns[i], hashes, block * kBlock);
    }
    for (std::size_t i = 0; builder.keying_text && i < hashes.size(); ++i) {
      const std::string_view text = std::get<Levels>(rows.columns[*builder.keying_text])[block * kBlock + i];
      if (text.size() >= kLongText) hashes[i] = hash_text(text);
    }
  });
  return keys;
}

}  // namespace

bool is_in_key(const Field& field) {
  return field.kind != Kind::identifier && field.kind != Kind::other && !field.passed && field.indicates == Mark::none;
}

Layout TrainingRowBuilder::layout() const {
  Layout layout;
  layout.reserve(features.size());
  for (const std::size_t j : features) layout.push_back(slot_of(schema.fields[j]));
  return layout;
}

std::vector<std::string> TrainingRowBuilder::last_names() const {
  std::vector<std::string> names;
  if (weight_position) names.push_back(schema.fields[*weight_position].name);
  if (target) names.push_back(target->field.name);
  return names;
}

Batch TrainingRowBuilder::with_labels(Batch typed, const Job& job) const {
  std::vector<Column> columns = std::exchange(typed.columns, std::vector<Column>(features.size()));
  job.sized_for(typed.rows * features.size()).for_each(features.size(), [&](std::size_t i) {
    const Field& field = schema.fields[features[i]];
    Column column = std::move(columns[features[i]]);
    typed.columns[i] = field.kind == Kind::number && !field.passed ? to_reals(column) : std::move(column);
  });
  typed.keys = keys_of(typed, *this, job);
  if (weight_position) typed.weights = to_reals(columns[*weight_position]);
  if (!key_columns.time) {
    typed.blocks = blocks_of(typed, key_columns);
  } else {
    const auto* times = std::get_if<Times>(&typed.columns[*key_columns.time]);
    const Reals values = to_reals(times != nullptr ? times->ticks : typed.columns[*key_columns.time]);
    typed.blocks = Buffer<std::uint64_t>::generate(typed.rows, [&](std::size_t row) {
      return std::isnan(values[row]) ? kPeriods
                                     : static_cast<std::size_t>(std::ranges::upper_bound(period_starts, values[row]) -
                                                                period_starts.begin());
    });
  }
  if (target)
    typed.target = to_labels(
        *target, typed.columns.emplace_back(spell_classes(*target, std::move(columns[target_position]))), typed);
  return typed;
}

Batch TrainingRowBuilder::training_rows(Batch labelled, const Job& job) const {
  labelled.columns.resize(features.size());
  return keeps_unlabelled ? labelled : labelled_rows(std::move(labelled), job);
}

}  // namespace tamis
