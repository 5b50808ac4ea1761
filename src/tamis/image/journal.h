// What earlier runs wrote into a folder of pictures. Only those files may be replaced, and those that are still right
// need not be made again.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>

#include "tamis/image/picture.h"

namespace tamis {

class Journal {
 public:
  struct Entry {
    std::uint64_t output = 0;  // A hash of its path in the folder.
    std::uint64_t stamp = 0;   // A hash of the settings, and of the input's path, size and time.
    PictureFacts facts;
  };

  static constexpr std::string_view kName = ".tamis-images";

  explicit Journal(const std::filesystem::path& folder);

  // The last entry for a file of this size.
  const Entry* find(std::uint64_t output, std::size_t bytes) const;
  // For one thread at a time. The entry is on its way to the disk when this returns, and `find` does not see it.
  void append(const Entry& entry);

 private:
  std::filesystem::path path_;
  std::map<std::pair<std::uint64_t, std::size_t>, Entry> entries_;
  std::ofstream file_;
};

}  // namespace tamis
