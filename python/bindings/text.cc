// Words, stems and counts of terms.
#include "bindings.h"
#include "tamis/base/words.h"
#include "tamis/text/stem.h"
#include "tamis/text/terms.h"

namespace tamis::python {
namespace {

using Names = std::vector<std::string>;

// Views of the strings' own UTF-8, which last as long as the tuple. None is an empty document.
std::vector<std::string_view> views_of(const nb::tuple& texts, std::size_t& bytes) {
  std::vector<std::string_view> views;
  views.reserve(texts.size());
  for (const nb::handle text : texts) {
    Py_ssize_t size = 0;
    const char* start = text.is_none() ? "" : PyUnicode_AsUTF8AndSize(text.ptr(), &size);
    if (start == nullptr) throw nb::python_error();
    bytes += views.emplace_back(start, static_cast<std::size_t>(size)).size();
  }
  return views;
}

nb::tuple sparse_to_python(const SparseLines& sparse) {
  return nb::make_tuple(to_python(sparse.values), to_array(sparse.places, {sparse.places.size()}),
                        to_array(sparse.starts, {sparse.starts.size()}));
}

// The terms, their idf and the documents' weights. Without a `known` vocabulary, one is learned.
nb::tuple fit_terms(const nb::tuple& texts, const TermRules& rules, const Vocabulary* known, const TermLimits& limits,
                    Weighting weighting, bool use_idf, bool smooth, int threads) {
  std::size_t bytes = 0;
  const std::vector<std::string_view> documents = views_of(texts, bytes);
  std::optional<Corpus> corpus;
  run(threads, bytes / 10, [&](const Job& job) {
    corpus = known != nullptr ? Corpus{*known, count_terms(documents, rules, *known, job)}
                              : learn_terms(documents, rules, limits, job);
    for (const double count : document_counts(corpus->counts)) {
      if (use_idf) weighting.idf.push_back(inverse_frequency(count, documents.size(), smooth));
    }
    weigh(corpus->counts, weighting, job);
  });
  return nb::make_tuple(corpus->vocabulary, to_python(Reals::copy_of(weighting.idf)), sparse_to_python(corpus->counts));
}

nb::tuple weigh_terms(const nb::tuple& texts, const TermRules& rules, const Vocabulary& vocabulary,
                      const Weighting& weighting, int threads) {
  if (!weighting.idf.empty() && weighting.idf.size() != vocabulary.terms().size())
    throw nb::value_error("idf_ must have a value for each term");
  std::size_t bytes = 0;
  const std::vector<std::string_view> documents = views_of(texts, bytes);
  SparseLines sparse;
  run(threads, bytes / 10, [&](const Job& job) {
    sparse = count_terms(documents, rules, vocabulary, job);
    weigh(sparse, weighting, job);
  });
  return sparse_to_python(sparse);
}

}  // namespace

void bind_text(nb::module_& module) {
  const auto terms_of = [](const Vocabulary& self) { return std::vector(self.terms().begin(), self.terms().end()); };
  const auto construct = [](Vocabulary* self, const Names& terms) {
    std::construct_at(self, std::vector<std::string_view>(terms.begin(), terms.end()));
  };
  nb::class_<Vocabulary>(module, "Vocabulary")
      .def("__init__", construct)
      .def("terms", terms_of)
      .def("__getstate__", terms_of)
      .def("__setstate__", construct);
  nb::class_<TermRules>(module, "TermRules")
      .def("__init__",
           [](TermRules* self, bool stem, Names protect, Names stop_words, std::size_t shortest, std::size_t longest) {
             std::construct_at(self, WordRules({stem, std::move(protect), std::move(stop_words)}), shortest, longest);
           })
      .def("words", [](const TermRules& self, std::string_view text) { return Splitter(self.words).forms(text); });
  nb::class_<TermLimits>(module, "TermLimits").def(nb::init<double, double, std::size_t>());
  nb::class_<Weighting>(module, "Weighting")
      .def("__init__", [](Weighting* self, const Vector& idf, int norm, bool binary, bool sublinear) {
        std::construct_at(self, std::vector(idf.data(), idf.data() + idf.size()), static_cast<Norm>(norm), binary,
                          sublinear);
      });
  module.def("stem", snowball_stem);
  module.def("stop_words", [](std::string_view name) {
    return stop_words_of(static_cast<Language>(choose("stop_words", name, kLanguageNames)));
  });
  module.def("fit_terms", fit_terms, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg());
  module.def("weigh_terms", weigh_terms);
}

}  // namespace tamis::python
