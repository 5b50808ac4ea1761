#include "tamis/recipe/study.h"

#include "tamis/base/error.h"
#include "tamis/table/levels.h"

namespace tamis {

Study study_table(Source& source, const Settings& settings, const Job& job) {
  if (!settings.target) misuse("--target is needed");
  const Plan plan{
      settings,
      {{"drop", {{"method", "useless"}, {"sorts", std::vector<std::string>{"empty", "identifier", "text", "other"}}}},
       {"dates"}}};
  const Prepared prepared = prepare(source, plan, Scoring::none, job);
  const Chain& chain = prepared.recipe->chain;
  Batch rows = prepared.rows;
  chain.apply(rows);
  Study study{.target = *prepared.recipe->target, .findings = prepared.findings};
  std::erase_if(study.findings, [](const Finding& finding) { return finding.topic == Topic::encoded; });
  for (std::size_t j = 0; j < rows.columns.size(); ++j) {
    const Slot& slot = chain.output()[j];
    StudyColumn& column = study.columns.emplace_back(slot.name);
    column.counts_days = slot.name != slot.source && slot.name.ends_with("_days");
    column.has_gaps = count_gaps(rows.columns[j]) > 0;
    if (study.sources.empty() || study.sources.back() != slot.source) study.sources.push_back(slot.source);
    study.x.group_of.push_back(study.sources.size() - 1);
    if (slot.kind == Kind::number) continue;
    column.levels = sorted_levels(rows.columns[j]);
    rows.columns[j] = level_codes(rows.columns[j], column.levels, kGap);
    study.x.categories.push_back(j);
  }
  study.x.groups = study.sources.size();
  const Batch labelled = prepared.training_rows.size() == rows.rows ? rows : take(rows, prepared.training_rows, job);
  study.all_rows = as_matrix(rows.columns, rows.rows);
  study.x.matrix = as_matrix(labelled.columns, labelled.rows);
  study.labels = labelled.target;
  study.keys = labelled.keys;
  study.storage = rows.columns;
  study.storage.insert(study.storage.end(), labelled.columns.begin(), labelled.columns.end());
  return study;
}

}  // namespace tamis
