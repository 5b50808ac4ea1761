// Scores of source columns, best first.
#pragma once

#include <span>
#include <string>

#include "tamis/base/json.h"
#include "tamis/evaluate/table_dataset.h"
#include "tamis/report/terminal/screen.h"
#include "tamis/select/rankings.h"

namespace tamis {

// What was read, the target, and what was set aside.
void add_study(Page& page, const std::string& input, const Study& study);

void add_ranking(Page& page, std::span<const std::string> sources, const Ranking& ranking, std::size_t most);
// Several methods' ranks, with the columns in the order of their mean rank. Equal scores share the best of their ranks.
struct NamedRanking {
  std::string_view method;
  Ranking ranking;
};
void add_ranks(Page& page, std::span<const std::string> sources, std::span<const NamedRanking> rankings,
               std::size_t most);
Json ranks_json(std::span<const std::string> sources, std::span<const NamedRanking> rankings);

Json ranking_json(std::span<const std::string> sources, const Ranking& ranking);

}  // namespace tamis
