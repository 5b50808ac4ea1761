#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "tamis/models/tree/node_splitter.h"
#include "tamis/models/tree/small_node.h"

namespace tamis {
namespace {

// A criterion gives the weighted impurity of some rows from their weight W and the sum, over classes, of a term of the
// class's weight c. Moving one row across a threshold then changes two terms, however many classes there are.
struct Gini {
  explicit Gini(const SplitLimits& /*limits*/) {}
  static double term(double weight) { return weight * weight; }
  static double impurity(double weight, double terms) { return weight - terms / weight; }
};

class Entropy {
 public:
  explicit Entropy(const SplitLimits& limits) : table_(limits.whole_weights ? 2 * limits.rows + 64 : 0) {
    for (std::size_t count = 0; count < table_.size(); ++count) table_[count] = compute(static_cast<double>(count));
    tabled_ = table_.empty() ? -1e300 : static_cast<double>(table_.size());
  }
  double term(double weight) const {
    return weight < tabled_ ? table_[static_cast<std::size_t>(static_cast<std::int64_t>(weight))] : compute(weight);
  }
  double impurity(double weight, double terms) const { return term(weight) - terms; }

 private:
  static double compute(double weight) { return weight > 0 ? weight * std::log2(weight) : 0; }

  std::vector<double> table_;
  double tabled_;
};

template <class Measure>
class ClassSplitter final : public NodeSplitter {
 public:
  ClassSplitter(const SplitLimits& limits, std::size_t classes)
      : limits_(limits),
        measure_(limits),
        classes_(limits.rows),
        ranks_(limits.rows + kSlack),
        keys_(2 * limits.rows),
        short_keys_(limits.rows),
        total_(classes),
        left_(classes),
        right_(classes),
        local_class_(classes) {}

  NodeSummary open(const NodeRows& node, std::span<double> value, double& impurity) override {
    node_ = node;
    for (std::size_t i = 0; i < node.count; ++i) value[static_cast<std::uint32_t>(node.labels[i])] += node.weights[i];
    // Classes are renumbered to those present, which in deep nodes are few.
    present_ = 0;
    weight_ = 0;
    for (std::size_t k = 0; k < value.size(); ++k) {
      local_class_[k] = static_cast<std::uint32_t>(present_);
      total_[present_] = value[k];
      present_ += value[k] > 0 ? 1 : 0;
      weight_ += value[k];
    }
    for (double& share : value) share /= weight_;
    impurity_ = present_ == 1 ? 0 : measure_.impurity(weight_, terms_of(total_));
    impurity = impurity_ / weight_;
    return {weight_, present_ == 1};
  }

  Cut search(std::span<const Candidate> candidates) override {
    for (std::size_t i = 0; i < node_.count; ++i)
      classes_[i] = local_class_[static_cast<std::uint32_t>(node_.labels[i])];
    Cut best;
    if (!SortedLanes::can_sort(node_, candidates)) {
      for (const Candidate& candidate : candidates) improve(candidate, best);
      return best;
    }
    for (std::size_t first = 0; first < candidates.size(); first += SortedLanes::kLanes) {
      const auto group = candidates.subspan(first, std::min(SortedLanes::kLanes, candidates.size() - first));
      lanes_.sort(node_, group);
      for (std::size_t lane = 0; lane < group.size(); ++lane) {
        std::size_t known = node_.count;
        for (start_scan(); known > 0 && lanes_.rank(known - 1, lane) == SortedLanes::kGap;) {
          set_aside(lanes_.index(--known, lane));
        }
        scan_rows(group[lane], known, best,
                  [&](std::size_t at) { return std::pair(lanes_.rank(at, lane), lanes_.index(at, lane)); });
      }
    }
    return best;
  }

  double plain_gain(double gain) const override { return gain; }

  const std::uint32_t* ranks_of(const Candidate& winner) override {
    gather_ranks(node_, winner, ranks_.data());
    return ranks_.data();
  }

  bool gaps_fit_right(const std::uint32_t* ranks, std::uint32_t left_rank) override {
    const auto impurity_if = [&](bool gaps_go_left) {
      std::ranges::fill(left_, 0);
      std::ranges::fill(right_, 0);
      for (std::size_t i = 0; i < node_.count; ++i) {
        (ranks[i] == kGapRank    ? gaps_go_left ? left_ : right_
         : ranks[i] <= left_rank ? left_
                                 : right_)[classes_[i]] += node_.weights[i];
      }
      return impurity_of(left_) + impurity_of(right_);
    };
    return impurity_if(false) <= impurity_if(true) + tolerance();
  }

 private:
  // Some rows of one class at one rank.
  struct Entry {
    std::uint32_t rank;
    std::uint32_t label;
    double weight;
    std::size_t count;
  };

  double tolerance() const { return kTieTolerance * weight_; }

  double terms_of(const std::vector<double>& weights) const {
    double terms = 0;
    for (std::size_t k = 0; k < present_; ++k) terms += measure_.term(weights[k]);
    return terms;
  }

  double weight_of(const std::vector<double>& weights) const {
    return std::accumulate(weights.begin(), weights.begin() + static_cast<std::ptrdiff_t>(present_), 0.0);
  }

  double impurity_of(const std::vector<double>& weights) const {
    return measure_.impurity(std::max(weight_of(weights), limits_.least_weight), terms_of(weights));
  }

  // Before a scan, `right_` holds the known rows and `left_` the gaps.
  void start_scan() {
    for (std::size_t k = 0; k < present_; ++k) {
      left_[k] = 0;
      right_[k] = total_[k];
    }
  }

  void set_aside(std::size_t index) {
    left_[classes_[index]] += node_.weights[index];
    right_[classes_[index]] -= node_.weights[index];
  }

  // Counts where ranks are few, and sorts otherwise.
  void improve(const Candidate& candidate, Cut& best) {
    gather_ranks(node_, candidate, ranks_.data());
    start_scan();
    const std::size_t span = candidate.high - candidate.low + 1;
    const auto index_bits = static_cast<unsigned>(std::bit_width(node_.count - 1));
    if (span * present_ <= node_.count) {
      count_and_scan(candidate, span, best);
    } else if (std::bit_width(span - 1) + index_bits <= 32) {
      sort_and_scan(candidate, short_keys_.data(), index_bits, best);
    } else {
      sort_and_scan(candidate, keys_.data(), index_bits, best);
    }
  }

  void count_and_scan(const Candidate& candidate, std::size_t span, Cut& best) {
    entries_.assign(span * present_, {});
    std::size_t known = 0;
    for (std::size_t i = 0; i < node_.count; ++i) {
      if (ranks_[i] == kGapRank) {
        set_aside(i);
        continue;
      }
      Entry& entry = entries_[(ranks_[i] - candidate.low) * present_ + classes_[i]];
      entry = {ranks_[i], classes_[i], entry.weight + node_.weights[i], entry.count + 1};
      ++known;
    }
    std::erase_if(entries_, [](const Entry& entry) { return entry.count == 0; });
    scan(candidate, known, best, [&](std::size_t at) { return entries_[at]; });
  }

  template <class Key>
  void sort_and_scan(const Candidate& candidate, Key* keys, unsigned index_bits, Cut& best) {
    const std::uint32_t low = candidate.low;
    std::size_t known = 0;
    for (std::size_t i = 0; i < node_.count; ++i) {
      if (ranks_[i] == kGapRank) {
        set_aside(i);
      } else {
        keys[known++] = Key{ranks_[i] - low} << index_bits | static_cast<Key>(i);
      }
    }
    hwy::VQSort(keys, known, hwy::SortAscending());
    scan_rows(candidate, known, best, [=](std::size_t at) {
      return std::pair(static_cast<std::uint32_t>(keys[at] >> index_bits) + low,
                       keys[at] & ((Key{1} << index_bits) - 1));
    });
  }

  // `sorted(at)` gives the rank and the index of each known row in turn.
  template <class Sorted>
  void scan_rows(const Candidate& candidate, std::size_t known, Cut& best, const Sorted& sorted) {
    scan(candidate, known, best, [&](std::size_t at) {
      const auto [rank, index] = sorted(at);
      return Entry{rank, classes_[index], node_.weights[index], 1};
    });
  }

  template <class EntryAt>
  void scan(const Candidate& candidate, std::size_t known, Cut& best, const EntryAt& entry_at) {
    const std::size_t min_leaf = limits_.min_leaf;
    const std::size_t gaps = node_.count - known;
    const double whole = gaps == 0 ? impurity_ : impurity_of(right_);
    const double gap_gain =
        std::min(known, gaps) < min_leaf ? -1 : std::max(0.0, impurity_ - whole - impurity_of(left_));
    if (gaps > 0) std::fill_n(left_.begin(), present_, 0);

    const double known_weight = gaps == 0 ? weight_ : weight_of(right_);
    double* left = left_.data();
    double* right = right_.data();
    double left_weight = 0;
    double left_terms = 0;
    double right_terms = terms_of(right_);
    double bar = best.gain + tolerance();
    std::uint32_t rank = 0;
    for (std::size_t at = 0, count = 0; count + min_leaf <= known; ++at) {
      const Entry entry = entry_at(at);
      if (entry.rank != rank && count >= min_leaf) {
        const double right_weight = std::max(known_weight - left_weight, limits_.least_weight);
        const double gain =
            whole - measure_.impurity(left_weight, left_terms) - measure_.impurity(right_weight, right_terms);
        if (gain > bar && limits_.allows(left_weight, known_weight)) {
          best = {std::max(gain, 0.0), candidate.feature, rank, entry.rank};
          bar = best.gain + tolerance();
        }
      }
      const double was_left = left[entry.label];
      const double was_right = right[entry.label];
      left[entry.label] = was_left + entry.weight;
      right[entry.label] = was_right - entry.weight;
      left_terms += measure_.term(was_left + entry.weight) - measure_.term(was_left);
      right_terms += measure_.term(was_right - entry.weight) - measure_.term(was_right);
      left_weight += entry.weight;
      count += entry.count;
      rank = entry.rank;
    }
    if (gap_gain > bar && limits_.allows(known_weight, weight_))
      best = {gap_gain, candidate.feature, candidate.high, kGapRank};
  }

  SortedLanes lanes_;
  SplitLimits limits_;
  Measure measure_;
  NodeRows node_;
  std::size_t present_ = 0;
  double weight_ = 0;
  double impurity_ = 0;
  std::vector<std::uint32_t> classes_;
  std::vector<std::uint32_t> ranks_;
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint32_t> short_keys_;
  std::vector<Entry> entries_;
  std::vector<double> total_;
  std::vector<double> left_;
  std::vector<double> right_;
  std::vector<std::uint32_t> local_class_;
};

}  // namespace

std::unique_ptr<NodeSplitter> make_class_splitter(const SplitLimits& limits, std::size_t classes, Criterion criterion) {
  if (criterion == Criterion::gini) return std::make_unique<ClassSplitter<Gini>>(limits, classes);
  return std::make_unique<ClassSplitter<Entropy>>(limits, classes);
}

}  // namespace tamis
