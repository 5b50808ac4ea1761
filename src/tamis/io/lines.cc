#include "tamis/io/lines.h"

#include "tamis/base/error.h"
#include "tamis/base/files.h"
#include "tamis/infer/numbers.h"
#include "tamis/io/csv/blocks.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

Batch lines_of(const Block& block) {
  check_utf8(block.text(), block.first_line);
  const std::vector<std::string_view> lines = split_lines(block.text());
  return {.rows = lines.size(), .columns = {Texts::copy_of(lines).holding(block.bytes.owner())}};
}

class LineSource final : public Source {
 public:
  explicit LineSource(TextFile file) : blocks_(std::move(file)) {}

  const std::vector<std::string>& names() const override { return names_; }
  void rewind() override { blocks_.rewind(0, 1); }
  double share_fetched() const override { return blocks_.share_read(); }

  Piece next() override {
    std::optional<Block> block = blocks_.next(std::size_t{1} << 18U, std::nullopt);
    return block ? Piece([block = std::move(*block)] { return lines_of(block); }) : Piece();
  }

 private:
  BlockReader blocks_;
  std::vector<std::string> names_ = {"line"};
};

}  // namespace

std::vector<std::string_view> split_lines(std::string_view rest) {
  std::vector<std::string_view> lines;
  while (!rest.empty()) {
    rest.remove_prefix(lines.emplace_back(rest.substr(0, rest.find_first_of("\r\n"))).size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest.size()));
  }
  return lines;
}

std::unique_ptr<Source> open_lines(const std::filesystem::path& path, const std::string& encoding) {
  return std::make_unique<LineSource>(TextFile(open_file(path), compression_of(path), encoding));
}

std::vector<std::string> read_word_list(const std::filesystem::path& path) {
  const std::string text = within(path.string(), [&] { return read_file(path, std::size_t{1} << 28U); });
  if (std::min(find_invalid_utf8(text), text.find('\0')) != std::string::npos)
    fail("{}: a list of words must be saved as UTF-8", path.string());
  std::vector<std::string> words;
  for (std::string_view word : split_lines(text)) {
    word = trim(word);
    // In jieba's lists, a frequency and a tag may follow.
    const std::size_t space = word.find_first_of(" \t");
    if (space != std::string_view::npos && !is_ascii(word.substr(0, space)) && is_ascii(word.substr(space)) &&
        is_digit(word[space + 1]))
      word = word.substr(0, space);
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

}  // namespace tamis
