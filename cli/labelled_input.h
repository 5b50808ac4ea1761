// The file and the target of a command that measures columns.
#pragma once

#include "input.h"
#include "tamis/evaluate/table_dataset.h"

namespace tamis::cli {

struct LabelledInput {
  Input input;
  Settings settings;

  // Those two, the command's own arguments, and the task and the seed.
  std::vector<ArgumentGroup> groups(std::string title, std::vector<Argument> own) {
    own.insert(own.begin(), {input.file(), {"-t,--target", "COL", &settings.target, "The column to predict."}});
    own.push_back({"--task", "TASK", &settings.task, "regression or classification, if the target's values mislead."});
    own.push_back({"--keep-codes", "", &settings.keep_codes, "Take values such as -999 for numbers, not gaps."});
    own.push_back({"--seed", "N", &settings.seed, "The seed of everything random. Default: 0."});
    return {{std::move(title), std::move(own)}, input.flags()};
  }

  std::uint64_t seed() const { return settings.seed.value_or(0); }

  Settings all_settings(bool needs_target = true) const {
    if (needs_target && !settings.target) misuse("--target is needed");
    Settings all = settings;
    all.typing = input.words();
    return all;
  }

  Study read(Session& session, GapRows gap_rows = GapRows::drop) const {
    const Settings all = all_settings();
    return input.blame([&] { return study_table(*input.open(session, gap_rows), all, session.job()); });
  }
};

}  // namespace tamis::cli
