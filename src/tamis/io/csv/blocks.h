// Cuts text into blocks of whole records, which can then be tokenized on any thread.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "tamis/base/buffer.h"
#include "tamis/io/bytes.h"
#include "tamis/io/csv/quotes.h"

namespace tamis {

struct Block {
  Buffer<char> bytes;
  std::size_t first_line = 1;
  std::size_t line_ends = 0;
  bool is_last = false;

  std::string_view text() const { return {bytes.data(), bytes.size()}; }
};

class BlockReader {
 public:
  // The last block is at least this long, if the text is, so that a table's closing rows are seen together.
  static constexpr std::size_t kTail = std::size_t{64} << 10U;

  explicit BlockReader(TextFile file) : file_(std::move(file)) {}

  // Goes back to the start, and then past a byte order mark and `offset` bytes, to what is called line `line`.
  void rewind(std::size_t offset, std::size_t line);

  // A block of about `size` bytes. With a `syntax`, line ends inside quoted cells do not end a record.
  std::optional<Block> next(std::size_t size, std::optional<CellSyntax> syntax);

  // What has been read beyond the last block: at least kTail bytes, if the text has them.
  std::string_view ahead() const { return {unread_.data(), unread_.size()}; }

  double share_read() const { return file_.share_read(); }

 private:
  void fill(std::size_t size);

  TextFile file_;
  Buffer<char> unread_;
  std::size_t line_ = 1;
  bool exhausted_ = false;
};

}  // namespace tamis
