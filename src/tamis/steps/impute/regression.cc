#include "tamis/steps/impute/regression.h"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "tamis/base/random.h"
#include "tamis/base/words.h"
#include "tamis/expr/evaluator.h"
#include "tamis/linalg/cholesky.h"
#include "tamis/linalg/products.h"
#include "tamis/stats/order.h"
#include "tamis/stats/standard.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/row_sample.h"

namespace tamis {
namespace {

constexpr std::size_t kMostRows = 20'000;
constexpr std::size_t kMostPredictors = 20;

struct Predictor {
  std::string column;
  double mean = 0;
  double spread = 1;
  double weight = 0;  // Of its z-score.
};

struct GapModel {
  std::string column;
  double constant = 0;
  std::vector<Predictor> predictors;
  std::string indicator;  // The name of a column that marks the gaps, or nothing.

  // `inputs` has the column, and then the predictors.
  Expr filled(std::span<const Expr> inputs) const {
    std::vector<Expr> terms = {expr::number(constant)};
    for (const auto& [name, mean, spread, weight] : predictors) {
      const Expr score = expr::divide(expr::subtract(inputs[terms.size()], expr::number(mean)), expr::number(spread));
      terms.push_back(expr::multiply(expr::coalesce(score, expr::number(0)), expr::number(weight)));
    }
    return expr::coalesce(inputs[0], expr::coalesce(expr::sum(std::move(terms)), expr::number(constant)));
  }
};

class RegressionImputer final : public Step {
 public:
  explicit RegressionImputer(std::vector<GapModel> models) : models_(std::move(models)) {}

  Layout bind(const Layout& input) override {
    const auto positions = positions_in(input);
    const auto position_of = [&](const std::string& name) {
      if (!positions.contains(name) || input[positions.at(name)].kind != Kind::number)
        fail("no column of numbers {} reaches it", in_quotes(name));
      return positions.at(name);
    };
    Layout layout = input;
    bindings_.clear();
    for (const GapModel& model : models_) {
      std::vector<std::size_t> inputs = {position_of(model.column)};
      for (const Predictor& predictor : model.predictors) inputs.push_back(position_of(predictor.column));
      const Slot& own = input[inputs[0]];
      if (!model.predictors.empty())
        layout[inputs[0]].sources = made_feature(own.name, own.kind, input, inputs).sources;
      if (!model.indicator.empty()) layout.push_back(own.made(model.indicator, Role::indicator));
      const Expr filled = model.filled(column_expressions(Layout(inputs.size())));
      bindings_.push_back({std::move(inputs), Evaluator({&filled, 1}), own.feature});
    }
    return layout;
  }

  // The models see only the rows with a gap.
  void apply(Batch& batch, const ApplyContext& context) const override {
    const std::vector<Column> given = batch.columns;
    for (std::size_t i = 0; i < models_.size(); ++i) {
      const std::vector<std::size_t>& positions = bindings_[i].positions;
      Reals values = Reals::copy_of(to_reals(given[positions[0]]));
      if (!models_[i].indicator.empty())
        mark_gaps(values, std::get<Reals>(batch.columns.emplace_back(Reals(batch.rows))).writable());
      Buffer<std::uint32_t> rows(batch.rows);
      rows = rows.slice(0, list_gaps(values, rows.writable()));
      if (rows.empty()) continue;
      std::vector<Column> inputs;
      inputs.reserve(positions.size());
      for (const std::size_t j : positions) inputs.push_back(take(given[j], rows));
      const Reals filled = to_reals(bindings_[i].evaluator(inputs, rows.size())[0]);
      for (std::size_t gap = 0; gap < rows.size(); ++gap) values.writable()[rows[gap]] = filled[gap];
      batch.columns[positions[0]] = std::move(values);
      context.changes[i].count += rows.size();
    }
  }

  std::vector<Expr> lower(std::span<const Expr> inputs) const override {
    std::vector<Expr> columns(inputs.begin(), inputs.end());
    for (std::size_t i = 0; i < models_.size(); ++i) {
      std::vector<Expr> own;
      own.reserve(bindings_[i].positions.size());
      for (const std::size_t j : bindings_[i].positions) own.push_back(inputs[j]);
      columns[bindings_[i].positions[0]] = models_[i].filled(own);
      if (!models_[i].indicator.empty()) columns.push_back(expr::indicator(expr::is_gap(own[0])));
    }
    return columns;
  }

  NameSet inputs_for(const NameSet& live) const override {
    NameSet inputs = live;
    for (const GapModel& model : models_) {
      if (inputs.erase(model.indicator) > 0) inputs.insert(model.column);
      for (std::size_t i = 0; live.contains(model.column) && i < model.predictors.size(); ++i)
        inputs.insert(model.predictors[i].column);
    }
    return inputs;
  }

  bool prune(const Layout& /*input*/, const NameSet& live) override {
    for (GapModel& model : models_) {
      if (!live.contains(model.column)) model.predictors.clear();
    }
    std::erase_if(models_, [&](const GapModel& model) {
      return !live.contains(model.column) && !live.contains(model.indicator);
    });
    return !models_.empty();
  }

  std::size_t counters() const override { return models_.size(); }

  void describe(std::span<const CellCounter> changes, std::size_t /*rows*/, Findings& findings) const override {
    for (std::size_t i = 0; i < models_.size(); ++i) {
      if (const std::size_t count = changes[i].count; count > 0)
        findings.push_back({Topic::filled, bindings_[i].feature, count, counted(count, "gap") + " filled"});
    }
  }

  void save(Json& entry) const override {
    Json& columns = entry["columns"] = Json::array();
    for (const GapModel& model : models_) {
      Json& own = columns.emplace_back(
          Json{{"name", model.column}, {"constant", model.constant}, {"predictors", Json::array()}});
      for (const auto& [name, mean, spread, weight] : model.predictors)
        own["predictors"].push_back({{"name", name}, {"mean", mean}, {"spread", spread}, {"weight", weight}});
      if (!model.indicator.empty()) own["indicator"] = model.indicator;
    }
  }

 private:
  struct Binding {
    std::vector<std::size_t> positions;
    Evaluator evaluator;
    std::string feature;
  };

  std::vector<GapModel> models_;
  std::vector<Binding> bindings_;
};

// The sample's columns as z-scores, with 0 for a gap.
struct ZScores {
  ZScores(const Batch& rows, const Job& job) : moments(rows.columns.size()), cells(rows.rows, rows.columns.size()) {
    job.sized_for(rows.rows * moments.size()).for_each(moments.size(), [&](std::size_t j) {
      moments[j] = Moments(std::get<Reals>(rows.columns[j]));
      to_z_scores(std::get<Reals>(rows.columns[j]), moments[j], cells.column(j));
    });
  }

  std::vector<Moments> moments;
  Dense cells;
};

// Those whose correlation with column j is beyond chance, the strongest first.
std::vector<std::size_t> choose_predictors(const ZScores& scores, std::size_t j) {
  std::vector<double> strengths(scores.moments.size());
  for (std::size_t k = 0; k < strengths.size(); ++k)
    strengths[k] = k == j ? 0 : std::abs(dot(scores.cells.column(j), scores.cells.column(k)));
  std::vector<std::size_t> chosen = best_first(strengths);
  const auto known = static_cast<double>(scores.moments[j].count());
  std::erase_if(chosen, [&](std::size_t k) { return strengths[k] <= 2 * std::sqrt(known); });
  chosen.resize(std::min({chosen.size(), kMostPredictors, scores.moments[j].count() / 5}));
  return chosen;
}

// Ridge regression on the rows that have column j, with a penalty of one row. The constant's weight comes first.
std::vector<double> fit_weights(const ZScores& scores, const Reals& values, std::size_t j,
                                std::span<const std::size_t> predictors) {
  Dense known(values.size(), predictors.size() + 1);
  std::vector<double> right;
  Cholesky factor;
  for (std::size_t i = 0; i < known.width(); ++i) {
    for (std::size_t row = 0; row < values.size(); ++row)
      known(row, i) = std::isnan(values[row]) ? 0 : i == 0 ? 1 : scores.cells(row, predictors[i - 1]);
    std::vector<double> products;
    for (std::size_t k = 0; k <= i; ++k) products.push_back(dot(known.column(i), known.column(k)));
    products.back() += i == 0 ? 0 : 1;
    factor.add(std::move(products), true);
    right.push_back(dot(known.column(i), scores.cells.column(j)));
  }
  return factor.solve(std::move(right));
}

RowSample sample_for(const Setup& setup, std::span<const std::size_t> filled) {
  std::vector<std::size_t> positions;
  for (std::size_t j = 0; j < setup.input.size(); ++j) {
    const Slot& slot = setup.input[j];
    if (std::ranges::binary_search(filled, j) ||
        (slot.kind == Kind::number && slot.role < Role::term && !slot.is_cross_fitted))
      positions.push_back(j);
  }
  const std::size_t rows = setup.training.sample_rows(positions.size(), 0.5, kMostRows);
  return {{.counts = {setup.training.rows()}}, std::move(positions), rows, mix(setup.training.seed, kMostRows)};
}

class RegressionLearner final : public Learner {
 public:
  explicit RegressionLearner(const Setup& setup)
      : setup_(&setup),
        filled_(chosen_columns(setup,
                               [](const Options&, const Slot& slot) {
                                 return suits_if(slot.kind == Kind::number && !slot.is_cross_fitted);
                               })),
        gaps_(filled_.size()),
        sample_(sample_for(setup, filled_)) {}

  std::unique_ptr<Learner> clone() const override { return std::make_unique<RegressionLearner>(*this); }
  bool wants_rows() const override { return !filled_.empty(); }
  void serialise(Archive& archive) override { archive(gaps_, sample_); }

  void update(const Batch& batch) override {
    for (std::size_t i = 0; i < filled_.size(); ++i) gaps_[i] += count_gaps(batch.columns[filled_[i]]);
    sample_.update(batch);
  }

  void merge(const Learner& later) override {
    const auto& other = dynamic_cast<const RegressionLearner&>(later);
    std::ranges::transform(gaps_, other.gaps_, gaps_.begin(), std::plus());
    sample_.merge(other.sample_);
  }

  std::unique_ptr<Step> finish(Findings& findings) override {
    const Batch rows = sample_.release(setup_->input, setup_->job);
    const ZScores scores(rows, setup_->job);
    std::vector<GapModel> models(filled_.size());
    setup_->job.for_each(filled_.size(), [&](std::size_t i) { models[i] = fit(rows, scores, i); });
    FinishContext context(*setup_, findings);
    for (std::size_t i = 0; i < models.size(); ++i) {
      context.turn_to(setup_->input[filled_[i]]);
      if (gaps_[i] == 0 || context.slot().role != Role::measure) continue;
      if (setup_->options.flag("indicator") && !context.has_made("missing"))
        models[i].indicator = context.make_name("missing");
      std::vector<std::string> names;
      for (const Predictor& predictor : models[i].predictors) names.push_back(predictor.column);
      context.note(Topic::filled, gaps_[i],
                   counted(gaps_[i], "gap") + (names.empty() ? " filled with the mean, " + rounded(models[i].constant)
                                                             : " filled by regression on " + listed(names, 3)));
    }
    return std::make_unique<RegressionImputer>(std::move(models));
  }

 private:
  // A column without gaps gets only its mean, so that new rows need no other columns for its sake.
  GapModel fit(const Batch& rows, const ZScores& scores, std::size_t i) const {
    const std::vector<std::size_t>& positions = sample_.positions();
    const auto j = static_cast<std::size_t>(std::ranges::lower_bound(positions, filled_[i]) - positions.begin());
    const Moments& own = scores.moments[j];
    GapModel model{setup_->input[filled_[i]].name, own.mean()};
    const std::vector<std::size_t> predictors =
        gaps_[i] > 0 ? choose_predictors(scores, j) : std::vector<std::size_t>();
    if (predictors.empty()) return model;
    const std::vector<double> weights = fit_weights(scores, std::get<Reals>(rows.columns[j]), j, predictors);
    model.constant += weights[0] * own.deviation();
    for (const std::size_t k : predictors)
      model.predictors.push_back({setup_->input[positions[k]].name, scores.moments[k].mean(),
                                  scores.moments[k].deviation(),
                                  weights[model.predictors.size() + 1] * own.deviation()});
    return model;
  }

  const Setup* setup_;
  std::vector<std::size_t> filled_;
  std::vector<std::size_t> gaps_;
  RowSample sample_;
};

}  // namespace

std::unique_ptr<Learner> learn_regression_imputer(const Setup& setup) {
  return std::make_unique<RegressionLearner>(setup);
}

std::unique_ptr<Step> load_regression_imputer(JsonReader& entry) {
  std::vector<GapModel> models;
  for (const Json& json : entry.list("columns")) {
    JsonReader column(json);
    GapModel& model = models.emplace_back(column.text("name"), column.number("constant"));
    if (column.has("indicator")) model.indicator = column.text("indicator");
    for (const Json& item : column.list("predictors")) {
      JsonReader predictor(item);
      model.predictors.push_back(
          {predictor.text("name"), predictor.number("mean"), predictor.number("spread"), predictor.number("weight")});
      predictor.finish();
    }
    column.finish();
  }
  return std::make_unique<RegressionImputer>(std::move(models));
}

}  // namespace tamis
