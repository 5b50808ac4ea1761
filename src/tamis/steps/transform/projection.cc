#include "tamis/steps/transform/projection.h"

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/names.h"
#include "tamis/linalg/products.h"
#include "tamis/stats/moments.h"

namespace tamis {
namespace {

class LinearProjection final : public Step {
 public:
  LinearProjection(std::vector<ProjectionInput> inputs, std::vector<ProjectionOutput> outputs)
      : inputs_(std::move(inputs)), outputs_(std::move(outputs)) {}

  Layout bind(const Layout& input) override {
    const NameIndex index(names_of(input));
    positions_.clear();
    is_taken_.assign(input.size(), false);
    for (const ProjectionInput& taken : inputs_) {
      const auto found = index.find_exactly(taken.name);
      if (!found) fail("no column {} reaches it", in_quotes(taken.name));
      if (input[*found].kind != Kind::number || input[*found].role == Role::passed)
        fail("it cannot take {}", in_quotes(taken.name));
      positions_.push_back(*found);
      is_taken_[*found] = true;
    }
    Layout layout;
    for (std::size_t j = 0; j < input.size(); ++j) {
      if (!is_taken_[j]) layout.push_back(input[j]);
    }
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
      const std::string& name = outputs_[k].name;
      if (k > 0 && outputs_[k].inputs == outputs_[k - 1].inputs) {
        layout.push_back({.name = name, .feature = name, .sources = layout.back().sources});
      } else {
        std::vector<std::size_t> own;
        for (const std::size_t i : outputs_[k].inputs) own.push_back(positions_[i]);
        layout.push_back(made_feature(name, Kind::number, input, own));
      }
    }
    return layout;
  }

  NameSet inputs_for(const NameSet& live) const override {
    NameSet needed = live;
    std::vector<bool> is_needed(inputs_.size());
    for (const ProjectionOutput& output : outputs_) {
      if (needed.erase(output.name) == 0) continue;
      for (const std::size_t i : output.inputs) is_needed[i] = true;
    }
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (is_needed[i]) needed.insert(inputs_[i].name);
    }
    return needed;
  }

  bool prune(const Layout& input, const NameSet& live) override {
    const NameIndex index(names_of(input));
    const auto is_absent = [&](const ProjectionInput& taken) { return !index.find_exactly(taken.name); };
    std::erase_if(outputs_, [&](const ProjectionOutput& output) { return !live.contains(output.name); });
    std::vector<std::size_t> renumbered;
    for (std::size_t kept = 0; const ProjectionInput& taken : inputs_)
      renumbered.push_back(is_absent(taken) ? kept : kept++);
    for (ProjectionOutput& output : outputs_) {
      for (std::size_t& i : output.inputs) i = renumbered[i];
    }
    std::erase_if(inputs_, is_absent);
    return !inputs_.empty();
  }

  void apply(Batch& batch, const ApplyContext& /*context*/) const override {
    for (const std::size_t j : positions_) densify({&batch.columns[j], 1});
    constexpr std::size_t kBlock = 264;
    Reals sums(batch.rows * outputs_.size());
    Dense standard(std::min(kBlock, batch.rows), inputs_.size());
    std::vector<const double*> terms;
    std::vector<const double*> weights;
    for (std::size_t first = 0; first < batch.rows; first += kBlock) {
      const std::size_t count = std::min(kBlock, batch.rows - first);
      for (std::size_t i = 0; i < inputs_.size(); ++i) {
        const std::span<double> out = standard.column(i).first(count);
        standardise(std::span(std::get<Reals>(batch.columns[positions_[i]])).subspan(first, count), inputs_[i].centre,
                    inputs_[i].spread, out.data());
        fill_gaps(out, 0, out.data());
      }
      for (std::size_t k = 0; k < outputs_.size(); k += weights.size()) {
        terms.clear();
        weights.clear();
        for (const std::size_t i : outputs_[k].inputs) terms.push_back(standard.column(i).data());
        for (std::size_t next = k; next < outputs_.size() && outputs_[next].inputs == outputs_[k].inputs; ++next)
          weights.push_back(outputs_[next].weights.data());
        combine(terms, weights, Panel{sums.writable() + k * batch.rows + first, count, weights.size(), batch.rows});
      }
    }
    std::vector<Column> columns;
    for (std::size_t j = 0; j < is_taken_.size(); ++j) {
      if (!is_taken_[j]) columns.push_back(std::move(batch.columns[j]));
    }
    for (std::size_t k = 0; k < outputs_.size(); ++k) columns.emplace_back(sums.slice(k * batch.rows, batch.rows));
    batch.columns = std::move(columns);
  }

  std::vector<Expr> lower(std::span<const Expr> inputs) const override {
    std::vector<Expr> standard;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const Expr centred = expr::subtract(inputs[positions_[i]], expr::number(inputs_[i].centre));
      standard.push_back(expr::coalesce(expr::divide(centred, expr::number(inputs_[i].spread)), expr::number(0)));
    }
    std::vector<Expr> columns;
    for (std::size_t j = 0; j < is_taken_.size(); ++j) {
      if (!is_taken_[j]) columns.push_back(inputs[j]);
    }
    for (const ProjectionOutput& output : outputs_) {
      std::vector<Expr> terms(output.inputs.size());
      for (std::size_t i = 0; i < terms.size(); ++i)
        terms[i] = expr::multiply(standard[output.inputs[i]], expr::number(output.weights[i]));
      columns.push_back(expr::sum(std::move(terms)));
    }
    return columns;
  }

  void invert(Batch& batch) const override {
    std::vector<std::vector<const double*>> terms(inputs_.size());
    std::vector<std::vector<double>> weights(inputs_.size());
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
      const ProjectionOutput& output = outputs_[k];
      // Whitening can leave weights whose squares would vanish or overflow.
      const Extent extent = extent_of(output.weights);
      const double scale = extent.count > 0 ? unit_scale(std::max(-extent.min, extent.max)) : 1;
      double length = 0;
      for (const double weight : output.weights) length += (weight * scale) * (weight * scale);
      for (std::size_t i = 0; length > 0 && i < output.inputs.size(); ++i) {
        terms[output.inputs[i]].push_back(
            std::get<Reals>(batch.columns[batch.columns.size() - outputs_.size() + k]).data());
        weights[output.inputs[i]].push_back(output.weights[i] * scale / length * scale);
      }
    }
    std::vector<Column> columns(is_taken_.size());
    for (std::size_t j = 0, left = 0; j < columns.size(); ++j) {
      if (!is_taken_[j]) columns[j] = batch.columns[left++];
    }
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      Reals values(batch.rows);
      combine(terms[i], weights[i], {values.writable(), batch.rows});
      stretch(values, inputs_[i].spread, inputs_[i].centre, values.writable());
      columns[positions_[i]] = std::move(values);
    }
    batch.columns = std::move(columns);
  }

  void save(Json& entry) const override {
    Json columns = Json::array();
    Json outputs = Json::array();
    for (const ProjectionInput& input : inputs_)
      columns.push_back({{"name", input.name}, {"centre", input.centre}, {"spread", input.spread}});
    for (const ProjectionOutput& output : outputs_) {
      outputs.push_back({{"name", output.name},
                         {"deviation", output.deviation},
                         {"share", output.share},
                         {"inputs", output.inputs},
                         {"weights", output.weights}});
    }
    entry["columns"] = std::move(columns);
    entry["outputs"] = std::move(outputs);
  }

 private:
  std::vector<ProjectionInput> inputs_;
  std::vector<ProjectionOutput> outputs_;
  std::vector<std::size_t> positions_;
  std::vector<bool> is_taken_;
};

}  // namespace

std::unique_ptr<Step> make_projection(std::vector<ProjectionInput> inputs, std::vector<ProjectionOutput> outputs) {
  return std::make_unique<LinearProjection>(std::move(inputs), std::move(outputs));
}

std::unique_ptr<Step> load_projection(const Options& /*options*/, JsonReader& entry) {
  std::vector<ProjectionInput> inputs;
  for (const Json& json : entry.list("columns")) {
    JsonReader input(json);
    inputs.push_back({input.text("name"), input.number("centre"), input.number("spread")});
    if (inputs.back().spread <= 0) fail("\"spread\" must be above zero");
    input.finish();
  }
  std::vector<ProjectionOutput> outputs;
  for (const Json& json : entry.list("outputs")) {
    JsonReader reader(json);
    ProjectionOutput& output =
        outputs.emplace_back(reader.text("name"), std::vector<std::size_t>(), reader.numbers("weights"),
                             reader.number("deviation"), reader.number("share"));
    for (const double i : reader.numbers("inputs")) {
      if (i < 0 || i >= static_cast<double>(inputs.size())) fail("\"inputs\" must be positions in \"columns\"");
      output.inputs.push_back(static_cast<std::size_t>(i));
    }
    if (output.inputs.size() != output.weights.size()) fail("there must be a weight for each input");
    reader.finish();
  }
  return make_projection(std::move(inputs), std::move(outputs));
}

}  // namespace tamis
