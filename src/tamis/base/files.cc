#include "tamis/base/files.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {

void check_is_file(const std::filesystem::path& path) {
  if (access(path.c_str(), R_OK) != 0) {
    fail("{}", errno == ENOENT ? "there is no such file" : std::generic_category().message(errno));
  }
  if (std::filesystem::is_directory(path)) fail("this is a folder, not a file");
}

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  check_is_file(path);
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::error_code unsized;
  const bool too_large = std::filesystem::file_size(path, unsized) > limit && !unsized;
  for (std::array<char, 65'536> block{}; file;) {
    file.read(block.data(), block.size());
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
    if (too_large || text.size() > limit) fail("it is larger than the limit of {} MB", grouped(limit >> 20U));
  }
  if (!file.eof()) fail("it could not be read");
  return text.erase(0, text.starts_with("\ufeff") ? 3 : 0);
}

}  // namespace tamis
