// report.html: each column's fate, and the scores. It has no script and fetches nothing.
#include <fmt/format.h>

#include <algorithm>

#include "embedded/page_css.h"
#include "tamis/base/words.h"
#include "tamis/report/report.h"

namespace tamis {
namespace {

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : printable(text)) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      html += c;
    } else {
      html += c == '<' ? "&lt;" : fmt::format("&#{};", int{c});
    }
  }
  return html;
}

std::string score_section(const Report& report) {
  if (!report.score) return "";
  std::string html = fmt::format(
      "<h2>Score</h2>\n<p class=faint>{}.</p>\n<table>\n<tr><th>Model<th class=number>All columns<th "
      "class=number>Selected\n",
      describe_method(*report.score));
  for (const ModelScores& model : report.score->models) {
    html += fmt::format("<tr><td>{}<td class=number>{}<td class=number>{}\n", model.model, describe_scores(model.all),
                        describe_scores(model.selected));
  }
  return html + fmt::format("</table>\n<p>{}</p>\n", describe_verdict(report, *report.score));
}

std::string column_row(const ColumnReport& column, double top) {
  const auto count = [](std::size_t number) { return number == 0 ? "" : grouped(number); };
  std::string html =
      fmt::format("<tr><td class=name>{}<td>{}<td class=number>{}<td class=number>{}<td class=share>",
                  escaped(column.name), name_of(column.kind), count(column.gaps), count(column.outliers));
  if (column.importance > 0) {
    html += fmt::format("<span class=bar style=\"width:{:.2f}rem\"></span>{:.1f}%", 5 * column.importance / top,
                        100 * column.importance);
  }
  const auto flag = [](const std::string& text) {
    return text.empty() ? "" : fmt::format(" (undo: <code>{}</code>)", escaped(text));
  };
  html += "<td>" + escaped(column.reason) + flag(column.flag);
  for (const Finding& finding : column.findings) {
    if (finding.text == column.reason ||
        (!column.kept && finding.topic != Topic::strays && finding.topic != Topic::codes))
      continue;
    html += fmt::format("<div class=faint>{}{}</div>", escaped(finding.text), flag(finding.flag));
  }
  return html + '\n';
}

std::string columns_section(const Report& report, bool kept) {
  std::vector<const ColumnReport*> columns;
  double top = 0;
  for (const ColumnReport& column : report.columns) {
    if (column.kept == kept) columns.push_back(&column);
    top = std::max(top, column.importance);
  }
  if (columns.empty()) return "";
  std::ranges::stable_sort(columns, std::greater(), &ColumnReport::importance);
  std::string html = fmt::format(
      "<h2>{}: {}</h2>\n<div class=scroll><table class=columns>\n"
      "<tr><th>Column<th>Kind<th class=number>Gaps<th class=number>Outliers<th>Importance<th>{}\n",
      kept ? "Kept" : "Dropped", counted(columns.size(), "column"), kept ? "Why, and what was done" : "Why");
  for (const ColumnReport* column : columns) html += column_row(*column, top);
  return html + "</table></div>\n";
}

}  // namespace

std::string report_html(const Report& report) {
  std::string html = fmt::format(
      "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport content=\"width=device-width\">\n"
      "<title>Tamis: {0}</title>\n<style>\n{1}</style>\n<h1>{0}</h1>\n<p>{2} and {3} became {4} and {5}.</p>\n",
      escaped(report.input), embedded::page_css, counted(report.rows_read, "row"),
      counted(report.columns.size(), "column"), counted(report.rows_prepared, "row"),
      counted(report.outputs, "prepared column"));
  if (report.target) html += fmt::format("<p>The target is {}.</p>\n", escaped(describe_target(*report.target)));
  for (const Finding& finding : report.findings)
    html += fmt::format("<p class=note>{}</p>\n", escaped(describe_finding(finding)));
  return html + score_section(report) + columns_section(report, true) + columns_section(report, false);
}

}  // namespace tamis
