// Turns categories into numbers.
#include <array>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/footprint.h"
#include "tamis/steps/encode/categorical.h"
#include "tamis/steps/encode/level_counts.h"
#include "tamis/steps/encode/ngram_target.h"
#include "tamis/steps/encode/one_hot.h"
#include "tamis/steps/encode/ordinal.h"
#include "tamis/steps/encode/target_means.h"
#include "tamis/steps/encode/token_indicators.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

// The first pass counts the levels. Target means take a second.
class EncodeState {
 public:
  static Suits suits(const Options& /*options*/, const Slot& slot) {
    return slot.kind == Kind::number ? Suits::if_named : suits_if(slot.kind == Kind::category);
  }

  EncodeState(const Setup& setup, const Slot& /*slot*/) : setup_(&setup) {}

  bool wants_rows() const { return phase_ != Phase::done; }

  void update(const Column& column, const Batch& batch) {
    const Levels cells = to_levels(column);
    if (phase_ == Phase::summing) {
      CellCounter unseen;
      sums_.update(index_->look_up(cells, unseen), batch);
      return;
    }
    tally_.update(cells);
    if (phase_ == Phase::counting) target_.update(batch.target);
  }

  void merge(const EncodeState& later) {
    if (phase_ == Phase::summing) {
      sums_.merge(later.sums_);
      return;
    }
    tally_.merge(later.tally_);
    if (phase_ == Phase::counting) target_.merge(later.target_);
  }

  void end_pass() {
    if (phase_ == Phase::summing) sums_.settle();
    phase_ = phase_ == Phase::summing ? Phase::done
             : !tally_.end_pass()     ? Phase::recounting
             : wants_means()          ? Phase::summing
                                      : Phase::done;
    if (phase_ != Phase::summing) return;
    // A level with one row would put that row's target in the recipe, and tells a model nothing.
    std::vector<std::string> levels;
    for (const auto& [level, count] : counts()) {
      if (count > 1 && may_be_saved(level, setup_->options)) levels.push_back(level);
    }
    sort_levels(levels);
    level_count_ = tally_.others() > 0 ? kMostTalliedLevels + 1 : counts().size();
    tally_ = LevelTally();
    sums_ = FoldSums(setup_->training, levels.size(), target_);
    index_ = std::make_shared<LevelIndex>(std::move(levels), gap_words_of(setup_->options));
  }

  void serialise(Archive& archive) {
    std::vector<std::string> levels = index_->levels();
    archive(phase_, tally_, target_, level_count_, levels, sums_);
    if (archive.is_reading()) index_ = std::make_shared<LevelIndex>(std::move(levels), gap_words_of(setup_->options));
  }

  std::unique_ptr<Rule> finish(FinishContext& context) const {
    if (method() == "ordinal" && tally_.others() > 0)
      fail("column {} has over {} levels, which is too many to number", in_quotes(context.slot().name),
           grouped(kMostTalliedLevels));
    if (method() == "count") return make_level_counts(counts(), setup_->options, context);
    if (method() == "category") return make_categorical(counts(), setup_->options, context);
    if (method() == "ordinal") return make_ordinal(counts(), setup_->options, context);
    if (level_count_ == 0) return make_one_hot(tally_, setup_->options, context);
    context.note(Topic::encoded, setup_->training.rows(),
                 count_of_levels(level_count_) + ", as cross-fitted " +
                     (method() == "woe" ? "weights of evidence" : "means of the target"));
    if (index_->levels().empty())
      context.note(Topic::warning, 0,
                   compose("no level has two rows, apart from personal data, so it is constant. To copy it, give {}",
                           hint("pass", context.slot().feature)));
    return make_target_means(sums_, index_, setup_->options, context);
  }

 private:
  enum class Phase : std::uint8_t { counting, recounting, summing, done };

  const std::string& method() const { return setup_->options.text("method"); }

  const LevelCounts& counts() const { return tally_.counts(); }

  // With many levels, one-hot still serves if the common ones cover nearly all the rows.
  bool wants_means() const {
    if (method() != "auto") return method() == "target" || method() == "woe";
    if (!setup_->training.has_target ||
        (tally_.others() == 0 && static_cast<double>(counts().size()) <= setup_->options.number("max_levels"))) {
      return false;
    }
    std::size_t covered = 0;
    for (const std::string& level : common_levels(counts(), setup_->options)) covered += counts().at(level);
    return covered * 100 < setup_->training.rows() * 97;
  }

  const Setup* setup_;
  Phase phase_ = Phase::counting;
  LevelTally tally_;
  Moments target_;
  std::size_t level_count_ = 0;  // Set for target means alone.
  std::shared_ptr<const LevelIndex> index_ = std::make_shared<LevelIndex>();
  FoldSums sums_;
};

std::unique_ptr<Rule> load_encoding(const Options& options, JsonReader& entry) {
  if (options.text("method") == "ngram_target") return load_ngram_target(options, entry);
  if (encodes_tokens(options)) return load_token_indicators(options, entry);
  constexpr std::array<std::string_view, 5> kMethods = {"onehot", "ordinal", "target", "category", "count"};
  return std::array{load_one_hot, load_ordinal, load_target_means, load_categorical,
                    load_level_counts}[entry.choice("method", kMethods)](options, entry);
}

Traits encode_traits(const Options& options) {
  const std::string& method = options.text("method");
  return {.target = method == "woe"                                  ? TargetUse::requires_classes
                    : method == "target" || method == "ngram_target" ? TargetUse::required
                    : method == "auto"                               ? TargetUse::optional
                                                                     : TargetUse::none,
          .needs_all_kinds = options.flag("careful")};
}

// Only a level with two rows gets a mean.
double share_repeated(const Sketch& sketch) {
  const auto repeated =
      std::ranges::count_if(sketch.entries(), [](const Sketch::Entry& entry) { return entry.count > 1; });
  return static_cast<double>(repeated) / std::max(1.0, static_cast<double>(sketch.entries().size()));
}

void estimate_encoding(const Options& options, const Training& training, Footprint& footprint) {
  constexpr double kMeanBytes = 64;       // For a level and an output: its mean, and the mean without each fold.
  constexpr double kMeanWorkBytes = 100;  // Its sums, or its text in the recipe.
  const std::string& method = options.text("method");
  footprint.may_cross_fit |= method == "ngram_target";
  if (options.flag("careful") || method == "ngram_target") return;
  const auto takes_means = [&](double levels) {
    return method == "target" || method == "woe" ||
           (method == "auto" && training.has_target && levels > options.number("max_levels"));
  };
  double learning = 0;
  double most_levels = 0;
  std::string largest;
  for (Footprint::Feature& feature : footprint.features) {
    const ColumnStatistics& statistics = *feature.statistics;
    const double distinct = statistics.sketch.distinct();
    footprint.may_cross_fit |= takes_means(1.2 * (distinct + 1));  // The count is an estimate.
    if (feature.field->kind != Kind::category || feature.field->passed || std::exchange(feature.is_encoded, true))
      continue;
    if (distinct > most_levels) std::tie(most_levels, largest) = std::pair(distinct, feature.field->name);
    feature.columns = !takes_means(distinct) ? (method == "ordinal" || method == "category" || method == "count"
                                                    ? 1
                                                    : std::min(distinct, options.number("max_levels") + 1))
                      : training.classes > 2 ? static_cast<double>(training.classes)
                                             : 1;
    const double tally = level_tally_bytes(statistics, training.rows());
    const double means =
        takes_means(distinct) ? feature.columns * tallied_levels(statistics) * share_repeated(statistics.sketch) : 0;
    const double folds = static_cast<double>(training.folds()) / kCrossFits;
    learning += tally + means * folds * kMeanWorkBytes;
    footprint.lasting += tally + means * folds * kMeanBytes;
  }
  if (most_levels > 0)
    footprint.add_need({learning, "the levels of its categories" + for_classes(training),
                        compose("{} those with the most, such as {}", hint("drop"), in_quotes(largest))});
}

}  // namespace

StepType encode_step() {
  const std::vector<std::string> one_hot = {"auto", "onehot"};
  return {
      .name = "encode",
      .summary = "Turns categories into numbers.",
      .options =
          {
              {"method",
               "auto",
               "\"auto\" is one-hot up to max_levels, and target means beyond.",
               {"auto", "onehot", "ordinal", "target", "category", "woe", "count", "multihot", "ngram",
                "ngram_target"}},
              {.name = "max_levels",
               .default_value = 100.0,
               .help = "The most levels, items or n-grams that get a column each.",
               .methods = {"auto", "onehot", "multihot", "ngram"},
               .min = 1,
               .whole = true},
              {.name = "min_count",
               .default_value = 1.0,
               .help = "Levels with fewer rows, and less than min_share of them, share a column.",
               .methods = one_hot,
               .min = 1,
               .whole = true},
              {.name = "min_share",
               .default_value = 0.02,
               .help = "See min_count.",
               .methods = one_hot,
               .min = 0,
               .max = 1},
              {"pool",
               "several",
               "Which rare levels share a column: several that are not in order, or any, as in scikit-learn.",
               {"several", "any"},
               {"onehot"}},
              {.name = "pool_unseen",
               .default_value = true,
               .help = "An unseen level joins the rare ones, if there are any. Otherwise it gets zeros.",
               .methods = one_hot},
              {"drop",
               "none",
               "Give the first level no column: never, of two levels, or always.",
               {"none", "binary", "first"},
               one_hot},
              {.name = "order",
               .default_value = std::vector<std::string>(),
               .help = "The levels, from the first. Without it, they are sorted.",
               .methods = {"onehot", "ordinal"},
               .number_or_text = true},
              {.name = "unseen",
               .default_value = -1.0,
               .help = "The number for a level that training did not have.",
               .methods = {"ordinal"}},
              {"separators", ",;|，、；", "Each of these characters ends an item.", {}, {"multihot"}},
              {"careful",
               false,
               "Take only the columns that are plainly lists, or names whose n-grams help.",
               {},
               {"multihot", "ngram_target"}},
              {"gap_words",
               "all",
               "The words that stand in for a blank cell: all that can spell a gap, or only NA and the like.",
               {"all", "null"}},
              {.name = "smoothing",
               .default_value = "auto",
               .help = "The weight, in rows, of the overall mean in each level's. It may also be a number.",
               .choices = {"auto", "each"},
               .methods = {"auto", "target"},
               .min = 0,
               .number_or_text = true},
          },
      .learn =
          [](const Setup& setup) {
            if (setup.options.text("method") == "ngram_target") return learn_ngram_target(setup);
            return encodes_tokens(setup.options) ? learn_token_indicators(setup)
                                                 : ColumnLearner<EncodeState>::make(setup);
          },
      .load = load_rules<load_encoding>,
      .check =
          [](const Options& options) {
            if (options.text("separators").empty()) fail("separators must have a character");
          },
      .traits = encode_traits,
      .estimate = estimate_encoding,
  };
}

}  // namespace tamis
