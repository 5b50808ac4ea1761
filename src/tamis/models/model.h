// What scores and searches ask of any model.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "tamis/base/job.h"
#include "tamis/base/memory.h"
#include "tamis/models/grouped.h"
#include "tamis/models/labels.h"

namespace tamis {

struct TrainingSet {
  GroupedMatrix x;
  Labels labels;
  std::uint64_t seed = 0;
  std::span<const std::uint64_t> keys;  // For a model that holds rows out to tune itself. Equal ones stay together.
  std::size_t memory = kAnyMemory;      // About the most that the model may take, however many classes there are.
  std::span<const double> weights;      // One for each row, or empty. The baseline models take them.
};

class Model {
 public:
  virtual ~Model() = default;

  // A column of numbers, or a column of probabilities for each class.
  virtual Dense predict(const Matrix& x, const Job& job) const = 0;
};

// The set's cells and labels must outlive the model.
using Trainer = std::function<std::unique_ptr<Model>(const TrainingSet& set, const Job& job)>;

}  // namespace tamis
