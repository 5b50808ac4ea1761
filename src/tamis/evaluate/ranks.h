// Scores of features, best first.
#pragma once

#include <span>
#include <string>

#include "tamis/base/json.h"
#include "tamis/select/rankings.h"

namespace tamis {

struct NamedRanking {
  std::string_view method;
  Ranking ranking;
};

// A column of ranks for each method, and then a score: the number of columns that each beats or equals, on average.
// Equal scores share the best of their ranks.
Dense ranks_of(std::span<const NamedRanking> rankings);

// The features come in the order of their mean rank.
Json ranks_json(std::span<const std::string> sources, std::span<const NamedRanking> rankings);
Json ranking_json(std::span<const std::string> sources, const Ranking& ranking);

}  // namespace tamis
