// Turns free text into a column for each of some words and pairs of words.
#include <nlohmann/json.hpp>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/base/random.h"
#include "tamis/base/words.h"
#include "tamis/infer/personal.h"
#include "tamis/models/validation/sample.h"
#include "tamis/select/significant_terms.h"
#include "tamis/stats/order.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/core/footprint.h"
#include "tamis/steps/core/sample_cost.h"
#include "tamis/text/term_columns.h"

namespace tamis {
namespace {

constexpr std::size_t kMostRows = 50'000;
constexpr std::size_t kEnoughRows = 200;
constexpr std::size_t kTermsShown = 20;

TermRules rules_of(const Options& options, const std::shared_ptr<WordCache>& cache) {
  WordOptions words{options.flag("stem"), options.texts("protect"), options.texts("stop_words")};
  for (const std::string& name : options.texts("stop_lists"))
    std::ranges::move(stop_words_of(static_cast<Language>(choose("stop_lists", name, kLanguageNames))),
                      std::back_inserter(words.stop_words));
  return {WordRules(words), 1, options.flag("pairs") ? 2U : 1U, cache};
}

class Terms final : public Rule {
 public:
  Terms(const Options& options, std::span<const std::string_view> terms, std::vector<std::string> names,
        std::vector<double> idf, const std::shared_ptr<WordCache>& cache = nullptr)
      : terms_(std::make_shared<TermColumns>(
            rules_of(options, cache), Vocabulary(terms),
            options.text("method") == "tfidf" ? Weighting{std::move(idf), Norm::l2} : Weighting())),
        names_(std::move(names)) {}

  static std::unique_ptr<Rule> load(const Options& options, JsonReader& entry) {
    std::vector<std::string> terms;
    std::vector<std::string> names;
    std::vector<double> idf;
    for (const Json& json : entry.list("outputs")) {
      JsonReader output(json);
      names.push_back(output.text("name"));
      terms.push_back(output.text("term"));
      if (options.text("method") == "tfidf") idf.push_back(output.number("idf"));
      output.finish();
    }
    return std::make_unique<Terms>(options, std::vector<std::string_view>(terms.begin(), terms.end()), std::move(names),
                                   std::move(idf));
  }

  void save(Json& entry) const override {
    Json& outputs = entry["outputs"] = Json::array();
    for (std::size_t j = 0; j < names_.size(); ++j) {
      outputs.push_back({{"name", names_[j]}, {"term", terms_->vocabulary.terms()[j]}});
      if (!terms_->weighting.idf.empty()) outputs.back()["idf"] = terms_->weighting.idf[j];
    }
  }

  bool takes(Kind kind) const override { return kind == Kind::text || kind == Kind::category; }

  Layout outputs(const Slot& input) const override {
    Layout layout;
    for (const std::string& name : names_) layout.push_back(input.made(name, Role::term));
    return layout;
  }

  void apply(const Column& input, const RuleContext& context, std::span<Column> outputs,
             CellCounter& /*changes*/) const override {
    std::ranges::move(terms_->of(to_levels(input), context.job != nullptr ? *context.job : Job(1)), outputs.begin());
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    std::vector<Expr> weights(names_.size());
    for (std::size_t j = 0; j < weights.size(); ++j) weights[j] = expr::term_weight(input, terms_, j);
    return weights;
  }

 private:
  std::shared_ptr<const TermColumns> terms_;
  std::vector<std::string> names_;
};

// One pass gathers a sample of the texts.
class TextState {
 public:
  static Suits suits(const Options& /*options*/, const Slot& slot) {
    return slot.kind == Kind::category ? Suits::if_named : suits_if(slot.kind == Kind::text);
  }

  TextState(const Setup& setup, const Slot& /*slot*/)
      : setup_(&setup),
        sampler_(setup.training.counts,
                 terms_cost(setup.training.text_bytes).rows_within(setup.training.sample_memory, kMostRows),
                 mix(setup.training.seed, kTermsShown)) {}

  bool wants_rows() const { return wants_rows_; }
  void end_pass() { wants_rows_ = false; }
  void serialise(Archive& archive) { archive(wants_rows_, texts_, labels_, keys_); }

  void update(const Column& column, const Batch& batch) {
    const Levels cells = to_levels(column);
    for (const std::uint32_t row : setup_->samples->rows(sampler_, batch)) {
      texts_.push_back(without_personal(cells[row]));
      keys_.push_back(batch.keys[row]);
      if (setup_->training.has_target) labels_.push_back(batch.target[row]);
    }
  }

  void merge(const TextState& later) {
    texts_.insert(texts_.end(), later.texts_.begin(), later.texts_.end());
    labels_.insert(labels_.end(), later.labels_.begin(), later.labels_.end());
    keys_.insert(keys_.end(), later.keys_.begin(), later.keys_.end());
  }

  std::unique_ptr<Rule> finish(FinishContext& context) const {
    const Options& options = setup_->options;
    const Corpus corpus = learn_terms(std::vector<std::string_view>(texts_.begin(), texts_.end()),
                                      rules_of(options, setup_->training.words),
                                      {.fewest_documents = options.number("min_count")}, setup_->job);
    const Texts& all = corpus.vocabulary.terms();
    if (all.empty()) {
      context.note(Topic::useless, 0,
                   fmt::format("free text with no word in {} rows or more", options.number("min_count")));
      return make_removal();
    }
    const std::vector<double> documents = document_counts(corpus.counts);
    const std::vector<SignificantTerm> significant =
        labels_.empty() ? std::vector<SignificantTerm>()
                        : significant_terms(corpus.counts, {labels_, setup_->training.classes}, keys_);
    if (significant.empty() && can_go(context.slot())) {
      context.note(Topic::rejected, 0, "free text in which no term goes with the target",
                   hint("keep", context.slot().feature));
      return make_removal();
    }
    const bool by_target = options.text("choose") != "frequency" && !significant.empty();
    std::vector<std::size_t> chosen = by_target ? std::vector<std::size_t>() : best_first(documents);
    for (const SignificantTerm& each : std::span(significant).first(by_target ? significant.size() : 0))
      chosen.push_back(each.term);
    chosen.resize(std::min(chosen.size(), static_cast<std::size_t>(options.number("max_terms"))));
    std::ranges::sort(chosen);

    std::vector<std::string_view> terms;
    std::vector<std::string> names;
    std::vector<double> idf;
    for (const std::size_t term : chosen) {
      names.push_back(context.make_name(terms.emplace_back(all[term])));
      idf.push_back(inverse_frequency(documents[term], texts_.size(), true));
    }
    context.note(Topic::encoded, setup_->training.rows(),
                 fmt::format("{} of its {}", options.text("method") == "tfidf" ? "tf-idf" : "counts",
                             counted(terms.size(), by_target ? "most significant term" : "commonest term")));
    for (const SignificantTerm& each : std::span(significant).first(std::min(significant.size(), kTermsShown))) {
      const std::vector<std::string>& classes = setup_->training.class_names;
      context.note(Topic::term, static_cast<std::size_t>(documents[each.term]),
                   std::string(all[each.term]) + (classes.size() > 2 ? " → " + classes[each.target] : ""), {}, each.r);
    }
    return std::make_unique<Terms>(options, terms, std::move(names), std::move(idf), setup_->training.words);
  }

 private:
  // A few rows prove nothing, and a model needs some column.
  bool can_go(const Slot& slot) const {
    const auto is_other_feature = [](const Slot& other) {
      return other.kind != Kind::text && other.role != Role::passed;
    };
    return setup_->options.text("choose") != "frequency" && labels_.size() >= kEnoughRows &&
           !setup_->training.keep.contains(slot.feature) && std::ranges::any_of(setup_->input, is_other_feature);
  }

  const Setup* setup_;
  Sampler sampler_;
  bool wants_rows_ = true;
  std::vector<std::string> texts_;
  std::vector<double> labels_;
  std::vector<std::uint64_t> keys_;
};

Traits text_traits(const Options& options) {
  return {.target = options.text("choose") == "target" ? TargetUse::required : TargetUse::optional,
          .needs_row_keys = true,
          .needs_all_kinds = true};
}

void estimate_terms(const Options& options, const Training& training, Footprint& footprint) {
  for (Footprint::Feature& feature : footprint.features) {
    if (feature.field->kind != Kind::text || feature.field->passed || std::exchange(feature.is_encoded, true)) continue;
    feature.columns = options.number("max_terms");
    footprint.text_bytes += static_cast<double>(feature.statistics->text_bytes) / static_cast<double>(footprint.rows);
  }
  const std::size_t rows = std::min(training.rows(), fewest_sample_rows(training.classes));
  if (footprint.text_bytes > 0)
    footprint.add_need(
        {terms_cost(footprint.text_bytes).bytes(rows / 2), "the terms of its texts", compose("{} them", hint("drop"))});
}

}  // namespace

StepType text_step() {
  const std::vector<std::string> none;
  return {
      .name = "text",
      .summary = "Turns free text into a column for each of some words and pairs of words.",
      .options =
          {
              {"method", "tfidf", "What a term's column holds.", {"tfidf", "counts"}},
              {"choose",
               "auto",
               "Which terms get a column. \"auto\" is by the target if there is one.",
               {"auto", "target", "frequency"}},
              {.name = "max_terms",
               .default_value = 300.0,
               .help = "The most terms for each column of text.",
               .min = 1,
               .max = 100'000,
               .whole = true},
              {.name = "min_count",
               .default_value = 5.0,
               .help = "The fewest rows that a term must be in.",
               .min = 1,
               .whole = true},
              {"pairs", true, "Also take pairs of neighbouring words."},
              {"stem", true, "Count the forms of an English word as one."},
              {"protect", none, "Terms that are never split or stemmed."},
              {"stop_words", none, "Words to leave out."},
              {"stop_lists",
               none,
               "Also leave out the commonest words of these languages.",
               {kLanguageNames.begin(), kLanguageNames.end()}},
          },
      .learn = ColumnLearner<TextState>::make,
      .load = load_rules<Terms::load>,
      .traits = text_traits,
      .estimate = estimate_terms,
  };
}

}  // namespace tamis
