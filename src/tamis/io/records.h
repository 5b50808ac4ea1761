// Splits text into records one at a time, knowing their lines. Arrow's tokenizer reads the regular blocks of a file;
// this reads the first lines, whose layout is not yet known, and blocks with anything irregular in them.
#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace tamis {

// Whether the quote at `offset` starts a cell, spaces aside. Any other quote is an ordinary character.
bool opens_cell(std::string_view text, std::size_t offset, char separator);

// The offset of the quote that closes the one at `opening`, or npos.
std::size_t closing_quote(std::string_view text, std::size_t opening);

struct Record {
  std::size_t line = 0;
  std::size_t offset = 0;
  std::vector<std::string_view> cells;
  std::string fault;           // What is wrong with its quotes, if anything.
  bool is_empty_line = false;  // It has no separator, quote or character but spaces.

  std::size_t filled() const;  // Cells that are not blank.
  std::size_t used() const;    // Cells up to the last of those.
};

class RecordReader {
 public:
  // With `counts_records`, a line end inside a cell starts no new line: the numbers are then a spreadsheet's rows.
  RecordReader(std::string_view text, char separator, std::size_t first_line, bool counts_records)
      : text_(text), separator_(separator), line_(first_line), counts_records_(counts_records) {}

  // Returns false at the end. Cells last as long as the text and this reader.
  bool next(Record& record);

 private:
  std::string_view quoted_cell(Record& record);
  bool at_cell_end() const;
  void skip_spaces();

  std::string_view text_;
  char separator_;
  std::size_t line_;
  bool counts_records_;
  std::size_t at_ = 0;
  std::deque<std::string> unquoted_;
};

}  // namespace tamis
