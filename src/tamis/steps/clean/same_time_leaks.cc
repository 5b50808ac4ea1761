#include "tamis/steps/clean/same_time_leaks.h"

#include <map>

#include "tamis/base/random.h"
#include "tamis/infer/name_meaning.h"
#include "tamis/linalg/products.h"
#include "tamis/select/linear_screen.h"
#include "tamis/stats/standard.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/row_sample.h"

namespace tamis {
namespace {

constexpr std::size_t kMostRows = 5000;
constexpr std::size_t kFewValues = 30;  // Promotions and holidays have no more.
constexpr std::size_t kMostKnown = 100;
constexpr std::size_t kMostClasses = 5;
constexpr double kLeastShare = 0.02;
constexpr double kLeastT = 4;

// Unlike a shop's floor area.
bool changes_within_groups(const Reals& values, const Codes& groups) {
  std::vector<double> seen(groups.counts.size(), kGap);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (std::isnan(values[row]) || groups.of_row[row] == kLevelGap) continue;
    const double earlier = std::exchange(seen[static_cast<std::size_t>(groups.of_row[row])], values[row]);
    if (!std::isnan(earlier) && earlier != values[row]) return true;
  }
  return false;
}

// For each reading, the greatest share that it or its square explains of what the known columns leave of the target.
std::vector<double> shares_explained(const Dense& known, const Dense& readings, const Reals& target, const Job& job) {
  const LinearScreen screen(known.view(), z_scores_of(std::array{target}, target.size()).column(0), {}, 1, job);
  const double left = dot(screen.errors(), screen.errors()) / static_cast<double>(target.size());
  Dense squares = readings;
  for (double& value : squares.values()) value *= value;
  std::vector<double> shares(readings.width());
  for (const Dense* candidates : {&readings, &std::as_const(squares)}) {
    for (const auto& [j, t, gain] : screen.effects_of(*candidates))
      shares[j] = std::max(shares[j], std::abs(t) >= kLeastT ? std::min(1.0, gain / left) : 0);
  }
  return shares;
}

RowSample sample_for(const Setup& setup) {
  std::vector<std::size_t> positions = positions_where(setup.input, [&](const Slot& slot) {
    return (slot.kind == Kind::number && slot.role != Role::passed) ||
           (setup.key_columns.group && &slot == &setup.input[*setup.key_columns.group] && slot.kind <= Kind::date);
  });
  const std::size_t rows = setup.training.sample_rows(4 * positions.size(), 0.5, kMostRows);
  return {setup.training, std::move(positions), rows, mix(setup.training.seed, kMostRows)};
}

class SameTimeLearner final : public SampleLearner<SameTimeLearner> {
 public:
  explicit SameTimeLearner(const Setup& setup)
      : SampleLearner(sample_for(setup)),
        setup_(&setup),
        chosen_(chosen_columns(setup, [](const Options&, const Slot& slot) {
          return suits_if(slot.kind == Kind::number && slot.role == Role::measure);
        })) {}

  std::unique_ptr<Step> finish(Findings& findings) override {
    std::vector<NamedRule> rules;
    FinishContext context(*setup_, findings);
    for (const auto& [position, share] : shares_in(sample_.release(setup_->input, setup_->job))) {
      if (share < kLeastShare) continue;
      context.turn_to(setup_->input[position]);
      context.note(
          Topic::leak, 0,
          fmt::format("a leak, unless it is known in advance: its value at the row's own time explains {:.0f}% "
                      "of what the past leaves of the target. Only its lags may be used",
                      100 * share),
          hint("keep", context.slot().feature), share);
      rules.push_back({context.slot().name, make_removal()});
    }
    return std::make_unique<RuleStep>(std::move(rules), setup_->options);
  }

 private:
  bool may_be_unknown(std::size_t position) const {
    const Slot& slot = setup_->input[position];
    // Beside a price that is forecast, other prices are measured too.
    return std::ranges::binary_search(chosen_, position) && !setup_->training.keep.contains(slot.feature) &&
           (!NameMeaning(slot.name).is_planned || NameMeaning(setup_->training.target_name).is_planned);
  }

  std::map<std::size_t, double> shares_in(const Batch& rows) const {
    const std::vector<std::size_t>& positions = sample_.positions();
    const auto group = std::ranges::find(positions, setup_->key_columns.group.value_or(setup_->input.size()));
    const Codes groups =
        codes_of(group == positions.end() ? Integers::generate(rows.rows, [](std::size_t) { return 0; })
                                          : rows.columns[static_cast<std::size_t>(group - positions.begin())]);
    std::vector<Reals> past;
    std::vector<Reals> known;
    std::vector<Reals> readings;
    std::map<std::size_t, double> shares;
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const Slot& slot = setup_->input[positions[i]];
      if (slot.kind != Kind::number) continue;
      const Reals values = to_reals(rows.columns[i]);
      const bool is_reading = may_be_unknown(positions[i]) && codes_of(values).counts.size() > kFewValues &&
                              changes_within_groups(values, groups);
      (is_reading ? readings : slot.role == Role::past ? past : known).push_back(values);
      if (is_reading) shares[positions[i]] = 0;
    }
    if (readings.empty()) return shares;
    known.insert(known.begin(), past.begin(), past.end());
    known.resize(std::min({known.size(), kMostKnown, rows.rows / 4}));
    const std::size_t classes = setup_->training.classes;
    for (std::size_t k = 0; k < (classes > 2 ? std::min(classes, kMostClasses) : 1); ++k) {
      const Reals target = Reals::generate(rows.rows, [&](std::size_t row) {
        return classes == 0 ? rows.target[row] : rows.target[row] == static_cast<double>(k) ? 1 : 0;
      });
      const std::vector<double> own =
          shares_explained(z_scores_of(known, rows.rows), z_scores_of(readings, rows.rows), target, setup_->job);
      for (std::size_t j = 0; auto& entry : shares) entry.second = std::max(entry.second, own[j++]);
    }
    return shares;
  }

  const Setup* setup_;
  std::vector<std::size_t> chosen_;
};

}  // namespace

std::unique_ptr<Learner> learn_same_time_leaks(const Setup& setup) { return std::make_unique<SameTimeLearner>(setup); }

}  // namespace tamis
