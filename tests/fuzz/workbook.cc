#include "tamis/io/workbook/workbook.h"

#include <minizip/mz.h>
#include <minizip/mz_strm.h>
#include <minizip/mz_zip.h>
#include <minizip/mz_zip_rw.h>
#include <sys/mman.h>

#include <array>
#include <string>

#include "harness.h"

// The input is the XML of a workbook's parts, with a zero byte between them. Mutating an archive would only ever break
// its checksums.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tamis;
  static const std::string path = fmt::format("/proc/self/fd/{}", memfd_create("workbook", 0));
  constexpr std::array kParts = {"xl/sheet.xml", "xl/strings.xml", "xl/styles.xml", "xl/workbook.xml",
                                 "xl/_rels/workbook.xml.rels"};
  void* writer = mz_zip_writer_create();
  fuzz::require(mz_zip_writer_open_file(writer, path.c_str(), 0, 0) == MZ_OK);
  std::string_view rest = fuzz::text_of(data, size);
  for (const char* name : kParts) {
    std::string part(rest.substr(0, rest.find('\0')));
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
    mz_zip_file entry{.compression_method = MZ_COMPRESS_METHOD_STORE, .filename = name};
    mz_zip_writer_add_buffer(writer, part.data(), static_cast<std::int32_t>(part.size()), &entry);
  }
  mz_zip_writer_delete(&writer);
  fuzz::read_or_refuse([] { return open_sheet(path, {}); });
  return 0;
}
