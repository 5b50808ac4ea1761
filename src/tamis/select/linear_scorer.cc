// With A the training rows' cross-products and B the held-out rows', a set's coefficients and its held-out error follow
// from small matrices, which one update carries from step to step.
#include <cmath>
#include <numeric>

#include "tamis/linalg/dense.h"
#include "tamis/linalg/products.h"
#include "tamis/select/search.h"

namespace tamis {
namespace {

constexpr double kTinyPivot = 1e-10;  // Of a column's own squares: it then lies in the span of the others.

void add_times(std::span<double> to, double factor, const double* from) {
  add_combination(std::array{from}, std::array{factor}, to);
}

// Gauss–Jordan's sweep of one pivot. Sweeping all of a block leaves minus its inverse there, and the coefficients
// beside it.
void sweep(Dense& matrix, std::size_t k, double pivot) {
  const std::vector<double> column(matrix.column(k).begin(), matrix.column(k).end());
  for (std::size_t j = 0; j < matrix.width(); ++j) {
    if (j == k || column[j] == 0) continue;
    add_times(matrix.column(j), -column[j] / pivot, column.data());
    matrix(k, j) = matrix(j, k) = column[j] / pivot;
  }
  matrix(k, k) = -1 / pivot;
}

// Every column, and every target, is what is left of it after the chosen ones.
class ForwardFold {
 public:
  ForwardFold(SplitData data, std::size_t features, bool has_products, double penalty)
      : data_(std::move(data)), features_(features), has_products_(has_products) {
    for (std::size_t j = 0; j < features; ++j) {
      if (has_products) data_.training(j, j) += penalty;
      floors_.push_back(kTinyPivot * product(data_.training, j, j));
    }
  }

  const SplitData& data() const { return data_; }

  double error_with(std::span<const std::size_t> columns) const {
    std::vector<std::size_t> all(columns.begin(), columns.end());
    for (std::size_t target = features_; target < data_.training.width(); ++target) all.push_back(target);
    Dense own(all.size(), all.size());
    Dense held = own;
    for (std::size_t j = 0; j < all.size(); ++j) {
      for (std::size_t i = 0; i <= j; ++i) {
        own(i, j) = own(j, i) = product(data_.training, all[i], all[j]);
        held(i, j) = held(j, i) = product(data_.held_out, all[i], all[j]);
      }
    }
    for (std::size_t k = 0; k < columns.size(); ++k) {
      if (own(k, k) > floors_[columns[k]]) eliminate(own, held, k);
    }
    double error = 0;
    for (std::size_t k = columns.size(); k < all.size(); ++k) error += held(k, k);
    return error;
  }

  void move(std::size_t column) {
    const double pivot = product(data_.training, column, column);
    if (pivot <= floors_[column]) return;
    if (has_products_) {
      eliminate(data_.training, data_.held_out, column);
      return;
    }
    for (std::size_t j = 0; j < data_.training.width(); ++j) {
      const double factor = j == column ? 0 : -product(data_.training, j, column) / pivot;
      for (Dense* part : {&data_.training, &data_.held_out})
        add_times(part->column(j), factor, part->column(column).data());
    }
  }

 private:
  double product(const Dense& part, std::size_t i, std::size_t j) const {
    return has_products_ ? part(i, j) : dot(part.column(i), part.column(j));
  }

  // With u = Aₛ/Aₛₛ and h = Bₛ: A ← A − Aₛₛ·uuᵀ, and B ← B − uhᵀ − huᵀ + hₛ·uuᵀ.
  static void eliminate(Dense& a, Dense& b, std::size_t s) {
    std::vector<double> u(a.column(s).begin(), a.column(s).end());
    const std::vector<double> h(b.column(s).begin(), b.column(s).end());
    const double pivot = u[s];
    for (double& value : u) value /= pivot;
    for (std::size_t j = 0; j < u.size(); ++j) {
      add_times(a.column(j), -pivot * u[j], u.data());
      add_combination(std::array<const double*, 2>{u.data(), h.data()}, std::array{h[s] * u[j] - h[j], -u[j]},
                      b.column(j));
    }
  }

  SplitData data_;  // Products or, for a wide table, the rows themselves.
  std::size_t features_;
  bool has_products_;
  std::vector<double> floors_;
};

// With P the inverse of A over the current set, dropping the columns G moves the coefficients by −P·P_GG⁻¹·β_G.
class BackwardFold {
 public:
  BackwardFold(SplitData data, std::size_t features, bool /*has_products*/, double penalty)
      : data_(std::move(data)), features_(features), place_of_(features) {
    std::iota(place_of_.begin(), place_of_.end(), 0);
    Dense& a = data_.training;
    std::vector<double> sizes;
    for (std::size_t j = 0; j < features; ++j) sizes.push_back(a(j, j) += penalty);
    // A column in the span of the others gets a trace of ridge, so that it can take over when they go.
    for (std::size_t j = 0; j < features; ++j)
      sweep(a, j, sizes[j] == 0 ? 1 : a(j, j) > kTinyPivot * sizes[j] ? a(j, j) : 1e-8 * sizes[j]);
    // The columns are now those of −P, and then (β, −1) for each target: the weights that give its errors.
    for (std::size_t target = features; target < a.width(); ++target) {
      for (std::size_t j = 0; j < a.width(); ++j) a(target, j) = j == target ? -1 : 0;
    }
    weighted_ = product(panel_of(data_.held_out), panel_of(a), Job(1));
    known_ = Dense(1 + a.width() - features, a.width());
    for (std::size_t j = 0; j < a.width(); ++j) find_products(j);
  }

  const SplitData& data() const { return data_; }

  double error_with(std::span<const std::size_t> columns) const {
    std::vector<std::size_t> all;
    all.reserve(columns.size() + weighted_.width() - features_);
    for (const std::size_t column : columns) all.push_back(place_of_[column]);
    for (std::size_t target = features_; target < weighted_.width(); ++target) all.push_back(target);
    // Those columns' entries in the dropped rows, and their products through B.
    Dense entries(columns.size(), all.size());
    Dense held(all.size(), all.size());
    for (std::size_t j = 0; j < all.size(); ++j) {
      for (std::size_t k = 0; k < columns.size(); ++k) entries(k, j) = data_.training(all[k], all[j]);
      // Targets are not compared with each other.
      for (std::size_t i = 0; i <= j; ++i) {
        if (i == j || i < columns.size())
          held(i, j) = held(j, i) = i == j                ? known_(0, all[i])
                                    : all[j] >= features_ ? known_(1 + all[j] - features_, all[i])
                                                          : through_b(all[i], all[j]);
      }
    }
    for (std::size_t k = 0; k < columns.size(); ++k) {
      for (std::size_t j = k + 1; j < all.size(); ++j) {
        if (entries(k, j) == 0) continue;
        const double factor = -entries(k, j) / entries(k, k);
        for (std::size_t i = k + 1; i < columns.size(); ++i) entries(i, j) += factor * entries(i, k);
        for (std::size_t i = k; i < all.size(); ++i) held(i, j) += factor * held(i, k);
        for (std::size_t i = k; i < all.size(); ++i) held(j, i) += factor * held(k, i);
      }
    }
    double error = 0;
    for (std::size_t k = columns.size(); k < all.size(); ++k) error += held(k, k);
    return error;
  }

  // Subtracts enough of the column from each other to leave a zero in its row.
  void move(std::size_t column) {
    Dense& a = data_.training;
    const std::size_t gone = first_++;
    const std::size_t place = place_of_[column];
    for (Dense* part : {&a, &weighted_}) {
      std::ranges::swap_ranges(part->column(gone), part->column(place));
      for (std::size_t j = gone; j < a.width(); ++j) std::swap((*part)(gone, j), (*part)(place, j));
    }
    *std::ranges::find(place_of_, gone) = place;
    place_of_[column] = gone;
    // The targets come first, since each column's products need them.
    for (std::size_t j = a.width(); j-- > first_;) {
      const double factor = -a(gone, j) / a(gone, gone);
      for (Dense* part : {&a, &weighted_}) add_times(part->column(j).subspan(first_), factor, &(*part)(first_, gone));
      find_products(j);
    }
  }

 private:
  double through_b(std::size_t i, std::size_t j) const {
    return dot(data_.training.column(i).subspan(first_), weighted_.column(j).subspan(first_));
  }

  void find_products(std::size_t j) {
    known_(0, j) = through_b(j, j);
    for (std::size_t k = 1; j < features_ && k < known_.rows(); ++k) known_(k, j) = through_b(j, features_ + k - 1);
  }

  SplitData data_;
  std::size_t features_;
  Dense weighted_;  // B times those columns.
  Dense known_;     // Each column's product through B with itself, and then with each target.
  // Dropped columns move to the front, rows and all, so that each step works on less.
  std::size_t first_ = 0;
  std::vector<std::size_t> place_of_;
};

template <class Fold>
class LinearSubsetScorer final : public SubsetScorer {
 public:
  LinearSubsetScorer(const Design& design, std::vector<std::vector<std::size_t>> members, std::span<const Split> splits,
                     const LinearScoring& options, const Job& job)
      : members_(std::move(members)),
        metric_(options.metric),
        job_(job.sized_for(design.is_tall() ? design.width() * design.width() : design.width() * design.rows())),
        folds_(splits.size()) {
    const auto products = design.is_tall() ? std::make_optional<FoldProducts>(design, splits, job) : std::nullopt;
    job_.for_each(splits.size(), [&](std::size_t i) {
      folds_[i].emplace(products ? products->of_split(i) : split_rows(design, splits[i]), design.features(),
                        design.is_tall(), options.penalty);
    });
    std::erase_if(folds_, [&](const auto& fold) { return metric_ == Metric::r2 && fold->data().variation == 0; });
  }

  double score_of_all() override { return score_with({}); }

  std::vector<double> scores_with(std::span<const std::size_t> groups) override {
    std::vector<double> scores(groups.size());
    job_.for_each(groups.size(), [&](std::size_t i) { scores[i] = score_with(members_[groups[i]]); });
    return scores;
  }

  void move(std::size_t group) override {
    job_.for_each(folds_.size(), [&](std::size_t i) {
      for (const std::size_t column : members_[group]) folds_[i]->move(column);
    });
  }

 private:
  double score_with(std::span<const std::size_t> columns) const {
    double sum = 0;
    for (const std::optional<Fold>& fold : folds_) {
      const double error = std::max(0.0, fold->error_with(columns));
      sum += metric_ == Metric::r2 ? 1 - error / fold->data().variation : -error / fold->data().held_out_rows;
    }
    return sum / static_cast<double>(folds_.size());
  }

  std::vector<std::vector<std::size_t>> members_;
  Metric metric_;
  Job job_;
  std::vector<std::optional<Fold>> folds_;
};

}  // namespace

std::unique_ptr<SubsetScorer> make_linear_scorer(const Design& design, std::vector<std::vector<std::size_t>> members,
                                                 std::span<const Split> splits, const LinearScoring& options,
                                                 const Job& job) {
  check_splits(splits, design.rows());
  const bool is_forward = options.direction == Direction::forward;
  const auto is_short = [&](const Split& split) { return split.training.size() <= design.features(); };
  if (is_forward ? !design.is_tall() && options.penalty > 0
                 : !design.is_tall() || (options.penalty == 0 && std::ranges::any_of(splits, is_short)))
    return nullptr;
  if (is_forward)
    return std::make_unique<LinearSubsetScorer<ForwardFold>>(design, std::move(members), splits, options, job);
  return std::make_unique<LinearSubsetScorer<BackwardFold>>(design, std::move(members), splits, options, job);
}

}  // namespace tamis
