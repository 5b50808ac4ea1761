#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "tamis/io/workbook/sheet.h"

namespace tamis {

// A workbook of Excel 95 to 2003, from the bytes of its file. An `encoding` overrules Excel 95's code page.
std::unique_ptr<Workbook> open_xls(std::string_view file, const std::string& encoding);

}  // namespace tamis
