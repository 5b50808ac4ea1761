#include "tamis/steps/construct/operands.h"

#include <algorithm>
#include <cmath>

#include "tamis/expr/formula/formula.h"
#include "tamis/infer/personal.h"
#include "tamis/select/tree_screen.h"
#include "tamis/stats/entropy.h"
#include "tamis/stats/order.h"
#include "tamis/stats/quantiles.h"
#include "tamis/stats/standard.h"
#include "tamis/steps/core/cross_fit.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

constexpr std::size_t kMostNumbers = 80;
constexpr std::size_t kMostIndicators = 80;
constexpr std::size_t kMostMeans = 30;
constexpr double kRelevantZ = 3;
constexpr std::size_t kFewValues = 31;
constexpr std::size_t kFewestRows = 10;  // Of a level that gets an indicator.

template <class Item>
void keep_strongest(std::vector<Item>& items, std::size_t most) {
  std::ranges::stable_sort(items, std::greater(), &Item::strength);
  items.resize(std::min(items.size(), most));
}

double squared_correlation(std::span<const double> values, std::span<const double> target) {
  Correlation correlation;
  correlation.update(values, target);
  return correlation.value() > 0 ? correlation.value() * correlation.value() : 0;
}

// What one column gives.
struct Parts {
  std::vector<Operand> numbers;
  std::vector<Operand> means;
  std::vector<Operand> indicators;
  std::vector<Key> keys;
};

class ColumnReader {
 public:
  ColumnReader(const Batch& rows, const Training& training, std::span<const double> target)
      : rows_(&rows),
        training_(&training),
        target_(target),
        most_levels_(std::clamp<std::size_t>(1000 / (rows.columns.size() + 1), 2, kMostIndicators / 2)) {}

  Parts numbers(const Slot& slot, const Reals& values) const {
    Parts parts;
    Operand own = Operand::of(slot.name, sql_name(slot.name), slot.feature, values, target_);
    own.counts_days = slot.counts_days;
    own.is_part = slot.role == Role::part;
    if (own.moments.count() < values.size()) {
      Reals marks(values.size());
      mark_gaps(values, marks.writable());
      parts.indicators.push_back(Operand::of(slot.name + "_missing", fmt::format("if({} is null, 1, 0)", own.sql),
                                             slot.feature, marks, target_));
    }
    if (own.moments.deviation() == 0 || own.moments.deviation() > 1e100) return parts;
    const bool is_whole = std::ranges::none_of(values, [](double value) { return std::floor(value) < value; });
    if (is_whole && !slot.is_cross_fitted && !slot.is_mostly_zero() &&
        own.moments.max() - own.moments.min() < 10 * kFewValues) {
      if (Key key = key_of(slot, values); key.levels <= kFewValues + 1) {
        key.sql = fmt::format("coalesce(cast({} as varchar), '')", own.sql);
        std::tie(key.strength, key.is_relevant) =
            std::pair(own.strength, own.is_indicator ? is_beyond_chance(own.strength) : own.is_relevant);
        parts.keys.push_back(std::move(key));
      }
    }
    (own.is_indicator ? parts.indicators : parts.numbers).push_back(std::move(own));
    return parts;
  }

  Parts category(const Slot& slot, const Column& column) const {
    Parts parts;
    const Levels levels = compact(to_levels(column));
    const std::string sql = sql_name(slot.name);
    const bool may_be_named = std::ranges::none_of(levels.names, is_personal);
    Key key = key_of(slot, levels);
    Operand mean = Operand::of("mean_by_" + slot.name, "", slot.feature,
                               held_out_means(key.codes, key.levels, *rows_, *training_), target_);
    mean.strength = key.strength = squared_correlation(mean.values, target_);
    key.is_relevant = is_beyond_chance(key.strength);
    mean.is_indicator = false;
    if (may_be_named) mean.key = sql;
    if (key.levels > 2 && mean.moments.deviation() > 0) parts.means.push_back(std::move(mean));
    key.sql = fmt::format("coalesce({}, '')", sql);
    // A number that is also a category has its key already.
    if (may_be_named && key.levels > 1 && (slot.role == Role::measure || key.levels > kFewValues))
      parts.keys.push_back(std::move(key));
    std::vector<std::size_t> counts = count_levels(levels);
    if (const std::size_t gaps = count_gaps(levels); gaps > 0) counts.push_back(gaps);
    // Of two levels, the commoner needs no indicator.
    if (counts.size() == 2) *std::ranges::max_element(counts) = 0;
    for (const std::size_t code : strongest_levels(levels, counts)) {
      const bool is_gap = code == levels.names.size();
      const Reals marks = Reals::generate(rows_->rows, [&](std::size_t row) {
        return levels.codes[row] == (is_gap ? kLevelGap : static_cast<std::int32_t>(code)) ? 1.0 : 0.0;
      });
      const std::string test = is_gap ? "is null" : "= " + sql_text(levels.names[code]);
      parts.indicators.push_back(Operand::of(fmt::format("{}_{}", slot.name, is_gap ? "missing" : levels.names[code]),
                                             may_be_named ? fmt::format("if({} {}, 1, 0)", sql, test) : "",
                                             slot.feature, marks, target_));
    }
    return parts;
  }

 private:
  bool is_beyond_chance(double squared_correlation) const {
    return squared_correlation * static_cast<double>(rows_->rows) > kRelevantZ * kRelevantZ;
  }

  // `counts` may end with that of the gaps.
  std::vector<std::size_t> strongest_levels(const Levels& levels, std::span<const std::size_t> counts) const {
    std::vector<double> sums(counts.size());
    for (std::size_t row = 0; row < rows_->rows; ++row)
      sums[levels.codes[row] == kLevelGap ? counts.size() - 1 : static_cast<std::size_t>(levels.codes[row])] +=
          target_[row];
    for (std::size_t code = 0; code < sums.size(); ++code)
      sums[code] *= sums[code] / static_cast<double>(counts[code] + 1);
    std::vector<std::size_t> codes = best_first(sums);
    std::erase_if(codes, [&](std::size_t code) { return counts[code] < std::max(kFewestRows, rows_->rows / 500); });
    codes.resize(std::min(codes.size(), most_levels_));
    return codes;
  }

  static Key key_of(const Slot& slot, const Column& column) {
    Codes codes = codes_of(column);
    Key key{.name = slot.name, .codes = std::move(codes.of_row), .levels = codes.counts.size()};
    if (std::ranges::count(key.codes, kLevelGap) > 0)
      std::ranges::replace(key.codes, kLevelGap, static_cast<std::int32_t>(key.levels++));
    return key;
  }

  const Batch* rows_;
  const Training* training_;
  std::span<const double> target_;
  std::size_t most_levels_;  // That get an indicator, in one column.
};

// Numbers take their median for a gap, as the automatic plan has them do.
Reals base_column(const Operand& operand) {
  Reals column(operand.values.size());
  const std::span cells(column.writable(), column.size());
  fill_gaps(operand.values, operand.median, cells.data());
  if (!operand.is_indicator) to_z_scores(cells, operand.moments, cells);
  return column;
}

}  // namespace

Operand Operand::of(std::string name, std::string sql, std::string feature, Reals values,
                    std::span<const double> target) {
  Operand own{std::move(name), std::move(sql), std::move(feature), std::move(values)};
  own.moments = Moments(own.values);
  if (own.moments.count() == 0) return own;
  own.is_indicator = own.moments.min() == 0 && own.moments.max() == 1 &&
                     std::ranges::none_of(own.values, [](double value) { return value > 0 && value < 1; });
  if (own.is_indicator) {
    Correlation correlation;
    correlation.update(own.values, target);
    own.strength = std::isnan(correlation.value()) ? 0 : correlation.value() * correlation.value();
    return own;
  }
  own.median = quantiles_of(own.values, {0.5})[0];
  const BinnedEffect effect = binned_effect(own.values, target);
  std::tie(own.strength, own.is_relevant) = std::pair(effect.gain, effect.z > kRelevantZ);
  return own;
}

Operands::Operands(const Layout& layout, const std::vector<bool>& is_usable, const Batch& rows,
                   const Training& training, const Job& job)
    : target(rows.rows) {
  to_z_scores(rows.target, Moments(rows.target), target);
  const ColumnReader reader(rows, training, target);
  std::vector<Parts> parts(layout.size());
  job.for_each(layout.size(), [&](std::size_t j) {
    Parts& own = parts[j] = layout[j].kind == Kind::number ? reader.numbers(layout[j], to_reals(rows.columns[j]))
                                                           : reader.category(layout[j], rows.columns[j]);
    if (is_usable[j]) return;
    own.keys.clear();
    for (std::vector<Operand>* list : {&own.numbers, &own.means, &own.indicators}) {
      for (Operand& operand : *list) operand.sql = operand.key = "";
    }
  });
  for (Parts& own : parts) {
    std::ranges::move(own.numbers, std::back_inserter(numbers));
    std::ranges::move(own.means, std::back_inserter(means));
    std::ranges::move(own.indicators, std::back_inserter(indicators));
    std::ranges::move(own.keys, std::back_inserter(keys));
  }
  keep_strongest(numbers, std::min(kMostNumbers, rows.rows / 8));
  keep_strongest(means, std::min(kMostMeans, rows.rows / 20));
  keep_strongest(indicators, std::min(kMostIndicators, rows.rows / 8));
  keep_strongest(keys, kMostMeans);
  for (std::vector<Operand>* list : {&numbers, &means, &indicators}) {
    std::ranges::transform(*list, std::back_inserter(base), base_column);
    std::erase_if(*list, [](const Operand& own) { return own.sql.empty() && own.key.empty(); });
  }
}

}  // namespace tamis
