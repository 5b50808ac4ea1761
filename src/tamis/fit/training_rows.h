// How a typed table's rows become training rows. It is decided from the table's statistics, and then serves each batch
// by itself, on any machine.
#pragma once

#include <optional>
#include <vector>

#include "tamis/infer/table.h"
#include "tamis/recipe/recipe.h"

namespace tamis {

struct TrainingRowBuilder {
  Schema schema;                      // Of the table, with its target and the columns that were dropped by request.
  std::vector<std::size_t> features;  // Positions in it.
  std::optional<Target> target;
  std::size_t target_position = 0;
  std::optional<std::size_t> weight_position;
  KeyColumns key_columns;  // Among the features.
  // A key is a hash of a row's features, identifiers aside, so that copies of a row stay together and cannot vouch for
  // each other. But where the features have so few values that different rows are often equal by chance, equal rows are
  // separate cases, and the key is a hash of the row's position. Rows that have no order may bring their own keys.
  bool keys_are_positions = true;
  // A column of free text. Rows that share a long text are treated as copies, and share a key.
  std::optional<std::size_t> keying_text;
  bool keeps_unlabelled = false;      // Windows need them as neighbours. They go after the last step.
  std::vector<double> period_starts;  // Of each period but the first.

  Layout layout() const;
  // Those that follow the prepared columns of training rows: of any weights, and then of any target.
  std::vector<std::string> last_names() const;
  // The features and then the target as it was read; with labels, keys and blocks. Rows without a target stay.
  Batch with_labels(Batch typed, const Job& job) const;
  // Labelled rows as the first step takes them.
  Batch training_rows(Batch labelled, const Job& job) const;

  void serialise(Archive& archive) {
    archive(schema, features, target, target_position, weight_position, key_columns, keys_are_positions, keying_text,
            keeps_unlabelled, period_starts);
  }
};

bool is_in_key(const Field& field);

}  // namespace tamis
