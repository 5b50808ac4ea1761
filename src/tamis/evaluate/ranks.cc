#include "tamis/evaluate/ranks.h"

#include <nlohmann/json.hpp>

namespace tamis {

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

Json ranking_json(std::span<const std::string> sources, const Ranking& ranking) {
  Json rows = Json::array();
  for (const std::size_t group : best_first(ranking.scores)) {
    rows.push_back({{"column", sources[group]}, {"score", ranking.scores[group]}});
    if (!ranking.spreads.empty()) rows.back()["spread"] = ranking.spreads[group];
  }
  return rows;
}

}  // namespace tamis
