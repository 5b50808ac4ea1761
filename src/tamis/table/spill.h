#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "tamis/table/batch.h"

namespace tamis {

// Batches in temporary files without names, which are read many times faster than any source is parsed.
class Spill {
 public:
  struct Place {
    std::size_t file = 0;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  // Null unless the folder for temporary files is on a disk, and has room for four times the `bytes`.
  static std::shared_ptr<Spill> with_room_for(std::size_t bytes);

  Spill() = default;
  Spill(const Spill&) = delete;
  Spill& operator=(const Spill&) = delete;
  ~Spill();

  // Any threads may call these. A batch has no texts, sparse columns, target or keys. If it cannot be written, the
  // spill is no longer sound.
  Place write(const Batch& batch);
  Batch read(Place place) const;
  bool is_sound() const { return is_sound_; }

  // For the caller to list, in order.
  std::vector<Place> batches;
  std::shared_ptr<const std::vector<std::string>> parts;

 private:
  struct File {
    int descriptor = -1;
    std::atomic<std::size_t> size = 0;
  };

  std::array<File, 4> files_;  // They take turns, since only one thread at a time can write to a file.
  std::atomic<std::size_t> turn_ = 0;
  std::atomic<bool> is_sound_ = true;
};

}  // namespace tamis
