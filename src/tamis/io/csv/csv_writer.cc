#include "tamis/io/csv/csv_writer.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "tamis/io/csv/formulas.h"
#include "tamis/table/number_texts.h"

namespace tamis {
namespace {

void append_text(std::string_view text, char separator, std::string& out) {
  if (needs_guard(text)) {
    append_quoted("'" + std::string(text), separator, out);
  } else {
    append_quoted(text, separator, out);
  }
}

void append_other(const Column& column, std::size_t row, char separator, std::string& out) {
  if (const auto* levels = std::get_if<Levels>(&column)) {
    append_text((*levels)[row], separator, out);
  } else if (const auto* texts = std::get_if<Texts>(&column)) {
    append_text((*texts)[row], separator, out);
  } else {
    append_cell(column, row, out);
  }
}

// Integers of up to 15 digits are spelt as their reals are.
std::optional<Reals> as_reals(const Column& column) {
  const auto is_short = [](std::int64_t value) {
    return value == kIntegerGap || std::abs(value) < 1'000'000'000'000'000;
  };
  const auto* integers = std::get_if<Integers>(&column);
  if (std::holds_alternative<Reals>(column) || (integers != nullptr && std::ranges::all_of(*integers, is_short)))
    return to_reals(column);
  return std::nullopt;
}

// A few rows, which stay in the processor's cache. Their cells are spelt by column, and then joined by row.
class Lines {
 public:
  static constexpr std::size_t kCells = 768;
  static constexpr std::size_t kLanes = 8;  // Of the widest vectors.

  Lines(const Batch& batch, char separator)
      : separator_(separator),
        most_rows_(kLanes * std::max<std::size_t>(1, kCells / kLanes / (batch.columns.size() + 1))) {
    for (const Column& column : batch.columns) {
      const std::optional<Reals> reals = as_reals(column);
      reals ? reals_.push_back(*reals) : others_.push_back(&column);
      is_number_.push_back(reals ? 1 : 0);
    }
  }

  std::size_t most_rows() const { return most_rows_; }

  // It lasts until the next call.
  std::string_view of(std::size_t first, std::size_t rows) {
    values_.resize(rows * reals_.size());
    for (double* out = values_.data(); const Reals& reals : reals_) out = std::copy_n(&reals[first], rows, out);
    numbers_.spell(values_);
    texts_.clear();
    starts_.assign(1, 0);
    for (const Column* column : others_) {
      for (std::size_t row = first; row < first + rows; ++row) {
        append_other(*column, row, separator_, texts_);
        starts_.push_back(texts_.size());
      }
    }
    texts_.append(kCopied, ' ');
    const std::size_t room =
        rows * is_number_.size() * (NumberTexts::kLongest + 1) + texts_.size() + NumberTexts::kRoom;
    lines_.resize(std::max(lines_.size(), room));
    char* end = lines_.data();
    for (std::size_t row = 0; row < rows; ++row) end = write_row(row, rows, end);
    return {lines_.data(), end};
  }

 private:
  static constexpr std::size_t kCopied = 32;  // At once, for a short text.

  char* write_row(std::size_t row, std::size_t rows, char* start) const {
    const char separator = separator_;
    char* out = start;
    for (std::size_t number = row, text = row; const std::uint8_t is_number : is_number_) {
      out = is_number != 0 ? numbers_.write(std::exchange(number, number + rows), out)
                           : write_text(std::exchange(text, text + rows), out);
      *out++ = separator;
    }
    // A row of nothing but gaps would be taken for an empty line, and lost.
    if (out == start + is_number_.size()) out = std::fill_n(std::copy_n("NA", 2, start), is_number_.size(), separator);
    out[-1] = '\n';
    return out;
  }

  char* write_text(std::size_t place, char* out) const {
    const std::size_t size = starts_[place + 1] - starts_[place];
    size <= kCopied ? std::memcpy(out, &texts_[starts_[place]], kCopied)
                    : std::memcpy(out, &texts_[starts_[place]], size);
    return out + size;
  }

  char separator_;
  std::size_t most_rows_;
  std::vector<Reals> reals_;
  std::vector<const Column*> others_;
  std::vector<std::uint8_t> is_number_;
  // The cells of the present rows, column after column.
  std::vector<double> values_;
  NumberTexts numbers_;
  std::string texts_;
  std::vector<std::size_t> starts_;
  std::string lines_;
};

}  // namespace

void append_quoted(std::string_view text, char separator, std::string& out) {
  // Any separator gets quotes, so that the file cannot be taken for one of another kind.
  const auto is_special = [&](char c) {
    return c == separator || c == '"' || c == ',' || c == ';' || c == '|' || c == '\t' || c == '\n' || c == '\r';
  };
  if (std::ranges::none_of(text, is_special)) {
    out += text;
    return;
  }
  out += '"';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

std::string csv_header(std::span<const std::string> names, char separator) {
  std::string line;
  for (const std::string& name : names) {
    append_text(name, separator, line);
    line += &name == &names.back() ? '\n' : separator;
  }
  return line;
}

std::string csv_rows(const Batch& batch, char separator) {
  Lines lines(batch, separator);
  std::string text;
  for (std::size_t first = 0; first < batch.rows; first += lines.most_rows()) {
    const std::size_t rows = std::min(lines.most_rows(), batch.rows - first);
    const std::string_view next = lines.of(first, rows);
    if (first == 0) text.reserve(next.size() * (batch.rows + batch.rows / 8) / rows);
    text += next;
  }
  return text;
}

}  // namespace tamis
