#include "tamis/explain/path_kernel.h"

#include <array>
#include <cmath>
#include <memory>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/explain/path_kernel.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
constexpr hn::RebindToSigned<Tag> whole;
using Bits = hn::Vec<decltype(whole)>;
constexpr std::size_t kLanes = hn::MaxLanes(d);
constexpr std::size_t kVectors = 4;
constexpr std::size_t kRows = kLanes * kVectors;

// A row's o stays 1 at an edge, or falls there, or is 0 already. A shuffle of bytes within blocks of 16, which is the
// fastest kind, gives it the first or the second of two terms, or zero.
constexpr std::int64_t kFirstBytes = 0x0706'0504'0302'0100;
constexpr std::int64_t kToSecond = 0x0808'0808'0808'0808;

#if HWY_TARGET == HWY_SCALAR
using Two = std::array<double, 2>;
HWY_INLINE Two load_two(const double* terms) { return {terms[0], terms[1]}; }
HWY_INLINE Two scaled(Two two, double by) { return {two[0] * by, two[1] * by}; }
HWY_INLINE Two add_swapped(Two two, Two other, double by) { return {two[0] + other[1] * by, two[1] + other[0] * by}; }
HWY_INLINE Vector choose(Two two, Bits choice) {
  return hn::Set(d, hn::GetLane(choice) < 0 ? 0 : two[hn::GetLane(choice) == kFirstBytes ? 0 : 1]);
}
#else
using Two = Vector;
HWY_INLINE Two load_two(const double* terms) { return hn::LoadDup128(d, terms); }
HWY_INLINE Two scaled(Two two, double by) { return hn::Mul(two, hn::Set(d, by)); }
HWY_INLINE Two add_swapped(Two two, Two other, double by) {
  return hn::MulAdd(hn::Reverse2(d, other), hn::Set(d, by), two);
}
HWY_INLINE Vector choose(Two two, Bits choice) {
  return hn::BitCast(d, hn::TableLookupBytesOr0(hn::BitCast(whole, two), choice));
}
#endif

// What an edge leads to. Two leaves of one parent cost as much as one, since a row that stays at one falls at the
// other.
enum class Below : std::uint8_t { node, leaf, two_leaves };

template <class Visit>
HWY_INLINE void each_vector(const Visit& visit) {
  HWY_UNROLL(4)
  for (std::size_t v = 0; v < kVectors; ++v) visit(v);
}

// Going down, a node's C is the product of the F above it. Going up, its H is the sum of v·C over the leaves below it.
// An edge adds Σ step · H to its feature.
// Unless it is 0, `Points` is the number of the table's.
template <bool Pairs, std::size_t Points>
class Walk {
 public:
  using Choices = std::array<Bits, kVectors>;

  static std::size_t room_for(const EdgeTable& table) { return 2 * (table.depth + 2) * table.points * kRows; }

  // Of kRows rows, from `first`, with which `values` and `pairs` start.
  Walk(const Tree& tree, const EdgeTable& table, const ShapRows& x, std::size_t first, double* values, double* pairs,
       double* room)
      : tree_(&tree),
        table_(&table),
        features_(x.features),
        points_(table.points),
        path_(table.depth + 1),
        products_(room),
        sums_(room + room_for(table) / 2),
        x_{&x.cells[first], &x.cells[x.cells.size() - x.features * kShapRows + first]},
        values_(values),
        pairs_(pairs) {
    std::fill_n(products_, points() * kRows, 1);
    path_[0].sum = sums_;
    each_vector([&](std::size_t v) HWY_ATTR { path_[0].has_fallen[v] = hn::Zero(whole); });
  }

  template <Below What>
  HWY_INLINE void enter(std::size_t index, double value = 0, double right_value = 0) {
    const Edge& edge = table_->edges[index];
    if constexpr (Pairs) path_[edge.earlier].is_latest = false;
    if constexpr (Pairs) path_[edge.depth].is_latest = true;
    Choices choices;
    Choices had_fallen;
    const double* values = sides_at(edge);
    const Bits if_left = hn::Set(whole, edge.is_left ? 0 : -1);
    const Vector threshold = hn::Set(d, edge.threshold);
    const Visit& earlier = path_[edge.earlier];
    Visit& own = path_[edge.depth];
    each_vector([&](std::size_t v) HWY_ATTR {
      const auto goes_right = hn::Gt(hn::LoadU(d, values + v * kLanes), threshold);
      const Bits falls = hn::Xor(hn::VecFromMask(whole, hn::RebindMask(whole, goes_right)), if_left);
      had_fallen[v] = earlier.has_fallen[v];
      choices[v] = hn::Or3(hn::Set(whole, kFirstBytes), hn::And(falls, hn::Set(whole, kToSecond)), had_fallen[v]);
      if constexpr (What == Below::node) own.choices[v] = choices[v], own.has_fallen[v] = hn::Or(had_fallen[v], falls);
    });
    if constexpr (What == Below::node) {
      go_down(index, choices, had_fallen);
    } else if (What == Below::two_leaves || edge.is_first) {
      go_up<What, true>(index, choices, had_fallen, value, right_value);
    } else {
      go_up<What, false>(index, choices, had_fallen, value, right_value);
    }
  }

  // The inner node at this depth, once all below it is summed.
  HWY_INLINE void leave(std::size_t depth) {
    const Visit& visit = path_[depth];
    table_->edges[visit.edge].is_first ? go_up<Below::node, true>(visit.edge, visit.choices, visit.has_fallen)
                                       : go_up<Below::node, false>(visit.edge, visit.choices, visit.has_fallen);
  }

 private:
  // One depth of the current path.
  struct alignas(64) Visit {
    Choices choices;
    Choices has_fallen;  // All ones for a row whose o is 0 below the edge.
    std::size_t edge = 0;
    double* sum = nullptr;   // A first child's is its parent's too, to which the second adds.
    bool is_latest = false;  // Of the edges on its feature.
  };

  HWY_INLINE std::size_t points() const { return Points > 0 ? Points : points_; }
  HWY_INLINE double* at(double* stack, std::size_t depth) const { return stack + depth * points() * kRows; }

  // Values that are above the edge's threshold for the rows that go right.
  HWY_INLINE const double* sides_at(const Edge& edge) {
    const double* values = x_[edge.gaps_go_right ? 1 : 0] + edge.feature * kShapRows;
    if (edge.right_levels != 0) [[unlikely]] {
      each_vector([&](std::size_t v) HWY_ATTR {
        const Vector value = hn::LoadU(d, values + v * kLanes);
        const Vector level = hn::IfThenElse(hn::Lt(value, hn::Zero(d)), hn::Set(d, 63), hn::Min(value, hn::Set(d, 63)));
        const Bits bit =
            hn::And(hn::Shr(hn::Set(whole, static_cast<std::int64_t>(edge.right_levels)), hn::ConvertTo(whole, level)),
                    hn::Set(whole, 1));
        hn::StoreU(hn::IfThenElse(hn::IsInf(value), value, hn::ConvertTo(d, bit)), d, &sides_[v * kLanes]);
      });
      values = sides_.data();
    } else if (edge.splits_levels) [[unlikely]] {
      const Node& node = tree_->nodes[edge.parent];
      for (std::size_t row = 0; row < kRows; ++row)
        sides_[row] = tree_->next(node, std::isinf(values[row]) ? kGap : values[row]) - node.left;
      values = sides_.data();
    }
    return values;
  }

  // The factor of the rows whose o was 0 already, and zero for the others.
  HWY_INLINE std::array<Vector, kVectors> fallen_factors(const Choices& had_fallen, double ratio) const {
    std::array<Vector, kVectors> factors;
    each_vector([&](std::size_t v)
                    HWY_ATTR { factors[v] = hn::And(hn::BitCast(d, had_fallen[v]), hn::Set(d, ratio)); });
    return factors;
  }

  HWY_INLINE void go_down(std::size_t index, const Choices& choices, const Choices& had_fallen) {
    const Edge& edge = table_->edges[index];
    path_[edge.depth].edge = index;
    path_[edge.depth].sum = edge.is_first ? path_[edge.depth - 1].sum : at(sums_, edge.depth);
    const double* from = at(products_, edge.depth - 1);
    double* to = at(products_, edge.depth);
    const EdgeTerms* terms = &table_->terms[index * points()];
    const auto fallen = fallen_factors(had_fallen, edge.ratio);
    HWY_UNROLL(8)
    for (const EdgeTerms* last = terms + points(); terms < last; ++terms, from += kRows, to += kRows) {
      const Two factors = load_two(&terms->stay_factor);
      each_vector([&](std::size_t v) HWY_ATTR {
        hn::Store(hn::Mul(hn::Load(d, from + v * kLanes), hn::Or(choose(factors, choices[v]), fallen[v])), d,
                  to + v * kLanes);
      });
    }
  }

  template <Below What, bool IsFirst>
  HWY_INLINE void go_up(std::size_t index, const Choices& choices, const Choices& had_fallen, double value = 0,
                        double right_value = 0) {
    const Edge& edge = table_->edges[index];
    const double* from = What == Below::node ? path_[edge.depth].sum : at(products_, edge.depth - 1);
    double* to = path_[edge.depth - 1].sum;
    double* steps = at(sums_, table_->depth + 1);
    std::array<Bits, kVectors> choice;
    std::array<Vector, kVectors> total;
    each_vector([&](std::size_t v) HWY_ATTR {
      choice[v] = choices[v];
      total[v] = hn::Zero(d);
    });
    const EdgeTerms* terms = &table_->terms[index * points()];
    const auto fallen =
        fallen_factors(had_fallen, edge.ratio * value +
                                       (What == Below::two_leaves ? table_->edges[index + 1].ratio * right_value : 0));
    HWY_UNROLL(8)
    for (std::size_t q = 0, points = this->points(); q < points; ++q) {
      Two factors = scaled(load_two(&terms[q].stay_factor), value);
      Two own_steps = load_two(&terms[q].stay_step);
      if constexpr (What != Below::node) own_steps = scaled(own_steps, value);
      if constexpr (What == Below::two_leaves) {
        factors = add_swapped(factors, load_two(&terms[points + q].stay_factor), right_value);
        own_steps = add_swapped(own_steps, load_two(&terms[points + q].stay_step), right_value);
      }
      each_vector([&](std::size_t v) HWY_ATTR {
        const std::size_t cell = q * kRows + v * kLanes;
        const Vector sum = hn::Load(d, from + cell);
        const Vector factor = hn::Or(choose(factors, choice[v]), fallen[v]);
        total[v] = hn::MulAdd(sum, choose(own_steps, choice[v]), total[v]);
        if constexpr (What == Below::node && !IsFirst) hn::Store(hn::Add(sum, hn::Load(d, to + cell)), d, to + cell);
        if constexpr (What != Below::node && !IsFirst)
          hn::Store(hn::MulAdd(sum, factor, hn::Load(d, to + cell)), d, to + cell);
        if constexpr (What != Below::node && IsFirst) hn::Store(hn::Mul(sum, factor), d, to + cell);
        if constexpr (Pairs) hn::Store(hn::Mul(sum, choose(own_steps, choice[v])), d, steps + cell);
      });
    }
    double* out = values_ + edge.feature * kShapRows;
    each_vector([&](std::size_t v)
                    HWY_ATTR { hn::StoreU(hn::Add(hn::LoadU(d, out + v * kLanes), total[v]), d, out + v * kLanes); });
    if constexpr (Pairs) {
      add_pairs(edge, edge.feature, steps);
      path_[edge.earlier].is_latest = true;
    }
  }

  // With each other feature on the path, an edge adds Σ step · H · g.
  HWY_INLINE void add_pairs(const Edge& edge, std::size_t feature, const double* steps) {
    const auto weighted = [&](const double* g, std::size_t v) HWY_ATTR {
      Vector sum = hn::Zero(d);
      for (std::size_t q = 0; q < points(); ++q)
        sum = hn::MulAdd(hn::Load(d, steps + q * kRows + v * kLanes), hn::Set(d, g[q]), sum);
      return sum;
    };
    std::array<Vector, kVectors> failed;
    each_vector([&](std::size_t v) HWY_ATTR { failed[v] = weighted(table_->failed.data(), v); });
    for (std::size_t depth = 1; depth < edge.depth; ++depth) {
      if (!path_[depth].is_latest) continue;
      const std::size_t other = table_->edges[path_[depth].edge].feature;
      each_vector([&](std::size_t v) HWY_ATTR {
        double* out = pairs_ + (feature * features_ + other) * kShapRows + v * kLanes;
        hn::StoreU(hn::Add(hn::LoadU(d, out),
                           hn::IfThenElse(hn::RebindMask(d, hn::Eq(path_[depth].has_fallen[v], hn::Zero(whole))),
                                          weighted(&table_->met[path_[depth].edge * points()], v), failed[v])),
                   d, out);
      });
    }
  }

  const Tree* tree_;
  const EdgeTable* table_;
  std::size_t features_;
  std::size_t points_;
  std::vector<Visit> path_;
  std::array<double, kRows> sides_{};
  double* products_;
  double* sums_;
  std::array<const double*, 2> x_;  // For gaps that go left, and right.
  double* values_;
  double* pairs_;
};

// The walks of all the rows go together, so that each edge is fetched and told apart once.
template <bool Pairs, std::size_t Points>
HWY_NOINLINE void run_walks(const Tree& tree, const EdgeTable& table, std::size_t output, const ShapRows& x,
                            double* values, double* pairs, std::vector<double>& scratch) {
  const std::size_t room = Walk<Pairs, Points>::room_for(table);
  const std::size_t size = room * ((x.count + kRows - 1) / kRows);
  scratch.resize(std::max(scratch.size(), size + 8));
  void* start = scratch.data();
  std::size_t space = scratch.size() * sizeof(double);
  auto* aligned = static_cast<double*>(std::align(64, size * sizeof(double), start, space));
  std::vector<Walk<Pairs, Points>> walks;
  walks.reserve(kShapRows / kRows);
  for (std::size_t row = 0; row < x.count; row += kRows)
    walks.emplace_back(tree, table, x, row, values + row, Pairs ? pairs + row : nullptr, aligned + row / kRows * room);
  const std::span edges(table.edges);
  const auto value_at = [&, width = tree.width()](std::size_t index) {
    return &tree.values[edges[index].child * width + output];
  };
  std::size_t open = 0;  // The depth of the deepest inner node that has not been summed.
  for (std::size_t index = 0;; ++index) {
    for (const std::size_t depth = index < edges.size() ? edges[index].depth : 1; open >= depth; --open) {
      for (auto& walk : walks) walk.leave(open);
    }
    if (index == edges.size()) return;
    // The tables outgrow the nearest caches.
    const std::size_t ahead = std::min(index + 8, edges.size() - 1);
    for (std::size_t q = 0; ahead > 0 && q < 2 * (Points > 0 ? Points : table.points); q += 2)
      hwy::Prefetch(&table.terms[(ahead - 1) * table.points + q]);
    hwy::Prefetch(value_at(ahead));
    hwy::Prefetch(&edges[std::min(index + 24, edges.size() - 1)]);
    if (!edges[index].is_leaf) {
      for (auto& walk : walks) walk.template enter<Below::node>(index);
      open = edges[index].depth;
    } else if (edges[index].has_leaf_next) {
      for (auto& walk : walks) walk.template enter<Below::two_leaves>(index, *value_at(index), *value_at(index + 1));
      ++index;
    } else {
      for (auto& walk : walks) walk.template enter<Below::leaf>(index, *value_at(index));
    }
  }
}

void add_path_values(const Tree& tree, const EdgeTable& table, std::size_t output, const ShapRows& x, double* values,
                     double* pairs, std::vector<double>& scratch) {
  // Loops of a known length save a tenth of the time, which is worth the code on the common processors.
#if HWY_MAX_BYTES >= 32
  constexpr std::array kWalks = {run_walks<false, 0>, run_walks<false, 0>, run_walks<false, 0>,
                                 run_walks<false, 3>, run_walks<false, 4>, run_walks<false, 5>,
                                 run_walks<false, 6>, run_walks<false, 7>, run_walks<false, 8>};
#else
  constexpr std::array kWalks = {run_walks<false, 0>};
#endif
  (pairs != nullptr ? run_walks<true, 0> : kWalks[table.points < kWalks.size() ? table.points : 0])(
      tree, table, output, x, values, pairs, scratch);
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(add_path_values);

void add_path_values(const Tree& tree, const EdgeTable& table, std::size_t output, const ShapRows& x, double* values,
                     double* pairs, std::vector<double>& scratch) {
  HWY_DYNAMIC_DISPATCH(add_path_values)(tree, table, output, x, values, pairs, scratch);
}

}  // namespace tamis
#endif
