#include "tamis/report/page.h"

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <unordered_set>

#include "embedded/page_html.h"
#include "embedded/page_script.h"
#include "embedded/page_style.h"
#include "embedded/plotly.h"
#include "tamis/base/json.h"
#include "tamis/report/terminal/screen.h"

namespace tamis {
namespace {

constexpr std::size_t kMostColumns = 400;
constexpr std::size_t kMostOutputs = 6;
constexpr std::size_t kMostWarnings = 200;
constexpr std::size_t kLongestText = 300;

// NOLINTNEXTLINE(misc-no-recursion): Tamis's own documents are shallow.
void shorten_texts(Json& json) {
  if (json.is_string() && json.get_ref<std::string&>().size() > kLongestText)
    json = fitted(json.get_ref<std::string&>(), kLongestText);
  if (!json.is_structured()) return;
  for (Json& member : json) shorten_texts(member);
}

// For each topic, the columns that it is about and their cells. Work on a column that went afterwards is left out.
Json totals_of(const Json& data) {
  std::unordered_set<std::string> kept;
  for (const Json& column : data["columns"]) {
    if (column.value("kept", true)) kept.insert(column["name"]);
  }
  std::map<std::string, std::pair<std::set<std::string>, std::size_t>> topics;
  for (const Json& finding : data["findings"]) {
    const std::string topic = finding["topic"];
    if (!finding.contains("column") || !kept.contains(finding["column"])) continue;
    topics[topic].first.insert(finding["column"]);
    topics[topic].second += finding["count"].get<std::size_t>();
  }
  Json totals = Json::array();
  for (const auto& [topic, total] : topics)
    totals.push_back({{"topic", topic}, {"columns", total.first.size()}, {"count", total.second}});
  return totals;
}

// Keeps the columns that have charts, then those that stayed, and the findings about them or that should worry.
void keep_top_columns(Json& data) {
  std::unordered_set<std::string> shown;
  for (const Json& chart : data["charts"]["distributions"]) shown.insert(chart["column"]);
  for (const bool kept : {true, false}) {
    for (const Json& column : data["columns"]) {
      if (shown.size() <= kMostColumns && column.value("kept", true) == kept) shown.insert(column["name"]);
    }
  }
  data["column_count"] = data["columns"].size();
  data["kept_count"] =
      std::ranges::count_if(data["columns"], [](const Json& column) { return column.value("kept", true); });
  std::erase_if(data["columns"].get_ref<Json::array_t&>(),
                [&](const Json& column) { return !shown.contains(column["name"]); });
  for (Json& column : data["columns"]) {
    if (!column.contains("outputs")) continue;
    const std::size_t count = column["outputs"].size();
    column["outputs"].get_ref<Json::array_t&>().resize(std::min(count, kMostOutputs));
    column["output_count"] = count;
  }
  std::size_t others = 0;
  std::erase_if(data["findings"].get_ref<Json::array_t&>(), [&](const Json& finding) {
    if (!finding.contains("column") || shown.contains(finding["column"])) return false;
    const std::string topic = finding["topic"];
    return (topic != "leak" && topic != "codes" && topic != "strays" && topic != "warning") || ++others > kMostWarnings;
  });
}

// Inside a script element, only "<" can end the text or change how it is read.
std::string script_text(const Json& data) {
  std::string text;
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace))
    c == '<' ? text.append("\\u003c") : text.append(1, c);
  return text;
}

}  // namespace

std::string page_html(std::string_view json) {
  Json data = parse_json(json);
  data["totals"] = totals_of(data);
  keep_top_columns(data);
  shorten_texts(data);
  const std::string text = script_text(data);
  const std::array<std::pair<std::string_view, std::string_view>, 4> parts = {{{"{{style}}", embedded::page_style},
                                                                               {"{{data}}", text},
                                                                               {"{{plotly}}", embedded::plotly},
                                                                               {"{{script}}", embedded::page_script}}};
  std::string html;
  std::string_view rest = embedded::page_html;
  for (const auto& [mark, part] : parts) {
    const std::size_t at = rest.find(mark);
    html.append(rest.substr(0, at)).append(part);
    rest.remove_prefix(at + mark.size());
  }
  return html.append(rest);
}

}  // namespace tamis
