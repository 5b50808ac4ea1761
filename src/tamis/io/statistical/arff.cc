// The grammar is small, and no C or C++ library for it is kept up.
#include "tamis/io/statistical/arff.h"

#include <algorithm>
#include <charconv>
#include <deque>

#include "tamis/base/words.h"
#include "tamis/infer/numbers.h"
#include "tamis/io/csv/blocks.h"
#include "tamis/io/header_names.h"
#include "tamis/io/lines.h"
#include "tamis/table/levels.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

using Storage = std::deque<std::string>;

// The words of one line. A quoted one may have backslash escapes, and % starts a comment.
class Words {
 public:
  Words(std::string_view text, std::size_t line, Storage& storage) : rest_(text), line_(line), storage_(&storage) {}

  bool is_done() {
    skip_spaces();
    return rest_.empty() || rest_[0] == '%';
  }

  bool eat(char mark) {
    const bool is_there = !is_done() && rest_[0] == mark;
    rest_.remove_prefix(is_there ? 1 : 0);
    return is_there;
  }

  // Up to one of `ends`. A bare ? is a gap.
  std::string_view next(std::string_view ends) {
    skip_spaces();
    if (rest_.starts_with('\'') || rest_.starts_with('"')) return quoted();
    const std::string_view word = rest_.substr(0, rest_.find_first_of(ends));
    rest_.remove_prefix(word.size());
    return trim(word) == "?" ? std::string_view() : trim(word);
  }

  bool eat_keyword(std::string_view keyword) {
    const bool is_there = !is_done() && std::ranges::equal(rest_.substr(0, keyword.size()), keyword, {}, to_lower);
    rest_.remove_prefix(is_there ? keyword.size() : 0);
    return is_there;
  }

 private:
  void skip_spaces() { rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t"))); }

  std::string_view quoted() {
    std::string& word = storage_->emplace_back();
    std::size_t at = 1;
    for (; at < rest_.size() && rest_[at] != rest_[0]; ++at) {
      const bool escapes = rest_[at] == '\\' && at + 1 < rest_.size();
      const char c = rest_[escapes ? ++at : at];
      word += escapes && c == 'n' ? '\n' : escapes && c == 't' ? '\t' : escapes && c == 'r' ? '\r' : c;
    }
    if (at == rest_.size()) fail("the quote that opens on line {} is never closed", line_);
    rest_.remove_prefix(at + 1);
    return word;
  }

  std::string_view rest_;
  std::size_t line_;
  Storage* storage_;
};

struct Attribute {
  bool is_nominal = false;
  std::string absent = "0";  // What a sparse row means by leaving it out.
};

class ArffSource final : public Source {
 public:
  explicit ArffSource(TextFile file) : blocks_(std::move(file)) {
    std::vector<std::string> names;
    blocks_.rewind(0, 1);
    while (data_line_ == 0) {
      const std::optional<Block> block = blocks_.next(BlockReader::kTail, std::nullopt);
      if (!block) fail("it is not an ARFF file: it has no @data line");
      read_header(*block, names);
    }
    names_ = distinct_names(names, findings_);
  }

  const std::vector<std::string>& names() const override { return names_; }
  void rewind() override { blocks_.rewind(0, 1); }
  double share_fetched() const override { return blocks_.share_read(); }
  Dialect dialect() const override { return {.format = "ARFF", .decimal_points = true}; }
  Findings findings() const override { return findings_; }

  // A sparse row of two bytes has as many cells as any, so a wide table's blocks are small.
  Piece next() override {
    std::optional<Block> block =
        blocks_.next(std::clamp<std::size_t>(8'000'000 / (names_.size() + 1), 64, 1U << 19U), std::nullopt);
    return block ? Piece([this, block = std::move(*block)] { return to_batch(block); }) : Piece();
  }

 private:
  void read_header(const Block& block, std::vector<std::string>& names) {
    check_utf8(block.text(), block.first_line);
    Storage storage;
    for (std::size_t line = block.first_line; const std::string_view text : split_lines(block.text())) {
      Words words(text, line++, storage);
      if (words.is_done() || words.eat_keyword("@relation")) continue;
      if (words.eat_keyword("@data")) {
        data_line_ = line;
        return;
      }
      if (!words.eat_keyword("@attribute")) fail("line {} is not part of an ARFF header", line - 1);
      if (names.size() == kMostColumns) fail("it has more than {} columns, the limit", grouped(kMostColumns));
      names.emplace_back(words.next(" \t{"));
      if (words.eat_keyword("relational")) fail("the attribute {} holds tables, not cells", in_quotes(names.back()));
      attributes_.push_back(words.eat('{') ? Attribute{true, std::string(words.next(",}"))} : Attribute());
    }
  }

  // The cell of column j goes to `cells[j * stride]`.
  void read_row(Words& words, std::size_t line, std::string_view* cells, std::size_t stride) const {
    const std::size_t width = names_.size();
    std::size_t count = 0;
    if (words.eat('{')) {
      for (; count < width; ++count) cells[count * stride] = attributes_[count].absent;
      for (; !words.eat('}'); words.eat(',')) {
        const std::string_view digits = words.next(" \t,}");
        std::size_t j = width;
        std::from_chars(digits.data(), digits.data() + digits.size(), j);
        if (j >= width) fail("line {} is not a sparse row of {}", line, counted(width, "attribute"));
        cells[j * stride] = words.next(",}");
      }
    } else {
      for (; count < width && !words.is_done(); words.eat(',')) cells[count++ * stride] = words.next(",\t%");
    }
    if (count < width || !words.is_done())
      fail("line {} does not have one value for each of the {}", line, counted(width, "attribute"));
  }

  Batch to_batch(const Block& block) const {
    check_utf8(block.text(), block.first_line);
    const auto storage = std::make_shared<Storage>();
    std::vector<Words> rows;
    std::vector<std::int64_t> lines;
    for (std::size_t line = block.first_line; const std::string_view text : split_lines(block.text())) {
      Words words(text, line, *storage);
      if (line++ < data_line_ || words.is_done()) continue;
      rows.push_back(words);
      lines.push_back(static_cast<std::int64_t>(line - 1));
    }
    if (rows.size() * names_.size() > 4 * kLongestCell) fail("its rows are too sparse to make a table");
    Texts cells = Texts(rows.size() * names_.size()).holding(storage).holding(block.bytes.owner());
    for (std::size_t row = 0; row < rows.size(); ++row)
      read_row(rows[row], static_cast<std::size_t>(lines[row]), cells.writable() + row, rows.size());
    Batch batch{.rows = rows.size(), .lines = Integers::copy_of(lines)};
    for (std::size_t j = 0; j < names_.size(); ++j) {
      const Column column = cells.slice(j * batch.rows, batch.rows);
      batch.columns.push_back(attributes_[j].is_nominal ? to_levels(column) : column);
    }
    return batch;
  }

  BlockReader blocks_;
  std::vector<Attribute> attributes_;
  std::vector<std::string> names_;
  std::size_t data_line_ = 0;
  Findings findings_;
};

}  // namespace

std::unique_ptr<Source> open_arff(TextFile file) { return std::make_unique<ArffSource>(std::move(file)); }

}  // namespace tamis
