#include "tamis/recipe/prepare.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "tamis/base/error.h"
#include "tamis/base/random.h"
#include "tamis/base/words.h"
#include "tamis/infer/codes.h"
#include "tamis/recipe/apply.h"
#include "tamis/recipe/row_keys.h"
#include "tamis/recipe/splits.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

// The positions of the columns that the plan names.
struct Named {
  std::optional<std::size_t> target;
  std::vector<std::size_t> keep;
  std::vector<std::size_t> features;  // Those that are never taken for identifiers.
  std::vector<bool> dropped;
};

Named find_named(const std::vector<std::string>& names, const Plan& plan) {
  const Settings& settings = plan.settings;
  Named named{.dropped = std::vector<bool>(names.size())};
  for (const std::string& name : settings.typing.drop) named.dropped[find_column(name, names)] = true;
  if (settings.target) named.target = find_column(*settings.target, names);
  if (!settings.target && settings.task.value_or("auto") != "auto") misuse("--task needs --target");
  const auto find = [&](std::string_view flag, const std::string& name) {
    const std::size_t position = find_column(name, names);
    if (named.dropped[position]) misuse("--drop cannot take {}, which {} needs", in_quotes(names[position]), flag);
    if (position == named.target && flag != "--target" && flag != "--keep") misuse("{} cannot take the target", flag);
    return position;
  };
  if (settings.target) named.keep.push_back(find("--target", *settings.target));
  for (const std::string& name : settings.keep) named.keep.push_back(find("--keep", name));
  named.features = named.keep;
  for (const std::string& name : settings.typing.pass) named.features.push_back(find("--pass", name));
  if (settings.time) named.features.push_back(find("--time", *settings.time));
  if (settings.group) find("--group", *settings.group);
  for (const PlanStep& step : plan.steps) {
    const Options options = step_type(step.name).checked(step.options);
    if (!options.has("time")) continue;
    if (const auto time = NameIndex(names).find(options.text("time"))) named.features.push_back(*time);
  }
  return named;
}

// A plan that has no use for identifiers and free text leaves them as numbers and categories.
bool tells_identifiers_apart(const PlanStep& step) {
  const Options options = step_type(step.name).checked(step.options);
  const auto is_refined = [](const std::string& kind) { return kind == "identifier" || kind == "text"; };
  return step.name == "text" || (step.name == "drop" && options.text("method") == "useless") ||
         std::ranges::any_of(options.texts("kinds"), is_refined);
}

void set_aside_unlabelled(Prepared& prepared, const std::optional<Target>& target) {
  const Batch& rows = prepared.rows;
  prepared.training_rows.resize(rows.rows);
  std::iota(prepared.training_rows.begin(), prepared.training_rows.end(), 0U);
  if (!target) return;
  std::erase_if(prepared.training_rows, [&](std::uint32_t row) { return std::isnan(rows.target[row]); });
  const std::size_t count = prepared.training_rows.size();
  if (count < kFewestTrainingRows) {
    fail("there are too few rows to learn from: {} a target, and at least {} must", counted(count, "has", "have"),
         kFewestTrainingRows);
  }
  if (count == rows.rows) return;
  prepared.findings.push_back({Topic::unlabelled, "", rows.rows - count,
                               fmt::format("{} without a target set aside", counted(rows.rows - count, "row"))});
}

// Moves the table into `prepared`, with the target apart. Returns the layout of the other columns.
Layout lay_out(Table table, const Named& named, Task task, Recipe& recipe, Prepared& prepared, const Job& job) {
  std::vector<Column> columns = std::exchange(table.rows.columns, {});
  Batch& rows = prepared.rows = std::move(table.rows);
  prepared.findings = std::move(table.findings);
  prepared.gaps.resize(columns.size());
  recipe.schema.missing = table.schema.missing;
  job.sized_for(rows.rows * columns.size()).for_each(columns.size(), [&](std::size_t j) {
    const Field& field = table.schema.fields[j];
    prepared.gaps[j] = count_finite_gaps(columns[j], field, rows);
    if (j != named.target && field.kind == Kind::number && !field.passed) columns[j] = to_reals(columns[j]);
  });
  Layout layout;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const Field& field = table.schema.fields[j];
    if (j == named.target) {
      rows.target = to_labels(recipe.target.emplace(describe_target(field, columns[j], task, table.kind_given[j])),
                              columns[j], rows);
      prepared.target = std::move(columns[j]);
      prepared.gaps.erase(prepared.gaps.begin() + static_cast<std::ptrdiff_t>(j));
      continue;
    }
    recipe.schema.fields.push_back(field);
    if (named.dropped[j]) {
      prepared.findings.push_back({.topic = Topic::useless, .column = field.name, .text = "dropped by request"});
    } else {
      layout.push_back(slot_of(field));
      rows.columns.push_back(std::move(columns[j]));
    }
  }
  if (layout.empty()) fail("the table has no column to prepare{}", named.target ? " besides the target" : "");
  return layout;
}

Batch training_part(const Prepared& prepared, std::size_t first, std::size_t count, const Job& job) {
  if (prepared.training_rows.size() == prepared.rows.rows) return slice(prepared.rows, first, count);
  return take(prepared.rows, std::span(prepared.training_rows).subspan(first, count), job);
}

// Narrows the training rows to those that no step dropped.
void find_survivors(Prepared& prepared, const Chain& chain, const Batch& rows, const Job& job) {
  if (!chain.drops_rows() && !chain.reads_neighbours()) return;
  MemorySource source({}, rows, chain.reads_neighbours() ? rows.rows : MemorySource::kBatchRows);
  prepared.training_rows.clear();
  std::uint32_t row = 0;
  const auto apply = [&](Batch batch) {
    chain.apply_to_training(batch);
    return batch;
  };
  scan(source, job, apply, [&](Batch batch) {
    for (std::size_t i = 0; i < batch.rows; ++i) {
      while (prepared.rows.position(row) < batch.position(i)) ++row;
      prepared.training_rows.push_back(row);
    }
    if (chain.reads_neighbours()) prepared.finished = std::move(batch);
  });
}

// Keeps the columns that the pruned chain takes.
void keep_needed(Batch& rows, const Layout& layout, const Layout& needed) {
  std::vector<Column> columns;
  for (std::size_t j = 0; j < layout.size() && columns.size() < needed.size(); ++j) {
    if (layout[j].name == needed[columns.size()].name) columns.push_back(std::move(rows.columns[j]));
  }
  rows.columns = std::move(columns);
}

void check_something_is_left(const Chain& chain, const Findings& findings) {
  if (std::ranges::any_of(chain.output(), [](const Slot& slot) { return slot.role != Role::passed; })) return;
  std::vector<std::string> reasons;
  for (const Finding& finding : findings) {
    if (finding.topic == Topic::useless || finding.topic == Topic::leak)
      reasons.push_back(fmt::format("{} is {}", in_quotes(finding.column), finding.text));
  }
  fail("no column is left to learn from: {}. Give --keep or --type for one that should stay", listed(reasons, 5));
}

}  // namespace

Prepared prepare(Source& source, const Plan& plan, Extras extras, const Job& job) {
  const Settings& settings = plan.settings;
  const auto task = static_cast<Task>(choose("--task", settings.task.value_or("auto"), kTaskNames));
  const TypingOptions typing = parse_typing(settings.typing);
  find_named(source.names(), plan);  // A misspelt name should not wait for a long file.
  Table table = read_table(source, typing, job);
  Training training{
      .has_target = settings.target.has_value(), .names = table.schema.names(), .seed = settings.seed.value_or(0)};
  const Named named = find_named(training.names, plan);
  for (const std::size_t j : named.keep) training.keep.insert(training.names[j]);
  // A target of words is classes, however many words they have.
  const std::optional<Kind> target_kind =
      named.target ? std::optional(table.schema.fields[*named.target].kind) : std::nullopt;
  if (std::ranges::any_of(plan.steps, tells_identifiers_apart)) refine_kinds(table, named.features, job);
  if (target_kind) table.schema.fields[*named.target].kind = *target_kind;
  if (!settings.keep_codes) blank_gap_codes(table, job);

  const auto recipe = std::make_shared<Recipe>();
  Prepared prepared{.plan = plan, .recipe = recipe};
  const Layout layout = lay_out(std::move(table), named, task, *recipe, prepared, job);
  const Guides guides = find_guides(settings.time, settings.group, layout);
  set_aside_unlabelled(prepared, recipe->target);
  if (recipe->target) training.class_names = recipe->target->classes;
  training.classes = training.class_names.size();
  // Samples and folds serve only a target.
  prepared.rows.keys = recipe->target ? row_keys(prepared.rows, layout, job) : keys_by_position(prepared.rows.rows);
  training.blocks_are_periods = guides.time && !guides.group;
  prepared.rows.blocks = blocks_of(prepared.rows, guides);
  const Batch rows = training_part(prepared, 0, prepared.training_rows.size(), job);
  training = recount(std::move(training), rows);

  MemorySource batches(names_of(layout), rows, std::max<std::size_t>(4096, batch_rows_for(layout.size())));
  recipe->chain = Chain(layout);
  fit_steps(recipe->chain, plan.steps, batches, training, prepared.findings, job);
  check_something_is_left(recipe->chain, prepared.findings);
  find_survivors(prepared, recipe->chain, rows, job);
  recipe->chain.prune();
  std::tie(prepared.layout, prepared.guides, prepared.training) = std::tie(layout, guides, training);
  if (extras >= Extras::score && recipe->target) {
    prepared.sample = take(rows, score_sampler(training, layout.size()).choose(rows), job);
    prepared.score = score_plan(plan.steps, layout, prepared.sample, guides, training, prepared.findings, job);
  }
  if (extras == Extras::score_and_survey) {
    Batch all = prepared.rows;
    if (recipe->target) all.columns.push_back(prepared.target);
    MemorySource whole(std::vector<std::string>(all.columns.size()), all);
    prepared.survey = survey_rows(whole, all.rows, training.seed, job);
  }
  keep_needed(prepared.rows, layout, recipe->chain.input());
  return prepared;
}

PreparedSource::PreparedSource(const Prepared& prepared, Shape shape)
    : prepared_(&prepared), all_rows_(shape == Shape::all_rows), names_(names_of(prepared.recipe->chain.output())) {
  const Recipe& recipe = *prepared.recipe;
  if (recipe.target && !all_rows_) names_.push_back(recipe.target->field.name);
  if (rows() == prepared.training_rows.size()) finished_ = prepared.finished;
  if (!finished_ && recipe.chain.reads_neighbours()) recipe.chain.apply(finished_.emplace(prepared.rows));
}

Source::Piece PreparedSource::next() {
  if (fetched_ == rows()) return {};
  const std::size_t count = std::min(rows() - fetched_, batch_rows_for(names_.size()));
  return [this, count, first = std::exchange(fetched_, fetched_ + count)] {
    const Chain& chain = prepared_->recipe->chain;
    Batch batch = finished_ || all_rows_ ? slice(finished_ ? *finished_ : prepared_->rows, first, count)
                                         : training_part(*prepared_, first, count, Job(1));
    if (!finished_) chain.apply(batch);
    batch.first_row = first;
    for (std::size_t j = 0; j < chain.output().size(); ++j) {
      // As applying gives them, though they may be numbers here.
      if (chain.output()[j].kind == Kind::identifier && chain.output()[j].role != Role::passed)
        batch.columns[j] = to_levels(batch.columns[j]);
    }
    if (batch.columns.size() < names_.size())
      batch.columns.push_back(take(prepared_->target, std::span(prepared_->training_rows).subspan(first, count)));
    return batch;
  };
}

}  // namespace tamis
