#include "tamis/infer/names.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/table/levels.h"
#include "tamis/text/unicode.h"

namespace tamis {

NameIndex::NameIndex(std::span<const std::string> names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    exact_.emplace(names[i], i);
    if (const auto [entry, fresh] = folded_.emplace(fold(names[i]), i); !fresh) entry->second.reset();
  }
}

std::optional<std::size_t> NameIndex::find_exactly(std::string_view name) const {
  const auto found = exact_.find(name);
  return found == exact_.end() ? std::nullopt : found->second;
}

std::optional<std::size_t> NameIndex::find(std::string_view name) const {
  if (const auto exact = find_exactly(name)) return exact;
  const auto found = folded_.find(fold(name));
  return found == folded_.end() ? std::nullopt : found->second;
}

std::size_t find_column(std::string_view name, std::span<const std::string> names) {
  if (const auto exact = std::ranges::find(names, name); exact != names.end()) {
    return static_cast<std::size_t>(exact - names.begin());
  }
  if (const auto found = NameIndex(names).find(name)) return *found;
  fail("there is no column {}.{}", in_quotes(name), suggestion(name, names, "The columns are"));
}

std::vector<std::size_t> columns_except(std::span<const std::string> unwanted, std::span<const std::string> names) {
  std::vector<bool> dropped(names.size());
  for (const std::string& name : unwanted) dropped[find_column(name, names)] = true;
  std::vector<std::size_t> kept;
  for (std::size_t j = 0; j < names.size(); ++j) {
    if (!dropped[j]) kept.push_back(j);
  }
  if (kept.empty()) fail("{} leaves no column", hint("drop"));
  return kept;
}

Reals level_codes(const Column& column, std::span<const std::string> levels, double unseen) {
  const NameIndex index(levels);
  const Levels cells = to_levels(column);
  std::vector<double> codes = {kGap};
  for (const std::string_view name : cells.names) {
    const auto found = index.find(name);
    codes.push_back(found ? static_cast<double>(*found) : name.empty() ? kGap : unseen);
  }
  return Reals::generate(cells.codes.size(),
                         [&](std::size_t row) { return codes[static_cast<std::size_t>(cells.codes[row]) + 1]; });
}

std::string safe_name(std::string_view name) {
  std::string safe;
  for (const char c : name) {
    if (c == '<' || c == '>') {
      safe += c == '<' ? "lt" : "gt";
    } else {
      safe += std::string_view("[]{}\":,").find(c) != std::string_view::npos || (c >= 0 && c < ' ') ? '_' : c;
    }
  }
  return safe;
}

std::string UniqueNames::claim(const std::string& wanted) {
  std::string name = wanted;
  while (!taken_.insert(name).second) name = fmt::format("{}_{}", wanted, ++repeats_[wanted] + 1);
  return name;
}

}  // namespace tamis
