#include "tamis/fit/remote.h"

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/fit/fit_steps.h"
#include "tamis/fit/training_folds.h"
#include "tamis/recipe/plan_file.h"
#include "tamis/steps/impute/imputers.h"

namespace tamis {
namespace {

enum class Pass : std::uint8_t { typing, statistics, lesson };

// Each pass needs the members up to its own.
struct Request {
  std::string version = TAMIS_VERSION;
  Pass pass = Pass::typing;
  std::vector<std::string> names;
  std::string plan;

  std::vector<ColumnReading> readings;

  TrainingRowBuilder builder;
  Training training;
  std::vector<std::string> fitted;  // The JSON of each step so far.
  std::string extras;               // What those steps hold for training rows alone.
  std::size_t pass_steps = 0;
  std::string lesson;

  void serialise(Archive& archive) {
    archive(version);
    if (version != TAMIS_VERSION) fail("the driver has Tamis {}, and an executor has {}", version, TAMIS_VERSION);
    archive(pass, names, plan, readings, builder, training, fitted, extras, pass_steps, lesson);
  }
};

template <class State>
std::string bytes_of_state(State& state) {
  Archive archive;
  archive(state);
  return archive.bytes();
}

// `blank` is the state at the start of the pass.
template <class State>
void merge_into(State& whole, const State& blank, std::string_view bytes) {
  State part = blank;
  Archive archive(bytes);
  archive(part);
  whole.merge(part);
}

template <class State>
void gather_states(State& state, Request& request, const RunPass& run) {
  const State blank = state;
  for (const std::string& bytes : run(bytes_of_state(request))) merge_into(state, blank, bytes);
}

template <class State>
class StateWorker final : public Worker {
 public:
  StateWorker(State blank, std::function<void(State&, Batch)> update)
      : blank_(std::move(blank)), state_(blank_), update_(std::move(update)) {}

  void update(Batch raw) override {
    State part = blank_;
    update_(part, std::move(raw));
    state_.merge(part);
  }
  void merge(std::string_view state) override { merge_into(state_, blank_, state); }
  std::string state() override { return bytes_of_state(state_); }

 private:
  State blank_;
  State state_;
  std::function<void(State&, Batch)> update_;
};

std::vector<Field> fields_of(const Request& request) {
  std::vector<Field> fields;
  fields.reserve(request.readings.size());
  for (const ColumnReading& reading : request.readings) fields.push_back(reading.field);
  return fields;
}

std::shared_ptr<const Chain> chain_of(const Request& request, const Plan& plan) {
  const auto chain = std::make_shared<Chain>(request.builder.layout());
  Archive extras(request.extras);
  for (const std::string& text : request.fitted) {
    const PlanStep& planned = plan.steps[chain->steps().size()];
    const StepType& type = step_type(planned.name);
    const Options options = type.checked(planned.options);
    const Json json = Json::parse(text);
    JsonReader entry(json);
    // A rule for gappy rows is not saved, and needs no rows to be made again.
    Findings unused;
    std::unique_ptr<Step> step =
        planned.name == "drop" && options.text("method") == "gappy_rows"
            ? FitPass({&planned, 1}, chain->output(), request.training, Job(1)).learner()->finish(unused)
            : type.load(options, entry);
    step->serialise_for_training(extras);
    chain->append({planned, std::move(step)});
  }
  return chain;
}

class RemoteExecutor final : public PassExecutor {
 public:
  RemoteExecutor(Request request, const RunPass& run, std::function<void()> gather)
      : request_(std::move(request)), run_(&run), gather_(std::move(gather)) {}

  void expect_neighbours(const Chain& /*chain*/) override {
    if (gather_) std::exchange(gather_, nullptr)();
  }

  void run_pass(const Chain& chain, FitPass& lesson, const Training& training) override {
    Archive extras;
    for (const FittedStep& fitted : chain.steps()) fitted.step->serialise_for_training(extras);
    for (const FittedStep& fitted : std::span(chain.steps()).subspan(request_.fitted.size())) {
      Json entry = Json::object();
      fitted.step->save(entry);
      request_.fitted.push_back(entry.dump());
    }
    std::tie(request_.training, request_.extras) = std::tie(training, extras.bytes());
    std::tie(request_.pass_steps, request_.lesson) = std::pair(lesson.steps(), bytes_of_state(lesson));
    gather_states(lesson, request_, *run_);
  }

 private:
  Request request_;
  const RunPass* run_;
  std::function<void()> gather_;  // Once serves all the steps, since they share their group.
};

// It errs towards yes, since the census only estimates the levels.
bool may_make_target_means(const Plan& plan, const Table& table, const TrainingRowBuilder& builder) {
  double most_levels = 0;
  for (const std::size_t j : builder.features)
    most_levels = std::max(most_levels, table.statistics[j].sketch.distinct());
  return builder.target && std::ranges::any_of(plan.steps, [&](const PlanStep& step) {
           if (step.name != "encode") return false;
           const Options options = step_type(step.name).checked(step.options);
           return options.text("method") == "target" ||
                  (options.text("method") == "auto" && 1.2 * (most_levels + 1) > options.number("max_levels"));
         });
}

// A text that shows its own zone owes nothing to the session's.
void note_zone(Schema& schema, std::span<const TypeInferrer::Decision> decisions, const std::string& zone) {
  std::set<std::string_view> zoned;
  for (const TypeInferrer::Decision& decision : decisions) {
    const Field& field = decision.field;
    if (field.kind == Kind::date &&
        (field.clock == Clock::local || (field.clock == Clock::utc && !decision.came_as_text)))
      zoned.insert(field.name);
  }
  for (Field& field : schema.fields) {
    if (zoned.contains(field.name)) std::tie(field.zone, field.dates_are_in_zone) = std::pair(zone, true);
  }
}

}  // namespace

void check_needs_no_order(std::span<const PlanStep> steps) {
  std::optional<std::string> group;
  for (const PlanStep& step : steps) {
    const Options options = step_type(step.name).checked(step.options);
    if (step.name == "drop" && options.text("method") == "duplicate_rows")
      fail(
          "the step \"drop\" by duplicate_rows needs an order of the rows, which a spread table lacks. Drop them "
          "beforehand");
    if (step.name != "fill" || !fills_from_neighbours(options)) continue;
    if (options.text("group").empty() || options.text("time").empty() ||
        group.value_or(options.text("group")) != options.text("group"))
      fail(
          "the step \"fill\" by {} needs an order of the rows, which a spread table lacks. It runs only with a time, "
          "and within one group for all such steps. Give {}, or {}",
          options.text("method"), hint("group"), hint("fill", "median"));
    group = options.text("group");
  }
}

RemoteFit fit_remotely(const RemoteRows& rows, Plan plan, const Job& job) {
  const std::vector<std::string>& names = rows.names;
  const RunPass& run = rows.run_pass;
  check_needs_no_order(plan.steps);
  const StatisticsRequest wanted = statistics_for(plan, names);
  const TypingOptions typing = typing_for(plan);
  Request request{.names = names, .plan = plan_text(plan)};
  TypeInferrer inferrer(names, typing);
  gather_states(inferrer, request, run);
  const std::vector<TypeInferrer::Decision> decisions = inferrer.decide({});
  Table table = start_table(decisions, typing);

  std::tie(request.pass, request.readings) = std::pair(Pass::statistics, table.readings);
  TableStatistics statistics(table.schema.fields, wanted);
  gather_states(statistics, request, run);
  finish_table(table, std::move(statistics));
  Admission admission = admit_table(table, plan, job);
  note_zone(admission.recipe.schema, decisions, rows.zone);

  // A row's position may change from one job to the next, and its fold must not.
  FoldRule folds(admission.builder, table.readings);
  std::vector<std::string> fold_columns = folds.builder.schema.names();
  if (admission.builder.target) fold_columns.push_back(admission.builder.target->field.name);
  const bool has_row_keys = folds.needs_row_keys() && may_make_target_means(plan, table, admission.builder);
  if (has_row_keys) rows.add_row_keys(fold_columns);

  std::tie(request.pass, request.readings, request.builder) =
      std::tuple(Pass::lesson, table.readings, admission.builder);
  request.plan = plan_text(plan);
  RemoteExecutor stage(std::move(request), run, [&] { rows.gather_groups(admission.recipe); });
  Chain& chain = admission.recipe.chain;
  fit_steps(chain, plan.steps, stage, admission.training, table.findings, job);
  check_something_is_left(chain, table.findings);
  chain.prune();
  admission.recipe.make_names_safe();
  std::string cross_fit = save_cross_fit(chain, std::move(folds));
  return {std::move(admission.recipe), std::move(table.findings), std::move(plan),
          std::move(cross_fit),        std::move(fold_columns),   has_row_keys};
}

std::unique_ptr<Worker> Worker::for_request(std::string_view bytes) {
  const auto request = std::make_shared<Request>();
  Archive archive(bytes);
  archive(*request);
  const Plan plan = parse_plan(request->plan);
  const TypingOptions typing = typing_for(plan);
  if (request->pass == Pass::typing)
    return std::make_unique<StateWorker<TypeInferrer>>(TypeInferrer(request->names, typing),
                                                       [](TypeInferrer& inferrer, Batch raw) { inferrer.update(raw); });
  if (request->pass == Pass::statistics) {
    return std::make_unique<StateWorker<TableStatistics>>(
        TableStatistics(fields_of(*request), statistics_for(plan, request->names)),
        [request, own_gaps = OwnGaps(typing.missing)](TableStatistics& statistics, const Batch& raw) {
          count_rows(statistics, raw, request->readings, own_gaps);
        });
  }
  const std::shared_ptr<const Chain> chain = chain_of(*request, plan);
  FitPass lesson(std::span(plan.steps).subspan(request->fitted.size(), request->pass_steps), chain->output(),
                 request->training, Job(1));
  Archive state(request->lesson);
  state(lesson);
  return std::make_unique<StateWorker<FitPass>>(
      std::move(lesson), [request, chain, own_gaps = OwnGaps(typing.missing)](FitPass& part, Batch raw) {
        take_row_keys(raw, request->names.size());
        const TrainingRowBuilder& builder = request->builder;
        const Job job(1);
        std::vector<CellCounter> strays(request->readings.size());
        Batch batch = read_rows(raw, request->readings, own_gaps, strays);
        refine_rows(batch, builder.schema.fields, job);
        batch = builder.training_rows(builder.label(std::move(batch), job), job);
        chain->apply_to_training(batch);
        part.update(batch);
      });
}

}  // namespace tamis
