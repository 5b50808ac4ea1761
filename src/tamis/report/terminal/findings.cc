#include "tamis/report/terminal/findings.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "tamis/base/words.h"

namespace tamis {
namespace {

constexpr std::size_t kMostLines = 5;  // For one sort of finding.

}  // namespace

void add_total(Page& page, const Findings& findings, Topic topic, std::string_view noun, std::string_view verb) {
  Findings chosen;
  std::ranges::copy_if(findings, std::back_inserter(chosen),
                       [&](const Finding& finding) { return finding.topic == topic && finding.count > 0; });
  if (chosen.empty()) return;
  std::ranges::stable_sort(chosen, std::greater(), &Finding::count);
  std::size_t total = 0;
  std::vector<std::string> columns;
  for (const Finding& finding : chosen) {
    total += finding.count;
    if (columns.empty() || columns.back() != finding.column) columns.push_back(finding.column);
  }
  page.names(fmt::format("{} {} in ", counted(total, noun), verb), columns, undo_note(chosen[0].undo));
}

void add_codes(Page& page, const Findings& findings) {
  std::map<double, Findings> by_code;
  for (const Finding& finding : findings) {
    if (finding.topic != Topic::codes) continue;
    // A date has no value to be grouped by.
    std::isnan(finding.value) ? page.paragraph(describe_finding(finding, page.wording()))
                              : by_code[finding.value].push_back(finding);
  }
  for (const auto& [code, own] : by_code)
    add_total(page, own, Topic::codes, "cell", fmt::format("of {} taken for gaps", code));
}

void add_each(Page& page, const Findings& findings, Topic topic) {
  std::vector<std::string> rest;
  std::set<std::string> listed_already;
  std::size_t shown = 0;
  for (const Finding& finding : findings) {
    if (finding.topic != topic) continue;
    if (shown++ < kMostLines || finding.column.empty()) {
      page.paragraph(describe_finding(finding, page.wording()));
    } else if (listed_already.insert(finding.column).second) {
      rest.push_back(finding.column);
    }
  }
  if (!rest.empty()) page.names("and likewise in ", rest);
}

void add_unknown(Page& page, const Findings& findings) {
  std::map<std::string, std::vector<std::string>> by_word;
  for (const Finding& finding : findings) {
    if (finding.topic == Topic::unknown) by_word[finding.cause].push_back(finding.column);
  }
  for (const auto& [word, names] : by_word) page.names(fmt::format("most cells are {} in ", in_quotes(word)), names);
}

void add_spellings(Page& page, const std::vector<Field>& fields) {
  constexpr std::array<std::string_view, 4> kOrders = {"", "day first", "month first", "year first"};
  std::map<std::string, std::vector<std::string>> spellings;
  const auto has_point = [](const Field& field) { return field.kind == Kind::number && field.decimal == '.'; };
  const bool has_points = std::ranges::any_of(fields, has_point);
  if (!has_points && std::ranges::count(fields, ',', &Field::decimal) > 0) page.paragraph("decimal commas");
  for (const Field& field : fields) {
    if (field.decimal == ',' && has_points) spellings["decimal commas"].push_back(field.name);
    if (field.unit == "%") spellings["percentages, divided by 100,"].push_back(field.name);
    if (!field.unit.empty() && field.unit != "%") spellings["the unit " + field.unit].push_back(field.name);
    if (!field.multiples.empty()) spellings["multiples such as k and 万 converted to one unit"].push_back(field.name);
    if (!field.indicators.empty()) spellings["bounds or notes beside the numbers"].push_back(field.name);
    if (field.duration != DurationForm::none) spellings["durations, as seconds,"].push_back(field.name);
    if (field.first_year != kUsualFirstYear)
      spellings[fmt::format("years of two digits from {} to {}", field.first_year, field.first_year + 99)].push_back(
          field.name);
    if (field.date_order != DateOrder::unknown) {
      spellings[fmt::format("dates with the {}", kOrders[static_cast<std::size_t>(field.date_order)])].push_back(
          field.name);
    }
    if (field.clock == Clock::utc) spellings["times with zones, taken to UTC,"].push_back(field.name);
  }
  for (const auto& [spelling, names] : spellings) page.names(spelling + " in ", names);
}

std::string count_kinds(std::span<const Kind> kinds) {
  constexpr std::array<std::string_view, kKindNames.size()> kPlurals = {"numbers", "categories",  "dates",
                                                                        "texts",   "identifiers", "others"};
  std::vector<std::string> parts;
  for (std::size_t kind = 0; kind < kKindNames.size(); ++kind) {
    const auto count = static_cast<std::size_t>(std::ranges::count(kinds, static_cast<Kind>(kind)));
    if (count > 0) parts.push_back(counted(count, kKindNames[kind], kPlurals[kind]));
  }
  return listed(parts, parts.size());
}

void add_findings(Page& page, const Findings& findings) {
  add_unknown(page, findings);
  add_codes(page, findings);
  for (const Topic topic : {Topic::layout, Topic::strays, Topic::unlabelled, Topic::unseen})
    add_each(page, findings, topic);
  add_total(page, findings, Topic::clipped, "value", "clipped");
  add_total(page, findings, Topic::blanked, "value", "blanked");
  add_total(page, findings, Topic::flagged, "value", "found outside the fences");
  add_total(page, findings, Topic::filled, "gap", "filled");
}

void add_warnings(Page& page, const Findings& findings) {
  page.section("Warning");
  add_each(page, findings, Topic::warning);
}

}  // namespace tamis
