// The phrases that the summary and the page share.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/base/words.h"
#include "tamis/report/report.h"

namespace tamis {
namespace {

std::string class_share(std::span<const std::size_t> class_rows, std::size_t k) {
  const double share =
      100 * static_cast<double>(class_rows[k]) / static_cast<double>(std::reduce(class_rows.begin(), class_rows.end()));
  return fmt::format("{:.{}f}%", share, std::min(share, 100 - share) < 0.5 ? 2 : 1);
}

}  // namespace

std::string describe_target(const Target& target, std::span<const std::size_t> class_rows) {
  if (target.classes.empty()) return target.field.name + ", a number";
  std::vector<std::string> classes;
  for (std::size_t k = 0; k < target.classes.size(); ++k)
    classes.push_back(fmt::format("{} ({})", target.classes[k], class_share(class_rows, k)));
  return fmt::format("{}, {} classes: {}", target.field.name, classes.size(), listed(classes, 5));
}

std::string describe_precision(const Report& report) {
  if (report.class_rows.size() != 2) return report.class_rows.empty() ? "" : "each class against the rest";
  const std::size_t positive = report.score->positive;
  return fmt::format(
      "for the class {}{}", in_quotes(report.target->classes[positive]),
      report.score->is_weighted ? "" : ", which is " + class_share(report.class_rows, positive) + " of the rows");
}

std::string describe_method(const Score& score) {
  const std::string metric = std::string(score.is_weighted ? "Weighted " : "") + (score.metric == "r2" ? "R²" : "AUC");
  if (score.by_time || score.by_group) {
    return fmt::format("{} on {}: mean ± sd of {}", metric,
                       !score.by_time   ? "rows of held-out groups"
                       : score.by_group ? "later rows of the same groups"
                                        : "later rows than it learned from",
                       score.splits > 1 ? counted(score.models[0].all.parts.size(), "split") + ", each refitted"
                       : score.by_time  ? "three parts of the last quarter"
                                        : "three parts of a quarter");
  }
  return score.splits > 1
             ? fmt::format("{} on held-out rows: mean ± sd of {} splits, each refitted", metric, score.splits)
             : fmt::format("{} on a held-out quarter of {} rows: mean ± sd of its three parts", metric,
                           grouped(score.rows));
}

std::string describe_verdict(const Report& report, const Score& score) {
  const double all = score.best_with_all().all.mean();
  const double selected = score.best_with_selected().selected.mean();
  if (std::max(all, selected) < (score.metric == "r2" ? 0.01 : 0.52))
    return "Neither model predicts much better than chance.";
  const auto rejects = [](const Findings& findings) {
    return std::ranges::count(findings, Topic::rejected, &Finding::topic) > 0;
  };
  if (score.verdict() == Verdict::unclear)
    return fmt::format("Selection {} {:.3f} on average, but the splits differ too much to be sure.",
                       selected > all ? "gains" : "loses", std::abs(selected - all));
  if (score.verdict() == Verdict::selection_gains) return fmt::format("Selection gains {:.3f}.", selected - all);
  if (score.verdict() == Verdict::selection_loses)
    return fmt::format("Selection loses {:.3f}{}.", all - selected,
                       report.is_automatic ? undo_note(hint("select", "none")).worded(report.wording) : "");
  return rejects(report.findings) || std::ranges::any_of(report.columns, rejects, &ColumnReport::findings)
             ? "Selection makes no measurable difference to the score."
             : "";
}

std::string describe_construction(const Score& score) {
  std::vector<std::string> gains;
  double largest = 0;
  for (const ModelScores& model : score.models) {
    if (model.unconstructed.parts.empty()) return "";
    const double gain = model.all.mean() - model.unconstructed.mean();
    gains.push_back(fmt::format("{:+.3f} for the {} model", gain, model.model));
    largest = std::max(largest, std::abs(gain));
  }
  if (largest < 0.0005) return "Searching for columns does not change the score.";
  return fmt::format("The search for columns, run again without the held-out rows, gives {}.",
                     listed(gains, gains.size()));
}

std::string describe_naive(const Score& score) {
  if (score.naive.parts.empty()) return "";
  return fmt::format("A naive forecast, which is {} as it stands, scores {}.", score.naive_column,
                     describe_scores(score.naive));
}

std::string describe_scores(const Scores& scores) {
  return fmt::format("{:.3f} ± {:.3f}", scores.mean(), scores.spread());
}

}  // namespace tamis
