#include "tamis/models/import/foreign_levels.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/numbers.h"
#include "tamis/table/levels.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr double kUnseen = -1;
constexpr double kImpossible = std::numeric_limits<double>::infinity();

std::optional<Number> number_in(std::string_view text, char decimal) {
  text = trim(text);
  if (std::ranges::equal(text, std::string_view("true"), {}, to_lower)) return Number{1, 1};
  if (std::ranges::equal(text, std::string_view("false"), {}, to_lower)) return Number{0, 0};
  const std::optional<NumberText> number = scan_number(text);
  if (!number) return std::nullopt;
  return number->with(decimal) ? number->with(decimal) : number->with(decimal == ',' ? '.' : ',');
}

// Finds the codes of one list, which must outlive it.
class LevelFinder {
 public:
  explicit LevelFinder(const ForeignLevels& levels) {
    for (std::size_t code = 0; code < levels.names.size(); ++code) {
      names_.emplace(levels.names[code], static_cast<double>(code));
      if (const auto number = levels.are_numbers ? number_in(levels.names[code], '.') : std::nullopt)
        numbers_.emplace(key_of(*number), static_cast<double>(code));
    }
  }

  // A code, a gap or kUnseen.
  double find(std::string_view text, char decimal) const {
    if (const auto number = numbers_.empty() ? std::nullopt : number_in(text, decimal)) {
      auto found = numbers_.find(key_of(*number));
      // A level that was held in single precision is saved with more digits than a file has.
      if (found == numbers_.end() && number->real != std::trunc(number->real))
        found = numbers_.find(key_of({static_cast<float>(number->real)}));
      return found == numbers_.end() ? kUnseen : found->second;
    }
    if (const auto found = names_.find(text); found != names_.end()) return found->second;
    return is_null_word(trim(text)) ? kGap : kUnseen;
  }

 private:
  // A long integer has digits that its double has not.
  using Key = std::pair<double, std::int64_t>;
  static Key key_of(const Number& number) {
    return {number.real, std::abs(number.real) >= 0x1p53 ? number.whole.value_or(0) : 0};
  }

  std::unordered_map<std::string_view, double> names_;
  std::map<Key, double> numbers_;
};

bool can_hold_codes(const ForeignFeature& feature, const ForeignLevels& levels) {
  return std::isinf(feature.max) ||
         (feature.min >= 0 && feature.min == std::trunc(feature.min) && feature.max == std::trunc(feature.max) &&
          feature.max < static_cast<double>(levels.names.size()));
}

// One way to read a column.
struct Reading {
  std::vector<double> values;  // For each of its distinct cells.
  double misfit = 0;           // How many signs speak against it.
};

Reading as_numbers(const Texts& cells, const ForeignFeature& feature, char decimal) {
  constexpr double kWords = 4;  // More than all the signs against a list.
  Reading reading;
  for (const std::string_view cell : cells) {
    const std::optional<Number> number = number_in(cell, decimal);
    const double value = reading.values.emplace_back(number ? number->real : kGap);
    if (value < feature.min || value > feature.max) reading.misfit = std::max(reading.misfit, 1.0);
    if (!number && !is_gap_word(trim(cell))) reading.misfit = kWords;
  }
  return reading;
}

Reading as_codes(const Texts& cells, const LevelFinder& finder, char decimal) {
  Reading reading;
  for (const std::string_view cell : cells) reading.values.push_back(finder.find(cell, decimal));
  if (std::ranges::count(reading.values, kUnseen) > 0)
    reading.misfit = std::ranges::any_of(reading.values, [](double code) { return code >= 0; }) ? 1 : 2;
  return reading;
}

// Gives the lists, in order, to some of the columns, with the least sum of misfits. It is an alignment of two
// sequences.
class ListPlacement {
 public:
  ListPlacement(const ForeignCategories& categories, std::span<const FeatureCells> columns,
                std::span<const LevelFinder> finders, char decimal)
      : categories_(&categories),
        columns_(columns),
        finders_(finders),
        decimal_(decimal),
        misfits_(columns.size(), finders.size() + 1),
        before_(columns.size() + 1, finders.size() + 1) {
    const std::size_t lists = finders.size();
    std::ranges::fill(before_.values(), kImpossible);
    after_ = before_;
    before_(0, 0) = after_(columns.size(), lists) = 0;
    for (std::size_t j = 0; j < columns.size(); ++j) {
      for (std::size_t k = 0; k <= lists; ++k) misfits_(j, k) = reading(j, k).misfit;
      for (std::size_t k = 0; k <= lists; ++k)
        before_(j + 1, k) =
            std::min(before_(j, k) + misfits_(j, lists), k > 0 ? before_(j, k - 1) + misfits_(j, k - 1) : kImpossible);
    }
    for (std::size_t j = columns.size(); j-- > 0;) {
      for (std::size_t k = 0; k <= lists; ++k) after_(j, k) = std::min(passing(j, k), taking(j, k));
    }
  }

  // The position among the columns of each list's.
  std::vector<std::size_t> owners() const {
    if (std::isinf(after_(0, 0)))
      fail("the model has levels for {}, which cannot be matched with the columns",
           counted(finders_.size(), "category", "categories"));
    std::vector<std::size_t> found;
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      const std::size_t k = found.size();
      const bool takes = taking(j, k) <= passing(j, k);
      if (categories_->features[columns_[j].feature].is_split) refuse_ties(j, takes ? k : finders_.size());
      if (takes) found.push_back(j);
    }
    return found;
  }

 private:
  // The place after the last list stands for none.
  Reading reading(std::size_t j, std::size_t list) const {
    const FeatureCells& column = columns_[j];
    const ForeignFeature& feature = categories_->features[column.feature];
    const bool has_levels = list < finders_.size();
    if (column.has_levels.value_or(has_levels) != has_levels) return {.misfit = kImpossible};
    if (!has_levels) return as_numbers(column.cells.names, feature, decimal_);
    const ForeignLevels& levels = categories_->lists[list];
    if (!can_hold_codes(feature, levels)) return {.misfit = kImpossible};
    Reading found = as_codes(column.cells.names, finders_[list], decimal_);
    if (!feature.is_category && feature.max + 1 < static_cast<double>(levels.names.size())) ++found.misfit;
    return found;
  }

  // The least misfit from column j on, if k lists are given out and it takes none, or the next.
  double passing(std::size_t j, std::size_t k) const { return misfits_(j, finders_.size()) + after_(j + 1, k); }
  double taking(std::size_t j, std::size_t k) const {
    return k < finders_.size() ? misfits_(j, k) + after_(j + 1, k + 1) : kImpossible;
  }

  void refuse_ties(std::size_t j, std::size_t chosen) const {
    const auto is_same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    const auto ties = [&](double misfit, std::size_t list) {
      return misfit == after_(0, 0) && list != chosen &&
             !std::ranges::equal(reading(j, list).values, reading(j, chosen).values, is_same);
    };
    for (std::size_t k = 0; k <= finders_.size(); ++k) {
      if (ties(before_(j, k) + passing(j, k), finders_.size()) || ties(before_(j, k) + taking(j, k), k))
        fail(
            "LightGBM does not save which columns were categorical in pandas, and the cells of {} fit more than one "
            "reading. Give {} for each column that was",
            in_quotes(columns_[j].name), hint("type", "category", "COLUMN"));
    }
  }

  const ForeignCategories* categories_;
  std::span<const FeatureCells> columns_;
  std::span<const LevelFinder> finders_;
  char decimal_;
  Dense misfits_;  // By column and list.
  // The least misfit of the columns before j with the first k lists, and of the others with the rest.
  Dense before_;
  Dense after_;
};

CodedFeature code_column(const FeatureCells& column, const LevelFinder& finder, char decimal) {
  const Levels& cells = column.cells;
  CodedFeature coded{.feature = column.feature};
  std::vector<double> codes = as_codes(cells.names, finder, decimal).values;
  const std::vector<std::size_t> counts = count_levels(cells);
  for (std::size_t name = 0; name < codes.size(); ++name) {
    if (codes[name] != kUnseen) continue;
    coded.unseen.add(cells.names[name], counts[name]);
    codes[name] = kGap;
  }
  coded.codes = Reals::generate(cells.codes.size(), [&](std::size_t row) {
    return cells.codes[row] == kLevelGap ? kGap : codes[static_cast<std::size_t>(cells.codes[row])];
  });
  return coded;
}

}  // namespace

bool may_have_levels(const ForeignCategories& categories, std::size_t feature) {
  if (!categories.owners.empty()) return std::ranges::binary_search(categories.owners, feature);
  return std::ranges::any_of(categories.lists, [&](const ForeignLevels& levels) {
    return can_hold_codes(categories.features[feature], levels);
  });
}

std::vector<CodedFeature> code_levels(const ForeignCategories& categories, std::span<const FeatureCells> columns,
                                      char decimal) {
  std::vector<FeatureCells> distinct(columns.begin(), columns.end());
  for (FeatureCells& column : distinct) column.cells = compact(column.cells);
  const std::vector<LevelFinder> finders(categories.lists.begin(), categories.lists.end());
  const bool is_placed = !categories.owners.empty();
  const std::vector<std::size_t> owners =
      is_placed ? std::vector<std::size_t>() : ListPlacement(categories, distinct, finders, decimal).owners();
  std::vector<CodedFeature> coded;
  for (std::size_t k = 0; k < finders.size(); ++k)
    coded.emplace_back(code_column(distinct[is_placed ? k : owners[k]], finders[k], decimal)).list = k;
  return coded;
}

}  // namespace tamis
