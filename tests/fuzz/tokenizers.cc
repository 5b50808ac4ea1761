// The fast tokenizers must give the cells that reading one record at a time gives.
#include "harness.h"
#include "tamis/io/csv/records.h"
#include "tamis/io/csv/split.h"

// The last byte chooses the separator, the quotes and the width.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tamis;
  using fuzz::require;
  if (size < 2 || data[size - 2] != '\n') return 0;
  const unsigned choice = data[size - 1];
  const CellSyntax syntax{",\t;"[choice % 3], static_cast<Quotes>(choice / 3 % 3)};
  const std::size_t width = 1 + choice / 9 % 4;
  const std::string_view text = fuzz::text_of(data, size - 1);
  if (text.find('\0') != std::string_view::npos) return 0;
  const Block block{.bytes = Buffer<char>::copy_of(text), .line_ends = count_line_ends(text)};
  const std::optional<Batch> batch = split_regular(block, syntax, width);
  if (!batch) return 0;
  RecordReader reader(text, syntax, 1, false);
  Record record;
  for (std::size_t row = 0; row < batch->rows; ++row) {
    require(reader.next(record) && record.fault.empty());
    if (record.is_empty_line()) continue;
    require(record.cells.size() == width);
    for (std::size_t j = 0; j < width; ++j) require(std::get<Texts>(batch->columns[j])[row] == record.cells[j]);
  }
  require(!reader.next(record));
  return 0;
}
