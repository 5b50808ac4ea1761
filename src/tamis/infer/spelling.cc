#include "tamis/infer/spelling.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/infer/type_counts.h"
#include "tamis/infer/units.h"

namespace tamis {
namespace {

constexpr std::size_t index_of(char decimal) { return decimal == ',' ? 1 : 0; }

// Cells in another form are slips while they are few. Beside cells that could be in that form too, they must also be
// outnumbered by cells that cannot.
bool are_slips(const CellsSeen& misfits, const FormCounts& forms, bool was_in_training, bool casts_doubt) {
  const std::size_t most = was_in_training ? forms.fitting : stray_allowance(misfits.count + forms.fitting);
  if (!casts_doubt || !forms.doubtful) return misfits.count <= std::max<std::size_t>(1, most);
  return misfits.count < forms.confirming &&
         misfits.count <= std::max<std::size_t>(1, stray_allowance(misfits.count + forms.confirming));
}

// Words with digits are strays, unless the column has next to nothing else.
bool are_strays(const CellsSeen& words, const FormCounts& forms, const Field& field) {
  const bool is_usual = field.marks_are_strays || !field.stray_forms.empty();
  return words.count <= 20 * forms.fitting + (is_usual ? 20 : 2);
}

}  // namespace

bool FormCounts::has_room_for(const std::string& form) const {
  return misfits.size() < TypeCounts::kMostUnits || !form.starts_with("unit") || form == "unit " ||
         misfits.contains(form);
}

void FormCounts::merge(const FormCounts& later) {
  fitting += later.fitting;
  confirming += later.confirming;
  doubtful.merge(later.doubtful);
  thousands.merge(later.thousands);
  for (const auto& [form, cells] : later.misfits) {
    if (has_room_for(form)) misfits[form].merge(cells);
  }
}

Message expected_form(const Field& field, std::string_view form) {
  if (form == "decimal") {
    return compose("the column's decimal mark is \"{}\". Give {} if this file's is not", field.decimal,
                   hint("decimal"));
  }
  if (form == "order" && field.date_order == DateOrder::unknown)
    return compose("its order is not known. Give {}", hint("date_order"));
  if (form == "order") {
    return compose("the column's order is {}. Give {} if this file's is not",
                   kDateOrderNames[static_cast<std::size_t>(field.date_order)], hint("date_order"));
  }
  if (form == "word") {
    return field.kind == Kind::date
               ? compose("the column holds dates, and hardly a cell is one. Give {}, or mend the cells",
                         hint("date_format"))
               : "the column holds numbers, and hardly a cell is one";
  }
  if (form == "duration") {
    return compose("that could be minutes and seconds, or hours and minutes. Give {} or {}",
                   hint("date_format", "%M:%S", field.name), hint("date_format", "%H:%M", field.name));
  }
  if (form == "clock") {
    if (field.clock == Clock::time_of_day) return "the column holds times of day";
    return compose("the column holds {} lie, give {}",
                   field.clock == Clock::utc ? "times with a zone. To say where these"
                                             : "dates without a zone. To say where those",
                   hint("time_zone"));
  }
  if (field.unit.empty()) return "the column's numbers have no unit";
  return fmt::format(
      "the column's unit is {}{}", in_quotes(field.unit),
      form == "unit " ? ", and a number without it may be on another scale. Add the unit to the cells" : "");
}

void fail_for_form(const Field& field, std::string_view form, const CellsSeen& cells) {
  fail("column {} has {}, but {}", in_quotes(field.name), cells.example, expected_form(field, form));
}

bool SpellingCheck::is_in_doubt() const {
  return std::ranges::any_of(columns_,
                             [](const auto& entry) { return entry.second.doubtful && entry.second.confirming == 0; });
}

void SpellingCheck::consult(const Column& cells, const Field* field, const Batch& batch) {
  constexpr std::size_t kSampleRows = 256;
  const auto* texts = std::get_if<Texts>(&cells);
  const Kind kind = field != nullptr ? field->kind : Kind::other;
  if (texts == nullptr || (field != nullptr && kind != Kind::number && kind != Kind::date)) return;
  TypeCounts type_counts;
  type_counts.add(texts->slice(0, std::min(kSampleRows, texts->size())), batch, {});
  if (const auto decimal = sure_decimal(type_counts)) {
    shows_decimal_[index_of(*decimal)] = true;
    if (kind != Kind::number || field->decimal != *decimal)
      new_decimals_[index_of(*decimal)].merge(type_counts.sure(*decimal));
  }
  const DateOrder order = sure_order(type_counts);
  if (order != DateOrder::unknown && (kind != Kind::date || field->date_order != order))
    new_orders_[static_cast<std::size_t>(order)].merge(type_counts.sure(order));
}

void SpellingCheck::merge(const SpellingCheck& later) {
  for (const auto& [index, forms] : later.columns_) columns_[index].merge(forms);
  for (std::size_t i = 0; i < new_decimals_.size(); ++i) {
    shows_decimal_[i] |= later.shows_decimal_[i];
    new_decimals_[i].merge(later.new_decimals_[i]);
  }
  for (std::size_t i = 0; i < new_orders_.size(); ++i) new_orders_[i].merge(later.new_orders_[i]);
  has_semicolons_ |= later.has_semicolons_;
}

bool SpellingCheck::confirms_decimal(char decimal, std::span<const Field> fields) const {
  return shows_decimal_[index_of(decimal)] || std::ranges::any_of(columns_, [&](const auto& entry) {
           const Field& field = fields[entry.first];
           return field.kind == Kind::number && field.decimal == decimal && entry.second.confirming > 0;
         });
}

void SpellingCheck::check_decimal(const FormCounts& forms, const Field& field, std::span<const Field> fields) const {
  if (field.decimal == '.' && implies_decimal_point(field.unit)) return;
  const char other = field.decimal == '.' ? ',' : '.';
  if (const CellsSeen& contrary = new_decimals_[index_of(other)]) {
    fail("column {} has {}, and its decimal mark is \"{}\", but {} shows that this file's may be \"{}\". Give {} or {}",
         in_quotes(field.name), forms.doubtful.example, field.decimal, contrary.example, other, hint("decimal", "."),
         hint("decimal", ","));
  }
  const bool is_expected = field.thousands && (!has_semicolons_ || field.decimal != '.');
  if (forms.thousands && !is_expected && !confirms_decimal(field.decimal, fields)) {
    fail("in column {}, {} could have a decimal mark or a thousands separator. Give {} or {}", in_quotes(field.name),
         forms.thousands.example, hint("decimal", "."), hint("decimal", ","));
  }
}

void SpellingCheck::check_order(const FormCounts& forms, const Field& field) const {
  const auto own = static_cast<std::size_t>(field.date_order);
  for (std::size_t order = 0; order < new_orders_.size(); ++order) {
    if (order == own || !new_orders_[order]) continue;
    fail("column {} has {}, and its order is {}, but {} shows that this file's may be {}. Give {} or {}",
         in_quotes(field.name), forms.doubtful.example, kDateOrderNames[own], new_orders_[order].example,
         kDateOrderNames[order], hint("date_order", kDateOrderNames[own]), hint("date_order", kDateOrderNames[order]));
  }
}

void SpellingCheck::check(std::span<const Field> fields, bool decimal_is_given, bool order_is_given) const {
  for (const auto& [index, forms] : columns_) {
    const Field& field = fields[index];
    const bool is_given = field.kind == Kind::date ? order_is_given : decimal_is_given;
    for (const auto& [form, cells] : forms.misfits) {
      if (form == "word" ? !are_strays(cells, forms, field)
                         : !are_slips(cells, forms, std::ranges::count(field.stray_forms, form) > 0,
                                      !is_given && (form == "decimal" || form == "order")))
        fail_for_form(field, form, cells);
    }
    if (is_given || !forms.doubtful || forms.confirming > 0) continue;
    field.kind == Kind::date ? check_order(forms, field) : check_decimal(forms, field, fields);
  }
}

}  // namespace tamis
