#pragma once

#include <filesystem>
#include <memory>

#include "tamis/io/bytes.h"

namespace tamis {

struct ZippedTable {
  std::filesystem::path name;  // In the archive.
  TemporaryFile file;
};

// Unpacks the one table of a zip archive. Notes such as a README may lie beside it.
ZippedTable unzip_table(const std::filesystem::path& path);

}  // namespace tamis
