#include "tamis/text/stem.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <span>
#include <unordered_map>

#include "embedded/irregular_forms.h"

namespace tamis {
namespace {

struct Ending {
  std::string_view suffix;
  std::string_view replacement;
  std::string_view after;  // If not empty, one of these letters must come before it.
};

constexpr auto kExceptions = std::to_array<Ending>({{"skis", "ski"},
                                                    {"skies", "sky"},
                                                    {"idly", "idl"},
                                                    {"gently", "gentl"},
                                                    {"ugly", "ugli"},
                                                    {"early", "earli"},
                                                    {"only", "onli"},
                                                    {"singly", "singl"},
                                                    {"sky", "sky"},
                                                    {"news", "news"},
                                                    {"howe", "howe"},
                                                    {"atlas", "atlas"},
                                                    {"cosmos", "cosmos"},
                                                    {"bias", "bias"},
                                                    {"andes", "andes"}});

constexpr auto kPrefixes = std::to_array<std::string_view>(
    {"gener", "commun", "arsen", "past", "univers", "later", "emerg", "organ", "inter"});

constexpr auto kSecondEndings = std::to_array<Ending>(
    {{"tional", "tion"}, {"enci", "ence"},   {"anci", "ance"},   {"abli", "able"},   {"entli", "ent"},
     {"izer", "ize"},    {"ization", "ize"}, {"ational", "ate"}, {"ation", "ate"},   {"ator", "ate"},
     {"alism", "al"},    {"aliti", "al"},    {"alli", "al"},     {"fulness", "ful"}, {"ousli", "ous"},
     {"ousness", "ous"}, {"iveness", "ive"}, {"iviti", "ive"},   {"biliti", "ble"},  {"bli", "ble"},
     {"ogist", "og"},    {"ogi", "og", "l"}, {"fulli", "ful"},   {"lessli", "less"}, {"li", "", "cdeghkmnrt"}});

constexpr auto kThirdEndings = std::to_array<Ending>({{"tional", "tion"},
                                                      {"ational", "ate"},
                                                      {"alize", "al"},
                                                      {"icate", "ic"},
                                                      {"iciti", "ic"},
                                                      {"ical", "ic"},
                                                      {"ful"},
                                                      {"ness"},
                                                      {"ative"}});

constexpr auto kFourthEndings = std::to_array<Ending>({{"al"},
                                                       {"ance"},
                                                       {"ence"},
                                                       {"er"},
                                                       {"ic"},
                                                       {"able"},
                                                       {"ible"},
                                                       {"ant"},
                                                       {"ement"},
                                                       {"ment"},
                                                       {"ent"},
                                                       {"ism"},
                                                       {"ate"},
                                                       {"iti"},
                                                       {"ous"},
                                                       {"ive"},
                                                       {"ize"},
                                                       {"ion", "", "st"}});

bool is_among(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }
bool is_vowel(char letter) { return is_among(letter, "aeiouy"); }
bool has_vowel(std::string_view part) { return std::ranges::any_of(part, is_vowel); }

bool is_one_of(std::string_view part, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, part) > 0;
}

bool ends_in_short_syllable(std::string_view part) {
  const std::size_t size = part.size();
  if (part.ends_with("past")) return true;
  if (size < 2 || is_vowel(part[size - 1]) || !is_vowel(part[size - 2])) return false;
  return size == 2 || (!is_vowel(part[size - 3]) && !is_among(part.back(), "wxY"));
}

// A word on its way to a stem. A "y" that acts as a consonant is written "Y".
class Word {
 public:
  explicit Word(std::string_view text) : text_(text) {
    for (std::size_t i = 0; i < text_.size(); ++i) {
      if (text_[i] == 'y' && (i == 0 || is_vowel(text_[i - 1]))) text_[i] = 'Y';
    }
    const auto* prefix = std::ranges::find_if(kPrefixes, [&](std::string_view each) { return text.starts_with(each); });
    first_region_ = prefix != kPrefixes.end() ? prefix->size() : region_after(0);
    second_region_ = region_after(first_region_);
  }

  std::string stem() && {
    remove_plural();
    remove_participle();
    if (text_.size() > 2 && is_among(text_.back(), "yY") && !is_vowel(text_[text_.size() - 2])) text_.back() = 'i';
    replace_longest(kSecondEndings, first_region_);
    replace_longest(kThirdEndings, text_.ends_with("ative") ? second_region_ : first_region_);
    replace_longest(kFourthEndings, second_region_);
    remove_last_letter();
    std::ranges::replace(text_, 'Y', 'y');
    return std::move(text_);
  }

 private:
  // Past the first consonant that follows a vowel.
  std::size_t region_after(std::size_t start) const {
    for (std::size_t i = start + 1; i < text_.size(); ++i) {
      if (is_vowel(text_[i - 1]) && !is_vowel(text_[i])) return i + 1;
    }
    return text_.size();
  }

  std::string_view without(std::size_t letters) const {
    return std::string_view(text_).substr(0, text_.size() - letters);
  }
  void replace(std::size_t letters, std::string_view replacement = {}) {
    text_.replace(text_.size() - letters, letters, replacement);
  }

  // The length of the first of `suffixes` that the word ends in, or 0.
  std::size_t ending_among(std::initializer_list<std::string_view> suffixes) const {
    const auto* found = std::ranges::find_if(suffixes, [&](std::string_view each) { return text_.ends_with(each); });
    return found == suffixes.end() ? 0 : found->size();
  }

  void remove_plural() {
    replace(ending_among({"'s'", "'s", "'"}));
    if (text_.ends_with("sses")) {
      replace(2);
    } else if (ending_among({"ied", "ies"}) > 0) {
      replace(3, text_.size() > 4 ? "i" : "ie");
    } else if (text_.size() > 2 && ending_among({"us", "ss", "s"}) == 1 && has_vowel(without(2))) {
      replace(1);
    }
  }

  void remove_participle() {
    if (const std::size_t letters = ending_among({"eedly", "eed"}); letters > 0) {
      if (without(letters).size() >= first_region_ && !is_one_of(without(letters), {"proc", "exc", "succ"}))
        replace(letters, "ee");
      return;
    }
    if (text_.size() == 5 && text_.ends_with("ying") && !is_vowel(text_[0])) replace(4, "ie");
    const std::size_t letters = ending_among({"ingly", "edly", "ing", "ed"});
    if (letters == 0 || !has_vowel(without(letters)) ||
        is_one_of(text_, {"inning", "outing", "canning", "herring", "earring", "evening"}))
      return;
    replace(letters);
    if (ending_among({"bb", "dd", "ff", "gg", "mm", "nn", "pp", "rr", "tt"}) > 0) {
      if (text_.size() > 3 || !is_among(text_[0], "aeo")) replace(1);
    } else if (ending_among({"at", "bl", "iz"}) > 0 ||
               (text_.size() == first_region_ && ends_in_short_syllable(text_))) {
      text_ += 'e';
    }
  }

  // Only the longest ending that matches counts, and it must lie within the region.
  void replace_longest(std::span<const Ending> endings, std::size_t region) {
    Ending found;
    for (const Ending& ending : endings) {
      if (ending.suffix.size() > found.suffix.size() && text_.ends_with(ending.suffix)) found = ending;
    }
    const std::string_view rest = without(found.suffix.size());
    if (rest.size() >= region && (found.after.empty() || is_among(rest.back(), found.after)))
      replace(found.suffix.size(), found.replacement);
  }

  void remove_last_letter() {
    if (text_.empty()) return;
    const std::string_view rest = without(1);
    const bool is_late = rest.size() >= second_region_;
    if (text_.ends_with("ll")
            ? is_late
            : text_.back() == 'e' && (is_late || (rest.size() >= first_region_ && !ends_in_short_syllable(rest))))
      replace(1);
  }

  std::string text_;
  std::size_t first_region_;
  std::size_t second_region_;
};

}  // namespace

std::string snowball_stem(std::string_view word) {
  if (const auto* found = std::ranges::find(kExceptions, word, &Ending::suffix); found != kExceptions.end())
    return std::string(found->replacement);
  if (word.size() < 3) return std::string(word);
  return Word(word.substr(word.starts_with('\'') ? 1 : 0)).stem();
}

std::string_view base_form(std::string_view word) {
  // Each line is a form and its word, or a part of the licence.
  static const auto bases = [] {
    std::unordered_map<std::string_view, std::string_view> map;
    for (const auto part : std::views::split(embedded::irregular_forms, '\n')) {
      const std::string_view line(part.begin(), part.end());
      if (const std::size_t space = line.find(' '); space != std::string_view::npos && !line.starts_with('#'))
        map.emplace(line.substr(0, space), line.substr(space + 1));
    }
    return map;
  }();
  const auto found = bases.find(word);
  return found == bases.end() ? word : found->second;
}

}  // namespace tamis
