#include "tamis/io/csv/blocks.h"

#include <algorithm>

#include "tamis/base/error.h"

namespace tamis {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// The offset after the last line end from `first` up to `last`, or 0. A final \r is left, since \n may follow.
std::size_t after_last_line_end(std::string_view text, std::size_t first, std::size_t last) {
  for (std::size_t end = std::min(last, text.size() - 1); end > first; --end) {
    if (text[end - 1] == '\n' || (text[end - 1] == '\r' && text[end] != '\n')) return end;
  }
  return 0;
}

struct Boundary {
  std::size_t end = 0;             // After the last whole record, or 0.
  std::size_t open_quote = kNone;  // A quote that the text does not close.
};

// Hops from quote to quote, so text without quotes costs one search.
Boundary last_record_end(std::string_view text, CellSyntax syntax) {
  Boundary boundary;
  for (std::size_t outside = 0;;) {
    const std::size_t quote = find_opening_quote(text, outside, syntax);
    boundary.end = std::max(boundary.end, after_last_line_end(text, outside, quote));
    if (quote == kNone) return boundary;
    const QuotedCell cell = read_quoted(text, quote, syntax, /*is_cut=*/true);
    if (cell.quoting == Quoting::unclosed) return {boundary.end, quote};
    outside = cell.closing + 1;
  }
}

}  // namespace

void BlockReader::rewind(std::size_t offset, std::size_t line) {
  file_.rewind();
  unread_ = {};
  exhausted_ = false;
  line_ = line;
  fill(offset + 3);
  if (std::string_view(unread_.data(), unread_.size()).starts_with("\ufeff")) offset += 3;
  offset = std::min(offset, unread_.size());
  unread_ = unread_.slice(offset, unread_.size() - offset);
}

void BlockReader::fill(std::size_t size) {
  if (exhausted_ || unread_.size() >= size) return;
  Buffer<char> larger(size);
  const std::size_t kept = unread_.size();
  const std::size_t added = file_.read(std::ranges::copy(unread_, larger.writable()).out, size - kept);
  exhausted_ = kept + added < size;
  unread_ = larger.slice(0, kept + added);
}

std::optional<Block> BlockReader::next(std::size_t size, std::optional<CellSyntax> syntax) {
  std::size_t end = 0;
  for (; end == 0; size = std::min(2 * size, kLongestRow)) {
    fill(size + kTail);
    if (unread_.empty()) return std::nullopt;
    const std::string_view text(unread_.data(), std::min(size, unread_.size()));
    const Boundary boundary = syntax ? last_record_end(text, *syntax) : Boundary{after_last_line_end(text, 0, kNone)};
    end = exhausted_ && unread_.size() <= size + kTail ? unread_.size() : boundary.end;
    if (end == 0 && boundary.open_quote != kNone && text.size() - boundary.open_quote > kLongestCell) {
      fail("the quote that opens on line {} is not closed within {} MB, the limit for a cell",
           line_ + count_line_ends(text.substr(0, boundary.open_quote)), kLongestCell >> 20U);
    }
    if (end == 0 && size >= kLongestRow) fail("line {} is longer than the limit of {} MB", line_, kLongestRow >> 20U);
  }
  Block block{.bytes = unread_.slice(0, end), .first_line = line_, .is_last = exhausted_ && end == unread_.size()};
  block.line_ends = count_line_ends(block.text());
  line_ += block.line_ends;
  unread_ = unread_.slice(end, unread_.size() - end);
  return block;
}

}  // namespace tamis
