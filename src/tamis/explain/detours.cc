#include "tamis/explain/detours.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>

#include "tamis/base/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/explain/detours.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t kLanes = Detours::kLanes;
constexpr std::size_t kRowsAtOnce = 8;

// A walk with one group's values from one donor, in two words that are each moved whole.
struct Walks {
  std::vector<std::uint64_t> places;  // The offset of the row's cells plus the lane, and below it the turn.
  std::vector<std::uint64_t>
      spans;  // The span's last, plus the row's place among those at once; and below it the first.

  void make_room(std::size_t count) {
    if (places.size() >= count) return;
    places.resize(2 * count);
    spans.resize(2 * count);
  }
};

// `Plain` means that no node splits levels.
template <bool Plain>
class Walker {
 public:
  Walker(std::span<const Detours::Place> places, std::size_t outputs, const std::int32_t* cells,
         Detours::Changes& changes)
      : places_(places), outputs_(outputs), cells_(cells), changes_(&changes), turned_(places.size()) {}

  HWY_INLINE void walk(const Tree& tree, const Detours::Turn* turns, std::span<const std::uint32_t> rows) {
    tree_ = &tree;
    turns_ = turns;
    for (std::size_t first = 0; first < rows.size(); first += kRowsAtOnce) {
      const auto some = rows.subspan(first, std::min(kRowsAtOnce, rows.size() - first));
      count_ = 0;
      const std::size_t depth = walk_own(some);
      for (std::size_t i = 0; i < some.size(); ++i) start_detours(some[i], i, depth);
      finish_detours();
      add_changes(some, &path_[depth * kRowsAtOnce]);
    }
  }

 private:
  HWY_INLINE std::uint32_t offset_of(std::uint32_t row) const {
    return static_cast<std::uint32_t>(row * places_.size() * kLanes);
  }

  HWY_INLINE bool goes_right(const Detours::Turn& turn, std::int32_t rank) const {
    if (Plain || turn.bar >= 0) return rank >= turn.bar;
    const Node& node = tree_->nodes[static_cast<std::uint32_t>(~turn.bar)];
    const Detours::Place& place = places_[turn.cell / kLanes];
    return tree_->next(node, rank == place.gap_rank ? kGap : place.values[static_cast<std::size_t>(rank)]) != node.left;
  }

  // Notes each row's turn at each depth. Returns the depth at which all have arrived.
  HWY_INLINE std::size_t walk_own(std::span<const std::uint32_t> rows) {
    std::array<const std::int32_t*, kRowsAtOnce> cells{};
    for (std::size_t i = 0; i < kRowsAtOnce; ++i) cells[i] = cells_ + offset_of(rows[std::min(i, rows.size() - 1)]);
    for (std::size_t depth = 1;; ++depth) {
      if (path_.size() < (depth + 1) * kRowsAtOnce) path_.resize(2 * (depth + 1) * kRowsAtOnce);
      std::int32_t* at = &path_[(depth - 1) * kRowsAtOnce];
      std::int32_t all = -1;
      HWY_UNROLL(8)
      for (std::size_t i = 0; i < kRowsAtOnce; ++i) {
        const std::int32_t arrived = at[i] >> 31;
        const Detours::Turn& turn = turns_[at[i] & ~arrived];
        all &= at[kRowsAtOnce + i] =
            (at[i] & arrived) | (turn.children[goes_right(turn, cells[i][turn.cell]) ? 1 : 0] & ~arrived);
      }
      if (all < 0) return depth;
    }
  }

  HWY_INLINE unsigned lanes_going_right(const Detours::Turn& turn, const std::int32_t* ranks) const {
    constexpr hn::CappedTag<std::int32_t, kLanes> d;
    unsigned bits = 0;
    if (Plain || turn.bar >= 0) {
      for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(d))
        bits |= static_cast<unsigned>(hn::BitsFromMask(d, hn::Ge(hn::LoadU(d, ranks + lane), hn::Set(d, turn.bar))))
                << lane;
    } else {
      for (std::size_t lane = 0; lane < kLanes; ++lane) bits |= (goes_right(turn, ranks[lane]) ? 1U : 0U) << lane;
    }
    return bits;
  }

  HWY_INLINE void start_detours(std::uint32_t row, std::size_t place, std::size_t depth) {
    constexpr hn::CappedTag<std::uint64_t, kLanes> d;
    open_.make_room(count_ + (depth + 1) * kLanes);
    std::uint64_t* places = open_.places.data();
    std::uint64_t* spans = open_.spans.data();
    const std::uint64_t offset = offset_of(row);
    const std::uint64_t stamp = visits_ += 256;  // Entries with an older one are empty.
    std::size_t count = count_;
    for (const std::int32_t* at = &path_[place]; *at >= 0; at += kRowsAtOnce) {
      const Detours::Turn turn = turns_[*at];
      const Detours::Span span = places_[turn.cell / kLanes].span;
      const unsigned right = lanes_going_right(turn, cells_ + offset + turn.cell);
      const std::uint64_t turned = std::max(stamp, turned_[span.first / kLanes]);
      const std::uint64_t turning = (right ^ (0 - (right & 1U))) & ~turned & 0xffU;
      turned_[span.first / kLanes] = turned | turning;
      const auto other = hn::Set(d, static_cast<std::uint32_t>(turns_[*at].children[~right & 1U]));
      for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
        const std::array<std::uint8_t, 8> bits = {static_cast<std::uint8_t>(turning >> lane)};
        const auto mask = hn::LoadMaskBits(d, bits.data());
        hn::StoreU(hn::Compress(hn::Or(hn::ShiftLeft<32>(hn::Iota(d, offset + lane)), other), mask), d, places + count);
        hn::StoreU(hn::Set(d, (span.last + place) << 32U | span.first), d, spans + count);
        count += hn::CountTrue(d, mask);
      }
    }
    count_ = count;
  }

  // Moves the walks that have arrived to `done`, and keeps the others in their order. Returns how many are left.
  HWY_INLINE std::size_t sift(std::size_t open, std::size_t& done) {
    constexpr hn::CappedTag<std::uint64_t, kLanes> d;
    std::uint64_t* places = open_.places.data();
    std::uint64_t* spans = open_.spans.data();
    std::uint64_t* done_places = done_.places.data();
    std::uint64_t* done_spans = done_.spans.data();
    std::size_t kept = 0;
    for (std::size_t i = 0; i < open; i += hn::Lanes(d)) {
      const auto place = hn::LoadU(d, places + i);
      const auto span = hn::LoadU(d, spans + i);
      const auto live = hn::FirstN(d, std::min(kLanes, open - i));
      const auto arrived = hn::And(live, hn::TestBit(place, hn::Set(d, std::uint64_t{1} << 31U)));
      const auto going = hn::AndNot(arrived, live);
      hn::StoreU(hn::Compress(place, arrived), d, done_places + done);
      hn::StoreU(hn::Compress(span, arrived), d, done_spans + done);
      hn::StoreU(hn::Compress(place, going), d, places + kept);
      hn::StoreU(hn::Compress(span, going), d, spans + kept);
      done += hn::CountTrue(d, arrived);
      kept += hn::CountTrue(d, going);
    }
    return kept;
  }

  // All the walks take a step in turn, so that none waits for memory.
  HWY_INLINE void finish_detours() {
    done_.make_room(count_ + kLanes);
    std::uint64_t* HWY_RESTRICT places = open_.places.data();
    const std::uint64_t* HWY_RESTRICT spans = open_.spans.data();
    const Detours::Turn* turns = turns_;
    const std::int32_t* cells = cells_;
    std::size_t done = 0;
    for (std::size_t open = sift(count_, done); open > 0; open = sift(open, done)) {
      for (std::size_t i = 0; i < open; ++i) {
        const Detours::Turn& turn = turns[static_cast<std::uint32_t>(places[i])];
        const auto row_lane = static_cast<std::uint32_t>(places[i] >> 32U);
        const std::uint32_t is_other =
            0U -
            (static_cast<std::uint32_t>(spans[i] >> 32U) < turn.cell - static_cast<std::uint32_t>(spans[i]) ? 1U : 0U);
        const std::int32_t rank = cells[(row_lane & ~(is_other & (kLanes - 1))) + turn.cell];
        places[i] =
            std::uint64_t{row_lane} << 32U | static_cast<std::uint32_t>(turn.children[goes_right(turn, rank) ? 1 : 0]);
      }
    }
  }

  HWY_INLINE void add_changes(std::span<const std::uint32_t> rows, const std::int32_t* leaves) {
    const std::size_t width = tree_->width();
    for (const std::uint32_t row : rows) changes_->trees[row] += 1;
    for (std::size_t k = 0; k < width; ++k) {
      const double* values = tree_->values.data() + k;
      std::array<double, kRowsAtOnce> own{};
      for (std::size_t i = 0; i < rows.size(); ++i)
        changes_->sums[rows[i] * outputs_ + tree_->first_output + k] += own[i] =
            values[static_cast<std::size_t>(~leaves[i]) * width];
      double* out = &changes_->by_shuffle[tree_->first_output + k];
      for (std::size_t i = 0; i < count_; ++i) {
        const std::uint64_t place = done_.places[i];
        const std::uint64_t span = done_.spans[i];
        out[((place >> 32U) + static_cast<std::uint32_t>(span)) * outputs_] +=
            values[~static_cast<std::uint32_t>(place) * width] - own[(span >> 32U) % kRowsAtOnce];
      }
    }
  }

  std::span<const Detours::Place> places_;
  std::size_t outputs_;
  const std::int32_t* cells_;
  Detours::Changes* changes_;
  const Tree* tree_ = nullptr;
  const Detours::Turn* turns_ = nullptr;
  std::vector<std::uint64_t> turned_;  // For each group, a stamp and the lanes that have left the row's path.
  std::uint64_t visits_ = 0;
  std::vector<std::int32_t> path_;
  Walks open_;
  Walks done_;
  std::size_t count_ = 0;
};

void walk_forest(const Forest& forest, std::span<const std::vector<Detours::Turn>> turns,
                 std::span<const Detours::Place> places, const std::int32_t* cells,
                 std::optional<std::size_t> first_in_bags, Detours::Changes& changes, const Job& job) {
  Walker<true> plain(places, forest.outputs(), cells, changes);
  Walker<false> general(places, forest.outputs(), cells, changes);
  std::vector<std::uint32_t> rows;
  for (std::size_t index = 0; index < forest.trees.size(); ++index) {
    const Tree& tree = forest.trees[index];
    job.check();
    rows.clear();
    for (std::uint32_t row = 0; row < changes.trees.size(); ++row) {
      if (!first_in_bags || tree.is_out_of_bag(*first_in_bags + row)) rows.push_back(row);
    }
    tree.level_sets.empty() ? plain.walk(tree, turns[index].data(), rows)
                            : general.walk(tree, turns[index].data(), rows);
  }
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(walk_forest);

namespace {

// The number of values that are at most `threshold`, without a branch to mispredict.
std::int32_t count_up_to(std::span<const double> values, double threshold) {
  std::size_t first = 0;
  for (std::size_t length = values.size(); length > 1; length -= length / 2)
    first += length / 2 * static_cast<std::size_t>(values[first + length / 2] <= threshold);
  return static_cast<std::int32_t>(first) + (!values.empty() && values[first] <= threshold ? 1 : 0);
}

std::vector<Detours::Turn> turns_of(const Tree& tree, std::span<const RankedColumn> columns,
                                    std::span<const std::optional<std::size_t>> place_of) {
  if (tree.is_leaf(0)) return {{0, 0, {~0, ~0}}};
  std::vector<std::int32_t> numbers(tree.nodes.size());
  for (std::int32_t node = 0, inner = 0; std::int32_t& number : numbers) {
    number = tree.is_leaf(static_cast<std::size_t>(node)) ? ~node : inner++;
    ++node;
  }
  std::vector<Detours::Turn> turns;
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    const Node& node = tree.nodes[index];
    if (numbers[index] < 0) continue;
    const RankedColumn& column = columns[node.feature];
    const std::size_t place = *place_of[node.feature] + (column.has_gaps ? node.gaps_go_right : 0);
    turns.push_back(
        {node.splits_levels != 0 ? ~static_cast<std::int32_t>(index) : count_up_to(column.values, node.threshold),
         static_cast<std::uint32_t>(place * Detours::kLanes),
         {numbers[node.left], numbers[node.left + 1]}});
  }
  return turns;
}

}  // namespace

Detours::Detours(const Forest& forest, const Matrix& x, std::span<const std::vector<std::size_t>> groups,
                 const Job& job)
    : forest_(&forest), turns_(forest.trees.size()) {
  Dense cells(forest.zero_is_gap.empty() ? 0 : x.rows, x.width());
  for (std::size_t j = 0; j < x.width(); ++j) {
    for (std::size_t row = 0; row < cells.rows(); ++row) cells(row, j) = forest.value(x, row, j);
  }
  columns_ = rank_columns(forest.zero_is_gap.empty() ? x : cells.view(), job);
  std::vector<std::optional<std::size_t>> place_of(forest.features);
  const auto add_group = [&](std::span<const std::size_t> features, bool is_shuffled) {
    const std::size_t first = places_.size();
    for (const std::size_t feature : features) {
      if (feature >= forest.features || place_of[feature])
        fail("column {} is in two groups, or is not there", feature + 1);
      place_of[feature] = places_.size();
      places_.push_back({feature, -1, {}, is_shuffled, columns_[feature].values});
      if (columns_[feature].has_gaps)
        places_.emplace_back(Place(places_.back())).gap_rank = std::numeric_limits<std::int32_t>::max();
    }
    if (features.empty()) fail("a group has no column");
    for (Place& place : std::span(places_).subspan(first))
      place.span = {static_cast<std::uint32_t>(first * kLanes),
                    static_cast<std::uint32_t>((places_.size() - 1 - first) * kLanes)};
    group_starts_.push_back(first * kLanes);
  };
  for (const std::vector<std::size_t>& group : groups) add_group(group, true);
  for (std::size_t feature = 0; feature < forest.features; ++feature) {
    if (!place_of[feature]) add_group({&feature, 1}, false);
  }
  job.for_each(turns_.size(),
               [&](std::size_t index) { turns_[index] = turns_of(forest.trees[index], columns_, place_of); });
}

Detours::Changes Detours::follow(std::size_t first, std::size_t count,
                                 std::span<const std::vector<std::uint32_t>> donors, bool out_of_bag,
                                 const Job& job) const {
  Buffer<std::int32_t> cells(count * cells_in_row());
  std::int32_t* out = cells.writable();
  for (std::size_t row = first; row < first + count; ++row) {
    for (const Place& place : places_) {
      // A lane without a donor has the row's own value, and so never turns.
      const std::size_t shuffles = place.is_shuffled ? donors.size() : 0;
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const std::uint32_t rank =
            columns_[place.feature].ranks[lane > 0 && lane <= shuffles ? donors[lane - 1][row] : row];
        *out++ = rank == kGapRank ? place.gap_rank : static_cast<std::int32_t>(rank);
      }
    }
  }
  const std::size_t outputs = forest_->outputs();
  Changes changes{std::vector<double>(count * outputs), std::vector<double>(cells.size() * outputs),
                  std::vector<double>(count)};
  HWY_DYNAMIC_DISPATCH(walk_forest)(*forest_, turns_, places_, cells.data(),
                                    out_of_bag ? std::optional(first) : std::nullopt, changes, job);
  return changes;
}

}  // namespace tamis
#endif
