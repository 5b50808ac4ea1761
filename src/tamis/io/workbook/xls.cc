// Section 2.4 of [MS-XLS] describes each record. FreeXL is not used, since it drops formulas and truth values.
#include "tamis/io/workbook/xls.h"

#include <algorithm>
#include <bit>
#include <map>

#include "tamis/io/workbook/biff.h"
#include "tamis/io/workbook/sheet_cells.h"

namespace tamis {
namespace {

enum RecordType : std::uint16_t {
  kFormula = 0x06,
  kEnd = 0x0a,
  kDateMode = 0x22,
  kPassword = 0x2f,
  kCodePage = 0x42,
  kTab = 0x85,
  kPackedNumbers = 0xbd,
  kRichLabel = 0xd6,
  kCellFormat = 0xe0,
  kMergedCells = 0xe5,
  kSharedStrings = 0xfc,
  kSharedLabel = 0xfd,
  kNumber = 0x203,
  kLabel = 0x204,
  kTruthOrError = 0x205,
  kFormulaText = 0x207,
  kPackedNumber = 0x27e,
  kNumberFormat = 0x41e,
  kBegin = 0x809,
};

// Thirty bits of a whole number or of a double, perhaps in hundredths.
double unpack(std::uint32_t bits) {
  const double value = (bits & 2U) != 0 ? static_cast<std::int32_t>(bits & ~3U) / 4.0
                                        : std::bit_cast<double>(std::uint64_t{bits & ~3U} << 32U);
  return (bits & 1U) != 0 ? value / 100 : value;
}

std::string truth_or_error(std::uint8_t value, bool is_error) {
  if (!is_error) return value == 0 ? "false" : "true";
  static const std::map<std::uint8_t, std::string> errors = {{0x00, "#NULL!"}, {0x07, "#DIV/0!"}, {0x0f, "#VALUE!"},
                                                             {0x17, "#REF!"},  {0x1d, "#NAME?"},  {0x24, "#NUM!"}};
  return errors.contains(value) ? errors.at(value) : "#N/A";
}

struct Cell {
  std::uint16_t row;
  std::uint16_t column;
  std::string text;
};

class XlsWorkbook final : public Workbook {
 public:
  XlsWorkbook(std::string stream, const std::string& encoding) : stream_(std::move(stream)) {
    std::string_view rest = stream_;
    BiffRecord first(rest);
    if (first.type() != kBegin) fail("it is a workbook from before Excel 95. Save it again as .xlsx or CSV");
    if (first.read<std::uint16_t>() < 0x600) code_page_ = encoding.empty() ? "cp1252" : encoding;
    std::map<std::uint16_t, std::string> codes;
    std::vector<std::uint16_t> formats;
    for (BiffRecord record(rest); record.type() != kEnd; record = BiffRecord(rest)) {
      if (record.type() == kPassword) fail("the workbook has a password. Save it again without one");
      if (record.type() == kDateMode) counts_from_1904_ = record.read<std::uint16_t>() == 1;
      if (record.type() == kCodePage && !code_page_.empty() && encoding.empty()) read_code_page(record);
      if (record.type() == kTab) read_tab(record);
      if (record.type() == kSharedStrings) read_strings(record);
      if (record.type() == kCellFormat)
        formats.push_back(static_cast<std::uint16_t>(record.read<std::uint32_t>() >> 16U));
      if (record.type() == kNumberFormat) {
        const auto id = record.read<std::uint16_t>();
        codes[id] = record.read_text(code_page_.empty() ? record.read<std::uint16_t>() : record.read<std::uint8_t>(),
                                     code_page_);
      }
    }
    std::map<std::uint16_t, CellStyle> styles;
    for (const std::uint16_t id : formats)
      styles_.push_back(styles.contains(id) ? styles[id] : styles[id] = style_of(id, codes[id]));
    if (tabs_.empty()) fail("the workbook has no sheets");
  }

  const std::vector<Tab>& tabs() const override { return tabs_; }

  Sheet read(std::size_t index) override {
    std::string_view rest = std::string_view(stream_).substr(std::min(offsets_[index], stream_.size()));
    Sheet sheet;
    std::vector<Cell> cells;
    std::size_t bytes = 0;
    if (BiffRecord(rest).type() != kBegin) fail("the workbook is damaged: a sheet is out of place");
    // A chart's records lie within those of its sheet.
    for (int depth = 1; depth > 0;) {
      BiffRecord record(rest);
      depth += record.type() == kBegin ? 1 : record.type() == kEnd ? -1 : 0;
      if (depth != 1) continue;
      record.type() == kMergedCells ? read_merged(record, sheet) : read_cells(record, cells);
      bytes += record.type() == kSharedLabel ? cells.back().text.size() : 0;
      Sheet::check_text_size(bytes);
    }
    const auto place = [](const Cell& cell) { return std::pair(cell.row, cell.column); };
    std::ranges::stable_sort(cells, {}, place);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i + 1 == cells.size() || place(cells[i + 1]) != place(cells[i]))
        sheet.add(cells[i].row, cells[i].column, cells[i].text);
    }
    return sheet;
  }

 private:
  void read_code_page(BiffRecord& record) {
    const auto page = record.read<std::uint16_t>();
    if (page == 10'000 || page == 32'768) code_page_ = "macintosh";
    if (page >= 437 && page < 1300 && page != 1200) code_page_ = fmt::format("cp{}", page);
  }

  void read_tab(BiffRecord& record) {
    const auto offset = record.read<std::uint32_t>();
    const bool is_hidden = (record.read<std::uint8_t>() & 3U) != 0;
    if (record.read<std::uint8_t>() != 0) return;  // A chart, or macros.
    tabs_.push_back({record.read_text(record.read<std::uint8_t>(), code_page_), is_hidden});
    offsets_.push_back(offset);
  }

  void read_strings(BiffRecord& record) {
    record.skip(4);
    for (auto count = record.read<std::uint32_t>(); count > 0 && !record.is_done(); --count)
      strings_.push_back(record.read_text(record.read<std::uint16_t>(), ""));
  }

  static void read_merged(BiffRecord& record, Sheet& sheet) {
    for (auto count = record.read<std::uint16_t>(); count > 0; --count) {
      const auto [top, bottom, left, right] = record.read<std::array<std::uint16_t, 4>>();
      sheet.merge({top, left, bottom, right});
    }
  }

  std::string number(double value, std::uint16_t style) const {
    return number_cell(value, style < styles_.size() ? styles_[style] : CellStyle{}, counts_from_1904_);
  }

  // A text follows in a record of its own.
  std::string formula_result(std::uint64_t bits, std::uint16_t style) const {
    if (bits >> 48U != 0xffff) return number(std::bit_cast<double>(bits), style);
    const auto kind = static_cast<std::uint8_t>(bits);
    return kind == 1 || kind == 2 ? truth_or_error(static_cast<std::uint8_t>(bits >> 16U), kind == 2) : "";
  }

  void read_cells(BiffRecord& record, std::vector<Cell>& cells) const {
    const auto read_label = [&] { return record.read_text(record.read<std::uint16_t>(), code_page_); };
    if (record.type() == kFormulaText && !cells.empty()) cells.back().text = read_label();
    constexpr std::array kCellTypes = {kFormula, kPackedNumbers, kRichLabel,    kSharedLabel,
                                       kNumber,  kLabel,         kTruthOrError, kPackedNumber};
    if (std::ranges::count(kCellTypes, record.type()) == 0) return;
    auto [row, column] = record.read<std::array<std::uint16_t, 2>>();
    do {
      const auto style = record.read<std::uint16_t>();
      std::string& text = cells.emplace_back(row, column++).text;
      if (record.type() == kFormula) {
        text = formula_result(record.read<std::uint64_t>(), style);
      } else if (record.type() == kNumber) {
        text = number(record.read<double>(), style);
      } else if (record.type() == kPackedNumber || record.type() == kPackedNumbers) {
        text = number(unpack(record.read<std::uint32_t>()), style);
      } else if (record.type() == kTruthOrError) {
        const auto [value, is_error] = record.read<std::array<std::uint8_t, 2>>();
        text = truth_or_error(value, is_error != 0);
      } else if (record.type() == kSharedLabel) {
        const auto index = record.read<std::uint32_t>();
        if (index >= strings_.size()) fail("the workbook is damaged: a string in row {} is missing", row + 1);
        text = strings_[index];
      } else {
        text = read_label();
      }
    } while (record.type() == kPackedNumbers && record.left() >= 6);
  }

  std::string stream_;
  std::string code_page_;
  bool counts_from_1904_ = false;
  std::vector<Tab> tabs_;
  std::vector<std::size_t> offsets_;
  std::vector<std::string> strings_;
  std::vector<CellStyle> styles_;
};

}  // namespace

std::unique_ptr<Workbook> open_xls(std::string_view file, const std::string& encoding) {
  if (!file.starts_with(kCompoundSignature)) return std::make_unique<XlsWorkbook>(std::string(file), encoding);
  for (const std::string_view name : {"workbook", "book"}) {
    if (auto stream = read_compound_stream(file, name))
      return std::make_unique<XlsWorkbook>(std::move(*stream), encoding);
  }
  if (read_compound_stream(file, "encryptedpackage")) fail("the workbook has a password. Save it again without one");
  fail("it is an old Office document, but no workbook");
}

}  // namespace tamis
