#include "tamis/steps/encode/target_means.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/random.h"
#include "tamis/base/words.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::size_t kFolds = kCrossFits;

std::size_t fold_of(const Batch& batch, std::size_t row, std::uint64_t seed) {
  return (batch.blocks.empty() ? mix(seed + kFolds, batch.keys[row]) : batch.blocks[row]) % kFolds;
}

struct Encoding {
  std::string name;
  double prior = 0;  // For a level that the recipe does not know.
  std::vector<double> means;
  std::vector<double> means_without_fold;  // Not saved: only training rows use them.
};

class TargetMeans final : public Rule {
 public:
  TargetMeans(LevelIndex index, DriftBaseline usual, std::vector<Encoding> encodings, std::uint64_t seed)
      : index_(std::move(index)), usual_(usual), encodings_(std::move(encodings)), seed_(seed) {}

  void save(Json& entry) const override {
    usual_.save(entry);
    entry.update({{"method", "target"}, {"levels", index_.levels()}, {"outputs", Json::array()}});
    for (const Encoding& encoding : encodings_) {
      entry["outputs"].push_back({{"name", encoding.name}, {"prior", encoding.prior}, {"means", encoding.means}});
    }
  }

  void serialise_for_training(Archive& archive) override {
    archive(seed_);
    for (Encoding& encoding : encodings_) {
      archive(encoding.means_without_fold);
      if (encoding.means_without_fold.size() != kFolds * encoding.means.size())
        fail("the cross-fitted means are not those of this recipe");
    }
  }

  bool takes(Kind kind) const override { return kind <= Kind::category; }

  Layout outputs(const Slot& input) const override {
    Layout layout;
    for (const Encoding& encoding : encodings_) layout.push_back(input.made(encoding.name, Role::measure));
    return layout;
  }

  void apply(const Column& input, const Context& context, std::span<Column> outputs,
             CellCounter& changes) const override {
    const Batch& batch = *context.batch;
    const Buffer<std::int32_t> levels = index_.look_up(to_levels(input), changes);
    for (std::size_t i = 0; i < encodings_.size(); ++i) {
      const Encoding& encoding = encodings_[i];
      const bool cross_fitted = !batch.keys.empty() && !encoding.means_without_fold.empty();
      outputs[i] = Reals::generate(levels.size(), [&](std::size_t row) {
        if (levels[row] == LevelIndex::kUnseen) return encoding.prior;
        const auto level = static_cast<std::size_t>(levels[row]);
        return cross_fitted ? encoding.means_without_fold[level * kFolds + fold_of(batch, row, seed_)]
                            : encoding.means[level];
      });
    }
  }

  void describe(const CellCounter& changes, std::size_t rows, Findings& findings) const override {
    describe_unseen(changes, rows, usual_, findings);
  }

 private:
  LevelIndex index_;
  DriftBaseline usual_;
  std::vector<Encoding> encodings_;
  std::uint64_t seed_;
};

}  // namespace

TargetSums::TargetSums(const Training& training, std::size_t levels, const Moments& target)
    : levels_(levels), classes_(training.classes), seed_(training.seed) {
  if (classes_ == 0) {
    centre_ = target.mean();
    spread_ = target.deviation() > 0 ? target.deviation() : 1;
    priors_ = {0};
  }
  for (std::size_t k = classes_ == 2 ? 1 : 0; k < classes_; ++k) {
    priors_.push_back(static_cast<double>(training.counts[k]) / static_cast<double>(training.rows()));
  }
}

void TargetSums::update(std::span<const std::int32_t> levels, const Batch& batch) {
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (levels[row] >= 0)
      waiting_.push_back(
          {static_cast<std::size_t>(levels[row]) * kFolds + fold_of(batch, row, seed_), batch.target[row]});
  }
}

void TargetSums::settle() {
  cells_.resize(levels_ * kFolds * cell_width());
  for (const auto [place, target] : std::exchange(waiting_, {})) {
    double* cell = &cells_[place * cell_width()];
    cell[0] += 1;
    if (classes_ > 2) {
      cell[1 + static_cast<std::size_t>(target)] += 1;
    } else {
      const double value = target / spread_ - centre_ / spread_;
      cell[1] += value;
      cell[2] += value * value;
    }
  }
}

void TargetSums::merge(const TargetSums& later) {
  waiting_.insert(waiting_.end(), later.waiting_.begin(), later.waiting_.end());
  settle();
  for (std::size_t i = 0; i < later.cells_.size(); ++i) cells_[i] += later.cells_[i];
}

// The weight of the overall mean, in rows: the variance within levels over that between them, from a one-way analysis
// of variance.
double TargetSums::smoothing(std::size_t output) const {
  const double prior = priors_[output];
  const std::size_t width = cell_width();
  double rows = 0;
  double excess = 0;
  for (std::size_t first = 0; first < cells_.size(); first += kFolds * width) {
    double count = 0;
    double sum = 0;
    for (std::size_t fold = 0; fold < kFolds; ++fold) {
      count += cells_[first + fold * width];
      sum += cells_[first + fold * width + 1 + output];
    }
    if (count == 0) continue;
    rows += count - 1;
    excess += (sum - count * prior) * (sum - count * prior) / count - variance(output);
  }
  const double between = excess / std::max(rows, 1.0);
  return between > 0 ? std::clamp((variance(output) - between) / between, 0.5, 100.0) : 100;
}

std::unique_ptr<Rule> TargetSums::finish(LevelIndex index, FinishContext& context, const Training& training,
                                         const Options& options) const {
  const std::size_t width = cell_width();
  std::vector<Encoding> encodings;
  for (std::size_t output = 0; output < outputs(); ++output) {
    const bool by_level = !options.is_number("smoothing") && options.text("smoothing") == "each";
    const double common_weight = options.is_number("smoothing") ? options.number("smoothing") : smoothing(output);
    const auto shrunk = [&](std::size_t level, std::size_t left_out) {
      double count = 0;
      double sum = 0;
      double squares = 0;
      for (std::size_t fold = 0; fold < kFolds; ++fold) {
        if (fold == left_out) continue;
        count += cells_[(level * kFolds + fold) * width];
        sum += cells_[(level * kFolds + fold) * width + 1 + output];
        squares += cells_[(level * kFolds + fold) * width + (classes_ == 0 ? 2 : 1 + output)];
      }
      if (count == 0 || variance(output) == 0) return centre_ + spread_ * priors_[output];
      const double weight =
          by_level ? std::max(0.0, squares - sum * sum / count) / count / variance(output) : common_weight;
      return centre_ + spread_ * ((sum + weight * priors_[output]) / (count + weight));
    };
    Encoding& encoding = encodings.emplace_back();
    encoding.name = context.make_name(classes_ > 2 ? "mean_" + training.class_names[output] : "mean");
    encoding.prior = centre_ + spread_ * priors_[output];
    for (std::size_t level = 0; level < index.levels().size(); ++level) {
      encoding.means.push_back(shrunk(level, kFolds));
      for (std::size_t fold = 0; fold < kFolds; ++fold) encoding.means_without_fold.push_back(shrunk(level, fold));
    }
  }
  // A level with one row is not kept. So new rows are unseen as often as training rows are in a level with one or two.
  double kept = 0;
  for (std::size_t level = 0; level < index.levels().size(); ++level) {
    double count = 0;
    for (std::size_t fold = 0; fold < kFolds; ++fold) count += cells_[(level * kFolds + fold) * width];
    kept += count > 2 ? count : 0;
  }
  const DriftBaseline usual(training.rows() - static_cast<std::size_t>(kept), training.rows());
  return std::make_unique<TargetMeans>(std::move(index), usual, std::move(encodings), seed_);
}

std::unique_ptr<Rule> load_target_means(const Options& options, JsonReader& entry) {
  LevelIndex index(entry.texts("levels"), gap_words_of(options));
  std::vector<Encoding> encodings;
  for (const Json& json : entry.list("outputs")) {
    JsonReader output(json);
    encodings.push_back({output.text("name"), output.number("prior"), output.numbers("means")});
    output.finish();
    if (encodings.back().means.size() != index.levels().size()) fail("there must be a mean for each level");
  }
  return std::make_unique<TargetMeans>(std::move(index), DriftBaseline(entry), std::move(encodings), 0);
}

}  // namespace tamis
