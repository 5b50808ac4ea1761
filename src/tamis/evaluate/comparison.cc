#include "tamis/evaluate/comparison.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/base/finding_json.h"
#include "tamis/base/json.h"
#include "tamis/base/words.h"
#include "tamis/evaluate/distribution.h"
#include "tamis/evaluate/report_sample.h"
#include "tamis/evaluate/separability.h"
#include "tamis/expr/text_functions.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/names.h"
#include "tamis/infer/type_counts.h"
#include "tamis/recipe/apply.h"
#include "tamis/steps/core/footprint.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::size_t kMostSampled = 20'000;
constexpr double kNotableIndex = 0.1;

// Levels for a category, and otherwise reals. Cells that are not of that kind are gaps.
Column comparable(const Column& cells, Kind kind) {
  if (std::holds_alternative<Opaque>(cells)) return Reals::generate(size(cells), [](std::size_t) { return kGap; });
  if (kind == Kind::category) return to_levels(cells);
  if (kind > Kind::date)
    return Reals::generate(size(cells), [&](std::size_t row) { return is_gap(cells, row) ? kGap : 0; });
  const auto* levels = std::get_if<Levels>(&cells);
  if (levels == nullptr && std::holds_alternative<Times>(cells) == (kind == Kind::date)) return measures_of(cells);
  return Reals::generate(size(cells), [&](std::size_t row) {
    if (levels == nullptr || kind != Kind::number) return kGap;
    const std::string text = fold((*levels)[row]);
    return text == "true" ? 1 : text == "false" ? 0 : parse_number(text);
  });
}

Table typed(Source& source, const TypingOptions& typing, const Job& job, std::size_t memory) {
  Table table = read_table(source, typing, job, {.sketches = true}, memory);
  remove_unread(table);
  refine_kinds(table, {}, job);
  return table;
}

std::unique_ptr<Source> in_batches(const Table& table) {
  return batches_of(table, rows_within(kBatchBytes, table.row_bytes(), MemorySource::kBatchRows));
}

// Each column's cells, from its position in a batch.
Batch comparable(const Batch& rows, std::span<const ColumnShift> columns, std::span<const std::size_t> positions) {
  Batch own{.rows = rows.rows};
  for (std::size_t j = 0; j < columns.size(); ++j)
    own.columns.push_back(comparable(rows.columns[positions[j]], columns[j].kind));
  return own;
}

Batch sample_of(const Table& table, const Job& job, std::size_t memory) {
  job.begin("Sampling rows", kScanProgress);
  const std::size_t most =
      rows_within(std::min(usable(memory) / 12, std::size_t{1} << 26U), table.row_bytes(), kMostSampled);
  Batch sample = sample_for_report(*in_batches(table), table.rows.rows, most, 0, job).sample;
  // Each batch has brought its own names, and those of a wide table are very many.
  for (Column& column : sample.columns) {
    if (auto* levels = std::get_if<Levels>(&column))
      *levels = compact(*levels), levels->names = own_texts(levels->names);
  }
  release_memory();
  return sample;
}

struct Counts {
  std::vector<CellCounter> bins;
  CellCounter new_levels;
  LevelCounts levels;
};

// One pass. It fills in `after` and `new_levels`, and returns the number of rows. With `levels`, it counts those of
// the categories instead.
std::size_t count_cells(Source& source, std::span<ColumnShift> columns, std::span<const std::size_t> positions,
                        const Job& job, std::vector<LevelCounts>* levels = nullptr) {
  for (ColumnShift& column : columns) column.after.assign(column.before.summary.counts.size(), 0);
  const auto count = [&](const Batch& rows) {
    std::vector<Counts> all(columns.size());
    for (std::size_t j = 0; j < all.size(); ++j) {
      const Column cells = comparable(rows.columns[positions[j]], columns[j].kind);
      if (levels != nullptr && columns[j].kind == Kind::category) {
        add_level_counts(to_levels(cells), all[j].levels);
        continue;
      }
      all[j].bins.resize(columns[j].before.summary.counts.size());
      columns[j].before.count(cells, all[j].bins);
      if (columns[j].known) std::ignore = columns[j].known->look_up(to_levels(cells), all[j].new_levels);
    }
    return std::pair(rows.rows, std::move(all));
  };
  std::size_t rows = 0;
  job.begin("Counting cells", kScanProgress);
  scan(source, job, count, [&](const std::pair<std::size_t, std::vector<Counts>>& part) {
    rows += part.first;
    for (std::size_t j = 0; const Counts& own : part.second) {
      for (std::size_t bin = 0; bin < own.bins.size(); ++bin)
        columns[j].after[bin] += static_cast<double>(own.bins[bin].count);
      for (const auto& [level, cells] : own.levels) (*levels)[j][is_null_word(level) ? "" : level] += cells;
      columns[j++].new_levels.merge(own.new_levels);
    }
  });
  return rows;
}

// A gap is never a new level.
std::shared_ptr<const LevelIndex> index_of(std::vector<std::string> levels) {
  if (std::ranges::count(levels, "") == 0) levels.emplace_back();
  return std::make_shared<LevelIndex>(std::move(levels), GapWords::null);
}

// For each of a recipe's inputs, the levels of the longest list that a step looks its cells up in.
std::map<std::size_t, const LevelIndex*> levels_known_to(std::vector<Expr> waiting) {
  std::map<std::size_t, const LevelIndex*> known;
  for (std::set<const ExprNode*> met; !waiting.empty();) {
    const Expr node = std::move(waiting.back());
    waiting.pop_back();
    if (!met.insert(node.get()).second) continue;
    waiting.insert(waiting.end(), node->operands.begin(), node->operands.end());
    if (node->op != Op::lookup || node->operands[0]->op != Op::column) continue;
    const LevelIndex* index = std::get<ExprNode::Lookup>(node->detail).index.get();
    const LevelIndex*& longest = known[std::get<std::size_t>(node->operands[0]->detail)];
    if (longest == nullptr || index->levels().size() > longest->levels().size()) longest = index;
  }
  return known;
}

void warn(TableComparison& comparison, const std::string& column, const std::string& text) {
  comparison.findings.push_back({.topic = Topic::warning, .column = column, .text = text});
}

// Leaves out the columns that the later table lacks, from the sample too, and gives the positions of the others.
std::vector<std::size_t> match_columns(TableComparison& comparison, Batch& sample, const Table& later) {
  const NameIndex index(later.schema.names());
  std::vector<std::size_t> positions;
  const std::vector<Column> cells = std::exchange(sample.columns, {});
  for (std::size_t j = 0; ColumnShift& column : std::exchange(comparison.columns, {})) {
    const Column& own = cells[j++];
    const std::optional<std::size_t> position = index.find(column.name);
    if (!position) {
      warn(comparison, column.name, "the later table lacks it");
      continue;
    }
    const Kind kind = later.schema.fields[*position].kind;
    const bool is_measure = column.kind == Kind::number || column.kind == Kind::date;
    if (is_measure && kind != column.kind && kind != Kind::identifier &&
        later.statistics[*position].gaps < later.rows.rows)
      warn(comparison, column.name,
           fmt::format("it was a {0}, and is now a {1}. Cells that are no {0} count as gaps", name_of(column.kind),
                       name_of(kind)));
    positions.push_back(*position);
    sample.columns.push_back(own);
    comparison.columns.push_back(std::move(column));
  }
  if (positions.empty()) fail("it has none of the columns of {}", comparison.inputs[0]);
  const std::set<std::size_t> matched(positions.begin(), positions.end());
  for (std::size_t j = 0; j < later.schema.fields.size(); ++j) {
    if (!matched.contains(j)) warn(comparison, later.schema.fields[j].name, "only the later table has it");
  }
  return positions;
}

// Each level in its earlier spelling.
Column as_known(Column cells, const ColumnShift& column) {
  auto* levels = std::get_if<Levels>(&cells);
  if (levels == nullptr || !column.known) return cells;
  std::vector<std::string_view> names(levels->names.begin(), levels->names.end());
  for (std::string_view& name : names) {
    if (const std::int32_t found = column.known->find(name); found != LevelIndex::kUnseen)
      name = column.known->levels()[static_cast<std::size_t>(found)];
  }
  return tidy_levels({levels->codes, own_texts(names)});
}

// Dates would tell any later table apart, and so hide the other columns.
void tell_apart(TableComparison& comparison, const Batch& before, const Batch& after, const Job& job) {
  std::vector<DatasetColumn> given;
  std::vector<ColumnShift*> used;
  for (std::size_t j = 0; ColumnShift& column : comparison.columns) {
    const std::array parts = {as_known(before.columns[j], column), as_known(after.columns[j], column)};
    ++j;
    if (column.kind > Kind::category || parts[0].index() != parts[1].index()) continue;
    given.push_back({column.name, column.name, concatenate(parts), column.kind});
    used.push_back(&column);
  }
  const std::optional<Separability> found = separability_of(std::move(given), before.rows, after.rows, job);
  if (!found) return;
  comparison.auc = found->auc;
  for (ColumnShift* column : used)
    column->importance = found->importances.contains(column->name) ? found->importances.at(column->name) : 0;
}

}  // namespace

bool ColumnShift::has_moved() const {
  return psi >= kNotableIndex && differ_beyond_chance(before.summary.counts, after);
}

std::array<double, 2> ColumnShift::gaps() const {
  const auto share = [](std::span<const double> counts) {
    return counts.back() / std::max(1.0, std::reduce(counts.begin(), counts.end()));
  };
  return {share(before.summary.counts), share(after)};
}

Baseline::Baseline(Source& source, TypingOptions typing, std::string input, const Job& job, std::size_t memory)
    : typing_(std::move(typing)), start_{.inputs = {std::move(input)}} {
  const Table table = typed(source, typing_, job, memory);
  const Batch sample = sample_of(table, job, memory);
  std::vector<std::size_t> positions;
  double bytes = 0;
  for (std::size_t j = 0; j < table.schema.fields.size(); ++j) {
    const Field& field = table.schema.fields[j];
    if (field.kind == Kind::other) continue;
    const bool has_levels = field.kind == Kind::category;
    if (has_levels) bytes += level_tally_bytes(table.statistics[j], table.rows.rows);
    DistributionSummary summary =
        has_levels ? DistributionSummary() : summarise_numbers(to_reals(comparable(sample.columns[j], field.kind)));
    // One value alone has no deciles, but others should still count apart from it.
    if (const Extent extent =
            has_levels || field.kind > Kind::date ? Extent() : extent_of(measures_of(sample.columns[j]));
        extent.count > 0 && extent.min == extent.max)
      summary = {.edges = {extent.min, std::nextafter(extent.min, std::numeric_limits<double>::infinity())},
                 .counts = std::vector<double>(4)};
    start_.columns.push_back({field.name, field.kind, field.clock, BinCounter(std::move(summary), has_levels)});
    positions.push_back(j);
  }
  check_fits(bytes, memory, "the levels of its categories", compose("{} those with the most", hint("drop")));
  sample_ = comparable(sample, start_.columns, positions);
  std::vector<LevelCounts> levels(positions.size());
  start_.rows[0] = count_cells(*in_batches(table), start_.columns, positions, job, &levels);
  for (std::size_t j = 0; ColumnShift& column : start_.columns) {
    const LevelCounts counts = std::move(levels[j++]);
    if (column.kind != Kind::category) {
      column.before.summary.counts = column.after;
      continue;
    }
    column.before = BinCounter(summarise_levels(counts), true);
    std::vector<std::string> names;
    for (const auto& entry : counts) names.push_back(entry.first);
    column.known = index_of(std::move(names));
  }
}

Baseline::Baseline(const Recipe& recipe, TypingOptions typing, std::string input)
    : typing_(std::move(typing)), recipe_(&recipe), start_{.inputs = {std::move(input)}} {
  const auto positions = positions_in(recipe.chain.input());
  const std::vector<Expr> outputs = recipe.chain.lower();
  const auto known = levels_known_to(outputs);
  const auto drift =
      std::ranges::find(recipe.chain.steps(), "drift", [](const FittedStep& own) { return own.planned.name; });
  // A column that an earlier step made or changed is not described as new rows have it.
  Chain earlier(recipe.chain.input());
  for (const FittedStep& fitted : std::span(recipe.chain.steps().begin(), drift))
    earlier.append(FittedStep::load(fitted.save()));
  NameSet plain;
  for (std::size_t j = 0; const Expr& column : earlier.lower()) {
    if (const Slot& slot = earlier.output()[j++]; column->op == Op::column) plain.insert(slot.name);
  }
  for (const Json& json : drift == recipe.chain.steps().end() ? Json::array() : Json(drift->save()["columns"])) {
    JsonReader entry(json);
    const auto found = positions.find(entry.text("name"));
    if (found == positions.end() || !plain.contains(entry.text("name"))) continue;
    const Slot& slot = recipe.chain.input()[found->second];
    ColumnShift& column = start_.columns.emplace_back(
        ColumnShift{slot.name, slot.kind, slot.clock, BinCounter(read_summary(entry), entry.has("levels"))});
    if (known.contains(found->second) && slot.kind == Kind::category)
      column.known = index_of(known.at(found->second)->levels());
    const std::vector<double>& counts = column.before.summary.counts;
    start_.rows[0] = std::max(start_.rows[0], static_cast<std::size_t>(std::reduce(counts.begin(), counts.end())));
  }
  if (start_.columns.empty())
    fail("the recipe has no step \"drift\" that describes its raw columns. Compare with the training table");
}

TableComparison Baseline::compare(Source& later, std::string input, const Job& job, std::size_t memory) const {
  TableComparison comparison = start_;
  comparison.inputs[1] = std::move(input);
  if (recipe_ != nullptr) {
    ApplyOptions options = spelt_as(typing_);
    options.may_lack_past = true;
    options.stores_numbers = later.dialect().decimal_points;
    const Applier applier(*recipe_, later.names(), options);
    MappedSource rows(later, {}, [&](const Batch& raw) {
      Tally unused;
      return applier.read(raw, unused);
    });
    const auto inputs = positions_in(recipe_->chain.input());
    std::vector<std::size_t> positions;
    for (const ColumnShift& column : comparison.columns) positions.push_back(inputs.at(column.name));
    comparison.rows[1] = count_cells(rows, comparison.columns, positions, job);
    if (comparison.rows[1] == 0) fail("the table has no rows");
  } else {
    const Table table = typed(later, typing_, job, memory);
    Batch sample = sample_;
    const std::vector<std::size_t> positions = match_columns(comparison, sample, table);
    comparison.rows[1] = count_cells(*in_batches(table), comparison.columns, positions, job);
    tell_apart(comparison, sample, comparable(sample_of(table, job, memory), comparison.columns, positions), job);
  }
  for (ColumnShift& column : comparison.columns)
    column.psi = stability_index(column.before.summary.counts, column.after);
  std::ranges::stable_sort(comparison.columns, std::greater(), &ColumnShift::psi);
  return comparison;
}

bool holds_recipe(const std::filesystem::path& path) {
  std::error_code unknown;
  std::string head(200, ' ');
  if (path.extension() == ".json" && std::filesystem::is_regular_file(path, unknown))
    std::ifstream(path).read(head.data(), std::ssize(head));
  return head.find("\"format_version\"") != std::string::npos;
}

std::string comparison_json(const TableComparison& comparison, Wording wording) {
  Json json{{"inputs", comparison.inputs},
            {"rows", comparison.rows},
            {"auc", comparison.auc ? Json(*comparison.auc) : Json()},
            {"columns", Json::array()},
            {"findings", Json::array()}};
  for (const ColumnShift& column : comparison.columns) {
    const DistributionSummary& summary = column.before.summary;
    Json& own = json["columns"].emplace_back(Json{{"name", column.name},
                                                  {"kind", name_of(column.kind)},
                                                  {"psi", column.psi},
                                                  {"moved", column.has_moved()},
                                                  {"gaps", column.gaps()}});
    if (column.importance) own["importance"] = *column.importance;
    if (column.known) own["new_levels"] = {{"rows", column.new_levels.count}, {"examples", column.new_levels.examples}};
    if (column.kind == Kind::date) own["clock"] = kClockNames[static_cast<std::size_t>(column.clock)];
    column.before.has_levels() ? own["levels"] = summary.levels : own["edges"] = summary.edges;
    own["counts"] = std::array{std::vector<std::int64_t>(summary.counts.begin(), summary.counts.end()),
                               std::vector<std::int64_t>(column.after.begin(), column.after.end())};
  }
  for (const Finding& finding : comparison.findings) json["findings"].push_back(finding_json(finding, wording));
  return pretty_json(json);
}

}  // namespace tamis
