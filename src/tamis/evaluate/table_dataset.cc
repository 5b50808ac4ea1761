#include "tamis/evaluate/table_dataset.h"

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/table/levels.h"

namespace tamis {

namespace {

constexpr std::size_t kManyLevels = 32;
constexpr std::size_t kRare = 10;
constexpr std::string_view kPooled = "(rare)";

// Many small levels would let a model learn its rows by heart. Returns how many were pooled.
std::size_t pool_rare_levels(Column& column) {
  Levels levels = compact(to_levels(column));
  if (levels.names.size() <= kManyLevels) return 0;
  const std::vector<std::size_t> counts = count_levels(levels);
  const auto rare =
      static_cast<std::size_t>(std::ranges::count_if(counts, [](std::size_t rows) { return rows < kRare; }));
  if (rare < 2) return 0;
  levels.names = Texts::generate(counts.size(), [&](std::size_t code) {
                   return counts[code] < kRare ? kPooled : levels.names[code];
                 }).holding(levels.names.owner());
  column = compact(levels);
  return rare;
}

// `rows` have passed the step that splits dates.
Study study_of(const Layout& layout, Batch rows, const Target& target, const Job& job) {
  Study study{.target = target};
  for (std::size_t j = 0; j < rows.columns.size(); ++j) {
    const Slot& slot = layout[j];
    StudyColumn& column = study.columns.emplace_back(slot.name);
    column.counts_days = slot.name != slot.source && slot.name.ends_with("_days");
    column.has_gaps = count_gaps(rows.columns[j]) > 0;
    if (study.sources.empty() || study.sources.back() != slot.source) study.sources.push_back(slot.source);
    study.x.group_of.push_back(study.sources.size() - 1);
    if (slot.kind == Kind::number) continue;
    if (const std::size_t pooled = pool_rare_levels(rows.columns[j]); pooled > 0)
      study.findings.push_back(
          {Topic::warning, slot.name, pooled,
           fmt::format("{} with under {} rows are taken for one, {}", counted(pooled, "level"), kRare, kPooled)});
    column.levels = sorted_levels(rows.columns[j]);
    rows.columns[j] = level_codes(rows.columns[j], column.levels, kGap);
    study.x.categories.push_back(j);
  }
  study.x.groups = study.sources.size();
  const Batch labelled = labelled_rows(rows, job);
  study.all_rows = as_matrix(rows.columns, rows.rows);
  study.x.matrix = as_matrix(labelled.columns, labelled.rows);
  study.labels = labelled.target;
  study.keys = labelled.keys;
  study.storage = rows.columns;
  study.storage.insert(study.storage.end(), labelled.columns.begin(), labelled.columns.end());
  return study;
}

}  // namespace

Study study_table(Source& source, const Settings& settings, const Job& job) {
  if (!settings.target) misuse("{} is needed", hint("target"));
  const Plan plan{
      settings,
      {{"drop", {{"method", "useless"}, {"sorts", std::vector<std::string>{"empty", "identifier", "text", "other"}}}},
       {"dates"}},
      false,
      /*keeps_names=*/true};
  const Prepared prepared = prepare(source, plan, Extras::none, job);
  const Chain& chain = prepared.recipe->chain;
  Batch rows = prepared.held.rows;
  chain.apply(rows);
  Study study = study_of(chain.output(), std::move(rows), *prepared.recipe->target, job);
  study.findings.insert(study.findings.begin(), prepared.findings.begin(), prepared.findings.end());
  std::erase_if(study.findings, [](const Finding& finding) { return finding.topic == Topic::encoded; });
  return study;
}

Study study_rows(const Batch& rows, const Layout& layout, std::span<const std::string> names, const Target& target,
                 const Job& job) {
  const std::set<std::string_view> wanted(names.begin(), names.end());
  Layout input;
  Batch chosen = rows;
  chosen.columns.clear();
  for (std::size_t j = 0; j < layout.size(); ++j) {
    if (!wanted.contains(layout[j].source)) continue;
    input.push_back(layout[j]);
    chosen.columns.push_back(rows.columns[j]);
  }
  Chain chain(input);
  MemorySource source(names_of(input), chosen);
  Findings unused;
  fit_steps(chain, std::array{PlanStep{"dates"}}, source, {.counts = {rows.rows}, .names = names_of(layout)}, unused,
            job);
  chain.apply(chosen);
  return study_of(chain.output(), std::move(chosen), target, job);
}

}  // namespace tamis
