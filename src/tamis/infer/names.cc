#include "tamis/infer/names.h"

#include <algorithm>
#include <mutex>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/text/unicode.h"

namespace tamis {

namespace {

// Where each of some names stands in their list.
class Positions {
 public:
  Positions() = default;
  // A name that stands twice has its first position, or with `must_be_unique` none.
  Positions(std::span<const std::string> names, bool must_be_unique)
      : names_(own_texts(std::vector<std::string_view>(names.begin(), names.end()))), index_(names.size()) {
    std::vector<std::int32_t> codes(names.size());
    index_.add_all(names_, codes.data());
    for (std::size_t i = 0; i < codes.size(); ++i) {
      const auto place = static_cast<std::size_t>(codes[i]) + 1;
      if (place == by_code_.size())
        by_code_.push_back(static_cast<std::int32_t>(i));
      else if (must_be_unique)
        by_code_[place] = -1;
    }
  }

  const Texts& names() const { return names_; }

  std::optional<std::size_t> of(std::string_view name) const {
    const std::int32_t position = at(index_.find(name));
    return position < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(position));
  }

  std::vector<std::int32_t> of_all(std::span<const std::string_view> names) const {
    std::vector<std::int32_t> found(names.size());
    index_.find_all(names, found.data());
    for (std::int32_t& code : found) code = at(code);
    return found;
  }

 private:
  std::int32_t at(std::int32_t code) const { return by_code_[static_cast<std::size_t>(code) + 1]; }

  Texts names_;
  Dictionary index_;
  std::vector<std::int32_t> by_code_ = {-1};  // From that of an unknown name.
};

}  // namespace

struct NameIndex::Tables {
  Positions exact;

  // Folding is slow, and seldom needed.
  const Positions& folded() {
    std::call_once(has_folded_, [&] {
      std::vector<std::string> names(exact.names().size());
      std::ranges::transform(exact.names(), names.begin(), fold);
      folded_ = Positions(names, true);
    });
    return folded_;
  }

 private:
  std::once_flag has_folded_;
  Positions folded_;
};

NameIndex::NameIndex(std::span<const std::string> names) : tables_(std::make_shared<Tables>()) {
  tables_->exact = Positions(names, false);
}

std::optional<std::size_t> NameIndex::find_exactly(std::string_view name) const {
  return tables_ ? tables_->exact.of(name) : std::nullopt;
}

std::optional<std::size_t> NameIndex::find(std::string_view name) const {
  if (const auto exact = find_exactly(name); exact || !tables_) return exact;
  return tables_->folded().of(fold(name));
}

std::vector<std::int32_t> NameIndex::find_all(std::span<const std::string_view> names) const {
  std::vector<std::int32_t> found = tables_ ? tables_->exact.of_all(names) : std::vector(names.size(), -1);
  std::vector<std::string> folded;
  for (std::size_t i = 0; tables_ && i < names.size(); ++i) {
    if (found[i] < 0) folded.push_back(fold(names[i]));
  }
  if (folded.empty()) return found;
  const std::vector rest = tables_->folded().of_all(std::vector<std::string_view>(folded.begin(), folded.end()));
  for (auto next = rest.begin(); std::int32_t& position : found) position = position < 0 ? *next++ : position;
  return found;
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
