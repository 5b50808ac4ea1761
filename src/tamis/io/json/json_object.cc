#include "tamis/io/json/json_object.h"

#include <simdjson.h>

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/infer/numbers.h"
#include "tamis/io/read.h"

namespace tamis {
namespace {

namespace json = simdjson::ondemand;

constexpr std::size_t kDeepest = 64;

// Python writes these, though JSON has no such numbers.
std::optional<std::string_view> special_number(std::string_view token) {
  if (token == "NaN") return "";
  if (token == "Infinity" || token == "-Infinity") return token[0] == '-' ? "-inf" : "inf";
  return std::nullopt;
}

std::string_view token_of(json::value& value) {
  std::string_view token = value.raw_json_token();
  while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ') token.remove_suffix(1);
  return token;
}

// Digits, perhaps with one point among them. It is sooner told than parsed.
bool is_plain_number(std::string_view token) {
  std::size_t points = 0;
  std::size_t digits = 0;
  for (const char c : token) {
    points += c == '.' ? 1 : 0;
    digits += is_digit(c) ? 1 : 0;
  }
  return points < 2 && points + digits == token.size() && token.size() < 20 && token[0] != '.' &&
         (token[0] != '0' || token.size() == 1 || token[1] == '.');
}

// A number, a truth or null.
std::string_view read_literal(json::value& value) {
  const std::string_view token = token_of(value);
  if (token.empty() || !is_digit(token.back())) {
    if (token == "null") return "";
    if (token == "true" || token == "false") return token;
    if (const auto special = special_number(token)) return *special;
  } else if (is_plain_number(token)) {
    return token;
  }
  std::ignore = value.get_double().value();
  return token;
}

void append_quoted(std::string_view text, std::string& out) { out += nlohmann::json(text).dump(); }

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
void append_nested(json::value value, std::size_t depth, std::string& out) {
  const char first = value.raw_json_token()[0];
  if (first == '"') return append_quoted(value.get_string(), out);
  if (first != '{' && first != '[') {
    const std::string_view literal = read_literal(value);
    if (literal.ends_with("inf")) return append_quoted(literal, out);
    out += literal.empty() ? "null" : literal;
    return;
  }
  if (depth == kDeepest) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
  out += first;
  const auto separate = [&, start = out.size()] { out += out.size() > start ? "," : ""; };
  if (first == '{') {
    for (json::field member : value.get_object()) {
      separate();
      append_quoted(member.unescaped_key(false), out);
      out += ':';
      append_nested(member.value(), depth + 1, out);
    }
  } else {
    for (auto element : value.get_array()) {
      separate();
      append_nested(element.value(), depth + 1, out);
    }
  }
  out += first == '{' ? '}' : ']';
}

}  // namespace

struct JsonObjectReader::Parser {
  bool wants_values;
  json::parser parser;
  std::string padded;
  std::string nested;
  bool has_escapes = false;  // In the present row.

  std::string_view read_value(json::value& value) {
    const std::string_view first = value.raw_json_token().substr(0, 1);
    if (!wants_values) return first;
    if (first == "\"" && has_escapes) return value.get_string();
    if (first == "\"") {
      const std::string_view token = token_of(value);
      std::ignore = value.get_raw_json_string().value();
      return token.substr(1, token.size() - 2);
    }
    if (first != "{" && first != "[") {
      const std::string_view literal = read_literal(value);
      // In text, 2E10 may be a code.
      if (literal.size() < 3 || std::ranges::none_of(literal, [](char c) { return c == 'E'; })) return literal;
      std::ranges::replace(nested.assign(literal), 'E', 'e');
      return nested;
    }
    nested.clear();
    append_nested(value, 1, nested);
    return nested;
  }
};

JsonObjectReader::JsonObjectReader(bool wants_values) : parser_(std::make_unique<Parser>(wants_values)) {}
JsonObjectReader::~JsonObjectReader() = default;

void JsonObjectReader::read(std::string_view text, std::size_t rest, std::string_view noun, std::size_t number,
                            const OnMember& on_member) {
  try {
    constexpr std::size_t kPadding = simdjson::SIMDJSON_PADDING;
    const char* padded = rest >= kPadding ? text.data() : parser_->padded.assign(text).append(kPadding, ' ').data();
    json::document document = parser_->parser.iterate(padded, text.size(), text.size() + kPadding);
    parser_->has_escapes = text.find('\\') != std::string_view::npos;
    for (auto found : document.get_object()) {
      if (found.error() != simdjson::SUCCESS) throw simdjson::simdjson_error(found.error());
      json::field& member = found.value_unsafe();  // With a copy, a line takes a third longer.
      const std::string_view key =
          parser_->has_escapes ? std::string_view(member.unescaped_key(false)) : member.escaped_key();
      const std::string_view value = parser_->read_value(member.value());
      if (value.size() > kLongestCell)
        fail("{} {} has a cell longer than the limit of {} MB", noun, number, kLongestCell >> 20U);
      on_member(key, value);
    }
    if (!document.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::DEPTH_ERROR)
      fail("{} {} is nested more than {} levels deep", noun, number, kDeepest);
    fail("{} {} is not one JSON object. A table is an array of objects, or has an object on each line", noun, number);
  }
}

}  // namespace tamis
