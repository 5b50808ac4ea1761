// The training table after the last step.
#include "tamis/recipe/prepare.h"

namespace tamis {
namespace {

// As applying gives them, though they may be numbers here.
void spell_identifiers(Batch& batch, const Layout& layout) {
  for (std::size_t j = 0; j < layout.size(); ++j) {
    if (layout[j].kind == Kind::identifier && layout[j].role != Role::passed)
      batch.columns[j] = to_levels(batch.columns[j]);
  }
}

class HeldSource final : public Source {
 public:
  HeldSource(const HeldRows& held, const Chain& chain, std::vector<std::string> names, bool all_rows, double row_bytes)
      : held_(&held),
        chain_(&chain),
        names_(std::move(names)),
        batch_rows_(rows_within(kBatchBytes, row_bytes + sizeof(double) * static_cast<double>(chain.widest()),
                                batch_rows_for(names_.size()))),
        rows_(all_rows ? held.rows.rows : held.training_rows.size()) {
    if (rows_ == held.training_rows.size()) finished_ = held.finished;
    if (!finished_ && chain.reads_neighbours()) chain.apply(finished_.emplace(held.rows));
  }

  const std::vector<std::string>& names() const override { return names_; }
  void rewind() override { fetched_ = 0; }
  double share_fetched() const override { return static_cast<double>(fetched_) / static_cast<double>(rows_); }

  Piece next() override {
    if (fetched_ == rows_) return {};
    const std::size_t count = std::min(rows_ - fetched_, batch_rows_);
    return [this, count, first = std::exchange(fetched_, fetched_ + count)] {
      const auto chosen = [&] { return std::span(held_->training_rows).subspan(first, count); };
      Batch batch = finished_ || rows_ == held_->rows.rows ? slice(finished_ ? *finished_ : held_->rows, first, count)
                                                           : take(held_->rows, chosen(), Job(1));
      if (!finished_) chain_->apply(batch);
      batch.first_row = first;
      spell_identifiers(batch, chain_->output());
      if (batch.columns.size() < names_.size()) batch.columns.push_back(take(held_->target, chosen()));
      return batch;
    };
  }

 private:
  const HeldRows* held_;
  const Chain* chain_;
  std::vector<std::string> names_;
  std::size_t batch_rows_;
  std::size_t rows_;
  std::optional<Batch> finished_;
  std::size_t fetched_ = 0;
};

}  // namespace

std::unique_ptr<Source> prepared_rows(const Prepared& prepared, Shape shape) {
  const Recipe& recipe = *prepared.recipe;
  std::vector<std::string> names = names_of(recipe.chain.output());
  if (recipe.target && shape != Shape::all_rows) names.push_back(recipe.target->field.name);
  if (!prepared.streamed)
    return std::make_unique<HeldSource>(prepared.held, recipe.chain, std::move(names), shape == Shape::all_rows,
                                        prepared.row_bytes);
  const StreamedRows& streamed = *prepared.streamed;
  const auto finish = [&streamed, &builder = prepared.builder, layout = prepared.builder.layout()](Batch typed) {
    const Chain& chain = streamed.recipe->chain;
    const Batch labelled = builder.label(std::move(typed), Job(1));
    Batch batch = builder.training_rows(labelled, Job(1));
    keep_columns(batch, layout, chain.input());
    chain.apply_to_training(batch, 0, &streamed.carries);
    spell_identifiers(batch, chain.output());
    std::uint32_t row = 0;
    std::vector<std::uint32_t> rows;
    find_rows(labelled, batch, row, rows);
    if (builder.target) batch.columns.push_back(take(labelled.columns.back(), rows));
    return batch;
  };
  return std::make_unique<MappedSource>(*streamed.typed, std::move(names), finish);
}

}  // namespace tamis
