#include "tamis/models/import/model_input.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/names.h"
#include "tamis/infer/table.h"
#include "tamis/infer/type_counts.h"
#include "tamis/models/import/foreign_levels.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

struct ModelInput {
  Batch rows;                      // Reals, for each feature.
  std::vector<std::string> names;  // Of their columns.
  Findings findings;
};

// The name of each feature's column.
std::vector<std::string> match_columns(const ForeignModel& model, Source& source, const TypingOptions& typing,
                                       const Job& job) {
  std::vector<std::string> names;
  for (const std::size_t j : columns_except(typing.unread, source.names())) names.push_back(source.names()[j]);
  if (model.names.size() != model.forest.features) {
    if (names.size() > model.forest.features && !source.dialect().unnamed.empty()) {
      // Reading leaves out the columns that have neither a name nor a cell.
      Table table = read_table(source, {.all = Kind::text, .unread = typing.unread}, job);
      remove_unread(table);
      names = table.schema.names();
    }
    if (names.size() != model.forest.features)
      fail("the model has {} without names, and the table has {}. Give {} for the others, such as the target",
           counted(model.forest.features, "feature"), counted(names.size(), "column"), hint("drop"));
    return names;
  }
  // LightGBM writes a space as an underscore.
  std::vector<std::string> underscored = names;
  for (std::string& name : underscored) std::ranges::replace(name, ' ', '_');
  const NameIndex plain(names);
  const NameIndex joined(underscored);
  std::vector<std::string> matched;
  for (const std::string& name : model.names) {
    const auto found = plain.find(name) ? plain.find(name) : joined.find(name);
    matched.push_back(names[found ? *found : find_column(name, names)]);
  }
  return matched;
}

// What --type says of a column.
std::optional<Kind> given_kind(const std::string& name, const Source& source, const TypingOptions& typing) {
  std::optional<Kind> given;
  for (const auto& [column, kind] : typing.kinds) {
    if (source.names()[find_column(column, source.names())] == name) given = kind;
  }
  return given;
}

// A frame's categories reach XGBoost as codes, which a file does not have.
void refuse_unnamed_levels(const ForeignModel& model, std::span<const std::string> names, const Source& source,
                           const TypingOptions& typing) {
  if (model.xgboost_version.empty() || model.names.empty()) return;
  const ForeignCategories& categories = model.categories;
  for (std::size_t j = 0; j < categories.features.size(); ++j) {
    if (categories.features[j].is_category && categories.features[j].is_split && !may_have_levels(categories, j) &&
        given_kind(names[j], source, typing) != Kind::number)
      fail(
          "this model of XGBoost {} has no names for the levels of {}. Train it on a frame with XGBoost 3.4 or later, "
          "or explain it in Python. If the column holds the codes themselves, give {}",
          model.xgboost_version, in_quotes(names[j]), hint("type", "number", "COLUMN"));
  }
}

std::vector<CodedFeature> read_codes(const ForeignModel& model, std::span<const std::string> names, Source& source,
                                     const TypingOptions& typing, const Job& job) {
  if (model.categories.lists.empty()) return {};
  std::vector<FeatureCells> columns;
  std::vector<std::string> wanted;
  std::vector<std::size_t> positions;
  for (std::size_t j = 0; j < names.size(); ++j) {
    if (!may_have_levels(model.categories, j)) continue;
    FeatureCells& column = columns.emplace_back(FeatureCells{.feature = j, .name = names[j]});
    if (const auto kind = given_kind(names[j], source, typing)) column.has_levels = kind != Kind::number;
    wanted.push_back(names[j]);
    positions.push_back(find_column(names[j], source.names()));
  }
  MissingValues missing = split_missing(typing.missing, source.names());
  std::vector<OwnGaps> gaps;
  for (const std::size_t position : positions)
    gaps.push_back(OwnGaps(missing.everywhere).with(missing.by_column[position]));
  MappedSource written(source, wanted, [&](const Batch& batch) {
    Batch part{.rows = batch.rows};
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const Column& cells = batch.columns[positions[i]];
      if (const auto* opaque = std::get_if<Opaque>(&cells))
        fail("column {} is of type {}, which a model cannot take", in_quotes(wanted[i]), opaque->type);
      const OwnGaps& own_gaps = gaps[i];
      Levels levels = to_levels(own_gaps.blank(cells));
      if (!typing.missing.empty()) levels.codes = std::get<Levels>(own_gaps.blank(tidy_levels(levels))).codes;
      part.columns.emplace_back(std::move(levels));
    }
    return part;
  });
  const Batch rows = gather(written, job);
  for (std::size_t i = 0; i < rows.columns.size(); ++i) columns[i].cells = std::get<Levels>(rows.columns[i]);
  return code_levels(model.categories, columns, typing.decimal.value_or(source.dialect().semicolons ? ',' : '.'));
}

// LightGBM takes an unseen level for a gap. XGBoost has no prediction for one.
Finding report_unseen(const ForeignModel& model, const CodedFeature& coded, const std::string& name) {
  const std::string cells = counted(coded.unseen.count, "cell has", "cells have");
  const std::string examples = listed(coded.unseen.examples, CellCounter::kExamples);
  if (model.categories.lists[coded.list].may_be_cut)
    fail(
        "column {} has levels that the model does not know ({}). XGBoost 3.1 to 3.3 cut short the names of levels that "
        "are not ASCII. Train it with XGBoost 3.4 or later, or explain it in Python",
        in_quotes(name), examples);
  if (!model.xgboost_version.empty())
    fail(
        "in column {}, {} a level that the model does not know ({}), which XGBoost refuses. To take one for a gap, "
        "give {}",
        in_quotes(name), cells, examples, hint("missing", "VALUE"));
  return {Topic::unseen, name, coded.unseen.count,
          fmt::format("{} a level that the model does not know, and takes for a gap ({})", cells, examples)};
}

// Empty unless the column holds numbers, or true and false.
std::optional<Reals> numbers_of(const Table& table, std::size_t j) {
  const Column& cells = table.rows.columns[j];
  const Kind kind = table.schema.fields[j].kind;
  if (kind == Kind::number) return to_reals(cells);
  if (kind != Kind::category) return std::nullopt;
  const Reals truths = level_codes(cells, std::vector<std::string>{"false", "true"}, kGap);
  return count_gaps(truths) == count_gaps(cells) ? std::optional(truths) : std::nullopt;
}

// Fills in the features at `places`, and reads no other column.
void read_numbers(std::span<const std::size_t> places, Source& source, TypingOptions typing, const Job& job,
                  ModelInput& input) {
  typing.unread = source.names();
  for (const std::size_t j : places) std::erase(typing.unread, input.names[j]);
  Table table = read_table(source, typing, job);
  const std::vector<std::string> names = table.schema.names();
  // Numbers such as 20240105 and 007 pass for dates and codes until they are asked for.
  std::vector<std::size_t> doubtful;
  for (const std::size_t j : places) {
    if (const auto numbers = numbers_of(table, find_column(input.names[j], names))) {
      input.rows.columns[j] = *numbers;
    } else {
      doubtful.push_back(j);
    }
  }
  input.rows.rows = table.rows.rows;
  std::ranges::copy(table.findings, std::back_inserter(input.findings));
  if (doubtful.empty()) return;
  typing.unread = source.names();
  for (const std::size_t j : doubtful) {
    std::erase(typing.unread, input.names[j]);
    typing.kinds.emplace_back(input.names[j], Kind::number);
  }
  table = read_table(source, typing, job);
  for (const std::size_t j : doubtful) {
    const std::size_t position = find_column(input.names[j], table.schema.names());
    const auto numbers = numbers_of(table, position);
    if (!numbers || table.statistics[position].strays.count > 0)
      fail("column {} must hold numbers, as it did when the model was trained", in_quotes(input.names[j]));
    input.rows.columns[j] = *numbers;
  }
}

}  // namespace

ModelDataset read_model_input(const ForeignModel& model, Source& source, const TypingOptions& typing, const Job& job) {
  ModelInput input{.names = match_columns(model, source, typing, job)};
  refuse_unnamed_levels(model, input.names, source, typing);
  const std::vector<ForeignFeature>& features = model.categories.features;
  input.rows.columns.resize(input.names.size());
  std::vector<bool> is_coded(input.names.size());
  for (const CodedFeature& coded : read_codes(model, input.names, source, typing, job)) {
    input.rows.columns[coded.feature] = coded.codes;
    is_coded[coded.feature] = true;
    if (coded.unseen.count > 0 && features[coded.feature].is_split)
      input.findings.push_back(report_unseen(model, coded, input.names[coded.feature]));
  }
  // A category without levels that no tree splits may hold anything.
  std::vector<std::size_t> numbers;
  std::vector<std::size_t> unused;
  for (std::size_t j = 0; j < is_coded.size(); ++j) {
    const bool is_unused = j < features.size() && features[j].is_category && !features[j].is_split;
    if (!is_coded[j]) (is_unused ? unused : numbers).push_back(j);
  }
  read_numbers(numbers, source, typing, job, input);
  for (const std::size_t j : unused)
    input.rows.columns[j] = Reals::generate(input.rows.rows, [](std::size_t) { return kGap; });
  std::vector<DatasetColumn> columns;
  for (std::size_t j = 0; j < input.names.size(); ++j)
    columns.push_back({input.names[j], input.names[j], input.rows.columns[j]});
  ModelDataset data(std::move(columns), input.rows.rows);
  data.findings = std::move(input.findings);
  return data;
}

}  // namespace tamis
