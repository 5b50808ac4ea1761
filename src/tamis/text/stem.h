// The forms of an English word. Words are in lower case.
#pragma once

#include <string>
#include <string_view>

namespace tamis {

// Porter's second English stemmer, as Snowball 3.1 describes it.
std::string snowball_stem(std::string_view word);

// The word that an irregular form belongs to, by WordNet: "run" for "ran". Any other is returned as it is.
std::string_view base_form(std::string_view word);

}  // namespace tamis
