#include "tamis/report/terminal/entropy_summary.h"

#include "tamis/report/terminal/findings.h"

namespace tamis {

std::string entropy_summary(const EntropyReport& report, std::size_t width) {
  Page page(width);
  page.section("Entropy");
  page.paragraph(fmt::format("in bits, over {} without a gap", counted(report.rows, "row")));
  add_findings(page, report.findings);
  TextRows rows;
  for (const Measure& measure : report.measures)
    rows.push_back({fitted(measure.label, 70), fmt::format("{:.6f}", measure.value)});
  page.lines(line_up(rows, "lr"));
  page.paragraph(report.note);
  add_warnings(page, report.findings);
  return page.text();
}

}  // namespace tamis
