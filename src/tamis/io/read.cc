#include "tamis/io/read.h"

#include "tamis/base/error.h"
#include "tamis/io/columnar.h"
#include "tamis/io/csv_source.h"
#include "tamis/io/json_lines.h"
#include "tamis/io/parts.h"
#include "tamis/io/workbook.h"

namespace tamis {

Format format_of(const std::filesystem::path& path) {
  const std::string extension =
      extension_of(compression_of(path) == arrow::Compression::UNCOMPRESSED ? path : path.stem());
  if (extension == ".parquet" || extension == ".pq") return Format::parquet;
  if (extension == ".arrow" || extension == ".feather" || extension == ".ipc" || extension == ".arrows")
    return Format::arrow;
  if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json") return Format::json_lines;
  if (extension == ".xlsx" || extension == ".xlsm" || extension == ".xls") return Format::workbook;
  return extension == ".tsv" ? Format::tsv : Format::csv;
}

std::string display_name(const std::filesystem::path& path) { return path == "-" ? "standard input" : path.string(); }

std::unique_ptr<Source> open_table(const std::filesystem::path& path, const ReadOptions& options) {
  if (std::vector parts = find_parts(path); !parts.empty()) return open_parts(path, std::move(parts), options);
  const Format format = format_of(path);
  if (!options.sheet.empty() && format != Format::workbook) misuse("--sheet is for .xlsx files");
  if (options.no_header && options.header_row) misuse("--no-header and --header-row contradict each other");
  const bool has_lines = format == Format::csv || format == Format::tsv || format == Format::workbook;
  if (!has_lines &&
      (options.separator || options.no_header || options.header_row || options.first_row || options.last_row)) {
    misuse("--separator and the flags for rows are for CSV files and sheets");
  }
  if (format == Format::parquet || format == Format::arrow) return as_source(open_columnar(path, format));
  if (format == Format::workbook) return open_sheet(path, options);
  const TextFile file(open_file(path), compression_of(path), options.encoding);
  return format == Format::json_lines ? open_json_lines(file) : open_csv(file, options, {});
}

}  // namespace tamis
