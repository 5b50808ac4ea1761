#include "tamis/steps/encode/categorical.h"

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/level_index.h"
#include "tamis/steps/encode/unseen_levels.h"

namespace tamis {
namespace {

class Categorical final : public Rule {
 public:
  Categorical(std::vector<std::string> levels, DriftBaseline usual, GapWords gap_words)
      : names_(own_texts(std::vector<std::string_view>(levels.begin(), levels.end()))), usual_(usual) {
    levels.emplace_back();
    index_ = std::make_shared<LevelIndex>(std::move(levels), gap_words);
    for (std::int32_t place = 0; const std::string& level : index_->levels()) {
      if (index_->find(level) != place++) fail("a level is blank, or is listed twice");
    }
  }

  void save(Json& entry) const override {
    usual_.save(entry);
    entry.update({{"method", "category"}, {"levels", std::span(index_->levels()).first(names_.size())}});
  }

  bool takes(Kind kind) const override { return kind <= Kind::category; }
  Layout outputs(const Slot& input) const override { return {input.made(input.name, Role::measure, Kind::category)}; }

  void apply(const Column& input, const RuleContext& /*context*/, std::span<Column> outputs,
             CellCounter& changes) const override {
    const Buffer<std::int32_t> places = index_->look_up(to_levels(input), changes);
    outputs[0] = levels_of(places.size(), [&](std::size_t row) { return places[row]; });
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    return {expr::lookup(input, index_,
                         levels_of(names_.size() + 2, [](std::size_t i) { return static_cast<std::int32_t>(i) - 1; }))};
  }

  void describe(const CellCounter& changes, std::size_t rows, Findings& findings) const override {
    describe_unseen(changes, rows, usual_, findings);
  }

 private:
  // An unseen level is a gap, as a blank cell is.
  template <class PlaceAt>
  Levels levels_of(std::size_t rows, const PlaceAt& place_at) const {
    const auto code_at = [&](std::size_t row) {
      return std::cmp_equal(place_at(row), names_.size()) ? kLevelGap : place_at(row);
    };
    return {.codes = Buffer<std::int32_t>::generate(rows, code_at), .names = names_, .is_fixed = true};
  }

  Texts names_;
  std::shared_ptr<const LevelIndex> index_;
  DriftBaseline usual_;
};

}  // namespace

std::unique_ptr<Rule> make_categorical(const LevelCounts& counts, const Options& options, FinishContext& context) {
  std::vector<std::string> levels;
  for (const auto& entry : counts) {
    if (!entry.first.empty() && may_be_saved(entry.first, options)) levels.push_back(entry.first);
  }
  sort_levels(levels);
  if (const auto own = context.training().orders.find(context.slot().name); own != context.training().orders.end())
    levels = own->second;
  return std::make_unique<Categorical>(std::move(levels), usual_unseen(counts), gap_words_of(options));
}

std::unique_ptr<Rule> load_categorical(const Options& options, JsonReader& entry) {
  return std::make_unique<Categorical>(entry.texts("levels"), DriftBaseline(entry), gap_words_of(options));
}

}  // namespace tamis
