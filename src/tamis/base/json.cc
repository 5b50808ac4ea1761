#include "tamis/base/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {
namespace {

constexpr std::size_t kDeepest = 32;
constexpr std::size_t kMostMembers = 256;

// Copying a value recurses, and an ordered object finds its keys one by one, so both are bounded before parsing.
void check_shape(std::string_view text) {
  std::vector<std::size_t> members = {0};
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string) {
      i += c == '\\' ? 1 : 0;
    } else if (c == '{' || c == '[') {
      if (members.size() > kDeepest) fail("it is nested more than {} levels deep", kDeepest);
      members.push_back(0);
    } else if ((c == '}' || c == ']') && members.size() > 1) {
      members.pop_back();
    } else if (c == ':' && ++members.back() > kMostMembers) {
      fail("an object has more than {} members", kMostMembers);
    }
  }
}

std::string compact(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// NOLINTNEXTLINE(misc-no-recursion): Tamis's own documents are shallow.
void append_pretty(const Json& json, std::size_t indent, std::string& out) {
  const auto holds_objects = [](const Json& value) {
    return value.is_array() && !value.empty() && value[0].is_object();
  };
  const bool opens = json.is_object() ? indent == 0 || std::ranges::any_of(json, holds_objects) : holds_objects(json);
  if (!opens || json.empty()) {
    out += compact(json);
    return;
  }
  out += json.is_object() ? '{' : '[';
  for (auto member = json.begin(); member != json.end(); ++member) {
    out += member == json.begin() ? "\n" : ",\n";
    out.append(indent + 2, ' ');
    if (json.is_object()) out += compact(member.key()) + ": ";
    append_pretty(*member, indent + 2, out);
  }
  out += '\n';
  out.append(indent, ' ');
  out += json.is_object() ? '}' : ']';
}

void require(bool holds, std::string_view key, std::string_view type) {
  if (!holds) fail("\"{}\" must be {}", key, type);
}

}  // namespace

Json parse_json(std::string_view text) {
  check_shape(text);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    const std::string_view before = text.substr(0, error.byte);
    fail("it is not valid JSON: it {} at line {}", error.byte > text.size() ? "ends early" : "is damaged",
         1 + std::ranges::count(before, '\n'));
  } catch (const Json::out_of_range&) {
    fail("it holds a number that is too large");
  }
}

std::string pretty_json(const Json& json) {
  std::string out;
  append_pretty(json, 0, out);
  return out + '\n';
}

JsonReader::JsonReader(const Json& object) : object_(&object) {
  if (!object.is_object()) fail("expected an object, and found {}", in_quotes(compact(object)));
}

bool JsonReader::has(std::string_view key) const { return object_->contains(key); }

const Json& JsonReader::any(std::string_view key) {
  const auto found = object_->find(key);
  if (found == object_->end()) fail("\"{}\" is missing", key);
  asked_.emplace_back(key);
  return *found;
}

bool JsonReader::flag(std::string_view key) {
  const Json& value = any(key);
  require(value.is_boolean(), key, "true or false");
  return value.get<bool>();
}

double JsonReader::number(std::string_view key) {
  const Json& value = any(key);
  require(value.is_number(), key, "a number");
  return value.get<double>();
}

std::string JsonReader::text(std::string_view key) {
  const Json& value = any(key);
  require(value.is_string(), key, "text");
  return value.get<std::string>();
}

std::size_t JsonReader::choice(std::string_view key, std::span<const std::string_view> choices) {
  const std::string word = text(key);
  const auto found = std::ranges::find(choices, word);
  if (found == choices.end()) fail("unknown {} {}", key, in_quotes(word));
  return static_cast<std::size_t>(found - choices.begin());
}

const Json& JsonReader::list(std::string_view key) {
  const Json& value = any(key);
  require(value.is_array(), key, "a list");
  return value;
}

std::vector<double> JsonReader::numbers(std::string_view key) {
  const Json& values = list(key);
  require(std::ranges::all_of(values, &Json::is_number), key, "a list of numbers");
  return values.get<std::vector<double>>();
}

std::vector<std::string> JsonReader::texts(std::string_view key) {
  const Json& values = list(key);
  require(std::ranges::all_of(values, &Json::is_string), key, "a list of texts");
  return values.get<std::vector<std::string>>();
}

void JsonReader::finish() const {
  for (const auto& member : object_->items()) {
    if (std::ranges::find(asked_, member.key()) == asked_.end()) fail("unknown key {}", in_quotes(member.key()));
  }
}

}  // namespace tamis
