// SHAP values for each row and feature of a dataset.
#pragma once

#include <map>
#include <mutex>

#include "tamis/models/dataset.h"
#include "tamis/models/forest.h"
#include "tamis/table/source.h"

namespace tamis {

// Its columns are the features, `base_value` and `prediction`, which is the sum of the others. With several outputs it
// has them for each, with its name as a suffix; of two classes, only for the second. The forest must outlive it.
class ExplainedSource final : public Source {
 public:
  ExplainedSource(const Forest& forest, ModelDataset data, std::span<const std::string> outputs, Job job);

  const std::vector<std::string>& names() const override { return names_; }
  void rewind() override { fetched_ = 0; }
  Piece next() override;
  double share_fetched() const override {
    return static_cast<double>(fetched_) / static_cast<double>(data_.x.matrix.rows);
  }

  // After a pass: the mean size of each feature's values.
  std::vector<double> mean_sizes() const;

 private:
  Batch explain(std::size_t first, std::size_t count);

  const Forest* forest_;
  ModelDataset data_;
  Job job_;
  std::size_t first_output_;
  std::vector<double> expected_;
  std::vector<std::string> names_;
  std::size_t fetched_ = 0;
  std::mutex mutex_;
  std::map<std::size_t, std::vector<double>> sizes_;  // By each batch's first row.
};

}  // namespace tamis
