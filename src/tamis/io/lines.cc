#include "tamis/io/lines.h"

#include "tamis/base/error.h"
#include "tamis/io/blocks.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

Batch lines_of(const Block& block) {
  check_utf8(block.text(), block.first_line);
  std::vector<std::string_view> lines;
  for (std::string_view rest = block.text(); !rest.empty();) {
    rest.remove_prefix(lines.emplace_back(rest.substr(0, rest.find_first_of("\r\n"))).size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest.size()));
  }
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

std::unique_ptr<Source> open_lines(const std::filesystem::path& path, const std::string& encoding) {
  return std::make_unique<LineSource>(TextFile(open_file(path), compression_of(path), encoding));
}

std::vector<std::string> read_word_list(const std::filesystem::path& path) {
  const Batch lines = within(path.string() + ", a list of words that must be saved as UTF-8",
                             [&] { return gather(*open_lines(path, ""), Job(1)); });
  std::vector<std::string> words;
  for (std::size_t row = 0; row < lines.rows; ++row) {
    if (const std::string_view word = trim(std::get<Texts>(lines.columns[0])[row]); !word.empty())
      words.emplace_back(word);
  }
  return words;
}

}  // namespace tamis
