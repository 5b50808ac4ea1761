// Splits text into records one at a time, knowing their lines. Faster tokenizers read the regular blocks of a file;
// this reads the first lines, whose layout is not yet known, and blocks with anything irregular in them.
#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/io/csv/quotes.h"

namespace tamis {

struct Record {
  std::size_t line = 0;
  std::size_t offset = 0;
  std::string_view text;  // As written, without its line end.
  std::vector<std::string_view> cells;
  std::string fault;  // What is wrong with its quotes, if anything.
  bool has_line_ends = false;

  std::size_t filled() const;  // Cells that are not blank.
  std::size_t used() const;    // Cells up to the last of those.
  // Whether it has no separator, quote or character but spaces.
  bool is_empty_line() const;
  // Whether it starts as comments do, and as cells such as #1, #N/A and #### do not.
  bool looks_like_comment() const;
};

class RecordReader {
 public:
  // With `counts_records`, a line end inside a cell starts no new line: the numbers are then a spreadsheet's rows.
  RecordReader(std::string_view text, CellSyntax syntax, std::size_t first_line, bool counts_records)
      : text_(text), syntax_(syntax), line_(first_line), counts_records_(counts_records) {}

  // Returns false at the end. Cells last as long as the text and this reader.
  bool next(Record& record);

  // Goes on from the line after that on which `record` starts, as if its quotes had held no line end.
  void resume_below(const Record& record);

 private:
  std::string_view quoted_cell(const QuotedCell& quoted, Record& record);
  bool at_cell_end() const;
  void pass_cell();
  void skip_spaces();
  void pass_line_end();

  std::string_view text_;
  CellSyntax syntax_;
  std::size_t line_;
  bool counts_records_;
  std::size_t at_ = 0;
  std::deque<std::string> unquoted_;
};

}  // namespace tamis
