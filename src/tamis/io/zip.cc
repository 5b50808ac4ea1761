#include "tamis/io/zip.h"

#include <minizip/mz.h>
#include <minizip/mz_strm.h>
#include <minizip/mz_zip.h>
#include <minizip/mz_zip_rw.h>

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {

ZipArchive::ZipArchive(const std::filesystem::path& path)
    : reader_(mz_zip_reader_create(), [](void* reader) { mz_zip_reader_delete(&reader); }) {
  mz_zip_reader_set_recover(reader_.get(), 0);  // It would pass over the files that were cut off.
  if (mz_zip_reader_open_file(reader_.get(), path.c_str()) != MZ_OK) fail("it is damaged or cut short");
}

std::vector<std::string> ZipArchive::names() {
  std::vector<std::string> names;
  void* reader = reader_.get();
  mz_zip_reader_set_pattern(reader, nullptr, 0);
  for (int status = mz_zip_reader_goto_first_entry(reader); status == MZ_OK;
       status = mz_zip_reader_goto_next_entry(reader)) {
    mz_zip_file* entry = nullptr;
    if (mz_zip_reader_entry_get_info(reader, &entry) == MZ_OK && mz_zip_reader_entry_is_dir(reader) != MZ_OK)
      names.emplace_back(entry->filename);
  }
  return names;
}

std::optional<std::size_t> ZipArchive::size_of(const std::string& name) {
  mz_zip_file* entry = nullptr;
  if (mz_zip_reader_locate_entry(reader_.get(), name.c_str(), 1) != MZ_OK ||
      mz_zip_reader_entry_get_info(reader_.get(), &entry) != MZ_OK)
    return std::nullopt;
  return static_cast<std::size_t>(entry->uncompressed_size);
}

void ZipArchive::read(const std::string& name, const std::function<void(std::string_view)>& use) {
  const auto fail_to_unpack = [&] {
    fail("{} cannot be unpacked: the file is damaged, or has a password", in_quotes(name));
  };
  const std::optional<std::size_t> stated = size_of(name);
  std::unique_ptr<void, decltype(&mz_zip_reader_entry_close)> open_entry(reader_.get(), mz_zip_reader_entry_close);
  if (!stated || mz_zip_reader_entry_open(reader_.get()) != MZ_OK) fail_to_unpack();
  std::vector<char> block(std::size_t{1} << 16U);
  std::size_t total = 0;
  for (int size = 1; size > 0;) {
    size = mz_zip_reader_entry_read(reader_.get(), block.data(), static_cast<int>(block.size()));
    total += static_cast<std::size_t>(std::max(size, 0));
    if (size < 0 || total > stated) fail_to_unpack();
    if (size > 0) use({block.data(), static_cast<std::size_t>(size)});
  }
  if (mz_zip_reader_entry_close(open_entry.release()) != MZ_OK || total != stated) fail_to_unpack();
}

}  // namespace tamis
