// Counts of words, and of runs of words, in documents; and their tf-idf, as scikit-learn defines it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/table/levels.h"
#include "tamis/table/sparse_matrix.h"
#include "tamis/text/splitter.h"
#include "tamis/text/word_cache.h"

namespace tamis {

// Terms, each with its column. A run of words is written with spaces.
class Vocabulary {
 public:
  // A term that is listed twice is an error.
  explicit Vocabulary(std::span<const std::string_view> terms);

  const Texts& terms() const { return terms_; }
  std::int32_t find(std::string_view term) const { return index_.find(term); }
  // False only if no term is a run with this word in it.
  bool may_be_in_run(std::string_view word) const;

 private:
  Texts terms_;
  Dictionary index_;
  std::optional<Dictionary> words_in_runs_;  // If the terms are few.
};

struct TermRules {
  WordRules words;
  std::size_t shortest = 1;  // Words in a term.
  std::size_t longest = 1;
  std::weak_ptr<WordCache> cache;  // While it lasts, `learn_terms` adds to it, and both functions look in it.
};

// Terms that the vocabulary lacks are left out.
SparseLines count_terms(std::span<const std::string_view> documents, const TermRules& rules,
                        const Vocabulary& vocabulary, const Job& job);

struct TermLimits {
  double fewest_documents = 1;
  double most_documents = 1e300;
  std::size_t most_terms =
      std::numeric_limits<std::size_t>::max();  // The most frequent stay; of equal ones, the first.
};

struct Corpus {
  Vocabulary vocabulary;  // Sorted by code point.
  SparseLines counts;
};

Corpus learn_terms(std::span<const std::string_view> documents, const TermRules& rules, const TermLimits& limits,
                   const Job& job);

// The number of documents with each term.
std::vector<double> document_counts(const SparseLines& counts);

// ln(documents / count) + 1. Smoothing adds a document that has every term.
double inverse_frequency(double count, std::size_t documents, bool smooth);

enum class Norm : std::uint8_t { none, l1, l2 };

struct Weighting {
  std::vector<double> idf;  // For each term, or empty.
  Norm norm = Norm::none;
  bool binary = false;     // A count is taken for 1.
  bool sublinear = false;  // A count is taken for 1 + ln(count).
};

void weigh(SparseLines& counts, const Weighting& weighting, const Job& job);

}  // namespace tamis
