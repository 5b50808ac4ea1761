#include "tamis/explain/permuted_traversal.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>

#include "tamis/base/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/explain/permuted_traversal.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t kLanes = PermutedTraversal::kLanes;
using RankedNode = PermutedTraversal::RankedNode;

// A stack of lists, of which only the top one is worked on. It has room for whole vectors past its end.
struct Lists {
  std::vector<std::uint32_t> items;
  std::size_t size = 0;

  HWY_INLINE std::uint32_t* end_with_room(std::size_t count) {
    if (items.size() < size + count + 64) [[unlikely]]
      items.resize(2 * (size + count + 64));
    return items.data() + size;
  }
  HWY_INLINE void end_at(const std::uint32_t* end) { size = static_cast<std::size_t>(end - items.data()); }
};

// A permuted row is named by its place in `Changes::by_shuffle`. A place's cells are each row's lanes, and then each
// row's own rank again, so that those lie close.
class Walker {
 public:
  Walker(std::span<const PermutedTraversal::Place> places, std::size_t groups, std::size_t block_rows,
         std::size_t outputs, const std::int32_t* cells, PermutedTraversal::Changes& changes)
      : places_(places),
        block_rows_(static_cast<std::uint32_t>(block_rows)),
        outputs_(outputs),
        cells_(cells),
        changes_(&changes),
        turned_((groups + 1) * block_rows),
        own_leaves_(block_rows),
        own_values_(block_rows) {}

  HWY_INLINE void walk(const Tree& tree, const RankedNode* turns, std::span<const std::uint32_t> rows) {
    tree_ = &tree;
    if (rows.size() * 16 > tree.nodes.size()) {
      for (std::size_t node = 0; node < tree.nodes.size(); node += 64 / sizeof(RankedNode)) hwy::Prefetch(turns + node);
      for (std::size_t i = 0; i < tree.values.size(); i += 8) hwy::Prefetch(&tree.values[i]);
    }
    std::ranges::fill(turned_, 0);
    rows_[0].end_at(std::ranges::copy(rows, rows_[0].end_with_room(rows.size())).out);
    arrived_.size = leaves_.size = 0;
    waiting_.push_back({});
    while (!waiting_.empty()) {
      Visit visit = waiting_.back();
      waiting_.pop_back();
      // The right child's lists stay where the node's were, and the left child's go on the other side.
      while (turns[visit.node].left != 0 && !is_empty(visit)) {
        const RankedNode turn = turns[visit.node];
        hwy::Prefetch(turns + turn.left);
        hwy::Prefetch(turns + turn.left + 1);
        const Visit left{turn.left, visit.side ^ 1U, rows_[visit.side ^ 1U].size, permuted_[visit.side ^ 1U].size};
        turn.bar >= 0 ? split<true>(visit, turn) : split<false>(visit, turn);
        visit.node = turn.left + 1;
        waiting_.push_back(std::exchange(visit, left));
      }
      arrive(visit);
    }
    add_changes(rows);
  }

 private:
  // The rows and permuted rows that reach a node.
  struct Visit {
    std::uint32_t node = 0;
    std::uint32_t side = 0;
    std::size_t first_row = 0;
    std::size_t first_permuted = 0;
  };

  HWY_INLINE bool is_empty(const Visit& visit) const {
    return rows_[visit.side].size + permuted_[visit.side].size == visit.first_row + visit.first_permuted;
  }

  bool level_goes_right(std::uint32_t at, const RankedNode& turn, std::int32_t rank) const {
    const Node& node = tree_->nodes[at];
    const PermutedTraversal::Place& place = places_[turn.place];
    return tree_->next(node, rank == place.gap_rank ? kGap : place.values[static_cast<std::size_t>(rank)]) != node.left;
  }

  // `Plain` means that the node does not split levels.
  template <bool Plain>
  HWY_INLINE void split(const Visit& visit, const RankedNode& turn) {
    const std::int32_t* cells = cells_ + std::size_t{turn.place} * block_rows_ * (kLanes + 1);
    Lists& permuted = permuted_[visit.side];
    Lists& rows = rows_[visit.side];
    const std::size_t row_count = rows.size - visit.first_row;
    const std::size_t count = permuted.size - visit.first_permuted;
    std::uint32_t* left = permuted_[visit.side ^ 1U].end_with_room(count + row_count * kLanes);
    std::uint32_t* right = permuted.end_with_room(row_count * kLanes) - count;
    const std::uint32_t* reached = rows.end_with_room(0) - row_count;
    for (std::size_t i = 0; i < 8; ++i) hwy::Prefetch(cells + reached[i] * kLanes);
    split_permuted<Plain>(visit.node, turn, cells, count, left, right);

    constexpr hn::CappedTag<std::uint32_t, kLanes> d;
    std::uint32_t* left_rows = rows_[visit.side ^ 1U].end_with_room(row_count);
    std::uint32_t* right_rows = rows.items.data() + visit.first_row;
    const std::uint32_t first_of_group = turn.group * block_rows_;
    std::uint16_t* turned = &turned_[first_of_group];
    for (std::size_t i = 0; i < row_count; ++i) {
      const std::uint32_t row = reached[i];
      hwy::Prefetch(cells + reached[i + 8] * kLanes);
      const unsigned sides = lanes_going_right<Plain>(visit.node, turn, cells + row * kLanes);
      const std::size_t own = sides & 1U;
      const auto turning = static_cast<unsigned>((sides ^ (0 - own)) & ~turned[row] & 0xffU);
      turned[row] |= static_cast<std::uint16_t>(turning);
      for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
        const std::array<std::uint8_t, 8> bits = {static_cast<std::uint8_t>(turning >> lane)};
        const auto mask = hn::LoadMaskBits(d, bits.data());
        const auto started = hn::Compress(hn::Iota(d, (first_of_group + row) * kLanes + lane), mask);
        hn::StoreU(started, d, left);
        hn::StoreU(started, d, right);
        left += hn::CountTrue(d, mask) & (0 - own);
        right += hn::CountTrue(d, mask) & (own - 1);
      }
      *left_rows = *right_rows = row;
      left_rows += 1 - own;
      right_rows += own;
    }
    permuted_[visit.side ^ 1U].end_at(left);
    permuted.end_at(right);
    rows_[visit.side ^ 1U].end_at(left_rows);
    rows.end_at(right_rows);
  }

  template <bool Plain>
  HWY_INLINE unsigned lanes_going_right(std::uint32_t node, const RankedNode& turn, const std::int32_t* ranks) const {
    constexpr hn::CappedTag<std::int32_t, kLanes> d;
    unsigned bits = 0;
    for (std::size_t lane = 0; lane < kLanes; lane += Plain ? hn::Lanes(d) : 1) {
      bits |=
          static_cast<unsigned>(Plain ? hn::BitsFromMask(d, hn::Ge(hn::LoadU(d, ranks + lane), hn::Set(d, turn.bar)))
                                      : level_goes_right(node, turn, ranks[lane]))
          << lane;
    }
    return bits;
  }

  // The list starts at `right`. A permuted row reads its donor's rank if the node is on its group, and else the row's
  // own.
  template <bool Plain>
  HWY_INLINE void split_permuted(std::uint32_t node, const RankedNode& turn, const std::int32_t* cells,
                                 std::size_t count, std::uint32_t*& left, std::uint32_t*& right) const {
    constexpr hn::CappedTag<std::uint32_t, 16> d;
    constexpr hn::RebindToSigned<decltype(d)> ranks;
    const std::uint32_t* list = right;
    const auto in_group = static_cast<std::uint32_t>(block_rows_ * kLanes);
    const auto group = hn::Set(d, turn.group * in_group);
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
      const auto live = hn::FirstN(d, std::min<std::size_t>(16, count - i));
      const auto permuted = hn::LoadU(d, list + i);
      const auto row_lane = hn::And(permuted, hn::Set(d, in_group - 1));
      const auto cell = hn::IfThenElse(hn::Eq(hn::Xor(permuted, row_lane), group), row_lane,
                                       hn::Or(hn::ShiftRight<3>(row_lane), hn::Set(d, in_group)));
      auto rank = hn::GatherIndex(ranks, cells, hn::BitCast(ranks, cell));
      if constexpr (!Plain) {
        std::array<std::int32_t, 16> sides{};
        hn::StoreU(rank, ranks, sides.data());
        for (std::int32_t& side : std::span(sides).first(std::min(hn::Lanes(d), count - i)))
          side = level_goes_right(node, turn, side) ? turn.bar : turn.bar - 1;
        rank = hn::LoadU(ranks, sides.data());
      }
      const auto goes_right = hn::RebindMask(d, hn::Ge(rank, hn::Set(ranks, turn.bar)));
      left += hn::CompressStore(permuted, hn::AndNot(goes_right, live), d, left);
      right += hn::CompressStore(permuted, hn::And(goes_right, live), d, right);
    }
  }

  HWY_INLINE void arrive(const Visit& visit) {
    constexpr hn::CappedTag<std::uint32_t, 16> d;
    Lists& rows = rows_[visit.side];
    Lists& permuted = permuted_[visit.side];
    for (std::size_t i = visit.first_row; i < rows.size; ++i) own_leaves_[rows.items[i]] = visit.node;
    const std::size_t count = permuted.size - visit.first_permuted;
    const std::uint32_t* list = permuted.end_with_room(0) - count;
    std::uint32_t* arrived = arrived_.end_with_room(count);
    std::uint32_t* leaves = leaves_.end_with_room(count);
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
      hn::StoreU(hn::LoadU(d, list + i), d, arrived + i);
      hn::StoreU(hn::Set(d, visit.node), d, leaves + i);
    }
    leaves_.size = arrived_.size += count;
    rows.size = visit.first_row;
    permuted.size = visit.first_permuted;
  }

  HWY_INLINE void add_changes(std::span<const std::uint32_t> rows) {
    const std::size_t width = tree_->width();
    const std::size_t outputs = outputs_;
    const std::size_t last_row = block_rows_ - 1;
    const std::uint32_t* arrived = arrived_.items.data();
    const std::uint32_t* leaves = leaves_.items.data();
    double* own = own_values_.data();
    for (const std::uint32_t row : rows) changes_->trees[row] += 1;
    for (std::size_t k = 0; k < width; ++k) {
      const double* values = tree_->values.data() + k;
      for (const std::uint32_t row : rows)
        changes_->sums[row * outputs + tree_->first_output + k] += own[row] = values[own_leaves_[row] * width];
      double* out = &changes_->by_shuffle[tree_->first_output + k];
      for (std::size_t i = 0; i < arrived_.size; ++i) {
        hwy::Prefetch(out + arrived[i + 48] * outputs);
        out[arrived[i] * outputs] += values[leaves[i] * width] - own[arrived[i] / kLanes & last_row];
      }
    }
  }

  std::span<const PermutedTraversal::Place> places_;
  std::uint32_t block_rows_;
  std::size_t outputs_;
  const std::int32_t* cells_;
  PermutedTraversal::Changes* changes_;
  const Tree* tree_ = nullptr;
  std::vector<std::uint16_t> turned_;  // For each group and row, the lanes that have left the row's path.
  std::array<Lists, 2> rows_;
  std::array<Lists, 2> permuted_;
  std::vector<Visit> waiting_;
  Lists arrived_;
  Lists leaves_;  // Of those.
  std::vector<std::uint32_t> own_leaves_;
  std::vector<double> own_values_;
};

void walk_forest(const Forest& forest, std::span<const std::vector<RankedNode>> turns,
                 std::span<const PermutedTraversal::Place> places, std::size_t groups, std::size_t block_rows,
                 const std::int32_t* cells, std::optional<std::size_t> first_in_bags,
                 PermutedTraversal::Changes& changes, const Job& job) {
  Walker walker(places, groups, block_rows, forest.outputs(), cells, changes);
  std::vector<std::uint32_t> rows(changes.trees.size());
  for (std::size_t index = 0; index < forest.trees.size(); ++index) {
    const Tree& tree = forest.trees[index];
    job.check();
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      rows[count] = row;
      count += !first_in_bags || tree.is_out_of_bag(*first_in_bags + row) ? 1 : 0;
    }
    walker.walk(tree, turns[index].data(), std::span(rows).first(count));
  }
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(walk_forest);

namespace {

constexpr std::size_t kMostRows = 1024;
constexpr std::size_t kBlockCells = 262'144;  // Each takes about 120 bytes.

// The number of values that are at most `threshold`, without a branch to mispredict.
std::int32_t count_up_to(std::span<const double> values, double threshold) {
  std::size_t first = 0;
  for (std::size_t length = values.size(); length > 1; length -= length / 2)
    first += length / 2 * static_cast<std::size_t>(values[first + length / 2] <= threshold);
  return static_cast<std::int32_t>(first) + (!values.empty() && values[first] <= threshold ? 1 : 0);
}

std::vector<PermutedTraversal::RankedNode> turns_of(const Tree& tree, std::span<const RankedColumn> columns,
                                                    std::span<const PermutedTraversal::Place> places,
                                                    std::span<const std::size_t> place_of) {
  std::vector<PermutedTraversal::RankedNode> turns(tree.nodes.size());
  for (std::size_t index = 0; index < turns.size(); ++index) {
    if (tree.is_leaf(index)) continue;
    const Node& node = tree.nodes[index];
    const RankedColumn& column = columns[node.feature];
    const std::size_t place = place_of[node.feature] + (column.has_gaps ? node.gaps_go_right : 0);
    turns[index] = {node.splits_levels != 0 ? -1 : count_up_to(column.values, node.threshold),
                    static_cast<std::uint32_t>(place), places[place].group, node.left};
  }
  return turns;
}

// Each feature's group, or the number of groups.
std::vector<std::uint32_t> groups_of(std::size_t features, std::span<const std::vector<std::size_t>> groups) {
  std::vector<std::uint32_t> group_of(features, static_cast<std::uint32_t>(groups.size()));
  for (std::uint32_t group = 0; group < groups.size(); ++group) {
    if (groups[group].empty()) fail("a group has no column");
    for (const std::size_t feature : groups[group]) {
      if (feature >= features || group_of[feature] < groups.size())
        fail("column {} is in two groups, or is not there", feature + 1);
      group_of[feature] = group;
    }
  }
  return group_of;
}

}  // namespace

PermutedTraversal::PermutedTraversal(const Forest& forest, const Matrix& x,
                                     std::span<const std::vector<std::size_t>> groups, const Job& job)
    : forest_(&forest),
      groups_(groups.size()),
      block_rows_(std::bit_floor(
          std::clamp<std::size_t>(std::min(x.rows / 4, kBlockCells / (x.width() * forest.outputs())), 16, kMostRows))),
      nodes_(forest.trees.size()) {
  Dense cells(forest.zero_is_gap.empty() ? 0 : x.rows, x.width());
  for (std::size_t j = 0; j < x.width(); ++j) {
    for (std::size_t row = 0; row < cells.rows(); ++row) cells(row, j) = forest.value(x, row, j);
  }
  columns_ = rank_columns(forest.zero_is_gap.empty() ? x : cells.view(), job);
  std::vector<std::size_t> place_of;
  for (const std::uint32_t group : groups_of(forest.features, groups)) {
    const std::size_t feature = place_of.size();
    place_of.push_back(places_.size());
    places_.push_back({feature, -1, group, columns_[feature].values});
    if (columns_[feature].has_gaps)
      places_.emplace_back(Place(places_.back())).gap_rank = std::numeric_limits<std::int32_t>::max();
  }
  job.for_each(nodes_.size(),
               [&](std::size_t index) { nodes_[index] = turns_of(forest.trees[index], columns_, places_, place_of); });
}

PermutedTraversal::Changes PermutedTraversal::follow(std::size_t first, std::size_t count,
                                                     std::span<const std::vector<std::uint32_t>> donors,
                                                     bool out_of_bag, const Job& job) const {
  std::vector<std::int32_t> cells(places_.size() * block_rows_ * (kLanes + 1));
  for (std::int32_t* out = cells.data(); const Place& place : places_) {
    // A lane without a donor has the row's own value, and so never turns.
    const std::size_t shuffles = place.group < groups_ ? donors.size() : 0;
    const auto rank_of = [&](std::size_t row) {
      const std::uint32_t rank = columns_[place.feature].ranks[row];
      return rank == kGapRank ? place.gap_rank : static_cast<std::int32_t>(rank);
    };
    for (std::size_t i = 0; i < count; ++i) {
      std::fill_n(out + i * kLanes, kLanes, out[block_rows_ * kLanes + i] = rank_of(first + i));
      for (std::size_t k = 0; k < shuffles; ++k) out[i * kLanes + k + 1] = rank_of(donors[k][first + i]);
    }
    out += block_rows_ * (kLanes + 1);
  }
  const std::size_t outputs = forest_->outputs();
  Changes changes{std::vector<double>(count * outputs), std::vector<double>(groups_ * block_rows_ * kLanes * outputs),
                  std::vector<double>(count)};
  HWY_DYNAMIC_DISPATCH(walk_forest)(*forest_, nodes_, places_, groups_, block_rows_, cells.data(),
                                    out_of_bag ? std::optional(first) : std::nullopt, changes, job);
  return changes;
}

}  // namespace tamis
#endif
