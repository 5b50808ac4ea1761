// Counts of words, and of runs of words, in documents; and their tf-idf, as scikit-learn defines it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/table/levels.h"
#include "tamis/text/splitter.h"

namespace tamis {

// A row for each document. Within one, the columns rise.
struct Sparse {
  std::vector<std::int64_t> starts = {0};  // Of each row's entries, and then their end.
  Buffer<std::int32_t> columns;
  Reals values;

  std::size_t rows() const { return starts.size() - 1; }
  std::size_t start(std::size_t row) const { return static_cast<std::size_t>(starts[row]); }
  std::size_t column(std::size_t entry) const { return static_cast<std::size_t>(columns[entry]); }
};

// Terms, each with its column. A run of words is written with spaces.
class Vocabulary {
 public:
  // A term that is listed twice is an error.
  explicit Vocabulary(std::span<const std::string_view> terms);

  const Texts& terms() const { return terms_; }
  std::int32_t find(std::string_view term) const { return index_.find(term); }

 private:
  Texts terms_;
  Dictionary index_;
};

struct TermRules {
  WordRules words;
  std::size_t shortest = 1;  // Words in a term.
  std::size_t longest = 1;
};

// Terms that the vocabulary lacks are left out.
Sparse count_terms(std::span<const std::string_view> documents, const TermRules& rules, const Vocabulary& vocabulary,
                   const Job& job);

struct TermLimits {
  double fewest_documents = 1;
  double most_documents = 1e300;
  std::size_t most_terms =
      std::numeric_limits<std::size_t>::max();  // The most frequent stay; of equal ones, the first.
};

struct Corpus {
  Vocabulary vocabulary;  // Sorted by code point.
  Sparse counts;
};

Corpus learn_terms(std::span<const std::string_view> documents, const TermRules& rules, const TermLimits& limits,
                   const Job& job);

// The number of documents with each term.
std::vector<double> document_counts(const Sparse& counts, std::size_t width);

// ln(documents / count) + 1. Smoothing adds a document that has every term.
double inverse_frequency(double count, std::size_t documents, bool smooth);

enum class Norm : std::uint8_t { none, l1, l2 };

struct Weighting {
  std::vector<double> idf;  // For each term, or empty.
  Norm norm = Norm::none;
  bool binary = false;     // A count is taken for 1.
  bool sublinear = false;  // A count is taken for 1 + ln(count).
};

void weigh(Sparse& counts, const Weighting& weighting, const Job& job);

}  // namespace tamis
