// What every step must do, with each of its methods. The suite finds the steps in their table.
#include <nlohmann/json.hpp>

#include "helpers.h"
#include "tamis/fit/remote.h"
#include "tamis/recipe/prepare.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::size_t kRows = 400;

// An awkward table.
struct Sample {
  Layout layout;
  Batch rows{.rows = kRows};
  Training training{.has_target = true, .counts = {kRows}};

  Sample() {
    Random random(3);
    const auto add = [&](const std::string& name, Kind kind, Column column) {
      layout.push_back({name, kind, name, Role::measure, Clock::local});
      rows.columns.push_back(std::move(column));
    };
    const auto numbers = [&](double unit) {
      return Reals::generate(
          kRows, [&](std::size_t row) { return row % 10 == 3 ? kGap : unit * std::pow(normal(random), 3); });
    };
    const auto words = [&](std::size_t count) {
      std::vector<std::string> cells(kRows);
      for (std::string& cell : cells) cell = fmt::format("级{}", random.below(1 + random.below(count)));
      return to_levels(own_texts(
          Texts::generate(kRows, [&](std::size_t row) { return row % 17 == 0 ? std::string_view() : cells[row]; })));
    };
    const Reals plain = numbers(1);
    add("plain", Kind::number, plain);
    add("copy", Kind::number, plain);
    add("huge", Kind::number, numbers(1e300));
    add("tiny", Kind::number, numbers(1e-300));
    add("constant", Kind::number, Reals::generate(kRows, [](std::size_t) { return 0.1; }));
    add("empty", Kind::number, numbers(kGap));
    add("few", Kind::category, words(4));
    add("many", Kind::category, words(300));
    std::vector<std::string> reviews(kRows);
    for (std::size_t row = 0; row < kRows; row += 1 + row % 5 / 4)
      reviews[row] =
          fmt::format("{} w{} ran w{}", plain[row] > 0 ? "很好吃" : "Not good", random.below(9), random.below(90));
    add("review", Kind::text, to_levels(own_texts(std::vector<std::string_view>(reviews.begin(), reviews.end()))));
    add("when", Kind::date,
        Times{Integers::generate(kRows,
                                 [&](std::size_t row) {
                                   return row % 30 == 1 ? kIntegerGap
                                                        : std::int64_t{random.below(2'000'000'000)} - 100'000'000;
                                 }),
              1});
    rows.target = Reals::generate(kRows, [&](std::size_t row) { return (plain[row] > 0 ? 3 : 0) + normal(random); });
    rows.keys = Buffer<std::uint64_t>::generate(kRows, [&](std::size_t) { return random.next(); });
  }

  Batch new_rows() const { return {.rows = kRows, .columns = rows.columns}; }
};

// Each method as it is, and again with its switches turned and its guides given.
std::vector<PlanStep> every_method() {
  std::vector<PlanStep> steps;
  for (const StepType& type : step_types()) {
    const auto methods = std::ranges::find(type.options, "method", &Option::name);
    for (const std::string& method : methods == type.options.end() ? std::vector<std::string>(1) : methods->choices) {
      // These need classes, and differ from the other rankings only in their scores.
      if (method == "gain" || method == "gain-ratio" || method == "gini") continue;
      Values plain;
      if (!method.empty()) plain["method"] = method;
      if (method == "named") plain["pattern"] = "c*";
      if (method == "log") plain["offset"] = 1e303;
      if (method == "gappy_rows") plain["max_gaps"] = 0.3;
      Values turned = plain;
      for (const Option& option : type.options) {
        if (!option.methods.empty() && std::ranges::count(option.methods, method) == 0) continue;
        if (const bool* flag = std::get_if<bool>(&option.default_value)) turned[option.name] = !*flag;
        if (option.name == "time") turned["time"] = "when";
        if (option.name == "group" && method != "constant") turned["group"] = "few";
      }
      steps.push_back({type.name, plain});
      if (turned != plain) steps.push_back({type.name, turned});
    }
  }
  return steps;
}

Json saved(const Step& step) {
  Json entry = Json::object();
  step.save(entry);
  return entry;
}

std::vector<std::string> rows_of(const Chain& chain, Batch batch) {
  chain.apply(batch);
  std::vector<std::string> rows(batch.rows);
  for (const Column& column : batch.columns) {
    EXPECT_EQ(size(column), batch.rows);
    for (std::size_t row = 0; row < batch.rows; ++row) append_cell(column, row, rows[row] += '|');
  }
  return rows;
}

class StepContract : public testing::TestWithParam<PlanStep> {
 protected:
  Chain fit(std::size_t batch_rows, int threads) const {
    Chain chain(sample_.layout);
    MemorySource source(names_of(sample_.layout), sample_.rows, batch_rows);
    Findings findings;
    fit_steps(chain, {&GetParam(), 1}, source, sample_.training, findings, Job(threads));
    return chain;
  }

  Json learned(std::size_t batch_rows, int threads) const { return saved(*fit(batch_rows, threads).steps()[0].step); }

  Sample sample_;
};

TEST_P(StepContract, GivesTheSameAfterSavingAndLoading) {
  const Chain chain = fit(kRows, 1);
  const StepType& type = step_type(GetParam().name);
  const Json json = parse_json(pretty_json(saved(*chain.steps()[0].step)));
  JsonReader entry(json);
  Chain loaded(sample_.layout);
  loaded.append({GetParam(), type.load(type.checked(GetParam().options), entry)});
  entry.finish();
  EXPECT_EQ(saved(*loaded.steps()[0].step), json);
  EXPECT_EQ(rows_of(loaded, sample_.new_rows()), rows_of(chain, sample_.new_rows()));
}

TEST_P(StepContract, GivesOneRowWhatItGivesItInABatch) {
  const Chain chain = fit(kRows, 1);
  const std::vector<std::string> whole = rows_of(chain, sample_.new_rows());
  ASSERT_EQ(whole.size(), kRows);
  for (std::size_t row = 0; row < kRows && !chain.reads_neighbours(); row += 7)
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

// Between steps that may ride along with it, or it with them.
TEST_P(StepContract, LearnsTheSameHeldStreamedAndOnOtherMachines) {
  const PlanStep& step = GetParam();
  const Plan plan{{.target = "y"}, {{"leaks"}, step, {"encode", {{"method", "target"}}}, {"scale"}}};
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
  if (step.options.contains("time")) {
    EXPECT_THAT([&] { recipe_within(no_room); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("not sorted by time")));
    return;
  }
  expect_same_to_rounding(recipe_within(no_room), held);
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
    EXPECT_THAT(error.what(), testing::HasSubstr(fmt::format("the step \"{}\" by {} needs an order", step.name,
                                                             std::get<std::string>(step.options.at("method")))));
  }
}

TEST_P(StepContract, LearnsTheSameWhenItsStatesTravelAsBytes) {
  const StepType& type = step_type(GetParam().name);
  const tamis::Setup setup{type.checked(GetParam().options), sample_.layout, sample_.training, Job(1)};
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
  std::unique_ptr<Step> step;
  while (!step) {
    const std::array workers = {sent(*learner), sent(*learner)};
    for (std::size_t half = 0; half < 2; ++half)
      workers[half]->update(slice(sample_.rows, half * kRows / 2, kRows / 2));
    learner = sent(*workers[0]);
    learner->merge(*sent(*workers[1]));
    step = learner->finish(findings);
  }
  EXPECT_EQ(saved(*step), learned(kRows / 2, 1));
}

INSTANTIATE_TEST_SUITE_P(Steps, StepContract, testing::ValuesIn(every_method()),
                         [](const auto& test) { return fmt::format("{}_{}", test.param.name, test.index); });

}  // namespace
}  // namespace tamis
