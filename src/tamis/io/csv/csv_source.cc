#include "tamis/io/csv/csv_source.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/io/csv/records.h"
#include "tamis/io/csv/tokenize.h"

namespace tamis {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{512} << 10U;
constexpr std::size_t kBlockBytesPerColumn = 512;  // So that a block of a wide table holds more than a few rows.

// Long comments above a table do not count towards the lines that show its layout.
std::size_t count_uncommented(const Block& block) {
  std::size_t lines = block.line_ends;
  const std::string_view text = block.text();
  for (std::size_t at = text.find("\n#"); at != std::string_view::npos; at = text.find("\n#", at + 1))
    lines -= text.substr(at + 2, 1).find_first_of("# \r\n") == 0 ? 1 : 0;
  return lines;
}

class CsvSource final : public Source {
 public:
  CsvSource(TextFile file, const ReadOptions& options, CsvOrigin origin)
      : file_(std::move(file)), blocks_(file_), origin_(std::move(origin)) {
    const std::size_t lines = std::max(options.header_row.value_or(0), options.first_row.value_or(0));
    Block head;
    for (std::size_t size = BlockReader::kTail;
         !head.is_last && count_uncommented(head) < lines + (size < kLongestCell / 2 ? 100 : 3); size *= 4) {
      if (size > 4 * kLongestRow) fail("its first rows are longer than the limit of {} MB", kLongestRow >> 20U);
      blocks_.rewind(0, 1);
      head = blocks_.next(size, std::nullopt).value_or(Block{.is_last = true});
    }
    check_utf8(head.text(), 1);
    rules_ = {find_layout(head.text(), head.is_last, options, origin_.is_sheet),
              options.last_row,
              origin_.is_sheet,
              options.gap_rows,
              options.skips_bad_rows,
              options.keeps_quoted_formulas};
  }

  const std::vector<std::string>& names() const override { return rules_.layout.names; }
  double share_fetched() const override { return blocks_.share_read(); }

  Dialect dialect() const override {
    return {.format = rules_.is_sheet ? "a sheet" : describe_separator(),
            .typed_by_hand = !rules_.last_line,
            .semicolons = rules_.layout.syntax.separator == ';',
            .decimal_points = rules_.is_sheet,
            .unnamed = rules_.layout.unnamed};
  }

  void rewind() override {
    blocks_.rewind(rules_.layout.data_offset, rules_.layout.data_line);
    next_line_ = rules_.layout.data_line;
    fetched_ = 0;
    has_ended_ = false;
  }

  Piece next() override {
    if (has_ended_ || next_line_ > rules_.last_line.value_or(next_line_)) return {};
    std::optional<Block> block = next_block(blocks_);
    if (!block) return {};
    ++fetched_;
    // Spreadsheets can write any number of blank rows below a table, which then ends before the text does.
    if (!block->is_last && rules_.gap_rows != GapRows::keep_all && !rules_.last_line && looks_blank(blocks_.ahead()))
      has_ended_ = block->is_last = fetched_ >= filled_blocks();
    block->first_line = next_line_;
    next_line_ += rules_.is_sheet ? count_records(*block) : block->line_ends;
    return [this, block = std::move(*block)] {
      LineNotes notes;
      Batch batch = tokenize(block, rules_, notes);
      batch.has_semicolons = rules_.layout.syntax.separator == ';';
      batch.stores_numbers = rules_.is_sheet;
      const std::scoped_lock lock(mutex_);
      if (!notes.is_empty()) notes_[block.first_line] = std::move(notes);
      return batch;
    };
  }

  Findings findings() const override {
    Findings all = origin_.findings;
    std::ranges::copy(rules_.layout.findings, std::back_inserter(all));
    LineNotes notes;
    for (const auto& entry : notes_) notes.merge(entry.second);
    notes.describe(rules_.gap_rows, names().size(), all);
    return all;
  }

 private:
  std::optional<Block> next_block(BlockReader& blocks) const {
    return blocks.next(
        std::clamp(names().size() * kBlockBytesPerColumn, kBlockBytes, kLongestCell - BlockReader::kTail),
        rules_.layout.syntax);
  }

  bool looks_blank(std::string_view text) const {
    return text.find_first_not_of(std::string{rules_.layout.syntax.separator} + "\" \t\r\n") == std::string_view::npos;
  }

  // The number of blocks up to the last that has a filled cell. It takes a pass, once.
  std::size_t filled_blocks() {
    if (filled_blocks_) return *filled_blocks_;
    BlockReader blocks(file_);
    blocks.rewind(rules_.layout.data_offset, rules_.layout.data_line);
    filled_blocks_ = 0;
    for (std::size_t count = 1; const std::optional<Block> block = next_block(blocks); ++count) {
      RecordReader reader(block->text(), rules_.layout.syntax, 1, false);
      for (Record record; filled_blocks_ != count && reader.next(record);) {
        if (record.used() > 0 || !record.fault.empty()) filled_blocks_ = count;
      }
    }
    return *filled_blocks_;
  }

  std::string describe_separator() const {
    constexpr std::string_view kUsual = ",;\t| ";
    constexpr std::array kNames = {"commas", "semicolons", "tabs", "bars", "spaces"};
    if (names().size() == 1) return "text with one column";
    const char separator = rules_.layout.syntax.separator;
    const std::size_t usual = kUsual.find(separator);
    return "text separated by " + (usual < kNames.size() ? kNames[usual] : in_quotes({&separator, 1}));
  }

  static std::size_t count_records(const Block& block) {
    RecordReader reader(block.text(), {',', Quotes::doubled}, 0, true);
    std::size_t count = 0;
    for (Record record; reader.next(record);) ++count;
    return count;
  }

  TextFile file_;
  BlockReader blocks_;
  CsvOrigin origin_;
  TextRules rules_;
  std::size_t next_line_ = 1;
  std::size_t fetched_ = 0;
  bool has_ended_ = false;
  std::optional<std::size_t> filled_blocks_;
  std::mutex mutex_;
  std::map<std::size_t, LineNotes> notes_;  // By their block's first line.
};

}  // namespace

std::unique_ptr<Source> open_csv(TextFile file, const ReadOptions& options, CsvOrigin origin) {
  return std::make_unique<CsvSource>(std::move(file), options, std::move(origin));
}

}  // namespace tamis
