#include "tamis/select/methods.h"

#include <numeric>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/models/linear/linear_form.h"
#include "tamis/models/presets.h"
#include "tamis/select/leftover.h"
#include "tamis/select/search.h"
#include "tamis/select/shadows.h"
#include "tamis/select/stability.h"

namespace tamis {
namespace {

constexpr std::size_t kFewestRows = 50;  // With fewer, even a strong effect often fails the test against shadows.

constexpr std::string_view kNoBetter = "no better than shuffled columns";

Selection empty_selection(std::size_t groups, const std::string& reason) {
  return {.scores = std::vector<double>(groups),
          .reasons = std::vector(groups, reason),
          .causes = std::vector(groups, reason)};
}

std::size_t count_or_half(const RankingProblem& problem, const SelectOptions& options) {
  return std::min(problem.x->groups, options.count.value_or((problem.x->groups + 1) / 2));
}

std::string reason_for(const ShadowVerdict& verdict, const Leftover& leftover, std::span<const std::string> names) {
  if (leftover.sort == Leftover::Sort::curve) return "it explains a part of the target that the other columns miss";
  if (leftover.sort == Leftover::Sort::together)
    return "it matters together with " + in_quotes(names[leftover.partner]);
  if (leftover.sort == Leftover::Sort::faint) return "it may have a faint effect, which so few rows cannot rule out";
  if (!verdict.passes()) return "it predicts the target no better than shuffled columns do";
  if (verdict.forest.confirmed()) return "it clearly helps to predict the target";
  return verdict.wins_lasso() ? "it has a small, steady linear effect"
                              : "it may help a little, though the tests disagree";
}

std::string evidence_for(const ShadowVerdict& verdict) {
  return fmt::format("it ranked above every shuffled column in {} of {} forests, and in {} of {} Lasso fits",
                     verdict.forest.hits, verdict.forest.rounds, verdict.lasso_wins, kLassoDraws);
}

Selection by_shadows(const RankingProblem& problem, std::span<const std::string> names, const SelectOptions& options) {
  const GroupedMatrix& x = *problem.x;
  const auto keep_all = [&](const std::string& why) {
    Selection all = empty_selection(x.groups, "kept, since " + why);
    all.selected = best_first(all.scores);
    all.note = why + ", so selection kept every column";
    return all;
  };
  if (x.groups == 1) return {.selected = {0}, .scores = {1}, .reasons = {"kept, since it is the only column"}};
  if (x.matrix.rows < kFewestRows && !options.count)
    return keep_all(fmt::format("{} rows are too few to judge by", x.matrix.rows));
  std::optional<LinearForm> form;
  if (!x.categories.empty()) form.emplace(x, Gaps::stay, problem.job);
  const auto verdicts = shadow_test(form ? form->x : x, problem.labels, problem.seed, problem.job);
  if (std::ranges::none_of(verdicts, &ShadowVerdict::is_clear_signal) && !options.count)
    return keep_all("no signal was found");
  Selection selection;
  std::vector<bool> passed;
  for (const ShadowVerdict& verdict : verdicts) {
    selection.scores.push_back(verdict.forest.importance);
    passed.push_back(verdict.passes());
  }
  const std::vector<Leftover> leftovers =
      find_leftovers(form ? form->x : x, problem.labels, passed, selection.scores, problem.seed, problem.job);
  for (std::size_t group = 0; group < x.groups; ++group) {
    passed[group] = passed[group] || leftovers[group].sort != Leftover::Sort::none;
    selection.reasons.push_back(reason_for(verdicts[group], leftovers[group], names));
    selection.evidence.push_back(evidence_for(verdicts[group]));
    selection.causes.emplace_back(passed[group] ? "beyond the count" : kNoBetter);
  }
  selection.selected = best_first(selection.scores);
  const auto failed =
      std::ranges::stable_partition(selection.selected, [&](std::size_t group) { return passed[group]; });
  const std::size_t count = options.count ? count_or_half(problem, options) : x.groups - failed.size();
  for (std::size_t place = std::min(count, x.groups - failed.size()); place < std::max(count, x.groups - failed.size());
       ++place)
    selection.reasons[selection.selected[place]].insert(
        0, place < count ? "kept to make up the count, though " : "beyond the count, though ");
  selection.selected.resize(count);
  return selection;
}

Selection by_scores(std::vector<double> scores, std::string_view name, std::size_t count, std::optional<double> least) {
  Selection selection{best_first(scores), std::move(scores)};
  selection.reasons.resize(selection.scores.size());
  selection.causes.assign(selection.scores.size(), fmt::format("ranked too low by {}", name));
  std::size_t kept = 0;
  for (std::size_t place = 0; const std::size_t group : selection.selected) {
    const bool stays = ++place <= count && selection.scores[group] >= least.value_or(selection.scores[group]);
    selection.reasons[group] = fmt::format(
        fmt::runtime(stays ? "number {1} by {0}, with {2}" : "ranked too low by {0}, which puts it at {1} with {2}"),
        name, place, rounded(selection.scores[group]));
    kept += stays ? 1 : 0;
  }
  selection.selected.resize(kept);
  return selection;
}

Selection in_order(std::size_t groups, std::span<const Pick> picks, std::string_view by) {
  Selection selection = empty_selection(groups, fmt::format("not picked by {}", by));
  for (const Pick& pick : picks) {
    selection.selected.push_back(pick.group);
    selection.scores[pick.group] = pick.score;
    selection.reasons[pick.group] = fmt::format("pick {} of {}", selection.selected.size(), by);
  }
  return selection;
}

Selection by_lasso(const RankingProblem& problem, const SelectOptions& options) {
  const std::size_t groups = problem.x->groups;
  if (!options.count)
    return by_scores(rank_groups(ranking_method("lasso"), problem).scores, "the Lasso", groups,
                     options.threshold.value_or(1e-12));
  const LinearForm form(*problem.x, Gaps::become_mean, problem.job);
  const Dense targets = linear_targets(problem.labels);
  const Dense rows =
      split_rows(Design(form.x.matrix, targets.view(), true, problem.job), all_rows(targets.rows())).training;
  std::vector<Pick> picks;
  for (const std::size_t group : entry_order(rows, form.x, *options.count, problem.job)) picks.push_back({group});
  return in_order(groups, picks, "the Lasso's path");
}

Selection by_stability(const RankingProblem& problem, const SelectOptions& options) {
  const std::size_t groups = problem.x->groups;
  const std::size_t picks = std::min(groups, options.count.value_or(usual_picks(groups)));
  const std::optional<double> least = options.count ? options.threshold : options.threshold.value_or(0.75);
  if (least && (*least <= 0.5 || *least > 1)) fail("stability's threshold must be above 0.5 and at most 1");
  Selection selection =
      by_scores(selection_shares(problem, picks, 100), "stability", options.count.value_or(groups), least);
  const double reached = least.value_or(selection.selected.empty() ? 0 : selection.scores[selection.selected.back()]);
  if (reached > 0.5)
    selection.note = fmt::format("at most {:.2g} columns of noise are expected among those selected",
                                 false_pick_bound(picks, groups, reached));
  return selection;
}

Selection by_correlation(const RankingProblem& problem, std::span<const std::string> names,
                         const SelectOptions& options) {
  const auto rivals = find_redundant(problem, names, options.threshold.value_or(0.9));
  Selection selection = empty_selection(rivals.size(), "no better column repeats it");
  selection.causes.assign(rivals.size(), "a near copy");
  for (std::size_t group = 0; group < rivals.size(); ++group) {
    if (rivals[group]) selection.reasons[group] = "a near copy of " + in_quotes(names[*rivals[group]]);
    if (!rivals[group]) selection.selected.push_back(group);
  }
  return selection;
}

Selection by_search(const RankingProblem& problem, const SelectOptions& options) {
  const Direction direction = options.method == "forward" ? Direction::forward : Direction::backward;
  const std::vector<Split> splits = problem.splits();
  const LinearForm form(*problem.x, Gaps::become_mean, problem.job);
  const Dense targets = linear_targets(problem.labels);
  const Design design(form.x.matrix, targets.view(), true, problem.job);
  const bool has_classes = problem.labels.classes > 0;
  if (options.model == "logistic" && !has_classes)
    fail("the model logistic needs a target of classes. Give {} if it is one", hint("task", "classification"));
  const GroupedMatrix& x = options.model == "forest" ? *problem.x : form.x;
  // A slight ridge keeps a rare level, or a near copy, from ruining a fold.
  const std::unique_ptr<SubsetScorer> subsets =
      options.model == "linear"
          ? make_linear_scorer(design, x.columns_by_group(), splits, {direction, design.is_tall() ? 1.0 : 0},
                               problem.job)
          : make_refitting_scorer(x.columns_by_group(), direction,
                                  cross_validating(x, problem.labels, splits,
                                                   options.model == "forest" ? forest_trainer(ForestPreset::search)
                                                                             : logistic_trainer({.tolerance = 1e-4}),
                                                   has_classes ? Metric::auc : Metric::r2, problem.seed, problem.job),
                                  problem.job);
  if (!subsets)
    fail("a backward search needs no more columns than rows, and at most 3,000. Search forward, or rank first");
  const Search search = search_greedily(
      *subsets, x.groups,
      {direction, options.count, options.count ? options.threshold : options.threshold.value_or(0.001)}, problem.job);
  Selection selection = empty_selection(
      x.groups, direction == Direction::forward ? "not added by the forward search" : "left by the backward search");
  for (std::size_t i = 0; i < search.steps.size(); ++i) {
    const Pick& step = search.steps[i];
    selection.reasons[step.group] = fmt::format(
        fmt::runtime(direction == Direction::forward ? "added at step {} of the forward search"
                                                     : "removed by the backward search, which took it at step {}"),
        i + 1);
  }
  if (direction == Direction::backward) selection.causes.assign(x.groups, "removed by the backward search");
  selection.selected = search.selected;
  // A column's score is what it added, or what removing it would now cost.
  if (direction == Direction::forward) {
    double before = has_classes && options.model != "linear" ? 0.5 : 0;
    for (const Pick& step : search.steps) selection.scores[step.group] = step.score - std::exchange(before, step.score);
  } else if (search.selected.size() > 1) {
    const double last = search.steps.empty() ? subsets->score_of_all() : search.steps.back().score;
    for (std::size_t i = 0; const double without : subsets->scores_with(search.selected))
      selection.scores[search.selected[i++]] = last - without;
    std::ranges::stable_sort(selection.selected, std::greater(),
                             [&](std::size_t group) { return selection.scores[group]; });
  }
  selection.steps = search.steps;
  return selection;
}

}  // namespace

std::vector<std::string> selection_methods() {
  std::vector<std::string> names = {"auto", "forward", "backward", "stability", "mrmr", "correlation"};
  for (const RankingMethod& method : ranking_methods()) names.emplace_back(method.name);
  return names;
}

Selection select_groups(const RankingProblem& problem, std::span<const std::string> names,
                        const SelectOptions& options) {
  const std::string& method = options.method;
  if (method == "correlation") return by_correlation(problem, names, options);
  if (problem.labels.values.empty()) fail("selection needs a target. Give {}", hint("target"));
  if (method == "auto") return by_shadows(problem, names, options);
  if (method == "forward" || method == "backward") return by_search(problem, options);
  if (method == "stability") return by_stability(problem, options);
  if (method == "lasso") return by_lasso(problem, options);
  if (method == "mrmr")
    return in_order(problem.x->groups, pick_by_mrmr(problem, count_or_half(problem, options)), "mRMR");
  const std::size_t count = options.threshold && !options.count ? problem.x->groups : count_or_half(problem, options);
  return by_scores(rank_groups(ranking_method(method), problem).scores, method, count, options.threshold);
}

}  // namespace tamis
