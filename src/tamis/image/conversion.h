// The conversion of a folder of pictures, from a user's words to what became of it.
#pragma once

#include <optional>
#include <string>

#include "tamis/base/json.h"
#include "tamis/image/folder.h"

namespace tamis {

struct PictureWords {
  std::optional<std::string> box, fit, crop, focus, background, format, most_bytes;
  std::optional<std::uint64_t> most_pixels;
  PictureOptions options;  // Those that need no parsing.
};

struct Conversion {
  std::size_t pictures = 0;
  std::size_t written = 0;
  std::size_t done = 0;  // By an earlier run.
  std::size_t failed = 0;
  std::size_t others = 0;
  Channels channels;
  std::string errors;  // The first few, each on a line of its own.

  Json json() const;
  // Fails if a picture did.
  void check() const;
};

Conversion convert_folder(const std::filesystem::path& input, const std::filesystem::path& output,
                          const PictureWords& words, Outputs& outputs, const Job& job);

}  // namespace tamis
