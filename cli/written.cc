#include "written.h"

#include <nlohmann/json.hpp>

#include "tamis/base/words.h"
#include "tamis/io/write.h"
#include "tamis/report/report.h"
#include "tamis/report/terminal/findings.h"
#include "tamis/report/terminal/ranking.h"

namespace tamis::cli {

Destination TableOutput::stage(const Input& input, Session& session) const {
  check_writable(path_);
  session.outputs().protect(input.path());
  return session.outputs().stage(path_);
}

void TableOutput::finish(const Input& input, const Summary& summary, Session& session) const {
  session.outputs().commit();
  const bool is_piped = path_ == "-" || path_ == "/dev/stdout";
  if (session.wants_json()) {
    Json json{{"input", input.name()},
              {"output", path_},
              {"rows", summary.rows},
              {"columns", summary.columns},
              {"findings", Json::array()}};
    for (const Finding& finding : summary.findings) json["findings"].push_back(finding_json(finding));
    if (!summary.sources.empty()) json["importance"] = ranking_json(summary.sources, summary.sizes);
    session.print(pretty_json(json), is_piped);
    return;
  }
  Page page(Session::width());
  page.section("Read");
  page.paragraph(input.name());
  add_spellings(page, summary.fields);
  add_findings(page, summary.findings);
  add_warnings(page, summary.findings);
  if (!summary.sources.empty()) {
    page.section("SHAP");
    page.paragraph("The mean size of each column's values");
    add_ranking(page, summary.sources, summary.sizes, 12);
  }
  page.section("Wrote");
  page.paragraph(fmt::format("{}: {}, {}", is_piped ? "standard output" : path_, counted(summary.rows, "row"),
                             counted(summary.columns, "column")));
  session.print(page.text(), is_piped);
}

}  // namespace tamis::cli
