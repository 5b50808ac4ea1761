// Opens a file as a source. docs/reading.md says what is understood.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tamis/base/error.h"
#include "tamis/base/job.h"
#include "tamis/base/memory.h"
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

enum class Quotes : std::uint8_t {
  automatic,  // As RFC 4180 has them, or else escaped by backslashes, or else as ordinary characters.
  doubled,    // Only as RFC 4180 has them.
  none,       // They are ordinary characters.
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
  std::vector<std::string> names;  // Of the columns, in place of a header.
  Quotes quotes = Quotes::automatic;
  bool skips_bad_rows = false;  // Those of the wrong length, or with broken quotes. They are listed in the findings.
  std::size_t memory = kAnyMemory;  // For the formats that can only be read whole.
  // For SAS, SPSS and Stata: whether a numeric column is wanted as its labels, where a recipe has settled that.
  std::map<std::string, bool> wants_labels;
  bool keeps_quoted_formulas = false;  // ="00123" stays as it is, for a recipe that learned such cells.
  Job job{0};                          // For the formats that are read whole.
};

enum class Format : std::uint8_t { csv, tsv, json_lines, parquet, arrow, workbook, arff, sas, spss, stata, zip };

// Whether it is text, which can be packed and have an encoding.
constexpr bool is_text_format(Format format) { return format <= Format::json_lines || format == Format::arff; }

// By the file's extension, under any .gz, .zst or .bz2. Anything unknown is CSV.
Format format_of(const std::filesystem::path& path);

// "-" is standard input. A folder or a pattern is a table in parts.
std::unique_ptr<Source> open_table(const std::filesystem::path& path, const ReadOptions& options);

// The path, or "standard input", for messages.
std::string display_name(const std::filesystem::path& path);

}  // namespace tamis
