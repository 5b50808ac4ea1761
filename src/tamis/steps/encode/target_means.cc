#include "tamis/steps/encode/target_means.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tamis/base/error.h"

namespace tamis {
namespace {

struct Encoding {
  std::string name;
  CrossFittedValues means;
};

class TargetMeans final : public Rule {
 public:
  TargetMeans(std::shared_ptr<const LevelIndex> index, DriftBaseline usual, std::vector<Encoding> encodings)
      : index_(std::move(index)), usual_(usual), encodings_(std::move(encodings)) {}

  void save(Json& entry) const override {
    usual_.save(entry);
    entry.update({{"method", "target"}, {"levels", index_->levels()}, {"outputs", Json::array()}});
    for (const auto& [name, means] : encodings_)
      entry["outputs"].push_back({{"name", name}, {"prior", means.unseen()}, {"means", means.values()}});
  }

  void serialise_for_training(Archive& archive) override {
    for (Encoding& encoding : encodings_) encoding.means.serialise_for_training(archive);
  }

  bool takes(Kind kind) const override { return kind <= Kind::category; }

  Layout outputs(const Slot& input) const override {
    Layout layout;
    for (const Encoding& encoding : encodings_)
      layout.emplace_back(input.made(encoding.name, Role::measure)).is_cross_fitted = true;
    return layout;
  }

  void apply(const Column& input, const RuleContext& context, std::span<Column> outputs,
             CellCounter& changes) const override {
    const Buffer<std::int32_t> levels = index_->look_up(to_levels(input), changes);
    for (std::size_t i = 0; i < encodings_.size(); ++i)
      outputs[i] = encodings_[i].means.look_up(levels, *context.batch, context.mode);
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    std::vector<Expr> outputs;
    outputs.reserve(encodings_.size());
    for (const Encoding& encoding : encodings_) outputs.push_back(encoding.means.lower(input, index_));
    return outputs;
  }

  void describe(const CellCounter& changes, std::size_t rows, Findings& findings) const override {
    describe_unseen(changes, rows, usual_, findings);
  }

 private:
  std::shared_ptr<const LevelIndex> index_;
  DriftBaseline usual_;
  std::vector<Encoding> encodings_;
};

}  // namespace

std::unique_ptr<Rule> make_target_means(const FoldSums& sums, std::shared_ptr<const LevelIndex> index,
                                        const Options& options, FinishContext& context) {
  const Training& training = context.training();
  const bool by_level = !options.is_number("smoothing") && options.text("smoothing") == "each";
  std::vector<Encoding> encodings;
  for (std::size_t output = 0; output < sums.outputs(); ++output) {
    // Only periods have priors of their own.
    std::array<std::pair<FoldSums::Prior, double>, kNoFold + 1> priors;
    for (std::size_t fold = kNoFold + 1; fold-- > 0;) {
      priors[fold] =
          fold < kNoFold && !training.blocks_are_periods
              ? priors.back()
              : std::pair(sums.prior(output, fold),
                          options.is_number("smoothing") ? options.number("smoothing") : sums.smoothing(output, fold));
    }
    const auto shrunk = [&](std::size_t fold, std::size_t level) {
      const auto [prior, weight] = priors[fold];
      const FoldSums::Sums own = sums.without(fold, level, output);
      return sums.shrunk_mean(
          own, prior,
          by_level ? std::max(0.0, own.squares - own.sum * own.sum / own.count) / own.count / prior.variance : weight);
    };
    // The rarer class gains half a row in each level, so that none is infinite.
    const auto evidence = [&](std::size_t fold, std::size_t level) {
      const FoldSums::Prior prior = priors[fold].first;
      const double share =
          sums.shrunk_mean(sums.without(fold, level, output), prior, 0.5 / std::min(prior.mean, 1 - prior.mean));
      return share > 0 && share < 1 ? std::log(share / prior.mean) - std::log((1 - share) / (1 - prior.mean)) : 0;
    };
    const std::string of_class = training.classes > 2 ? '_' + training.class_names[output] : "";
    if (options.text("method") == "woe") {
      encodings.push_back({of_class.empty() ? context.slot().name : context.make_name("woe" + of_class),
                           {sums.levels(), training, evidence}});
    } else {
      encodings.push_back({context.make_name("mean" + of_class), {sums.levels(), training, shrunk}});
    }
  }
  // A level with one row is not kept. So new rows are unseen as often as training rows are in a level with one or two.
  double kept = 0;
  for (std::size_t level = 0; level < sums.levels(); ++level) {
    const double count = sums.without(kNoFold, level, 0).count;
    kept += count > 2 ? count : 0;
  }
  const DriftBaseline usual(training.rows() - static_cast<std::size_t>(kept), training.rows());
  return std::make_unique<TargetMeans>(std::move(index), usual, std::move(encodings));
}

std::unique_ptr<Rule> load_target_means(const Options& options, JsonReader& entry) {
  const auto index = std::make_shared<LevelIndex>(entry.texts("levels"), gap_words_of(options));
  std::vector<Encoding> encodings;
  for (const Json& json : entry.list("outputs")) {
    JsonReader output(json);
    encodings.push_back({output.text("name"), {output.numbers("means"), output.number("prior")}});
    output.finish();
    if (encodings.back().means.values().size() != index->levels().size()) fail("there must be a mean for each level");
  }
  return std::make_unique<TargetMeans>(index, DriftBaseline(entry), std::move(encodings));
}

}  // namespace tamis
