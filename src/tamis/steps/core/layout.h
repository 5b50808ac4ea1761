// The columns between two steps.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "tamis/table/batch.h"
#include "tamis/table/schema.h"

namespace tamis {

enum class Role : std::uint8_t {
  measure,    // A column of the table, or a number that stands for one.
  part,       // A number that accompanies one, such as a date's month.
  indicator,  // 0 or 1.
  term,       // The weight of a word, which is mostly 0.
  past,       // A number from earlier rows, such as a lag.
  passed,     // Copied as it was read. No step changes it.
};

using NameSet = std::set<std::string, std::less<>>;

// Numbers are reals, which may be sparse; dates are times; and categories are levels.
struct Slot {
  std::string name;
  Kind kind = Kind::number;
  // What selection keeps or drops as a whole: the column of the table that it stands for, or else a made feature.
  std::string feature;
  Role role = Role::measure;
  Clock clock = Clock::date;
  std::shared_ptr<const NameSet> sources;  // For a made feature, the columns of the table that it comes from.
  // A training row's value holds other rows' targets. A statistic over those rows would give each its own back.
  bool is_cross_fitted = false;
  bool counts_days = false;  // It is the time that has passed since 1970.

  // Another column of the same feature.
  Slot made(std::string made_name, Role made_role, Kind made_kind = Kind::number) const {
    return {std::move(made_name), made_kind, feature, made_role, Clock::date, sources, is_cross_fitted};
  }

  // Whether a model can take it as it is.
  bool is_modelled() const { return kind <= Kind::category && role != Role::passed; }
  bool is_mostly_zero() const { return role == Role::indicator || role == Role::term; }
  NameSet all_sources() const { return sources ? *sources : NameSet{feature}; }
};

using Layout = std::vector<Slot>;

std::vector<std::string> names_of(const Layout& layout);

template <class Test>
std::vector<std::size_t> positions_where(const Layout& layout, const Test& test) {
  std::vector<std::size_t> positions;
  for (std::size_t j = 0; j < layout.size(); ++j) {
    if (std::invoke(test, layout[j])) positions.push_back(j);
  }
  return positions;
}
// By name. The layout must outlive it.
std::unordered_map<std::string_view, std::size_t> positions_in(const Layout& layout);

// A feature that is made from the columns at some positions, and is selected by itself.
Slot made_feature(const std::string& name, Kind kind, const Layout& layout, std::span<const std::size_t> inputs);

// The positions of the columns that order rows, and that put them in groups.
struct KeyColumns {
  std::optional<std::size_t> time;
  std::optional<std::size_t> group;
  std::optional<std::size_t> time_of_day;
};

class Options;

KeyColumns find_key_columns(const std::optional<std::string>& time, const std::optional<std::string>& group,
                            const Layout& layout);
// Those that a step's options `time`, `group` and `time_of_day` name.
KeyColumns find_key_columns(const Options& options, const Layout& layout);

// The rows' time, with its time of day if that has a column of its own.
std::optional<Column> time_of(const Batch& batch, const KeyColumns& key_columns);

}  // namespace tamis
