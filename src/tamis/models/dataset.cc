#include "tamis/models/dataset.h"

#include <unordered_map>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/convert.h"
#include "tamis/infer/names.h"
#include "tamis/stats/kernels.h"
#include "tamis/table/calendar.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::size_t kManyLevels = 32;
constexpr std::size_t kRare = 10;
constexpr std::string_view kPooled = "(rare)";

// Returns how many were pooled.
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

// The level that some 0/1 columns stand for, unless a row has two of them.
std::optional<std::vector<double>> as_levels(const Matrix& x, std::span<const std::size_t> columns) {
  std::vector<double> codes(x.rows);
  for (std::size_t level = 0; level < columns.size(); ++level) {
    for (std::size_t row = 0; row < x.rows; ++row) {
      if (x(row, columns[level]) != 0 && std::exchange(codes[row], static_cast<double>(level + 1)) != 0)
        return std::nullopt;
    }
  }
  return codes;
}

}  // namespace

void ModelDataset::add(ModelColumn column, Reals values, std::size_t group) {
  column.has_gaps = extent_of(values).count < values.size();
  x.matrix.columns.push_back(values.data());
  x.group_of.push_back(group);
  columns.push_back(std::move(column));
  cells.push_back(std::move(values));
}

ModelDataset::ModelDataset(std::vector<DatasetColumn> given, std::size_t rows) : x{.matrix = {.rows = rows}} {
  UniqueNames names;
  if (std::ranges::count(given, Kind::date, &DatasetColumn::kind) > 0) {
    for (const DatasetColumn& column : given) names.reserve(column.name);
  }
  std::unordered_map<std::string, std::size_t> groups;
  for (DatasetColumn& column : given) {
    const auto [entry, is_new] = groups.emplace(column.feature, features.size());
    if (is_new) features.push_back(column.feature);
    if (column.kind == Kind::number) {
      if (column.is_indicator) x.indicators.push_back(columns.size());
      add({column.name}, to_reals(column.cells), entry->second);
    } else if (column.kind == Kind::date) {
      const auto& times = std::get<Times>(column.cells);
      for (const DatePart part : kUsualDateParts) {
        if (!has_part(times.clock, part)) continue;
        add({.name = names.claim(fmt::format("{}_{}", column.name, name_of(part))),
             .counts_days = part == DatePart::days},
            date_part(times, part), entry->second);
      }
    } else {
      if (const std::size_t pooled = pool_rare_levels(column.cells); pooled > 0)
        findings.push_back(
            {Topic::warning, column.name, pooled,
             fmt::format("{} with under {} rows are taken for one, {}", counted(pooled, "level"), kRare, kPooled)});
      std::vector<std::string> levels = sorted_levels(column.cells);
      Reals codes = level_codes(column.cells, levels, kGap);
      x.categories.push_back(columns.size());
      add({column.name, std::move(levels)}, std::move(codes), entry->second);
    }
  }
  x.groups = features.size();
}

ModelDataset ModelDataset::take(std::span<const std::uint32_t> rows, const Job& job) const {
  ModelDataset part = *this;
  part.x.matrix.rows = rows.size();
  job.sized_for(rows.size() * cells.size()).for_each(cells.size(), [&](std::size_t j) {
    part.cells[j] = std::get<Reals>(tamis::take(cells[j], rows));
    part.x.matrix.columns[j] = part.cells[j].data();
  });
  return part;
}

ModelDataset ModelDataset::with_indicators_joined() const {
  ModelDataset joined;
  joined.features = features;
  joined.x = {.matrix = {.rows = x.matrix.rows}, .groups = x.groups};
  for (std::size_t group = 0; const std::vector<std::size_t>& members : x.columns_by_group()) {
    const auto is_binary = [&](std::size_t j) {
      return x.is_indicator(j) && std::ranges::all_of(cells[j], [](double cell) { return cell == 0 || cell == 1; });
    };
    if (auto codes = std::ranges::all_of(members, is_binary) ? as_levels(x.matrix, members) : std::nullopt) {
      joined.x.categories.push_back(joined.columns.size());
      joined.add({features[group]}, Reals::copy_of(*codes), group);
    } else {
      for (const std::size_t j : members) {
        if (x.is_category(j)) joined.x.categories.push_back(joined.columns.size());
        if (x.is_indicator(j)) joined.x.indicators.push_back(joined.columns.size());
        joined.add(columns[j], cells[j], group);
      }
    }
    ++group;
  }
  return joined;
}

Reals as_one_number(const Column& cells) {
  const auto* times = std::get_if<Times>(&cells);
  CellCounter words;
  Reals values =
      to_reals(times != nullptr ? times->ticks : convert(cells, {}, OwnGaps({}), {.rows = size(cells)}, words));
  if (words.count > 0) fail("it must hold numbers, not {}", words.examples[0]);
  if (times == nullptr) return values;
  return Reals::generate(values.size(),
                         [&](std::size_t row) { return values[row] / static_cast<double>(times->ticks_per_second); });
}

}  // namespace tamis
