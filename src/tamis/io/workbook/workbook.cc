#include "tamis/io/workbook/workbook.h"

#include <algorithm>
#include <charconv>
#include <fstream>

#include "tamis/base/files.h"
#include "tamis/base/words.h"
#include "tamis/infer/names.h"
#include "tamis/io/csv/csv_source.h"
#include "tamis/io/workbook/xls.h"
#include "tamis/io/workbook/xlsx.h"

namespace tamis {
namespace {

std::unique_ptr<Workbook> open_workbook(const std::filesystem::path& path, const std::string& encoding) {
  const bool is_zip = std::ifstream(path, std::ios::binary).get() == 'P';
  return is_zip ? open_xlsx(path) : open_xls(read_file(path, std::size_t{1} << 30U), encoding);
}

std::size_t find_sheet(const std::string& wanted, const std::vector<std::string>& names) {
  if (const auto found = NameIndex(names).find(wanted)) return *found;
  std::size_t number = 0;
  const char* end = wanted.data() + wanted.size();
  if (std::from_chars(wanted.data(), end, number).ptr == end && number >= 1 && number <= names.size())
    return number - 1;
  fail("there is no sheet {}.{}", in_quotes(wanted), suggestion(wanted, names, "The sheets are"));
}

}  // namespace

std::unique_ptr<Source> open_sheet(const std::filesystem::path& path, ReadOptions options) {
  const std::unique_ptr<Workbook> book = open_workbook(path, options.encoding);
  std::vector<std::string> names;
  for (const Workbook::Tab& tab : book->tabs()) names.push_back(tab.name);
  Sheet sheet;
  CsvOrigin origin{.is_sheet = true};
  if (!options.sheet.empty()) sheet = book->read(find_sheet(options.sheet, names));
  for (std::size_t i = 0; options.sheet.empty() && sheet.is_empty() && i < names.size(); ++i) {
    if (!book->tabs()[i].is_hidden) sheet = book->read(i);
    if (sheet.is_empty() || names.size() == 1) continue;
    origin.findings.push_back(
        {Topic::layout, "", 1,
         fmt::format("the sheet {} was read, of {}", in_quotes(names[i]), printable(listed(names, 6))),
         hint("sheet", "NAME")});
  }
  if (!options.header_row && !options.no_header && !options.first_row) sheet.join_header(origin.findings);
  options.separator = ',';
  return open_csv(TextFile(as_file(sheet.to_csv()), Compression::none, ""), options, std::move(origin));
}

}  // namespace tamis
