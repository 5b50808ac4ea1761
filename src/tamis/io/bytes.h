// From a path to UTF-8 text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tamis/io/unpack.h"

namespace tamis {

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

Compression compression_of(const std::filesystem::path& path);

// It has no name in any folder, and goes when the last that has it open lets go.
class TemporaryFile {
 public:
  TemporaryFile();

  void append(std::string_view bytes);
  std::filesystem::path path() const;

 private:
  std::shared_ptr<std::FILE> file_;
};

// A copy of standard input or of a pipe, since a source must be able to rewind; nothing for an ordinary file.
std::optional<TemporaryFile> copy_if_piped(const std::filesystem::path& path);

// Bytes that can be read from any place. Copies share them.
struct File {
  std::size_t size = 0;
  // Fewer than `size` only at the end.
  std::function<std::size_t(std::size_t offset, char* out, std::size_t size)> read;
};

File open_file(const std::filesystem::path& path);
File as_file(std::string bytes);

// Changes a text chunk by chunk. An empty chunk ends it.
using TextFilter = std::function<std::string(std::string_view)>;

// A file's text from its start, unpacked and in UTF-8. Text that is said to be UTF-8 already is not checked here.
class TextFile {
 public:
  TextFile(File file, Compression compression, std::string encoding);

  // Each later pass goes through a new filter.
  void filter_by(std::function<TextFilter()> make_filter) { make_filter_ = std::move(make_filter); }

  void rewind();
  // Fewer than `size` bytes only at the end.
  std::size_t read(char* out, std::size_t size) { return text_(out, size); }
  double share_read() const;
  // The start of the text, from which its kind can be told.
  std::string head();

 private:
  File file_;
  Compression compression_;
  std::string encoding_;
  std::function<TextFilter()> make_filter_;
  std::shared_ptr<std::size_t> offset_;  // In the file.
  ByteReader text_;
};

// The line ends in `text`, of any style.
std::size_t count_line_ends(std::string_view text);

// Fails, with the line and the flag, unless `text` is UTF-8.
void check_utf8(std::string_view text, std::size_t first_line);

}  // namespace tamis
