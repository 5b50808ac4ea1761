// The cells of one sheet, from either kind of workbook.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/base/findings.h"

namespace tamis {

// Rows and columns count from 0, and both ends belong to it.
struct CellRange {
  std::size_t top = 0;
  std::size_t left = 0;
  std::size_t bottom = 0;
  std::size_t right = 0;
};

class Sheet {
 public:
  // Excel's own limits.
  static constexpr std::size_t kMostRows = 1'048'576;
  static constexpr std::size_t kMostColumns = 16'384;

  // A few bytes of a file can refer to a long shared string, so text has a limit of its own.
  static void check_text_size(std::size_t bytes);

  // The cells of a row come from left to right. An empty one is ignored.
  void add(std::size_t row, std::size_t column, std::string_view text);
  void merge(const CellRange& range);
  bool is_empty() const { return rows_.empty(); }

  // Makes one row of a header whose merged cells span several, with names such as spring_units.
  void join_header(Findings& findings);

  // A record for each row. A cell that is merged downwards stands in each row that has other cells.
  std::string to_csv() const;

 private:
  struct Cell {
    std::uint32_t column;
    std::uint32_t size;
    std::size_t offset;
  };

  std::string_view text_of(const Cell& cell) const { return std::string_view(text_).substr(cell.offset, cell.size); }
  std::string_view at(std::size_t row, std::size_t column) const;
  std::size_t find_header() const;
  bool has_names_below(const CellRange& range) const;
  std::size_t find_header_end(std::size_t top) const;

  std::string text_;
  std::vector<std::vector<Cell>> rows_;
  std::vector<CellRange> merged_;
  std::size_t filled_rows_ = 0;
  std::size_t leftmost_ = kMostColumns;
  std::size_t width_ = 0;
};

// A workbook's sheets, which are read when they are wanted.
class Workbook {
 public:
  struct Tab {
    std::string name;
    bool is_hidden = false;
  };

  Workbook() = default;
  Workbook(const Workbook&) = delete;
  Workbook& operator=(const Workbook&) = delete;
  virtual ~Workbook() = default;

  virtual const std::vector<Tab>& tabs() const = 0;
  virtual Sheet read(std::size_t index) = 0;
};

}  // namespace tamis
