// A JSON array of records, as JSON Lines.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tamis {

// Puts each element of the array on a line of its own, chunk by chunk. An empty chunk ends the text. It follows only
// strings and brackets, and leaves the elements to the parser.
class ArraySplitter {
 public:
  std::string convert(std::string_view chunk);

 private:
  std::size_t depth_ = 0;
  bool in_string_ = false;
  bool is_escaped_ = false;
  bool has_ended_ = false;
};

}  // namespace tamis
