#include "tamis/evaluate/table_dataset.h"

#include <cmath>

#include "tamis/base/error.h"
#include "tamis/evaluate/prepared_state.h"
#include "tamis/steps/core/dataset.h"

namespace tamis {
namespace {

TableDataset with_target(ModelDataset all, const Batch& rows, const Target& target, const Job& job) {
  std::vector<std::uint32_t> known;
  for (std::uint32_t row = 0; row < rows.rows; ++row) {
    if (!std::isnan(rows.target[row])) known.push_back(row);
  }
  const Batch labelled = labelled_rows({.rows = rows.rows, .target = rows.target, .keys = rows.keys}, job);
  return {known.size() == rows.rows ? all : all.take(known, job), target, labelled.target, labelled.keys,
          std::move(all)};
}

}  // namespace

std::vector<std::size_t> TableDataset::class_rows() const {
  std::vector<std::size_t> counts(target.classes.size());
  for (std::size_t row = 0; row < labels.size() && !counts.empty(); ++row) ++counts[classes_or_numbers().class_at(row)];
  return counts;
}

TableDataset read_dataset(Source& source, const Settings& settings, const Job& job) {
  if (!settings.target) misuse("{} is needed", hint("target"));
  const std::vector<std::string> unusable = {"empty", "identifier", "text", "other"};
  const Plan plan{
      .settings = settings, .steps = {{"drop", {{"method", "useless"}, {"sorts", unusable}}}}, .keeps_names = true};
  const Prepared prepared = prepare(source, plan, Extras::none, job);
  Batch rows = prepared.state->table.held()->rows;
  prepared.recipe->chain.apply(rows);
  TableDataset data = with_target(dataset_of(rows, prepared.recipe->chain.output(), [](const Slot&) { return true; }),
                                  rows, *prepared.recipe->target, job);
  data.findings.insert(data.findings.begin(), prepared.findings.begin(), prepared.findings.end());
  return data;
}

TableDataset table_dataset(const Batch& rows, const Layout& layout, std::span<const std::string> features,
                           const Target& target, const Job& job) {
  const NameSet wanted(features.begin(), features.end());
  return with_target(dataset_of(rows, layout, [&](const Slot& slot) { return wanted.contains(slot.feature); }), rows,
                     target, job);
}

}  // namespace tamis
