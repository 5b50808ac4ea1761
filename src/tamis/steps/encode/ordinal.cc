#include "tamis/steps/encode/ordinal.h"

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/steps/encode/unseen_levels.h"

namespace tamis {
namespace {

class Ordinal final : public Rule {
 public:
  // A blank cell is always a gap. So are the words that stand in for one, if `has_gap_words`.
  Ordinal(std::vector<std::string> order, double unseen, DriftBaseline usual, GapWords gap_words, bool has_gap_words)
      : order_(std::move(order)), unseen_(unseen), usual_(usual), has_gap_words_(has_gap_words) {
    std::vector<std::string> levels = order_;
    levels.emplace_back();
    index_ = std::make_shared<LevelIndex>(std::move(levels), has_gap_words ? gap_words : GapWords::none);
    for (std::int32_t place = 0; const std::string& level : index_->levels()) {
      if (index_->find(level) != place++) fail("a level is blank, or is listed twice");
    }
  }

  void save(Json& entry) const override {
    usual_.save(entry);
    entry.update({{"method", "ordinal"}, {"levels", order_}, {"unseen", unseen_}});
    if (!has_gap_words_) entry["gap_words"] = false;
  }
  bool takes(Kind kind) const override { return kind <= Kind::category; }
  Layout outputs(const Slot& input) const override { return {input.made(input.name, Role::measure)}; }

  void apply(const Column& input, const RuleContext& /*context*/, std::span<Column> outputs,
             CellCounter& changes) const override {
    const Buffer<std::int32_t> places = index_->look_up(to_levels(input), changes);
    outputs[0] = Reals::generate(places.size(), [&](std::size_t row) { return number_of(places[row]); });
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    return {expr::lookup(input, index_, Reals::generate(order_.size() + 2, [&](std::size_t i) {
                           return number_of(static_cast<std::int32_t>(i) - 1);
                         }))};
  }

  // A number that is no level's gives a gap.
  Column invert(std::span<const Column> outputs) const override {
    const Reals places = to_reals(outputs[0]);
    const auto code_at = [&](std::size_t row) {
      return places[row] >= 0 && places[row] < static_cast<double>(order_.size())
                 ? static_cast<std::int32_t>(places[row])
                 : kLevelGap;
    };
    return Levels{.codes = Buffer<std::int32_t>::generate(places.size(), code_at),
                  .names = own_texts(std::vector<std::string_view>(order_.begin(), order_.end())),
                  .is_fixed = true};
  }

  void describe(const CellCounter& changes, std::size_t rows, Findings& findings) const override {
    describe_unseen(changes, rows, usual_, findings);
  }

  bool knows(std::string_view level) const { return index_->find(level) != LevelIndex::kUnseen; }

 private:
  double number_of(std::int32_t place) const {
    if (place == LevelIndex::kUnseen) return unseen_;
    return std::cmp_equal(place, order_.size()) ? kGap : place;
  }

  std::vector<std::string> order_;
  double unseen_;
  std::shared_ptr<const LevelIndex> index_;
  DriftBaseline usual_;
  bool has_gap_words_;
};

}  // namespace

std::unique_ptr<Rule> make_ordinal(const LevelCounts& counts, const Options& options, FinishContext& context) {
  std::vector<std::string> order = options.words("order");
  if (const auto own = context.training().orders.find(context.slot().name);
      order.empty() && own != context.training().orders.end())
    order = own->second;
  const bool is_sorted = order.empty();
  std::size_t cells = 0;
  for (const auto& [level, count] : counts) {
    if (level.empty()) continue;
    if (is_sorted) order.push_back(level);
    cells += count;
  }
  if (is_sorted) sort_levels(order);
  const GapWords gap_words = gap_words_of(options);
  const bool had_gaps = std::ranges::any_of(counts, [](const auto& entry) { return is_null_word(entry.first); });
  auto rule = std::make_unique<Ordinal>(order, options.number("unseen"), usual_unseen(counts), gap_words,
                                        gap_words == GapWords::all || had_gaps);
  for (const auto& [level, count] : counts) {
    if (!rule->knows(level))
      fail("column {} has the level {}, which is not in the order.{}", in_quotes(context.slot().name), in_quotes(level),
           suggestion(level, order, "That has"));
  }
  context.note(Topic::encoded, cells, "numbered from 0 in the order " + printable(listed(order, 8)));
  return rule;
}

std::unique_ptr<Rule> load_ordinal(const Options& options, JsonReader& entry) {
  return std::make_unique<Ordinal>(entry.texts("levels"), entry.number("unseen"), DriftBaseline(entry),
                                   gap_words_of(options), !entry.has("gap_words") || entry.flag("gap_words"));
}

}  // namespace tamis
