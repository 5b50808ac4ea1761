// What converting numbers and converting dates share: each distinct text is read once.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tamis/infer/convert.h"
#include "tamis/table/levels.h"

namespace tamis {

// What a cell says of its field's decimal mark or order of dates.
enum class Support : std::uint8_t {
  none,
  confirms,   // It can be read in no other way.
  doubtful,   // The other mark or order would give another value.
  thousands,  // The same, and its mark was taken for a thousands separator.
};

// A cell's value; or else nothing for a stray word, or the form that makes it unfit for its field.
template <class T>
struct Reading {
  std::optional<T> value;
  std::string form;
  Support support = Support::none;
};

// One column of a batch on its way to the type of its field.
struct CellReader {
  const Field& field;
  const OwnGaps& own_gaps;
  const Batch& batch;
  CellCounter& strays;
  FormCounts* forms;  // Null for training rows.

  // The value of each of the levels' names.
  template <class T, class Read>
  std::vector<std::optional<T>> read_names(const Levels& levels, const Read& read) const {
    const std::vector<std::size_t> counts = count_levels(levels);
    std::vector<std::optional<T>> values(counts.size());
    for (std::size_t code = 0; code < counts.size(); ++code) {
      const std::string_view text = levels.names[code];
      if (counts[code] == 0 || is_gap_word(text) || own_gaps.matches(text)) continue;
      const Reading<T> reading = read(text);
      values[code] = reading.value;
      if (!reading.value) strays.add(text, counts[code]);
      if (reading.value) {
        count_fit(reading.support, levels, code, counts[code]);
      } else if (!reading.form.empty()) {
        count_misfit(reading.form, levels, code, counts[code]);
      } else {
        count_word(levels, code, counts[code]);
      }
    }
    return values;
  }

  void count_fit(Support support, const Levels& levels, std::size_t code, std::size_t cells) const;
  // It is an error in a column that had no strays in training.
  void count_misfit(const std::string& form, const Levels& levels, std::size_t code, std::size_t cells) const;
  // One with digits may be a number or a date in a form that Tamis does not know.
  void count_word(const Levels& levels, std::size_t code, std::size_t cells) const;
};

// Each cell gets its name's value.
template <class T, class Value, class Get>
Buffer<T> spread(const Levels& levels, const std::vector<std::optional<Value>>& values, T gap, const Get& get) {
  return Buffer<T>::generate(levels.codes.size(), [&](std::size_t row) {
    if (levels.codes[row] == kLevelGap) return gap;
    const std::optional<Value>& value = values[static_cast<std::size_t>(levels.codes[row])];
    return value ? get(*value) : gap;
  });
}

Column to_numbers(const Column& cells, const CellReader& reader);
// 1 for each cell that has the mark which the field indicates, and 0 for any other.
Column to_indicator(const Column& cells, const CellReader& reader);
Column to_times(const Column& cells, const CellReader& reader);

// Levels that are numbers get the names that `to_levels` gives numbers. Any other name stays.
Levels named_by_value(Levels levels, const Field& field);

}  // namespace tamis
