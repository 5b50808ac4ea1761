#include "tamis/io/csv/csv_writer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include <fmt/compile.h>

#include "tamis/base/random.h"
#include "tamis/io/csv/formulas.h"

namespace tamis {
namespace {

void append_text(std::string_view text, char separator, std::string& out) {
  if (needs_guard(text)) {
    append_quoted("'" + std::string(text), separator, out);
  } else {
    append_quoted(text, separator, out);
  }
}

// Finding a number's shortest digits is slow, and most columns repeat a few values, so recent ones are remembered.
class RealWriter {
 public:
  static constexpr std::size_t kRoom = 32;

  // `out` has room for kRoom bytes. Returns the end of the number.
  char* write(double value, char* out) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    Spelling& known = recent_[bits * kGoldenRatio >> (64 - kPlaceBits)];
    if (known.bits == bits) {
      std::memcpy(out, known.text.data(), known.text.size());
      return out + known.size;
    }
    if (out == nullptr) __builtin_unreachable();  // Or GCC warns of the path that fmt has for it.
    char* end = std::isnan(value) ? out : fmt::format_to(out, FMT_COMPILE("{}"), value);
    // 1.125 could have a thousands separator, and 1.1250 cannot.
    if (end - out > 4 && end - out < 9 && end[-4] == '.' && std::abs(value) >= 1 && std::abs(value) < 1000)
      *end++ = '0';
    // A value is kept when it comes a second time, since reading back what was just written stalls the processor.
    if (std::exchange(known.offered, static_cast<std::uint32_t>(bits)) != static_cast<std::uint32_t>(bits)) return end;
    std::tie(known.bits, known.size) = std::pair(bits, static_cast<std::uint32_t>(end - out));
    std::memcpy(known.text.data(), out, known.text.size());
    return end;
  }

 private:
  static constexpr unsigned kPlaceBits = 9;

  struct Spelling {
    std::uint64_t bits = 0;
    std::uint32_t offered = 0;
    std::uint32_t size = 1;
    std::array<char, kRoom> text = {'0'};
  };

  std::vector<Spelling> recent_ = std::vector<Spelling>(std::size_t{1} << kPlaceBits);
};

void append_other(const Column& column, std::size_t row, char separator, std::string& out) {
  if (const auto* levels = std::get_if<Levels>(&column)) {
    append_text((*levels)[row], separator, out);
  } else if (const auto* texts = std::get_if<Texts>(&column)) {
    append_text((*texts)[row], separator, out);
  } else {
    append_cell(column, row, out);
  }
}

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
  std::vector<const double*> reals;
  for (const Column& column : batch.columns)
    reals.push_back(std::holds_alternative<Reals>(column) ? std::get<Reals>(column).data() : nullptr);
  RealWriter writer;
  std::string run(reals.size() * (RealWriter::kRoom + 1), ' ');  // Numbers that stand side by side.
  std::string text;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (row == 16) text.reserve(text.size() * batch.rows / 14);
    const std::size_t start = text.size();
    for (std::size_t j = 0; j < reals.size();) {
      char* end = run.data();
      for (; j < reals.size() && reals[j] != nullptr; ++j) {
        end = writer.write(reals[j][row], end);
        *end++ = separator;
      }
      if (end != run.data()) text.append(run.data(), static_cast<std::size_t>(end - run.data()));
      if (j == reals.size()) break;
      append_other(batch.columns[j++], row, separator, text);
      text += separator;
    }
    // A row of nothing but gaps would be taken for an empty line, and lost.
    if (text.size() == start + batch.columns.size()) text.insert(start, "NA");
    text.back() = '\n';
  }
  return text;
}

}  // namespace tamis
