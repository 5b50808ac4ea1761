#include "tamis/infer/options.h"

#include <charconv>
#include <span>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/date_format.h"

namespace tamis {

TypingOptions parse_typing(const TypingWords& words, std::optional<std::string> time) {
  TypingOptions options{.missing = words.missing,
                        .all = words.as_text ? Kind::text : words.all,
                        .passed = words.pass,
                        .time = std::move(time),
                        .unread = words.drop};
  if (words.decimal) {
    constexpr std::array<std::string_view, 4> kMarks = {".", ",", "point", "comma"};
    options.decimal = kMarks[choose(hint("decimal"), *words.decimal, kMarks) % 2][0];
  }
  if (words.date_order) {
    options.date_order = static_cast<DateOrder>(
        1 + choose(hint("date_order"), *words.date_order, std::span(kDateOrderNames).subspan(1)));
  }
  for (const std::string& type : words.types) {
    const std::size_t equals = type.rfind('=');
    if (equals == std::string::npos) misuse("{} takes COLUMN=KIND, not {}", hint("type"), in_quotes(type));
    const auto kinds = std::span(kKindNames).first(static_cast<std::size_t>(Kind::other));
    options.kinds.emplace_back(type.substr(0, equals), static_cast<Kind>(choose(compose("the kind in {}", hint("type")),
                                                                                type.substr(equals + 1), kinds)));
  }
  for (const std::string& format : words.date_formats) {
    const std::size_t equals = format.rfind('=');
    if (equals == std::string::npos) misuse("{} takes COLUMN=FORMAT, not {}", hint("date_format"), in_quotes(format));
    check_date_format(options.date_formats.emplace_back(format.substr(0, equals), format.substr(equals + 1)).second);
  }
  if (const auto& word = words.first_year) {
    const char* end = word->data() + word->size();
    if (std::from_chars(word->data(), end, options.first_year.emplace(0)).ptr != end || options.first_year < 1000 ||
        options.first_year > 9900)
      misuse("{} takes a year such as 1920, not {}", hint("first_year"), in_quotes(*word));
  }
  return options;
}

}  // namespace tamis
