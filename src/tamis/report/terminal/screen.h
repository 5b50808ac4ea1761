// Text for a terminal, laid out by the width that characters really take.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/base/message.h"
#include "tamis/text/display.h"

namespace tamis {

using TextRows = std::vector<std::vector<std::string>>;

// Lines of cells in columns. `alignment` has an 'l' or an 'r' for each.
std::vector<std::string> line_up(const TextRows& rows, std::string_view alignment);

// A bar that is `share` of `width` long, and never empty.
std::string bar(double share, std::size_t width);

// Sections, each with a label in the margin.
class Page {
 public:
  explicit Page(std::size_t width, Wording hints = as_flag) : width_(width), wording_(hints) {}

  Wording wording() const { return wording_; }

  // The width beside the margin.
  std::size_t room() const { return width_ - kMargin; }

  // The next line gets this label.
  void section(std::string_view label) { label_ = label; }
  // Wraps at spaces.
  void paragraph(const Message& text, std::size_t indent = 0);
  void blank_line() { text_ += '\n'; }
  void lines(std::span<const std::string> lines);
  // `lead`, as many of the names as fit on the line, and `tail`.
  void names(std::string_view lead, std::span<const std::string> names, const Message& tail = {});

  const std::string& text() const { return text_; }

 private:
  static constexpr std::size_t kMargin = 9;

  void line(std::string_view text);

  std::size_t width_;
  Wording wording_;
  std::string label_;
  std::string text_;
};

}  // namespace tamis
