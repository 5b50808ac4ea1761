#include "tamis/models/validation/metrics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "tamis/stats/moments.h"
#include "tamis/stats/sorting.h"

namespace tamis {
namespace {

double weight_at(std::span<const double> weights, std::size_t row) { return weights.empty() ? 1 : weights[row]; }

std::optional<Separation> separation_of_class(const Labels& truth, std::size_t own, std::span<const double> scores,
                                              std::span<const double> weights) {
  using Sides = std::array<double, 2>;  // The weight of the rest, and of the class.
  const auto add = [&](Sides& sides, std::size_t row) {
    sides[truth.class_at(row) == own ? 1 : 0] += weight_at(weights, row);
  };
  Sides all{};
  for (std::size_t row = 0; row < scores.size(); ++row) add(all, row);
  if (all[0] == 0 || all[1] == 0) return std::nullopt;
  const Sorted sorted = sort_values(scores);
  Separation found;
  Sides above{};
  for (std::size_t end = sorted.rows.size(); end > 0;) {
    Sides tied{};
    for (const double score = sorted.values[end - 1]; end > 0 && sorted.values[end - 1] == score;)
      add(tied, sorted.rows[--end]);
    found.auc += tied[0] * (above[1] + tied[1] / 2);
    above = {above[0] + tied[0], above[1] + tied[1]};
    if (tied[1] > 0) found.pr_auc += tied[1] / all[1] * above[1] / (above[0] + above[1]);
    found.ks = std::max(found.ks, std::abs(above[1] / all[1] - above[0] / all[0]));
  }
  found.auc /= all[0] * all[1];
  return found;
}

}  // namespace

double r_squared(std::span<const double> truth, std::span<const double> predicted, std::span<const double> weights) {
  const Moments moments(truth);
  const double deviation = moments.deviation();
  if (deviation == 0) return kGap;
  double total = 0;
  double sum = 0;
  double squares = 0;
  double error = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const double weight = weight_at(weights, i);
    const double z = (truth[i] - moments.mean()) / deviation;
    total += weight;
    sum += weight * z;
    squares += weight * z * z;
    error += weight * std::pow((truth[i] - predicted[i]) / deviation, 2);
  }
  return 1 - error / (squares - sum * sum / total);
}

Separation separation_of(const Labels& truth, const Matrix& scores, std::span<const double> weights,
                         std::size_t positive) {
  Separation sum;
  double classes = 0;
  for (std::size_t k = 0; k < truth.classes; ++k) {
    const auto own =
        truth.classes == 2 && k != positive ? std::nullopt : separation_of_class(truth, k, scores.column(k), weights);
    if (!own) continue;
    sum = {sum.auc + own->auc, sum.pr_auc + own->pr_auc, sum.ks + own->ks};
    ++classes;
  }
  return classes == 0 ? Separation{kGap, kGap, kGap}
                      : Separation{sum.auc / classes, sum.pr_auc / classes, sum.ks / classes};
}

double log_loss(const Labels& truth, const Matrix& probabilities, std::span<const double> weights) {
  double loss = 0;
  double total = 0;
  for (std::size_t row = 0; row < probabilities.rows; ++row) {
    loss -= weight_at(weights, row) * std::log(std::max(probabilities(row, truth.class_at(row)), 1e-300));
    total += weight_at(weights, row);
  }
  return loss / total;
}

}  // namespace tamis
