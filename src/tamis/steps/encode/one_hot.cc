#include "tamis/steps/encode/one_hot.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/steps/encode/unseen_levels.h"
#include "tamis/table/text_order.h"

namespace tamis {
namespace {

class OneHot final : public Rule {
 public:
  struct Dummy {
    std::string name;
    std::vector<std::string> levels;
    bool takes_unseen = false;
  };

  // The levels in `base` are known, and give 0 in every column.
  OneHot(std::vector<Dummy> dummies, std::vector<std::string> base, DriftBaseline usual, GapWords gap_words)
      : dummies_(std::move(dummies)), base_(std::move(base)), usual_(usual) {
    std::vector<std::string_view> listed(base_.begin(), base_.end());
    std::vector<std::size_t> places(base_.size(), dummies_.size());
    dummy_of_ = {dummies_.size()};
    for (std::size_t i = 0; i < dummies_.size(); ++i) {
      if (dummies_[i].takes_unseen) dummy_of_[0] = i;
      listed.insert(listed.end(), dummies_[i].levels.begin(), dummies_[i].levels.end());
      places.resize(listed.size(), i);
    }
    std::vector<std::string> levels;
    levels.reserve(listed.size());
    for (const std::uint32_t i : text_order(listed)) {
      if (!levels.empty() && levels.back() == listed[i]) fail("the level {} is listed twice", in_quotes(listed[i]));
      levels.emplace_back(listed[i]);
      dummy_of_.push_back(places[i]);
    }
    index_ = std::make_shared<LevelIndex>(std::move(levels), gap_words);
  }

  void save(Json& entry) const override {
    usual_.save(entry);
    entry.update({{"method", "onehot"}, {"outputs", Json::array()}});
    for (const Dummy& dummy : dummies_) {
      Json& output = entry["outputs"].emplace_back(Json{{"name", dummy.name}, {"levels", dummy.levels}});
      if (dummy.takes_unseen) output["unseen"] = true;
    }
    if (!base_.empty()) entry["base"] = base_;
  }

  bool takes(Kind kind) const override { return kind <= Kind::category; }

  Layout outputs(const Slot& input) const override {
    Layout layout;
    layout.reserve(dummies_.size());
    for (const Dummy& dummy : dummies_) layout.push_back(input.made(dummy.name, Role::indicator));
    return layout;
  }

  void apply(const Column& input, const RuleContext& context, std::span<Column> outputs,
             CellCounter& changes) const override {
    const Batch& batch = *context.batch;
    const Buffer<std::int32_t> levels = index_->look_up(to_levels(input), changes);
    if (dummies_.size() >= kSparseFrom) {
      write_sparse(levels, outputs);
      return;
    }
    Reals block(batch.rows * dummies_.size());
    std::fill_n(block.writable(), block.size(), 0);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const std::size_t dummy = dummy_of_[static_cast<std::size_t>(levels[row]) + 1];
      if (dummy < dummies_.size()) block.writable()[dummy * batch.rows + row] = 1;
    }
    for (std::size_t i = 0; i < dummies_.size(); ++i) outputs[i] = block.slice(i * batch.rows, batch.rows);
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    const Reals places =
        Reals::generate(dummy_of_.size(), [&](std::size_t i) { return static_cast<double>(dummy_of_[i]); });
    return expr::one_hot(expr::lookup(input, index_, places), dummies_.size());
  }

  // The names are those of the base and then of each column. A row whose level was unseen or rare gets a gap.
  Column invert(std::span<const Column> outputs) const override {
    std::vector<std::string_view> names(base_.begin(), base_.end());
    std::vector<std::int32_t> codes = {base_.size() == 1 ? 0 : kLevelGap};
    for (const Dummy& dummy : dummies_) {
      codes.push_back(dummy.levels.size() == 1 && !dummy.takes_unseen ? static_cast<std::int32_t>(names.size())
                                                                      : kLevelGap);
      names.insert(names.end(), dummy.levels.begin(), dummy.levels.end());
    }
    std::vector<std::int32_t> cells = hottest_of(outputs);
    for (std::int32_t& cell : cells) cell = codes[static_cast<std::size_t>(cell) + 1];
    return Levels{.codes = Buffer<std::int32_t>::copy_of(cells), .names = own_texts(names), .is_fixed = true};
  }

  void describe(const CellCounter& changes, std::size_t rows, Findings& findings) const override {
    describe_unseen(changes, rows, usual_, findings);
  }

 private:
  static constexpr std::size_t kSparseFrom = 48;

  // A counting sort of the rows by their columns.
  void write_sparse(std::span<const std::int32_t> levels, std::span<Column> outputs) const {
    const auto dummy_at = [&](std::size_t row) { return dummy_of_[static_cast<std::size_t>(levels[row]) + 1]; };
    std::vector<std::size_t> ends(dummies_.size() + 2);
    for (std::size_t row = 0; row < levels.size(); ++row) ++ends[dummy_at(row) + 1];
    const Reals ones = Reals::generate(std::ranges::max(ends), [](std::size_t) { return 1.0; });
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    Buffer<std::uint32_t> rows(levels.size());
    for (std::uint32_t row = 0; row < levels.size(); ++row) rows.writable()[ends[dummy_at(row)]++] = row;
    for (std::size_t i = 0, first = 0; i < dummies_.size(); first = ends[i++])
      outputs[i] = SparseReals{levels.size(), rows.slice(first, ends[i] - first), ones.slice(0, ends[i] - first)};
  }

  std::vector<Dummy> dummies_;
  std::vector<std::string> base_;
  std::shared_ptr<const LevelIndex> index_;
  DriftBaseline usual_;
  std::vector<std::size_t> dummy_of_;  // For an unseen level, and then for each known one.
};

// The rows that a level needs for a column of its own. In a small table, few levels would have `min_count`.
double enough_rows(const LevelCounts& counts, const Options& options) {
  std::size_t rows = 0;
  for (const auto& entry : counts) rows += entry.second;
  return std::min(options.number("min_count"), options.number("min_share") * static_cast<double>(rows));
}

struct Pooling {
  std::vector<std::string> common;  // In the order of their columns.
  std::vector<std::string> rare;
};

Pooling pool_several(const LevelCounts& counts, const Options& options) {
  if (std::vector<std::string> order = options.words("order"); !order.empty()) return {.common = std::move(order)};
  Pooling pooling{.common = common_levels(counts, options)};
  for (const auto& entry : counts) {
    if (!std::ranges::binary_search(pooling.common, entry.first)) pooling.rare.push_back(entry.first);
  }
  sort_levels(pooling.common);
  return pooling;
}

// As scikit-learn does: one rare level is pooled too, and of levels with equal counts the later stays.
Pooling pool_any(const LevelCounts& counts, const Options& options) {
  std::vector<std::string> levels = options.words("order");
  if (levels.empty()) {
    levels.reserve(counts.size());
    for (const auto& entry : counts) levels.push_back(entry.first);
    sort_levels(levels);
  }
  if (options.number("min_share") == 0 && static_cast<double>(levels.size()) <= options.number("max_levels"))
    return {.common = std::move(levels)};
  std::vector<std::pair<std::size_t, std::size_t>> ranked;  // Each level's count and place.
  for (const std::string& level : levels)
    ranked.emplace_back(counts.contains(level) ? counts.at(level) : 0, ranked.size());
  std::ranges::sort(ranked, std::greater());
  const double enough = enough_rows(counts, options);
  const double most = options.number("max_levels");
  std::vector<bool> is_common(levels.size());
  for (std::size_t i = 0; i < ranked.size() && static_cast<double>(i) < most; ++i)
    is_common[ranked[i].second] = static_cast<double>(ranked[i].first) >= enough;
  Pooling pooling;
  for (std::size_t i = 0; i < levels.size(); ++i) (is_common[i] ? pooling.common : pooling.rare).push_back(levels[i]);
  return pooling;
}

}  // namespace

std::vector<std::string> common_levels(const LevelCounts& counts, const Options& options) {
  std::vector<std::pair<std::string, std::size_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  const double enough = enough_rows(counts, options);
  std::vector<std::string> common;
  for (const auto& [level, count] : ranked) {
    const bool is_last_and_alone = common.size() + 1 == ranked.size();
    const bool qualifies =
        static_cast<double>(count) >= enough && static_cast<double>(common.size()) < options.number("max_levels");
    if (qualifies || is_last_and_alone) common.push_back(level);
  }
  std::ranges::sort(common);
  return common;
}

std::string count_of_levels(std::size_t count) {
  return (count > kMostTalliedLevels ? "over " : "") + counted(std::min(count, kMostTalliedLevels), "level");
}

std::unique_ptr<Rule> make_one_hot(const LevelTally& tally, const Options& options, FinishContext& context) {
  const LevelCounts& counts = tally.counts();
  const bool has_more = tally.others() > 0;
  const bool pools_any = options.text("pool") == "any";
  auto [common, rare] = (pools_any ? pool_any : pool_several)(counts, options);
  for (std::vector<std::string>* levels : {&common, &rare})
    std::erase_if(*levels, [&](const std::string& level) { return !may_be_saved(level, options); });
  std::size_t rows = tally.others();
  for (const auto& entry : counts) rows += entry.second;
  // scikit-learn counts the pool as a level.
  const bool has_pool = !rare.empty() || has_more;
  const std::size_t levels = common.size() + (has_pool && pools_any ? 1 : 0);
  std::vector<std::string> base;
  if (options.text("drop") == "binary" ? levels == 2 && (pools_any || !has_pool)
                                       : options.text("drop") == "first" && levels > 0) {
    base = common.empty() ? std::exchange(rare, {}) : std::vector{common[0]};
    if (!common.empty()) common.erase(common.begin());
  }
  std::vector<OneHot::Dummy> dummies;
  dummies.reserve(common.size() + 1);
  for (const std::string& level : common)
    dummies.push_back({context.make_name(level.empty() ? "missing" : level), {level}});
  std::string text = count_of_levels(has_more ? kMostTalliedLevels + 1 : counts.size()) + ", one-hot";
  if (!rare.empty() || has_more) {
    text += fmt::format(" with {} rare ones pooled", has_more ? "the" : grouped(rare.size()));
    dummies.push_back({context.make_name("other"), std::move(rare), options.flag("pool_unseen")});
  }
  context.note(Topic::encoded, rows, std::move(text));
  return std::make_unique<OneHot>(std::move(dummies), std::move(base),
                                  has_more ? DriftBaseline(tally.others(), rows) : usual_unseen(counts),
                                  gap_words_of(options));
}

std::unique_ptr<Rule> load_one_hot(const Options& options, JsonReader& entry) {
  std::vector<OneHot::Dummy> dummies;
  for (const Json& json : entry.list("outputs")) {
    JsonReader output(json);
    dummies.push_back({output.text("name"), output.texts("levels"), output.has("unseen") && output.flag("unseen")});
    output.finish();
  }
  return std::make_unique<OneHot>(std::move(dummies),
                                  entry.has("base") ? entry.texts("base") : std::vector<std::string>(),
                                  DriftBaseline(entry), gap_words_of(options));
}

}  // namespace tamis
