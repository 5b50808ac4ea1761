#include "tamis/io/csv_source.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/io/tokenize.h"

namespace tamis {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{512} << 10U;
constexpr std::size_t kBlockBytesPerColumn = 512;  // So that a block of a wide table holds more than a few rows.
constexpr std::size_t kMostNotes = 5;

class CsvSource final : public Source {
 public:
  CsvSource(TextFile file, const ReadOptions& options, CsvOrigin origin)
      : blocks_(std::move(file)), origin_(std::move(origin)) {
    const std::size_t lines = std::max(options.header_row.value_or(0), options.first_row.value_or(0));
    Block head;
    for (std::size_t size = BlockReader::kTail;
         !head.is_last && head.line_ends < lines + (size < kLongestCell / 2 ? 100 : 3); size *= 4) {
      if (size > 4 * kLongestRow) fail("its first rows are longer than the limit of {} MB", kLongestRow >> 20U);
      blocks_.rewind(0, 1);
      head = blocks_.next(size, std::nullopt).value_or(Block{.is_last = true});
    }
    check_utf8(head.text(), 1);
    rules_ = {find_layout(head.text(), head.is_last, options, origin_.is_sheet), options.last_row, origin_.is_sheet};
  }

  const std::vector<std::string>& names() const override { return rules_.layout.names; }
  double share_fetched() const override { return blocks_.share_read(); }

  Dialect dialect() const override {
    return {.format = rules_.is_sheet ? "a sheet" : describe_separator(),
            .typed_by_hand = !rules_.last_line,
            .semicolons = rules_.layout.separator == ';',
            .decimal_points = rules_.is_sheet,
            .unnamed = rules_.layout.unnamed};
  }

  void rewind() override {
    blocks_.rewind(rules_.layout.data_offset, rules_.layout.data_line);
    next_line_ = rules_.layout.data_line;
  }

  Piece next() override {
    if (next_line_ > rules_.last_line.value_or(next_line_)) return {};
    const std::size_t size =
        std::clamp(names().size() * kBlockBytesPerColumn, kBlockBytes, kLongestCell - BlockReader::kTail);
    std::optional<Block> block = blocks_.next(size, rules_.layout.separator);
    if (!block) return {};
    block->first_line = next_line_;
    next_line_ += rules_.is_sheet ? count_records(*block) : block->line_ends;
    return [this, block = std::move(*block)] {
      Findings notes;
      Batch batch = tokenize(block, rules_, notes);
      const std::scoped_lock lock(mutex_);
      if (!notes.empty()) notes_[block.first_line] = std::move(notes);
      return batch;
    };
  }

  Findings findings() const override {
    Findings all = origin_.findings;
    std::ranges::copy(rules_.layout.findings, std::back_inserter(all));
    std::size_t count = 0;
    for (const auto& entry : notes_) {
      for (const Finding& note : entry.second) {
        if (count++ < kMostNotes) all.push_back(note);
      }
    }
    if (count > kMostNotes)
      all.push_back(
          {Topic::layout, "", count - kMostNotes, counted(count - kMostNotes, "more such line") + " skipped"});
    return all;
  }

 private:
  std::string describe_separator() const {
    constexpr std::string_view kUsual = ",;\t| ";
    constexpr std::array kNames = {"commas", "semicolons", "tabs", "bars", "spaces"};
    if (names().size() == 1) return "text with one column";
    const char separator = rules_.layout.separator;
    const std::size_t usual = kUsual.find(separator);
    return "text separated by " + (usual < kNames.size() ? kNames[usual] : in_quotes({&separator, 1}));
  }

  static std::size_t count_records(const Block& block) {
    RecordReader reader(block.text(), ',', 0, true);
    std::size_t count = 0;
    for (Record record; reader.next(record);) ++count;
    return count;
  }

  BlockReader blocks_;
  CsvOrigin origin_;
  TextRules rules_;
  std::size_t next_line_ = 1;
  std::mutex mutex_;
  std::map<std::size_t, Findings> notes_;  // By their block's first line.
};

}  // namespace

std::unique_ptr<Source> open_csv(TextFile file, const ReadOptions& options, CsvOrigin origin) {
  return std::make_unique<CsvSource>(std::move(file), options, std::move(origin));
}

}  // namespace tamis
