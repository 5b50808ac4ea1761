#pragma once

#include <string>
#include <vector>

#include "tamis/evaluate/profile.h"
#include "tamis/report/terminal/screen.h"

namespace tamis {

std::string profile_summary(const Profile& profile, std::size_t width, Wording wording = as_flag);

}  // namespace tamis
