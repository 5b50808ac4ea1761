#pragma once

#include <sys/types.h>

#include <future>

namespace tamis {

// Sends a long file to the disk while it is being written, and frees its pages in the system's cache for what follows.
// Getting fresh pages can take longer than all the rest of the writing, above all in a virtual machine. On a slow disk
// it soon stops, since whoever reads the file next is then better served by the cache.
class WriteBehind {
 public:
  // The file must stay open until `finish` or the destructor has returned.
  explicit WriteBehind(int file) : file_(file) {}

  // After each write. It never waits for the disk.
  void advance();
  void finish();

 private:
  static constexpr off_t kCached = off_t{64} << 20U;  // Bytes at the start, which are left alone.

  int file_;
  off_t sent_ = kCached;
  double seconds_ = 0;  // That the disk took.
  std::future<double> sending_;
};

}  // namespace tamis
