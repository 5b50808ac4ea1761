#pragma once

#include <memory>

#include "tamis/io/bytes.h"
#include "tamis/io/read.h"

namespace tamis {

struct CsvOrigin {
  bool is_sheet = false;
  Findings findings;
};

// Every cell comes as text.
std::unique_ptr<Source> open_csv(TextFile file, const ReadOptions& options, CsvOrigin origin);

}  // namespace tamis
