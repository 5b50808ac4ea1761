// Selection without a model, which weighs what columns say of each other.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "tamis/select/rankings.h"

namespace tamis {

// For each group, the kept one that makes it redundant, if any: every column of it has |r| of at least `threshold` with
// some kept column. Groups are taken by their correlation with the target or, without labels, from the least correlated
// with the rest. Ties go by `names`, so the order of the columns does not matter.
std::vector<std::optional<std::size_t>> find_redundant(const RankingProblem& problem,
                                                       std::span<const std::string> names, double threshold);

struct Pick {
  std::size_t group = 0;
  double score = 0;
};

// Minimum redundancy, maximum relevance (Peng, Long and Ding, 2005): each pick has the most mutual information with the
// target, less its mean with the earlier picks, in bits. Numbers are cut into up to ten quantile bins.
std::vector<Pick> pick_by_mrmr(const RankingProblem& problem, std::size_t count);

}  // namespace tamis
