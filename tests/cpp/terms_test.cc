// The texts are made up.
#include "tamis/text/terms.h"

#include <map>

#include "helpers.h"

namespace tamis {
namespace {

using Counts = std::map<std::pair<std::size_t, std::string>, double>;

Counts by_name(const SparseLines& lines, const Vocabulary& vocabulary) {
  Counts counts;
  for (std::size_t row = 0; row < lines.count(); ++row) {
    for (std::size_t at = lines.start(row); at < lines.start(row + 1); ++at)
      counts[{row, std::string(vocabulary.terms()[lines.places[at]])}] = lines.values[at];
  }
  return counts;
}

TEST(Terms, AreCountedAlikeWithAnyCacheAndAnyVocabulary) {
  Random random(0);
  const std::array pieces = {"好吃", "米饭", "，", " new york ", " city ", "朋友", " Cats ", "！"};
  std::vector<std::string> own(200);
  for (std::string& text : own) {
    for (std::size_t more = random.below(9); more > 0; --more) text += pieces[random.below(pieces.size())];
  }
  const std::vector<std::string_view> texts(own.begin(), own.end());
  for (const std::size_t bytes : {std::size_t{5000}, std::size_t{1} << 20U}) {
    const auto cache = std::make_shared<WordCache>(bytes);
    for (const WordOptions& words :
         {WordOptions{}, {.stem = true, .stop_words = {"朋友"}}, {.protect = {"new york"}}}) {
      const Corpus plain = learn_terms(texts, {WordRules(words), 1, 3}, {}, Job(1));
      Counts expected = by_name(plain.counts, plain.vocabulary);
      const TermRules rules{WordRules(words), 1, 3, cache};
      const Corpus cached = learn_terms(texts, rules, {}, Job(2));
      EXPECT_EQ(by_name(cached.counts, cached.vocabulary), expected);
      for (std::size_t first = 0; first < 30; ++first) {
        std::vector<std::string_view> some;
        for (std::size_t i = first; i < plain.vocabulary.terms().size(); i += 97)
          some.push_back(plain.vocabulary.terms()[i]);
        const Vocabulary few(some);
        Counts kept = expected;
        std::erase_if(kept, [&](const auto& entry) { return few.find(entry.first.second) == kLevelGap; });
        ASSERT_EQ(by_name(count_terms(texts, rules, few, Job(1)), few), kept);
      }
    }
  }
}

}  // namespace
}  // namespace tamis
