// The file and the target of a command that measures columns.
#pragma once

#include "input.h"
#include "tamis/evaluate/table_dataset.h"

namespace tamis::cli {

struct LabelledInput {
  Input input;

  // Those two, the command's own arguments, and the task and the seed.
  std::vector<ArgumentGroup> groups(std::string title, std::vector<Argument> own) {
    own.insert(own.begin(), {input.file(), input.flag("target", "-t")});
    own.insert(own.end(), {input.flag("task"), input.flag("keep_codes"), input.flag("seed")});
    return {{std::move(title), std::move(own)}, input.flags()};
  }

  const Settings& settings(bool needs_target = true) const {
    if (needs_target && !input.settings().target) misuse("--target is needed");
    return input.settings();
  }

  TableDataset read(Session& session, GapRows gap_rows = GapRows::drop) const {
    const Settings& all = settings();
    return input.blame([&] { return read_dataset(*input.open(session, gap_rows), all, session.job()); });
  }
};

}  // namespace tamis::cli
