#include "tamis/text/terms.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <ranges>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

// A dictionary that keeps copies of its texts.
class Lexicon {
 public:
  std::size_t add(std::string_view text) {
    const std::int32_t known = dictionary_.find(text);
    return static_cast<std::size_t>(known != kLevelGap ? known : dictionary_.add(storage_.emplace_back(text)));
  }
  const std::vector<std::string_view>& names() const { return dictionary_.names(); }

 private:
  std::deque<std::string> storage_;
  Dictionary dictionary_;
};

// ASCII is as quick to split as to look up. Protected terms change the words, and the cache knows no rules.
class CachedSplitter {
 public:
  CachedSplitter(const TermRules& rules, bool adds)
      : splitter_(rules.words), cache_(rules.words.protects_terms() ? nullptr : rules.cache.lock()), adds_(adds) {}

  std::span<const std::string_view> split(std::string_view text) {
    if (!cache_ || is_ascii(text)) return splitter_.split(text);
    if (cache_->find(text, found_)) return found_;
    const std::span<const std::string_view> words = splitter_.split(text);
    if (adds_) cache_->add(text, words);
    return words;
  }

 private:
  Splitter splitter_;
  std::shared_ptr<WordCache> cache_;
  bool adds_;
  std::vector<std::string_view> found_;
};

struct Entry {
  std::uint32_t term;
  std::uint32_t count;
};

// The counts of some documents in a row, with terms numbered as they were met.
struct Part {
  std::span<const std::string_view> documents;
  Lexicon terms;
  std::vector<Entry> entries;
  std::vector<std::size_t> ends;
  std::vector<std::int32_t> columns;  // For each term, or kLevelGap to leave it out.

  // With a vocabulary, it may leave out terms that this lacks.
  void count(const TermRules& rules, const Vocabulary* vocabulary, const Job& job) {
    constexpr std::size_t kStopped = ~std::size_t{0};
    CachedSplitter splitter(rules, vocabulary == nullptr);
    Lexicon words;
    std::vector<std::size_t> term_of_word;
    std::vector<std::size_t> last_entry;  // Of each term, from 1.
    std::vector<bool> may_be_in_run;      // For each word.
    std::vector<std::size_t> sequence;    // Of a document's words.
    std::string run;
    for (const std::string_view document : documents) {
      if (ends.size() % 256 == 0) job.check();
      const std::size_t first = entries.size();
      const auto add = [&](std::size_t term) {
        if (term >= last_entry.size()) last_entry.resize(2 * term + 1);
        if (last_entry[term] <= first) {
          entries.push_back({static_cast<std::uint32_t>(term), 0});
          last_entry[term] = entries.size();
        }
        ++entries[last_entry[term] - 1].count;
      };
      sequence.clear();
      for (const std::string_view word : splitter.split(document)) {
        const std::size_t code = words.add(word);
        if (code == term_of_word.size()) {
          const std::string form = rules.words.form_of(word);
          term_of_word.push_back(form.empty() ? kStopped : terms.add(form));
          may_be_in_run.push_back(rules.longest > 1 && (vocabulary == nullptr || vocabulary->may_be_in_run(form)));
        }
        if (term_of_word[code] != kStopped) sequence.push_back(code);
      }
      for (std::size_t i = 0; i < sequence.size(); ++i) {
        if (rules.shortest == 1) add(term_of_word[sequence[i]]);
        for (std::size_t length = 2; length <= std::min(rules.longest, sequence.size() - i); ++length) {
          const std::size_t last = sequence[i + length - 1];
          if (!may_be_in_run[sequence[i]] || !may_be_in_run[last]) break;
          if (length == 2) run = terms.names()[term_of_word[sequence[i]]];
          run.append(1, ' ').append(terms.names()[term_of_word[last]]);
          if (length >= rules.shortest) add(terms.add(run));
        }
      }
      ends.push_back(entries.size());
    }
  }
};

std::deque<Part> split_into_parts(std::span<const std::string_view> documents) {
  std::size_t total = 0;
  for (const std::string_view document : documents) total += document.size();
  const std::size_t enough = std::clamp<std::size_t>(total / 8, 1U << 15U, 1U << 22U);
  std::deque<Part> parts;
  for (std::size_t first = 0, last = 0; first < documents.size(); first = last) {
    for (std::size_t bytes = 0; last < documents.size() && bytes <= enough;) bytes += documents[last++].size();
    parts.emplace_back(documents.subspan(first, last - first));
  }
  return parts;
}

// Each part knows its columns.
SparseLines assemble(const std::deque<Part>& parts, std::size_t width, const Job& job) {
  std::vector<std::size_t> first_rows = {0};
  for (const Part& part : parts) first_rows.push_back(first_rows.back() + part.ends.size());
  SparseLines sparse{.length = width, .starts = Integers(first_rows.back() + 1)};
  std::int64_t* starts = sparse.starts.writable();
  starts[0] = 0;
  const auto for_each_row = [&](const auto& visit) {
    job.for_each(parts.size(), [&](std::size_t i) {
      std::vector<std::uint64_t> known;
      for (std::size_t row = 0, entry = 0; row < parts[i].ends.size(); ++row) {
        for (known.clear(); entry < parts[i].ends[row]; ++entry) {
          const auto [term, count] = parts[i].entries[entry];
          if (parts[i].columns[term] != kLevelGap)
            known.push_back(static_cast<std::uint64_t>(parts[i].columns[term]) << 32U | count);
        }
        visit(first_rows[i] + row, known);
      }
    });
  };
  for_each_row([&](std::size_t row, const std::vector<std::uint64_t>& known) { starts[row + 1] = std::ssize(known); });
  std::partial_sum(starts, starts + sparse.starts.size(), starts);
  sparse.places = Buffer<std::uint32_t>(sparse.start(sparse.count()));
  sparse.values = Reals(sparse.places.size());
  for_each_row([&](std::size_t row, std::vector<std::uint64_t>& known) {
    hwy::VQSort(known.data(), known.size(), hwy::SortAscending());
    for (std::size_t at = sparse.start(row); const std::uint64_t entry : known) {
      sparse.places.writable()[at] = static_cast<std::uint32_t>(entry >> 32U);
      sparse.values.writable()[at++] = static_cast<std::uint32_t>(entry);
    }
  });
  return sparse;
}

}  // namespace

Vocabulary::Vocabulary(std::span<const std::string_view> terms) : terms_(own_texts(terms)) {
  for (std::int32_t column = 0; const std::string_view term : terms_) {
    if (index_.add(term) != column++) fail("the term {} is listed twice", in_quotes(term));
  }
  constexpr std::size_t kFewTerms = 10'000;
  if (terms_.size() > kFewTerms) return;
  words_in_runs_.emplace();
  for (const std::string_view term : terms_) {
    if (term.find(' ') == std::string_view::npos) continue;
    for (const auto word : std::views::split(term, ' ')) words_in_runs_->add({word.begin(), word.end()});
  }
}

// A protected word may hold spaces itself.
bool Vocabulary::may_be_in_run(std::string_view word) const {
  return !words_in_runs_ || words_in_runs_->find(word.substr(0, word.find(' '))) != kLevelGap;
}

SparseLines count_terms(std::span<const std::string_view> documents, const TermRules& rules,
                        const Vocabulary& vocabulary, const Job& job) {
  std::deque<Part> parts = split_into_parts(documents);
  job.for_each(parts.size(), [&](std::size_t i) {
    parts[i].count(rules, &vocabulary, job);
    for (const std::string_view term : parts[i].terms.names()) parts[i].columns.push_back(vocabulary.find(term));
    parts[i].terms = {};
  });
  return assemble(parts, vocabulary.terms().size(), job);
}

Corpus learn_terms(std::span<const std::string_view> documents, const TermRules& rules, const TermLimits& limits,
                   const Job& job) {
  std::deque<Part> parts = split_into_parts(documents);
  job.for_each(parts.size(), [&](std::size_t i) { parts[i].count(rules, nullptr, job); });
  struct Total {
    std::string_view term;
    std::size_t code;
    double documents = 0;
    std::size_t count = 0;
  };
  Dictionary all;
  std::vector<Total> totals;
  std::size_t most = 0;
  for (const Part& part : parts) most += part.terms.names().size();
  totals.reserve(most);  // Growing would hold them twice.
  for (Part& part : parts) {
    const std::vector<std::string_view>& own = part.terms.names();
    part.columns.resize(own.size());
    all.add_all(own, part.columns.data());
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (std::cmp_equal(part.columns[i], totals.size())) totals.push_back({own[i], totals.size()});
    }
    for (const auto [term, count] : part.entries) {
      Total& total = totals[static_cast<std::size_t>(part.columns[term])];
      ++total.documents;
      total.count += count;
    }
  }
  std::vector<std::int32_t> columns(totals.size(), kLevelGap);
  std::erase_if(totals, [&](const Total& total) {
    return total.documents < std::max(1.0, limits.fewest_documents) || total.documents > limits.most_documents;
  });
  if (totals.size() > limits.most_terms) {
    std::ranges::nth_element(
        totals, totals.begin() + static_cast<std::ptrdiff_t>(limits.most_terms),
        [](const Total& a, const Total& b) { return std::tie(b.count, a.term) < std::tie(a.count, b.term); });
    totals.resize(limits.most_terms);
  }
  std::ranges::sort(totals, {}, &Total::term);
  std::vector<std::string_view> terms;
  for (const Total& total : totals) {
    columns[total.code] = static_cast<std::int32_t>(terms.size());
    terms.push_back(total.term);
  }
  for (Part& part : parts) {
    for (std::int32_t& column : part.columns) column = columns[static_cast<std::size_t>(column)];
  }
  return {Vocabulary(terms), assemble(parts, terms.size(), job)};
}

std::vector<double> document_counts(const SparseLines& counts) {
  std::vector<double> documents(counts.length);
  for (const std::uint32_t term : counts.places) ++documents[term];
  return documents;
}

double inverse_frequency(double count, std::size_t documents, bool smooth) {
  const double added = smooth ? 1 : 0;
  return std::log((static_cast<double>(documents) + added) / (count + added)) + 1;
}

void weigh(SparseLines& counts, const Weighting& weighting, const Job& job) {
  constexpr std::size_t kBlock = 2048;
  double* values = counts.values.writable();
  job.for_each((counts.count() + kBlock - 1) / kBlock, [&](std::size_t block) {
    for (std::size_t row = block * kBlock; row < std::min(counts.count(), (block + 1) * kBlock); ++row) {
      double sum = 0;
      for (std::size_t at = counts.start(row); at < counts.start(row + 1); ++at) {
        double& value = values[at];
        if (weighting.binary || weighting.sublinear) value = weighting.binary ? 1 : 1 + std::log(value);
        if (!weighting.idf.empty()) value *= weighting.idf[counts.places[at]];
        sum += weighting.norm == Norm::l2 ? value * value : std::abs(value);
      }
      if (weighting.norm == Norm::none || sum == 0) continue;
      const double size = weighting.norm == Norm::l2 ? std::sqrt(sum) : sum;
      for (std::size_t at = counts.start(row); at < counts.start(row + 1); ++at) values[at] /= size;
    }
  });
}

}  // namespace tamis
