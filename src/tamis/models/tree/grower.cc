#include "tamis/models/tree/grower.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "tamis/models/tree/level_splitter.h"

namespace tamis {
namespace {

// An entry of the depth-first stack. It sets one feature's range of ranks, and then grows a node if it has rows.
struct Pending {
  std::uint32_t feature = 0;
  RankRange range;
  std::uint32_t node = 0;
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t depth = 0;
  std::size_t side = 0;
  bool continues = false;  // It holds several of the levels of `feature`, which its parent is parting.
};

// A feature's best split, with its gain in plain units.
struct FeatureSplit {
  Candidate candidate;
  double gain = -1;
  double entropy = 0;  // Of the branches' weights.
  Cut cut;
  LevelCut levels;
};

class Grower {
 public:
  Grower(TreeWorkspace& workspace, const PendingNode& pending, std::uint64_t seed)
      : workspace_(&workspace),
        table_(workspace.table),
        options_(workspace.options),
        random_(seed),
        outputs_(std::max<std::size_t>(1, workspace.classes)),
        level_splitter_(workspace.limits, workspace.is_by_variance() ? 0 : workspace.classes, options_.criterion),
        order_(table_->columns.size()),
        ranges_(pending.ranges) {
    SplitLimits limits = workspace.limits;
    limits.rows = pending.count;
    splitter_ = workspace.is_by_variance() ? make_variance_splitter(limits)
                                           : make_class_splitter(limits, workspace.classes, options_.criterion);
    std::iota(order_.begin(), order_.end(), 0U);
    stack_.push_back({0, ranges_[0], 0, pending.first, pending.count, pending.depth, pending.side});
  }

  Subtree grow(bool splits_once, const Job& job) && {
    add_nodes(1);
    while (!stack_.empty()) {
      const Pending pending = stack_.back();
      stack_.pop_back();
      ranges_[pending.feature] = pending.range;
      if (pending.count > 1000) job.check();
      if (pending.count == 0) continue;
      if (splits_once && pending.node > 0 && !pending.continues) {
        growth_.pending_nodes.push_back(
            {pending.node, pending.first, pending.count, pending.depth, pending.side, ranges_});
      } else {
        visit(pending);
      }
    }
    return std::move(growth_);
  }

 private:
  // Returns the first of them.
  std::uint32_t add_nodes(std::size_t count) {
    Tree& tree = growth_.tree;
    const auto first = static_cast<std::uint32_t>(tree.nodes.size());
    for (std::uint32_t node = first; node < first + count; ++node) {
      tree.nodes.push_back({.left = node});
      tree.weights.push_back(0);
      tree.rows.push_back(0);
      tree.impurities.push_back(0);
      for (std::size_t k = 0; k < outputs_; ++k) tree.values.push_back(0);
    }
    return first;
  }

  void visit(const Pending& pending) {
    Tree& tree = growth_.tree;
    const RowSlots slots = workspace_->sides[pending.side].at(pending.first);
    const NodeRows node{pending.count, slots.rows, slots.labels, slots.weights};
    const NodeSummary summary =
        splitter_->open(node, {&tree.values[pending.node * outputs_], outputs_}, tree.impurities[pending.node]);
    tree.weights[pending.node] = summary.weight;
    tree.rows[pending.node] = static_cast<std::uint32_t>(node.count);
    if (pending.continues) {
      const Candidate candidate = candidate_for(pending.feature, node.count);
      split_levels(pending, node, candidate, level_splitter_.halves(node, candidate));
      return;
    }
    if (summary.pure || pending.depth >= options_.max_depth ||
        node.count < std::max(options_.min_samples_split, 2 * options_.min_samples_leaf))
      return;
    const std::size_t width = order_.size();
    const std::size_t per_draw = options_.max_features == 0 ? width : options_.max_features;
    for (std::size_t drawn = 0; drawn < width; drawn += per_draw) {
      draw_candidates(drawn, std::min(width, drawn + per_draw), node.count);
      const bool is_plain = categories_.empty() && options_.criterion != Criterion::gain_ratio;
      if (is_plain ? split_numbers(pending, node, splitter_->search(candidates_)) : split_by_offers(pending, node))
        return;
    }
  }

  Candidate candidate_for(std::uint32_t feature, std::size_t node_rows) const {
    // With fewer than one row in each cache line of a column.
    const bool by_row = node_rows * 16 < table_->rows && !table_->by_row.empty();
    const RankedColumn& column = table_->columns[feature];
    return {feature,
            by_row ? table_->by_row.data() + feature : column.ranks.data(),
            by_row ? order_.size() : 1,
            ranges_[feature].low,
            ranges_[feature].high,
            column.has_gaps};
  }

  void draw_candidates(std::size_t first, std::size_t last, std::size_t node_rows) {
    const std::size_t width = order_.size();
    const bool shuffles = !options_.is_alone || last - first < width;
    candidates_.clear();
    categories_.clear();
    for (std::size_t i = first; i < last; ++i) {
      if (shuffles) std::swap(order_[i], order_[i + random_.below(width - i)]);
      const Candidate candidate = candidate_for(order_[i], node_rows);
      if (candidate.low < candidate.high || candidate.has_gaps)
        (table_->columns[order_[i]].is_category ? categories_ : candidates_).push_back(candidate);
    }
  }

  FeatureSplit offer_of(const NodeRows& node, std::span<const Candidate> numbers) {
    FeatureSplit offer{.cut = splitter_->search(numbers)};
    if (!offer.cut.found()) return offer;
    offer.candidate = *std::ranges::find(numbers, offer.cut.feature, &Candidate::feature);
    offer.gain = splitter_->plain_gain(offer.cut.gain);
    if (options_.criterion != Criterion::gain_ratio) return offer;
    std::array<double, 2> weights{};
    for (std::size_t i = 0; i < node.count; ++i) {
      const std::uint32_t rank = offer.candidate.rank(node.rows[i]);
      if (rank != kGapRank || offer.cut.right_rank == kGapRank)
        weights[rank <= offer.cut.left_rank ? 0 : 1] += node.weights[i];
    }
    offer.entropy = entropy_of_weights(weights);
    return offer;
  }

  bool split_by_offers(const Pending& pending, const NodeRows& node) {
    const bool by_ratio = options_.criterion == Criterion::gain_ratio;
    const std::size_t together = by_ratio ? 1 : candidates_.size();
    std::vector<FeatureSplit> offers;
    for (std::size_t i = 0; i < candidates_.size(); i += together)
      offers.push_back(offer_of(node, {&candidates_[i], together}));
    for (const Candidate& candidate : categories_) {
      LevelCut cut =
          options_.multiway ? level_splitter_.multiway(node, candidate) : level_splitter_.subsets(node, candidate);
      offers.push_back({.candidate = candidate, .gain = cut.gain, .entropy = cut.entropy, .levels = std::move(cut)});
    }
    std::erase_if(offers, [](const FeatureSplit& offer) { return offer.gain < 0; });
    if (options_.is_alone)
      std::ranges::stable_sort(offers, {}, [](const FeatureSplit& offer) { return offer.candidate.feature; });
    const double tolerance = kTieTolerance * growth_.tree.weights[pending.node] * growth_.tree.impurities[pending.node];
    double mean = 0;
    for (const FeatureSplit& offer : offers) mean += offer.gain / static_cast<double>(offers.size());
    const auto worth = [&](const FeatureSplit& offer) {
      return !by_ratio                                             ? offer.gain
             : offer.gain + tolerance >= mean && offer.entropy > 0 ? offer.gain / offer.entropy
                                                                   : -1;
    };
    const FeatureSplit* best = nullptr;
    for (const FeatureSplit& offer : offers) {
      if (best == nullptr || worth(offer) > worth(*best) + tolerance) best = &offer;
    }
    if (best == nullptr) return false;
    if (best->cut.found()) return split_numbers(pending, node, best->cut);
    split_levels(pending, node, best->candidate, best->levels);
    return true;
  }

  bool split_numbers(const Pending& pending, const NodeRows& node, const Cut& cut) {
    if (!cut.found()) return false;
    const RankedColumn& column = table_->columns[cut.feature];
    const std::uint32_t* ranks = splitter_->ranks_of(*std::ranges::find(candidates_, cut.feature, &Candidate::feature));
    const bool parts_gaps = cut.right_rank == kGapRank;
    const bool saw_gaps = column.has_gaps && std::find(ranks, ranks + node.count, kGapRank) != ranks + node.count;
    const bool gaps_go_right = parts_gaps || (saw_gaps && splitter_->gaps_fit_right(ranks, cut.left_rank));
    Node parent{.feature = cut.feature, .gaps_go_right = gaps_go_right ? 1U : 0U};
    if (!parts_gaps) parent.threshold = threshold_between(column.values[cut.left_rank], column.values[cut.right_rank]);
    if (!saw_gaps) growth_.gapless.push_back(pending.node);
    const RankRange range = ranges_[cut.feature];
    const std::size_t left_count =
        partition(node, ranks, cut.left_rank, !gaps_go_right, workspace_->sides[1 - pending.side].at(pending.first));
    add_children(pending, parent, left_count,
                 {{{range.low, cut.left_rank}, {std::min(cut.right_rank, range.high), range.high}}});
    return true;
  }

  void split_levels(const Pending& pending, const NodeRows& node, const Candidate& candidate, const LevelCut& cut) {
    std::vector<std::uint32_t> goes_right(node.count + kSlack);
    for (std::size_t i = 0; i < node.count; ++i) {
      const std::uint32_t rank = candidate.rank(node.rows[i]);
      goes_right[i] = (rank == kGapRank ? cut.gaps_go_right : std::ranges::binary_search(cut.sets.right, rank)) ? 1 : 0;
    }
    const auto range_of = [&](const std::vector<std::uint32_t>& ranks) {
      return ranks.empty() ? RankRange() : RankRange{ranks.front(), ranks.back()};
    };
    std::vector<LevelSets>& all_sets = growth_.tree.level_sets;
    const Node parent{static_cast<double>(all_sets.size()), candidate.feature, 1, pending.continues ? 1U : 0U, 0,
                      cut.gaps_go_right ? 1U : 0U};
    LevelSets& sets = all_sets.emplace_back(cut.sets);
    for (auto* side : {&sets.left, &sets.right}) {
      for (std::uint32_t& level : *side)
        level = static_cast<std::uint32_t>(table_->columns[candidate.feature].values[level]);
    }
    const std::size_t left_count =
        partition(node, goes_right.data(), 0, false, workspace_->sides[1 - pending.side].at(pending.first));
    add_children(pending, parent, left_count, {range_of(cut.sets.left), range_of(cut.sets.right)});
    stack_.back().continues = options_.multiway && sets.left.size() > 1;
    stack_[stack_.size() - 2].continues = options_.multiway && sets.right.size() > 1;
  }

  void add_children(const Pending& pending, Node parent, std::size_t left_count, std::array<RankRange, 2> ranges) {
    const std::uint32_t left = add_nodes(2);
    parent.left = left;
    growth_.tree.nodes[pending.node] = parent;
    const std::uint32_t feature = parent.feature;
    const std::size_t depth = pending.depth + (pending.continues ? 0 : 1);
    stack_.push_back({.feature = feature, .range = ranges_[feature]});
    stack_.push_back({feature, ranges[1], left + 1, pending.first + left_count, pending.count - left_count, depth,
                      1 - pending.side});
    stack_.push_back({feature, ranges[0], left, pending.first, left_count, depth, 1 - pending.side});
  }

  TreeWorkspace* workspace_;
  const RankedTable* table_;
  TreeOptions options_;
  Random random_;
  std::size_t outputs_;
  std::unique_ptr<NodeSplitter> splitter_;
  LevelSplitter level_splitter_;
  std::vector<std::uint32_t> order_;
  std::vector<RankRange> ranges_;
  std::vector<Candidate> candidates_;  // The numbers among the drawn features.
  std::vector<Candidate> categories_;
  std::vector<Pending> stack_;
  Subtree growth_;
};

}  // namespace

Subtree grow_subtree(TreeWorkspace& workspace, const PendingNode& pending, bool splits_once, std::uint64_t seed,
                     const Job& job) {
  return Grower(workspace, pending, seed).grow(splits_once, job);
}

}  // namespace tamis
