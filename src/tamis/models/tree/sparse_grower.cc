#include "tamis/models/tree/sparse_grower.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <hwy/contrib/sort/vqsort.h>

#include "tamis/base/error.h"
#include "tamis/models/tree/node_splitter.h"
#include "tamis/models/tree/prune.h"
#include "tamis/stats/kernels.h"
#include "tamis/stats/moments.h"

namespace tamis {
namespace {

constexpr std::uint32_t kAbsent = 0xffffffff;

struct Row {
  std::uint32_t number = 0;
  std::uint32_t entries = 0;
  double label = 0;
  double weight = 0;
};

// Of some rows.
struct Totals {
  std::size_t entries = 0;
  double weight = 0;
  std::vector<double> by_class;     // Weights.
  std::vector<std::size_t> counts;  // Likewise rows, whose differences are exact.

  void remove(const Totals& part) {
    entries -= part.entries;
    weight = by_class.empty() ? weight - part.weight : 0;
    for (std::size_t k = 0; k < counts.size(); ++k) {
      counts[k] -= part.counts[k];
      weight += by_class[k] = counts[k] == 0 ? 0 : std::max(0.0, by_class[k] - part.by_class[k]);
    }
  }
};

struct Pending {
  std::uint32_t node = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::size_t depth = 0;
  Totals totals;
};

// The side of a split that does not hold the zeros is listed.
struct SparseCut {
  double gain = -1;
  std::uint32_t feature = 0;
  double threshold = 0;
  bool lists_left = false;
  std::span<const std::uint32_t> listed;  // Entries.
};

class SparseGrower {
 public:
  SparseGrower(const SortedEntries& table, const Labels& labels, std::span<const double> weights,
               const TreeOptions& options, Random& random)
      : table_(&table),
        options_(options),
        classes_(labels.classes),
        random_(&random),
        places_(weights.size(), kAbsent),
        order_(table.column_starts.size() - 1),
        drawn_at_(order_.size()),
        side_(classes_),
        found_(table.rows.size() + 1) {
    const Extent extent = extent_of(labels.values);
    if (classes_ == 0) tree_.label_scale = unit_scale(std::max(-extent.min, extent.max));
    weight_scale_ = unit_scale(std::ranges::max(weights));
    for (std::uint32_t row = 0; row < weights.size(); ++row) {
      if (weights[row] == 0) continue;
      places_[row] = static_cast<std::uint32_t>(rows_.size());
      rows_.push_back({row, table.row_starts[row + 1] - table.row_starts[row], labels.values[row] * tree_.label_scale,
                       weights[row] * weight_scale_});
    }
    std::iota(order_.begin(), order_.end(), 0U);
  }

  Tree grow(const Job& job) && {
    stack_.push_back({add_nodes(1), 0, static_cast<std::uint32_t>(rows_.size()), 0, totals_of(rows_)});
    const double total = stack_[0].totals.weight;
    limits_ = {.min_leaf = options_.min_samples_leaf, .min_leaf_weight = options_.min_weight_fraction_leaf * total};
    while (!stack_.empty()) {
      node_ = std::move(stack_.back());
      stack_.pop_back();
      job.check();
      if (!open() || node_.depth >= options_.max_depth ||
          node_.count < std::max(options_.min_samples_split, 2 * options_.min_samples_leaf))
        continue;
      if (const SparseCut cut = search(); cut.gain >= 0) split(cut);
    }
    for (std::size_t i = 0; i < tree_.nodes.size(); ++i) {
      Node& node = tree_.nodes[i];
      if (!tree_.is_leaf(i)) node.gaps_go_right = tree_.weights[node.left + 1] >= tree_.weights[node.left] ? 1 : 0;
    }
    for (double& weight : tree_.weights) weight /= total;
    tree_.total_weight = total / weight_scale_;
    return pruned(std::move(tree_), options_);
  }

 private:
  std::span<const Row> own_rows() const { return std::span(rows_).subspan(node_.first, node_.count); }

  // Returns the first of them.
  std::uint32_t add_nodes(std::uint32_t count) {
    const auto first = static_cast<std::uint32_t>(tree_.nodes.size());
    for (std::uint32_t node = first; node < first + count; ++node) tree_.nodes.push_back({.left = node});
    tree_.weights.resize(first + count), tree_.rows.resize(first + count), tree_.impurities.resize(first + count);
    tree_.values.resize((first + count) * std::max<std::size_t>(1, classes_));
    return first;
  }

  Totals totals_of(std::span<const Row> rows) const {
    Totals totals{.by_class = std::vector<double>(classes_), .counts = std::vector<std::size_t>(classes_)};
    for (const Row& row : rows) {
      totals.entries += row.entries;
      totals.weight += row.weight;
      if (classes_ == 0) continue;
      totals.by_class[static_cast<std::size_t>(row.label)] += row.weight;
      ++totals.counts[static_cast<std::size_t>(row.label)];
    }
    return totals;
  }

  // The impurity of some classes, times their weight.
  template <class WeightOf>
  double mixture(double weight, const WeightOf& weight_of) const {
    double sum = 0;
    for (std::size_t k = 0; k < classes_; ++k) {
      const double own = weight_of(k);
      if (own > 0) sum += options_.criterion == Criterion::gini ? own * (weight - own) : own * std::log2(weight / own);
    }
    return options_.criterion == Criterion::gini ? sum / weight : sum;
  }

  // Describes the node in the tree. Returns whether its labels differ.
  bool open() {
    Totals& totals = node_.totals;
    bool differs = false;
    if (classes_ > 0) {
      for (std::size_t k = 0; k < classes_; ++k)
        tree_.values[node_.node * classes_ + k] = totals.by_class[k] / totals.weight;
      mixture_ = mixture(totals.weight, [&](std::size_t k) { return totals.by_class[k]; });
      differs = std::ranges::max(totals.counts) < node_.count;
    } else {
      const double first = own_rows()[0].label;
      double sum = mixture_ = totals.weight = 0;
      for (const Row& row : own_rows()) sum += row.weight * (row.label - first), totals.weight += row.weight;
      mean_ = first + sum / totals.weight;
      for (const Row& row : own_rows()) mixture_ += row.weight * (row.label - mean_) * (row.label - mean_);
      tree_.values[node_.node] = mean_ / tree_.label_scale;
      differs = mixture_ > 0;
    }
    tree_.weights[node_.node] = totals.weight;
    tree_.rows[node_.node] = node_.count;
    tree_.impurities[node_.node] = mixture_ / totals.weight;
    return differs;
  }

  // The node's entries in some features, each feature's together and rising. It goes through those columns or through
  // the node's rows, whichever have fewer.
  std::span<const std::uint32_t> gather(std::span<const std::uint32_t> features) {
    const bool takes_all = features.size() == order_.size();
    std::size_t in_columns = takes_all ? table_->rows.size() + features.size() : 0;
    ++draws_;
    for (const std::uint32_t j : takes_all ? features.first(0) : features) {
      in_columns += table_->column_starts[j + 1] - table_->column_starts[j];
      drawn_at_[j] = draws_;
    }
    std::uint32_t* const start = found_.writable();
    std::uint32_t* end = start;
    if (in_columns < (takes_all ? 4 : 1) * node_.totals.entries) {
      for (const std::uint32_t j : features) {
        for (std::uint32_t entry = table_->column_starts[j], last = table_->column_starts[j + 1]; entry < last;
             ++entry) {
          *end = entry;
          end += places_[table_->rows[entry]] - node_.first < node_.count ? 1 : 0;
        }
      }
      return {start, end};
    }
    for (const Row& row : own_rows()) {
      for (const auto [entry, feature] :
           std::span(table_->by_row).subspan(table_->row_starts[row.number], row.entries)) {
        *end = entry;
        end += takes_all || drawn_at_[feature] == draws_ ? 1 : 0;
      }
    }
    hwy::VQSort(start, static_cast<std::size_t>(end - start), hwy::SortAscending());
    return {start, end};
  }

  // Moves one feature's `count` negative entries to the left side, or its positive ones to the right, one by one.
  void scan(std::span<const std::uint32_t> entries, std::size_t count, bool from_left, SparseCut& best) {
    const auto entry_at = [&](std::size_t i) { return entries[from_left ? i : entries.size() - 1 - i]; };
    const bool has_zeros = entries.size() < node_.count;
    const Totals& totals = node_.totals;
    std::ranges::fill(side_, 0);
    double weight = 0;
    double sum = 0;
    for (std::size_t moved = 1; moved <= count && moved + limits_.min_leaf <= node_.count; ++moved) {
      const Row& row = rows_[places_[table_->rows[entry_at(moved - 1)]]];
      weight += row.weight;
      classes_ > 0 ? side_[static_cast<std::size_t>(row.label)] += row.weight : sum += row.weight * (row.label - mean_);
      const double value = table_->values[entry_at(moved - 1)];
      const double next = moved == count && has_zeros ? 0 : table_->values[entry_at(moved)];
      const double rest = totals.weight - weight;
      if (next == value || moved < limits_.min_leaf || rest <= 0 || !limits_.allows(weight, totals.weight)) continue;
      const double gain =
          classes_ == 0
              ? sum * sum * totals.weight / (weight * rest)
              : std::max(0.0, mixture_ - mixture(weight, [&](std::size_t k) { return side_[k]; }) -
                                  mixture(rest, [&](std::size_t k) { return totals.by_class[k] - side_[k]; }));
      if (best.gain >= 0 && gain <= best.gain + kTieTolerance * mixture_) continue;
      best = {gain, table_->features[entries[0]], threshold_between(std::min(value, next), std::max(value, next)),
              from_left, from_left ? entries.first(moved) : entries.last(moved)};
    }
  }

  SparseCut search() {
    const std::size_t width = order_.size();
    const std::size_t per_draw = options_.max_features == 0 ? width : std::min(width, options_.max_features);
    SparseCut best;
    for (std::size_t first = 0; first < width && best.gain < 0 && node_.totals.entries > 0; first += per_draw) {
      const std::size_t count = std::min(per_draw, width - first);
      for (std::size_t i = first; per_draw < width && i < first + count; ++i)
        std::swap(order_[i], order_[i + random_->below(width - i)]);
      for (std::span<const std::uint32_t> rest = gather(std::span(order_).subspan(first, count)); !rest.empty();) {
        const std::uint32_t feature = table_->features[rest[0]];
        const std::span own(rest.begin(), std::ranges::find_if(rest, [&](std::uint32_t entry) {
                              return table_->features[entry] != feature;
                            }));
        const auto negative = static_cast<std::size_t>(
            std::ranges::find_if(own, [&](std::uint32_t entry) { return table_->values[entry] > 0; }) - own.begin());
        if (negative > 0) scan(own, negative, true, best);
        if (negative < own.size()) scan(own, own.size() - negative, false, best);
        rest = rest.subspan(own.size());
      }
    }
    return best;
  }

  // Only the listed rows move.
  void split(const SparseCut& cut) {
    const auto count = static_cast<std::uint32_t>(cut.listed.size());
    const std::uint32_t start = cut.lists_left ? node_.first : node_.first + node_.count - count;
    for (std::uint32_t to = start; const std::uint32_t entry : cut.listed) {
      const std::uint32_t from = places_[table_->rows[entry]];
      std::swap(rows_[from], rows_[to]);
      places_[rows_[from].number] = from;
      places_[rows_[to].number] = to;
      ++to;
    }
    const std::uint32_t left = add_nodes(2);
    tree_.nodes[node_.node] = {.threshold = cut.threshold, .feature = cut.feature, .left = left};
    Pending listed{cut.lists_left ? left : left + 1, start, count, node_.depth + 1,
                   totals_of(std::span(rows_).subspan(start, count))};
    node_.totals.remove(listed.totals);
    stack_.push_back({cut.lists_left ? left + 1 : left, cut.lists_left ? start + count : node_.first,
                      node_.count - count, node_.depth + 1, std::move(node_.totals)});
    stack_.push_back(std::move(listed));
  }

  const SortedEntries* table_;
  TreeOptions options_;
  std::size_t classes_;
  Random* random_;
  SplitLimits limits_;
  double weight_scale_ = 1;
  std::vector<Row> rows_;              // Each node's are together.
  std::vector<std::uint32_t> places_;  // Of each row among those.
  std::vector<std::uint32_t> order_;   // Of the features.
  std::vector<std::size_t> drawn_at_;  // For each feature, the number of the last draw that had it.
  std::size_t draws_ = 0;
  std::vector<double> side_;  // The weight of each class that has been moved.
  Buffer<std::uint32_t> found_;
  std::vector<Pending> stack_;
  Pending node_;
  double mean_ = 0;
  double mixture_ = 0;
  Tree tree_;
};

}  // namespace

SortedEntries::SortedEntries(const SparseLines& columns, const Job& job)
    : column_starts(1), row_starts(columns.length + 1) {
  std::vector<std::pair<double, std::uint32_t>> cells;
  for (std::uint32_t j = 0; j < columns.count(); ++j) {
    for (std::size_t i = columns.start(j); i < columns.start(j + 1); ++i) {
      if (!std::isfinite(columns.values[i]))
        fail("a sparse matrix may have no gap or infinite value, and column {} has one at row {}", j + 1,
             columns.places[i] + 1);
      if (columns.values[i] != 0) cells.emplace_back(columns.values[i], columns.places[i]);
    }
    column_starts.push_back(static_cast<std::uint32_t>(cells.size()));
    features.resize(cells.size(), j);
  }
  job.sized_for(cells.size()).for_each(columns.count(), [&](std::size_t j) {
    std::sort(cells.begin() + column_starts[j], cells.begin() + column_starts[j + 1]);
  });
  for (const auto& [value, row] : cells) values.push_back(value), rows.push_back(row), ++row_starts[row + 1];
  std::partial_sum(row_starts.begin(), row_starts.end(), row_starts.begin());
  by_row.resize(cells.size());
  std::vector<std::uint32_t> next = row_starts;
  for (std::uint32_t entry = 0; entry < rows.size(); ++entry) by_row[next[rows[entry]]++] = {entry, features[entry]};
}

Tree grow_tree(const SortedEntries& table, const Labels& labels, std::span<const double> weights,
               const TreeOptions& options, Random& random, const Job& job) {
  if (options.criterion == Criterion::gain_ratio) fail("the gain ratio needs a dense table");
  return SparseGrower(table, labels, weights, options, random).grow(job);
}

}  // namespace tamis
