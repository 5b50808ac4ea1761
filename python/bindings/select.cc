// Selectors. Each column of the caller's table is a group.
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <numeric>

#include "bindings.h"
#include "tamis/models/dataset.h"
#include "tamis/models/linear.h"
#include "tamis/models/linear/linear_form.h"
#include "tamis/models/presets.h"
#include "tamis/select/methods.h"
#include "tamis/select/search.h"
#include "tamis/select/stability.h"
#include "tamis/stats/kernels.h"

namespace tamis::python {
namespace {

using Positions = std::vector<std::size_t>;

// Each column is a feature. Those at `categories` hold levels, and the others numbers or times.
ModelDataset to_dataset(nb::handle cells, std::size_t rows, const Positions& categories, int threads) {
  std::vector<DatasetColumn> columns;
  for (Column& column : to_batch(cells, rows, threads).columns) {
    const std::string name = std::to_string(columns.size());
    const Kind kind = std::ranges::binary_search(categories, columns.size()) ? Kind::category
                      : std::holds_alternative<Times>(column)                ? Kind::date
                                                                             : Kind::number;
    if (kind == Kind::number && !std::holds_alternative<Reals>(column)) column = as_one_number(column);
    if (const auto* values = std::get_if<Reals>(&column); values != nullptr && kind == Kind::number) {
      const Extent extent = extent_of(*values);
      if (extent.count > 0 && (std::isinf(extent.min) || std::isinf(extent.max))) fail("X has an infinite value");
    }
    columns.push_back({name, name, std::move(column), kind});
  }
  return {std::move(columns), rows};
}

// Columns, and what to predict from them.
struct Problem {
  Problem(nb::handle columns, std::size_t rows, const Positions& categories, Vector y, std::size_t class_count,
          std::uint64_t own_seed, int thread_count)
      : data(to_dataset(columns, rows, categories, thread_count)),
        target(std::move(y)),
        classes(class_count),
        seed(own_seed),
        threads(thread_count) {}

  template <class Work>
  auto solve(const Work& work) const {
    std::invoke_result_t<Work, const RankingProblem&> result;
    run(threads, kMuchWork,
        [&](const Job& job) { result = work(RankingProblem{&data.x, {span_of(target), classes}, seed, job}); });
    return result;
  }

  ModelDataset data;
  Vector target;
  std::size_t classes;
  std::uint64_t seed;
  int threads;
};

// The model of a search, which is one of the three.
struct Searched {
  std::optional<double> ridge;
  bool has_intercept = true;
  std::optional<LogisticOptions> logistic;
  std::optional<ForestOptions> forest;
  Positions features_by_width;  // That the forest draws at a node.
  Metric metric = Metric::r2;
};

// Nothing if the table is too wide for the shortcut.
std::optional<Search> search_natively(const GroupedMatrix& x, const Labels& labels, std::span<const Split> splits,
                                      const Searched& model, const SearchOptions& options, const Job& job) {
  const Trainer train_own_forest = [&](const TrainingSet& set, const Job& inner) {
    ForestOptions forest = *model.forest;
    forest.categories = set.x.categories;
    forest.tree.max_features = model.features_by_width.at(set.x.matrix.width() - 1);
    return as_model(train_forest(set.x.matrix, set.labels, forest, inner));
  };
  const std::unique_ptr<SubsetScorer> subsets =
      model.ridge
          ? make_linear_scorer(Design(x.matrix, as_matrix(labels.values), model.has_intercept, job),
                               x.columns_by_group(), splits, {options.direction, *model.ridge, model.metric}, job)
          : make_refitting_scorer(
                x.columns_by_group(), options.direction,
                cross_validating(x, labels, splits,
                                 model.logistic ? logistic_trainer(*model.logistic) : train_own_forest, model.metric, 0,
                                 job),
                job);
  return subsets ? std::optional(search_greedily(*subsets, x.groups, options, job)) : std::nullopt;
}

void bind_search(nb::module_& module) {
  nb::enum_<Metric>(module, "Metric")
      .value("r2", Metric::r2)
      .value("neg_mean_squared_error", Metric::negative_squared_error)
      .value("accuracy", Metric::accuracy)
      .value("roc_auc", Metric::auc)
      .value("neg_log_loss", Metric::negative_log_loss);
  nb::class_<Searched>(module, "Searched")
      .def(nb::init<>())
      .def_rw("ridge", &Searched::ridge)
      .def_rw("has_intercept", &Searched::has_intercept)
      .def_rw("logistic", &Searched::logistic)
      .def_rw("forest", &Searched::forest)
      .def_rw("features_by_width", &Searched::features_by_width)
      .def_rw("metric", &Searched::metric);
  nb::class_<SearchOptions>(module, "SearchOptions")
      .def("__init__",
           [](SearchOptions* self, bool is_forward) {
             std::construct_at(self, is_forward ? Direction::forward : Direction::backward);
           })
      .def_rw("count", &SearchOptions::count)
      .def_rw("tolerance", &SearchOptions::tolerance);
  nb::class_<Search>(module, "Search").def_ro("steps", &Search::steps).def_ro("selected", &Search::selected);
  module.def(
      "search", [](const Grid& cells, Positions group_of, Positions categories, const Vector& y, std::size_t classes,
                   const nb::list& pairs, const Searched& model, const SearchOptions& options, int threads) {
        const std::size_t groups = std::ranges::max(group_of) + 1;
        const GroupedMatrix x{to_matrix(cells), std::move(group_of), groups, std::move(categories)};
        const std::vector<Split> splits = to_splits(pairs);
        std::optional<Search> search;
        run(threads, kMuchWork,
            [&](const Job& job) { search = search_natively(x, {span_of(y), classes}, splits, model, options, job); });
        return search;
      });
  module.def("search_by", [](std::size_t columns, const ScoreFunction& scorer, const SearchOptions& options) {
    std::vector<Positions> members(columns);
    for (std::size_t j = 0; j < columns; ++j) members[j] = {j};
    const auto subsets = make_refitting_scorer(std::move(members), options.direction, scorer, Job(1));
    return search_greedily(*subsets, columns, options, Job(1));
  });
}

}  // namespace

void bind_select(nb::module_& module) {
  nb::class_<Pick>(module, "Pick").def_ro("group", &Pick::group).def_ro("score", &Pick::score);
  nb::class_<SelectOptions>(module, "SelectOptions")
      .def(nb::init<>())
      .def_rw("method", &SelectOptions::method)
      .def_rw("count", &SelectOptions::count)
      .def_rw("threshold", &SelectOptions::threshold);
  nb::class_<Selection>(module, "Selection")
      .def_ro("selected", &Selection::selected)
      .def_ro("scores", &Selection::scores)
      .def_ro("reasons", &Selection::reasons);
  nb::class_<Problem>(module, "Problem")
      .def(nb::init<nb::handle, std::size_t, const Positions&, Vector, std::size_t, std::uint64_t, int>())
      .def("select",
           [](const Problem& self, const std::vector<std::string>& names, const SelectOptions& options) {
             return self.solve([&](const RankingProblem& problem) { return select_groups(problem, names, options); });
           })
      .def("selection_shares",
           [](const Problem& self, std::size_t picks, std::size_t halves) {
             return self.solve([&](const RankingProblem& problem) { return selection_shares(problem, picks, halves); });
           })
      .def("linear_form", [](const Problem& self) {
        auto [cells, group_of] = self.solve([](const RankingProblem& problem) {
          LinearForm form(*problem.x, Gaps::become_mean, problem.job);
          return std::pair(std::move(form.cells), form.x.group_of);
        });
        return nb::make_tuple(to_python(std::move(cells)), group_of);
      });
  module.def("usual_picks", usual_picks);
  module.def("false_pick_bound", false_pick_bound);
  bind_search(module);
}

}  // namespace tamis::python
