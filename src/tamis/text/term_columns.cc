#include "tamis/text/term_columns.h"

#include <numeric>

namespace tamis {
namespace {

constexpr std::size_t kBytesAtOnce = std::size_t{4} << 20U;  // Of text, whose terms take several times as much.

std::vector<SparseLines> weigh_in_parts(const TermColumns& terms, const Levels& cells, const Job& job) {
  const std::size_t rows = cells.codes.size();
  std::vector<SparseLines> parts;
  std::vector<std::string_view> texts;
  for (std::size_t first = 0; first < rows; first += texts.size()) {
    texts.clear();
    for (std::size_t bytes = 0; bytes < kBytesAtOnce && first + texts.size() < rows; bytes += texts.back().size())
      texts.push_back(cells[first + texts.size()]);
    weigh(parts.emplace_back(count_terms(texts, terms.rules, terms.vocabulary, job)), terms.weighting, job);
  }
  return parts;
}

}  // namespace

std::vector<SparseReals> TermColumns::of(const Levels& texts, const Job& job) const {
  const std::vector<SparseLines> parts = weigh_in_parts(*this, texts, job);
  std::vector<std::size_t> starts(vocabulary.terms().size() + 1);
  for (const SparseLines& part : parts) {
    for (std::size_t entry = 0; entry < part.start(part.count()); ++entry) ++starts[part.places[entry] + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<std::uint32_t> rows(starts.back());
  Reals values(starts.back());
  std::vector<std::size_t> ends = starts;
  for (std::uint32_t row = 0; const SparseLines& part : parts) {
    for (std::size_t i = 0; i < part.count(); ++i, ++row) {
      for (std::size_t entry = part.start(i); entry < part.start(i + 1); ++entry) {
        const std::size_t place = ends[part.places[entry]]++;
        rows.writable()[place] = row;
        values.writable()[place] = part.values[entry];
      }
    }
  }
  std::vector<SparseReals> columns(starts.size() - 1);
  for (std::size_t j = 0; j < columns.size(); ++j)
    columns[j] = {texts.codes.size(), rows.slice(starts[j], ends[j] - starts[j]),
                  values.slice(starts[j], ends[j] - starts[j])};
  return columns;
}

}  // namespace tamis
