// Weka's and OpenML's Attribute-Relation File Format.
#pragma once

#include <memory>

#include "tamis/io/bytes.h"
#include "tamis/table/source.h"

namespace tamis {

// Rows may be dense or sparse. A nominal attribute is a category, and any other comes as text.
std::unique_ptr<Source> open_arff(TextFile file);

}  // namespace tamis
