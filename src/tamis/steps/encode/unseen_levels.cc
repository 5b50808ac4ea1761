#include "tamis/steps/encode/unseen_levels.h"

#include "tamis/base/words.h"
#include "tamis/infer/personal.h"

namespace tamis {

GapWords gap_words_of(const Options& options) {
  return options.text("gap_words") == "null" ? GapWords::null : GapWords::all;
}

DriftBaseline usual_unseen(const LevelCounts& counts) {
  std::size_t rows = 0;
  std::size_t alone = 0;
  for (const auto& [level, count] : counts) {
    rows += count;
    alone += count == 1 ? 1 : 0;
  }
  return {alone, rows};
}

void describe_unseen(const CellCounter& unseen, std::size_t rows, DriftBaseline usual, Findings& findings) {
  const std::string examples = listed(unseen.examples, CellCounter::kExamples);
  usual.describe({Topic::unseen, "", unseen.count,
                  fmt::format("{} a level that the recipe does not know ({})",
                              counted(unseen.count, "cell has", "cells have"), examples)},
                 rows, "have an unseen level", findings);
}

bool may_be_saved(std::string_view level, const Options& options) {
  return !is_personal(level) || (options.text("method") != "auto" && options.text("method") != "category");
}

}  // namespace tamis
