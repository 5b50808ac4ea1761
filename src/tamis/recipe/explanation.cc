#include "tamis/recipe/explanation.h"

#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/explain/shap.h"
#include "tamis/infer/names.h"
#include "tamis/select/rankings.h"

namespace tamis {
namespace {

std::vector<std::size_t> positions_for(const ForeignModel& model, const Table& table) {
  std::vector<std::string> names = table.schema.names();
  std::vector<std::size_t> positions;
  if (model.names.size() != model.forest.features) {
    if (names.size() != model.forest.features)
      fail("the model has {} without names, and the table has {}. Give --drop for the others, such as the target",
           counted(model.forest.features, "feature"), counted(names.size(), "column"));
    for (std::size_t j = 0; j < names.size(); ++j) positions.push_back(j);
    return positions;
  }
  // LightGBM writes a space as an underscore.
  const NameIndex exact(names);
  for (std::string& name : names) std::ranges::replace(name, ' ', '_');
  const NameIndex joined(names);
  for (const std::string& name : model.names) {
    const auto found = exact.find(name) ? exact.find(name) : joined.find(name);
    positions.push_back(found ? *found : find_column(name, table.schema.names()));
  }
  return positions;
}

}  // namespace

std::pair<std::vector<Column>, std::vector<std::string>> features_for(const ForeignModel& model, const Table& table) {
  const std::vector<std::size_t> positions = positions_for(model, table);
  const std::vector<std::string> truths = {"false", "true"};
  std::vector<Column> columns;
  std::vector<std::string> names;
  std::size_t lists = 0;
  for (std::size_t j = 0; j < positions.size(); ++j) {
    const Field& field = table.schema.fields[positions[j]];
    const Column& cells = table.rows.columns[positions[j]];
    const bool is_declared = std::ranges::binary_search(model.categories, j) && !model.levels.empty();
    const bool is_truth =
        field.kind == Kind::category && count_gaps(level_codes(cells, truths, kGap)) == count_gaps(cells);
    names.push_back(field.name);
    if (!is_declared && (is_truth || field.kind == Kind::number)) {
      columns.emplace_back(is_truth ? level_codes(cells, truths, kGap) : to_reals(cells));
    } else if (lists < model.levels.size() && (is_declared || model.levels.size() > model.categories.size())) {
      columns.emplace_back(level_codes(cells, model.levels[lists++], kGap));
    } else {
      fail("column {} must hold numbers, as it did when the model was trained", in_quotes(field.name));
    }
  }
  if (lists < model.levels.size())
    fail("the model's categories cannot be matched with the columns. Give --type COLUMN=category for each");
  return {std::move(columns), std::move(names)};
}

ExplainedSource::ExplainedSource(const Forest& forest, GroupedMatrix x, std::span<const std::string> sources,
                                 std::span<const std::string> outputs, Job job)
    : forest_(&forest),
      x_(std::move(x)),
      job_(std::move(job)),
      first_output_(forest.classes == 2 ? 1 : 0),
      expected_(expected_values(forest)) {
  UniqueNames unique;
  for (std::size_t k = first_output_; k < forest.outputs(); ++k) {
    const std::string suffix =
        forest.outputs() - first_output_ == 1 ? "" : '_' + (outputs.empty() ? std::to_string(k) : outputs[k]);
    for (const std::string& source : sources) names_.push_back(unique.claim(source + suffix));
    for (const char* own : {"base_value", "prediction"}) names_.push_back(unique.claim(own + suffix));
  }
}

Source::Piece ExplainedSource::next() {
  const std::size_t count =
      std::min(x_.matrix.rows - fetched_, std::clamp<std::size_t>(batch_rows_for(names_.size()), 512, 4096));
  if (count == 0) return {};
  return [this, count, first = std::exchange(fetched_, fetched_ + count)] { return explain(first, count); };
}

Batch ExplainedSource::explain(std::size_t first, std::size_t count) {
  GroupedMatrix part = x_;
  part.matrix = x_.matrix.slice(first, count);
  const Dense values = grouped_shap(*forest_, part, job_);
  const Dense predicted = predict(*forest_, part.matrix, job_);
  Batch batch{.rows = count, .first_row = first};
  std::vector<double> sizes(x_.groups);
  for (std::size_t k = first_output_; k < forest_->outputs(); ++k) {
    for (std::size_t group = 0; group < x_.groups; ++group) {
      batch.columns.emplace_back(Reals::copy_of(values.column(k * x_.groups + group)));
      for (const double value : values.column(k * x_.groups + group)) sizes[group] += std::abs(value);
    }
    batch.columns.emplace_back(Reals::generate(count, [&](std::size_t) { return expected_[k]; }));
    batch.columns.emplace_back(Reals::copy_of(predicted.column(k)));
  }
  const std::scoped_lock lock(mutex_);
  sizes_[first] = std::move(sizes);
  return batch;
}

std::vector<double> ExplainedSource::mean_sizes() const {
  std::vector<double> means(x_.groups);
  for (const auto& entry : sizes_) std::ranges::transform(means, entry.second, means.begin(), std::plus());
  for (double& mean : means) mean /= static_cast<double>(x_.matrix.rows * (forest_->outputs() - first_output_));
  return means;
}

}  // namespace tamis
