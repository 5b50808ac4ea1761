#include "tamis/stats/neighbours.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/stats/neighbours.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;

void count_within(std::span<const double> padded, std::span<const std::uint32_t> starts, double buckets_per_unit,
                  std::span<const double> centres, const double* radii, std::uint32_t* counts) {
  const double origin = padded[1];
  const auto last = static_cast<double>(starts.size() - 1);
  for (std::size_t i = 0; i < centres.size(); ++i) {
    const double centre = centres[i];
    // How many values have a difference from the centre that is below `bound`. The bucket only says where to look.
    const auto below = [&](double bound) HWY_ATTR {
      const double bucket = std::min(last, std::max(0.0, (centre + bound - origin) * buckets_per_unit));
      const std::size_t start = starts[static_cast<std::uint32_t>(bucket)];
      std::size_t found = 0;
      for (std::size_t lane = 0; lane < 8; lane += hn::Lanes(d))
        found += hn::CountTrue(
            d, hn::Lt(hn::Sub(hn::LoadU(d, &padded[start + lane]), hn::Set(d, centre)), hn::Set(d, bound)));
      if (found > 0 && found < 8) return start + found;
      return static_cast<std::size_t>(
          std::ranges::partition_point(padded, [&](double value) { return value - centre < bound; }) - padded.begin());
    };
    const double just_inside = std::bit_cast<double>(std::bit_cast<std::uint64_t>(radii[i]) - 1);
    counts[i] = radii[i] > 0 ? static_cast<std::uint32_t>(below(radii[i]) - below(-just_inside)) : 1;
  }
}

// The three least distances from each point to the `reach` points on either side of it, with a point in each lane.
void nearest_in_line(const double* x, const double* y, std::size_t count, std::size_t reach,
                     std::array<double*, 3> out) {
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const Vector own_x = hn::LoadU(d, x + i);
    const Vector own_y = hn::LoadU(d, y + i);
    Vector first = hn::Inf(d);
    Vector second = first;
    Vector third = first;
    for (std::size_t step = 1; step <= reach; ++step) {
      const auto distance = [&](std::ptrdiff_t offset) HWY_ATTR {
        return hn::Max(hn::AbsDiff(hn::LoadU(d, x + i + offset), own_x),
                       hn::AbsDiff(hn::LoadU(d, y + i + offset), own_y));
      };
      for (const Vector next :
           {distance(static_cast<std::ptrdiff_t>(step)), distance(-static_cast<std::ptrdiff_t>(step))}) {
        third = hn::Min(third, hn::Max(second, next));
        second = hn::Min(second, hn::Max(first, next));
        first = hn::Min(first, next);
      }
    }
    hn::StoreU(first, d, out[0] + i);
    hn::StoreU(second, d, out[1] + i);
    hn::StoreU(third, d, out[2] + i);
  }
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(count_within);
HWY_EXPORT(nearest_in_line);

namespace {

constexpr double kFar = 1e300;
constexpr std::size_t kReach = 16;
constexpr std::size_t kMargin = kReach + 8;

// The points cut into strips by their order in x, and sorted by y within each. Far points stand between the strips.
class Strips {
 public:
  Strips(const Axis& x, const Axis& y)
      : along_(x.values()),
        shift_(static_cast<unsigned>(std::bit_width(static_cast<std::size_t>(4 * std::sqrt(along_.size()))))),
        x_(start(count()) + kMargin, kFar),
        y_(x_) {
    std::vector<std::uint32_t> rank_of(along_.size());
    for (std::uint32_t rank = 0; rank < along_.size(); ++rank) rank_of[x.rows()[rank]] = rank;
    std::vector<std::size_t> ends(count());
    for (std::size_t strip = 0; strip < count(); ++strip) ends[strip] = start(strip);
    for (std::size_t i = 0; i < along_.size(); ++i) {
      const std::size_t rank = rank_of[y.rows()[i]];
      const std::size_t at = ends[rank >> shift_]++;
      x_[at] = along_[rank];
      y_[at] = y.values()[i];
    }
  }

  std::size_t count() const { return ((along_.size() - 1) >> shift_) + 1; }

  void add_radii(std::size_t strip, std::size_t k, Radii& radii) const {
    const std::size_t points = size(strip);
    const std::size_t reach = k == 3 ? kReach : 0;
    std::vector<double> found(3 * (points + 8));
    const std::array lines = {found.data(), &found[points + 8], &found[2 * (points + 8)]};
    HWY_DYNAMIC_DISPATCH(nearest_in_line)(&x_[start(strip)], &y_[start(strip)], points, reach, lines);
    std::vector<double> nearest(k);
    std::vector<std::size_t> cursors(count());  // Where each other strip passes the y of the point, which only rises.
    for (std::size_t i = 0; i < points; ++i) {
      const std::size_t at = start(strip) + i;
      for (std::size_t j = 0; j < k; ++j) nearest[j] = lines[j % 3][i];
      search(at, at - std::min(i, reach), std::min(at + reach + 1, start(strip) + points), nearest);
      const auto visit = [&](std::size_t other) {
        std::size_t& cursor = cursors[other] = std::max(cursors[other], start(other));
        while (y_[cursor] < y_[at]) ++cursor;
        search(at, cursor, cursor, nearest);
      };
      for (std::size_t other = strip; other > 0 && x_[at] - along_[(other << shift_) - 1] < nearest.back(); --other)
        visit(other - 1);
      for (std::size_t other = strip + 1; other < count() && along_[other << shift_] - x_[at] < nearest.back(); ++other)
        visit(other);
      radii.x.push_back(x_[at]);
      radii.y.push_back(y_[at]);
      radii.radius.push_back(nearest.back());
    }
  }

 private:
  std::size_t start(std::size_t strip) const { return (strip << shift_) + (strip + 1) * kMargin; }
  std::size_t size(std::size_t strip) const {
    return std::min(std::size_t{1} << shift_, along_.size() - (strip << shift_));
  }

  // Goes down from `below` and up from `above` while a point could be nearer. The far points stop it.
  void search(std::size_t at, std::size_t below, std::size_t above, std::vector<double>& nearest) const {
    const auto meets = [&](std::size_t other) {
      const double rise = std::abs(y_[other] - y_[at]);
      if (rise >= std::min(nearest.back(), kFar / 2)) return false;
      double distance = std::max(rise, std::abs(x_[other] - x_[at]));
      for (double& kept : nearest) distance = std::max(distance, std::exchange(kept, std::min(kept, distance)));
      return true;
    };
    for (bool going = true; going;) {
      const bool down = meets(below - 1);
      const bool up = meets(above);
      below -= down ? 1 : 0;
      above += up ? 1 : 0;
      going = down || up;
    }
  }

  std::span<const double> along_;
  unsigned shift_;
  std::vector<double> x_;
  std::vector<double> y_;
};

}  // namespace

Axis::Axis(std::span<const double> values) : starts_(values.size() + 1) {
  Sorted sorted = sort_values(values);
  rows_ = std::move(sorted.rows);
  padded_.reserve(rows_.size() + 9);
  padded_.push_back(-std::numeric_limits<double>::infinity());
  padded_.insert(padded_.end(), sorted.values.begin(), sorted.values.end());
  padded_.resize(rows_.size() + 9, std::numeric_limits<double>::infinity());
  if (rows_.empty() || sorted.values.back() == sorted.values[0]) return;
  buckets_per_unit_ = static_cast<double>(rows_.size() - 1) / (sorted.values.back() - sorted.values[0]);
  for (const double value : sorted.values)
    ++starts_[static_cast<std::uint32_t>((value - sorted.values[0]) * buckets_per_unit_) + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

void Axis::count_within(std::span<const double> centres, const double* radii, std::uint32_t* counts) const {
  HWY_DYNAMIC_DISPATCH(count_within)(padded_, starts_, buckets_per_unit_, centres, radii, counts);
}

Radii find_radii(const Axis& x, const Axis& y, std::size_t k) {
  const Strips strips(x, y);
  Radii radii;
  for (auto* numbers : {&radii.x, &radii.y, &radii.radius}) numbers->reserve(x.rows().size());
  for (std::size_t strip = 0; strip < strips.count(); ++strip) strips.add_radii(strip, k, radii);
  return radii;
}

}  // namespace tamis
#endif
