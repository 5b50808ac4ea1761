#include "tamis/fit/remote.h"

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/fit/fit_plan.h"
#include "tamis/fit/training_folds.h"
#include "tamis/recipe/plan_file.h"

namespace tamis {
namespace {

enum class Pass : std::uint8_t { typing, statistics, steps };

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
  std::string for_training;         // What those steps hold for training rows alone.
  std::size_t pass_steps = 0;
  std::string state;  // At the start of the pass.

  void serialise(Archive& archive) {
    archive(version);
    if (version != TAMIS_VERSION) fail("the driver has Tamis {}, and an executor has {}", version, TAMIS_VERSION);
    archive(pass, names, plan, readings, builder, training, fitted, for_training, pass_steps, state);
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

// The first pass. Each batch also counts its rows under the types that it alone suggests. Where all suggest those of
// the whole table, which is usual, that saves the second.
struct TypingPass {
  TypeInferrer inferrer;
  bool has_rows = false;
  std::string readings;  // As bytes, or empty if the batches disagree.
  TableStatistics statistics;

  void update(const Batch& raw, const TypingOptions& typing, const StatisticsRequest& wanted) {
    Batch typed = raw;
    inferrer.update(typed);
    has_rows = true;
    try {
      Table guess = start_table(inferrer.decide({}), typing);
      statistics = TableStatistics(guess.schema.fields, wanted);
      count_rows(statistics, raw, guess.readings, OwnGaps(typing.missing));
      readings = bytes_of_state(guess.readings);
    } catch (const Error&) {
      readings.clear();  // The other batches may settle what is ambiguous in this one.
    }
  }

  void merge(const TypingPass& later) {
    inferrer.merge(later.inferrer);
    if (!later.has_rows) return;
    if (!std::exchange(has_rows, true)) {
      std::tie(readings, statistics) = std::tie(later.readings, later.statistics);
    } else if (!readings.empty() && readings == later.readings) {
      statistics.merge(later.statistics);
    } else {
      std::tie(readings, statistics) = std::pair("", TableStatistics());
    }
  }

  void serialise(Archive& archive) { archive(inferrer, has_rows, readings, statistics); }
};

std::vector<Field> fields_of(const Request& request) {
  std::vector<Field> fields;
  fields.reserve(request.readings.size());
  for (const ColumnReading& reading : request.readings) fields.push_back(reading.field);
  return fields;
}

std::shared_ptr<const Chain> chain_of(const Request& request) {
  const auto chain = std::make_shared<Chain>(request.builder.layout());
  for (const std::string& text : request.fitted) chain->append(FittedStep::load(Json::parse(text)));
  Archive archive(request.for_training);
  chain->serialise_for_training(archive);
  return chain;
}

class RemoteExecutor final : public PassExecutor {
 public:
  RemoteExecutor(Request request, const RunPass& run, std::function<void()> gather)
      : request_(std::move(request)), run_(&run), gather_(std::move(gather)) {}

  void expect_window(const Chain& /*chain*/) override {
    if (gather_) std::exchange(gather_, nullptr)();
  }

  void run_pass(const Chain& chain, FitPass& pass, const Training& training) override {
    Archive for_training;
    chain.serialise_for_training(for_training);
    for (const FittedStep& fitted : std::span(chain.steps()).subspan(request_.fitted.size()))
      request_.fitted.push_back(fitted.save().dump());
    std::tie(request_.training, request_.for_training) = std::tie(training, for_training.bytes());
    std::tie(request_.pass_steps, request_.state) = std::pair(pass.steps(), bytes_of_state(pass));
    gather_states(pass, request_, *run_);
  }

 private:
  Request request_;
  const RunPass* run_;
  std::function<void()> gather_;  // Once serves all the steps, since they share their group.
};

// A text that shows its own zone owes nothing to the session's.
void note_zone(Schema& schema, std::span<const TypeInferrer::Decision> decisions, const std::string& zone) {
  std::set<std::string_view> zoned;
  for (const TypeInferrer::Decision& decision : decisions) {
    const Field& field = decision.field;
    if (field.kind == Kind::date && field.local_time == LocalTime::none &&
        (field.clock == Clock::local || (field.clock == Clock::utc && !decision.came_as_text)))
      zoned.insert(field.name);
  }
  for (Field& field : schema.fields) {
    if (zoned.contains(field.name)) std::tie(field.zone, field.dates_are_in_zone) = std::pair(zone, true);
  }
}

class RemoteTable final : public TrainingTable {
 public:
  RemoteTable(const RemoteRows& rows, const Plan& plan)
      : rows_(&rows), request_{.names = rows.names, .plan = plan_text(plan)} {}

  const std::vector<std::string>& names() const override { return rows_->names; }

  Table read(const TypingOptions& typing, const StatisticsRequest& wanted, const Job& /*job*/) override {
    TypingPass first{TypeInferrer(names(), typing)};
    gather_states(first, request_, rows_->run_pass);
    decisions_ = first.inferrer.decide({});
    Table table = start_table(decisions_, typing);
    std::tie(request_.pass, request_.readings) = std::pair(Pass::statistics, table.readings);
    if (first.readings != bytes_of_state(table.readings)) {
      first.statistics = TableStatistics(table.schema.fields, wanted);
      gather_states(first.statistics, request_, rows_->run_pass);
    }
    finish_table(table, std::move(first.statistics));
    return table;
  }

  std::unique_ptr<PassExecutor> open(Table table, const Footprint& footprint, FitState& state,
                                     const Job& /*job*/) override {
    note_zone(state.recipe->schema, decisions_, rows_->zone);
    // A row's position may change from one job to the next, and its fold must not.
    folds_ = FoldRule(state.builder, table.readings);
    fold_columns_ = folds_.builder.schema.names();
    if (state.builder.target) fold_columns_.push_back(state.builder.target->field.name);
    has_row_keys_ = folds_.needs_row_keys() && state.builder.target && footprint.may_cross_fit;
    if (has_row_keys_) rows_->add_row_keys(fold_columns_);
    std::tie(request_.pass, request_.readings, request_.builder) =
        std::tuple(Pass::steps, table.readings, state.builder);
    request_.plan = plan_text(state.plan);
    return std::make_unique<RemoteExecutor>(std::move(request_), rows_->run_pass,
                                            [this, &state] { rows_->gather_groups(*state.recipe); });
  }

  RemoteFit result(FitState state) {
    std::string cross_fit = save_cross_fit(state.recipe->chain, std::move(folds_));
    return {std::move(*state.recipe), std::move(state.findings), std::move(state.plan),
            std::move(cross_fit),     std::move(fold_columns_),  has_row_keys_};
  }

 private:
  const RemoteRows* rows_;
  Request request_;
  std::vector<TypeInferrer::Decision> decisions_;
  FoldRule folds_;
  std::vector<std::string> fold_columns_;
  bool has_row_keys_ = false;
};

}  // namespace

void check_needs_no_order(std::span<const PlanStep> steps) {
  std::optional<std::string> group;
  for (const PlanStep& step : steps) {
    const Traits traits = step.traits();
    if (!traits.needs_order) continue;
    const Options options = step.checked();
    if (!options.names("group") || !options.names("time") ||
        group.value_or(options.text("group")) != options.text("group"))
      fail("the step {}{} needs an order of the rows, which a distributed table lacks. {}{}", in_quotes(step.name),
           options.has("method") ? " by " + options.text("method") : "",
           options.has("group") ? "It runs only with a time, and within one group for all such steps. " : "",
           traits.without_order);
    group = options.text("group");
  }
}

RemoteFit fit_remotely(const RemoteRows& rows, Plan plan, const Job& job) {
  check_needs_no_order(plan.steps);
  RemoteTable table(rows, plan);
  FitState state{std::move(plan)};
  fit_plan(table, state, job);
  finish_recipe(state);
  return table.result(std::move(state));
}

std::unique_ptr<Worker> Worker::for_request(std::string_view bytes) {
  const auto request = std::make_shared<Request>();
  Archive archive(bytes);
  archive(*request);
  const Plan plan = parse_plan(request->plan);
  const TypingOptions typing = typing_for(plan);
  if (request->pass == Pass::typing) {
    return std::make_unique<StateWorker<TypingPass>>(
        TypingPass{TypeInferrer(request->names, typing)},
        [typing, wanted = statistics_for(plan, request->names)](TypingPass& pass, const Batch& raw) {
          pass.update(raw, typing, wanted);
        });
  }
  if (request->pass == Pass::statistics) {
    return std::make_unique<StateWorker<TableStatistics>>(
        TableStatistics(fields_of(*request), statistics_for(plan, request->names)),
        [request, own_gaps = OwnGaps(typing.missing)](TableStatistics& statistics, const Batch& raw) {
          count_rows(statistics, raw, request->readings, own_gaps);
        });
  }
  const std::shared_ptr<const Chain> chain = chain_of(*request);
  FitPass pass(std::span(plan.steps).subspan(request->fitted.size(), request->pass_steps), chain->output(),
               request->training, Job(1));
  Archive start(request->state);
  start(pass);
  return std::make_unique<StateWorker<FitPass>>(
      std::move(pass), [request, chain, own_gaps = OwnGaps(typing.missing)](FitPass& part, Batch raw) {
        take_row_keys(raw, request->names.size());
        const TrainingRowBuilder& builder = request->builder;
        const Job job(1);
        std::vector<CellCounter> strays(request->readings.size());
        Batch batch = read_rows(raw, request->readings, own_gaps, strays);
        refine_rows(batch, builder.schema.fields, job);
        batch = builder.training_rows(builder.with_labels(std::move(batch), job), job);
        chain->apply_for_fitting(batch);
        part.update(labelled_rows(std::move(batch), job));
      });
}

}  // namespace tamis
