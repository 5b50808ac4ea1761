// The two models that a plan is scored with. Neither needs tuning by the user. Each returns a column of numbers, or a
// column of probabilities for each class. The model itself takes about `memory` at most, however many classes there
// are.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/models/labels.h"
#include "tamis/table/matrix.h"

namespace tamis {

struct Features {
  Matrix x;
  std::vector<bool> is_indicator;
};

Dense predict_by_forest(const Features& train, const Labels& labels, const Features& test, std::uint64_t seed,
                        std::size_t memory, const Job& job);

// Ridge or logistic regression, with the penalty chosen within the training rows.
Dense predict_by_linear_model(const Features& train, const Labels& labels, std::span<const std::uint64_t> keys,
                              const Features& test, std::size_t memory, const Job& job);

}  // namespace tamis
