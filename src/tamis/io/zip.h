// Zip archives, by minizip.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tamis {

class ZipArchive {
 public:
  explicit ZipArchive(const std::filesystem::path& path);

  // Those of its files.
  std::vector<std::string> names();

  // A file's size when unpacked, or nothing if there is no such file. Case is ignored.
  std::optional<std::size_t> size_of(const std::string& name);

  // Gives a file's bytes to `use`, piece by piece. They are checked against its size and its checksum.
  void read(const std::string& name, const std::function<void(std::string_view)>& use);

 private:
  std::shared_ptr<void> reader_;
};

}  // namespace tamis
