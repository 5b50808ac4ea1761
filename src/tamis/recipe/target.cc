#include "tamis/recipe/target.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/gaps.h"
#include "tamis/infer/marked_numbers.h"
#include "tamis/infer/names.h"
#include "tamis/stats/kernels.h"
#include "tamis/table/levels.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::size_t kManyClasses = 25;
constexpr std::size_t kFewRows = 10;  // In a class.

// Beside EU and AS it is North America, and beside ZA and KE it is Namibia.
bool is_na_a_code(const LevelCounts& levels) {
  const auto is_code = [](const auto& entry) {
    return entry.first.size() == 2 && std::ranges::all_of(entry.first, [](char c) { return c >= 'A' && c <= 'Z'; });
  };
  const auto has = [&](const char* code) { return levels.contains(code); };
  return std::ranges::all_of(levels, is_code) && std::ranges::any_of(std::array{"EU", "AS", "AF", "ZA", "US"}, has);
}

// Each class has its commonest spelling.
std::vector<std::string> classes_of(const Field& field, const ColumnStatistics& statistics, std::size_t rows,
                                    bool literal, bool is_asked) {
  std::map<std::string, std::pair<std::string, std::size_t>> commonest;
  for (const auto& [level, cells] : statistics.levels.value_or(LevelCounts())) {
    if (!literal && is_null_word(level) && !is_na_a_code(*statistics.levels)) continue;
    auto& spelling = commonest[literal ? level : fold(level)];
    if (cells > spelling.second) spelling = {level, cells};
  }
  std::vector<std::string> classes;
  std::size_t small = 0;
  std::size_t ranges = 0;
  for (auto& entry : commonest) {
    small += entry.second.second < kFewRows ? entry.second.second : 0;
    ranges += field.kind != Kind::number && scan_marked_number(entry.first, true) ? 1 : 0;
    classes.push_back(std::move(entry.second.first));
  }
  const std::size_t count =
      statistics.levels ? classes.size() : std::min(rows, static_cast<std::size_t>(statistics.sketch.distinct()));
  const bool is_impossible = count > kMostClasses || (count > 10 && count * 2 > rows);
  if (is_impossible || (!is_asked && count > kManyClasses && (4 * small > rows || 2 * ranges > count))) {
    fail("the target {} has {} classes in {}, which is too many to learn. {}{}", in_quotes(field.name),
         (statistics.sketch.is_exact() ? "" : "about ") + grouped(count), counted(rows, "row"),
         field.kind == Kind::number
             ? compose("Give {}", hint("task", "regression"))
             : compose("If it holds numbers or ranges, give {}", hint("type", "number", field.name)),
         is_impossible ? Message()
                       : compose(". If they are classes after all, give {}", hint("task", "classification")));
  }
  sort_levels(classes);
  return classes;
}

}  // namespace

Target describe_target(const Field& field, const ColumnStatistics& statistics, std::size_t rows, Task task,
                       bool literal) {
  const std::string name = in_quotes(field.name);
  if (field.kind == Kind::other) fail("the target {} holds neither numbers nor classes", name);
  if (statistics.gaps == rows) fail("the target {} is empty", name);
  if (field.kind == Kind::number && task != Task::classification) {
    if (statistics.levels && statistics.levels->size() == 1)
      fail("the target {} has only one value, {}: there is no second class or number to learn", name,
           statistics.levels->begin()->first);
    if (task == Task::regression || !statistics.levels || statistics.levels->size() > 2) return {field, {}};
  } else if (task == Task::regression) {
    fail("the target {} does not hold numbers, which {} needs", name, hint("task", "regression"));
  }
  Target target{field, classes_of(field, statistics, rows - statistics.gaps, literal, task == Task::classification)};
  if (target.classes.empty()) fail("the target {} is empty", name);
  if (target.classes.size() == 1)
    fail("the target {} has only one class, {}{}", name, in_quotes(target.classes[0]),
         statistics.levels && statistics.levels->size() > 1
             ? compose(". To take each spelling for a class, give {}", hint("type", "category", field.name))
             : Message());
  return target;
}

Findings describe_respelt_classes(const Target& target, const ColumnStatistics& statistics) {
  const NameIndex index(target.classes);
  std::vector<std::string> changes;
  std::size_t cells = 0;
  for (const auto& [level, count] : statistics.levels.value_or(LevelCounts())) {
    const auto found = index.find(level);
    if (!found || target.classes[*found] == level) continue;
    changes.push_back(fmt::format("{} as {}", in_quotes(level), in_quotes(target.classes[*found])));
    cells += count;
  }
  if (changes.empty()) return {};
  return {{Topic::warning, target.field.name, cells,
           fmt::format("classes that differ only in case are one, which reads {}", listed(changes, 4)),
           hint("type", "category", target.field.name)}};
}

Column spell_classes(const Target& target, Column cells) {
  auto* levels = std::get_if<Levels>(&cells);
  if (levels == nullptr || levels->boolean || target.classes.empty()) return cells;
  const NameIndex index(target.classes);
  std::vector<std::string_view> names(levels->names.begin(), levels->names.end());
  for (std::string_view& name : names) {
    if (const auto found = index.find(name)) name = target.classes[*found];
  }
  levels->names = own_texts(names);
  return cells;
}

std::vector<std::size_t> count_labels(const Target& target, const ColumnStatistics& statistics, std::size_t rows) {
  if (target.classes.empty()) return {rows - statistics.gaps};
  std::vector<std::size_t> counts(target.classes.size());
  const NameIndex index(target.classes);
  for (const auto& [level, count] : statistics.levels.value_or(LevelCounts())) {
    if (const auto found = index.find(level)) counts[*found] += count;
  }
  return counts;
}

Reals to_labels(const Target& target, const Column& cells, const Batch& batch) {
  if (target.classes.empty()) return to_reals(cells);
  const NameIndex index(target.classes);
  const Levels levels = to_levels(cells);
  std::vector<std::optional<double>> by_code(levels.names.size());
  return Reals::generate(levels.codes.size(), [&](std::size_t row) {
    if (levels.codes[row] == kLevelGap) return kGap;
    std::optional<double>& label = by_code[static_cast<std::size_t>(levels.codes[row])];
    if (label) return *label;
    const auto found = index.find(levels[row]);
    if (!found && !is_null_word(levels[row])) {
      fail("the target {} has the class {} on {}, which the training rows did not have.{}",
           in_quotes(target.field.name), in_quotes(levels[row]), batch.place(row),
           suggestion(levels[row], target.classes, "They had"));
    }
    return label.emplace(found ? static_cast<double>(*found) : kGap);
  });
}

Batch labelled_rows(Batch rows, const Job& job) {
  if (extent_of(rows.target).count == rows.target.size()) return rows;
  std::vector<std::uint32_t> known;
  for (std::uint32_t row = 0; row < rows.rows; ++row) {
    if (!std::isnan(rows.target[row])) known.push_back(row);
  }
  return take(rows, known, job);
}

}  // namespace tamis
