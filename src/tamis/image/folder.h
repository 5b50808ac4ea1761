// Converts a tree of pictures into another.
#pragma once

#include <span>

#include "tamis/image/walk.h"
#include "tamis/io/outputs.h"

namespace tamis {

// Also writes images.csv. A picture that fails gets its error, and stops nothing; a failure to write stops everything.
Walk convert_pictures(const std::filesystem::path& input, const std::filesystem::path& output,
                      const PictureOptions& options, std::optional<PictureFormat> format, Outputs& outputs,
                      const Job& job);

// Over every pixel of the converted pictures, on a scale from 0 to 1. Empty if there are none.
struct Channels {
  std::vector<double> means;
  std::vector<double> deviations;
};

Channels channels_of(std::span<const PictureFile> files, bool is_grey);

}  // namespace tamis
