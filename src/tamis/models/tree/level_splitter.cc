#include "tamis/models/tree/level_splitter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tamis {
namespace {

constexpr std::size_t kMostForEverySubset = 10;

double times_log(double weight) { return weight > 0 ? weight * std::log2(weight) : 0; }

void add(std::vector<double>& sums, std::span<const double> more, double sign = 1) {
  for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += sign * more[k];
}

std::vector<double> joined(std::vector<double> sums, std::span<const double> more, double sign = 1) {
  add(sums, more, sign);
  return sums;
}

}  // namespace

double entropy_of_weights(std::span<const double> weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  double entropy = 0;
  for (const double weight : weights) entropy -= times_log(weight / total);
  return entropy;
}

void LevelSplitter::tally(const NodeRows& node, const Candidate& candidate) {
  if (place_of_rank_.size() <= candidate.high) place_of_rank_.resize(candidate.high + 1, kGapRank);
  ranks_.clear();
  for (std::size_t i = 0; i < node.count; ++i) {
    const std::uint32_t rank = candidate.rank(node.rows[i]);
    if (rank != kGapRank && std::exchange(place_of_rank_[rank], 0) == kGapRank) ranks_.push_back(rank);
  }
  std::ranges::sort(ranks_);
  for (std::uint32_t place = 0; place < ranks_.size(); ++place) place_of_rank_[ranks_[place]] = place;
  sums_.assign(ranks_.size() * width_, 0);
  gaps_.assign(width_, 0);
  for (std::size_t i = 0; i < node.count; ++i) {
    const std::uint32_t rank = candidate.rank(node.rows[i]);
    double* sums = rank == kGapRank ? gaps_.data() : &sums_[place_of_rank_[rank] * width_];
    sums[0] += 1;
    sums[1] += node.weights[i];
    // Differences from the first label lose nothing to a large offset.
    sums[2 + (classes_ == 0 ? 0 : static_cast<std::size_t>(node.labels[i]))] +=
        node.weights[i] * (classes_ == 0 ? node.labels[i] - node.labels[0] : 1);
  }
  known_.assign(width_, 0);
  for (std::size_t level = 0; level < ranks_.size(); ++level) {
    add(known_, sums_of(level));
    place_of_rank_[ranks_[level]] = kGapRank;
  }
}

// A split gains the purity of its parts less that of the whole.
double LevelSplitter::purity(std::span<const double> sums) const {
  if (sums[0] == 0) return 0;
  const bool by_squares = classes_ == 0 || criterion_ == Criterion::gini;
  double terms = 0;
  for (const double sum : sums.subspan(2)) terms += by_squares ? sum * sum : times_log(sum);
  return by_squares ? terms / std::max(sums[1], limits_.least_weight) : terms - times_log(sums[1]);
}

bool LevelSplitter::is_enough(std::span<const double> sums) const {
  return sums[0] >= static_cast<double>(limits_.min_leaf) && sums[1] >= limits_.min_leaf_weight;
}

double LevelSplitter::gain_of(const Sums& left) {
  right_ = known_;
  add(right_, left, -1);
  return is_enough(left) && is_enough(right_) ? std::max(0.0, purity(left) + purity(right_) - purity(known_)) : -1;
}

LevelCut LevelSplitter::cut_of(std::span<const std::size_t> left_levels) const {
  LevelCut cut;
  Sums left(width_);
  for (const std::size_t level : left_levels) {
    cut.sets.left.push_back(ranks_[level]);
    add(left, sums_of(level));
  }
  std::ranges::sort(cut.sets.left);
  std::ranges::set_difference(ranks_, cut.sets.left, std::back_inserter(cut.sets.right));
  const Sums right = joined(known_, left, -1);
  cut.entropy = entropy_of_weights(std::array{left[1], right[0] > 0 ? right[1] : gaps_[1]});
  cut.gaps_go_right = cut.sets.others_go_right = right[1] >= left[1];
  if (gaps_[0] > 0)
    cut.gaps_go_right =
        right[0] == 0 || purity(left) + purity(joined(right, gaps_)) >= purity(joined(left, gaps_)) + purity(right);
  return cut;
}

LevelCut LevelSplitter::subsets(const NodeRows& node, const Candidate& candidate) {
  tally(node, candidate);
  const std::size_t levels = ranks_.size();
  double best = -1;
  std::vector<std::size_t> chosen;
  const auto improves = [&](double gain) { return gain > best + kTieTolerance * std::abs(best) && (best = gain) >= 0; };
  Sums left(width_);
  std::vector<std::size_t> order(levels);
  std::iota(order.begin(), order.end(), 0);
  const bool tries_all = classes_ > 2 && levels <= kMostForEverySubset;
  // In Gray's code, each subset differs from the last by one level.
  for (std::size_t step = 1; tries_all && 2 * step < std::size_t{1} << levels; ++step) {
    const std::size_t subset = step ^ step >> 1U;
    const auto level = static_cast<std::size_t>(std::countr_zero(step));
    add(left, sums_of(level), (subset >> level & 1U) != 0 ? 1 : -1);
    if (!improves(gain_of(left))) continue;
    chosen = order;
    std::erase_if(chosen, [&](std::size_t one) { return (subset >> one & 1U) == 0; });
  }
  for (std::size_t k = 0; !tries_all && k < (classes_ > 2 ? classes_ : 1); ++k) {
    std::ranges::sort(order, {},
                      [&](std::size_t level) { return std::pair(sums_of(level)[2 + k] / sums_of(level)[1], level); });
    std::ranges::fill(left, 0);
    std::size_t length = 0;
    for (std::size_t i = 0; i + 1 < levels; ++i) {
      add(left, sums_of(order[i]));
      if (improves(gain_of(left))) length = i + 1;
    }
    if (length > 0) chosen.assign(order.data(), order.data() + length);
  }
  if (is_enough(gaps_) && is_enough(known_) &&
      improves(std::max(0.0, purity(known_) + purity(gaps_) - purity(joined(known_, gaps_)))))
    chosen = order;
  LevelCut cut = best < 0 ? LevelCut() : cut_of(chosen);
  cut.gain = best;
  return cut;
}

LevelCut LevelSplitter::halves(const NodeRows& node, const Candidate& candidate) {
  tally(node, candidate);
  if (ranks_.size() < 2) return {};
  std::vector<std::size_t> levels(ranks_.size());
  std::iota(levels.begin(), levels.end(), 0);
  LevelCut cut = cut_of(std::span(levels).first(levels.size() / 2));
  const std::size_t heaviest = std::ranges::max(levels, {}, [&](std::size_t level) { return sums_of(level)[1]; });
  cut.gaps_go_right = cut.sets.others_go_right = heaviest >= levels.size() / 2;
  return cut;
}

LevelCut LevelSplitter::multiway(const NodeRows& node, const Candidate& candidate) {
  LevelCut cut = halves(node, candidate);
  if (ranks_.size() < 2) return {};
  double parts = 0;
  std::vector<double> weights;
  for (std::size_t level = 0; level < ranks_.size(); ++level) {
    if (!is_enough(sums_of(level))) return {};
    parts += purity(sums_of(level));
    weights.push_back(sums_of(level)[1]);
  }
  cut.gain = std::max(0.0, parts - purity(known_));
  cut.entropy = entropy_of_weights(weights);
  return cut;
}

}  // namespace tamis
