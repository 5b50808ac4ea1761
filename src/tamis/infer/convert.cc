#include "tamis/infer/convert.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/cell_reader.h"
#include "tamis/infer/plain.h"
#include "tamis/infer/type_counts.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

void sight(CellsSeen& seen, const Levels& levels, std::size_t code, std::size_t cells, const Batch& batch) {
  const auto* first = seen ? levels.codes.begin() : std::ranges::find(levels.codes, static_cast<std::int32_t>(code));
  seen.add(levels.names[code], cells, batch, static_cast<std::size_t>(first - levels.codes.begin()));
}

}  // namespace

void CellReader::count_fit(Support support, const Levels& levels, std::size_t code, std::size_t cells) const {
  if (forms == nullptr) return;
  forms->fitting += cells;
  if (support == Support::confirms) forms->confirming += cells;
  if (support >= Support::doubtful) sight(forms->doubtful, levels, code, cells, batch);
  if (support == Support::thousands) sight(forms->thousands, levels, code, cells, batch);
}

void CellReader::count_misfit(const std::string& form, const Levels& levels, std::size_t code,
                              std::size_t cells) const {
  if (field.stray_forms.empty()) {
    CellsSeen misfit;
    sight(misfit, levels, code, cells, batch);
    fail_for_form(field, form, misfit);
  }
  if (forms != nullptr && forms->has_room_for(form)) sight(forms->misfits[form], levels, code, cells, batch);
}

void CellReader::count_word(const Levels& levels, std::size_t code, std::size_t cells) const {
  if (forms != nullptr && std::ranges::any_of(levels.names[code], is_digit))
    sight(forms->misfits["word"], levels, code, cells, batch);
}

void CellCounter::add(std::string_view text, std::size_t cells) {
  count += cells;
  if (examples.size() < kExamples) merge({.examples = {in_quotes(text)}});
}

void CellCounter::merge(const CellCounter& later) {
  count += later.count;
  for (const std::string& example : later.examples) {
    if (examples.size() < kExamples && std::ranges::find(examples, example) == examples.end())
      examples.push_back(example);
  }
}

Column convert(const Column& cells, const Field& field, const OwnGaps& table_gaps, const Batch& batch,
               CellCounter& strays, FormCounts* forms) {
  const auto* texts = std::get_if<Texts>(&cells);
  if (field.kind == Kind::other) return cells;
  if (field.passed && field.kind != Kind::date) {
    if (texts == nullptr) return cells;
    const auto plain = field.kind == Kind::number ? read_plain_numbers(*texts) : std::nullopt;
    return plain ? plain->column : tidy_levels(to_levels(cells));
  }
  if (const auto* opaque = std::get_if<Opaque>(&cells)) {
    fail("column {} is of type {}, not a {}", in_quotes(field.name), opaque->type, name_of(field.kind));
  }
  const std::optional<OwnGaps> more =
      field.missing.empty() ? std::nullopt : std::optional(table_gaps.with(field.missing));
  const OwnGaps& own_gaps = more ? *more : table_gaps;
  const CellReader reader{field, own_gaps, batch, strays, forms};
  if (field.indicates != Mark::none) return to_indicator(cells, reader);
  if (field.kind == Kind::number) return blank_values(own_gaps.blank(to_numbers(cells, reader)), field.sentinels);
  if (field.kind == Kind::date) return blank_values(own_gaps.blank(to_times(cells, reader)), field.sentinels);
  constexpr std::size_t kFewTexts = 2048;  // Among so few, free texts seldom repeat.
  const bool are_few = field.kind == Kind::text && texts != nullptr && texts->size() <= kFewTexts;
  const Levels levels = tidy_levels(are_few ? as_levels_each(*texts) : to_levels(cells));
  return own_gaps.blank(field.was_numbers && !std::holds_alternative<Integers>(cells) ? named_by_value(levels, field)
                                                                                      : levels);
}

Finding stray_finding(const Field& field, const CellCounter& strays) {
  return {
      Topic::strays, field.name, strays.count,
      fmt::format("{} no {} and {} ({})", counted(strays.count, "cell is", "cells are"),
                  field.kind == Kind::date ? "date" : "number", strays.count == 1 ? "counts as a gap" : "count as gaps",
                  listed(strays.examples, CellCounter::kExamples))};
}

void fail_for_infinity(const Field& field, std::string_view place, double value) {
  fail("column {} is infinite on {}. To take such cells for gaps, give {}", in_quotes(field.name), place,
       hint("missing", value));
}

}  // namespace tamis
