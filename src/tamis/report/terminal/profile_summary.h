#pragma once

#include <string>
#include <vector>

#include "tamis/evaluate/profile.h"
#include "tamis/report/terminal/screen.h"

namespace tamis {

std::string profile_summary(const Profile& profile, std::size_t width, Wording wording = as_flag);

// How numbers and dates were spelt, where that was not the plain way: a line for each spelling, with its columns.
void add_spellings(Page& page, const std::vector<Field>& fields);

}  // namespace tamis
