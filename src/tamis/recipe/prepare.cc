#include "tamis/recipe/prepare.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/recipe/apply.h"
#include "tamis/recipe/row_keys.h"

namespace tamis {
namespace {

// The positions of the columns that the options name.
struct Named {
  std::optional<std::size_t> target;
  std::vector<std::size_t> keep;
  std::vector<bool> dropped;
};

Named find_named(const std::vector<std::string>& names, std::span<const std::string> drop,
                 const PrepareOptions& options) {
  Named named{.dropped = std::vector<bool>(names.size())};
  if (options.target) named.target = find_column(*options.target, names);
  if (!options.target && options.task != Task::automatic) misuse("--task needs --target");
  for (const std::string& name : drop) named.dropped[find_column(name, names)] = true;
  for (const std::string& name : options.keep) named.keep.push_back(find_column(name, names));
  if (named.target) named.keep.push_back(*named.target);
  for (const std::size_t j : named.keep) {
    if (named.dropped[j]) misuse("--drop cannot take {}, which is the target or is kept", in_quotes(names[j]));
  }
  return named;
}

void set_aside_unlabelled(Prepared& prepared, const std::optional<Target>& target) {
  const Batch& rows = prepared.rows;
  for (std::uint32_t row = 0; row < rows.rows; ++row) {
    if (!target || !std::isnan(rows.target[row])) prepared.training_rows.push_back(row);
  }
  if (!target) return;
  const std::size_t count = prepared.training_rows.size();
  if (count < kFewestTrainingRows) {
    fail("there are too few rows to learn from: {} a target, and at least {} must", counted(count, "has", "have"),
         kFewestTrainingRows);
  }
  if (count == rows.rows) return;
  prepared.findings.push_back({Topic::unlabelled, "", rows.rows - count,
                               fmt::format("{} without a target set aside", counted(rows.rows - count, "row"))});
}

Batch training_part(const Prepared& prepared, std::size_t first, std::size_t count, const Job& job) {
  if (prepared.training_rows.size() == prepared.rows.rows) return slice(prepared.rows, first, count);
  return take(prepared.rows, std::span(prepared.training_rows).subspan(first, count), job);
}

// Keeps the columns that the pruned chain takes.
void keep_needed(Batch& rows, const Layout& layout, const Layout& needed) {
  std::vector<Column> columns;
  for (std::size_t j = 0; j < layout.size() && columns.size() < needed.size(); ++j) {
    if (layout[j].name == needed[columns.size()].name) columns.push_back(std::move(rows.columns[j]));
  }
  rows.columns = std::move(columns);
}

}  // namespace

Prepared prepare(Source& source, const TypingOptions& typing, const PrepareOptions& options, const Job& job) {
  const Plan plan = automatic_plan(options.choices, options.target.has_value());
  find_named(source.names(), typing.unread, options);  // A misspelt name should not wait for a long file.
  Table table = read_table(source, typing, job);
  Training training{.has_target = options.target.has_value(), .names = table.schema.names(), .seed = options.seed};
  const Named named = find_named(training.names, typing.unread, options);
  refine_kinds(table, named.keep, job);
  for (const std::size_t j : named.keep) training.keep.insert(training.names[j]);

  auto recipe = std::make_shared<Recipe>();
  recipe->schema.missing = table.schema.missing;
  Prepared prepared{
      .recipe = recipe, .findings = std::move(table.findings), .gaps = std::vector<std::size_t>(training.names.size())};
  std::vector<Column> columns = std::exchange(table.rows.columns, {});
  Batch& rows = prepared.rows = std::move(table.rows);
  job.for_each(columns.size(), [&](std::size_t j) {
    prepared.gaps[j] = count_gaps(columns[j]);
    if (named.dropped[j]) return;
    refuse_infinities(columns[j], table.schema.fields[j], rows);
    if (j != named.target && table.schema.fields[j].kind == Kind::number) columns[j] = to_reals(columns[j]);
  });

  Layout layout;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const Field& field = table.schema.fields[j];
    if (j == named.target) {
      const Target& target =
          recipe->target.emplace(describe_target(field, columns[j], options.task, table.kind_given[j]));
      rows.target = to_labels(target, columns[j], rows);
      training.class_names = target.classes;
      training.classes = target.classes.size();
      prepared.gaps.erase(prepared.gaps.begin() + static_cast<std::ptrdiff_t>(j));
      continue;
    }
    recipe->schema.fields.push_back(field);
    if (named.dropped[j]) {
      prepared.findings.push_back({.topic = Topic::useless, .column = field.name, .text = "dropped by request"});
    } else {
      layout.push_back(slot_of(field));
      rows.columns.push_back(std::move(columns[j]));
    }
  }
  set_aside_unlabelled(prepared, recipe->target);
  if (layout.empty()) fail("the table has no column to prepare{}", named.target ? " besides the target" : "");
  rows.keys = row_keys(rows, layout, job);

  const Batch training_rows = training_part(prepared, 0, prepared.training_rows.size(), job);
  training = recount(std::move(training), training_rows);
  MemorySource batches(names_of(layout), training_rows);
  recipe->chain = Chain(layout);
  fit_steps(recipe->chain, plan, batches, training, prepared.findings, job);
  recipe->chain.prune();
  if (recipe->chain.output().empty()) {
    fail(
        "no column is left to learn from: each is empty, constant, an identifier or free text. Give --keep or --type "
        "for one that is not");
  }
  if (options.score && named.target) prepared.score = score_plan(plan, layout, training_rows, training, job);

  keep_needed(rows, layout, recipe->chain.input());
  if (named.target) rows.columns.push_back(std::move(columns[*named.target]));
  return prepared;
}

PreparedSource::PreparedSource(const Prepared& prepared, Shape shape)
    : prepared_(&prepared), all_rows_(shape == Shape::all_rows), names_(names_of(prepared.recipe->chain.output())) {
  if (const auto& target = prepared.recipe->target; target && !all_rows_) names_.push_back(target->field.name);
}

Source::Piece PreparedSource::next() {
  if (fetched_ == rows()) return {};
  const std::size_t count =
      std::min(rows() - fetched_, std::clamp<std::size_t>(200'000 / names_.size(), 64, MemorySource::kBatchRows));
  return [this, count, first = std::exchange(fetched_, fetched_ + count)] {
    const Chain& chain = prepared_->recipe->chain;
    Batch batch = all_rows_ ? slice(prepared_->rows, first, count) : training_part(*prepared_, first, count, Job(1));
    batch.first_row = first;
    const Column last = batch.columns.back();
    batch.columns.resize(chain.input().size());
    chain.apply(batch);
    if (batch.columns.size() < names_.size()) batch.columns.push_back(last);
    return batch;
  };
}

}  // namespace tamis
