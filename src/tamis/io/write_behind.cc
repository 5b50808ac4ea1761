#include "tamis/io/write_behind.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <limits>

#include "tamis/base/error.h"

namespace tamis {
namespace {

constexpr off_t kStretch = off_t{8} << 20U;
constexpr double kLeastSpeed = 5e8;  // Bytes a second.
constexpr double kSpareSeconds = 0.05;

// Returns the seconds that it took, which are infinite if the file is of a kind that cannot.
double send(int file, off_t start, off_t size) {
  const auto began = std::chrono::steady_clock::now();
  if (sync_file_range(file, start, size,
                      SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER) != 0) {
    // The system tells of a failed write only once, so any other error is one.
    if (errno == ESPIPE || errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP || errno == EPERM)
      return std::numeric_limits<double>::infinity();
    fail("{}", std::generic_category().message(errno));
  }
  posix_fadvise(file, start, size, POSIX_FADV_DONTNEED);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

}  // namespace

void WriteBehind::advance() {
  if (sending_.valid() && sending_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  finish();
  const off_t size = std::min((lseek(file_, 0, SEEK_CUR) - sent_) / kStretch, off_t{4}) * kStretch;
  if (size <= 0 || seconds_ > kSpareSeconds + static_cast<double>(sent_ - kCached) / kLeastSpeed) return;
  // If no thread can be started, it is deferred, and nothing more is sent.
  sending_ = std::async(std::launch::async | std::launch::deferred, send, file_, sent_, size);
  sent_ += size;
}

void WriteBehind::finish() {
  if (sending_.valid()) seconds_ += sending_.get();
}

}  // namespace tamis
