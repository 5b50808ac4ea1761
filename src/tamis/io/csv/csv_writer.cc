#include "tamis/io/csv/csv_writer.h"

#include <algorithm>
#include <cmath>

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

// 1.125 could have a thousands separator, and 1.1250 cannot.
void append_real(const Column& column, std::size_t row, std::string& out) {
  const double value = std::get<Reals>(column)[row];
  if (value == 1 || (value == 0 && !std::signbit(value))) {
    out += value == 1 ? '1' : '0';
    return;
  }
  const std::size_t start = out.size();
  append_cell(column, row, out);
  const double size = std::abs(value);
  if (out.size() > start + 4 && out[out.size() - 4] == '.' && size >= 1 && size < 1000) out += '0';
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
  std::string text;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (row == 16) text.reserve(text.size() * batch.rows / 14);
    const std::size_t start = text.size();
    for (const Column& column : batch.columns) {
      if (std::holds_alternative<Reals>(column)) {
        append_real(column, row, text);
      } else if (const auto* levels = std::get_if<Levels>(&column)) {
        append_text((*levels)[row], separator, text);
      } else if (const auto* texts = std::get_if<Texts>(&column)) {
        append_text((*texts)[row], separator, text);
      } else {
        append_cell(column, row, text);
      }
      text += separator;
    }
    // A row of nothing but gaps would be taken for an empty line, and lost.
    if (text.size() == start + batch.columns.size()) text.insert(start, "NA");
    text.back() = '\n';
  }
  return text;
}

}  // namespace tamis
