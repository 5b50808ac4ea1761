#include "tamis/report/terminal/comparison_summary.h"

#include <algorithm>

#include "tamis/base/words.h"
#include "tamis/report/terminal/findings.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::size_t kMostLines = 20;

std::string verdict_of(const TableComparison& comparison) {
  const double auc = *comparison.auc;
  std::vector<const ColumnShift*> telling;
  for (const ColumnShift& column : comparison.columns) {
    if (column.importance >= 0.01) telling.push_back(&column);
  }
  std::ranges::stable_sort(telling, std::greater(), &ColumnShift::importance);
  std::vector<std::string> names(telling.size());
  std::ranges::transform(telling, names.begin(), [](const ColumnShift* column) { return fitted(column->name, 24); });
  if (auc < 0.6) return fmt::format("A model can hardly tell the rows apart (AUC {:.2f}).", auc);
  return fmt::format("A model tells the rows apart with an AUC of {:.2f}{}.", auc,
                     names.empty() ? "" : ", by " + listed(names, 4));
}

}  // namespace

std::string comparison_summary(const TableComparison& comparison, std::size_t width, Wording wording) {
  const auto moved = static_cast<std::size_t>(std::ranges::count_if(comparison.columns, &ColumnShift::has_moved));
  Page page(width, wording);
  page.section("Compared");
  page.paragraph(fmt::format("{} ({}) with {} ({})", comparison.inputs[1], counted(comparison.rows[1], "row"),
                             comparison.inputs[0], counted(comparison.rows[0], "row")));
  page.section("Moved");
  page.paragraph(fmt::format("{} of {}.{}", moved == 0 ? "None" : grouped(moved),
                             counted(comparison.columns.size(), "column"),
                             comparison.auc ? ' ' + verdict_of(comparison) : ""));
  add_warnings(page, comparison.findings);
  TextRows rows = {{"Column", "PSI", "", "Gaps", "New levels"}};
  for (const ColumnShift& column :
       std::span(comparison.columns).first(std::min(kMostLines, comparison.columns.size()))) {
    const auto [before, after] = column.gaps();
    const CellCounter& fresh = column.new_levels;
    rows.push_back({fitted(column.name, 24), fmt::format("{:.3f}", column.psi), column.has_moved() ? "moved" : "",
                    before + after > 0 ? fmt::format("{:.1f}% → {:.1f}%", 100 * before, 100 * after) : "",
                    fresh.count > 0
                        ? shorten(fmt::format("{}: {}", counted(fresh.count, "row"), listed(fresh.examples, 3)), 40)
                        : ""});
  }
  std::string text = page.text() + '\n';
  for (std::string& line : line_up(rows, "lrlrl")) text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  if (comparison.columns.size() > kMostLines)
    text += fmt::format("and {} that moved less\n", counted(comparison.columns.size() - kMostLines, "column"));
  return text;
}

}  // namespace tamis
