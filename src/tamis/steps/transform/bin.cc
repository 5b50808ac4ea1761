// Cuts numbers into bins, numbered from 0. A value on an edge goes up.
#include <cmath>
#include <numeric>

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/models/tree/grow.h"
#include "tamis/models/validation/sample.h"
#include "tamis/stats/counts.h"
#include "tamis/stats/evidence.h"
#include "tamis/stats/moments.h"
#include "tamis/stats/quantiles.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/transform/bin_table.h"
#include "tamis/steps/transform/ramps.h"

namespace tamis {
namespace {

constexpr std::size_t kTreeRows = 100'000;

std::vector<double> special_values(const Options& options) {
  if (options.is_number("special")) return options.numbers("special");
  if (!options.texts("special").empty()) fail("special must be a list of numbers");
  return {};
}

class Bins final : public Rule {
 public:
  // `edges` has the least value, the edges between bins, and the greatest value. `names` is empty or has one for each
  // bin. The bins of special values come after the others.
  Bins(std::vector<double> edges, std::vector<std::string> names, const Options& options)
      : edges_(std::move(edges)), names_(std::move(names)), special_(special_values(options)) {
    if (edges_.size() < 2 || !std::ranges::is_sorted(edges_)) fail("there must be two edges or more, in rising order");
    if (!names_.empty() && names_.size() != edges_.size() - 1) fail("there must be an output for each bin");
  }

  static std::unique_ptr<Rule> load(const Options& options, JsonReader& entry) {
    if (options.text("method") == "ramps") return load_ramps(entry);
    return std::make_unique<Bins>(entry.numbers("edges"),
                                  entry.has("outputs") ? entry.texts("outputs") : std::vector<std::string>(), options);
  }

  void save(Json& entry) const override {
    entry["edges"] = edges_;
    if (!names_.empty()) entry["outputs"] = names_;
  }

  Layout outputs(const Slot& input) const override {
    Layout layout;
    for (const std::string& name : names_) layout.push_back(input.made(name, Role::indicator));
    return names_.empty() ? Layout{input} : layout;
  }

  void apply(const Column& input, const RuleContext& /*context*/, std::span<Column> outputs,
             CellCounter& /*changes*/) const override {
    const auto& values = std::get<Reals>(input);
    Reals bins(values.size());
    count_edges(values, std::span(edges_).subspan(1, edges_.size() - 2), bins.writable());
    for (std::size_t i = special_.size(); i-- > 0;) {
      for (std::size_t row = 0; row < bins.size(); ++row)
        bins.writable()[row] = values[row] == special_[i] ? special_bin(i) : bins[row];
    }
    for (std::size_t bin = 0; bin < names_.size(); ++bin)
      outputs[bin] = Reals::generate(
          bins.size(), [&](std::size_t row) { return bins[row] == static_cast<double>(bin) ? 1.0 : 0.0; });
    if (names_.empty()) outputs[0] = std::move(bins);
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    std::vector cases = {std::pair(expr::is_gap(input), expr::number(kGap))};
    for (std::size_t i = 0; i < special_.size(); ++i)
      cases.emplace_back(expr::equal(input, expr::number(special_[i])), expr::number(special_bin(i)));
    for (std::size_t bin = 0; bin + 2 < edges_.size(); ++bin)
      cases.emplace_back(expr::less(input, expr::number(edges_[bin + 1])), expr::number(static_cast<double>(bin)));
    const Expr bin = expr::choice(cases, expr::number(static_cast<double>(edges_.size() - 2)));
    return names_.empty() ? std::vector{bin} : expr::one_hot(bin, names_.size());
  }

  // The middle of each bin, or its special value.
  Column invert(std::span<const Column> outputs) const override {
    const std::vector<std::int32_t> hottest = names_.empty() ? std::vector<std::int32_t>() : hottest_of(outputs);
    const Reals bins = names_.empty() ? to_reals(outputs[0]) : Reals::generate(hottest.size(), [&](std::size_t row) {
      return static_cast<double>(hottest[row]);
    });
    std::vector<double> values;
    for (std::size_t bin = 0; bin + 1 < edges_.size(); ++bin)
      values.push_back(std::midpoint(edges_[bin], edges_[bin + 1]));
    values.insert(values.end(), special_.begin(), special_.end());
    return Reals::generate(bins.size(), [&](std::size_t row) {
      return bins[row] >= 0 && bins[row] < static_cast<double>(values.size())
                 ? values[static_cast<std::size_t>(bins[row])]
                 : kGap;
    });
  }

 private:
  double special_bin(std::size_t i) const { return static_cast<double>(edges_.size() - 1 + i); }

  std::vector<double> edges_;
  std::vector<std::string> names_;
  std::vector<double> special_;
};

// Each edge is the least double that ⌊k·(x − min)/(max − min)⌋ puts in its bin.
std::vector<double> uniform_edges(Extent extent, std::size_t bins) {
  const double scale = unit_scale(std::max(-extent.min, extent.max));
  const double low = extent.min * scale;
  const double width = extent.max * scale - low;
  std::vector<double> edges;
  for (std::size_t bin = 1; width > 0 && bin < bins; ++bin) {
    double below = extent.min;
    double edge = extent.max;
    double middle = std::midpoint(below, edge);
    while (middle > below && middle < edge) {
      (static_cast<double>(bins) * (middle * scale - low) / width >= static_cast<double>(bin) ? edge : below) = middle;
      middle = std::midpoint(below, edge);
    }
    edges.push_back(edge);
  }
  return edges;
}

std::vector<double> tree_edges(std::span<const double> values, const Labels& labels, std::size_t bins,
                               double least_share, const Job& job) {
  Random random(0);
  const auto least = static_cast<std::size_t>(std::ceil(least_share * static_cast<double>(values.size())));
  const Tree tree =
      grow_tree(RankedTable(rank_columns(as_matrix(values), job), job), labels, std::vector(values.size(), 1.0),
                {.criterion = Criterion::entropy,
                 .max_depth = bins - 1,
                 .min_samples_leaf = std::max<std::size_t>(1, least),
                 .max_leaf_nodes = bins},
                random, job);
  std::vector<double> edges;
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    if (!tree.is_leaf(node))
      edges.push_back(std::nextafter(tree.nodes[node].threshold, std::numeric_limits<double>::infinity()));
  }
  std::ranges::sort(edges);
  return edges;
}

bool uses_target(const Options& options) {
  return options.text("method") == "tree" || options.text("method") == "monotone";
}

class BinState {
 public:
  static Suits suits(const Options& /*options*/, const Slot& slot) {
    return slot.kind != Kind::number ? Suits::no : slot.role == Role::measure ? Suits::yes : Suits::if_named;
  }

  BinState(const Setup& setup, const Slot& slot) : setup_(&setup) {
    if (method() != "quantile") return;
    std::vector<double> probabilities;
    for (std::size_t bin = 1; bin < bins(); ++bin)
      probabilities.push_back(static_cast<double>(bin) / static_cast<double>(bins()));
    quantiles_ = Quantiles(std::move(probabilities));
    if (setup.options.flag("averaged")) quantiles_.follow(QuartileRule::averaged);
    setup.training.announce(quantiles_, slot);
  }

  bool wants_rows() const { return phase_ != Phase::done; }

  void update(const Column& column, const Batch& batch) {
    const auto& values = std::get<Reals>(column);
    if (phase_ == Phase::extent) extent_.merge(extent_of(values));
    quantiles_.update(values);
    for (auto& entry : above_ties_) entry.second.update(values);
    if (!uses_target(setup_->options)) return;
    for (const std::uint32_t row :
         setup_->samples->rows({setup_->training.counts, kTreeRows, setup_->training.seed}, batch)) {
      sample_.push_back(values[row]);
      labels_.push_back(batch.target[row]);
    }
  }

  void merge(const BinState& later) {
    if (phase_ == Phase::extent) extent_.merge(later.extent_);
    quantiles_.merge(later.quantiles_);
    for (auto& [tie, values] : above_ties_) values.merge(later.above_ties_.at(tie));
    sample_.insert(sample_.end(), later.sample_.begin(), later.sample_.end());
    labels_.insert(labels_.end(), later.labels_.begin(), later.labels_.end());
  }

  void end_pass() {
    const Phase ended = std::exchange(phase_, Phase::done);
    if (extent_.count == 0) return;
    if (method() == "uniform") edges_ = uniform_edges(extent_, bins());
    if (!sample_.empty()) cut_by_target();
    if (ended == Phase::ties) {
      move_tied_edges();
    } else if (method() == "quantile" && !quantiles_.end_pass()) {
      phase_ = Phase::quantiles;
    } else if (method() == "quantile") {
      for (std::size_t i = 0; i + 1 < bins(); ++i) {
        if (quantiles_[i] <= (i == 0 ? extent_.min : edges_.back()))
          above_ties_[quantiles_[i]] = LeastValues(bins(), quantiles_[i]);
        edges_.push_back(quantiles_[i]);
      }
      if (!above_ties_.empty()) phase_ = Phase::ties;
    }
  }

  void serialise(Archive& archive) { archive(phase_, extent_, quantiles_, above_ties_, sample_, labels_, edges_); }

  std::unique_ptr<Rule> finish(FinishContext& context) const {
    std::vector<double> edges = {extent_.count > 0 ? extent_.min : 0};
    edges.insert(edges.end(), edges_.begin(), edges_.end());
    edges.push_back(extent_.count > 0 ? extent_.max : 0);
    std::vector<std::string> names;
    for (std::size_t bin = 0; setup_->options.flag("onehot") && bin <= edges_.size(); ++bin)
      names.push_back(context.make_name(std::to_string(bin)));
    std::vector<std::string> shown;
    for (const double edge : edges_) shown.push_back(rounded(edge));
    context.note(Topic::binned, extent_.count,
                 shown.empty() ? "put in one bin"
                               : fmt::format("cut into {} bins at {}", shown.size() + 1, fmt::join(shown, "; ")));
    if (!sample_.empty()) note_bins(edges, context);
    return std::make_unique<Bins>(std::move(edges), std::move(names), setup_->options);
  }

 private:
  enum class Phase : std::uint8_t { extent, quantiles, ties, done };

  const std::string& method() const { return setup_->options.text("method"); }
  std::size_t bins() const { return static_cast<std::size_t>(setup_->options.number("bins")); }

  void cut_by_target() {
    const Training& training = setup_->training;
    const std::vector<double> special = special_values(setup_->options);
    const bool is_tree = method() == "tree";
    std::vector<double> values;
    std::vector<double> labels;
    for (std::size_t row = 0; row < sample_.size(); ++row) {
      if (std::isnan(sample_[row]) || std::ranges::count(special, sample_[row]) > 0) continue;
      values.push_back(sample_[row]);
      labels.push_back(labels_[row]);
    }
    if (values.empty()) return;
    const double least_share =
        std::min(0.5, setup_->options.number("min_share") *
                          (is_tree ? 1 : static_cast<double>(sample_.size()) / static_cast<double>(values.size())));
    edges_ = is_tree ? tree_edges(values, {labels, training.classes}, bins(), least_share, setup_->job)
                     : monotone_edges(values, events_of(labels, training), {bins(), least_share, training.classes > 0});
  }

  void note_bins(const std::vector<double>& edges, FinishContext& context) const {
    Column bins;
    CellCounter unused;
    Bins(edges, {}, setup_->options).apply(Reals(sample_, nullptr), {}, {&bins, 1}, unused);
    note_bin_table(std::get<Reals>(bins), labels_, edges_, special_values(setup_->options), context);
  }

  // An edge that is not above the one before moves to the next distinct value, or goes if there is none.
  void move_tied_edges() {
    double last = extent_.min;
    for (const double edge : std::exchange(edges_, {})) {
      if (edge > last) {
        edges_.push_back(last = edge);
        continue;
      }
      const std::vector<ValueCount>& values = std::prev(above_ties_.upper_bound(last))->second.values();
      const auto next = std::ranges::upper_bound(values, last, {}, &ValueCount::value);
      if (next != values.end()) edges_.push_back(last = next->value);
    }
  }

  const Setup* setup_;
  Phase phase_ = Phase::extent;
  Extent extent_;
  Quantiles quantiles_;
  std::map<double, LeastValues> above_ties_;
  std::vector<double> sample_;
  std::vector<double> labels_;
  std::vector<double> edges_;
};

}  // namespace

StepType bin_step() {
  return {
      .name = "bin",
      .summary = "Cuts numbers into bins, numbered from 0.",
      .options =
          {
              {"method",
               "quantile",
               "Equal widths, equal counts, the cuts that tell most about the target, the same with a mean target that "
               "only rises or falls, or a piecewise-linear ramp for each bin.",
               {"uniform", "quantile", "tree", "monotone", "ramps"}},
              {.name = "bins", .default_value = 5.0, .help = "The most bins.", .min = 2, .max = 1000, .whole = true},
              {"onehot", false, "Give each bin a 0/1 column.", {}, {"uniform", "quantile", "tree"}},
              {"averaged",
               false,
               "Cut at a value, or midway between two, where NumPy's usual quantiles would interpolate.",
               {},
               {"quantile"}},
              {"careful", false, "Skip the columns whose effect on the target is a straight line.", {}, {"ramps"}},
              {.name = "min_share",
               .default_value = 0.05,
               .help = "The least share of the rows in a bin.",
               .methods = {"tree", "monotone"},
               .min = 0,
               .max = 0.5},
              {.name = "special",
               .default_value = std::vector<std::string>(),
               .help = "Codes, such as -1, that each get a bin after the others.",
               .methods = {"monotone"},
               .number_or_text = true},
          },
      .learn =
          [](const Setup& setup) {
            return setup.options.text("method") == "ramps" ? learn_ramps(setup) : ColumnLearner<BinState>::make(setup);
          },
      .load = load_rules<Bins::load>,
      .check = [](const Options& options) { special_values(options); },
      .traits =
          [](const Options& options) {
            return Traits{.target = uses_target(options)      ? TargetUse::required
                                    : options.flag("careful") ? TargetUse::optional
                                                              : TargetUse::none,
                          .finds_quantiles = options.text("method") == "quantile"};
          },
  };
}

}  // namespace tamis
