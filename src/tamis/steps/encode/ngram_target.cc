#include "tamis/steps/encode/ngram_target.h"

#include <algorithm>
#include <deque>

#include <nlohmann/json.hpp>

#include "tamis/base/random.h"
#include "tamis/infer/name_meaning.h"
#include "tamis/infer/numbers.h"
#include "tamis/infer/personal.h"
#include "tamis/models/linear/sparse_ridge.h"
#include "tamis/select/linear_screen.h"
#include "tamis/stats/entropy.h"
#include "tamis/stats/order.h"
#include "tamis/stats/quantiles.h"
#include "tamis/stats/standard.h"
#include "tamis/steps/core/cell_sample.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/cross_fit.h"
#include "tamis/steps/core/row_sample.h"
#include "tamis/steps/encode/tokeniser.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::size_t kMostRows = 10'000;
constexpr std::size_t kSampledCells = 200'000;  // As if every column were sampled.
constexpr std::size_t kMostTokens = 2000;
constexpr std::size_t kFewestRows = 3;  // Of a token.
constexpr double kLeastGain = 0.002;    // As a share of the variance.
constexpr double kLongestMean = 100;    // Bytes of a cell, beyond which the column is prose.

// The distinct tokens of each name, as `code_of(token)` numbers them. It may give kLevelGap.
template <class CodeOf>
BinaryRows tokens_of(const Texts& names, const Tokeniser& tokeniser, std::deque<std::string>& lowered,
                     const CodeOf& code_of) {
  BinaryRows rows;
  std::vector<std::string_view> tokens;
  std::vector<std::size_t> last_rows;
  for (const std::string_view name : names) {
    tokeniser.cut(name, lowered.emplace_back(), tokens);
    for (const std::string_view token : tokens) {
      const std::int32_t code = code_of(token);
      if (code == kLevelGap) continue;
      const auto j = static_cast<std::uint32_t>(code);
      last_rows.resize(rows.width = std::max<std::size_t>(rows.width, j + 1));
      if (std::exchange(last_rows[j], rows.starts.size()) != rows.starts.size()) rows.columns.push_back(j);
    }
    rows.starts.push_back(rows.columns.size());
  }
  return rows;
}

class NgramTarget final : public Rule {
 public:
  // `model` has each token's weight, and then the intercept.
  NgramTarget(Tokeniser tokeniser, std::string name, std::vector<std::string> tokens, std::vector<double> model)
      : tokeniser_(std::move(tokeniser)), name_(std::move(name)), tokens_(std::move(tokens)), model_(std::move(model)) {
    for (const std::string& token : tokens_) index_.add(token);
    if (index_.names().size() + 1 != model_.size()) fail("there must be a weight for each token, which is listed once");
  }

  void cross_fit(Folds folds, std::vector<std::vector<double>> without_folds) {
    std::tie(folds_, without_folds_) = std::pair(folds, std::move(without_folds));
  }
  void serialise_for_training(Archive& archive) override { archive(folds_, without_folds_); }

  void save(Json& entry) const override {
    entry.update({{"output", name_},
                  {"intercept", model_.back()},
                  {"tokens", tokens_},
                  {"weights", std::span(model_).first(tokens_.size())}});
  }

  bool takes(Kind kind) const override { return holds_text(kind); }

  Layout outputs(const Slot& input) const override {
    Layout layout = {input, input.made(name_, Role::part)};
    layout.back().is_cross_fitted = true;
    return layout;
  }

  void apply(const Column& input, const RuleContext& context, std::span<Column> outputs,
             CellCounter& /*changes*/) const override {
    const bool cross_fits = context.mode == RowMode::training;
    if (cross_fits && (context.batch->keys.size() != size(input) || without_folds_.size() != folds_.count))
      misuse("training rows need their keys, and the step as it was fitted");
    const Levels cells = compact(to_levels(input));
    std::deque<std::string> lowered;
    const BinaryRows found =
        tokens_of(cells.names, tokeniser_, lowered, [&](std::string_view token) { return index_.find(token); });
    outputs[0] = input;
    outputs[1] = Reals::generate(cells.codes.size(), [&](std::size_t row) {
      const std::vector<double>& model = cross_fits ? without_folds_[folds_.of(*context.batch, row)] : model_;
      double sum = model.back();
      if (cells.codes[row] == kLevelGap) return sum;
      for (const std::uint32_t j : found[static_cast<std::size_t>(cells.codes[row])]) sum += model[j];
      return sum;
    });
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    const Expr lowered = expr::call(Op::lower, {input});
    std::vector<Expr> terms = {expr::number(model_.back())};
    for (std::size_t j = 0; j < tokens_.size(); ++j) {
      const std::array cases = {std::pair(tokeniser_.holds(lowered, tokens_[j]), expr::number(model_[j]))};
      terms.push_back(expr::choice(cases, expr::number(0)));
    }
    return {input, expr::sum(std::move(terms))};
  }

 private:
  Tokeniser tokeniser_;
  std::string name_;
  std::vector<std::string> tokens_;
  std::vector<double> model_;
  Dictionary index_;
  Folds folds_;
  std::vector<std::vector<double>> without_folds_;
};

// The commonest tokens in the `counted` rows, and those that each row has.
struct Vocabulary {
  std::vector<std::string> tokens;
  BinaryRows rows;

  // The digits in an identifier may tell a row's place in a sorted file.
  Vocabulary(const Levels& cells, std::span<const std::uint32_t> counted, const Tokeniser& tokeniser,
             bool takes_digits) {
    std::deque<std::string> lowered;
    Dictionary index;
    const BinaryRows by_level = tokens_of(cells.names, tokeniser, lowered, [&](std::string_view token) {
      return takes_digits || std::ranges::none_of(token, is_digit) ? index.add(token) : kLevelGap;
    });
    std::vector<std::size_t> level_rows(cells.names.size());
    for (const std::uint32_t row : counted) {
      if (cells.codes[row] != kLevelGap) ++level_rows[static_cast<std::size_t>(cells.codes[row])];
    }
    std::vector<double> counts(by_level.width);
    for (std::size_t level = 0; level < by_level.rows(); ++level) {
      for (const std::uint32_t j : by_level[level]) counts[j] += static_cast<double>(level_rows[level]);
    }
    std::vector<std::int32_t> places(counts.size(), kLevelGap);
    for (const std::size_t j : best_first(counts)) {
      if (counts[j] < kFewestRows || tokens.size() == kMostTokens) break;
      places[j] = static_cast<std::int32_t>(tokens.size());
      tokens.emplace_back(index.names()[j]);
    }
    rows.width = tokens.size();
    for (const std::int32_t level : cells.codes) {
      for (const std::uint32_t j :
           level == kLevelGap ? std::span<const std::uint32_t>() : by_level[static_cast<std::size_t>(level)]) {
        if (places[j] != kLevelGap) rows.columns.push_back(static_cast<std::uint32_t>(places[j]));
      }
      rows.starts.push_back(rows.columns.size());
    }
  }
};

// A model without each fold, and last one of all the rows. Each has its intercept after its weights.
std::vector<std::vector<double>> fit_models(const BinaryRows& x, const Batch& rows, const Folds& folds) {
  const std::vector<double> ends = quantiles_of(rows.target, {0.002, 0.998});
  std::vector<double> target(rows.target.begin(), rows.target.end());
  if (ends[0] < ends[1]) clip(rows.target, ends[0], ends[1], target.data());
  Dense weights(folds.count + 1, rows.rows);
  Dense targets = weights;
  std::vector<double> means(folds.count + 1, Moments(target).mean());
  for (std::size_t k = 0; k <= folds.count; ++k) {
    double sum = 0;
    double count = 0;
    for (std::size_t row = 0; row < rows.rows; ++row) {
      const std::size_t own = folds.of(rows, row);
      count += weights(k, row) = (folds.are_periods ? own < k : own != k) ? 1 : 0;
      sum += weights(k, row) * target[row];
    }
    if (count > 0) means[k] = sum / count;
    for (std::size_t row = 0; row < rows.rows; ++row) targets(k, row) = target[row] - means[k];
  }
  const double tokens_each = static_cast<double>(x.columns.size()) / static_cast<double>(rows.rows);
  const Dense solution = fit_sparse_ridges(x, weights, targets, 1 + 2 * tokens_each);
  std::vector<std::vector<double>> models(means.size());
  for (std::size_t k = 0; k < models.size(); ++k) {
    for (std::size_t j = 0; j < x.width; ++j) models[k].push_back(solution(k, j));
    models[k].push_back(means[k]);
  }
  return models;
}

class NgramState {
 public:
  static Suits suits(const Options& options, const Slot& slot) {
    if (!holds_text(slot.kind)) return Suits::no;
    return slot.kind == Kind::category || options.flag("careful") ? Suits::yes : Suits::if_named;
  }

  NgramState(const Setup& setup, const Slot& slot)
      : setup_(&setup),
        slot_(&slot),
        cells_(setup, 1000),
        sample_(setup.training, {static_cast<std::size_t>(&slot - setup.input.data())},
                std::clamp(kSampledCells / setup.input.size(), kMostRows / 4, kMostRows),
                mix(setup.training.seed, kMostTokens)) {}

  bool wants_rows() const { return cells_.wants_rows(); }

  void update(const Column& column, const Batch& batch) {
    cells_.update(column, batch);
    if (std::holds_alternative<Levels>(column)) sample_.update(batch);
  }

  void merge(const NgramState& later) {
    cells_.merge(later.cells_);
    sample_.merge(later.sample_);
  }

  void serialise(Archive& archive) { archive(cells_, sample_, tokens_, models_); }

  void end_pass() {
    cells_.end_pass();
    const Training& training = setup_->training;
    Batch rows = sample_.release(setup_->input, Job(1));
    if (rows.rows == 0 || (is_careful() && !are_names())) return;
    if (training.classes > 2) {
      const auto commonest = static_cast<double>(std::ranges::max_element(training.counts) - training.counts.begin());
      rows.target =
          Reals::generate(rows.rows, [&](std::size_t row) { return rows.target[row] == commonest ? 1.0 : 0.0; });
    }
    const auto& cells = std::get<Levels>(rows.columns[0]);
    Vocabulary vocabulary(cells, sample_.even_rows(rows), Tokeniser(setup_->options), slot_->kind != Kind::identifier);
    if (vocabulary.tokens.empty()) return;
    models_ = fit_models(vocabulary.rows, rows, Folds(training));
    if (!is_careful() || adds_to_means(vocabulary.rows, rows)) tokens_ = std::move(vocabulary.tokens);
  }

  std::unique_ptr<Rule> finish(FinishContext& context) const {
    if (tokens_.empty()) return nullptr;
    auto rule =
        std::make_unique<NgramTarget>(Tokeniser(setup_->options), context.make_name("ngrams"), tokens_, models_.back());
    rule->cross_fit(Folds(context.training()), {models_.begin(), models_.end() - 1});
    context.note(Topic::note, context.training().rows(),
                 fmt::format("a column is added for what its {} predict", counted(tokens_.size(), "n-gram")),
                 is_careful() ? std::optional(hint("type", name_of(slot_->kind), slot_->feature)) : std::nullopt);
    return rule;
  }

 private:
  bool is_careful() const { return setup_->options.flag("careful"); }

  bool are_names() const {
    double bytes = 0;
    for (const auto& [cell, count] : cells_.cells()) bytes += static_cast<double>(cell.size() * count);
    return cells_.may_be_split(*slot_, setup_->training) && !NameMeaning(slot_->name).is_identifier &&
           bytes <= kLongestMean * cells_.rows();
  }

  // Whether, on held-out rows, it says more than each level's own mean does.
  bool adds_to_means(const BinaryRows& x, const Batch& rows) const {
    const Training& training = setup_->training;
    const Folds folds(training);
    Dense predicted(rows.rows, 1);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      for (const std::uint32_t j : x[row]) predicted(row, 0) += models_[folds.of(rows, row)][j];
    }
    const Codes codes = codes_of(rows.columns[0]);
    const Reals means = CrossFittedValues::means_of(codes.of_row, codes.counts.size(), rows, training)
                            .look_up(codes.of_row, rows, RowMode::training);
    Dense standard(rows.rows, 2);
    to_z_scores(means, Moments(means), standard.column(0));
    to_z_scores(rows.target, Moments(rows.target), standard.column(1));
    LinearScreen screen(as_matrix(standard.column(0)), standard.column(1), {}, 1, Job(1));
    return !screen.add_best(std::move(predicted), {setup_->input.size(), kLeastGain, 1, {true}}).empty();
  }

  const Setup* setup_;
  const Slot* slot_;
  CellSample cells_;
  RowSample sample_;
  std::vector<std::string> tokens_;
  std::vector<std::vector<double>> models_;
};

}  // namespace

std::unique_ptr<Learner> learn_ngram_target(const Setup& setup) { return ColumnLearner<NgramState>::make(setup); }

std::unique_ptr<Rule> load_ngram_target(const Options& options, JsonReader& entry) {
  std::vector<double> model = entry.numbers("weights");
  model.push_back(entry.number("intercept"));
  return std::make_unique<NgramTarget>(Tokeniser(options), entry.text("output"), entry.texts("tokens"),
                                       std::move(model));
}

}  // namespace tamis
