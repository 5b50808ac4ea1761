// Encodes each level by the mean of the target in it, shrunk towards the overall mean (Micci-Barreca, 2001), or
// by its weight of evidence.
#pragma once

#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/cross_fit.h"
#include "tamis/steps/encode/unseen_levels.h"

namespace tamis {

std::unique_ptr<Rule> make_target_means(const FoldSums& sums, std::shared_ptr<const LevelIndex> index,
                                        const Options& options, FinishContext& context);
std::unique_ptr<Rule> load_target_means(const Options& options, JsonReader& entry);

}  // namespace tamis
