// Mergeable samples of the training rows. They are chosen by their keys, so they do not depend on the batches.
#pragma once

#include <string>
#include <vector>

#include "tamis/models/validation/sample.h"
#include "tamis/steps/core/learner.h"

namespace tamis {

// Some columns of about `rows` rows, with their targets, keys, blocks and weights. A rare class is taken more densely.
class RowSample {
 public:
  RowSample(const Training& training, std::vector<std::size_t> positions, std::size_t rows, std::uint64_t seed);

  // In the steps' input. They are numbers, categories or dates.
  const std::vector<std::size_t>& positions() const { return positions_; }

  const Sampler& sampler() const { return sampler_; }

  void update(const Batch& batch);
  void merge(const RowSample& later);
  void serialise(Archive& archive) { archive(columns_, target_, weights_, keys_, blocks_); }

  // Those of the released rows that one rate for all classes would have taken. Whatever is chosen by them, such as a
  // list of levels, says nothing of any row's own class.
  std::vector<std::uint32_t> even_rows(const Batch& released) const { return even_sampler_.choose(released); }

  // In an order that does not depend on the one in which they came. The sample is then empty.
  Batch release(const Layout& input, const Job& job);

 private:
  // One of the lists is in use.
  struct Cells {
    std::vector<double> numbers;
    std::vector<std::string> texts;
    std::vector<std::int64_t> ticks;
    std::int64_t ticks_per_second = 1;

    void serialise(Archive& archive) { archive(numbers, texts, ticks, ticks_per_second); }
  };

  std::vector<std::size_t> positions_;
  Sampler sampler_;
  Sampler even_sampler_;
  std::vector<Cells> columns_;
  std::vector<double> target_;
  std::vector<double> weights_;
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> blocks_;
};

// A base for a learner that takes one sample, and learns from that when it finishes.
template <class Derived>
class SampleLearner : public Learner {
 public:
  std::unique_ptr<Learner> clone() const final { return std::make_unique<Derived>(static_cast<const Derived&>(*this)); }
  bool wants_rows() const final { return true; }
  const Sampler* sampler() const final { return &sample_.sampler(); }
  void update(const Batch& batch) final { sample_.update(batch); }
  void merge(const Learner& later) final { sample_.merge(dynamic_cast<const SampleLearner&>(later).sample_); }
  void serialise(Archive& archive) final { sample_.serialise(archive); }

 private:
  friend Derived;
  explicit SampleLearner(RowSample sample) : sample_(std::move(sample)) {}

  RowSample sample_;
};

// Gives every row the same chance, and takes up to `most` rows, or as few as `fewest` to stay within `cells`.
Sampler even_sampler(const Setup& setup, std::size_t most, std::size_t cells, std::size_t fewest = 1000);
// The same within the memory, for a state that keeps cells of each column.
Sampler column_sampler(const Setup& setup, std::size_t most);

// Numbers as they are, and times as seconds.
Reals as_numbers(const Column& column);

template <class T, class Cells>
void append_rows(std::vector<T>& sample, const Cells& cells, std::span<const std::uint32_t> rows) {
  for (const std::uint32_t row : rows) sample.emplace_back(cells[row]);
}

template <class T>
void append_all(std::vector<T>& sample, const std::vector<T>& later) {
  sample.insert(sample.end(), later.begin(), later.end());
}

}  // namespace tamis
