#include "tamis/infer/sentinels.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/placeholders.h"

namespace tamis {
namespace {

constexpr std::size_t kNeighbours = 10;
constexpr std::size_t kMostCodes = 3;  // At each end of a column.
static_assert(kNeighbours + kMostCodes == kEndValues);
constexpr auto kUsualCodes = std::to_array<double>(
    {-99, -99.9, -99.99, -999, -999.9, -999.25, -999.99, -9999, -9999.9, -99'999, -999'999, -9'999'999, -32'768});

// A file may hold it in single precision.
bool is_usual_code(double value) {
  return std::ranges::any_of(kUsualCodes,
                             [&](double code) { return value == code || value == static_cast<float>(code); });
}

// One end of a column, turned so that it is the lower one.
struct End {
  double sign = 1;
  std::vector<ValueCount> values;
  std::size_t codes = 0;  // How many of the values have been taken for codes.

  // Whether `value` is further below the values from `first` on than ten of their mean steps.
  bool is_far(double value, std::size_t first) const {
    if (first + 2 > values.size()) return false;
    const std::size_t last = std::min(values.size(), first + kNeighbours) - 1;
    return values[first].value - value >
           10 * (values[last].value - values[first].value) / static_cast<double>(last - first);
  }

  // The same among the next few, since a second code may lie between it and the readings.
  bool is_isolated(std::size_t i) const {
    for (std::size_t next = i + 1; next <= kMostCodes && values[i].value != 0; ++next) {
      if (is_far(values[next - 1].value, next)) return true;
      if (next >= values.size() || !is_usual_code(sign * values[next].value)) break;
    }
    return false;
  }

  double value(std::size_t i) const { return sign * values[i].value; }
};

using Ends = std::array<End, 2>;

// The column's one negative value, below readings that are never negative.
bool is_impossible(const End& end) {
  return end.sign > 0 && end.value(end.codes) < 0 && end.values.size() > end.codes + 1 && end.value(end.codes + 1) >= 0;
}

// Those that are so in two columns, which is proof however few cells have them.
std::set<double> shared_codes(std::span<const Ends> columns) {
  std::set<double> seen;
  std::set<double> codes;
  for (const Ends& ends : columns) {
    const End& low = ends[0];
    if (low.values.empty() || low.values[0].count < 2 || !low.is_isolated(0) || !is_impossible(low)) continue;
    if (!seen.insert(low.value(0)).second) codes.insert(low.value(0));
  }
  return codes;
}

}  // namespace

void blank_sentinels(Table& table, const Job& job, std::span<const std::size_t> marked,
                     std::optional<std::size_t> target) {
  std::vector<Field>& fields = table.schema.fields;
  std::vector<Ends> columns(fields.size());
  for (std::size_t j = 0; j < fields.size(); ++j) {
    if (fields[j].kind == Kind::number && fields[j].indicates == Mark::none)
      columns[j] = {End{1, table.statistics[j].least.values()}, End{-1, table.statistics[j].greatest.values()}};
  }
  const std::set<double> shared = shared_codes(columns);
  for (std::size_t j = 0; j < fields.size(); ++j) {
    Field& field = fields[j];
    const bool is_marked = std::ranges::binary_search(marked, j);
    if (field.kind == Kind::date)
      find_placeholders(field, table.statistics[j], table.findings,
                        is_marked ? std::max<std::size_t>(10, table.rows.rows / 50) : table.rows.rows + 1);
    for (End& end : columns[j]) {
      for (; end.codes < std::min(kMostCodes, end.values.size()) && end.is_isolated(end.codes); ++end.codes) {
        const double value = end.value(end.codes);
        const std::size_t count = end.values[end.codes].count;
        const bool is_frequent = count >= std::max<std::size_t>(3, table.rows.rows / 1000);
        if (shared.contains(value) || (count > 1 && is_usual_code(value)) ||
            (is_frequent && j != target && is_impossible(end))) {
          field.sentinels.push_back(value);
          ColumnStatistics& statistics = table.statistics[j];
          statistics.gaps += count;
          if (statistics.levels) statistics.levels->erase(std::string(to_levels(Reals({&value, 1}, nullptr))[0]));
          table.findings.push_back({Topic::codes, field.name, count,
                                    fmt::format("{} stands for a gap in {}", value, counted(count, "cell")),
                                    hint("keep_codes"), value});
          continue;
        }
        if (is_frequent && !is_marked) {
          table.findings.push_back({Topic::warning, field.name, count,
                                    compose("{} lies far from the other values, in {}. If it stands for a gap, give {}",
                                            value, counted(count, "cell"), hint("missing", value))});
        }
        break;
      }
    }
    // New rows may have the table's code in a column where these have none.
    const End& low = columns[j][0];
    for (const double code : shared) {
      if (low.is_far(code, 0) && low.value(0) >= 0) field.sentinels.push_back(code);
    }
  }
  refine_rows(table.rows, fields, job);
}

}  // namespace tamis
