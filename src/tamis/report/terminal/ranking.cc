#include "tamis/report/terminal/ranking.h"

#include <nlohmann/json.hpp>

#include "tamis/base/words.h"
#include "tamis/report/report.h"
#include "tamis/report/terminal/summary.h"

namespace tamis {

namespace {

// A column of ranks for each method, and then a score: the number of columns that each beats or equals, on average.
Dense ranks_of(std::span<const NamedRanking> rankings) {
  Dense ranks(rankings[0].ranking.scores.size(), rankings.size() + 1);
  for (std::size_t m = 0; m < rankings.size(); ++m) {
    const std::vector<double>& scores = rankings[m].ranking.scores;
    const std::vector<std::size_t> order = best_first(scores);
    for (std::size_t i = 0; i < order.size(); ++i) {
      ranks(order[i], m) =
          i > 0 && scores[order[i]] == scores[order[i - 1]] ? ranks(order[i - 1], m) : static_cast<double>(i + 1);
      ranks(order[i], rankings.size()) +=
          (static_cast<double>(order.size() + 1) - ranks(order[i], m)) / static_cast<double>(rankings.size());
    }
  }
  return ranks;
}

}  // namespace

void add_ranks(Page& page, std::span<const std::string> sources, std::span<const NamedRanking> rankings,
               std::size_t most) {
  const Dense ranks = ranks_of(rankings);
  TextRows rows = {{""}};
  for (const NamedRanking& named : rankings) rows[0].emplace_back(named.method);
  for (const std::size_t group : best_first(ranks.column(rankings.size()))) {
    if (rows.size() > most) break;
    rows.push_back({fitted(sources[group], 20)});
    for (std::size_t m = 0; m < rankings.size(); ++m) rows.back().push_back(fmt::format("{}", ranks(group, m)));
  }
  page.lines(line_up(rows, 'l' + std::string(rankings.size(), 'r')));
  if (sources.size() > most)
    page.paragraph(fmt::format("and {} more, which --json lists", grouped(sources.size() - most)));
}

Json ranks_json(std::span<const std::string> sources, std::span<const NamedRanking> rankings) {
  const Dense ranks = ranks_of(rankings);
  Json rows = Json::array();
  for (const std::size_t group : best_first(ranks.column(rankings.size()))) {
    Json row{{"column", sources[group]}, {"score", ranks(group, rankings.size())}};
    for (std::size_t m = 0; m < rankings.size(); ++m) {
      row["ranks"][rankings[m].method] = static_cast<std::size_t>(ranks(group, m));
      row["scores"][rankings[m].method] = rankings[m].ranking.scores[group];
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

void add_study(Page& page, const std::string& input, const Study& study) {
  page.section("Read");
  page.paragraph(fmt::format("{}: {}, {}", input, counted(study.all_rows.rows, "row"),
                             counted(study.sources.size(), "usable column")));
  add_findings(page, study.findings);
  std::vector<std::string> unused;
  for (const Finding& finding : study.findings) {
    if (finding.topic == Topic::useless && finding.undo) unused.push_back(finding.column);
  }
  if (!unused.empty())
    page.names("set aside as identifiers or free text: ", unused, undo_note(hint("type", "KIND", "COLUMN")));
  page.section("Target");
  page.paragraph(describe_target(study.target));
}

void add_ranking(Page& page, std::span<const std::string> sources, const Ranking& ranking, std::size_t most) {
  const std::vector<std::size_t> order = best_first(ranking.scores);
  const double top = ranking.scores[order[0]];
  // Four digits of the best score, and as many decimals for the rest.
  const int decimals = top > 0 ? std::clamp(3 - static_cast<int>(std::floor(std::log10(top))), 0, 12) : 3;
  TextRows rows;
  for (const std::size_t group : std::span(order).first(std::min(most, order.size()))) {
    const double score = ranking.scores[group];
    const std::string spread =
        ranking.spreads.empty() ? "" : fmt::format(" ± {:.{}f}", ranking.spreads[group], decimals);
    rows.push_back({fitted(sources[group], 30), fmt::format("{:.{}f}{}", score, decimals, spread),
                    score > 0 ? bar(score / top, 24) : ""});
  }
  page.lines(line_up(rows, "lrl"));
  if (order.size() > most) page.paragraph(fmt::format("and {} more, which --json lists", grouped(order.size() - most)));
}

Json ranking_json(std::span<const std::string> sources, const Ranking& ranking) {
  Json rows = Json::array();
  for (const std::size_t group : best_first(ranking.scores)) {
    rows.push_back({{"column", sources[group]}, {"score", ranking.scores[group]}});
    if (!ranking.spreads.empty()) rows.back()["spread"] = ranking.spreads[group];
  }
  return rows;
}

}  // namespace tamis
