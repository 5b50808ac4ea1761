#include "tamis/evaluate/explanation.h"

#include <cmath>

#include "tamis/explain/shap.h"
#include "tamis/infer/names.h"
#include "tamis/select/rankings.h"

namespace tamis {

ExplainedSource::ExplainedSource(const Forest& forest, ModelDataset data, std::span<const std::string> outputs, Job job)
    : forest_(&forest),
      data_(std::move(data)),
      job_(std::move(job)),
      first_output_(forest.classes == 2 ? 1 : 0),
      expected_(expected_values(forest)) {
  UniqueNames unique;
  for (std::size_t k = first_output_; k < forest.outputs(); ++k) {
    const std::string suffix =
        forest.outputs() - first_output_ == 1 ? "" : '_' + (outputs.empty() ? std::to_string(k) : outputs[k]);
    for (const std::string& feature : data_.features) names_.push_back(unique.claim(feature + suffix));
    for (const char* own : {"base_value", "prediction"}) names_.push_back(unique.claim(own + suffix));
  }
}

Source::Piece ExplainedSource::next() {
  const std::size_t count =
      std::min(data_.x.matrix.rows - fetched_, std::clamp<std::size_t>(batch_rows_for(names_.size()), 512, 4096));
  if (count == 0) return {};
  return [this, count, first = std::exchange(fetched_, fetched_ + count)] { return explain(first, count); };
}

Batch ExplainedSource::explain(std::size_t first, std::size_t count) {
  GroupedMatrix part = data_.x;
  part.matrix = data_.x.matrix.slice(first, count);
  const Dense values = grouped_shap(*forest_, part, job_);
  const Dense predicted = predict(*forest_, part.matrix, job_);
  Batch batch{.rows = count, .first_row = first};
  std::vector<double> sizes(data_.x.groups);
  for (std::size_t k = first_output_; k < forest_->outputs(); ++k) {
    for (std::size_t group = 0; group < data_.x.groups; ++group) {
      batch.columns.emplace_back(Reals::copy_of(values.column(k * data_.x.groups + group)));
      for (const double value : values.column(k * data_.x.groups + group)) sizes[group] += std::abs(value);
    }
    batch.columns.emplace_back(Reals::generate(count, [&](std::size_t) { return expected_[k]; }));
    batch.columns.emplace_back(Reals::copy_of(predicted.column(k)));
  }
  const std::scoped_lock lock(mutex_);
  sizes_[first] = std::move(sizes);
  return batch;
}

std::vector<double> ExplainedSource::mean_sizes() const {
  std::vector<double> means(data_.x.groups);
  for (const auto& entry : sizes_) std::ranges::transform(means, entry.second, means.begin(), std::plus());
  for (double& mean : means) mean /= static_cast<double>(data_.x.matrix.rows * (forest_->outputs() - first_output_));
  return means;
}

}  // namespace tamis
