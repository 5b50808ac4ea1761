// A field as a recipe's file has it.
#pragma once

#include "tamis/base/json.h"
#include "tamis/table/schema.h"

namespace tamis {

Json save_field(const Field& field);
Field load_field(JsonReader& json);

}  // namespace tamis
