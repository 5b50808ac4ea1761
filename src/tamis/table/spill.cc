#include "tamis/table/spill.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

#include <cerrno>
#include <climits>
#include <deque>
#include <filesystem>
#include <stdexcept>
#include <utility>

#include "tamis/base/error.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::size_t padded(std::size_t size) { return (size + 7) / 8 * 8; }

// Lists the pieces of a batch, which must outlive it, without copying its cells.
struct Writer {
  template <class T>
  void number(T& value) {
    add(&numbers.emplace_back(static_cast<std::uint64_t>(value)), sizeof(std::uint64_t));
  }

  template <class T>
  void cells(Buffer<T>& buffer) {
    std::size_t count = buffer.size();
    number(count);
    add(buffer.writable(), count * sizeof(T));
    add(&numbers.emplace_back(0), padded(size) - size);
  }

  void texts(Texts& names) {
    std::size_t length = 0;
    auto ends = Buffer<std::size_t>::generate(names.size(), [&](std::size_t i) { return length += names[i].size(); });
    Buffer<char> bytes(length);
    for (char* out = bytes.writable(); const std::string_view name : names) out = std::ranges::copy(name, out).out;
    cells(ends);
    cells(bytes);
    owners.insert(owners.end(), {ends.owner(), bytes.owner()});
  }

  void add(void* start, std::size_t length) {
    if (length > 0) pieces.push_back({start, length});
    size += length;
  }

  std::vector<iovec> pieces;
  std::size_t size = 0;
  std::deque<std::uint64_t> numbers;
  std::vector<std::shared_ptr<const void>> owners;
};

// Its columns are views of the bytes.
struct Reader {
  template <class T>
  void number(T& value) {
    value = static_cast<T>(*next<std::uint64_t>(1));
  }

  template <class T>
  void cells(Buffer<T>& buffer) {
    std::size_t count = 0;
    number(count);
    buffer = {{next<T>(count), count}, bytes.owner()};
  }

  void texts(Texts& names) {
    Buffer<std::size_t> ends;
    Buffer<char> text;
    cells(ends);
    cells(text);
    names = Texts::generate(ends.size(), [&](std::size_t i) {
              return std::string_view(text.data() + (i == 0 ? 0 : ends[i - 1]), text.data() + ends[i]);
            }).holding(bytes.owner());
  }

  template <class T>
  const T* next(std::size_t count) {
    return static_cast<const T*>(
        static_cast<const void*>(bytes.data() + std::exchange(offset, offset + padded(count * sizeof(T)))));
  }

  Buffer<char> bytes;
  std::size_t offset = 0;
};

// Lists what is stored once, for both ways.
template <class Way>
void transfer(Batch& batch, Way& way) {
  std::size_t width = batch.columns.size();
  for (std::size_t* count : {&batch.rows, &width}) way.number(*count);
  for (bool* flag : {&batch.lines_are_rows, &batch.has_semicolons, &batch.stores_numbers}) way.number(*flag);
  way.cells(batch.lines);
  batch.columns.resize(width);
  for (Column& column : batch.columns) {
    std::size_t type = column.index();
    way.number(type);
    for (Column& blank : std::array<Column, 4>{Integers(), Levels(), Times(), Opaque{batch.rows, "unread"}}) {
      if (type != column.index() && type == blank.index()) column = std::move(blank);
    }
    std::visit(Overload{[&](Reals& reals) { way.cells(reals); }, [&](Integers& integers) { way.cells(integers); },
                        [&](Levels& levels) {
                          way.cells(levels.codes);
                          way.texts(levels.names);
                          way.number(levels.boolean);
                          way.number(levels.is_ordered);
                        },
                        [&](Times& times) {
                          way.cells(times.ticks);
                          way.number(times.ticks_per_second);
                          way.number(times.clock);
                        },
                        [](Opaque&) {}, [](auto&) { throw std::logic_error("a spill takes only typed columns"); }},
               column);
  }
}

}  // namespace

class Spill::File {
 public:
  explicit File([[maybe_unused]] const std::filesystem::path& folder) {
#ifdef __linux__
    descriptor_ = open(folder.c_str(), O_TMPFILE | O_RDWR | O_NOATIME | O_CLOEXEC | O_EXCL, 0600);
#endif
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  // If it could not be made, writing to this fails.
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_ = -1;
};

namespace {

// Mapping the system's cache spares a copy in each pass.
Buffer<char> map_bytes(const Spill::Place& place) {
  const auto check = [](bool holds) {
    if (!holds) fail("a temporary copy of its rows cannot be read: {}", std::generic_category().message(errno));
  };
  const std::size_t skipped = place.offset % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t size = skipped + place.size;
  void* start =
      mmap(nullptr, size, PROT_READ, MAP_SHARED, place.file->descriptor(), static_cast<off_t>(place.offset - skipped));
  check(start != MAP_FAILED);
  std::shared_ptr<void> owner(start, [size](void* own) { munmap(own, size); });
#ifdef __linux__
  // A failing disk then gives an error rather than a signal. Before Linux 5.14, pages come as they are touched.
  constexpr int kPopulateRead = 22;  // Older headers lack its name.
  check(madvise(start, size, kPopulateRead) == 0 || errno == EINVAL);
#endif
  return {{static_cast<const char*>(start) + skipped, place.size}, std::move(owner)};
}

}  // namespace

std::shared_ptr<Spill> Spill::with_room_for(std::size_t bytes) {
#ifdef __linux__
  std::error_code failure;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(failure);
  struct statfs disk{};
  if (failure || statfs(folder.c_str(), &disk) != 0 || disk.f_type == TMPFS_MAGIC || disk.f_type == RAMFS_MAGIC ||
      disk.f_bavail * static_cast<std::size_t>(disk.f_bsize) / 4 < bytes)
    return nullptr;
  rlimit largest{};
  if (getrlimit(RLIMIT_FSIZE, &largest) != 0 || largest.rlim_cur != RLIM_INFINITY) return nullptr;
  constexpr std::size_t kMostFiles = 64;
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur < 4 * kMostFiles) return nullptr;
  return std::make_shared<Spill>(folder, std::max(bytes / kMostFiles, std::size_t{8} << 20U));
#else
  return nullptr;
#endif
}

Spill::Place Spill::reserve(std::size_t size) {
  const std::scoped_lock lock(mutex_);
  Place& end = ends_[turn_++ % ends_.size()];
  if (!end.file || end.offset >= file_bytes_) {
    end = {std::make_shared<File>(folder_)};
    file_bytes_ += file_bytes_ / 64;  // In case the rows are far more than was thought.
  }
  return {end.file, std::exchange(end.offset, end.offset + size), size};
}

void Spill::expect_last_pass() {
  ends_ = {};
  is_last_pass_ = true;
}

Spill::Place Spill::fetch(std::size_t i) {
  if (!is_last_pass_) return batches[i];
  is_sound_ = false;
  return std::move(batches[i]);
}

Spill::Place Spill::write(const Batch& batch) {
  if (!is_sound_) return {};
  Writer writer;
  Batch own = batch;
  for (Column& column : own.columns) {
    if (auto* levels = std::get_if<Levels>(&column);
        levels != nullptr && !levels->is_ordered && levels->names.size() > batch.rows)
      *levels = compact(*levels);
  }
  transfer(own, writer);
  Place place = reserve(writer.size);
  std::size_t offset = place.offset;
  for (std::span<const iovec> rest = writer.pieces; !rest.empty() && is_sound_;) {
    const auto some = rest.first(std::min<std::size_t>(rest.size(), IOV_MAX));
    std::size_t size = 0;
    for (const iovec& piece : some) size += piece.iov_len;
    if (std::cmp_not_equal(
            pwritev(place.file->descriptor(), some.data(), static_cast<int>(some.size()), static_cast<off_t>(offset)),
            size))
      is_sound_ = false;
    offset += size;
    rest = rest.subspan(some.size());
  }
  return place;
}

Batch Spill::read(const Place& place) const {
  Reader reader{map_bytes(place)};
  Batch batch{.parts = parts};
  transfer(batch, reader);
  return batch;
}

}  // namespace tamis
