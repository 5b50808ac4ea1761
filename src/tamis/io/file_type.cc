#include "tamis/io/file_type.h"

#include <algorithm>
#include <array>

#include "tamis/base/error.h"
#include "tamis/infer/numbers.h"
#include "tamis/io/bytes.h"
#include "tamis/io/zip.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr auto kExtensions = std::to_array<std::pair<std::string_view, Format>>({
    {".csv", Format::csv},           {".tsv", Format::tsv},         {".jsonl", Format::json_lines},
    {".ndjson", Format::json_lines}, {".json", Format::json_lines}, {".parquet", Format::parquet},
    {".pq", Format::parquet},        {".arrow", Format::arrow},     {".arrows", Format::arrow},
    {".feather", Format::arrow},     {".ipc", Format::arrow},       {".xlsx", Format::workbook},
    {".xlsm", Format::workbook},     {".xls", Format::workbook},    {".arff", Format::arff},
    {".sas7bdat", Format::sas},      {".xpt", Format::sas},         {".sav", Format::spss},
    {".zsav", Format::spss},         {".por", Format::spss},        {".dta", Format::stata},
    {".zip", Format::zip},
});

struct FileType {
  std::string_view what;
  std::string_view extension;  // Empty if Tamis does not read it.
};

struct Signature {
  std::string_view bytes;
  FileType type;
  std::size_t offset = 0;
};

constexpr FileType kText{"text", ".csv"};
constexpr FileType kZip{"a zip archive", ".zip"};
constexpr auto kSignatures = std::to_array<Signature>({
    {"PAR1\x15", {"a Parquet file", ".parquet"}},
    {"ARROW1\0\0"sv, {"an Arrow file", ".arrow"}},
    {"\xff\xff\xff\xff", {"an Arrow stream", ".arrows"}},
    {"PK\x03\x04", kZip},
    {"PK\x05\x06", kZip},
    {"\xd0\xcf\x11\xe0", {"an old workbook", ".xls"}},
    {"$FL2", {"an SPSS file", ".sav"}},
    {"$FL3", {"an SPSS file", ".zsav"}},
    {"<stata_dta>", {"a Stata file", ".dta"}},
    {"\xc2\xea\x81\x60", {"a SAS file", ".sas7bdat"}, 12},
    {"HEADER RECORD*******LIB", {"a SAS transport file", ".xpt"}},
    {"\x1f\x8b", {"packed by gzip", ".gz"}},
    {"\x28\xb5\x2f\xfd", {"packed by zstd", ".zst"}},
    {"1AY&SY", {"packed by bzip2", ".bz2"}, 4},
    {"\xfd\x37zXZ", {"packed by xz"}},
    {"7z\xbc\xaf", {"a 7z archive"}},
    {"Rar!\x1a", {"a RAR archive"}},
    {"ustar\0"sv, {"a tar archive"}, 257},
    {"FEA1\0"sv, {"a Feather file of the first version"}},
    {"\x89HDF", {"an HDF5 file"}},
    {"SQLite format 3", {"an SQLite database"}},
    {"%PDF-", {"a PDF document"}},
    {"\x93NUMPY", {"a NumPy array"}},
    {"\x80\x04\x95", {"a Python pickle"}},
    {"\x80\x05\x95", {"a Python pickle"}},
    {"Obj\x01", {"an Avro file"}},
    {"\x89PNG", {"a picture"}},
    {"\xff\xd8\xff", {"a picture"}},
    {"version https://git-lfs", {"a Git LFS pointer to a file that was not downloaded"}},
});

FileType type_of_text(std::string_view head) {
  head = trim(head);
  const auto opens = [&](std::string_view start) {
    return std::ranges::equal(head.substr(0, start.size()), start, {}, to_lower);
  };
  if (std::ranges::any_of(std::array{"<!doctype html", "<html", "<table", "<meta ", "<head>"}, opens))
    return {"a web page"};
  if (opens("<?xml")) return {"an XML document"};
  if (opens("@relation")) return {"an ARFF file", ".arff"};
  if (opens("[")) head = trim(head.substr(1));
  return opens("{") && trim(head.substr(1)).starts_with('"') ? FileType{"JSON", ".json"} : kText;
}

FileType type_of_zip(const fs::path& path) {
  ZipArchive archive(path);
  if (archive.size_of("mimetype") && archive.size_of("content.xml")) return {"an OpenDocument file"};
  if (archive.size_of("xl/workbook.bin")) return {"a binary workbook (.xlsb)"};
  if (archive.size_of("word/document.xml")) return {"a Word document"};
  return archive.size_of("_rels/.rels") || archive.size_of("xl/workbook.xml") ? FileType{"a workbook", ".xlsx"} : kZip;
}

FileType type_of(std::string_view head) {
  for (const auto& [bytes, type, offset] : kSignatures) {
    if (head.size() > offset && head.substr(offset).starts_with(bytes)) return type;
  }
  return type_of_text(head);
}

[[noreturn]] void fail_for_type(const FileType& type, const fs::path& name) {
  if (type.extension.empty())
    fail("it is {}, which Tamis does not read. Save the table as CSV, Parquet or .xlsx", type.what);
  const bool is_packed = compression_of(fs::path("a") += type.extension) != Compression::none;
  fail("it is {}, though its name says otherwise. Give it a name that ends in {}{}", type.what,
       is_packed ? (named_format(name) == Format::json_lines ? ".json" : ".csv") : "", type.extension);
}

}  // namespace

std::optional<Format> named_format(const fs::path& name) {
  const std::string extension = extension_of(compression_of(name) == Compression::none ? name : name.stem());
  const auto* found = std::ranges::find(kExtensions, extension, &decltype(kExtensions)::value_type::first);
  return found == kExtensions.end() ? std::nullopt : std::optional(found->second);
}

Format find_format(const fs::path& path, const fs::path& name) {
  const std::optional<Format> named = named_format(name);
  const auto file = open_file(path);
  const std::string head = TextFile(file, Compression::none, "").head();
  if (head.empty() && compression_of(name) != Compression::none)
    fail("the file is empty, as a download that failed would be");
  if (head.empty()) return named.value_or(Format::csv);
  FileType type = type_of(head);
  if (type.what == kZip.what) type = type_of_zip(path);
  const Compression compression = compression_of(name);
  if (compression != Compression::none && type.extension == extension_of(name)) {
    type = type_of(TextFile(file, compression, "").head());
    const std::optional<Format> inner = named_format(fs::path("a") += type.extension);
    if (!inner || !is_text_format(*inner) || !is_text_format(named.value_or(*inner)))
      fail("it holds {}, and only text can be read packed. Unpack it first", type.what);
  } else if (compression != Compression::none && type.extension != ".parquet") {
    fail_for_type(type, name);  // pandas names a Parquet file for the compression of its pages.
  }
  const std::optional<Format> found = named_format(fs::path("a") += type.extension);
  if (!found) fail_for_type(type, name);
  if (!named || named == found) return *found;
  // Such formats have no sure signature, and their readers say what is wrong.
  const bool is_unmarked = is_text_format(*named) || named == Format::stata || extension_of(name) == ".por";
  if (type.what != kText.what || (!is_unmarked && head.find('\0') == std::string::npos)) fail_for_type(type, name);
  return *named;
}

}  // namespace tamis
