#include "tamis/infer/options.h"

#include <span>

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {

TypingOptions parse_typing(const TypingWords& words, std::optional<std::string> time) {
  TypingOptions options{.missing = words.missing,
                        .all = words.as_text ? Kind::text : words.all,
                        .passed = words.pass,
                        .time = std::move(time),
                        .unread = words.drop};
  if (words.decimal) {
    constexpr std::array<std::string_view, 4> kMarks = {".", ",", "point", "comma"};
    options.decimal = kMarks[choose("--decimal", *words.decimal, kMarks) % 2][0];
  }
  if (words.date_order) {
    options.date_order =
        static_cast<DateOrder>(1 + choose("--date-order", *words.date_order, std::span(kDateOrderNames).subspan(1)));
  }
  for (const std::string& type : words.types) {
    const std::size_t equals = type.rfind('=');
    if (equals == std::string::npos) misuse("--type takes COLUMN=KIND, not {}", in_quotes(type));
    const auto kinds = std::span(kKindNames).first(static_cast<std::size_t>(Kind::other));
    options.kinds.emplace_back(type.substr(0, equals),
                               static_cast<Kind>(choose("the kind in --type", type.substr(equals + 1), kinds)));
  }
  return options;
}

}  // namespace tamis
