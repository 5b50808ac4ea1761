// Changes no cell, but warns when new rows are unlike the training rows.
#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <unordered_map>

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/bin_counter.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/personal.h"
#include "tamis/stats/distribution_summary.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/drift.h"
#include "tamis/steps/core/row_sample.h"

namespace tamis {
namespace {

constexpr std::size_t kMostRows = 10'000;
constexpr std::size_t kFewestRows = 10;  // Of the new ones.

struct Watched : BinCounter {
  std::string name;
  std::size_t position = 0;

  explicit Watched(JsonReader& entry)
      : BinCounter(read_summary(entry), entry.has("levels")), name(entry.text("name")) {}

  Json save() const {
    return {{"name", name},
            has_levels() ? Json{"levels", summary.levels} : Json{"edges", summary.edges},
            {"counts", std::vector<std::int64_t>(summary.counts.begin(), summary.counts.end())}};
  }

  // For the bins from `first` up to `last`.
  std::string describe_bins(std::size_t first, std::size_t last) const {
    const std::vector<double>& edges = summary.edges;
    if (has_levels())
      return first < summary.levels.size() ? "are " + in_quotes(summary.levels[first])
                                           : "have a level that was rare or absent";
    if (first == 0) return "are below " + rounded(edges[last - 1]);
    if (last > edges.size()) return fmt::format("are {} or more", rounded(edges[first - 1]));
    return fmt::format("are from {} to under {}", rounded(edges[first - 1]), rounded(edges[last - 1]));
  }

  // It names the level, or the run of bins, that has grown most.
  std::string describe_move(std::span<const double> usual, std::span<const double> found) const {
    const auto share = [](std::span<const double> counts, std::size_t first, std::size_t last) {
      return 100 * std::reduce(&counts[first], counts.data() + last) / std::reduce(counts.begin(), counts.end());
    };
    // Of equal runs, the longest is the simplest to say.
    std::tuple<double, std::size_t, std::size_t> best{-1, 1, 0};
    for (std::size_t first = 0; first < found.size(); ++first) {
      for (std::size_t last = first + 1; last <= (has_levels() ? first + 1 : found.size() - (first == 0 ? 1 : 0));
           ++last)
        best = std::max(best, {share(found, first, last) - share(usual, first, last), last - first, first});
    }
    const auto [growth, length, first] = best;
    const std::size_t last = first + length;
    return fmt::format("it has moved: {:.0f}% of the new values {}, where {:.0f}% is usual", share(found, first, last),
                       describe_bins(first, last), share(usual, first, last));
  }
};

class DriftWatch final : public Step {
 public:
  DriftWatch(const Options& options, const Json& entries) : least_index_(options.number("warn_from")) {
    for (const Json& json : entries) {
      JsonReader entry(json);
      within("column " + in_quotes(entry.text("name")), [&] {
        watched_.emplace_back(entry);
        entry.finish();
      });
    }
  }

  Layout bind(const Layout& input) override {
    const auto positions = positions_in(input);
    counters_ = 0;
    for (Watched& own : watched_) {
      const auto found = positions.find(own.name);
      if (found == positions.end() || input[found->second].role == Role::passed ||
          input[found->second].kind != (own.has_levels() ? Kind::category : Kind::number))
        fail("no such column as {} reaches it", in_quotes(own.name));
      own.position = found->second;
      counters_ += own.summary.counts.size();
    }
    return input;
  }

  void apply(Batch& batch, const ApplyContext& context) const override {
    if (context.mode == RowMode::training) return;
    for (std::span<CellCounter> bins = context.changes; const Watched& own : watched_) {
      own.count(batch.columns[own.position], bins.first(own.summary.counts.size()));
      bins = bins.subspan(own.summary.counts.size());
    }
  }

  std::vector<Expr> lower(std::span<const Expr> inputs) const override { return {inputs.begin(), inputs.end()}; }
  void invert(Batch& /*batch*/) const override {}
  NameSet inputs_for(const NameSet& live) const override { return live; }

  bool prune(const Layout& input, const NameSet& /*live*/) override {
    std::erase_if(watched_,
                  [positions = positions_in(input)](const Watched& own) { return !positions.contains(own.name); });
    return !watched_.empty();
  }

  std::size_t counters() const override { return counters_; }

  void describe(std::span<const CellCounter> changes, std::size_t rows, Findings& findings) const override {
    for (const Watched& own : std::span(watched_).first(rows < kFewestRows ? 0 : watched_.size())) {
      std::vector<double> found;
      for (const CellCounter& bin : changes.first(own.summary.counts.size()))
        found.push_back(static_cast<double>(bin.count));
      changes = changes.subspan(found.size());
      if (const std::string text = judge(own, found); !text.empty())
        findings.push_back({.column = own.name, .count = rows, .text = text, .cause = std::string(kMoved)});
    }
  }

  void save(Json& entry) const override {
    Json& columns = entry["columns"] = Json::array();
    for (const Watched& own : watched_) columns.push_back(own.save());
  }

 private:
  bool has_moved(std::span<const double> usual, std::span<const double> found) const {
    return stability_index(usual, found) >= least_index_ && differ_beyond_chance(usual, found);
  }

  std::string judge(const Watched& own, std::span<const double> found) const {
    const std::span<const double> usual = own.summary.counts;
    const std::size_t bins = usual.size() - 1;
    if (has_moved(usual.first(bins), found.first(bins))) return own.describe_move(usual.first(bins), found.first(bins));
    const auto gaps_of = [](std::span<const double> counts) {
      return std::array{counts.back(), std::reduce(counts.begin(), counts.end() - 1)};
    };
    const auto share = [&](std::span<const double> counts) {
      return 100 * counts.back() / (counts.back() + gaps_of(counts)[1]);
    };
    if (!has_moved(gaps_of(usual), gaps_of(found))) return {};
    return fmt::format("it has moved: {:.0f}% of the new rows have a gap, where {:.0f}% is usual", share(found),
                       share(usual));
  }

  std::vector<Watched> watched_;
  std::size_t counters_ = 0;
  double least_index_;
};

class SummaryState {
 public:
  static Suits suits(const Options& /*options*/, const Slot& slot) {
    return suits_if(slot.kind <= Kind::category && slot.role == Role::measure && !slot.is_cross_fitted);
  }

  static std::unique_ptr<Step> make_step(const Options& options, const Json& entries) {
    return std::make_unique<DriftWatch>(options, entries);
  }

  SummaryState(const Setup& setup, const Slot& /*slot*/) : setup_(&setup), sampler_(column_sampler(setup, kMostRows)) {}

  bool wants_rows() const { return wants_rows_; }
  void serialise(Archive& archive) { archive(wants_rows_, numbers_, levels_); }

  void update(const Column& column, const Batch& batch) {
    const Buffer<std::uint32_t> rows = setup_->samples->rows(sampler_, batch);
    const auto* numbers = std::get_if<Reals>(&column);
    numbers != nullptr ? append_rows(numbers_, *numbers, rows)
                       : add_level_counts(std::get<Levels>(take(column, rows)), levels_);
  }

  void merge(const SummaryState& later) {
    append_all(numbers_, later.numbers_);
    for (const auto& [level, count] : later.levels_) levels_[level] += count;
  }

  void end_pass() {
    wants_rows_ = false;
    std::erase_if(levels_, [](const auto& entry) { return is_personal(entry.first); });
    // New rows may spell their gaps otherwise.
    for (const auto& [level, count] : LevelCounts(levels_)) {
      if (level.empty() || !is_null_word(level)) continue;
      levels_[""] += count;
      levels_.erase(level);
    }
    summary_ = numbers_.empty() ? summarise_levels(levels_) : summarise_numbers(std::exchange(numbers_, {}));
  }

  std::vector<Json> finish(FinishContext& context) const {
    const Slot& slot = context.slot();
    return {Json{{"name", slot.name},
                 slot.kind == Kind::category ? Json{"levels", summary_.levels} : Json{"edges", summary_.edges},
                 {"counts", summary_.counts}}};
  }

 private:
  const Setup* setup_;
  Sampler sampler_;
  bool wants_rows_ = true;
  std::vector<double> numbers_;
  LevelCounts levels_;
  DistributionSummary summary_;
};

}  // namespace

StepType drift_step() {
  return {
      .name = "drift",
      .summary = "Keeps a summary of each column, to warn when new rows are unlike the training rows.",
      .options = {{.name = "warn_from",
                   .default_value = 0.25,
                   .help = "The population stability index from which a column has moved.",
                   .min = 0}},
      .learn = ColumnLearner<SummaryState>::make,
      .load = [](const Options& options,
                 JsonReader& entry) { return SummaryState::make_step(options, entry.list("columns")); },
      .traits = [](const Options&) { return Traits{.keeps_cells = true}; },
  };
}

}  // namespace tamis
