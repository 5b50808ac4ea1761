#include "tamis/infer/names.h"

#include <algorithm>
#include <mutex>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/text/unicode.h"

namespace tamis {

struct NameIndex::Tables {
  Texts names;
  Dictionary exact;
  std::vector<std::size_t> positions;  // By code.
  // Folding is slow, and seldom needed.
  std::once_flag has_folded;
  std::vector<std::string> folded_names;
  Dictionary folded;
  std::vector<std::optional<std::size_t>> folded_positions;  // By code. None if several names share it.
};

NameIndex::NameIndex(std::span<const std::string> names) : tables_(std::make_shared<Tables>()) {
  tables_->names = own_texts(std::vector<std::string_view>(names.begin(), names.end()));
  tables_->exact = Dictionary(names.size());
  std::vector<std::int32_t> codes(names.size());
  tables_->exact.add_all(tables_->names, codes.data());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::cmp_equal(codes[i], tables_->positions.size())) tables_->positions.push_back(i);
  }
}

std::optional<std::size_t> NameIndex::find_exactly(std::string_view name) const {
  const std::int32_t code = tables_ ? tables_->exact.find(name) : kLevelGap;
  return code == kLevelGap ? std::nullopt : std::optional(tables_->positions[static_cast<std::size_t>(code)]);
}

std::optional<std::size_t> NameIndex::find(std::string_view name) const {
  if (const auto exact = find_exactly(name); exact || !tables_) return exact;
  std::call_once(tables_->has_folded, [&] {
    Tables& own = *tables_;
    std::ranges::transform(own.names, std::back_inserter(own.folded_names), fold);
    std::vector<std::int32_t> codes(own.names.size());
    own.folded = Dictionary(codes.size());
    own.folded.add_all(std::vector<std::string_view>(own.folded_names.begin(), own.folded_names.end()), codes.data());
    for (std::size_t i = 0; i < codes.size(); ++i) {
      const auto code = static_cast<std::size_t>(codes[i]);
      code < own.folded_positions.size() ? own.folded_positions[code].reset() : own.folded_positions.push_back(i);
    }
  });
  const std::int32_t code = tables_->folded.find(fold(name));
  return code == kLevelGap ? std::nullopt : tables_->folded_positions[static_cast<std::size_t>(code)];
}

std::size_t find_column(std::string_view name, const NameIndex& index, std::span<const std::string> names) {
  const auto found = index.find(name);
  return found ? *found : find_column(name, names);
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
  const NameIndex index(names);
  for (const std::string& name : unwanted) dropped[find_column(name, index, names)] = true;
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

bool UniqueNames::reserve(const std::string& name) {
  const std::size_t before = names_->size();
  if (std::cmp_equal(taken_.add(names_->emplace_back(name)), before)) return true;
  names_->pop_back();
  return false;
}

std::string UniqueNames::claim(const std::string& wanted) {
  std::string name = wanted;
  while (!reserve(name)) name = fmt::format("{}_{}", wanted, ++repeats_[wanted] + 1);
  return name;
}

}  // namespace tamis
