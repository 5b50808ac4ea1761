// The rankings by correlation and by linear models.
#pragma once

#include "tamis/select/rankings.h"

namespace tamis {

// |r|, or the correlation ratio where the column or the target has levels. A group gets its best column's.
Ranking rank_by_pearson(const RankingProblem& problem);
Ranking rank_by_spearman(const RankingProblem& problem);

// The standard deviation of what a group adds to the prediction: in those of the target, or in log odds.
Ranking rank_by_lasso(const RankingProblem& problem);
Ranking rank_by_ridge(const RankingProblem& problem);

}  // namespace tamis
