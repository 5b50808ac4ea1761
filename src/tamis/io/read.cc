#include "tamis/io/read.h"

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/io/columnar_source.h"
#include "tamis/io/csv/csv_source.h"
#include "tamis/io/file_type.h"
#include "tamis/io/json/json_lines.h"
#include "tamis/io/parts.h"
#include "tamis/io/statistical/arff.h"
#include "tamis/io/statistical/statistical.h"
#include "tamis/io/workbook/workbook.h"
#include "tamis/io/zipped_table.h"

namespace tamis {
namespace {

namespace fs = std::filesystem;

void check_options(const ReadOptions& options, Format format) {
  if (!options.sheet.empty() && format != Format::workbook) misuse("{} is for workbooks", hint("sheet"));
  if (options.no_header && options.header_row)
    misuse("{} and {} contradict each other", hint("no_header"), hint("header_row"));
  const bool has_lines = format == Format::csv || format == Format::tsv || format == Format::workbook;
  if (!has_lines && (options.separator || options.no_header || options.header_row || options.first_row ||
                     options.last_row || !options.names.empty() || options.skips_bad_rows))
    misuse("{}, {} and the options for rows are for CSV files and sheets", hint("separator"), hint("names"));
}

// The file at `path` is called `name`, and may be gone once this returns.
std::unique_ptr<Source> open_as(Format format, const fs::path& path, const fs::path& name, const ReadOptions& options) {
  check_options(options, format);
  if (format == Format::parquet || format == Format::arrow) return open_columnar_source(path, format);
  if (format == Format::workbook) return open_sheet(path, options);
  if (!is_text_format(format)) return open_statistical(path, format, options);
  const TextFile file(open_file(path), compression_of(name), options.encoding);
  if (format == Format::arff) return open_arff(file);
  return format == Format::json_lines ? open_json_lines(file, options.job) : open_csv(file, options, {});
}

std::unique_ptr<Source> open_named(const fs::path& path, const fs::path& name, const ReadOptions& options) {
  const Format format = find_format(path, name);
  if (format != Format::zip) return open_as(format, path, name, options);
  const ZippedTable table = unzip_table(path);
  const Format inner =
      within(in_quotes(table.name.string()), [&] { return find_format(table.file.path(), table.name); });
  if (inner == Format::zip) fail("it holds another zip archive. Unpack it first");
  return open_as(inner, table.file.path(), table.name, options);
}

}  // namespace

Format format_of(const fs::path& path) { return named_format(path).value_or(Format::csv); }

std::string display_name(const fs::path& path) { return path == "-" ? "standard input" : path.string(); }

std::unique_ptr<Source> open_table(const fs::path& path, const ReadOptions& options) {
  if (std::vector parts = find_parts(path); !parts.empty()) return open_parts(path, std::move(parts), options);
  const std::optional<TemporaryFile> copy = copy_if_piped(path);
  return open_named(copy ? copy->path() : path, path, options);
}

}  // namespace tamis
