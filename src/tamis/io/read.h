// Opens a file as a source. docs/reading.md says what is understood.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "tamis/base/error.h"
#include "tamis/table/source.h"

namespace tamis {

inline constexpr std::size_t kMostColumns = 1'000'000;
inline constexpr std::size_t kLongestCell = std::size_t{16} << 20U;
inline constexpr std::size_t kLongestRow = std::size_t{64} << 20U;

// Opening a text file without rows fails in this way, so that such a part of a table can be passed over.
struct NoRows : Error {
  explicit NoRows(const std::string& message) : Error(Fault::data, message) {}
};

// What becomes of the rows of a text file or a sheet whose cells are all blank. A line with nothing on it always goes.
enum class GapRows : std::uint8_t {
  drop,        // They are taken for spacing.
  keep_inner,  // Those above the last filled row keep their place, as they must if results are matched by position.
  keep_all,
};

// Where a table lies in a text file or a sheet. Rows are numbered from 1, as an editor or a spreadsheet numbers them.
struct ReadOptions {
  std::optional<char> separator;  // A space stands for runs of spaces and tabs.
  std::string encoding;           // Empty for UTF-8.
  bool no_header = false;
  std::optional<std::size_t> header_row;
  std::optional<std::size_t> first_row;
  std::optional<std::size_t> last_row;
  std::string sheet;  // A name, or a number from 1.
  GapRows gap_rows = GapRows::drop;
};

enum class Format : std::uint8_t { csv, tsv, json_lines, parquet, arrow, workbook };

// By the file's extension, under any .gz or .zst. Anything unknown is CSV.
Format format_of(const std::filesystem::path& path);

// "-" is standard input. A folder or a pattern is a table in parts.
std::unique_ptr<Source> open_table(const std::filesystem::path& path, const ReadOptions& options);

// The path, or "standard input", for messages.
std::string display_name(const std::filesystem::path& path);

}  // namespace tamis
