// Finds the pictures in a tree of folders, and gives each an output of its own.
#pragma once

#include <filesystem>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/image/picture.h"

namespace tamis {

// Paths are relative to the two trees.
struct PictureFile {
  std::string input;
  std::string output;
  PictureFormat format = PictureFormat::jpeg;
  PictureFacts facts;
  std::size_t bytes_before = 0;
  std::string error;
  bool was_done = false;  // By an earlier run.
};

struct Walk {
  std::vector<PictureFile> files;  // Sorted by input.
  std::size_t others = 0;          // Files that are not named as pictures.
};

// Hidden files and folders are passed over, and so are `output` and the outputs of other runs. Links are followed, but
// not round in a circle.
Walk find_pictures(const std::filesystem::path& input, const std::filesystem::path& output,
                   std::optional<PictureFormat> format, const Job& job);

}  // namespace tamis
