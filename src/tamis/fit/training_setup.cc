#include "tamis/fit/training_setup.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/name_meaning.h"
#include "tamis/infer/names.h"
#include "tamis/infer/sentinels.h"
#include "tamis/steps/core/step_type.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

// The positions of the columns that the plan names.
struct Named {
  std::optional<std::size_t> target;
  std::optional<std::size_t> weight;
  std::optional<std::size_t> time;
  std::vector<std::size_t> keep;
  std::vector<std::string> kept_made;  // Columns that steps will make.
  std::vector<std::size_t> features;   // Those that are never taken for identifiers.
  std::vector<std::size_t> groups;
  std::vector<bool> dropped;
};

Named find_named(const std::vector<std::string>& names, const Plan& plan) {
  const Settings& settings = plan.settings;
  const NameIndex index(names);
  Named named{.dropped = std::vector<bool>(names.size())};
  for (const std::string& name : settings.typing.drop) named.dropped[find_column(name, index, names)] = true;
  if (settings.target) named.target = find_column(*settings.target, names);
  if (!settings.target && settings.weight) misuse("{} needs {}", hint("weight"), hint("target"));
  if (!settings.target && settings.task.value_or("auto") != "auto") misuse("{} needs {}", hint("task"), hint("target"));
  const auto find = [&](std::string_view option, const std::string& name) {
    const std::size_t position = find_column(name, index, names);
    if (named.dropped[position])
      misuse("{} cannot take {}, which {} needs", hint("drop"), in_quotes(names[position]), hint(option));
    if (position == named.target && option != "target" && option != "keep")
      misuse("{} cannot take the target", hint(option));
    return position;
  };
  if (settings.target) named.keep.push_back(find("target", *settings.target));
  NameSet made;
  for (const PlanStep& step : plan.steps) {
    const Traits traits = step.traits();
    made.insert(traits.makes.begin(), traits.makes.end());
    if (traits.pins) std::ranges::copy(traits.makes, std::back_inserter(named.kept_made));
  }
  for (const std::string& name : settings.keep) {
    made.contains(name) ? named.kept_made.push_back(name) : named.keep.push_back(find("keep", name));
  }
  named.features = named.keep;
  for (const std::string& name : settings.typing.pass) named.features.push_back(find("pass", name));
  if (settings.weight) {
    named.weight = find("weight", *settings.weight);
    if (std::ranges::count(named.features, named.weight) > 0)
      misuse("{} makes a column no feature, and writes it out as it is", hint("weight"));
    named.features.push_back(*named.weight);
  }
  if (settings.time) named.features.push_back(named.time.emplace(find("time", *settings.time)));
  if (settings.group) named.groups.push_back(find("group", *settings.group));
  for (const PlanStep& step : plan.steps) {
    const Options options = step.checked();
    for (const auto& [option, positions] : {std::pair("time", &named.features), std::pair("group", &named.groups)}) {
      const auto position = options.names(option) ? index.find(options.text(option)) : std::nullopt;
      if (position && position == named.target)
        fail("the target cannot be the {} of the step {}", option, in_quotes(step.name));
      if (position) positions->push_back(*position);
    }
  }
  return named;
}

bool any_step(const Plan& plan, bool Traits::* trait) {
  return std::ranges::any_of(plan.steps, [&](const PlanStep& step) { return step.traits().*trait; });
}

// Keys serve samples and folds.
bool needs_keys(const Plan& plan) { return plan.settings.target || any_step(plan, &Traits::needs_row_keys); }

// Whether a row can be expected to have a copy by chance, if the features are independent.
bool has_chance_copies(const Table& table, std::span<const std::size_t> features) {
  const auto rows = static_cast<double>(table.rows.rows);
  double copies = rows;
  for (const std::size_t j : features) {
    const auto gaps = static_cast<double>(table.statistics[j].gaps);
    if (is_in_key(table.schema.fields[j]))
      copies *= std::min(
          1.0, (table.statistics[j].sketch.equal_pairs() + gaps * (gaps - 1)) / std::max(1.0, rows * (rows - 1)));
  }
  return copies > 0.5;
}

// The text with most distinct cells, unless they are so few that a sample by key would be lumpy.
std::optional<std::size_t> find_keying_text(const Table& table, std::span<const std::size_t> features) {
  std::optional<std::size_t> found;
  double most = static_cast<double>(table.rows.rows) / 50;
  for (std::size_t i = 0; i < features.size(); ++i) {
    const Field& field = table.schema.fields[features[i]];
    const double distinct = table.statistics[features[i]].sketch.distinct();
    if (field.kind == Kind::text && !field.passed && distinct > most) std::tie(found, most) = std::pair(i, distinct);
  }
  return found;
}

std::vector<double> period_starts(const Sketch& times) {
  std::vector<Sketch::Entry> entries = times.entries();
  std::ranges::sort(entries, {}, &Sketch::Entry::measure);
  std::size_t total = 0;
  for (const Sketch::Entry& entry : entries) total += entry.count;
  std::vector<double> starts;
  for (std::size_t before = 0; const Sketch::Entry& entry : entries) {
    starts.resize((before + entry.count / 2) * kPeriods / total, entry.measure);
    before += entry.count;
  }
  return starts;
}

void refine(Table& table, const Named& named, const Plan& plan, const Job& job) {
  // A target of words is classes, however many words they have.
  const Kind target_kind = table.schema.fields[named.target.value_or(0)].kind;
  if (any_step(plan, &Traits::needs_all_kinds))
    refine_kinds(table, named.features, job, plan.settings.time.has_value());
  if (named.target) table.schema.fields[*named.target].kind = target_kind;
  refine_groups(table, named.groups, job);
  std::vector<std::size_t> marked;
  for (std::size_t j = 0, count = any_step(plan, &Traits::marks_extremes) ? table.statistics.size() : 0; j < count;
       ++j) {
    if (j != named.target && j != named.time) marked.push_back(j);
  }
  if (!plan.settings.keep_codes) blank_sentinels(table, job, marked, named.target);
  for (std::size_t j = 0; j < table.statistics.size(); ++j) {
    const ColumnStatistics& statistics = table.statistics[j];
    if (!statistics.infinite_at.empty() && !table.schema.fields[j].passed)
      fail_for_infinity(table.schema.fields[j], statistics.infinite_at,
                        std::isinf(statistics.extent.max) ? statistics.extent.max : statistics.extent.min);
  }
}

void check_weights(const Table& table, std::size_t j) {
  const Extent& extent = table.statistics[j].extent;
  const std::string name = in_quotes(table.schema.fields[j].name);
  if (table.schema.fields[j].kind != Kind::number) fail("the weights {} are not numbers", name);
  if (const std::size_t gaps = table.statistics[j].gaps; gaps > 0)
    fail("the weights {} have {}. Give every row one", name, counted(gaps, "gap"));
  if (extent.min < 0 || extent.max == 0) fail("the weights {} must be 0 or more, and some above 0", name);
}

// A person's id that is dropped by request is still read, and goes with the other identifiers.
bool may_group_score(const Plan& plan, const std::string& name) {
  return plan.settings.target && !plan.settings.time && !plan.settings.group && NameMeaning(name).is_person &&
         any_step(plan, &Traits::drops_identifiers);
}

// A model that met a patient in training would recognise their other rows, which new patients do not allow.
void group_by_entities(Table& table, TrainingRowBuilder& builder) {
  builder.key_columns.group = find_entities(table, builder.features);
  if (!builder.key_columns.group) return;
  const std::string& name = table.schema.fields[builder.features[*builder.key_columns.group]].name;
  table.findings.push_back({.topic = Topic::note,
                            .text = compose("rows with the same {} stay together when some are held out", name),
                            .undo = hint("keep", name)});
}

// Many files keep the date and the time of day apart. Rows in the order of either alone would fill from their future.
void complete_time(Table& table, const TrainingRowBuilder& builder, Plan& plan) {
  const std::size_t time = builder.features[*builder.key_columns.time];
  const Field& field = table.schema.fields[time];
  if (field.kind != Kind::date || (field.clock != Clock::date && field.clock != Clock::time_of_day)) return;
  const Clock wanted = field.clock == Clock::date ? Clock::time_of_day : Clock::date;
  std::vector<std::size_t> halves;
  std::ranges::copy_if(builder.features, std::back_inserter(halves), [&](std::size_t j) {
    const Field& other = table.schema.fields[j];
    return other.kind == Kind::date && other.clock == wanted &&
           table.statistics[j].gaps <= table.statistics[time].gaps + table.rows.rows / 100 &&
           table.statistics[j].sketch.distinct() > 1;
  });
  if (halves.empty() || table.statistics[time].sketch.equal_pairs() == 0) return;
  const std::string& half = table.schema.fields[halves[0]].name;
  if (wanted == Clock::date)
    fail("{} holds only times of day, and the dates are in {}. Give {}, which then reads both", in_quotes(field.name),
         in_quotes(half), hint("time", half));
  add_time_of_day(plan, half);
  table.findings.push_back({.topic = halves.size() == 1 ? Topic::note : Topic::warning,
                            .text = fmt::format("rows are in the order of {} and then {}", field.name, half)});
}

Finding describe_unlabelled(std::size_t rows, const Target& target, const ColumnStatistics& statistics) {
  std::vector<std::string> words;
  for (const auto& entry : statistics.gap_words) {
    if (std::ranges::count(target.classes, entry.first) == 0 && is_null_word(entry.first))
      words.push_back(in_quotes(entry.first));
  }
  return {Topic::unlabelled, "", rows,
          fmt::format("{} without a target set aside{}", counted(rows, "row"),
                      words.empty() ? "" : ", counting those with " + listed(words, 3)),
          words.empty() ? std::nullopt : std::optional(hint("type", "category", target.field.name))};
}

}  // namespace

TypingOptions typing_for(const Plan& plan) {
  TypingOptions typing = parse_typing(plan.settings.typing, plan.settings.time);
  typing.target = plan.settings.target;
  typing.adds_indicators = true;
  typing.wants_local_times = any_step(plan, &Traits::reads_calendar);
  for (const PlanStep& step : plan.steps) {
    std::ranges::copy(step.traits().reads, std::back_inserter(typing.instants));
    if (const Options options = step.checked(); options.names("time") && options.text("time") != plan.settings.time)
      typing.instants.push_back(fold(options.text("time")));
  }
  std::erase_if(typing.unread, [&](const std::string& name) {
    const bool is_read = may_group_score(plan, name);
    if (is_read) typing.kinds.emplace_back(name, Kind::identifier);
    return is_read;
  });
  return typing;
}

StatisticsRequest statistics_for(const Plan& plan, const std::vector<std::string>& names) {
  choose(hint("task"), plan.settings.task.value_or("auto"), kTaskNames);
  const Named named = find_named(names, plan);
  return {needs_keys(plan) || any_step(plan, &Traits::needs_all_kinds), !plan.settings.keep_codes,
          named.target ? names[*named.target] : "", any_step(plan, &Traits::finds_quantiles)};
}

void set_up_training(Table& table, FitState& state, const Job& job) {
  Plan& plan = state.plan;
  const Settings& settings = plan.settings;
  const std::size_t rows = state.rows_read = table.rows.rows;
  TrainingRowBuilder& builder = state.builder;
  Recipe& recipe = *state.recipe;
  Training& training = state.training = {.has_target = settings.target.has_value(),
                                         .counts = {rows},
                                         .names = table.schema.names(),
                                         .seed = settings.seed.value_or(0)};
  const Named named = find_named(training.names, plan);
  training.keep.insert(named.kept_made.begin(), named.kept_made.end());
  for (const std::size_t j : named.keep) training.keep.insert(training.names[j]);
  for (const auto& given : parse_typing(settings.typing).kinds)
    training.typed.insert(training.names[find_column(given.first, training.names)]);
  refine(table, named, plan, job);
  if (named.weight) check_weights(table, builder.weight_position.emplace(*named.weight));
  builder.schema = table.schema;
  recipe.schema.missing = table.schema.missing;
  // The indicators of marks come last in the table, and each follows its own column among the features.
  const auto is_indicator = [](const Field& field) { return field.indicates != Mark::none; };
  const auto width =
      static_cast<std::size_t>(std::ranges::find_if(table.schema.fields, is_indicator) - table.schema.fields.begin());
  for (std::size_t j = 0, indicator = width; j < width; ++j) {
    const Field& field = table.schema.fields[j];
    if (!field.order.empty()) training.orders[field.name] = field.order;
    if (j == named.target) {
      const auto task = static_cast<Task>(choose(hint("task"), settings.task.value_or("auto"), kTaskNames));
      recipe.target = builder.target = describe_target(field, table.statistics[j], rows, task, table.kind_given[j]);
      std::ranges::move(describe_respelt_classes(*recipe.target, table.statistics[j]),
                        std::back_inserter(table.findings));
      std::erase_if(table.findings,
                    [&](const Finding& own) { return own.topic == Topic::unknown && own.column == field.name; });
      builder.target_position = j;
      training.class_names = recipe.target->classes;
      training.counts = count_labels(*recipe.target, table.statistics[j], rows);
      continue;
    }
    recipe.schema.fields.push_back(field);
    state.gaps.push_back(table.statistics[j].gaps);
    if (j == named.weight) {
      table.findings.push_back(
          {.topic = Topic::useless, .column = field.name, .text = "the weights, which are written before the target"});
      indicator += field.indicators.size();
      continue;
    }
    named.dropped[j] && field.kind != Kind::identifier
        ? table.findings.push_back({.topic = Topic::useless, .column = field.name, .text = "dropped by request"})
        : builder.features.push_back(j);
    for (std::size_t i = 0; i < field.indicators.size(); ++i) builder.features.push_back(indicator++);
  }
  training.target_name = named.target ? training.names[*named.target] : "";
  builder.keeps_unlabelled = std::ranges::any_of(plan.steps, [](const PlanStep& step) {
    const Traits traits = step.traits();
    return traits.needs_order && !traits.drops_rows;
  });
  if (builder.features.empty()) fail("the table has no column to prepare{}", named.target ? " besides the target" : "");
  recipe.chain = Chain(builder.layout());
  builder.key_columns = find_key_columns(settings.time, settings.group, recipe.chain.input());
  if (named.target && !settings.time && !settings.group) group_by_entities(table, builder);
  builder.keying_text = find_keying_text(table, builder.features);
  builder.keys_are_positions =
      !needs_keys(plan) || (!builder.keying_text && has_chance_copies(table, builder.features));
  if (builder.key_columns.time && plan.is_automatic) complete_time(table, builder, plan);
  if (builder.key_columns.time)
    builder.period_starts = period_starts(table.statistics[builder.features[*builder.key_columns.time]].sketch);
  training.classes = training.class_names.size();
  training.blocks_are_periods = builder.key_columns.time.has_value();
  if (named.target && training.rows() < kFewestTrainingRows)
    fail("there are too few rows to learn from: {} a target, and at least {} must",
         counted(training.rows(), "has", "have"), kFewestTrainingRows);
  if (const std::size_t unlabelled = rows - training.rows(); unlabelled > 0)
    table.findings.push_back(describe_unlabelled(unlabelled, *recipe.target, table.statistics[*named.target]));
  state.row_bytes = table.row_bytes();
  state.findings = std::move(table.findings);
}

}  // namespace tamis
