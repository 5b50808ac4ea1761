#pragma once

#include <array>
#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>
#include <vector>

#include "tamis/table/batch.h"

namespace tamis {

// Batches in temporary files without names, which are read many times faster than any source is parsed.
class Spill {
 public:
  class File;

  // A file lasts as long as some place in it does.
  struct Place {
    std::shared_ptr<const File> file;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  // Null unless the folder for temporary files is on a disk, and has room for four times the `bytes`.
  static std::shared_ptr<Spill> with_room_for(std::size_t bytes);

  Spill(std::filesystem::path folder, std::size_t file_bytes) : folder_(std::move(folder)), file_bytes_(file_bytes) {}

  // Any threads may call these. A batch has no texts, sparse columns, target or keys. If it cannot be written, the
  // spill is no longer sound.
  Place write(const Batch& batch);
  Batch read(const Place& place) const;
  bool is_sound() const { return is_sound_; }

  // The next pass gives the files back as it reads them, which makes room for what it writes. It leaves the spill
  // unsound.
  void expect_last_pass();
  // Of the i-th batch.
  Place fetch(std::size_t i);

  // For the caller to list, in order.
  std::vector<Place> batches;
  std::shared_ptr<const std::vector<std::string>> parts;

 private:
  Place reserve(std::size_t size);

  std::filesystem::path folder_;
  std::size_t file_bytes_;
  std::mutex mutex_;
  std::array<Place, 4> ends_;  // Of files that take turns, since only one thread at a time can write to a file.
  std::size_t turn_ = 0;
  bool is_last_pass_ = false;
  std::atomic<bool> is_sound_ = true;
};

}  // namespace tamis
