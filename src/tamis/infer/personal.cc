#include "tamis/infer/personal.h"

#include <algorithm>
#include <array>
#include <string>

#include "tamis/infer/numbers.h"

namespace tamis {
namespace {

constexpr std::size_t kLongest = 120;

bool has_address(std::string_view cell) {
  const std::size_t at = cell.rfind('@');
  if (at == std::string_view::npos || at == 0 || cell[at - 1] == ' ') return false;
  const std::string_view host = cell.substr(at + 1, cell.find_first_of(" >,;)", at) - at - 1);
  const std::size_t dot = host.rfind('.');
  return dot != std::string_view::npos && dot > 0 && host.size() > dot + 2 &&
         std::ranges::all_of(host.substr(dot + 1), is_letter);
}

bool is_hash(std::string_view cell) {
  return cell.size() >= 24 && cell.find_first_not_of("0123456789abcdefABCDEF-") == std::string_view::npos &&
         std::ranges::any_of(cell, is_letter);
}

// China's resident number holds a date of birth. Parts of it are often starred out.
bool is_resident_number(std::string_view digits) {
  if (digits.size() != 18 || digits[0] == '0') return false;
  const auto lies_in = [&](std::size_t first, std::string_view low, std::string_view high) {
    const std::string_view part = digits.substr(first, 2);
    return part == "**" || (part >= low && part <= high);
  };
  return lies_in(6, "19", "20") && lies_in(10, "01", "12") && lies_in(12, "01", "31");
}

bool is_chinese_mobile(std::string_view digits) {
  if (digits.size() == 13 && digits.starts_with("86")) digits.remove_prefix(2);
  return digits.size() == 11 && digits[0] == '1' && digits[1] >= '3';
}

// North American and Chinese phones, and the ids of the United States and Brazil. A 9 is any digit.
constexpr auto kShapes = std::to_array<std::string_view>(
    {"999-999-9999", "(999) 999-9999", "(999)999-9999", "999.999.9999", "9-999-999-9999", "999-999-999-9999",
     "999-99999999", "9999-9999999", "9999-99999999", "999-99-9999", "999.999.999-99"});

}  // namespace

CellForm form_of(std::string_view cell) {
  if (cell.size() < 6 || cell.size() > kLongest) return CellForm::other;
  if (has_address(cell)) return CellForm::personal;
  if (is_hash(cell)) return CellForm::hash;
  // An extension, or the resident number's check letter.
  const bool ends_in_x = to_lower(cell.back()) == 'x';
  const std::string_view number = cell.substr(0, cell.find_first_of("xX"));
  if (number.find_first_not_of("0123456789*+-(). ") != std::string_view::npos) return CellForm::other;
  std::string digits;
  std::string shape;
  for (const char c : number) {
    const bool counts = is_digit(c) || c == '*';
    if (counts) digits += c;
    shape += counts ? '9' : c;
  }
  if (digits.size() < 7 || std::ranges::count_if(digits, is_digit) < 4) return CellForm::other;
  const bool is_grouped_plainly = shape.find('.') == std::string::npos;
  const bool is_international = number[0] == '+' && digits.size() >= 9 && digits.size() <= 15;
  const bool is_sure =
      std::ranges::count(kShapes, shape) > 0 ||
      (is_grouped_plainly && (is_international || is_chinese_mobile(digits) ||
                              (shape.size() == digits.size() && is_resident_number(digits + (ends_in_x ? "0" : "")))));
  return is_sure ? CellForm::personal : CellForm::long_digits;
}

bool has_mobile_prefix(std::string_view digits) {
  return std::string_view("140 141 142 143 144 154 160 161 163 164 168 169 179 194").find(digits.substr(0, 3)) ==
         std::string_view::npos;
}

std::string without_personal(std::string_view text) {
  std::string kept(text);
  const auto blank_runs = [&](const auto& belongs) {
    for (auto first = kept.begin(); (first = std::find_if(first, kept.end(), belongs)) != kept.end();) {
      const auto last = std::find_if_not(first, kept.end(), belongs);
      const std::string_view run(first, last);
      const std::size_t start = std::min(run.size(), run.find_first_not_of(" .-)"));
      if (is_personal(run.substr(start, run.find_last_not_of(" .-(") + 1 - start))) std::fill(first, last, ' ');
      first = last;
    }
  };
  if (text.find('@') != std::string_view::npos)
    blank_runs(
        [](char c) { return is_letter(c) || is_digit(c) || c == '@' || c == '.' || c == '_' || c == '-' || c == '+'; });
  if (std::ranges::count_if(text, is_digit) >= 7)
    blank_runs([](char c) { return is_digit(c) || std::string_view("*+-(). X").find(c) != std::string_view::npos; });
  return kept;
}

}  // namespace tamis
