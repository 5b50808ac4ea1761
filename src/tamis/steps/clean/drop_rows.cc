#include "tamis/steps/clean/drop_rows.h"

#include <algorithm>

#include "tamis/steps/core/column_learner.h"
#include "tamis/table/hashing.h"

namespace tamis {
namespace {

class GappyRows final : public RuleStep {
 public:
  GappyRows(const Options& options, std::vector<std::size_t> positions)
      : RuleStep({}, {}), positions_(std::move(positions)), most_(options.number("max_gaps")) {}

  const RowFilter* row_filter() const override { return this; }
  void serialise_for_training(Archive& archive) override { archive(positions_); }

  std::string which_rows() const override {
    return most_ == 0 ? "with a gap" : fmt::format("with over {:g}% gaps", 100 * most_);
  }

  void mark_rows(const Batch& batch, std::span<std::uint8_t> dropped) const override {
    std::vector<double> gaps(batch.rows);
    for (const std::size_t j : positions_) {
      if (count_gaps(batch.columns[j]) == 0) continue;
      for (std::size_t row = 0; row < batch.rows; ++row) gaps[row] += is_gap(batch.columns[j], row) ? 1 : 0;
    }
    for (std::size_t row = 0; row < batch.rows; ++row)
      dropped[row] = gaps[row] / static_cast<double>(positions_.size()) > most_ ? 1 : 0;
  }

 private:
  std::vector<std::size_t> positions_;
  double most_;
};

class GappyLearner final : public RowlessLearner<GappyLearner> {
 public:
  explicit GappyLearner(const Setup& setup) : setup_(&setup) {}

  std::unique_ptr<Step> finish(Findings& /*findings*/) override {
    return make_gappy_rows(setup_->options,
                           chosen_columns(*setup_, [](const Options&, const Slot&) { return Suits::yes; }));
  }

 private:
  const Setup* setup_;
};

class Repeats final : public RuleStep {
 public:
  explicit Repeats(std::vector<std::int64_t> positions) : RuleStep({}, {}), positions_(std::move(positions)) {}

  const RowFilter* row_filter() const override { return this; }
  std::string which_rows() const override { return "equal to an earlier one"; }

  void mark_rows(const Batch& batch, std::span<std::uint8_t> dropped) const override {
    for (std::size_t row = 0; row < batch.rows; ++row)
      dropped[row] = std::ranges::binary_search(positions_, batch.position(row)) ? 1 : 0;
  }

 private:
  std::vector<std::int64_t> positions_;
};

class RepeatLearner final : public Learner {
 public:
  explicit RepeatLearner(const Setup& setup)
      : positions_(chosen_columns(setup,
                                  [](const Options&, const Slot& slot) {
                                    return slot.kind == Kind::other        ? Suits::no
                                           : slot.kind == Kind::identifier ? Suits::if_named
                                                                           : Suits::yes;
                                  })),
        // Rows that agree in the columns that the user named are repeats, whatever their targets.
        with_target_(setup.training.has_target && !names_columns(setup.options)) {}

  std::unique_ptr<Learner> clone() const override { return std::make_unique<RepeatLearner>(*this); }
  bool wants_rows() const override { return true; }
  void serialise(Archive& archive) override { archive(rows_); }

  void update(const Batch& batch) override {
    std::vector<std::uint64_t> hashes(batch.rows);
    for (const std::size_t j : positions_) hash_cells(batch.columns[j], hashes);
    if (with_target_) hash_cells(batch.target, hashes);
    for (std::size_t row = 0; !positions_.empty() && row < batch.rows; ++row)
      rows_.push_back({hashes[row], batch.position(row)});
  }

  void merge(const Learner& later) override {
    const std::vector<Row>& others = dynamic_cast<const RepeatLearner&>(later).rows_;
    rows_.insert(rows_.end(), others.begin(), others.end());
  }

  std::unique_ptr<Step> finish(Findings& /*findings*/) override {
    std::ranges::sort(rows_, {}, [](const Row& row) { return std::pair(row.hash, row.position); });
    std::vector<std::int64_t> repeats;
    for (std::size_t i = 1; i < rows_.size(); ++i) {
      if (rows_[i].hash == rows_[i - 1].hash) repeats.push_back(rows_[i].position);
    }
    std::ranges::sort(repeats);
    return std::make_unique<Repeats>(std::move(repeats));
  }

 private:
  struct Row {
    std::uint64_t hash;
    std::int64_t position;
  };

  std::vector<std::size_t> positions_;
  bool with_target_;
  std::vector<Row> rows_;
};

}  // namespace

std::unique_ptr<Step> make_gappy_rows(const Options& options, std::vector<std::size_t> positions) {
  return std::make_unique<GappyRows>(options, std::move(positions));
}

std::unique_ptr<Learner> learn_gappy_rows(const Setup& setup) { return std::make_unique<GappyLearner>(setup); }

std::unique_ptr<Learner> learn_duplicate_rows(const Setup& setup) { return std::make_unique<RepeatLearner>(setup); }

}  // namespace tamis
