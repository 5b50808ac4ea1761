#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tamis/table/levels.h"

namespace tamis {

// Finds a name exactly, or else ignoring case, width and outer spaces, provided that only one name then matches.
class NameIndex {
 public:
  NameIndex() = default;
  explicit NameIndex(std::span<const std::string> names);

  std::optional<std::size_t> find_exactly(std::string_view name) const;
  std::optional<std::size_t> find(std::string_view name) const;
  // The same for each of many, with −1 for none.
  std::vector<std::int32_t> find_all(std::span<const std::string_view> names) const;

 private:
  struct Tables;
  std::shared_ptr<Tables> tables_;
};

// The position of a column that the user named. If there is none, the error suggests the nearest.
std::size_t find_column(std::string_view name, std::span<const std::string> names);
// The same for many names, with an index of `names`.
std::size_t find_column(std::string_view name, const NameIndex& index, std::span<const std::string> names);

// The positions of all the columns but those that the user named. Leaving none is an error.
std::vector<std::size_t> columns_except(std::span<const std::string> unwanted, std::span<const std::string> names);

// Each cell's position among `levels`, which match as names do. A gap stays one, and any other cell gets `unseen`.
Reals level_codes(const Column& column, std::span<const std::string> levels, double unseen);

// With other characters in place of those that XGBoost or LightGBM refuse in a name.
std::string safe_name(std::string_view name);

// Hands out names that differ from all before them, by adding _2, _3 and so on where it must.
class UniqueNames {
 public:
  // Returns false if it was taken already.
  bool reserve(const std::string& name);
  std::string claim(const std::string& wanted);

 private:
  // The dictionary has views of the names, so a move must leave them where they are.
  std::unique_ptr<std::deque<std::string>> names_ = std::make_unique<std::deque<std::string>>();
  Dictionary taken_;
  std::unordered_map<std::string, std::size_t> repeats_;
};

}  // namespace tamis
