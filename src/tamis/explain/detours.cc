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
constexpr hn::CappedTag<double, Detours::kLanes> d;
constexpr std::size_t kLanes = Detours::kLanes;
constexpr std::size_t kRowsAtOnce = 8;

// A walk with one group's values from one donor.
struct Walk {
  std::uint32_t row_lane;  // The offset of the row's cells, plus the lane.
  std::uint32_t first;
  std::uint32_t length;
};

// `Plain` means that no value is a gap and no node splits levels.
template <bool Plain>
class Walker {
 public:
  Walker(std::span<const Detours::Span> spans, std::size_t groups, std::size_t outputs, const double* cells,
         Detours::Changes& changes)
      : spans_(spans), groups_(groups), outputs_(outputs), cells_(cells), changes_(&changes), turned_(groups + 1) {}

  HWY_INLINE void walk(const Tree& tree, const Detours::Turn* turns, std::span<const std::uint32_t> rows) {
    tree_ = &tree;
    turns_ = turns;
    for (std::size_t first = 0; first < rows.size(); first += kRowsAtOnce) {
      const auto some = rows.subspan(first, std::min(kRowsAtOnce, rows.size() - first));
      count_ = 0;
      const std::size_t depth = walk_own(some);
      std::array<std::size_t, kRowsAtOnce + 1> starts{};
      for (std::size_t i = 0; i < some.size(); ++i) {
        start_detours(some[i], i, depth);
        starts[i + 1] = count_;
      }
      finish_detours();
      for (std::size_t i = 0; i < some.size(); ++i)
        add_changes(some[i], path_[depth * kRowsAtOnce + i], starts[i], starts[i + 1]);
    }
  }

 private:
  HWY_INLINE std::uint32_t offset_of(std::uint32_t row) const {
    return static_cast<std::uint32_t>(row * spans_.size() * kLanes);
  }

  HWY_INLINE std::uint32_t next(std::uint32_t node, double value) const {
    if constexpr (Plain) return turns_[node].left + (value > turns_[node].threshold ? 1U : 0U);
    return tree_->next(tree_->nodes[node], value);
  }

  // Notes each row's node at each depth. Returns the depth at which all have arrived.
  HWY_INLINE std::size_t walk_own(std::span<const std::uint32_t> rows) {
    std::array<const double*, kRowsAtOnce> cells{};
    for (std::size_t i = 0; i < kRowsAtOnce; ++i) cells[i] = cells_ + offset_of(rows[std::min(i, rows.size() - 1)]);
    for (std::size_t depth = 0;; ++depth) {
      if (path_.size() < (depth + 2) * kRowsAtOnce) path_.resize(2 * (depth + 2) * kRowsAtOnce);
      std::uint32_t* at = &path_[depth * kRowsAtOnce];
      std::uint32_t moved = 0;
      HWY_UNROLL(8)
      for (std::size_t i = 0; i < kRowsAtOnce; ++i) {
        at[kRowsAtOnce + i] = next(at[i], cells[i][turns_[at[i]].cell]);
        moved |= at[kRowsAtOnce + i] ^ at[i];
      }
      if (moved == 0) return depth;
    }
  }

  HWY_INLINE unsigned lanes_going_right(std::uint32_t node, const double* values) const {
    unsigned bits = 0;
    if constexpr (Plain) {
      for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(d))
        bits |= static_cast<unsigned>(
                    hn::BitsFromMask(d, hn::Gt(hn::LoadU(d, values + lane), hn::Set(d, turns_[node].threshold))))
                << lane;
    } else {
      for (std::size_t lane = 0; lane < kLanes; ++lane) bits |= (next(node, values[lane]) - turns_[node].left) << lane;
    }
    return bits;
  }

  HWY_INLINE void start_detours(std::uint32_t row, std::size_t place, std::size_t depth) {
    constexpr hn::CappedTag<std::uint32_t, kLanes> words;
    for (auto* list : {&nodes_, &keys_}) {
      if (list->size() < count_ + (depth + 1) * kLanes) list->resize(2 * (count_ + (depth + 1) * kLanes));
    }
    const double* cells = cells_ + offset_of(row);
    std::size_t count = count_;
    for (std::size_t level = 0; level < depth; ++level) {
      const std::uint32_t node = path_[level * kRowsAtOnce + place];
      const std::uint32_t cell = turns_[node].cell;
      const unsigned right = lanes_going_right(node, cells + cell);
      unsigned& turned = turned_[spans_[cell / kLanes].group];
      const unsigned turning = (right ^ (0 - (right & 1U))) & ~turned & 0xffU;
      turned |= turning;
      const auto other = hn::Set(words, turns_[node].left + (~right & 1U));
      for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(words)) {
        const std::array<std::uint8_t, 8> bits = {static_cast<std::uint8_t>(turning >> lane)};
        const auto mask = hn::LoadMaskBits(words, bits.data());
        hn::StoreU(other, words, &nodes_[count]);
        hn::StoreU(hn::Compress(hn::Iota(words, cell + lane), mask), words, &keys_[count]);
        count += hn::CountTrue(words, mask);
      }
    }
    for (std::size_t level = 0; level < depth; ++level)
      turned_[spans_[turns_[path_[level * kRowsAtOnce + place]].cell / kLanes].group] = 0;
    if (walks_.size() < count) {
      walks_.resize(2 * count);
      owners_.resize(2 * count);
    }
    for (std::size_t i = count_; i < count; ++i) {
      const Detours::Span& span = spans_[keys_[i] / kLanes];
      walks_[i] = {offset_of(row) + keys_[i] % static_cast<std::uint32_t>(kLanes), span.first, span.length};
      owners_[i] = static_cast<std::uint32_t>(i);
    }
    count_ = count;
  }

  // All the walks take a step in turn, so that none waits for memory, and those that have arrived drop out.
  HWY_INLINE void finish_detours() {
    const Walk* walks = walks_.data();
    std::uint32_t* HWY_RESTRICT nodes = nodes_.data();
    std::uint32_t* HWY_RESTRICT owners = owners_.data();
    for (std::size_t open = count_; open > 0;) {
      std::size_t kept = 0;
      for (std::size_t i = 0; i < open; ++i) {
        const std::uint32_t owner = owners[i];
        const Walk walk = walks[owner];
        const auto step = [&](std::uint32_t node) HWY_ATTR {
          const std::uint32_t cell = turns_[node].cell;
          const std::uint32_t lanes = 0U - (cell - walk.first < walk.length ? 1U : 0U);
          return next(node, cells_[(walk.row_lane & (lanes | ~static_cast<std::uint32_t>(kLanes - 1))) + cell]);
        };
        const std::uint32_t before = step(nodes[owner]);
        nodes[owner] = step(before);
        owners[kept] = owner;
        kept += nodes[owner] != before ? 1 : 0;
      }
      open = kept;
    }
  }

  HWY_INLINE void add_changes(std::uint32_t row, std::uint32_t leaf, std::size_t first, std::size_t last) {
    const std::size_t width = tree_->width();
    changes_->trees[row] += 1;
    for (std::size_t k = 0; k < width; ++k) {
      const double* values = tree_->values.data() + k;
      const double own = values[leaf * width];
      changes_->sums[row * outputs_ + tree_->first_output + k] += own;
      double* out = &changes_->by_shuffle[row * groups_ * kLanes * outputs_ + tree_->first_output + k];
      for (std::size_t i = first; i < last; ++i)
        out[(spans_[keys_[i] / kLanes].group * kLanes + keys_[i] % kLanes) * outputs_] +=
            values[nodes_[i] * width] - own;
    }
  }

  std::span<const Detours::Span> spans_;
  std::size_t groups_;
  std::size_t outputs_;
  const double* cells_;
  Detours::Changes* changes_;
  const Tree* tree_ = nullptr;
  const Detours::Turn* turns_ = nullptr;
  std::vector<unsigned> turned_;  // For each group, the lanes that have left the row's path.
  std::vector<std::uint32_t> path_;
  // For each walk: its node, and the cell and lane where it turned.
  std::vector<std::uint32_t> nodes_, keys_, owners_;
  std::vector<Walk> walks_;
  std::size_t count_ = 0;
};

void walk_forest(const Forest& forest, std::span<const std::vector<Detours::Turn>> turns,
                 std::span<const Detours::Span> spans, std::size_t groups, std::span<const double> cells,
                 std::optional<std::size_t> first_in_bags, Detours::Changes& changes, const Job& job) {
  const bool has_gaps = std::ranges::any_of(cells, [](double value) { return std::isnan(value); });
  Walker<true> plain(spans, groups, forest.outputs(), cells.data(), changes);
  Walker<false> general(spans, groups, forest.outputs(), cells.data(), changes);
  std::vector<std::uint32_t> rows;
  for (std::size_t index = 0; index < forest.trees.size(); ++index) {
    const Tree& tree = forest.trees[index];
    job.check();
    rows.clear();
    for (std::uint32_t row = 0; row < changes.trees.size(); ++row) {
      if (!first_in_bags || tree.is_out_of_bag(*first_in_bags + row)) rows.push_back(row);
    }
    has_gaps || !tree.level_sets.empty() ? general.walk(tree, turns[index].data(), rows)
                                         : plain.walk(tree, turns[index].data(), rows);
  }
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(walk_forest);

Detours::Detours(const Forest& forest, std::span<const std::vector<std::size_t>> groups, const Job& job)
    : forest_(&forest), groups_(groups.size()), turns_(forest.trees.size()) {
  std::vector<std::optional<std::uint32_t>> cell_of(forest.features);
  const auto place = [&](std::size_t feature, Span span) {
    cell_of[feature] = static_cast<std::uint32_t>(features_.size() * kLanes);
    features_.push_back(feature);
    spans_.push_back(span);
  };
  for (std::uint32_t group = 0; group < groups.size(); ++group) {
    const Span span{static_cast<std::uint32_t>(features_.size() * kLanes),
                    static_cast<std::uint32_t>(groups[group].size() * kLanes), group};
    for (const std::size_t feature : groups[group]) {
      if (feature >= forest.features || cell_of[feature])
        fail("column {} is in two groups, or is not there", feature + 1);
      place(feature, span);
    }
  }
  for (std::size_t feature = 0; feature < forest.features; ++feature) {
    if (!cell_of[feature]) place(feature, {.group = static_cast<std::uint32_t>(groups_)});
  }
  job.for_each(turns_.size(), [&](std::size_t index) {
    turns_[index].reserve(forest.trees[index].nodes.size());
    for (const Node& node : forest.trees[index].nodes)
      turns_[index].push_back({node.threshold, *cell_of[node.feature], node.left});
  });
}

Detours::Changes Detours::follow(const Matrix& x, std::size_t first, std::size_t count,
                                 std::span<const std::vector<std::uint32_t>> donors, bool out_of_bag,
                                 const Job& job) const {
  Buffer<double> cells(count * features_.size() * kLanes);
  double* out = cells.writable();
  for (std::size_t row = first; row < first + count; ++row) {
    for (std::size_t place = 0; place < features_.size(); ++place) {
      // A lane without a donor has the row's own value, and so never turns.
      const std::size_t shuffles = spans_[place].length > 0 ? donors.size() : 0;
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        *out++ = forest_->value(x, lane > 0 && lane <= shuffles ? donors[lane - 1][row] : row, features_[place]);
    }
  }
  const std::size_t outputs = forest_->outputs();
  Changes changes{std::vector<double>(count * outputs), std::vector<double>(count * groups_ * kLanes * outputs),
                  std::vector<double>(count)};
  HWY_DYNAMIC_DISPATCH(walk_forest)(*forest_, turns_, spans_, groups_, cells,
                                    out_of_bag ? std::optional(first) : std::nullopt, changes, job);
  return changes;
}

}  // namespace tamis
#endif
