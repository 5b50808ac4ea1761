#include "tamis/report/terminal/ranking.h"

#include "tamis/base/words.h"
#include "tamis/report/report.h"
#include "tamis/report/terminal/findings.h"

namespace tamis {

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

void add_dataset(Page& page, const std::string& input, const TableDataset& data) {
  page.section("Read");
  page.paragraph(fmt::format("{}: {}, {}", input, counted(data.all_rows.x.matrix.rows, "row"),
                             counted(data.features.size(), "usable column")));
  add_findings(page, data.findings);
  std::vector<std::string> unused;
  for (const Finding& finding : data.findings) {
    if (finding.topic == Topic::useless && finding.undo) unused.push_back(finding.column);
  }
  if (!unused.empty())
    page.names("set aside as identifiers or free text: ", unused, undo_note(hint("type", "KIND", "COLUMN")));
  add_warnings(page, data.findings);
  page.section("Target");
  page.paragraph(describe_target(data.target, data.class_rows()));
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

}  // namespace tamis
