#include "tamis/steps/encode/level_counts.h"

#include <nlohmann/json.hpp>

#include "tamis/infer/level_index.h"
#include "tamis/steps/encode/unseen_levels.h"

namespace tamis {
namespace {

// A level with one row is not kept, and counts 1 as an unseen one does.
class RowCounts final : public Rule {
 public:
  RowCounts(std::string name, std::vector<std::string> levels, std::span<const double> counts, GapWords gap_words)
      : name_(std::move(name)),
        index_(std::make_shared<LevelIndex>(std::move(levels), gap_words)),
        counts_(Reals::generate(counts.size() + 1, [&](std::size_t i) { return i == 0 ? 1 : counts[i - 1]; })) {
    if (counts.size() != index_->levels().size()) fail("there must be a count for each level");
  }

  void save(Json& entry) const override {
    entry.update({{"method", "count"},
                  {"output", name_},
                  {"levels", index_->levels()},
                  {"counts", std::vector(counts_.begin() + 1, counts_.end())}});
  }

  bool takes(Kind kind) const override { return kind <= Kind::category; }
  Layout outputs(const Slot& input) const override { return {input.made(name_, Role::measure)}; }

  void apply(const Column& input, const RuleContext& /*context*/, std::span<Column> outputs,
             CellCounter& /*changes*/) const override {
    CellCounter rare;
    const Buffer<std::int32_t> levels = index_->look_up(to_levels(input), rare);
    outputs[0] = Reals::generate(levels.size(),
                                 [&](std::size_t row) { return counts_[static_cast<std::size_t>(levels[row]) + 1]; });
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    return {expr::lookup(input, index_, counts_)};
  }

 private:
  std::string name_;
  std::shared_ptr<const LevelIndex> index_;
  Reals counts_;
};

}  // namespace

std::unique_ptr<Rule> make_level_counts(const LevelCounts& counts, const Options& options, FinishContext& context) {
  std::vector<std::string> levels;
  std::vector<double> rows;
  for (const auto& [level, count] : counts) {
    if (count < 2) continue;
    levels.push_back(level);
    rows.push_back(static_cast<double>(count));
  }
  context.note(Topic::encoded, context.training().rows(), "as the number of training rows with the same level");
  return std::make_unique<RowCounts>(context.make_name("count"), std::move(levels), rows, gap_words_of(options));
}

std::unique_ptr<Rule> load_level_counts(const Options& options, JsonReader& entry) {
  return std::make_unique<RowCounts>(entry.text("output"), entry.texts("levels"), entry.numbers("counts"),
                                     gap_words_of(options));
}

}  // namespace tamis
