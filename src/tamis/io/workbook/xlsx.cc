#include "tamis/io/workbook/xlsx.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/io/workbook/sheet_cells.h"
#include "tamis/io/workbook/xml.h"

namespace tamis {
namespace {

namespace fs = std::filesystem;

std::size_t to_index(std::string_view digits) {
  std::size_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

// The row and the column of a reference such as AB12, from 1; or 0 for one that it lacks.
std::pair<std::size_t, std::size_t> place_of(std::string_view reference) {
  std::size_t column = 0;
  std::size_t letters = 0;
  for (; letters < std::min<std::size_t>(4, reference.size()) && reference[letters] >= 'A' && reference[letters] <= 'Z';
       ++letters)
    column = column * 26 + static_cast<std::size_t>(reference[letters] - 'A' + 1);
  return {to_index(reference.substr(letters)), column};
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

// What the cells of every sheet refer to.
struct SharedParts {
  std::vector<std::string> strings;
  std::vector<CellStyle> styles;
  bool counts_from_1904 = false;
};

class SheetReader {
 public:
  SheetReader(const SharedParts& shared, Sheet& sheet) : shared_(&shared), sheet_(&sheet) {}

  void open(const XmlElement& element) {
    inline_.open(element.name());
    if (element.name() == "row") {
      const std::size_t number = element["r"].empty() ? row_ + 1 : to_index(element["r"]);
      if (number <= row_ || number > Sheet::kMostRows) fail("the workbook is damaged: row {} is out of place", number);
      row_ = number;
      column_ = 0;
    } else if (element.name() == "c") {
      const std::size_t column = place_of(element["r"]).second;
      column_ = column == 0 ? column_ + 1 : column;
      type_ = element["t"];
      style_ = to_index(element["s"]);
      inline_ = {};
      value_.reset();
      has_formula_ = false;
    } else if (element.name() == "mergeCell") {
      const std::string_view range = element["ref"];
      const auto [top, left] = place_of(range);
      const auto [bottom, right] = place_of(range.substr(range.find(':') + 1));
      if (std::min({top, left, bottom, right}) > 0 && bottom <= Sheet::kMostRows)
        sheet_->merge({top - 1, left - 1, bottom - 1, right - 1});
    }
  }

  void close(std::string_view name, const std::string& content) {
    inline_.close(name, content);
    has_formula_ |= name == "f";
    if (name == "v" && (!content.empty() || type_ == "str")) value_ = value_of(content);
    if (name != "c") return;
    if (has_formula_ && !value_ && inline_.text.empty()) {
      fail("a formula on line {} has no saved value. Open the workbook in a spreadsheet program and save it again",
           row_);
    }
    sheet_->add(row_ - 1, column_ - 1, value_ && inline_.text.empty() ? *value_ : inline_.text);
  }

 private:
  std::string value_of(const std::string& stored) const {
    if (type_ == "s") {
      if (to_index(stored) >= shared_->strings.size())
        fail("the workbook is damaged: a string in row {} is missing", row_);
      return shared_->strings[to_index(stored)];
    }
    if (type_ == "b") return stored == "0" || stored == "false" || stored == "FALSE" ? "false" : "true";
    if (type_ == "d") return iso_date_cell(stored);
    if (!type_.empty() && type_ != "n") return string_cell(stored);
    return number_cell(stored, style_ < shared_->styles.size() ? shared_->styles[style_] : CellStyle{},
                       shared_->counts_from_1904);
  }

  const SharedParts* shared_;
  Sheet* sheet_;
  // The current cell.
  std::size_t row_ = 0;
  std::size_t column_ = 0;
  std::string type_;
  std::size_t style_ = 0;
  RichText inline_;
  std::optional<std::string> value_;
  bool has_formula_ = false;
};

class XlsxWorkbook final : public Workbook {
 public:
  explicit XlsxWorkbook(const fs::path& path) : archive_(path) {
    const std::string named = relations_of("")["officeDocument"];
    const std::string main = named.empty() ? "xl/workbook.xml" : named;
    Relations parts = relations_of(main);
    archive_.read(main, {.open = [&](const XmlElement& element) {
                    if (element.name() == "workbookPr")
                      shared_.counts_from_1904 |= element["date1904"] == "1" || element["date1904"] == "true";
                    if (element.name() != "sheet") return;
                    tabs_.push_back({std::string(element["name"]), element["state"].ends_with("idden")});
                    sheet_parts_.push_back(parts[std::string(element["id"])]);
                  }});
    if (tabs_.empty()) fail("this is not an .xlsx workbook: it has no sheets");
    read_strings(parts["sharedStrings"]);
    read_styles(parts["styles"]);
  }

  const std::vector<Tab>& tabs() const override { return tabs_; }

  Sheet read(std::size_t index) override {
    Sheet sheet;
    SheetReader reader(shared_, sheet);
    const bool found = archive_.read(
        sheet_parts_[index], {[&](const XmlElement& element) { reader.open(element); },
                              [&](std::string_view name, const std::string& text) { reader.close(name, text); }});
    if (!found) fail("the workbook is damaged: the sheet {} is missing", in_quotes(tabs_[index].name));
    return sheet;
  }

 private:
  // The parts that one refers to, by the id of the relation and by its type.
  using Relations = std::map<std::string, std::string>;

  Relations relations_of(const fs::path& part) {
    Relations parts;
    const fs::path folder = part.parent_path();
    archive_.read(folder / "_rels" / (part.filename() += ".rels"), {.open = [&](const XmlElement& element) {
                    const std::string_view type = element["Type"];
                    parts[std::string(element["Id"])] = parts[std::string(type.substr(type.rfind('/') + 1))] =
                        (folder / element["Target"]).lexically_normal().relative_path();
                  }});
    return parts;
  }

  void read_strings(const std::string& part) {
    RichText rich;
    archive_.read(part, {[&](const XmlElement& element) { rich.open(element.name()); },
                         [&](std::string_view name, const std::string& content) {
                           rich.close(name, content);
                           if (name == "si") shared_.strings.push_back(std::exchange(rich.text, {}));
                         }});
  }

  void read_styles(const std::string& part) {
    std::map<std::size_t, std::string> codes;
    bool in_cell_formats = false;
    archive_.read(part, {[&](const XmlElement& element) {
                           const std::size_t id = to_index(element["numFmtId"]);
                           in_cell_formats |= element.name() == "cellXfs";
                           if (element.name() == "numFmt") codes.emplace(id, element["formatCode"]);
                           if (element.name() == "xf" && in_cell_formats)
                             shared_.styles.push_back(style_of(static_cast<int>(id), codes[id]));
                         },
                         [&](std::string_view name, const std::string&) { in_cell_formats &= name != "cellXfs"; }});
  }

  XmlArchive archive_;
  SharedParts shared_;
  std::vector<Tab> tabs_;
  std::vector<std::string> sheet_parts_;
};

}  // namespace

std::unique_ptr<Workbook> open_xlsx(const fs::path& path) { return std::make_unique<XlsxWorkbook>(path); }

}  // namespace tamis
