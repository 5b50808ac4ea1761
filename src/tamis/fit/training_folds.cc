#include "tamis/fit/training_folds.h"

#include "tamis/base/error.h"
#include "tamis/infer/names.h"
#include "tamis/table/hashing.h"

namespace tamis {

FoldRule::FoldRule(const TrainingRowBuilder& whole, std::span<const ColumnReading> table_readings)
    : builder{.schema = {.missing = whole.schema.missing},
              .keys_are_positions = whole.keys_are_positions,
              .period_starts = whole.period_starts} {
  for (std::size_t i = 0; i < whole.features.size(); ++i) {
    const Field& field = whole.schema.fields[whole.features[i]];
    if (!is_in_key(field) && i != whole.key_columns.time && i != whole.key_columns.group) continue;
    const std::size_t place = readings.size();
    if (i == whole.key_columns.time) builder.key_columns.time = place;
    if (i == whole.key_columns.group) builder.key_columns.group = place;
    if (i == whole.keying_text) builder.keying_text = place;
    builder.features.push_back(place);
    builder.schema.fields.push_back(field);
    readings.push_back(table_readings[whole.features[i]]);
  }
}

std::string save_cross_fit(const Chain& chain, FoldRule rule) {
  Archive means;
  chain.serialise_for_training(means);
  if (means.bytes().empty()) return {};
  Archive head;
  std::string version = TAMIS_VERSION;
  head(version, rule);
  return head.bytes() + means.bytes();
}

CrossFit::CrossFit(const Recipe& recipe, std::string_view saved, std::span<const std::string> names)
    : recipe_(std::make_shared<Recipe>(Recipe::from_json(recipe.to_json()))) {
  Archive archive(saved);
  std::string version;
  archive(version);
  if (version != TAMIS_VERSION)
    fail(
        "these are the training rows, and only Tamis {}, which fitted them, can cross-fit their target means. Fit "
        "again",
        version);
  archive(rule_);
  recipe_->chain.serialise_for_training(archive);
  for (ColumnReading& reading : rule_.readings) reading.position = find_column(reading.field.name, names);
}

void CrossFit::assign_folds(Batch& raw) const {
  if (rule_.needs_row_keys() && raw.keys.empty()) misuse("these rows need their keys");
  const Job job(1);
  std::vector<CellCounter> strays(rule_.readings.size());
  Batch typed = read_rows(raw, rule_.readings, OwnGaps(rule_.builder.schema.missing), strays);
  refine_rows(typed, rule_.builder.schema.fields, job);
  const Batch labelled = rule_.builder.with_labels(std::move(typed), job);
  std::tie(raw.keys, raw.blocks) = std::tie(labelled.keys, labelled.blocks);
}

void take_row_keys(Batch& raw, std::size_t width) {
  if (raw.columns.size() <= width) return;
  Buffer<std::uint64_t> keys = Buffer<std::uint64_t>::generate(raw.rows, [](std::size_t) { return std::uint64_t{0}; });
  hash_cells(raw.columns.back(), {keys.writable(), keys.size()});
  raw.keys = std::move(keys);
  raw.columns.pop_back();
}

}  // namespace tamis
