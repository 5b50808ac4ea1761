#include "tamis/expr/text_functions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include <fast_float/fast_float.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/numbers.h"
#include "tamis/infer/short_number.h"
#include "tamis/table/levels.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

// One row's operands, each in the list for its type.
struct Arguments {
  std::array<std::string_view, 3> texts;
  std::array<double, 3> numbers{};
};

bool starts_character(char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80U; }

double length_of(std::string_view text) { return static_cast<double>(std::ranges::count_if(text, starts_character)); }

std::string_view trim_spaces(std::string_view text) {
  std::size_t first = text.size();
  std::size_t end = 0;
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t start = next;
    if (u_charType(static_cast<UChar32>(next_character(text, next))) == U_SPACE_SEPARATOR) continue;
    first = std::min(first, start);
    end = next;
  }
  return text.substr(first, std::max(first, end) - first);
}

// It counts characters from 1, or from the end if `start` is negative. A negative count takes those before the start.
std::string_view substring(std::string_view text, double start, double count) {
  const double length = length_of(text);
  const double first = start > 0 ? start - 1 : start < 0 ? length + start : -1;
  const auto offset_of = [&](double characters) {
    std::size_t offset = 0;
    for (auto left = static_cast<std::size_t>(std::clamp(characters, 0.0, length)); left > 0 && offset < text.size();
         --left)
      next_character(text, offset);
    return offset;
  };
  const std::size_t from = offset_of(std::min(first, first + count));
  return text.substr(from, offset_of(std::max(first, first + count)) - from);
}

std::string_view split_part(std::string_view text, std::string_view separator, double place) {
  if (separator.empty()) return substring(text, place, 1);
  const auto next = [&](std::size_t start) { return std::min(text.size(), text.find(separator, start)); };
  if (place < 0) {
    for (std::size_t start = 0; start <= text.size(); start = next(start) + separator.size()) ++place;
    ++place;
  }
  for (std::size_t start = 0; start <= text.size(); start = next(start) + separator.size()) {
    if (--place == 0) return text.substr(start, next(start) - start);
  }
  return {};
}

void check_length(std::size_t bytes) {
  if (bytes > kLongestMadeText) fail("a formula makes a text of more than {} bytes", grouped(kLongestMadeText));
}

void append_replaced(std::string_view text, std::string_view from, std::string_view to, std::string& out) {
  const std::size_t start = out.size();
  for (std::size_t at = 0; !from.empty() && (at = text.find(from)) != std::string_view::npos;
       text.remove_prefix(at + from.size()))
    check_length(out.append(text.substr(0, at)).append(to).size() - start);
  out += text;
}

double number_result(Op op, const Arguments& given) {
  const auto [text, other, unused] = given.texts;
  const auto truth = [](bool holds) { return holds ? 1.0 : 0.0; };
  switch (op) {
    case Op::to_number:
      return parse_number(text);
    case Op::compare:
      return std::clamp(text.compare(other), -1, 1);
    case Op::length:
      return length_of(text);
    case Op::contains:
      return truth(text.find(other) != std::string_view::npos);
    case Op::starts_with:
      return truth(text.starts_with(other));
    default:
      return truth(text.ends_with(other));
  }
}

void append_result(Op op, const Arguments& given, std::string& out) {
  const auto [text, second, third] = given.texts;
  switch (op) {
    case Op::concat:
      check_length(text.size() + second.size());
      out.append(text).append(second);
      break;
    case Op::lower:
    case Op::upper:
      append_in_case(text, op == Op::upper, out);
      break;
    case Op::trim:
      out += trim_spaces(text);
      break;
    case Op::replace:
      append_replaced(text, second, third, out);
      break;
    case Op::substring:
      out += substring(text, std::round(given.numbers[1]), std::round(given.numbers[2]));
      break;
    default:
      out += split_part(text, second, std::round(given.numbers[2]));
  }
}

bool has_nothing_to_replace(const ExprNode& node, std::span<const Column> operands) {
  const auto* cells = std::get_if<Levels>(operands.data());
  if (cells == nullptr || cells->codes.empty() || cells->names.size() > cells->codes.size()) return false;
  for (std::size_t i = 1; i < 3; ++i) {
    if (node.operands[i]->op != Op::constant || is_gap(operands[i], 0)) return false;
  }
  const std::string_view from = std::get<Levels>(operands[1])[0];
  return from.empty() || std::ranges::none_of(cells->names, [&](std::string_view name) {
           return name.size() == 1 ? name[0] == from[0] : name.find(from[0]) != std::string_view::npos;
         });
}

// The arguments for each level of the first operand, or for each row.
class Calls {
 public:
  Calls(const ExprNode& node, std::span<const Column> operands, std::size_t rows) : rows_(rows) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      operands_.push_back(node.operands[i]->type == ExprType::text ? Column(to_levels(operands[i]))
                                                                   : to_reals(operands[i]));
      by_level_ &= i == 0 || node.operands[i]->op == Op::constant;
    }
    by_level_ &= first().names.size() <= rows && rows > 0;
  }

  bool are_by_level() const { return by_level_; }
  const Levels& first() const { return std::get<Levels>(operands_[0]); }
  std::size_t size() const { return by_level_ ? first().names.size() : rows_; }

  // Null if one of them is a gap.
  const Arguments* operator[](std::size_t call) {
    if (by_level_) given_.texts[0] = first().names[call];
    const std::size_t row = by_level_ ? 0 : call;
    for (std::size_t i = by_level_ ? 1 : 0; i < operands_.size(); ++i) {
      const auto* levels = std::get_if<Levels>(&operands_[i]);
      levels != nullptr ? void(given_.texts[i] = (*levels)[row])
                        : void(given_.numbers[i] = std::get<Reals>(operands_[i])[row]);
      if (levels != nullptr ? levels->codes[row] == kLevelGap : std::isnan(given_.numbers[i])) return nullptr;
    }
    return &given_;
  }

  // From a result for each call to one for each row.
  template <class T>
  Buffer<T> spread(const Buffer<T>& results, T gap) const {
    if (!by_level_) return results;
    const Buffer<std::int32_t>& codes = first().codes;
    return Buffer<T>::generate(rows_, [&](std::size_t row) {
      return codes[row] == kLevelGap ? gap : results[static_cast<std::size_t>(codes[row])];
    });
  }

 private:
  std::vector<Column> operands_;
  std::size_t rows_;
  bool by_level_ = true;
  Arguments given_;
};

}  // namespace

Column apply_text_function(const ExprNode& node, std::span<const Column> operands, std::size_t rows) {
  if (node.op == Op::replace && has_nothing_to_replace(node, operands)) return operands[0];
  Calls calls(node, operands, rows);
  if (node.op == Op::to_number && calls.are_by_level()) {
    const Texts& names = calls.first().names;
    return calls.spread(Reals::generate(names.size(),
                                        [&](std::size_t i) {
                                          return names[i].size() == 1 && is_digit(names[i][0]) ? names[i][0] - '0'
                                                                                               : parse_number(names[i]);
                                        }),
                        kGap);
  }
  if (node.type != ExprType::text) {
    const auto result = [&](std::size_t call) {
      const Arguments* given = calls[call];
      return given == nullptr ? kGap : number_result(node.op, *given);
    };
    return calls.spread(Reals::generate(calls.size(), result), kGap);
  }
  const auto bytes = std::make_shared<std::string>();
  std::vector<std::size_t> starts = {0};
  const auto codes = Buffer<std::int32_t>::generate(calls.size(), [&](std::size_t call) {
    const Arguments* given = calls[call];
    if (given == nullptr) return kLevelGap;
    append_result(node.op, *given, *bytes);
    starts.push_back(bytes->size());
    return static_cast<std::int32_t>(starts.size() - 2);
  });
  const auto name = [&](std::size_t i) {
    return std::string_view(*bytes).substr(starts[i], starts[i + 1] - starts[i]);
  };
  return Levels{calls.spread(codes, kLevelGap), Texts::generate(starts.size() - 1, name).holding(bytes)};
}

std::string_view without_ends(std::string_view text, std::string_view unwanted) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(unwanted)));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

double parse_number(std::string_view text) {
  if (double plain = 0; short_number::read_real(text, plain)) return plain;
  if (text.empty() || !is_digit(text.front()) || !is_digit(text.back())) text = without_ends(text, " \t\n\r");
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = kGap;
  const char* end = text.data() + text.size();
  return fast_float::from_chars(text.data(), text.data() + text.size(), value).ptr == end && std::isfinite(value)
             ? value
             : kGap;
}

void append_in_case(std::string_view text, bool is_upper, std::string& out) {
  for (std::size_t offset = 0; offset < text.size();) {
    const auto character = static_cast<UChar32>(next_character(text, offset));
    std::array<char, U8_MAX_LENGTH> bytes{};
    std::size_t size = 0;
    U8_APPEND_UNSAFE(bytes, size, is_upper ? u_toupper(character) : u_tolower(character));
    out.append(bytes.data(), size);
  }
}

}  // namespace tamis
