#include "tamis/fit/held_rows.h"

#include "tamis/table/levels.h"

namespace tamis {
namespace {

class HeldSource final : public Source {
 public:
  HeldSource(const HeldRows& held, const Chain& chain, std::vector<std::string> names, bool all_rows, double row_bytes)
      : held_(&held),
        chain_(&chain),
        names_(std::move(names)),
        batch_rows_(rows_within(kBatchBytes, row_bytes + sizeof(double) * static_cast<double>(chain.widest()),
                                batch_rows_for(names_.size()))),
        rows_(all_rows || held.training_rows.empty() ? held.rows.rows : held.training_rows.size()) {
    if (!all_rows || held.training_rows.empty() || rows_ == held.training_rows.size()) finished_ = held.finished;
    if (!finished_ && chain.has_window()) chain.apply(finished_.emplace(held.rows), RowMode::training);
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
      finished_ ? densify(batch.columns) : chain_->apply(batch, RowMode::training);
      batch.first_row = first;
      spell_identifiers(batch, chain_->output());
      if (batch.columns.size() + 1 < names_.size()) batch.columns.emplace_back(batch.weights);
      if (batch.columns.size() < names_.size())
        batch.columns.push_back(rows_ == held_->rows.rows ? slice(held_->target, first, count)
                                                          : take(held_->target, chosen()));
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

void HeldRows::find_training_rows(const FitState& state, const Job& job) {
  const Chain& chain = state.training_recipe->chain;
  if (!chain.drops_rows() && !chain.has_window()) {
    if (state.rows_prepared == rows.rows) return;
    training_rows.reserve(state.rows_prepared);
    for (std::uint32_t row = 0; row < rows.rows; ++row) {
      if (rows.target.empty() || !std::isnan(rows.target[row])) training_rows.push_back(row);
    }
    return;
  }
  Batch training = state.builder.training_rows(rows, job);
  keep_columns(training, state.builder.layout(), chain.input());
  MemorySource source({}, training,
                      chain.has_window() ? training.rows : std::min(chain.batch_rows(), MemorySource::kBatchRows));
  std::uint32_t row = 0;
  const auto apply = [&](Batch batch) {
    chain.apply_for_fitting(batch, 0, nullptr, chain.has_window() ? &job : nullptr);
    return labelled_rows(std::move(batch), Job(1));
  };
  scan(source, job, apply, [&](Batch batch) {
    if (batch.rows < rows.rows) find_rows(rows, batch, row, training_rows);
    if (chain.has_window()) finished = std::move(batch);
  });
}

void HeldRows::keep_needed_columns(const FitState& state) {
  if (state.builder.target) target = rows.columns.back();
  keep_columns(rows, state.builder.layout(), state.recipe->chain.input());
}

std::unique_ptr<Source> HeldRows::prepared(const FitState& state, std::vector<std::string> names, bool all_rows) const {
  return std::make_unique<HeldSource>(*this, state.recipe->chain, std::move(names), all_rows, state.row_bytes);
}

void spell_identifiers(Batch& batch, const Layout& layout) {
  for (std::size_t j = 0; j < layout.size(); ++j) {
    if (layout[j].kind == Kind::identifier && layout[j].role != Role::passed)
      batch.columns[j] = to_levels(batch.columns[j]);
  }
}

}  // namespace tamis
