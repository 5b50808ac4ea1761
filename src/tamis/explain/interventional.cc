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

// Some rows on their way down a tree, with their patterns at each depth.
template <std::size_t Words>
class RowPatterns {
 public:
  RowPatterns(const Forest& forest, const Matrix& x)
      : values_(x.rows, x.width()), slots_(std::bit_ceil(4 * x.rows)), kind_of_(x.rows) {
    for (std::size_t j = 0; j < x.width(); ++j) {
      for (std::size_t row = 0; row < x.rows; ++row) values_(row, j) = forest.value(x, row, j);
    }
  }

  void follow(const Tree& tree, const Edge& edge, std::size_t bit) {
    const std::size_t rows = values_.rows();
    patterns_.resize(std::max(patterns_.size(), (edge.depth + 1) * rows));
    const Node node = tree.nodes[edge.parent];
    const double* values = values_.column(node.feature).data();
    const Pattern<Words>* from = &patterns_[(edge.depth - 1) * rows];
    Pattern<Words>* to = &patterns_[edge.depth * rows];
    const auto pass = [&](const auto& next) {
      for (std::size_t row = 0; row < rows; ++row) {
        to[row] = from[row];
        to[row].words[Words == 1 ? 0 : bit / 64] |= std::uint64_t{next(values[row]) != edge.child} << bit % 64;
      }
    };
    node.splits_levels != 0 ? pass([&](double value) { return tree.next(node, value); })
                            : pass([&](double value) { return node.next(value); });
  }

  // Finds the distinct patterns at a depth.
  void sort_out(std::size_t depth) {
    kinds_.clear();
    counts_.clear();
    const auto shift = static_cast<unsigned>(64 - std::countr_zero(slots_.size()));
    for (std::size_t row = 0; row < kind_of_.size(); ++row) {
      const Pattern<Words>& pattern = patterns_[depth * kind_of_.size() + row];
      std::uint64_t hash = 0;
      for (const std::uint64_t word : pattern.words) hash = (hash ^ word) * kGoldenRatio;
      std::size_t at = hash >> shift;
      while (slots_[at] != 0 && kinds_[slots_[at] - 1] != pattern) at = (at + 1) & (slots_.size() - 1);
      if (slots_[at] == 0) {
        kinds_.push_back(pattern);
        counts_.push_back(0);
        slots_[at] = static_cast<std::uint32_t>(kinds_.size());
      }
      counts_[kind_of_[row] = slots_[at] - 1] += 1;
    }
    std::ranges::fill(slots_, 0);
  }

  const std::vector<Pattern<Words>>& kinds() const { return kinds_; }
  const std::vector<double>& counts() const { return counts_; }
  const std::vector<std::uint32_t>& kind_of() const { return kind_of_; }

 private:
  Dense values_;
  std::vector<Pattern<Words>> patterns_;
  std::vector<std::uint32_t> slots_;
  std::vector<Pattern<Words>> kinds_;
  std::vector<double> counts_;
  std::vector<std::uint32_t> kind_of_;
};

template <std::size_t Words>
class Intervention {
 public:
  Intervention(const Forest& forest, const Matrix& x, const Matrix& background, const Dense& weights,
               std::span<double> out)
      : forest_(&forest),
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
      features_.resize(distinct.back());
      bits.push_back(edge.earlier == 0 ? features_.size() : bits[edge.earlier]);
      if (edge.earlier == 0) features_.push_back(edge.feature);
      distinct.push_back(features_.size());
      rows_.follow(tree, edge, bits.back());
      background_.follow(tree, edge, bits.back());
      if (edge.is_leaf) add_leaf(tree, edge);
      job.check();
    }
  }

 private:
  void add_leaf(const Tree& tree, const Edge& edge) {
    rows_.sort_out(edge.depth);
    background_.sort_out(edge.depth);
    share_out();
    const std::size_t length = features_.size();
    const std::size_t outputs = forest_->outputs();
    for (std::size_t k = 0; k < tree.width(); ++k) {
      const double value = tree.values[edge.child * tree.width() + k] / divisor_;
      for (std::size_t row = 0; value != 0 && row < rows_.kind_of().size(); ++row) {
        const std::size_t kind = rows_.kind_of()[row];
        if (is_reached_[kind] == 0) continue;
        double* out = &out_[row * forest_->features * outputs + tree.first_output + k];
        for (std::size_t bit = 0; bit < length; ++bit)
          out[features_[bit] * outputs] += value * shares_[kind * length + bit];
      }
    }
  }

  // Each kind of row's share of the leaf for each feature.
  void share_out() {
    const std::size_t length = features_.size();
    const auto& others = background_.kinds();
    // For each feature, the kinds of background row that fail it.
    const std::size_t words = (others.size() + 63) / 64;
    failing_.assign(length * words, 0);
    sizes_.clear();
    for (std::size_t other = 0; other < others.size(); ++other) {
      others[other].for_each(
          [&](std::size_t bit) { failing_[bit * words + other / 64] |= std::uint64_t{1} << other % 64; });
      sizes_.push_back(others[other].count());
    }
    shares_.assign(rows_.kinds().size() * length, 0);
    is_reached_.assign(rows_.kinds().size(), 0);
    for (std::size_t kind = 0; kind < rows_.kinds().size(); ++kind) {
      const Pattern<Words>& own = rows_.kinds()[kind];
      const std::size_t n = own.count();
      double* shares = &shares_[kind * length];
      double loss = 0;
      for (std::size_t word = 0; word < words; ++word) {
        std::uint64_t fitting = ~std::uint64_t{0} >> (64 - std::min<std::size_t>(64, others.size() - 64 * word));
        own.for_each([&](std::size_t bit) { fitting &= ~failing_[bit * words + word]; });
        for (; fitting != 0; fitting &= fitting - 1) {
          const std::size_t other = 64 * word + static_cast<std::size_t>(std::countr_zero(fitting));
          const double gain = background_.counts()[other] * (*weights_)(sizes_[other], n);
          others[other].for_each([&](std::size_t bit) { shares[bit] += gain; });
          loss += background_.counts()[other] * (*weights_)(n, sizes_[other]);
          is_reached_[kind] = 1;
        }
      }
      if (loss != 0) own.for_each([&](std::size_t bit) { shares[bit] = -loss; });
    }
  }

  const Forest* forest_;
  RowPatterns<Words> rows_;
  RowPatterns<Words> background_;
  const Dense* weights_;
  std::span<double> out_;
  double divisor_;
  std::vector<std::size_t> features_;  // For each bit.
  std::vector<std::uint64_t> failing_;
  std::vector<std::size_t> sizes_;
  std::vector<double> shares_;
  std::vector<std::uint8_t> is_reached_;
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
