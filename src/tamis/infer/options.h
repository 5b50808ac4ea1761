// The user's word on how to read cells.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tamis/table/schema.h"

namespace tamis {

struct TypingOptions {
  std::optional<char> decimal;
  DateOrder date_order = DateOrder::unknown;
  std::vector<std::string> missing;
  std::vector<std::pair<std::string, Kind>> kinds;
  std::optional<Kind> all;
  std::vector<std::string> passed;  // Columns whose text stays text, unless it is all plain whole numbers.
  std::optional<std::string> time;  // It and any time of day are read as such, even if they are passed.
  std::vector<std::string> unread;  // Columns to leave out. They come as opaque, so nothing in them can be an error.
  std::vector<std::pair<std::string, std::string>> date_formats;
  std::optional<int> first_year;
  std::optional<std::string> target;  // If it holds times of day, they are durations.
  bool adds_indicators = false;       // Of the marks on numbers, as further columns.
  // Whether a time with a zone is read as the clocks showed it, unless it is passed or is among `instants`, whose
  // names are folded.
  bool wants_local_times = false;
  std::vector<std::string> instants;
};

// The same as people write it, on a command line or in Python.
struct TypingWords {
  std::optional<std::string> decimal;
  std::optional<std::string> date_order;
  std::vector<std::string> missing;
  std::vector<std::string> types;  // "column=kind"
  bool as_text = false;
  std::vector<std::string> drop;
  std::vector<std::string> pass;
  std::optional<Kind> all;                // The kind of every column that `types` does not name.
  std::vector<std::string> date_formats;  // "column=format"
  std::optional<std::string> first_year;
};

// A word that it does not know is a wrong call.
TypingOptions parse_typing(const TypingWords& words, std::optional<std::string> time = {});

}  // namespace tamis
