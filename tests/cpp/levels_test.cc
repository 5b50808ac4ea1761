#include "tamis/table/levels.h"

#include <map>
#include <set>

#include "helpers.h"
#include "tamis/infer/dates.h"
#include "tamis/infer/level_index.h"
#include "tamis/stats/quantiles.h"
#include "tamis/stats/sketch.h"
#include "tamis/table/hashing.h"
#include "tamis/table/text_order.h"

namespace tamis {
namespace {

TEST(Texts, DifferByAnyOneByte) {
  for (std::size_t size = 0; size < 20; ++size) {
    const std::string text(size, 'a');
    EXPECT_TRUE(are_equal(text, std::string(text)));
    EXPECT_FALSE(are_equal(text, text + 'a'));
    for (std::size_t i = 0; i < size; ++i) EXPECT_FALSE(are_equal(text, std::string(text).replace(i, 1, "b")));
  }
}

TEST(Texts, AreOrderedAsAStableSortWould) {
  Random random(0);
  const std::array<std::string, 5> pieces = {"a", "北", "\xff", std::string(1, '\0'), "a long stretch"};
  for (const std::string_view start : {"", "客户编号"}) {
    for (const std::size_t count : {0, 1, 7, 3000}) {
      std::vector<std::string> own(count);
      for (std::string& text : own) {
        if (random.below(20) > 0) text = start;
        for (std::size_t more = text == start ? random.below(6) : 0; more > 0; --more) text += pieces[random.below(5)];
      }
      const std::vector<std::string_view> texts(own.begin(), own.end());
      std::vector<std::uint32_t> expected(count);
      std::iota(expected.begin(), expected.end(), 0U);
      std::ranges::stable_sort(expected, {}, [&](std::uint32_t i) { return texts[i]; });
      EXPECT_EQ(text_order(texts), expected);
    }
  }
}

TEST(Levels, CompactListsEachUsedNameOnceInTheOrderOfRows) {
  Random random(0);
  for (const auto& [rows, listed] : {std::pair<std::size_t, std::size_t>{0, 4}, {1500, 900}, {600, 20'000}}) {
    std::vector<std::string> names(listed);
    for (std::string& name : names) name = random.below(50) == 0 ? "" : std::to_string(random.below(listed));
    const auto code = [&](std::size_t row) {
      return row % 11 == 0 ? kLevelGap : static_cast<std::int32_t>(random.below(names.size()));
    };
    const Levels levels{Buffer<std::int32_t>::generate(rows, code),
                        Texts::generate(listed, [&](std::size_t i) -> std::string_view { return names[i]; })};
    const Levels compacted = compact(levels);
    std::map<std::string_view, std::int32_t> met;
    for (std::size_t row = 0; row < rows; ++row) {
      const auto next = static_cast<std::int32_t>(met.size());
      ASSERT_EQ(compacted.codes[row], row % 11 == 0 ? kLevelGap : met.emplace(levels[row], next).first->second);
      ASSERT_EQ(compacted[row], levels[row]);
    }
    EXPECT_EQ(compacted.names.size(), met.size());
  }
}

TEST(LevelIndex, MatchesListsThatTakeTurns) {
  std::vector<std::string> names(300);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("n{}", i);
  const auto index = LevelIndex::shared(names);
  EXPECT_EQ(index, LevelIndex::shared(names));
  EXPECT_NE(index, LevelIndex::shared({"n0"}));
  const auto shifted = [&](std::size_t by) {
    return to_levels(Texts::generate(300, [&](std::size_t row) -> std::string_view {
      return row == 0 ? std::string_view("new") : names[(row + by) % 300];
    }));
  };
  const std::array lists = {shifted(0), shifted(1)};
  for (std::size_t turn = 0; turn < 6; ++turn) {
    CellCounter unseen;
    EXPECT_EQ(index->look_up(lists[turn % 2], unseen)[5], 5 + turn % 2);
    EXPECT_EQ(unseen.count, 1);
  }
}

TEST(LevelIndex, FindsManyNamesAsItFindsOne) {
  Random random(0);
  const auto name = [&] {
    constexpr std::array kStarts = {"shop", "SHOP", "ｓhop", " shop", "店"};
    constexpr std::array kOthers = {"", "NA", "1", "true"};
    return random.below(20) == 0 ? kOthers[random.below(4)]
                                 : fmt::format("{}{}", kStarts[random.below(5)], random.below(2000));
  };
  std::set<std::string> known = {"true", "NA"};
  while (known.size() < 1500)
    known.insert(fmt::format("{}{}", random.below(2) == 0 ? "shop" : "Shop", random.below(2000)));
  const LevelIndex index({known.begin(), known.end()});
  std::vector<std::string> own(6000);
  for (std::string& text : own) text = name();
  const Levels cells =
      to_levels(Texts::generate(own.size(), [&](std::size_t row) -> std::string_view { return own[row]; }));
  for (int turn = 0; turn < 3; ++turn) {
    CellCounter unseen;
    const Buffer<std::int32_t> found = index.look_up(cells, unseen);
    for (std::size_t row = 0; row < own.size(); ++row) ASSERT_EQ(found[row], index.find(own[row])) << own[row];
    EXPECT_EQ(unseen.count, std::ranges::count(found, LevelIndex::kUnseen));
  }
}

TEST(Sketch, CountsTheValuesWithTheLeastHashes) {
  Random random(0);
  for (const std::uint32_t distinct : {3, 99, 100, 5000, 1'000'000}) {
    const Reals values =
        Reals::generate(20'000, [&](std::size_t row) { return row % 9 == 0 ? kGap : random.below(distinct); });
    std::vector<std::uint64_t> hashes(values.size());
    hash_cells(values, hashes);
    std::map<std::uint64_t, std::pair<std::size_t, double>> expected;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (!std::isnan(values[row])) expected[hashes[row]] = {expected[hashes[row]].first + 1, values[row]};
    }
    Sketch sketch(100);
    sketch.update(values, [&](std::size_t row) { return values[row]; });
    ASSERT_EQ(sketch.entries().size(), std::min<std::size_t>(100, expected.size()));
    for (auto next = expected.begin(); const Sketch::Entry& entry : sketch.entries())
      EXPECT_EQ(std::pair(entry.count, entry.measure), next++->second);
  }
}

TEST(Quantiles, OfAFewValuesWithTiesAreThoseOfSorting) {
  Random random(0);
  for (std::size_t count = 1; count < 600; count += 1 + count / 8) {
    for (const std::uint32_t distinct : {1, 3, 1000}) {
      std::vector<double> values(count);
      for (double& value : values) value = random.below(distinct);
      const double median = quantiles_of(values, {0.5})[0];
      std::ranges::sort(values);
      EXPECT_EQ(median, (values[(count - 1) / 2] + values[count / 2]) / 2);
    }
  }
}

TEST(IsoTimes, AreReadAsAnyDateIs) {
  Random random(0);
  std::size_t read = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string text = std::string("2024-02-29 23:59:09.250001").substr(0, trial % 2 == 0 ? 10 + random.below(17) : 19);
    text[random.below(static_cast<std::uint32_t>(text.size()))] = std::string_view("0123469:-. TZ")[random.below(13)];
    const std::optional<IsoTime> fast = scan_iso_time(text);
    if (!fast) continue;
    const DateText date = scan_date(text).value();
    ASSERT_EQ(date.ticks(DateOrder::unknown, 1'000'000), fast->microseconds) << text;
    ASSERT_EQ(date.clock, fast->clock);
    ++read;
  }
  EXPECT_GT(read, 1000);
}

}  // namespace
}  // namespace tamis
