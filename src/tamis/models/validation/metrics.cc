#include "tamis/models/validation/metrics.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "tamis/stats/moments.h"

namespace tamis {

double r_squared(std::span<const double> truth, std::span<const double> predicted) {
  const double deviation = Moments(truth).deviation();
  if (deviation == 0) return kGap;
  double error = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) error += std::pow((truth[i] - predicted[i]) / deviation, 2);
  return 1 - error / static_cast<double>(truth.size());
}

double area_under_curve(const Labels& truth, const Matrix& scores) {
  double sum = 0;
  double classes = 0;
  for (std::size_t k = truth.classes == 2 ? 1 : 0; k < truth.classes; ++k) {
    std::vector<double> own;
    std::vector<double> others;
    for (std::size_t row = 0; row < scores.rows; ++row)
      (truth.class_at(row) == k ? own : others).push_back(scores(row, k));
    if (own.empty() || others.empty()) continue;
    std::ranges::sort(own);
    double wins = 0;
    for (const double score : others) {
      const auto ties = std::ranges::equal_range(own, score);
      wins += static_cast<double>(own.end() - ties.end()) + static_cast<double>(ties.size()) / 2;
    }
    sum += wins / static_cast<double>(own.size() * others.size());
    ++classes;
  }
  return classes == 0 ? kGap : sum / classes;
}

double log_loss(const Labels& truth, const Matrix& probabilities) {
  double loss = 0;
  for (std::size_t row = 0; row < probabilities.rows; ++row) {
    loss -= std::log(std::max(probabilities(row, truth.class_at(row)), 1e-300));
  }
  return loss / static_cast<double>(probabilities.rows);
}

}  // namespace tamis
