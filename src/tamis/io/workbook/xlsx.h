#pragma once

#include <filesystem>
#include <memory>

#include "tamis/io/workbook/sheet.h"

namespace tamis {

// A workbook in Office Open XML (ECMA-376), transitional or strict.
std::unique_ptr<Workbook> open_xlsx(const std::filesystem::path& path);

}  // namespace tamis
