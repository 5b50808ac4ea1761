#include "harness.h"
#include "tamis/io/csv/csv_source.h"
#include "tamis/io/json/json_lines.h"
#include "tamis/io/statistical/arff.h"

// The last byte chooses the flags.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tamis;
  if (size == 0) return 0;
  const unsigned choice = data[size - 1];
  const TextFile file(as_file(std::string(fuzz::text_of(data, size - 1))), Compression::none, choice == 1 ? "gbk" : "");
  ReadOptions options{.no_header = choice == 2 || choice == 3};
  if (choice == 3 || choice == 4) options.first_row = 3;
  if (choice == 5) options.header_row = 2;
  if (choice == 6) options.last_row = 4;
  if (choice == 7) options.separator = ' ';
  if (choice == 8) options.names = {"a", "b"};
  if (choice == 9) options.quotes = Quotes::none;
  options.skips_bad_rows = choice == 10;
  if (choice == 11 || choice == 12) options.gap_rows = choice == 11 ? GapRows::keep_inner : GapRows::keep_all;
  fuzz::read_or_refuse([&] {
    if (data[0] == '@') return open_arff(file);
    return data[0] == '{' || data[0] == '[' ? open_json_lines(file, Job(1)) : open_csv(file, options, {});
  });
  return 0;
}
