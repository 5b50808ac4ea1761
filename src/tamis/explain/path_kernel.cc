#include "tamis/explain/path_kernel.h"

#include <array>
#include <memory>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/explain/path_kernel.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
constexpr Tag d;
constexpr std::size_t kLanes = hn::MaxLanes(d);
constexpr std::size_t kVectors = kLanes == 8 ? 4 : 2;  // As many as the registers hold.
constexpr std::size_t kRows = kLanes * kVectors;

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
        met_(table.depth + 1),
        is_latest_(table.depth + 1) {
    const std::size_t size = (table.depth + 2) * points_ * kRows;
    scratch.resize(std::max(scratch.size(), 2 * size + 8));
    void* start = scratch.data();
    std::size_t space = scratch.size() * sizeof(double);
    products_ = static_cast<double*>(std::align(64, 2 * size * sizeof(double), start, space));
    sums_ = products_ + size;
    std::fill_n(products_, points_ * kRows, 1);
    each_vector([&](std::size_t v) HWY_ATTR { met_[0].lanes[v] = hn::SetMask(d, true); });
  }

  HWY_INLINE void run(std::size_t output, const double* x, double* values, double* pairs) {
    values_ = values;
    pairs_ = pairs;
    const std::size_t width = tree_->width();
    std::size_t open = 0;  // The depth of the deepest inner node that has not been summed.
    for (std::size_t index = 0; index < table_->edges.size(); ++index) {
      const Edge& edge = table_->edges[index];
      for (; open >= edge.depth; --open) go_up<false>(path_[open], 0);
      path_[edge.depth] = index;
      decide(edge, x);
      if constexpr (Pairs) is_latest_[edge.earlier] = 0;
      if constexpr (Pairs) is_latest_[edge.depth] = 1;
      if (tree_->is_leaf(edge.child)) {
        go_up<true>(index, tree_->values[edge.child * width + output]);
      } else {
        go_down(index);
        open = edge.depth;
      }
    }
    for (; open > 0; --open) go_up<false>(path_[open], 0);
  }

 private:
  struct Masks {
    std::array<Mask, kVectors> lanes;
  };

  HWY_INLINE double* at(double* stack, std::size_t depth) const { return stack + depth * points_ * kRows; }

  HWY_INLINE void decide(const Edge& edge, const double* x) {
    const Node& node = tree_->nodes[edge.parent];
    const double* values = x + node.feature * kShapRows;
    std::array<double, kRows> sides;
    double threshold = node.threshold;
    if (node.splits_levels != 0) {
      for (std::size_t row = 0; row < kRows; ++row) sides[row] = tree_->next(node, values[row]) - node.left;
      values = sides.data();
      threshold = 0;
    }
    const Mask gaps_go_right = hn::SetMask(d, node.gaps_go_right != 0);
    const Mask is_left = hn::SetMask(d, edge.child == node.left);
    each_vector([&](std::size_t v) HWY_ATTR {
      const Vector value = hn::LoadU(d, values + v * kLanes);
      const Mask goes_right = hn::Or(hn::Gt(value, hn::Set(d, threshold)), hn::And(gaps_go_right, hn::IsNaN(value)));
      met_[edge.depth].lanes[v] = hn::And(met_[edge.earlier].lanes[v], hn::Xor(goes_right, is_left));
    });
  }

  HWY_INLINE static Vector factor(const EdgeTerms& terms, double ratio, Mask before, Mask after) {
    return hn::IfThenElse(after, hn::Set(d, terms.stay_factor),
                          hn::IfThenElse(before, hn::Set(d, terms.fall_factor), hn::Set(d, ratio)));
  }

  HWY_INLINE void go_down(std::size_t index) {
    const Edge edge = table_->edges[index];
    const Masks before = met_[edge.earlier];
    const Masks after = met_[edge.depth];
    const double* from = at(products_, edge.depth - 1);
    double* to = at(products_, edge.depth);
    const EdgeTerms* all_terms = &table_->terms[index * points_];
    for (std::size_t q = 0, points = points_; q < points; ++q, from += kRows, to += kRows) {
      const EdgeTerms terms = all_terms[q];
      each_vector([&](std::size_t v) HWY_ATTR {
        hn::Store(hn::Mul(hn::Load(d, from + v * kLanes), factor(terms, edge.ratio, before.lanes[v], after.lanes[v])),
                  d, to + v * kLanes);
      });
    }
  }

  template <bool Leaf>
  HWY_INLINE void go_up(std::size_t index, double leaf_value) {
    const Edge edge = table_->edges[index];
    const Node node = tree_->nodes[edge.parent];
    const Masks before = met_[edge.earlier];
    const Masks after = met_[edge.depth];
    const double* from = Leaf ? at(products_, edge.depth - 1) : at(sums_, edge.depth);
    double* to = at(sums_, edge.depth - 1);
    // A left child starts its parent's sum, and a right one adds to it.
    const double* sibling = edge.child == node.left ? at(products_, 0) : to;
    const Vector keeps = hn::Set(d, edge.child == node.left ? 0 : 1);
    double* steps = at(sums_, table_->depth + 1);
    std::array<Vector, kVectors> stay;
    std::array<Vector, kVectors> fall;
    each_vector([&](std::size_t v) HWY_ATTR { stay[v] = fall[v] = hn::Zero(d); });
    const EdgeTerms* all_terms = &table_->terms[index * points_];
    const double ratio = edge.ratio * leaf_value;
    for (std::size_t q = 0, points = points_; q < points; ++q) {
      EdgeTerms terms = all_terms[q];
      if constexpr (Leaf) terms.stay_factor *= leaf_value;
      if constexpr (Leaf) terms.fall_factor *= leaf_value;
      each_vector([&](std::size_t v) HWY_ATTR {
        const std::size_t cell = q * kRows + v * kLanes;
        Vector sum = hn::Load(d, from + cell);
        if constexpr (Leaf) sum = hn::Mul(sum, factor(terms, ratio, before.lanes[v], after.lanes[v]));
        stay[v] = hn::MulAdd(sum, hn::Set(d, terms.stay_step), stay[v]);
        fall[v] = hn::MulAdd(sum, hn::Set(d, terms.fall_step), fall[v]);
        hn::Store(hn::MulAdd(hn::Load(d, sibling + cell), keeps, sum), d, to + cell);
        if constexpr (Pairs) {
          const Vector step = hn::IfThenElse(after.lanes[v], hn::Set(d, terms.stay_step),
                                             hn::IfThenElseZero(before.lanes[v], hn::Set(d, terms.fall_step)));
          hn::Store(hn::Mul(sum, step), d, steps + cell);
        }
      });
    }
    each_vector([&](std::size_t v) HWY_ATTR {
      double* out = values_ + node.feature * kShapRows + v * kLanes;
      hn::StoreU(hn::Add(hn::LoadU(d, out),
                         hn::IfThenElse(after.lanes[v], stay[v], hn::IfThenElseZero(before.lanes[v], fall[v]))),
                 d, out);
    });
    if constexpr (Pairs) {
      add_pairs(edge, node.feature, steps);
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
      const std::size_t other = tree_->nodes[table_->edges[path_[depth]].parent].feature;
      each_vector([&](std::size_t v) HWY_ATTR {
        double* out = pairs_ + (feature * features_ + other) * kShapRows + v * kLanes;
        hn::StoreU(
            hn::Add(hn::LoadU(d, out),
                    hn::IfThenElse(met_[depth].lanes[v], weighted(&table_->met[path_[depth] * points_], v), failed[v])),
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
  std::vector<Masks> met_;
  std::vector<std::uint8_t> is_latest_;  // Of the edges on its feature.
  double* products_;
  double* sums_;
  double* values_ = nullptr;
  double* pairs_ = nullptr;
};

template <bool Pairs>
HWY_NOINLINE void run_walks(const Tree& tree, const EdgeTable& table, std::size_t output, std::span<const double> x,
                            double* values, double* pairs, std::vector<double>& scratch) {
  Walk<Pairs> walk(tree, table, x.size() / kShapRows, scratch);
  for (std::size_t row = 0; row < kShapRows; row += kRows)
    walk.run(output, x.data() + row, values + row, Pairs ? pairs + row : nullptr);
}

void add_path_values(const Tree& tree, const EdgeTable& table, std::size_t output, std::span<const double> x,
                     double* values, double* pairs, std::vector<double>& scratch) {
  (pairs != nullptr ? run_walks<true> : run_walks<false>)(tree, table, output, x, values, pairs, scratch);
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(add_path_values);

void add_path_values(const Tree& tree, const EdgeTable& table, std::size_t output, std::span<const double> x,
                     double* values, double* pairs, std::vector<double>& scratch) {
  HWY_DYNAMIC_DISPATCH(add_path_values)(tree, table, output, x, values, pairs, scratch);
}

}  // namespace tamis
#endif
