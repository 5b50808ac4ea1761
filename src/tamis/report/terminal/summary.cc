// The summaries of prep and select.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "tamis/base/words.h"
#include "tamis/report/report.h"
#include "tamis/report/terminal/findings.h"

namespace tamis {
namespace {

constexpr std::size_t kMostMade = 5;
constexpr std::size_t kMostBars = 8;

void add_read(Page& page, const Report& report) {
  std::vector<Kind> kinds;
  kinds.reserve(report.columns.size());
  for (const ColumnReport& column : report.columns) kinds.push_back(column.kind);
  page.section("Read");
  page.paragraph(fmt::format("{}: {}, {} ({}{})", report.input, counted(report.rows_read, "row"),
                             counted(kinds.size() + (report.target ? 1 : 0), "column"), count_kinds(kinds),
                             report.target ? ", the target" : ""));
  add_each(page, report.findings, Topic::layout);
  add_spellings(page, report.fields);
  Findings of_columns;
  for (const ColumnReport& column : report.columns) std::ranges::copy(column.findings, std::back_inserter(of_columns));
  add_unknown(page, of_columns);
  if (!report.target) return;
  page.section("Target");
  page.paragraph(describe_target(*report.target, report.class_rows));
  add_each(page, report.findings, Topic::strays);
  add_each(page, report.findings, Topic::codes);
  add_each(page, report.findings, Topic::unlabelled);
}

void add_changes(Page& page, const Report& report) {
  Findings findings;
  std::map<Kind, std::size_t> encoded;
  for (const ColumnReport& column : report.columns) {
    std::ranges::copy_if(column.findings, std::back_inserter(findings), [&](const Finding& finding) {
      return column.kept || finding.topic == Topic::strays || finding.topic == Topic::codes;
    });
    if (column.kept && std::ranges::count(column.findings, Topic::encoded, &Finding::topic) > 0) ++encoded[column.kind];
  }
  page.section("Changed");
  add_each(page, findings, Topic::strays);
  add_codes(page, findings);
  add_each(page, report.findings, Topic::dropped_rows);
  add_each(page, findings, Topic::extremes);
  add_each(page, findings, Topic::categorised);
  add_total(page, findings, Topic::outliers, "outlier", "found");
  add_total(page, findings, Topic::clipped, report.is_automatic ? "far value" : "value", "clipped");
  add_total(page, findings, Topic::blanked, "value", "blanked");
  add_total(page, findings, Topic::flagged, "value", "flagged");
  add_total(page, findings, Topic::neighbours, "gap", "filled from neighbouring rows, where there are any,");
  add_total(page, findings, Topic::filled, "gap", "filled");
  const auto columns_with = [&](Topic topic) {
    return static_cast<std::size_t>(std::ranges::count(findings, topic, &Finding::topic));
  };
  std::vector<std::string> rest;
  if (encoded[Kind::category] > 0)
    rest.push_back(counted(encoded[Kind::category], "category", "categories") + " encoded");
  if (encoded[Kind::text] > 0) rest.push_back(counted(encoded[Kind::text], "text") + " split into terms");
  if (encoded[Kind::date] > 0) rest.push_back(counted(encoded[Kind::date], "date") + " split into parts");
  if (columns_with(Topic::binned) > 0)
    rest.push_back(counted(columns_with(Topic::binned), "column") + " cut into bins");
  if (columns_with(Topic::merged) > 0) rest.push_back(counted(columns_with(Topic::merged), "column") + " merged");
  if (columns_with(Topic::scaled) > 0)
    rest.push_back("numbers scaled" +
                   (report.is_automatic ? undo_note(hint("scale", "none")).worded(page.wording()) : ""));
  page.paragraph(fmt::format("{}", fmt::join(rest, "; ")));
}

void add_kept(Page& page, const Report& report) {
  std::vector<const ColumnReport*> kept = kept_columns(report);
  const std::size_t count = kept.size();
  const ColumnReport past{.name = report.past_importance > 0 ? "earlier " + report.target->field.name : "",
                          .importance = report.past_importance};
  if (past.importance > 0) kept.push_back(&past);
  std::ranges::stable_sort(kept, std::greater(), &ColumnReport::importance);
  const double top = kept.empty() ? 0 : kept[0]->importance;
  page.section("Kept");
  page.paragraph(fmt::format("{} of {}, as {}{}", grouped(count), counted(report.columns.size(), "column"),
                             counted(report.outputs, "prepared column"),
                             top > 0 ? ". Their share of the importance:" : ""));
  TextRows rows;
  std::vector<std::string> rest;
  std::vector<std::string> passed;
  const std::vector<std::string> names = abbreviated(kept, 30, &ColumnReport::name);
  for (const ColumnReport* column : kept) {
    if (column->importance > 0 && (rows.size() < kMostBars || kept.size() == kMostBars + 1)) {
      rows.push_back(
          {names[rows.size()], fmt::format("{:.1f}%", 100 * column->importance), bar(column->importance / top, 24)});
    } else {
      (column->passed ? passed : rest).push_back(column->name);
    }
  }
  page.lines(line_up(rows, "lrl"));
  if (!rest.empty()) page.names(rows.empty() ? "  " : "  then ", rest);
  if (!passed.empty()) page.names("passed through: ", passed);
  for (const ColumnReport* column : kept) {
    std::vector<std::string> terms;
    for (const Finding& term : column->terms) terms.push_back(term.text.worded());
    if (!terms.empty()) page.names(fmt::format("significant terms in {}: ", fitted(column->name, 30)), terms);
  }
}

// Those of a search come first, by what each gained there. The others go by their importance.
void add_made(Page& page, const Report& report) {
  std::vector<MadeReport> made = report.made;
  std::ranges::stable_sort(made, std::greater(),
                           [](const MadeReport& own) { return std::pair(own.gain, own.importance); });
  page.section("Made");
  TextRows rows;
  std::vector<std::string> searched;
  std::vector<std::string> others;
  const std::vector<std::string> names = abbreviated(made, 36, &MadeReport::name);
  for (const MadeReport& own : made) {
    if (own.gain > 0 && rows.size() < kMostMade) {
      rows.push_back({names[rows.size()], fmt::format("{:+.1f}%", 100 * own.gain), fitted(own.description, 50)});
    } else {
      (own.gain > 0 ? searched : others).push_back(own.name);
    }
  }
  if (!others.empty()) page.names("", others);
  if (rows.empty()) return;
  page.paragraph(
      compose("{} by a search{}. What each adds to those before it:", counted(rows.size() + searched.size(), "column"),
              report.is_automatic ? undo_note(hint("construct", "none")) : Message()));
  page.lines(line_up(rows, "lrl"));
  if (!searched.empty()) page.names("  then ", searched);
}

void add_dropped(Page& page, const Report& report) {
  std::vector<std::pair<std::string, std::vector<std::string>>> groups;
  bool can_keep = false;
  for (const ColumnReport& column : report.columns) {
    const auto leak = std::ranges::find(column.findings, Topic::leak, &Finding::topic);
    if (column.kept && leak == column.findings.end()) continue;
    std::string why = column.cause;
    if (column.kept) why = (leak->cause.empty() ? leak->text.worded() : leak->cause) + "; only derived columns stay";
    auto group = std::ranges::find(groups, why, [](const auto& entry) { return entry.first; });
    if (group == groups.end()) group = groups.insert(group, {why, {}});
    group->second.push_back(column.name);
    can_keep |= (column.kept ? leak->undo : column.undo).has_value();
  }
  page.section("Dropped");
  for (const auto& [why, names] : groups) page.names(why + ": ", names);
  if (can_keep) page.paragraph(compose("(undo: {})", hint("keep", "COLUMN")));
}

void add_score(Page& page, const Report& report) {
  page.section("Score");
  if (!report.score) {
    if (report.target)
      page.paragraph("none: there are too few rows, groups or times, or too few of a class, to hold some out");
    return;
  }
  page.paragraph(describe_method(*report.score));
  TextRows rows = {{"", "all columns", "selected"}};
  const std::string precision = describe_precision(report);
  if (!precision.empty()) rows[0].insert(rows[0].end(), {"PR-AUC", "KS"});
  for (const ModelScores& model : report.score->models) {
    rows.push_back({model.model, describe_scores(model.all), describe_scores(model.selected)});
    if (!precision.empty())
      rows.back().insert(rows.back().end(),
                         {fmt::format("{:.3f}", model.pr_auc.mean()), fmt::format("{:.3f}", model.ks.mean())});
  }
  page.lines(line_up(rows, precision.empty() ? "lrr" : "lrrrr"));
  if (!precision.empty()) page.paragraph(fmt::format("PR-AUC and KS are with the selected columns, {}.", precision));
  page.paragraph(describe_naive(*report.score));
  page.paragraph(describe_construction(*report.score));
  page.paragraph(describe_verdict(report, *report.score));
}

void add_ending(Page& page, const Report& report) {
  add_each(page, report.findings, Topic::note);
  add_dropped(page, report);
  add_score(page, report);
  Findings findings = report.findings;
  for (const ColumnReport& column : report.columns) {
    if (column.kept) std::ranges::copy(column.findings, std::back_inserter(findings));
  }
  add_warnings(page, findings);
}

}  // namespace

std::string report_summary(const Report& report, std::size_t width) {
  Page page(width, report.wording);
  add_read(page, report);
  add_changes(page, report);
  add_kept(page, report);
  add_made(page, report);
  add_ending(page, report);
  return page.text();
}

std::string selection_summary(const Report& report, std::size_t width) {
  constexpr std::size_t kMostShown = 100;
  Page page(width, report.wording);
  add_read(page, report);
  const std::vector<const ColumnReport*> kept = kept_columns(report);
  page.section("Selected");
  page.paragraph(fmt::format("{} of {}", grouped(kept.size()), counted(report.columns.size(), "column")));
  TextRows rows;
  const std::vector<std::string> names = abbreviated(kept, 30, &ColumnReport::name);
  for (const ColumnReport* column : std::span(kept).first(std::min(kMostShown, kept.size())))
    rows.push_back({names[rows.size()], printable(column->reason)});
  page.lines(line_up(rows, "ll"));
  if (kept.size() > kMostShown)
    page.paragraph(fmt::format("and {} more, which --json lists", grouped(kept.size() - kMostShown)));
  Report own = report;
  own.is_automatic = false;  // The flags of prep are no use here.
  add_ending(page, own);
  return page.text();
}

}  // namespace tamis
