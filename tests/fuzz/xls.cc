#include "tamis/io/workbook/xls.h"

#include "harness.h"

// The input is a compound file, or a bare stream of records.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tamis;
  fuzz::may_refuse([&] {
    Sheet sheet = open_xls(fuzz::text_of(data, size), "")->read(0);
    Findings findings;
    sheet.join_header(findings);
    fuzz::require(sheet.to_csv().empty() == sheet.is_empty());
  });
  return 0;
}
