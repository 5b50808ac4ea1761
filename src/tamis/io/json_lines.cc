#include "tamis/io/json_lines.h"

#include <deque>
#include <functional>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/io/blocks.h"
#include "tamis/io/json_array.h"
#include "tamis/io/layout.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

using Json = nlohmann::json;
using OnMember = std::function<void(const std::string& key, std::string_view value)>;

constexpr std::size_t kBlockBytes = std::size_t{512} << 10U;
constexpr std::size_t kDeepest = 64;

// Receives the events of one line, and reports the members of its object.
class LineReader final : public nlohmann::json_sax<Json> {
 public:
  LineReader(const OnMember& on_member, std::string_view noun, std::size_t line)
      : on_member_(&on_member), noun_(noun), line_(line) {}

  bool null() override { return value(depth_ > 1 ? "null" : ""); }
  bool boolean(bool truth) override { return value(truth ? "true" : "false"); }
  bool number_integer(std::int64_t number) override { return value(std::to_string(number)); }
  bool number_unsigned(std::uint64_t number) override { return value(std::to_string(number)); }
  bool number_float(double /*number*/, const std::string& digits) override { return value(digits); }
  bool string(std::string& text) override { return depth_ > 1 ? value(Json(text).dump()) : value(text); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open('{'); }
  bool start_array(std::size_t /*size*/) override { return open('['); }
  bool end_object() override { return close('}'); }
  bool end_array() override { return close(']'); }

  bool key(std::string& name) override {
    if (depth_ > 1) return value(Json(name).dump() + ':');
    key_ = name;
    return true;
  }

  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& /*error*/) override {
    refuse();
  }

 private:
  [[noreturn]] void refuse() const {
    fail("{} {} is not one JSON object. A table is an array of objects, or has an object on each line", noun_, line_);
  }

  bool value(std::string_view text) {
    if (depth_ == 0) refuse();
    if (text.size() + nested_.size() > kLongestCell)
      fail("{} {} has a cell longer than the limit of {} MB", noun_, line_, kLongestCell >> 20U);
    if (depth_ == 1) {
      (*on_member_)(key_, text);
    } else {
      if (!nested_.empty() && std::string_view("{[:").find(nested_.back()) == std::string_view::npos) nested_ += ',';
      nested_ += text;
    }
    return true;
  }

  bool open(char bracket) {
    if (depth_ == 0 && bracket == '[') refuse();
    if (++depth_ > kDeepest) fail("{} {} is nested more than {} levels deep", noun_, line_, kDeepest);
    return depth_ == 1 || value({&bracket, 1});
  }

  bool close(char bracket) {
    nested_ += bracket;
    return --depth_ != 1 || value(std::exchange(nested_, {}));
  }

  const OnMember* on_member_;
  std::string_view noun_;
  std::size_t line_;
  std::size_t depth_ = 0;
  std::string key_;
  std::string nested_;
};

// Calls `on_line` with the number of each line that is not blank, and then `on_member` for what it holds.
void read_lines(const Block& block, std::string_view noun, const std::function<void(std::size_t)>& on_line,
                const OnMember& on_member) {
  check_utf8(block.text(), block.first_line);
  std::size_t number = block.first_line;
  for (std::string_view rest = block.text(); !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    if (trim(line).empty()) continue;
    on_line(number);
    LineReader reader(on_member, noun, number);
    const bool has_nan = line.find("NaN") != std::string_view::npos || line.find("Infinity") != std::string_view::npos;
    const std::string mended = has_nan ? without_bare_nan(line) : "";
    Json::sax_parse(has_nan ? mended : line, static_cast<nlohmann::json_sax<Json>*>(&reader));
  }
}

class JsonLinesSource final : public Source {
 public:
  JsonLinesSource(TextFile file, bool is_array) : blocks_(std::move(file)), is_array_(is_array) {
    std::vector<std::string> keys;
    std::size_t lines = 0;
    bool all_nested = true;
    blocks_.rewind(0, 1);
    while (const auto block = blocks_.next(kBlockBytes, std::nullopt)) {
      read_lines(
          *block, noun(), [&](std::size_t) { ++lines; },
          [&](const std::string& key, std::string_view value) {
            all_nested &= value.starts_with('{') || value.starts_with('[');
            if (columns_.try_emplace(key, keys.size()).second) keys.emplace_back(trim(key));
            if (keys.size() > kMostColumns)
              fail("it has more than {} keys, the limit for columns", grouped(kMostColumns));
          });
    }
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
    Texts cells =
        Texts::generate(most_rows * names_.size(), [](std::size_t) { return std::string_view(); }).holding(values);
    std::vector<std::int64_t> lines;
    read_lines(
        block, noun(), [&](std::size_t line) { lines.push_back(static_cast<std::int64_t>(line)); },
        [&](const std::string& key, std::string_view value) {
          const auto column = columns_.find(key);
          if (column == columns_.end()) fail("it changed while it was being read");
          std::string_view& cell = cells.writable()[column->second * most_rows + lines.size() - 1];
          if (cell.data() != nullptr) fail("{} {} has the key {} twice", noun(), lines.back(), in_quotes(key));
          cell = values->emplace_back(value);
        });
    Batch batch{
        .rows = lines.size(), .lines = Integers::copy_of(lines), .lines_are_rows = is_array_, .stores_numbers = true};
    for (std::size_t j = 0; j < names_.size(); ++j) batch.columns.emplace_back(cells.slice(j * most_rows, batch.rows));
    return batch;
  }

  BlockReader blocks_;
  bool is_array_;
  std::unordered_map<std::string, std::size_t> columns_;
  std::vector<std::string> names_;
  Findings findings_;
};

}  // namespace

std::unique_ptr<Source> open_json_lines(TextFile file) {
  std::string head(1024, '\0');
  file.rewind();
  head.resize(file.read(head.data(), head.size()));
  const bool is_array = trim(head).starts_with('[');
  if (is_array) file.filter_by([] { return std::bind_front(&ArraySplitter::convert, ArraySplitter()); });
  return std::make_unique<JsonLinesSource>(std::move(file), is_array);
}

}  // namespace tamis
