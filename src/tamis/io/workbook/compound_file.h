// The container of old workbooks: Microsoft's Compound File Binary format ([MS-CFB]).
#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "tamis/base/error.h"

namespace tamis {

inline constexpr std::string_view kCompoundSignature = "\xd0\xcf\x11\xe0";

// The little-endian value at `offset`, which must lie within the bytes.
template <class T>
T value_at(std::string_view bytes, std::size_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) fail("the workbook is damaged or cut short");
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

// The stream with this name at the top of the file, or nothing. `name` is in lower case, and matches any.
std::optional<std::string> read_compound_stream(std::string_view file, std::string_view name);

}  // namespace tamis
