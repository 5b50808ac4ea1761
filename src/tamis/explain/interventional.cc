// For a row, a background row and a leaf of value v: if both fail some feature on the path, the leaf adds nothing.
// Otherwise let the background row fail a of them, and the row n. Each of the a gets v·(a − 1)!·n!/(a + n)!, and each
// of the n gets −v·a!·(n − 1)!/(a + n)!. Rows that fail the same features are worked out once.
#include <algorithm>
#include <array>
#include <bit>

#include "tamis/base/error.h"
#include "tamis/explain/coalitions.h"
#include "tamis/explain/edges.h"
#include "tamis/explain/shap.h"

namespace tamis {
namespace {

constexpr std::size_t kMostWords = Coalitions::kMostFeatures / 64;

// A bit for each different feature on the path, which is set if a row fails it.
template <std::size_t Words>
struct Pattern {
  std::array<std::uint64_t, Words> words{};

  bool operator==(const Pattern&) const = default;

  std::size_t count() const {
    std::size_t bits = 0;
    for (const std::uint64_t word : words) bits += static_cast<std::size_t>(std::popcount(word));
    return bits;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t i = 0; i < Words; ++i) {
      for (std::uint64_t word = words[i]; word != 0; word &= word - 1)
        visit(64 * i + static_cast<std::size_t>(std::countr_zero(word)));
    }
  }
};

// Some rows on their way down a tree. At each depth, those with the same pattern are of one kind.
template <std::size_t Words>
class RowPatterns {
 public:
  struct Level {
    std::vector<Pattern<Words>> kinds;
    std::vector<std::uint32_t> kind_of;
  };

  RowPatterns(const Forest& forest, const Matrix& x)
      : values_(x.rows, x.width()), levels_{{{Pattern<Words>()}, std::vector<std::uint32_t>(x.rows)}} {
    for (std::size_t j = 0; j < x.width(); ++j) {
      for (std::size_t row = 0; row < x.rows; ++row) values_(row, j) = forest.value(x, row, j);
    }
  }

  const Level& at(std::size_t depth) const { return levels_[depth]; }

  void follow(const Tree& tree, const Edge& edge, std::size_t bit) {
    levels_.resize(std::max<std::size_t>(levels_.size(), edge.depth + 1));
    const Level& from = levels_[edge.depth - 1];
    Level& to = levels_[edge.depth];
    to.kinds.clear();
    to.kind_of.resize(values_.rows());
    // A row's kind follows from its kind before, and from whether it fails here.
    successors_.assign(2 * from.kinds.size(), kUnknown);
    if (edge.earlier != 0) slots_.assign(std::bit_ceil(2 * successors_.size()), kUnknown);
    const Node node = tree.nodes[edge.parent];
    const auto pass = [&, values = values_.column(node.feature), is_left = edge.child == node.left,
                       before = from.kind_of.data(), after = to.kind_of.data(),
                       successors = successors_.data()](const auto& goes_right) {
      for (std::size_t row = 0; row < values.size(); ++row) {
        const std::size_t key =
            2 * std::size_t{before[row]} + static_cast<std::size_t>(goes_right(values[row]) == is_left);
        if (successors[key] == kUnknown) [[unlikely]] {
          Pattern<Words> pattern = from.kinds[key / 2];
          pattern.words[bit / 64] |= std::uint64_t{key % 2} << bit % 64;
          successors[key] = kind_for(pattern, edge.earlier != 0, to.kinds);
        }
        after[row] = successors[key];
      }
    };
    // With one comparison, the loop has no branch that depends on the value.
    node.splits_levels != 0   ? pass([&](double value) { return tree.next(node, value) != node.left; })
    : node.gaps_go_right != 0 ? pass([node](double value) { return !(value <= node.threshold); })
                              : pass([node](double value) { return value > node.threshold; });
  }

 private:
  static constexpr std::uint32_t kUnknown = ~std::uint32_t{0};

  // Only a feature that is tested again can bring two kinds together.
  std::uint32_t kind_for(const Pattern<Words>& pattern, bool may_be_known, std::vector<Pattern<Words>>& kinds) {
    if (may_be_known) {
      std::uint64_t hash = 0;
      for (const std::uint64_t word : pattern.words) hash = (hash ^ word) * kGoldenRatio;
      std::size_t at = hash >> static_cast<unsigned>(64 - std::countr_zero(slots_.size()));
      for (; slots_[at] != kUnknown; at = (at + 1) & (slots_.size() - 1)) {
        if (kinds[slots_[at]] == pattern) return slots_[at];
      }
      slots_[at] = static_cast<std::uint32_t>(kinds.size());
    }
    kinds.push_back(pattern);
    return static_cast<std::uint32_t>(kinds.size() - 1);
  }

  Dense values_;
  std::vector<Level> levels_;
  std::vector<std::uint32_t> successors_;
  std::vector<std::uint32_t> slots_;
};

// Each row sums its shares by their places on the path. A sum goes to its feature only when the path leaves that.
template <std::size_t Words>
class Intervention {
 public:
  Intervention(const Forest& forest, const Matrix& x, const Matrix& background, const Dense& weights,
               std::span<double> out)
      : forest_(&forest),
        count_(x.rows),
        rows_(forest, x),
        background_(forest, background),
        weights_(&weights),
        out_(out),
        divisor_(forest.divisor * static_cast<double>(background.rows)) {}

  void add(const Tree& tree, std::span<const Edge> edges, const Job& job) {
    std::vector<std::size_t> bits(1);
    std::vector<std::size_t> distinct(1);
    for (const Edge& edge : edges) {
      bits.resize(edge.depth);
      distinct.resize(edge.depth);
      keep_features(tree, distinct.back());
      bits.push_back(edge.earlier == 0 ? features_.size() : bits[edge.earlier]);
      if (edge.earlier == 0) features_.push_back(edge.feature);
      distinct.push_back(features_.size());
      rows_.follow(tree, edge, bits.back());
      background_.follow(tree, edge, bits.back());
      if (edge.is_leaf) add_leaf(tree, edge);
      job.check();
    }
    keep_features(tree, 0);
  }

 private:
  // Of so many places, for one output.
  using Sums = std::array<double, 4>;
  static constexpr std::size_t kPlaces = Sums().size();

  std::span<Sums> sums_for(std::size_t group, std::size_t k, const Tree& tree) {
    const std::size_t first = (group * tree.width() + k) * count_;
    sums_.resize(std::max(sums_.size(), first + count_));
    return std::span(sums_).subspan(first, count_);
  }

  void keep_features(const Tree& tree, std::size_t kept) {
    const std::size_t outputs = forest_->outputs();
    for (; features_.size() > kept; features_.pop_back()) {
      const std::size_t bit = features_.size() - 1;
      for (std::size_t k = 0; k < tree.width(); ++k) {
        std::size_t at = features_.back() * outputs + tree.first_output + k;
        for (Sums& sums : sums_for(bit / kPlaces, k, tree))
          out_[std::exchange(at, at + forest_->features * outputs)] += std::exchange(sums[bit % kPlaces], 0);
      }
    }
  }

  void add_leaf(const Tree& tree, const Edge& edge) {
    const auto& [kinds, kind_of] = rows_.at(edge.depth);
    const std::size_t groups = (features_.size() + kPlaces - 1) / kPlaces;
    share_out(kinds, background_.at(edge.depth), groups * kPlaces);
    for (std::size_t k = 0; k < tree.width(); ++k) {
      const double value = tree.values[edge.child * tree.width() + k] / divisor_;
      for (std::size_t group = 0; value != 0 && group < groups; ++group) {
        const double* first = &shares_[group * kPlaces];
        for (const std::uint32_t* kind = kind_of.data(); Sums& sums : sums_for(group, k, tree)) {
          Sums shares;
          std::copy_n(first + *kind++ * groups * kPlaces, kPlaces, shares.begin());
          for (std::size_t place = 0; place < kPlaces; ++place) sums[place] += value * shares[place];
        }
      }
    }
  }

  // Each kind of row's share of the leaf for each feature.
  void share_out(std::span<const Pattern<Words>> kinds, const RowPatterns<Words>::Level& background,
                 std::size_t length) {
    const auto& others = background.kinds;
    counts_.assign(others.size(), 0);
    for (const std::uint32_t other : background.kind_of) ++counts_[other];
    // For each feature, the kinds of background row that fail it.
    const std::size_t words = (others.size() + 63) / 64;
    failing_.assign(length * words, 0);
    sizes_.clear();
    for (std::size_t other = 0; other < others.size(); ++other) {
      others[other].for_each(
          [&](std::size_t bit) { failing_[bit * words + other / 64] |= std::uint64_t{1} << other % 64; });
      sizes_.push_back(others[other].count());
    }
    shares_.assign(kinds.size() * length, 0);
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      const Pattern<Words>& own = kinds[kind];
      const std::size_t n = own.count();
      double* shares = &shares_[kind * length];
      double loss = 0;
      for (std::size_t word = 0; word < words; ++word) {
        std::uint64_t fitting = ~std::uint64_t{0} >> (64 - std::min<std::size_t>(64, others.size() - 64 * word));
        own.for_each([&](std::size_t bit) { fitting &= ~failing_[bit * words + word]; });
        for (; fitting != 0; fitting &= fitting - 1) {
          const std::size_t other = 64 * word + static_cast<std::size_t>(std::countr_zero(fitting));
          const double gain = counts_[other] * (*weights_)(sizes_[other], n);
          others[other].for_each([&](std::size_t bit) { shares[bit] += gain; });
          loss += counts_[other] * (*weights_)(n, sizes_[other]);
        }
      }
      if (loss != 0) own.for_each([&](std::size_t bit) { shares[bit] = -loss; });
    }
  }

  const Forest* forest_;
  std::size_t count_;  // Of the rows.
  RowPatterns<Words> rows_;
  RowPatterns<Words> background_;
  const Dense* weights_;
  std::span<double> out_;
  double divisor_;
  std::vector<std::size_t> features_;  // For each bit.
  std::vector<std::uint64_t> failing_;
  std::vector<std::size_t> sizes_;
  std::vector<double> shares_;
  std::vector<std::uint32_t> counts_;  // Of the background's kinds.
  std::vector<Sums> sums_;
};

}  // namespace

void interventional_shap(const Forest& forest, const Matrix& x, const Matrix& background, std::span<double> out,
                         const Job& job) {
  const Coalitions coalitions(forest, x, background, out, job);
  const std::size_t per_row = x.width() * forest.outputs();
  const std::size_t block = std::clamp<std::size_t>((x.rows + 3) / 4, 64, 4096);
  job.for_each((x.rows + block - 1) / block, [&](std::size_t index) {
    const Matrix part = x.slice(index * block, std::min(block, x.rows - index * block));
    const auto run = [&]<std::size_t Words>() {
      Intervention<Words> intervention(forest, part, background, coalitions.weights,
                                       out.subspan(index * block * per_row));
      for (std::size_t i = 0; i < forest.trees.size(); ++i) intervention.add(forest.trees[i], coalitions.edges[i], job);
    };
    coalitions.most <= 64 ? run.operator()<1>() : run.operator()<kMostWords>();
  });
}

}  // namespace tamis
