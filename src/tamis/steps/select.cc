// Keeps the source columns that say something about the target.
#include <algorithm>
#include <unordered_map>

#include "tamis/base/error.h"
#include "tamis/base/random.h"
#include "tamis/base/words.h"
#include "tamis/models/sample.h"
#include "tamis/select/shadows.h"
#include "tamis/steps/rules.h"
#include "tamis/steps/types.h"

namespace tamis {
namespace {

constexpr std::size_t kFewestRows = 50;  // With fewer, even a strong effect often fails the test.
constexpr std::size_t kMostRows = 50'000;
constexpr std::size_t kMostCells = 8'000'000;

std::string reason_for(const ShadowVerdict& verdict) {
  const ForestTrial& forest = verdict.forest;
  const std::string forests = fmt::format("{} of {} forests", forest.hits, forest.rounds);
  const std::string draws = fmt::format("{} of {} Lasso draws", verdict.lasso_wins, kLassoDraws);
  if (!verdict.passes())
    return fmt::format("no better than shuffled columns, which it beat in {} and {}", forests, draws);
  if (verdict.wins_lasso() || forest.confirmed())
    return fmt::format("beat shuffled columns in {} and {}", forests, draws);
  return fmt::format("undecided, so kept: it beat shuffled columns in {} and {}", forests, draws);
}

// One pass gathers a sample of the rows.
class SelectLearner final : public Learner {
 public:
  explicit SelectLearner(const Setup& setup)
      : setup_(&setup),
        positions_(chosen_columns(
            setup, [](const Options&, const Slot& slot) { return suits_if(slot.kind == Kind::number); })),
        sampler_(setup.training.counts, std::clamp(kMostCells / (positions_.size() + 1), kMostRows / 25, kMostRows),
                 mix(setup.training.seed, kMostRows)),
        columns_(positions_.size() + 1) {
    if (!setup.training.has_target) fail("selection needs a target. Give --target");
  }

  std::unique_ptr<Learner> clone() const override { return std::make_unique<SelectLearner>(*this); }
  bool wants_rows() const override { return true; }
  void serialise(Archive& archive) override { archive(columns_); }

  void update(const Batch& batch) override {
    const std::vector<std::uint32_t> rows = sampler_.choose(batch);
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      const Reals& values = j < positions_.size() ? std::get<Reals>(batch.columns[positions_[j]]) : batch.target;
      columns_[j].reserve(rows.size());
      for (const std::uint32_t row : rows) columns_[j].push_back(values[row]);
    }
  }

  void merge(const Learner& later) override {
    const auto& others = dynamic_cast<const SelectLearner&>(later).columns_;
    for (std::size_t j = 0; j < columns_.size(); ++j)
      columns_[j].insert(columns_[j].end(), others[j].begin(), others[j].end());
  }

  std::unique_ptr<Step> finish(Findings& findings) override {
    GroupedMatrix x{.matrix = {.rows = columns_.back().size()}};
    std::vector<std::string> sources;
    std::unordered_map<std::string, std::size_t> group_of;
    for (std::size_t j = 0; j < positions_.size(); ++j) {
      const std::string& source = setup_->input[positions_[j]].source;
      if (group_of.emplace(source, sources.size()).second) sources.push_back(source);
      x.matrix.columns.push_back(columns_[j].data());
      x.group_of.push_back(group_of[source]);
    }
    x.groups = sources.size();
    const std::vector<bool> kept = judge(x, sources, findings);
    std::vector<NamedRule> removals;
    for (std::size_t j = 0; j < positions_.size(); ++j) {
      if (!kept[x.group_of[j]]) removals.push_back({setup_->input[positions_[j]].name, make_removal()});
    }
    return std::make_unique<RuleStep>(std::move(removals), Options());
  }

 private:
  std::vector<bool> judge(const GroupedMatrix& x, const std::vector<std::string>& sources, Findings& findings) const {
    const Training& training = setup_->training;
    std::vector<bool> kept(x.groups, true);
    const auto keep_all = [&](const std::string& why) {
      findings.push_back({.topic = Topic::warning, .text = why + ", so selection kept every column"});
      for (const std::string& source : sources)
        findings.push_back({.topic = Topic::selected, .column = source, .text = "kept, since " + why});
      return kept;
    };
    if (x.groups == 0) return kept;
    if (x.matrix.rows < kFewestRows) return keep_all(fmt::format("{} rows are too few to judge by", x.matrix.rows));
    const auto verdicts = shadow_test(x, {columns_.back(), training.classes}, training.seed, setup_->job);
    if (std::ranges::none_of(verdicts, &ShadowVerdict::is_clear_signal)) return keep_all("no signal was found");
    for (std::size_t group = 0; group < x.groups; ++group) {
      const ShadowVerdict& verdict = verdicts[group];
      kept[group] = verdict.passes() || training.keep.contains(sources[group]);
      findings.push_back({.topic = kept[group] ? Topic::selected : Topic::rejected,
                          .column = sources[group],
                          .count = x.matrix.rows,
                          .text = kept[group] && !verdict.passes() ? "kept by request" : reason_for(verdict),
                          .flag = kept[group] ? "" : flag_for("--keep", sources[group]),
                          .value = verdict.forest.importance});
    }
    return kept;
  }

  const Setup* setup_;
  std::vector<std::size_t> positions_;
  Sampler sampler_;
  std::vector<std::vector<double>> columns_;  // The last is the target.
};

}  // namespace

StepType select_step() {
  return {
      .name = "select",
      .summary = "Keeps the source columns that say something about the target.",
      .options =
          {{"method", "auto", "\"auto\" tests each against shuffled copies, in forests and the Lasso.", {"auto"}}},
      .learn = [](const Setup& setup) -> std::unique_ptr<Learner> { return std::make_unique<SelectLearner>(setup); },
      .load = load_rules<load_removal>,
  };
}

}  // namespace tamis
