#include "tamis/stats/quantiles.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "tamis/stats/selector.h"

namespace tamis {
namespace {

constexpr std::size_t kBlock = 2048;
constexpr std::size_t kLeastPilot = 256;
constexpr std::size_t kMostPilotBrackets = 5;
constexpr std::size_t kLaterCapacity = 8;  // Times the first.

// Moves the limits to four standard deviations of a sample's rank on each side of a quantile.
void close_in(double& low, double& high, double probability, Selector& sample) {
  const auto size = static_cast<double>(sample.size());
  const double centre = probability * size;
  const double margin = std::min(2 * std::sqrt(size), size / 4);
  if (centre >= margin && size > 0) low = sample(static_cast<std::size_t>(centre - margin));
  if (centre + margin < size) high = sample(static_cast<std::size_t>(centre + margin));
}

}  // namespace

Quantiles::Quantiles(std::vector<double> probabilities, std::size_t capacity)
    : probabilities_(std::move(probabilities)), capacity_(capacity), searches_(1) {}

void Quantiles::expect(std::size_t values, std::size_t capacity, std::span<const double> pilot) {
  capacity_ = capacity;
  if (searches_.empty() || values <= capacity) return;
  // A pilot's brackets are wide, so many of them would hold the column many times over.
  if (probabilities_.size() > kMostPilotBrackets) pilot = {};
  ThinnedValues known{{pilot.begin(), pilot.end()}};
  known.drop_gaps();
  is_bracketed_ = known.values.size() >= kLeastPilot && !probabilities_.empty();
  if (!is_bracketed_) {
    searches_[0].sample.stride = std::bit_ceil((values + capacity_ - 1) / capacity_);
    return;
  }
  capacity_ *= kLaterCapacity;
  searches_.assign(probabilities_.size(), {});
  Selector value_at(known.values, searches_.size());
  for (std::size_t i = 0; i < searches_.size(); ++i)
    close_in(searches_[i].low, searches_[i].high, probabilities_[i], value_at);
}

void Quantiles::update(std::span<const double> values) {
  if (searches_.empty()) return;
  if (Search& search = searches_[0]; !counted_ && !is_bracketed_ && search.sample.stride > 1) {
    search.counts.inside += extent_of(values).count;
    ThinnedValues drawn{.stride = search.sample.stride};
    drawn.add(values, 1, values.size(), search.counts.inside);
    drawn.drop_gaps();
    search.sample.add(drawn.values, drawn.stride, capacity_, search.counts.inside);
    return;
  }
  std::array<double, kBlock> inside;
  for (std::size_t first = 0; first < values.size(); first += kBlock) {
    const auto block = values.subspan(first, std::min(kBlock, values.size() - first));
    if (!counted_ && is_bracketed_) count_ += extent_of(block).count;
    for (Search& search : searches_) {
      const Bracketed counts = bracket(block, search.low, search.high, inside.data());
      search.counts += counts;
      search.sample.add({inside.data(), counts.inside}, 1, capacity_, search.counts.inside);
    }
  }
}

void Quantiles::merge(const Quantiles& other) {
  if (!counted_) count_ += other.count_;
  for (std::size_t i = 0; i < searches_.size(); ++i) {
    const ThinnedValues& sample = other.searches_[i].sample;
    searches_[i].counts += other.searches_[i].counts;
    searches_[i].sample.add(sample.values, sample.stride, capacity_, searches_[i].counts.inside);
  }
}

double Quantiles::position_of(double probability) const {
  const auto last = static_cast<double>(count_ - 1);
  if (rule_ == QuartileRule::linear) return probability * last;
  if (rule_ == QuartileRule::averaged) {
    const double below = probability * static_cast<double>(count_);
    return std::clamp(
        std::abs(below - std::round(below)) <= 1e-15 * below ? std::round(below) - 0.5 : std::floor(below), 0.0, last);
  }
  const std::size_t half = std::max<std::size_t>(1, count_ / 2);
  const double lower = static_cast<double>(half - 1) / 2;
  return probability < 0.5 ? lower : last - lower;
}

void Quantiles::find_ranks() {
  if (!is_bracketed_) {
    capacity_ *= kLaterCapacity;
    count_ = searches_[0].counts.inside;
    searches_[0].ranks.reserve(2 * probabilities_.size());
  }
  found_.reserve(2 * probabilities_.size());
  for (std::size_t i = 0; i < probabilities_.size() && count_ > 0; ++i) {
    const double position = position_of(probabilities_[i]);
    std::vector<std::size_t>& ranks = searches_[is_bracketed_ ? i : 0].ranks;
    ranks.push_back(static_cast<std::size_t>(std::floor(position)));
    ranks.push_back(static_cast<std::size_t>(std::ceil(position)));
  }
  std::ranges::sort(searches_[0].ranks);
}

bool Quantiles::end_pass() {
  if (!std::exchange(counted_, true)) find_ranks();
  std::vector<Search> next;
  for (Search& search : searches_) narrow(search, next);
  searches_ = std::move(next);
  return searches_.empty();
}

void Quantiles::narrow(Search& search, std::vector<Search>& next) {
  const Bracketed& counts = search.counts;
  const std::size_t first_inside = counts.below + counts.at_low;
  const std::size_t first_above = first_inside + counts.inside + counts.at_high;
  Selector value_at(search.sample.values, search.ranks.size());
  for (const std::size_t rank : search.ranks) {
    Search narrower{.low = search.low, .high = search.high, .floor = search.low, .ceiling = search.high};
    if (rank < counts.below) {
      narrower.low = narrower.floor = search.floor;
      narrower.high = narrower.ceiling = search.low;
    } else if (rank >= first_above) {
      narrower.low = narrower.floor = search.high;
      narrower.high = narrower.ceiling = search.ceiling;
    } else if (rank < first_inside || rank >= first_inside + counts.inside) {
      found_.push_back({rank, rank < first_inside ? search.low : search.high});
      continue;
    } else if (search.sample.stride == 1) {
      found_.push_back({rank, value_at(rank - first_inside)});
      continue;
    } else if (!next.empty() && next.back().ranks.back() + 1 >= rank && next.back().floor == search.low &&
               next.back().ceiling == search.high) {
      next.back().ranks.push_back(rank);
      continue;
    } else {
      close_in(narrower.low, narrower.high,
               static_cast<double>(rank - first_inside) / static_cast<double>(counts.inside), value_at);
    }
    narrower.ranks = {rank};
    next.push_back(std::move(narrower));
  }
}

double Quantiles::operator[](std::size_t i) const {
  if (count_ == 0) return std::numeric_limits<double>::quiet_NaN();
  const auto value_at = [&](double rank) {
    return std::ranges::find(found_, static_cast<std::size_t>(rank), &Found::rank)->value;
  };
  const double position = position_of(probabilities_[i]);
  // Adding zero turns −0 into 0, so that the order of equal values cannot show.
  return std::lerp(value_at(std::floor(position)), value_at(std::ceil(position)), position - std::floor(position)) +
         0.0;
}

std::vector<double> quantiles_of(std::span<const double> values, std::vector<double> probabilities) {
  std::vector<double> result(probabilities.size());
  Quantiles quantiles(std::move(probabilities));
  for (bool known = false; !known; known = quantiles.end_pass()) quantiles.update(values);
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = quantiles[i];
  return result;
}

Fences fences_of(double first_quartile, double third_quartile, double factor) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  const double reach = factor * (third_quartile - first_quartile);
  return {std::max(first_quartile - reach, -kLargest), std::min(third_quartile + reach, kLargest)};
}

}  // namespace tamis
