#include "tamis/models/tree.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "tamis/models/split_kernels.h"
#include "tamis/models/splitter.h"
#include "tamis/stats/moments.h"

namespace tamis {
namespace {

struct RankRange {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
};

// An entry of the depth-first stack. It sets one feature's range of ranks, and then grows a node if it has rows.
struct Pending {
  std::uint32_t feature = 0;
  RankRange range;
  std::uint32_t node = 0;
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t depth = 0;
};

class Grower {
 public:
  Grower(const RankedTable& table, const Labels& labels, std::span<const double> weights, const TreeOptions& options,
         Random& random)
      : table_(&table),
        options_(options),
        random_(&random),
        outputs_(std::max<std::size_t>(1, labels.classes)),
        two_by_variance_(labels.classes == 2 && options.criterion == Criterion::gini),
        order_(table.columns.size()) {
    const SplitLimits limits = take_rows(labels, weights);
    splitter_ = labels.classes == 0 || two_by_variance_
                    ? make_variance_splitter(limits)
                    : make_class_splitter(limits, labels.classes, options.criterion);
    std::iota(order_.begin(), order_.end(), 0U);
    ranges_.reserve(order_.size());
    for (const RankedColumn& column : table.columns) {
      ranges_.push_back({0, static_cast<std::uint32_t>(std::max<std::size_t>(1, column.values.size()) - 1)});
    }
    stack_.push_back({.range = ranges_[0], .count = limits.rows});
  }

  Tree grow(const Job& job) && {
    add_nodes(1);
    while (!stack_.empty()) {
      const Pending pending = stack_.back();
      stack_.pop_back();
      ranges_[pending.feature] = pending.range;
      if (pending.count > 1000) job.check();
      if (pending.count > 0) visit(pending);
    }
    return finish();
  }

 private:
  // The rows of the nodes at even depths, and at odd ones. A split moves its rows from one to the other.
  struct Side {
    Buffer<std::uint32_t> rows;
    Buffer<double> labels;
    Buffer<double> weights;

    RowSlots at(std::size_t first) {
      return {rows.writable() + first, labels.writable() + first, weights.writable() + first};
    }
  };

  SplitLimits take_rows(const Labels& labels, std::span<const double> weights) {
    SplitLimits limits{.min_leaf = options_.min_samples_leaf};
    for (const double weight : weights) limits.rows += weight > 0 ? 1 : 0;
    const std::size_t room = limits.rows + kSlack;
    for (Side& side : sides_) side = {Buffer<std::uint32_t>(room), Buffer<double>(room), Buffer<double>(room)};
    const RowSlots root = sides_[0].at(0);
    std::size_t kept = 0;
    for (std::size_t row = 0; row < weights.size(); ++row) {
      root.rows[kept] = static_cast<std::uint32_t>(row);
      root.labels[kept] = labels.values[row];
      root.weights[kept] = weights[row];
      kept += weights[row] > 0 ? 1 : 0;
    }
    if (labels.classes == 0) {
      const Extent extent = extent_of(labels.values);
      label_scale_ = unit_scale(std::max(-extent.min, extent.max));
    }
    const Extent extent = extent_of({root.weights, kept});
    limits.whole_weights = extent.max <= 1024 && std::all_of(root.weights, root.weights + kept, [](double weight) {
                             return weight == static_cast<double>(static_cast<int>(weight));
                           });
    const double weight_scale = limits.whole_weights ? 1 : unit_scale(extent.max);
    limits.least_weight = extent.min * weight_scale;
    for (std::size_t i = 0; i < kept; ++i) {
      root.labels[i] *= label_scale_;
      root.weights[i] *= weight_scale;
    }
    return limits;
  }

  // Returns the first of them.
  std::uint32_t add_nodes(std::size_t count) {
    const auto first = static_cast<std::uint32_t>(tree_.nodes.size());
    for (std::uint32_t node = first; node < first + count; ++node) {
      tree_.nodes.push_back({.left = node});
      tree_.weights.push_back(0);
      tree_.impurities.push_back(0);
      for (std::size_t k = 0; k < outputs_; ++k) tree_.values.push_back(0);
    }
    return first;
  }

  void visit(const Pending& pending) {
    const RowSlots slots = sides_[pending.depth % 2].at(pending.first);
    const NodeRows node{pending.count, slots.rows, slots.labels, slots.weights};
    const NodeSummary summary =
        splitter_->open(node, {&tree_.values[pending.node * outputs_], outputs_}, tree_.impurities[pending.node]);
    tree_.weights[pending.node] = summary.weight;
    if (summary.pure || pending.depth >= options_.max_depth ||
        node.count < std::max(options_.min_samples_split, 2 * options_.min_samples_leaf)) {
      return;
    }
    const std::size_t width = order_.size();
    const std::size_t per_draw = options_.max_features == 0 ? width : options_.max_features;
    for (std::size_t drawn = 0; drawn < width; drawn += per_draw) {
      draw_candidates(drawn, std::min(width, drawn + per_draw), node.count);
      if (const Cut cut = splitter_->search(candidates_); cut.found()) {
        split(pending, node, cut);
        return;
      }
    }
  }

  void draw_candidates(std::size_t first, std::size_t last, std::size_t node_rows) {
    const std::size_t width = order_.size();
    const bool by_row = node_rows * 16 < table_->rows;  // Fewer than one row in each cache line of a column.
    candidates_.clear();
    for (std::size_t i = first; i < last; ++i) {
      std::swap(order_[i], order_[i + random_->below(width - i)]);
      const std::uint32_t feature = order_[i];
      const RankedColumn& column = table_->columns[feature];
      const RankRange range = ranges_[feature];
      if (range.low == range.high && !column.has_gaps) continue;
      candidates_.push_back({feature, by_row ? table_->by_row.data() + feature : column.ranks.data(),
                             by_row ? width : 1, range.low, range.high, column.has_gaps});
    }
  }

  void split(const Pending& pending, const NodeRows& node, const Cut& cut) {
    const RankedColumn& column = table_->columns[cut.feature];
    const std::uint32_t* ranks = splitter_->ranks_of(*std::ranges::find(candidates_, cut.feature, &Candidate::feature));
    const bool parts_gaps = cut.right_rank == kGapRank;
    const bool saw_gaps = column.has_gaps && std::find(ranks, ranks + node.count, kGapRank) != ranks + node.count;
    const bool gaps_go_right = parts_gaps || (saw_gaps && splitter_->gaps_fit_right(ranks, cut.left_rank));
    const std::size_t left_count =
        partition(node, ranks, cut.left_rank, !gaps_go_right, sides_[(pending.depth + 1) % 2].at(pending.first));

    const std::uint32_t left = add_nodes(2);
    Node& parent = tree_.nodes[pending.node];
    parent = {.feature = cut.feature, .left = left, .gaps_go_right = gaps_go_right ? 1U : 0U};
    if (!parts_gaps) {
      const double below = column.values[cut.left_rank];
      const double above = column.values[cut.right_rank];
      const double middle = std::midpoint(below, above);
      parent.threshold = middle < above ? middle : below;
    }
    if (!saw_gaps) gapless_.push_back(pending.node);

    const RankRange range = ranges_[cut.feature];
    const RankRange right_range{std::min(cut.right_rank, range.high), range.high};
    const std::size_t depth = pending.depth + 1;
    stack_.push_back({.feature = cut.feature, .range = range});
    stack_.push_back({cut.feature, right_range, left + 1, pending.first + left_count, node.count - left_count, depth});
    stack_.push_back({cut.feature, {range.low, cut.left_rank}, left, pending.first, left_count, depth});
  }

  Tree finish() {
    for (const std::uint32_t index : gapless_) {
      Node& node = tree_.nodes[index];
      node.gaps_go_right = tree_.weights[node.left + 1] >= tree_.weights[node.left] ? 1 : 0;
    }
    const double total = tree_.weights[0];
    for (double& weight : tree_.weights) weight /= total;
    for (double& value : tree_.values) value /= label_scale_;
    for (std::size_t node = 0; two_by_variance_ && node < tree_.nodes.size(); ++node) {
      tree_.values[2 * node + 1] = tree_.values[2 * node];
      tree_.values[2 * node] = 1 - tree_.values[2 * node];
      tree_.impurities[node] *= 2;
    }
    tree_.nodes.shrink_to_fit();
    for (auto* numbers : {&tree_.values, &tree_.weights, &tree_.impurities}) numbers->shrink_to_fit();
    return std::move(tree_);
  }

  const RankedTable* table_;
  TreeOptions options_;
  Random* random_;
  std::size_t outputs_;
  bool two_by_variance_;
  double label_scale_ = 1;
  std::array<Side, 2> sides_;
  std::unique_ptr<Splitter> splitter_;
  std::vector<std::uint32_t> order_;
  std::vector<RankRange> ranges_;
  std::vector<Candidate> candidates_;
  std::vector<Pending> stack_;
  std::vector<std::uint32_t> gapless_;
  Tree tree_;
};

}  // namespace

Tree grow_tree(const RankedTable& table, const Labels& labels, std::span<const double> weights,
               const TreeOptions& options, Random& random, const Job& job) {
  return Grower(table, labels, weights, options, random).grow(job);
}

}  // namespace tamis
