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
using State = hn::Vec<decltype(whole)>;  // For each row: 0 if its o stays 1 at an edge, 1 if it falls there, 2 if it is
                                         // 0 already.
constexpr std::size_t kLanes = hn::MaxLanes(d);
constexpr std::size_t kVectors = 4;
constexpr std::size_t kRows = kLanes * kVectors;

// Gives each row the one of three numbers that its state names.
#if HWY_MAX_BYTES >= 32
struct Choices {
  Vector numbers;

  // Of an edge's terms, the factors or the steps, with `third` for the last state.
  template <bool Steps>
  static HWY_INLINE Choices of(const EdgeTerms& terms, double scale, Vector third) {
    const Vector all = hn::ResizeBitCast(d, hn::LoadU(hn::FixedTag<double, 4>(), &terms.stay_factor));
    return {hn::IfThenElse(hn::RebindMask(d, hn::Eq(hn::Iota(whole, 0), hn::Set(whole, Steps ? 0 : 2))), third,
                           hn::Mul(all, hn::Set(d, scale)))};
  }
};

template <bool Steps>
struct Chooser {
  decltype(hn::IndicesFromVec(d, State())) indices;

  HWY_INLINE void set(State state) {
    indices = hn::IndicesFromVec(d, Steps ? hn::Xor(state, hn::Set(whole, 2)) : state);
  }
  HWY_INLINE Vector operator()(const Choices& choices) const { return hn::TableLookupLanes(choices.numbers, indices); }
};
#else
struct Choices {
  Vector first, second, third;

  template <bool Steps>
  static HWY_INLINE Choices of(const EdgeTerms& terms, double scale, Vector third) {
    return {hn::Set(d, scale * (Steps ? terms.stay_step : terms.stay_factor)),
            hn::Set(d, scale * (Steps ? terms.fall_step : terms.fall_factor)), third};
  }
};

template <bool Steps>
struct Chooser {
  State own;

  HWY_INLINE void set(State state) { own = state; }
  HWY_INLINE Vector operator()(const Choices& choices) const {
    const auto is = [&](int state) HWY_ATTR { return hn::RebindMask(d, hn::Eq(own, hn::Set(whole, state))); };
    return hn::IfThenElse(is(0), choices.first, hn::IfThenElse(is(1), choices.second, choices.third));
  }
};
#endif

template <class Visit>
HWY_INLINE void each_vector(const Visit& visit) {
  HWY_UNROLL(4)
  for (std::size_t v = 0; v < kVectors; ++v) visit(v);
}

// Going down, a node's C is the product of the F above it. Going up, its H is the sum of v·C over the leaves below it.
// An edge adds Σ step · H to its feature.
template <bool Pairs>
class Walk {
 public:
  Walk(const Tree& tree, const EdgeTable& table, std::size_t features, std::vector<double>& scratch)
      : tree_(&tree),
        table_(&table),
        features_(features),
        points_(table.points),
        path_(table.depth + 1),
        states_(table.depth + 1),
        is_latest_(table.depth + 1) {
    const std::size_t size = (table.depth + 3) * points_ * kRows;
    scratch.resize(std::max(scratch.size(), 2 * size + 8));
    void* start = scratch.data();
    std::size_t space = scratch.size() * sizeof(double);
    products_ = static_cast<double*>(std::align(64, 2 * size * sizeof(double), start, space));
    sums_ = products_ + size;
    std::fill_n(products_, points_ * kRows, 1);
    std::fill_n(at(sums_, table.depth + 2), points_ * kRows, 0);
    each_vector([&](std::size_t v) HWY_ATTR { states_[0].lanes[v] = hn::Zero(whole); });
  }

  HWY_INLINE void run(std::size_t output, const double* x, double* values, double* pairs) {
    values_ = values;
    pairs_ = pairs;
    const std::size_t width = tree_->width();
    const double* leaf_values = tree_->values.data() + output;
    const Edge* edges = table_->edges.data();
    std::size_t open = 0;  // The depth of the deepest inner node that has not been summed.
    for (std::size_t index = 0, count = table_->edges.size(); index < count; ++index) {
      const Edge& edge = edges[index];
      // The tables outgrow the nearest caches, and each walk reads them once.
      const std::size_t ahead = std::min(index + 12, count - 1);
      for (std::size_t q = 0; q < points_; q += 2) hwy::Prefetch(&table_->terms[ahead * points_ + q]);
      hwy::Prefetch(leaf_values + edges[ahead].child * width);
      hwy::Prefetch(edges + std::min(index + 32, count - 1));
      for (; open >= edge.depth; --open) go_up<false>(path_[open], states_[open], 1);
      const States states = decide(edge, x);
      if constexpr (Pairs) is_latest_[edge.earlier] = 0;
      if constexpr (Pairs) is_latest_[edge.depth] = 1;
      if (edge.is_leaf) {
        go_up<true>(index, states, leaf_values[edge.child * width]);
      } else {
        go_down(index, states);
        open = edge.depth;
      }
    }
    for (; open > 0; --open) go_up<false>(path_[open], states_[open], 1);
  }

 private:
  struct alignas(64) States {
    std::array<State, kVectors> lanes;
  };

  HWY_INLINE double* at(double* stack, std::size_t depth) const { return stack + depth * points_ * kRows; }

  HWY_INLINE States decide(const Edge& edge, const double* x) const {
    const double* values = x + (2 * edge.feature + (edge.gaps_go_right ? 1 : 0)) * kShapRows;
    std::array<double, kRows> sides;
    if (edge.right_levels != 0) [[unlikely]] {
      each_vector([&](std::size_t v) HWY_ATTR {
        const Vector value = hn::LoadU(d, values + v * kLanes);
        const Vector level = hn::IfThenElse(hn::Lt(value, hn::Zero(d)), hn::Set(d, 63), hn::Min(value, hn::Set(d, 63)));
        const State bit =
            hn::And(hn::Shr(hn::Set(whole, static_cast<std::int64_t>(edge.right_levels)), hn::ConvertTo(whole, level)),
                    hn::Set(whole, 1));
        hn::StoreU(hn::IfThenElse(hn::IsInf(value), value, hn::ConvertTo(d, bit)), d, &sides[v * kLanes]);
      });
      values = sides.data();
    } else if (edge.splits_levels) [[unlikely]] {
      const Node& node = tree_->nodes[edge.parent];
      for (std::size_t row = 0; row < kRows; ++row)
        sides[row] = tree_->next(node, std::isinf(values[row]) ? kGap : values[row]) - node.left;
      values = sides.data();
    }
    const State one = hn::Set(whole, 1);
    const State on_right = hn::Set(whole, edge.is_left ? 1 : 0);
    States states;
    each_vector([&](std::size_t v) HWY_ATTR {
      const auto goes_right =
          hn::RebindMask(whole, hn::Gt(hn::LoadU(d, values + v * kLanes), hn::Set(d, edge.threshold)));
      const State fallen = hn::And(hn::Add(states_[edge.earlier].lanes[v], one), hn::Set(whole, 2));
      states.lanes[v] = hn::Max(fallen, hn::IfThenElse(goes_right, on_right, hn::Xor(on_right, one)));
    });
    return states;
  }

  HWY_INLINE void go_down(std::size_t index, const States& states) {
    const Edge& edge = table_->edges[index];
    path_[edge.depth] = index;
    std::array<Chooser<false>, kVectors> factor;
    each_vector([&](std::size_t v) HWY_ATTR { factor[v].set(states_[edge.depth].lanes[v] = states.lanes[v]); });
    const double* from = at(products_, edge.depth - 1);
    double* to = at(products_, edge.depth);
    const EdgeTerms* terms = &table_->terms[index * points_];
    const Vector ratio = hn::Set(d, edge.ratio);
    for (const EdgeTerms* last = terms + points_; terms < last; ++terms, from += kRows, to += kRows) {
      const Choices factors = Choices::of<false>(*terms, 1, ratio);
      each_vector([&](std::size_t v) HWY_ATTR {
        hn::Store(hn::Mul(hn::Load(d, from + v * kLanes), factor[v](factors)), d, to + v * kLanes);
      });
    }
  }

  template <bool Leaf>
  HWY_INLINE void go_up(std::size_t index, const States& states, double leaf_value) {
    const Edge& edge = table_->edges[index];
    const double* from = Leaf ? at(products_, edge.depth - 1) : at(sums_, edge.depth);
    double* to = at(sums_, edge.depth - 1);
    // A left child starts its parent's sum, and a right one adds to it.
    const double* sibling = edge.is_left ? at(sums_, table_->depth + 2) : to;
    double* steps = at(sums_, table_->depth + 1);
    std::array<Chooser<false>, kVectors> factor;
    std::array<Chooser<true>, kVectors> step;
    std::array<Vector, kVectors> total;
    each_vector([&](std::size_t v) HWY_ATTR {
      factor[v].set(states.lanes[v]);
      step[v].set(states.lanes[v]);
      total[v] = hn::Zero(d);
    });
    const EdgeTerms* terms = &table_->terms[index * points_];
    const Vector ratio = hn::Set(d, edge.ratio * leaf_value);
    for (std::size_t q = 0, points = points_; q < points; ++q) {
      const Choices factors = Choices::of<false>(terms[q], leaf_value, ratio);
      const Choices own_steps = Choices::of<true>(terms[q], leaf_value, hn::Zero(d));
      each_vector([&](std::size_t v) HWY_ATTR {
        const std::size_t cell = q * kRows + v * kLanes;
        const Vector sum = hn::Load(d, from + cell);
        const Vector others = hn::Load(d, sibling + cell);
        total[v] = hn::MulAdd(sum, step[v](own_steps), total[v]);
        hn::Store(Leaf ? hn::MulAdd(sum, factor[v](factors), others) : hn::Add(sum, others), d, to + cell);
        if constexpr (Pairs) hn::Store(hn::Mul(sum, step[v](own_steps)), d, steps + cell);
      });
    }
    double* out = values_ + edge.feature * kShapRows;
    each_vector([&](std::size_t v)
                    HWY_ATTR { hn::StoreU(hn::Add(hn::LoadU(d, out + v * kLanes), total[v]), d, out + v * kLanes); });
    if constexpr (Pairs) {
      add_pairs(edge, edge.feature, steps);
      is_latest_[edge.earlier] = 1;
    }
  }

  // With each other feature on the path, an edge adds Σ step · H · g.
  HWY_INLINE void add_pairs(const Edge& edge, std::size_t feature, const double* steps) {
    const auto weighted = [&](const double* g, std::size_t v) HWY_ATTR {
      Vector sum = hn::Zero(d);
      for (std::size_t q = 0; q < points_; ++q)
        sum = hn::MulAdd(hn::Load(d, steps + q * kRows + v * kLanes), hn::Set(d, g[q]), sum);
      return sum;
    };
    std::array<Vector, kVectors> failed;
    each_vector([&](std::size_t v) HWY_ATTR { failed[v] = weighted(table_->failed.data(), v); });
    for (std::size_t depth = 1; depth < edge.depth; ++depth) {
      if (is_latest_[depth] == 0) continue;
      const std::size_t other = table_->edges[path_[depth]].feature;
      each_vector([&](std::size_t v) HWY_ATTR {
        double* out = pairs_ + (feature * features_ + other) * kShapRows + v * kLanes;
        hn::StoreU(hn::Add(hn::LoadU(d, out),
                           hn::IfThenElse(hn::RebindMask(d, hn::Eq(states_[depth].lanes[v], hn::Zero(whole))),
                                          weighted(&table_->met[path_[depth] * points_], v), failed[v])),
                   d, out);
      });
    }
  }

  const Tree* tree_;
  const EdgeTable* table_;
  std::size_t features_;
  std::size_t points_;
  // For each depth of the current path.
  std::vector<std::size_t> path_;
  std::vector<States> states_;
  std::vector<std::uint8_t> is_latest_;  // Of the edges on its feature.
  double* products_;
  double* sums_;
  double* values_ = nullptr;
  double* pairs_ = nullptr;
};

template <bool Pairs>
HWY_NOINLINE void run_walks(const Tree& tree, const EdgeTable& table, std::size_t output, std::span<const double> x,
                            std::size_t rows, double* values, double* pairs, std::vector<double>& scratch) {
  Walk<Pairs> walk(tree, table, x.size() / kShapRows / 2, scratch);
  for (std::size_t row = 0; row < rows; row += kRows)
    walk.run(output, x.data() + row, values + row, Pairs ? pairs + row : nullptr);
}

void add_path_values(const Tree& tree, const EdgeTable& table, std::size_t output, std::span<const double> x,
                     std::size_t rows, double* values, double* pairs, std::vector<double>& scratch) {
  (pairs != nullptr ? run_walks<true> : run_walks<false>)(tree, table, output, x, rows, values, pairs, scratch);
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(add_path_values);

void add_path_values(const Tree& tree, const EdgeTable& table, std::size_t output, std::span<const double> x,
                     std::size_t rows, double* values, double* pairs, std::vector<double>& scratch) {
  HWY_DYNAMIC_DISPATCH(add_path_values)(tree, table, output, x, rows, values, pairs, scratch);
}

}  // namespace tamis
#endif
