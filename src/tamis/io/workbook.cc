#include "tamis/io/workbook.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/names.h"
#include "tamis/infer/numbers.h"
#include "tamis/io/csv_source.h"
#include "tamis/io/csv_writer.h"
#include "tamis/io/sheet_cells.h"
#include "tamis/io/xml.h"

namespace tamis {
namespace {

// Excel's own limits.
constexpr std::size_t kSheetRows = 1'048'576;
constexpr std::size_t kSheetColumns = 16'384;
constexpr std::size_t kMostCells = 200'000'000;  // In the rectangle that holds the filled ones.

std::size_t to_index(std::string_view digits) {
  std::size_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

// Joins the runs of a string, without the phonetic guides that East Asian text can carry.
struct RichText {
  std::string text;
  bool in_guide = false;

  void open(std::string_view name) { in_guide |= name == "rPh"; }
  void close(std::string_view name, const std::string& content) {
    if (name == "rPh") in_guide = false;
    if (name == "t" && !in_guide) text += string_cell(content);
  }
};

struct Sheet {
  std::string name;
  std::string part;
  bool hidden = false;
};

struct Workbook {
  std::vector<Sheet> sheets;
  std::vector<std::string> strings;
  std::vector<CellStyle> styles;
  bool counts_from_1904 = false;
};

void read_styles(XmlArchive& archive, const std::string& part, Workbook& book) {
  std::map<std::size_t, std::string> codes;
  bool in_cell_formats = false;
  archive.read(part, {[&](const XmlElement& element) {
                        const std::size_t id = to_index(element["numFmtId"]);
                        in_cell_formats |= element.name() == "cellXfs";
                        if (element.name() == "numFmt") codes.emplace(id, element["formatCode"]);
                        if (element.name() == "xf" && in_cell_formats)
                          book.styles.push_back(style_of(static_cast<int>(id), codes[id]));
                      },
                      [&](std::string_view name, const std::string&) { in_cell_formats &= name != "cellXfs"; }});
}

Workbook read_workbook(XmlArchive& archive) {
  std::map<std::string, std::string, std::less<>> parts;  // By the id of the relation, and by its type.
  archive.read("xl/_rels/workbook.xml.rels", {.open = [&](const XmlElement& element) {
                 const std::string target(element["Target"]);
                 const std::string_view type = element["Type"];
                 parts[std::string(element["Id"])] = parts[std::string(type.substr(type.rfind('/') + 1))] =
                     target.starts_with('/') ? target.substr(1) : "xl/" + target;
               }});
  Workbook book;
  archive.read("xl/workbook.xml", {.open = [&](const XmlElement& element) {
                 if (element.name() == "workbookPr")
                   book.counts_from_1904 |= element["date1904"] == "1" || element["date1904"] == "true";
                 if (element.name() != "sheet") return;
                 book.sheets.push_back({std::string(element["name"]), parts[std::string(element["id"])],
                                        element["state"].ends_with("idden")});
               }});
  if (book.sheets.empty()) fail("this is not an .xlsx workbook: it has no sheets");
  RichText rich;
  archive.read(parts["sharedStrings"], {[&](const XmlElement& element) { rich.open(element.name()); },
                                        [&](std::string_view name, const std::string& content) {
                                          rich.close(name, content);
                                          if (name == "si") book.strings.push_back(std::exchange(rich.text, {}));
                                        }});
  read_styles(archive, parts["styles"], book);
  return book;
}

// Writes a sheet as CSV, with one record for each of its rows.
class SheetReader {
 public:
  explicit SheetReader(const Workbook& book) : book_(&book) {}

  void open(const XmlElement& element) {
    rich_.open(element.name());
    if (element.name() == "row") {
      const std::size_t number = element["r"].empty() ? rows_.size() + 1 : to_index(element["r"]);
      if (number <= rows_.size() || number > kSheetRows)
        fail("the workbook is damaged: row {} is out of place", number);
      rows_.resize(number, {.start = text_.size()});
      column_ = 0;
    } else if (element.name() == "c") {
      std::size_t column = 0;
      for (const char c : element["r"].substr(0, 4))
        column = c >= 'A' && c <= 'Z' ? column * 26 + static_cast<std::size_t>(c - 'A' + 1) : column;
      if (column == 0) column = column_ + 1;
      if (rows_.empty() || column <= column_ || column > kSheetColumns)
        fail("the workbook is damaged: a cell in row {} is out of place", rows_.size());
      column_ = column;
      type_ = element["t"];
      style_ = to_index(element["s"]);
      rich_ = {};
      has_formula_ = has_value_ = false;
    }
  }

  void close(std::string_view name, const std::string& content) {
    rich_.close(name, content);
    has_formula_ |= name == "f";
    if (name == "v") {
      has_value_ = !content.empty() || type_ == "str";
      if (has_value_) rich_.text = value_of(content);
    }
    if (name != "c") return;
    if (has_formula_ && !has_value_ && rich_.text.empty()) {
      fail("a formula on line {} has no saved value. Open the workbook in a spreadsheet program and save it again",
           rows_.size());
    }
    if (!rich_.text.empty()) add_cell();
  }

  std::string finish() const {
    std::string csv;
    for (std::size_t i = 0; i < rows_.size() && width_ > 0; ++i) {
      if (rows_[i].cells > 0) {
        // Empty columns to the left of the table are left out.
        const std::size_t start = rows_[i].start + leftmost_ - 1;
        csv.append(text_, start, (i + 1 < rows_.size() ? rows_[i + 1].start : text_.size()) - start)
            .append(width_ - rows_[i].cells, ',');
      }
      csv += '\n';
    }
    while (csv.ends_with("\n\n")) csv.pop_back();
    return csv;
  }

 private:
  struct Row {
    std::size_t start = 0;
    std::size_t cells = 0;
  };

  std::string value_of(const std::string& stored) const {
    if (type_ == "s") {
      if (to_index(stored) >= book_->strings.size())
        fail("the workbook is damaged: a string in row {} is missing", rows_.size());
      return book_->strings[to_index(stored)];
    }
    if (type_ == "b") return stored == "0" ? "false" : "true";
    if (!type_.empty() && type_ != "n") return string_cell(stored);
    return number_cell(stored, style_ < book_->styles.size() ? book_->styles[style_] : CellStyle{},
                       book_->counts_from_1904);
  }

  void add_cell() {
    Row& row = rows_.back();
    if (column_ <= row.cells) fail("the workbook is damaged: a cell in row {} is out of place", rows_.size());
    filled_rows_ += row.cells == 0 ? 1 : 0;
    text_.append(column_ - std::max<std::size_t>(1, row.cells), ',');
    append_quoted(rich_.text, ',', text_);
    row.cells = column_;
    width_ = std::max(width_, column_);
    leftmost_ = std::min(leftmost_, column_);
    if (filled_rows_ * width_ > kMostCells) fail("the sheet spans more than {} cells, the limit", grouped(kMostCells));
    if (text_.size() > XmlArchive::kMostUnpacked)
      fail("the sheet holds more than the limit of {} GB of text", XmlArchive::kMostUnpacked >> 30U);
  }

  const Workbook* book_;
  std::string text_;
  std::vector<Row> rows_;
  std::size_t filled_rows_ = 0;
  std::size_t width_ = 0;
  std::size_t leftmost_ = kSheetColumns;
  // The current cell.
  std::size_t column_ = 0;
  std::string type_;
  std::size_t style_ = 0;
  RichText rich_;
  bool has_formula_ = false;
  bool has_value_ = false;
};

std::string read_sheet(XmlArchive& archive, const Workbook& book, const Sheet& sheet) {
  SheetReader reader(book);
  const bool found =
      archive.read(sheet.part, {[&](const XmlElement& element) { reader.open(element); },
                                [&](std::string_view name, const std::string& text) { reader.close(name, text); }});
  if (!found) fail("the workbook is damaged: the sheet {} is missing", in_quotes(sheet.name));
  return reader.finish();
}

std::size_t find_sheet(const std::string& wanted, const std::vector<std::string>& names) {
  if (const auto found = NameIndex(names).find(wanted)) return *found;
  const std::size_t number = std::ranges::all_of(wanted, is_digit) ? to_index(wanted) : 0;
  if (number >= 1 && number <= names.size()) return number - 1;
  fail("there is no sheet {}.{}", in_quotes(wanted), suggestion(wanted, names, "The sheets are"));
}

}  // namespace

std::unique_ptr<Source> open_sheet(const std::filesystem::path& path, ReadOptions options) {
  XmlArchive archive(path);
  const Workbook book = read_workbook(archive);
  std::vector<std::string> names;
  names.reserve(book.sheets.size());
  for (const Sheet& sheet : book.sheets) names.push_back(sheet.name);
  std::string csv;
  CsvOrigin origin{.is_sheet = true};
  if (!options.sheet.empty()) csv = read_sheet(archive, book, book.sheets[find_sheet(options.sheet, names)]);
  for (std::size_t i = 0; options.sheet.empty() && csv.empty() && i < names.size(); ++i) {
    if (!book.sheets[i].hidden) csv = read_sheet(archive, book, book.sheets[i]);
    if (csv.empty() || names.size() == 1) continue;
    origin.findings.push_back(
        {Topic::layout, "", 1,
         fmt::format("the sheet {} was read, of {}", in_quotes(names[i]), printable(listed(names, 6))),
         "--sheet NAME"});
  }
  options.separator = ',';
  const auto bytes = std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(csv)));
  return open_csv(TextFile(bytes, arrow::Compression::UNCOMPRESSED, ""), options, std::move(origin));
}

}  // namespace tamis
