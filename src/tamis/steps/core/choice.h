// Which columns a step acts on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tamis/steps/core/learner.h"

namespace tamis {

enum class Suits : std::uint8_t { no, if_named, yes };

constexpr Suits suits_if(bool holds) { return holds ? Suits::yes : Suits::no; }

// `columns`, `kinds`, `pattern` and `except`, which every step has.
std::vector<Option> choice_options();

bool names_columns(const Options& options);

// The positions of the columns that those options choose, or of all that suit the step if they choose none. A name or a
// pattern also stands for the columns made from a column of the table. A named column that the step cannot take, or
// that the table never had, is an error. The step's key columns, and columns that are passed through, are never chosen.
std::vector<std::size_t> chosen_columns(const Setup& setup, Suits (*suits)(const Options&, const Slot&));

}  // namespace tamis
