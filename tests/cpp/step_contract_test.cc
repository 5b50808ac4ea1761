// What every step must do, with each of its methods and each kind of target. The suite finds the steps in their table.
#include "step_helpers.h"
#include "tamis/base/words.h"
#include "tamis/expr/evaluator.h"
#include "tamis/fit/remote.h"
#include "tamis/recipe/prepare.h"

namespace tamis {
namespace {

struct Case {
  PlanStep step;
  bool has_classes = false;

  friend std::ostream& operator<<(std::ostream& out, const Case& own) {
    return out << own.step.name << to_json(own.step.options) << (own.has_classes ? " for classes" : "");
  }
};

bool is_valid(const PlanStep& step) {
  return error_of([&] { step.checked(); }).empty();
}

// A method at its defaults, apart from values that suit the sample; and again with its switches turned and its key
// columns given.
std::vector<PlanStep> variants_of(const StepType& type, const std::string& method) {
  const Values suitable = {{"offset", 1e303}, {"max_gaps", 0.3}};
  const Values keys = {{"time", "when"}, {"group", "few"}};
  PlanStep plain{type.name, method.empty() ? Values() : Values{{"method", method}}};
  const std::vector<std::string> formulas = {"ratio = plain / (copy - 1)", "tag = upper(few) || length(review)",
                                             "late = year(\"when\") > 2000 and ratio < huge"};
  for (const Values& needed : {Values{{"pattern", "c*"}}, Values{{"group", "few"}}, Values{{"formulas", formulas}}}) {
    PlanStep more = plain;
    more.options.insert(needed.begin(), needed.end());
    if (!is_valid(plain) && is_valid(more)) plain = more;
  }
  PlanStep turned = plain;
  for (const Option& option : type.options) {
    if (!takes_option(type.options, option, plain.options)) continue;
    if (suitable.contains(option.name))
      plain.options[option.name] = turned.options[option.name] = suitable.at(option.name);
    PlanStep more = turned;
    if (const bool* flag = std::get_if<bool>(&option.default_value)) more.options[option.name] = !*flag;
    if (keys.contains(option.name)) more.options[option.name] = keys.at(option.name);
    if (is_valid(more)) turned = more;
  }
  return turned.options == plain.options ? std::vector{plain} : std::vector{plain, turned};
}

std::vector<Case> every_case() {
  std::vector<Case> cases;
  for (const StepType& type : step_types()) {
    const auto methods = std::ranges::find(type.options, "method", &Option::name);
    for (const std::string& method : methods == type.options.end() ? std::vector<std::string>(1) : methods->choices) {
      for (const PlanStep& step : variants_of(type, method)) {
        if (step.traits().target != TargetUse::requires_classes) cases.push_back({step, false});
        if (step.traits().target != TargetUse::none) cases.push_back({step, true});
      }
    }
  }
  return cases;
}

class StepContract : public testing::TestWithParam<Case> {
 protected:
  static const PlanStep& step() { return GetParam().step; }

  static Chain fit(const Sample& sample, std::size_t batch_rows = kRows, int threads = 1) {
    Chain chain(sample.layout);
    fit_onto(chain, step(), sample, batch_rows, threads);
    return chain;
  }

  Chain fit(std::size_t batch_rows, int threads) const { return fit(sample_, batch_rows, threads); }
  Json learned(std::size_t batch_rows, int threads) const { return saved(*fit(batch_rows, threads).steps()[0].step); }

  Sample sample_{GetParam().has_classes};
};

double largest_in(const Column& column) {
  const auto* values = std::get_if<Reals>(&column);
  const Extent extent = values != nullptr ? extent_of(*values) : Extent();
  return extent.count == 0 ? 0 : std::max(-extent.min, extent.max);
}

// Numbers may differ by `tolerance` times the largest of their column or, for made features, of all of those.
void expect_close(std::span<const Column> found, std::span<const Column> expected, const Layout& layout,
                  double tolerance) {
  ASSERT_EQ(found.size(), expected.size());
  double largest_made = 0;
  for (std::size_t j = 0; j < layout.size(); ++j)
    largest_made = std::max(largest_made, layout[j].sources ? largest_in(expected[j]) : 0);
  for (std::size_t j = 0; j < layout.size(); ++j) {
    const double error = tolerance * (layout[j].sources ? largest_made : largest_in(expected[j]));
    for (std::size_t row = 0; row < size(expected[j]); ++row) {
      std::array<std::string, 2> cells;
      append_cell(found[j], row, cells[0]);
      append_cell(expected[j], row, cells[1]);
      if (cells[0] == cells[1]) continue;
      ASSERT_EQ(layout[j].kind, Kind::number) << layout[j].name << ": " << cells[0] << " and " << cells[1];
      ASSERT_NEAR(std::get<Reals>(found[j])[row], std::get<Reals>(expected[j])[row], error)
          << layout[j].name << ", row " << row;
    }
  }
}

TEST_P(StepContract, GivesTheSameAfterSavingAndLoading) {
  const Chain chain = fit(kRows, 1);
  const Json json = parse_json(pretty_json(chain.steps()[0].save()));
  Chain loaded(sample_.layout);
  loaded.append(FittedStep::load(json));
  EXPECT_EQ(loaded.steps()[0].save(), json);
  EXPECT_EQ(rows_of(loaded, sample_.new_rows()), rows_of(chain, sample_.new_rows()));
}

TEST_P(StepContract, GivesOneRowWhatItGivesItInABatch) {
  const Chain chain = fit(kRows, 1);
  const std::vector<std::string> whole = rows_of(chain, sample_.new_rows());
  ASSERT_EQ(whole.size(), kRows);
  for (std::size_t row = 0; row < kRows && !chain.has_window(); row += 7)
    ASSERT_EQ(rows_of(chain, slice(sample_.new_rows(), row, 1))[0], whole[row]);
}

TEST_P(StepContract, TakesABatchWithoutRows) {
  EXPECT_TRUE(rows_of(fit(kRows, 1), slice(sample_.new_rows(), 0, 0)).empty());
}

TEST_P(StepContract, MakesNothingInfinite) {
  EXPECT_THAT(rows_of(fit(kRows, 1), sample_.rows), testing::Each(testing::Not(testing::HasSubstr("inf"))));
}

TEST_P(StepContract, LearnsTheSameAtAnyNumberOfThreads) { EXPECT_EQ(learned(37, 1), learned(37, 2)); }

void expect_same_to_rounding(const Json& found, const Json& expected) {
  const nlohmann::json whole = nlohmann::json(expected).flatten();
  const nlohmann::json parts = nlohmann::json(found).flatten();
  ASSERT_EQ(parts.size(), whole.size());
  for (const auto& [path, value] : whole.items()) {
    if (value.is_number()) {
      // The weights of a component are accurate beside the largest of them, and a centre beside its spread.
      const std::string spread = path.substr(0, path.rfind('/')) + "/spread";
      const double floor = path.find("weights") != std::string::npos ? 1
                           : path.ends_with("/centre")               ? whole.value(spread, 0.0)
                                                                     : 0;
      ASSERT_NEAR(parts.at(path).get<double>(), value.get<double>(),
                  1e-11 * std::max(floor, std::abs(value.get<double>())))
          << path;
    } else {
      ASSERT_EQ(parts.at(path), value) << path;
    }
  }
}

TEST_P(StepContract, LearnsTheSameToRoundingFromAnyBatches) {
  for (const std::size_t batch_rows : {1U, 111U}) expect_same_to_rounding(learned(batch_rows, 1), learned(kRows, 1));
}

// Between steps whose learners may share its passes.
TEST_P(StepContract, LearnsTheSameHeldStreamedAndOnOtherMachines) {
  const Plan plan{{.target = "y", .task = GetParam().has_classes ? "classification" : "regression"},
                  {{"leaks"}, step(), {"encode", {{"method", "target"}}}, {"scale"}}};
  std::vector<std::string> names = names_of(sample_.layout);
  names.emplace_back("y");
  Batch table = sample_.new_rows();
  table.columns.emplace_back(sample_.rows.target);
  const auto recipe_within = [&](std::size_t memory) {
    MemorySource source(names, table, 70);
    return parse_json(prepare(source, plan, Extras::none, Job(2), memory).recipe->to_json());
  };
  const Json held = recipe_within(kAnyMemory);
  const std::size_t no_room = 3 * kLeastMemory / 4;
  const bool follows_time = step().options.contains("time") && !step().traits().keeps_cells;
  if (follows_time && !step().traits().adds_past) {
    EXPECT_THAT([&] { recipe_within(no_room); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("not sorted by time")));
    return;
  }
  expect_same_to_rounding(recipe_within(no_room), held);
  if (follows_time) return;  // Only Spark can move each group to one machine.
  const RunPass run = [&](const std::string& request) {
    std::vector<std::string> states;
    for (const auto& [first, count] : {std::pair(0U, 0U), std::pair(250U, 150U), std::pair(0U, 250U)}) {
      const std::unique_ptr<Worker> worker = Worker::for_request(request);
      if (count > 0) worker->update(slice(table, first, count));
      states.push_back(worker->state());
    }
    return states;
  };
  try {
    expect_same_to_rounding(parse_json(fit_remotely({.names = names, .run_pass = run}, plan, Job(1)).recipe.to_json()),
                            held);
  } catch (const Error& error) {
    EXPECT_TRUE(step().traits().needs_order);
    EXPECT_THAT(error.what(), testing::ContainsRegex(fmt::format("the step \"{}\".* needs an order", step().name)));
  }
}

TEST_P(StepContract, LearnsTheSameWhenItsStatesTravelAsBytes) {
  const StepType& type = step_type(step().name);
  const tamis::Setup setup{type.checked(step().options), sample_.layout, sample_.training, Job(1)};
  const auto sent = [&](Learner& learner) {
    Archive out;
    learner.serialise(out);
    Archive in(out.bytes());
    std::unique_ptr<Learner> received = type.learn(setup);
    received->serialise(in);
    return received;
  };
  std::unique_ptr<Learner> learner = type.learn(setup);
  Findings findings;
  std::unique_ptr<Step> fitted;
  while (!fitted) {
    const std::array workers = {sent(*learner), sent(*learner)};
    for (std::size_t half = 0; half < 2; ++half)
      workers[half]->update(slice(sample_.rows, half * kRows / 2, kRows / 2));
    learner = sent(*workers[0]);
    learner->merge(*sent(*workers[1]));
    fitted = learner->finish(findings);
  }
  // Rows that wait to be grouped are summed before they travel, and so in another order.
  if (step().options.contains("group")) {
    expect_same_to_rounding(saved(*fitted), learned(kRows / 2, 1));
  } else {
    EXPECT_EQ(saved(*fitted), learned(kRows / 2, 1));
  }
}

TEST_P(StepContract, SavesEveryOptionThatItsMethodTakes) {
  const Json options = fit(kRows, 1).steps()[0].save()["options"];
  const StepType& type = step_type(step().name);
  for (const Option& option : type.options)
    EXPECT_EQ(options.contains(option.name), takes_option(type.options, option, step().options)) << option.name;
}

// It is fitted on half the rows, so that the others have new levels and lie beyond its limits.
TEST_P(StepContract, LowersToExpressionsThatGiveWhatItGives) {
  Sample half = sample_;
  half.rows = slice(half.rows, 0, kRows / 2);
  half.training = recount(half.training, half.rows);
  const Chain chain = fit(half);
  if (chain.has_window()) {
    EXPECT_THAT(error_of([&] { std::ignore = Evaluator(chain.lower()); }), testing::HasSubstr("reads other rows"));
    return;
  }
  Batch applied = sample_.new_rows();
  chain.apply(applied);
  const std::vector<Expr> lowered = chain.lower();
  expect_close(Evaluator(lowered)(sample_.rows.columns, kRows), applied.columns, chain.output(), 1e-13);
  for (std::size_t j = 0; j < lowered.size(); ++j) EXPECT_EQ(lowered[j]->type, expr_type_of(chain.output()[j].kind));
}

// The inverse of a projection cannot restore what that lost, but it gives rows that project to the same.
TEST_P(StepContract, InvertsToRowsThatItTakesBackToTheSame) {
  const Chain chain = fit(kRows, 1);
  Batch applied = sample_.new_rows();
  chain.apply(applied);
  Batch again = applied;
  if (const std::string error = error_of([&] { chain.invert(again); }); !error.empty()) {
    EXPECT_EQ(error, fmt::format("the step \"{}\": it has no inverse", step().name));
    return;
  }
  ASSERT_EQ(again.columns.size(), sample_.layout.size());
  // A pool of rare levels inverts to a gap, since it does not say which level it was.
  std::vector<std::uint32_t> known;
  for (std::uint32_t row = 0; row < again.rows; ++row) {
    const auto is_lost = [&](const Column& column) {
      return std::holds_alternative<Levels>(column) && std::get<Levels>(column).codes[row] == kLevelGap;
    };
    if (std::ranges::none_of(again.columns, is_lost)) known.push_back(row);
  }
  ASSERT_FALSE(known.empty());
  chain.apply(again);
  expect_close(take(again, known, Job(1)).columns, take(applied, known, Job(1)).columns, chain.output(), 1e-9);
}

TEST_P(StepContract, GivesTheSameWhenItIsPruned) {
  const Chain fitted = fit(kRows, 1);
  const Layout& outputs = fitted.output();
  Random random(5);
  for (const std::size_t share : {1U, 3U, 3U, 8U, 8U, 1000U}) {
    // Of the outputs, the last and about one in `share` stay.
    Json dropped = Json::array();
    for (std::size_t j = 0; j + 1 < outputs.size(); ++j) {
      if (random.below(share) > 0) dropped.push_back({{"name", outputs[j].name}});
    }
    Chain whole(sample_.layout);
    whole.append(FittedStep::load(fitted.steps()[0].save()));
    whole.append(FittedStep::load({{"step", "leaks"}, {"options", Json::object()}, {"columns", dropped}}));
    Chain pruned(sample_.layout);
    for (const FittedStep& each : whole.steps()) pruned.append(FittedStep::load(each.save()));
    pruned.prune();
    Batch needed = sample_.new_rows();
    keep_columns(needed, sample_.layout, pruned.input());
    ASSERT_EQ(names_of(pruned.output()), names_of(whole.output()));
    ASSERT_EQ(rows_of(pruned, needed), rows_of(whole, sample_.new_rows()));

    // It needs the sources of what stays, and else only the step's key columns.
    NameSet sources;
    for (const Slot& slot : pruned.output()) sources.merge(slot.all_sources());
    for (const Slot& slot : pruned.input()) {
      const auto is_named = [&](const auto& option) { return option.second == Value(slot.name); };
      EXPECT_TRUE(sources.erase(slot.name) > 0 || std::ranges::any_of(step().options, is_named)) << slot.name;
    }
    EXPECT_THAT(sources, testing::IsEmpty());
  }
}

TEST_P(StepContract, TakesASparseColumnAsItTakesADenseOne) {
  const auto rows =
      Buffer<std::uint32_t>::generate(kRows / 3, [](std::size_t i) { return static_cast<std::uint32_t>(3 * i + 1); });
  Sample sparse = sample_;
  sparse.rows.columns[1] = SparseReals{kRows, rows, std::get<Reals>(take(sample_.rows.columns[0], rows))};
  Sample dense = sparse;
  densify(dense.rows.columns);
  const Chain chain = fit(sparse, 111);
  EXPECT_EQ(chain.steps()[0].save(), fit(dense, 111).steps()[0].save());
  EXPECT_EQ(rows_of(chain, sparse.new_rows()), rows_of(chain, dense.new_rows()));
}

TEST_P(StepContract, KeepsToItsTraits) {
  const Traits traits = step().traits();
  const Chain chain = fit(kRows, 1);
  EXPECT_TRUE(traits.needs_order || !chain.has_window());
  EXPECT_EQ(traits.drops_rows, chain.drops_rows());
  if (traits.keeps_cells || traits.selects) {
    Batch kept = sample_.new_rows();
    keep_columns(kept, sample_.layout, chain.output());
    EXPECT_EQ(rows_of(chain, sample_.new_rows()), rows_of(Chain(chain.output()), kept));
  }
  Sample unlabelled = sample_;
  unlabelled.rows.target = {};
  unlabelled.training = {.counts = {kRows}, .names = sample_.training.names};
  EXPECT_EQ(error_of([&] { fit(unlabelled); }).empty(), traits.target < TargetUse::required);
  EXPECT_EQ(error_of([&] { fit(Sample()); }).empty(), traits.target != TargetUse::requires_classes);
  if (traits.target == TargetUse::none) {
    EXPECT_EQ(fit(unlabelled).steps()[0].save(), chain.steps()[0].save());
  }
}

TEST_P(StepContract, TreatsRowsAsTrainingRowsOnlyWhenItIsTold) {
  const Chain chain = fit(kRows, 1);
  EXPECT_EQ(rows_of(chain, sample_.rows), rows_of(chain, sample_.new_rows()));
  std::array batches = {sample_.rows, sample_.rows};
  chain.apply(batches[0], RowMode::training);
  chain.copy().apply(batches[1], RowMode::training);
  EXPECT_EQ(rows_of(Chain(), batches[0]), rows_of(Chain(), batches[1]));
  if (step().traits().target == TargetUse::none) {
    EXPECT_EQ(rows_of(Chain(), batches[0]), rows_of(chain, sample_.new_rows()));
  }
}

TEST_P(StepContract, CrossFitsJustTheColumnsThatItSaysItDoes) {
  const Chain chain = fit(kRows, 1);
  if (chain.drops_rows()) return;
  Batch training = sample_.rows;
  Batch fresh = sample_.new_rows();
  chain.apply(training, RowMode::training);
  chain.apply(fresh);
  for (std::size_t j = 0; const Slot& slot : chain.output()) {
    const auto column_of = [&](const Batch& batch) {
      return rows_of(Chain(), {.rows = kRows, .columns = {batch.columns[j]}});
    };
    EXPECT_EQ(column_of(training) != column_of(fresh), slot.is_cross_fitted) << slot.name;
    ++j;
  }
}

INSTANTIATE_TEST_SUITE_P(Steps, StepContract, testing::ValuesIn(every_case()),
                         [](const auto& test) { return fmt::format("{}_{}", test.param.step.name, test.index); });

}  // namespace
}  // namespace tamis
