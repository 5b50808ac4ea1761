#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tamis {

using Json = nlohmann::ordered_json;

// Parses `text`. Damage, and nesting beyond 32 levels, are errors that name the cause.
Json parse_json(std::string_view text);

// JSON for people to read and diff: lists of objects, and what holds them, have a member a line.
std::string pretty_json(const Json& json);

// Reads a JSON object strictly: a member that is absent or of the wrong type is an error that names it, and so is,
// in `finish`, one that nobody asked for.
class JsonReader {
 public:
  explicit JsonReader(const Json& object);

  bool has(std::string_view key) const;
  const Json& any(std::string_view key);
  bool flag(std::string_view key);
  double number(std::string_view key);
  std::string text(std::string_view key);
  // The position of a member's text among `choices`.
  std::size_t choice(std::string_view key, std::span<const std::string_view> choices);
  const Json& list(std::string_view key);
  std::vector<double> numbers(std::string_view key);
  std::vector<std::string> texts(std::string_view key);
  void finish() const;

 private:
  const Json* object_;
  std::vector<std::string> asked_;
};

}  // namespace tamis
