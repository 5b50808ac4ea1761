#include "tamis/text/splitter.h"

#include <unicode/brkiter.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include <algorithm>

#include "tamis/base/ascii.h"
#include "tamis/base/error.h"
#include "tamis/text/stem.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::uint8_t kLetter = 1;
constexpr std::uint8_t kDigit = 2;
constexpr std::uint8_t kJoiner = 4;
constexpr std::uint8_t kWide = 8;  // A part of a character beyond ASCII.

std::uint8_t sort_of(char c) {
  static constexpr auto kSorts = [] {
    std::array<std::uint8_t, 256> sorts{};
    for (std::size_t byte = 0; byte < sorts.size(); ++byte) {
      sorts[byte] = byte >= 0x80                 ? kWide
                    : byte >= 'a' && byte <= 'z' ? kLetter
                    : byte >= '0' && byte <= '9' ? kDigit
                                                 : 0;
    }
    sorts['_'] = kJoiner;
    return sorts;
  }();
  return kSorts[static_cast<unsigned char>(c)];
}

bool is_inside_word(char before, char mark, char after) {
  if (mark == '\'') return (sort_of(before) & (kLetter | kWide)) != 0 && (sort_of(after) & (kLetter | kWide)) != 0;
  return (mark == '.' || mark == ',') && sort_of(before) == kDigit && sort_of(after) == kDigit;
}

bool is_alphanumeric(char32_t character) { return u_isalnum(static_cast<UChar32>(character)) != 0; }

// Letters of a script that parts its words with spaces.
bool is_spaced_letter(char32_t character) { return character < 0xe00 && is_alphanumeric(character); }

std::string replaced(std::string_view text, std::string_view old, char replacement) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(old)) != std::string_view::npos; text.remove_prefix(at + old.size()))
    result.append(text.substr(0, at)) += replacement;
  return result.append(text);
}

void fold_into(std::string_view text, std::string& folded) {
  if (is_ascii(text)) {
    folded.resize(text.size());
    std::ranges::transform(text, folded.begin(), [](char c) { return to_lower(c); });
    return;
  }
  // Folding would turn a Chinese comma into one that can join digits.
  folded = replaced(fold(replaced(text, "，", ' ')), "’", '\'');
}

}  // namespace

WordRules::WordRules(const WordOptions& options) : stem_(options.stem) {
  for (const auto& [words, set] :
       {std::pair(&options.stop_words, &stop_words_), std::pair(&options.protect, &protected_)}) {
    std::string folded;
    for (const std::string& word : *words) {
      fold_into(trim(word), folded);
      if (!folded.empty()) set->insert(folded);
    }
  }
  std::erase_if(stop_words_, [&](const std::string& word) { return protected_.contains(word); });
  // A stop word that would be split must be found whole, as a protected term is.
  std::vector<std::string> phrases;
  Splitter splitter(*this);
  std::ranges::copy_if(stop_words_, std::back_inserter(phrases),
                       [&](const std::string& word) { return splitter.split(word).size() > 1; });
  protected_.insert(phrases.begin(), phrases.end());
}

std::string WordRules::form_of(std::string_view word) const {
  if (stop_words_.contains(word)) return {};
  return stem_ && !protected_.contains(word) ? snowball_stem(base_form(word)) : std::string(word);
}

std::size_t WordRules::protected_prefix(std::string_view text) const {
  std::size_t longest = 0;
  for (std::size_t end = 0; end < text.size();) {
    const char32_t last = next_character(text, end);
    const auto next = protected_.lower_bound(text.substr(0, end));
    if (next == protected_.end() || !next->starts_with(text.substr(0, end))) break;
    std::size_t after = end;
    const bool cuts_word = end < text.size() && is_spaced_letter(last) && is_spaced_letter(next_character(text, after));
    if (next->size() == end && !cuts_word) longest = end;
  }
  return longest;
}

struct Splitter::Breaker {
  Breaker() {
    UErrorCode status = U_ZERO_ERROR;
    static const std::unique_ptr<const icu::BreakIterator> model(
        icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
    if (!model) fail("ICU has no rules for words");
    iterator.reset(model->clone());
  }

  void split(std::string_view run, std::vector<std::string_view>& words) {
    UErrorCode status = U_ZERO_ERROR;
    text.adoptInstead(utext_openUTF8(text.orphan(), run.data(), static_cast<std::int64_t>(run.size()), &status));
    iterator->setText(text.getAlias(), status);
    if (U_FAILURE(status) != 0) fail("text could not be split: {}", u_errorName(status));
    for (std::int32_t start = 0, end = 0; (end = iterator->next()) != icu::BreakIterator::DONE; start = end) {
      const std::string_view part = run.substr(static_cast<std::size_t>(start), static_cast<std::size_t>(end - start));
      bool is_word = false;
      for (std::size_t at = 0; at < part.size() && !is_word;) {
        const char32_t character = next_character(part, at);
        is_word = is_alphanumeric(character) || is_ideograph(character);
      }
      if (is_word) words.push_back(part);
    }
  }

  std::unique_ptr<icu::BreakIterator> iterator;
  icu::LocalUTextPointer text;
};

Splitter::Splitter(const WordRules& rules) : rules_(&rules) {}
Splitter::~Splitter() = default;

void Splitter::split_plain(std::string_view text) {
  for (std::size_t end = 0; end < text.size(); ++end) {
    const std::size_t start = end;
    unsigned sorts = 0;
    for (; end < text.size(); ++end) {
      const std::uint8_t sort = sort_of(text[end]);
      if (sort == 0 &&
          (end == start || end + 1 == text.size() || !is_inside_word(text[end - 1], text[end], text[end + 1])))
        break;
      sorts |= sort;
    }
    const std::string_view run(text.data() + start, end - start);
    if ((sorts & kWide) != 0) {
      if (!breaker_) breaker_ = std::make_unique<Breaker>();
      breaker_->split(run, words_);
    } else if ((sorts & (kLetter | kDigit)) != 0) {
      words_.push_back(run);
    }
  }
}

std::span<const std::string_view> Splitter::split(std::string_view text) {
  fold_into(text, folded_);
  words_.clear();
  const std::string_view folded = folded_;
  std::size_t done = 0;
  bool is_in_word = false;
  for (std::size_t at = 0; rules_->protects_terms() && at < folded.size();) {
    const std::size_t start = at;
    const bool is_letter = is_spaced_letter(next_character(folded, at));
    const bool continues_word = std::exchange(is_in_word, is_letter) && is_letter;
    const std::size_t length = continues_word ? 0 : rules_->protected_prefix(folded.substr(start));
    if (length == 0) continue;
    split_plain(folded.substr(done, start - done));
    words_.push_back(folded.substr(start, length));
    at = done = start + length;
    is_in_word = false;
  }
  split_plain(folded.substr(done));
  return words_;
}

std::vector<std::string> Splitter::forms(std::string_view text) {
  std::vector<std::string> result;
  for (const std::string_view word : split(text)) {
    if (std::string form = rules_->form_of(word); !form.empty()) result.push_back(std::move(form));
  }
  return result;
}

}  // namespace tamis
