#include "tamis/io/outputs.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <ranges>
#include <utility>

#include "tamis/base/error.h"
#include "tamis/io/parts.h"

namespace tamis {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kStagingPrefix = ".tamis-part-";

[[noreturn]] void cannot_write(const fs::path& path, std::error_code cause) {
  fail("{} cannot be written: {}", path.string(), cause.message());
}

std::error_code last_error() { return {errno, std::generic_category()}; }

// Removes what killed runs have staged. A run that is alive holds a lock on its files, from just after making them.
void sweep(const fs::path& folder) {
  using namespace std::chrono_literals;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (!entry.path().filename().string().starts_with(kStagingPrefix) || !entry.is_regular_file(ignored) ||
        entry.last_write_time(ignored) > fs::file_time_type::clock::now() - 5s)
      continue;
    const int file = open(entry.path().c_str(), O_RDWR | O_CLOEXEC);
    if (file < 0) continue;
    if (flock(file, LOCK_EX | LOCK_NB) == 0) fs::remove(entry, ignored);
    close(file);
  }
}

}  // namespace

void Outputs::protect(const fs::path& input) {
  inputs_.push_back(input);
  std::ranges::move(within(input.string(), [&] { return find_parts(input); }), std::back_inserter(inputs_));
}

bool Outputs::is_protected(const fs::path& path) const {
  std::error_code absent;
  return std::ranges::any_of(inputs_, [&](const fs::path& input) {
    return fs::equivalent(input == "-" ? "/dev/stdin" : input, path, absent);
  });
}

Destination Outputs::stage(const fs::path& path) {
  const std::scoped_lock lock(mutex_);
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (path != "-" && (fs::is_directory(status) || !path.has_filename()))
    fail("{} is a folder, and a file is needed", path.string());
  if (path == "-" || fs::is_other(status)) return {path, path};
  if (is_protected(path)) fail("{} is an input, and is never replaced. Give another place with -o", path.string());
  const fs::path place = fs::weakly_canonical(fs::absolute(path), error);
  if (error) cannot_write(path, error);
  const std::size_t known = folders_.size();
  for (fs::path folder = place.parent_path(); !fs::exists(folder, error); folder = folder.parent_path()) {
    folders_.insert(folders_.begin() + static_cast<std::ptrdiff_t>(known), folder);
  }
  if (fs::create_directories(place.parent_path(), error); error) cannot_write(path, error);

  if (swept_.insert(place.parent_path()).second) sweep(place.parent_path());
  std::string staging = place.parent_path() / fmt::format("{}XXXXXX", kStagingPrefix);
  const int file = mkostemp(staging.data(), O_CLOEXEC);
  if (file < 0) cannot_write(path, last_error());
  flock(locks_.emplace_back(file), LOCK_EX);
  staged_.push_back({place, staging});
  // A replaced file keeps its permissions, and a new one gets the usual ones.
  const mode_t mask = umask(0);
  umask(mask);
  fs::permissions(
      staging,
      fs::exists(status) ? status.permissions() | fs::perms::owner_write : static_cast<fs::perms>(0666U & ~mask),
      error);
  return {path, staging};
}

void Outputs::retire(const fs::path& path) {
  if (!is_protected(path)) retired_.push_back(path);
}

void Outputs::commit() {
  const std::scoped_lock lock(mutex_);
  std::error_code error;
  if (staged_.size() > 1) {
    const int folder = open(staged_.back().path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) flock(locks_.emplace_back(folder), LOCK_EX);
    if (fs::remove(staged_.back().path, error)) {
      for (const fs::path& path : retired_) fs::remove(path, error);
    }
  }
  for (const Destination& file : staged_) {
    if (fs::rename(file.staging, file.path, error); error) cannot_write(file.path, error);
  }
  staged_.clear();
  folders_.clear();
  discard();
}

void Outputs::abandon() {
  mutex_.lock();
  discard();
}

void Outputs::discard() {
  for (const int file : std::exchange(locks_, {})) close(file);
  std::error_code ignored;
  for (const Destination& file : staged_) fs::remove(file.staging, ignored);
  for (const fs::path& folder : std::views::reverse(folders_)) fs::remove(folder, ignored);
}

void write_text(const Destination& destination, std::string_view text) {
  std::ofstream file(destination.staging == "-" ? "/dev/stdout" : destination.staging,
                     std::ios::binary | std::ios::app);
  file.write(text.data(), static_cast<std::streamsize>(text.size()));
  file.close();
  if (!file) cannot_write(destination.path, last_error());
}

}  // namespace tamis
