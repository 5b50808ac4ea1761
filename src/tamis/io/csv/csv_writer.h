// Rows as lines of CSV. Numbers get the shortest digits that read back to the same bits.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "tamis/table/batch.h"

namespace tamis {

// Appends `text`, in quotes if it needs them.
void append_quoted(std::string_view text, char separator, std::string& out);

std::string csv_header(std::span<const std::string> names, char separator);
std::string csv_rows(const Batch& batch, char separator);

}  // namespace tamis
