// Merges correlated numbers: into principal components, or into the mean of each cluster.
#include <cmath>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/linalg/dense.h"
#include "tamis/stats/moments.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/transform/components.h"
#include "tamis/steps/transform/projection.h"

namespace tamis {
namespace {

// Complete linkage: the closest two clusters join while every pair of their columns has |r| of at least `threshold`.
std::vector<std::vector<std::size_t>> clusters_of(const Dense& products, double threshold) {
  const auto closeness = [&](std::size_t i, std::size_t j) {
    return products(i, j) == 0 ? 0 : std::abs(products(i, j)) / std::sqrt(products(i, i)) / std::sqrt(products(j, j));
  };
  // Two clusters are as close as their furthest pair, so they join when the last of their pairs is met.
  std::vector<std::tuple<double, std::size_t, std::size_t>> pairs;
  std::vector<std::vector<std::size_t>> clusters(products.width());
  std::vector<std::size_t> cluster_of(products.width());
  for (std::size_t j = 0; j < products.width(); ++j) {
    clusters[cluster_of[j] = j] = {j};
    for (std::size_t i = 0; i < j; ++i) {
      if (closeness(i, j) >= threshold - 1e-12) pairs.emplace_back(-closeness(i, j), i, j);
    }
  }
  std::ranges::sort(pairs);
  std::vector<std::map<std::size_t, std::size_t>> met(products.width());
  for (const auto& [distance, i, j] : pairs) {
    const std::size_t a = std::min(cluster_of[i], cluster_of[j]);
    const std::size_t b = std::max(cluster_of[i], cluster_of[j]);
    met[b][a] = ++met[a][b];
    if (met[a][b] < clusters[a].size() * clusters[b].size()) continue;
    for (const auto& [other, count] : std::exchange(met[b], {})) {
      met[other].erase(b);
      if (other != a) met[other][a] = met[a][other] += count;
    }
    for (const std::size_t column : std::exchange(clusters[b], {})) clusters[cluster_of[column] = a].push_back(column);
    std::ranges::sort(clusters[a]);
  }
  std::erase_if(clusters, [](const auto& cluster) { return cluster.size() < 2; });
  return clusters;
}

std::vector<std::size_t> columns_to_merge(const Setup& setup) {
  std::vector<std::size_t> positions = chosen_columns(setup, [](const Options&, const Slot& slot) {
    return slot.kind != Kind::number ? Suits::no : slot.is_mostly_zero() ? Suits::if_named : Suits::yes;
  });
  std::erase_if(positions, [&](std::size_t j) { return setup.training.keep.contains(setup.input[j].feature); });
  return positions;
}

// The first pass finds each column's moments. The second sums the products of the columns or, if there are fewer rows
// than columns, keeps the rows.
class MergeLearner final : public Learner {
 public:
  explicit MergeLearner(const Setup& setup)
      : setup_(&setup),
        positions_(columns_to_merge(setup)),
        keeps_rows_(is_pca() && setup.training.rows() < width()),
        moments_(width()) {
    check_side(keeps_rows_ ? setup.training.rows() : width(), width(), setup.options);
  }

  std::unique_ptr<Learner> clone() const override { return std::make_unique<MergeLearner>(*this); }
  bool wants_rows() const override { return width() > 0; }
  void serialise(Archive& archive) override { archive(has_moments_, moments_, sums_); }

  void update(const Batch& batch) override {
    const auto column = [&](std::size_t i) { return to_reals(batch.columns[positions_[i]]); };
    if (!has_moments_) {
      setup_->job.sized_for(batch.rows * width() / 32).for_each(width(), [&](std::size_t i) {
        moments_[i].update(column(i));
      });
      return;
    }
    const double unit = common_unit();
    const std::size_t rows = setup_->training.rows();
    std::vector<Reals> columns(width());
    for (std::size_t i = 0; i < width(); ++i) columns[i] = column(i);
    const auto fill = [&](std::size_t first, Panel block) {
      for (std::size_t i = 0; i < width(); ++i) {
        double* out = block.column(i).data();
        standardise(std::span(columns[i]).subspan(first, block.rows), moments_[i].mean(), spread(i) * unit, out);
        if (moments_[i].count() < rows) fill_gaps(block.column(i), 0, out);
      }
    };
    Dense standard(keeps_rows_ ? batch.rows : 0, width());
    if (keeps_rows_) fill(0, panel_of(standard));
    add(std::move(
        (keeps_rows_ ? transposed(standard.view()) : gram({batch.rows, width(), fill}, setup_->job)).values()));
  }

  void merge(const Learner& later) override {
    const auto& other = dynamic_cast<const MergeLearner&>(later);
    for (std::size_t i = 0; !has_moments_ && i < width(); ++i) moments_[i].merge(other.moments_[i]);
    add(other.sums_);
  }

  std::unique_ptr<Step> finish(Findings& findings) override {
    if (width() == 0) return make_projection({}, {});
    if (!std::exchange(has_moments_, true)) return nullptr;
    Dense sums(width(), std::move(sums_));
    FinishContext context(*setup_, findings);
    std::vector<ProjectionOutput> outputs =
        is_pca() ? components(std::move(sums), context) : cluster_means(sums, context);
    // Only the columns that go into an output are replaced.
    std::vector<ProjectionInput> inputs;
    std::vector<std::optional<std::size_t>> places(width());
    for (ProjectionOutput& output : outputs) {
      for (std::size_t& i : output.inputs) {
        if (!places[i]) {
          places[i] = inputs.size();
          inputs.push_back({slot(i).name, is_pca() || standardises_ ? moments_[i].mean() : 0, spread(i)});
          context.turn_to(slot(i));
          context.note(Topic::merged, moments_[i].count(),
                       "merged into " + (is_pca() ? counted(outputs.size(), "principal component") : output.name));
        }
        i = *places[i];
      }
    }
    return make_projection(std::move(inputs), std::move(outputs));
  }

 private:
  bool is_pca() const { return setup_->options.text("method") == "pca"; }
  std::size_t width() const { return positions_.size(); }
  const Slot& slot(std::size_t i) const { return setup_->input[positions_[i]]; }
  double spread(std::size_t i) const {
    return standardises_ && moments_[i].deviation() > 0 ? moments_[i].deviation() : 1;
  }

  // A power of two that keeps the products of raw values from overflowing or vanishing.
  double common_unit() const {
    return standardises_ ? 1 : 1 / unit_scale(std::ranges::max(moments_, {}, &Moments::deviation).deviation());
  }

  void add(std::vector<double> more) {
    if (sums_.empty()) {
      sums_ = std::move(more);
    } else if (keeps_rows_) {
      sums_.insert(sums_.end(), more.begin(), more.end());
    } else {
      std::ranges::transform(sums_, more, sums_.begin(), std::plus());
    }
  }

  std::vector<ProjectionOutput> components(Dense sums, FinishContext& context) const {
    const Components found = components_of(std::move(sums), keeps_rows_, setup_->training.rows(), common_unit(),
                                           setup_->options, setup_->job);
    std::vector<ProjectionOutput> outputs;
    for (std::size_t k = 0; k < found.shares.size(); ++k) {
      const std::span<const double> weights = found.weights.column(k);
      outputs.push_back({context.claim_name(fmt::format("pca{}", k)),
                         std::vector<std::size_t>(width()),
                         {weights.begin(), weights.end()},
                         found.deviations[k],
                         found.shares[k]});
      std::iota(outputs.back().inputs.begin(), outputs.back().inputs.end(), 0);
    }
    return outputs;
  }

  std::vector<ProjectionOutput> cluster_means(const Dense& products, FinishContext& context) const {
    std::vector<ProjectionOutput> outputs;
    for (const std::vector<std::size_t>& cluster : clusters_of(products, setup_->options.number("threshold"))) {
      context.turn_to(slot(cluster[0]));
      ProjectionOutput& output = outputs.emplace_back(context.make_name("cluster"), cluster);
      for (const std::size_t i : cluster)
        output.weights.push_back(std::copysign(1 / static_cast<double>(cluster.size()), products(cluster[0], i)));
    }
    return outputs;
  }

  const Setup* setup_;
  std::vector<std::size_t> positions_;
  bool keeps_rows_;
  bool standardises_ = setup_->options.flag("standardise");
  bool has_moments_ = false;
  std::vector<Moments> moments_;
  std::vector<double> sums_;
};

void check_merge(const Options& options) {
  const double wanted = options.number("components");
  if (wanted > 1 && wanted != std::floor(wanted))
    fail("components must be a whole number, or a share above 0 and below 1");
}

}  // namespace

StepType merge_step() {
  return {
      .name = "merge",
      .summary = "Merges correlated numbers.",
      .options =
          {
              {"method",
               "pca",
               "Principal components, or the mean of each cluster of correlated columns.",
               {"pca", "cluster"}},
              {"standardise", true, "Take z-scores first, so that units do not matter."},
              {.name = "components",
               .default_value = 0.95,
               .help = "How many to keep; below 1, the share of the variance to exceed; 0 for all.",
               .methods = {"pca"},
               .min = 0},
              {.name = "whiten",
               .default_value = false,
               .help = "Give each component a variance of 1.",
               .methods = {"pca"}},
              {.name = "threshold",
               .default_value = 0.9,
               .help = "The least |r| between any two columns of a cluster.",
               .methods = {"cluster"},
               .min = 0.01,
               .max = 1},
          },
      .learn = [](const Setup& setup) -> std::unique_ptr<Learner> { return std::make_unique<MergeLearner>(setup); },
      .load = load_projection,
      .check = check_merge,
  };
}

}  // namespace tamis
