#include "tamis/steps/ordinal.h"

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/steps/level_index.h"

namespace tamis {
namespace {

class Ordinal final : public Rule {
 public:
  Ordinal(std::vector<std::string> order, double unseen, UsualShare usual)
      : order_(std::move(order)), unseen_(unseen), usual_(usual) {
    std::vector<std::string> levels = order_;
    levels.emplace_back();
    if (std::set(levels.begin(), levels.end()).size() < levels.size()) fail("a level is blank, or is listed twice");
    index_ = LevelIndex(std::move(levels));
  }

  void save(Json& entry) const override {
    usual_.save(entry);
    entry.update({{"method", "ordinal"}, {"levels", order_}, {"unseen", unseen_}});
  }
  bool takes(Kind kind) const override { return kind <= Kind::category; }
  Layout outputs(const Slot& input) const override { return {input.made(input.name, Role::measure)}; }

  void apply(const Column& input, const Context& /*context*/, std::span<Column> outputs,
             Oddities& changes) const override {
    const Buffer<std::int32_t> places = index_.look_up(to_levels(input), changes);
    outputs[0] = Reals::generate(places.size(), [&](std::size_t row) -> double {
      if (places[row] == LevelIndex::kUnseen) return unseen_;
      return std::cmp_equal(places[row], order_.size()) ? kGap : places[row];
    });
  }

  void describe(const Oddities& changes, std::size_t rows, Findings& findings) const override {
    describe_unseen(changes, rows, usual_, findings);
  }

  bool knows(std::string_view level) const { return index_.find(level) != LevelIndex::kUnseen; }

 private:
  std::vector<std::string> order_;
  double unseen_;
  LevelIndex index_;
  UsualShare usual_;
};

}  // namespace

std::unique_ptr<Rule> make_ordinal(const LevelCounts& counts, const Options& options, Finishing& finishing) {
  std::vector<std::string> order = options.words("order");
  std::size_t cells = 0;
  for (const auto& [level, count] : counts) {
    if (level.empty()) continue;
    if (options.words("order").empty()) order.push_back(level);
    cells += count;
  }
  if (options.words("order").empty()) sort_levels(order);
  auto rule = std::make_unique<Ordinal>(order, options.number("unseen"), usual_unseen(counts));
  for (const auto& [level, count] : counts) {
    if (!rule->knows(level))
      fail("column {} has the level {}, which is not in the order.{}", in_quotes(finishing.slot().name),
           in_quotes(level), suggestion(level, order, "That has"));
  }
  finishing.note(Topic::encoded, cells, "numbered from 0 in the order " + printable(listed(order, 8)));
  return rule;
}

std::unique_ptr<Rule> load_ordinal(JsonReader& entry) {
  return std::make_unique<Ordinal>(entry.texts("levels"), entry.number("unseen"), UsualShare(entry));
}

}  // namespace tamis
