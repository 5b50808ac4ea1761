// Brings recipes of earlier formats up to date. docs/recipe-format.md says what changes.
#pragma once

#include "tamis/base/json.h"
#include "tamis/table/schema.h"

namespace tamis {

// Gives a field from a recipe of format 1 what it meant then.
void migrate_from_format_1(Field& field);

// Format 1 saved only the options that were given. This adds that release's defaults of those that applying reads.
Json migrate_step_from_format_1(Json entry);

}  // namespace tamis
