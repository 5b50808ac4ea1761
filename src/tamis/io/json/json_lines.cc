#include "tamis/io/json/json_lines.h"

#include <deque>
#include <functional>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/io/csv/blocks.h"
#include "tamis/io/header_names.h"
#include "tamis/io/json/json_array.h"
#include "tamis/io/json/json_object.h"
#include "tamis/table/levels.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{512} << 10U;

// Calls `on_line` with the number of each line that is not blank, and then, if that returns true, `on_member` for what
// it holds.
void read_lines(const Block& block, std::string_view noun, bool wants_values,
                const std::function<bool(std::size_t, std::string_view)>& on_line,
                const JsonObjectReader::OnMember& on_member) {
  JsonObjectReader reader(wants_values);
  check_utf8(block.text(), block.first_line);
  std::size_t number = block.first_line;
  for (std::string_view rest = block.text(); !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    if (trim(line).empty()) continue;
    if (on_line(number, line)) reader.read(line, rest.size(), noun, number, on_member);
  }
}

struct Keys {
  std::deque<std::string> list;
  Dictionary index;

  // Moves `column` to that of the key. Keys mostly come in the same order, so the next column is tried first.
  bool move_to(std::string_view key, std::size_t& column) const {
    const std::vector<std::string_view>& names = index.names();
    if (++column >= names.size()) column = 0;
    if (column < names.size() && are_equal(names[column], key)) return true;
    const std::int32_t found = index.find(key);
    column = found == kLevelGap ? names.size() : static_cast<std::size_t>(found);
    return found != kLevelGap;
  }

  bool ends_with_key(std::string_view text, std::size_t column) const {
    const std::string_view key = index.names()[column];
    return text.size() > key.size() && text[text.size() - key.size() - 1] == '"' &&
           are_equal(text.substr(text.size() - key.size()), key);
  }

  // False if the line surely has none but these, which needs no parsing: a key is a quoted text before a colon.
  bool may_lack_one_of(std::string_view line) const {
    if (list.empty() || line.find('\\') != std::string_view::npos) return true;
    std::size_t column = list.size();
    for (std::size_t colon = line.find(':', 2); colon != std::string_view::npos; colon = line.find(':', colon + 1)) {
      if (static_cast<unsigned char>(line[colon - 1]) <= ' ') return true;
      if (line[colon - 1] != '"') continue;
      if (const std::size_t next = column + 1 < list.size() ? column + 1 : 0;
          ends_with_key(line.substr(0, colon - 1), next)) {
        column = next;
        continue;
      }
      const std::size_t start = line.rfind('"', colon - 2) + 1;
      if (!move_to(line.substr(start, colon - 1 - start), column)) return true;
    }
    return false;
  }

  // Returns whether it is new.
  bool add(std::string_view key) {
    if (index.find(key) != kLevelGap) return false;
    index.add(list.emplace_back(key));
    if (list.size() > kMostColumns) fail("it has more than {} keys, the limit for columns", grouped(kMostColumns));
    return true;
  }
};

struct BlockKeys {
  Keys keys;
  std::size_t lines = 0;
  bool all_nested = true;

  BlockKeys(const Block& block, std::string_view noun) {
    std::size_t column = 0;
    read_lines(
        block, noun, false,
        [&](std::size_t, std::string_view line) {
          ++lines;
          return keys.may_lack_one_of(line);
        },
        [&](std::string_view key, std::string_view value) {
          all_nested &= value.starts_with('{') || value.starts_with('[');
          if (!keys.move_to(key, column)) keys.add(key);
        });
  }
};

class JsonLinesSource final : public Source {
 public:
  JsonLinesSource(TextFile file, bool is_array, const Job& job) : blocks_(std::move(file)), is_array_(is_array) {
    std::vector<std::string> keys;
    std::size_t lines = 0;
    bool all_nested = true;
    blocks_.rewind(0, 1);
    job.stream([&]() -> Job::Task {
      std::optional<Block> block = blocks_.next(kBlockBytes, std::nullopt);
      if (!block) return {};
      return [&, block = std::move(*block)] {
        return [&, found = std::make_shared<BlockKeys>(block, noun())] {
          lines += found->lines;
          all_nested &= found->all_nested;
          for (const std::string& key : found->keys.list) {
            if (keys_.add(key)) keys.emplace_back(trim(key));
          }
        };
      };
    });
    if (keys.empty()) throw NoRows("the table is empty");
    if (lines == 1 && all_nested && !is_array)
      fail(
          "it is one JSON document, and a table has an object for each row. In pandas, write it with "
          "orient=\"records\"");
    names_ = distinct_names(keys, findings_);
  }

  const std::vector<std::string>& names() const override { return names_; }
  void rewind() override { blocks_.rewind(0, 1); }
  double share_fetched() const override { return blocks_.share_read(); }
  Dialect dialect() const override { return {.format = is_array_ ? "JSON" : "JSON Lines", .decimal_points = true}; }
  Findings findings() const override { return findings_; }

  Piece next() override {
    std::optional<Block> block = blocks_.next(kBlockBytes, std::nullopt);
    if (!block) return {};
    return [this, block = std::move(*block)] { return to_batch(block); };
  }

 private:
  std::string_view noun() const { return is_array_ ? "row" : "line"; }

  Batch to_batch(const Block& block) const {
    const std::size_t most_rows = block.line_ends + 1;
    if (most_rows * names_.size() > 16 * kLongestCell) fail("its lines share too few keys to make a table");
    const auto values = std::make_shared<std::deque<std::string>>();
    Texts cells = Texts::generate(most_rows * names_.size(), [](std::size_t) { return std::string_view(); })
                      .holding(values)
                      .holding(block.bytes.owner());
    std::vector<std::int64_t> lines;
    std::size_t column = 0;
    read_lines(
        block, noun(), true,
        [&](std::size_t line, std::string_view) {
          lines.push_back(static_cast<std::int64_t>(line));
          return true;
        },
        [&](std::string_view key, std::string_view value) {
          if (!keys_.move_to(key, column)) fail("it changed while it was being read");
          std::string_view& cell = cells.writable()[column * most_rows + lines.size() - 1];
          if (cell.data() != nullptr) fail("{} {} has the key {} twice", noun(), lines.back(), in_quotes(key));
          const bool is_in_block =
              !std::less()(value.data(), block.bytes.begin()) && std::less()(value.data(), block.bytes.end());
          cell = is_in_block ? value : value.empty() ? "" : std::string_view(values->emplace_back(value));
        });
    Batch batch{
        .rows = lines.size(), .lines = Integers::copy_of(lines), .lines_are_rows = is_array_, .stores_numbers = true};
    for (std::size_t j = 0; j < names_.size(); ++j) batch.columns.emplace_back(cells.slice(j * most_rows, batch.rows));
    return batch;
  }

  BlockReader blocks_;
  bool is_array_;
  Keys keys_;
  std::vector<std::string> names_;
  Findings findings_;
};

}  // namespace

std::unique_ptr<Source> open_json_lines(TextFile file, const Job& job) {
  const bool is_array = trim(file.head()).starts_with('[');
  if (is_array) file.filter_by([] { return std::bind_front(&ArraySplitter::convert, ArraySplitter()); });
  return std::make_unique<JsonLinesSource>(std::move(file), is_array, job);
}

}  // namespace tamis
