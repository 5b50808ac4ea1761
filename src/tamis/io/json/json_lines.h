#pragma once

#include <memory>

#include "tamis/io/bytes.h"
#include "tamis/table/source.h"

namespace tamis {

// An object on each line. Keys become columns in the order that they first appear. Every value comes as text, numbers
// with their own digits and nested values as JSON, so that they are typed as cells of any other file are.
std::unique_ptr<Source> open_json_lines(TextFile file, const Job& job);

}  // namespace tamis
