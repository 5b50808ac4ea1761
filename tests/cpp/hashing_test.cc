#include "tamis/table/hashing.h"

#include <bit>

#include "helpers.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

std::vector<std::uint64_t> words(std::size_t count, Random& random) {
  std::vector<std::uint64_t> drawn(count);
  for (std::uint64_t& word : drawn) word = random.next();
  return drawn;
}

TEST(Hashing, FoldsEachKindOfColumnFromAnyRow) {
  constexpr std::size_t kRows = 600;
  const auto value = [](std::size_t row) { return row % 7 == 0 ? kGap : -static_cast<double>(row % 5); };
  const auto ticks = [&](std::int64_t scale) {
    return Integers::generate(kRows, [&](std::size_t row) {
      return std::isnan(value(row)) ? kIntegerGap : scale * static_cast<std::int64_t>(value(row));
    });
  };
  const Reals reals = Reals::generate(kRows, value);
  const Levels levels = to_levels(reals);
  const auto expect = [&](const Column& column, const auto& word_at) {
    on_every_target([&] {
      Random random(0);
      for (const auto& [first, count] : {std::pair<std::size_t, std::size_t>{0, kRows}, {3, 0}, {5, 3}, {9, 263}}) {
        std::vector<std::uint64_t> hashes = words(count, random);
        std::vector<std::uint64_t> expected = hashes;
        for (std::size_t i = 0; i < count; ++i) expected[i] = mix(expected[i] * kGoldenRatio + word_at(first + i));
        hash_cells(column, hashes, first);
        ASSERT_EQ(hashes, expected);
      }
    });
  };
  const auto of_number = [&](std::size_t row) {
    return std::isnan(value(row)) ? 1 : value(row) == 0 ? 0 : std::bit_cast<std::uint64_t>(value(row));
  };
  const auto of_time = [&, nanoseconds = ticks(1'000'000'000)](std::size_t row) {
    return std::isnan(value(row)) ? 1 : static_cast<std::uint64_t>(nanoseconds[row]);
  };
  const auto of_text = [&](std::size_t row) { return hash_text(levels[row]); };
  expect(reals, of_number);
  expect(ticks(1), of_number);
  expect(Times{ticks(1), 1}, of_time);
  expect(Times{ticks(1000), 1000}, of_time);
  expect(levels, of_text);
  expect(Texts::generate(kRows, [&](std::size_t row) { return levels[row]; }), of_text);
}

TEST(Hashing, AFingerprintDoesNotDependOnTheBatches) {
  Random random(1);
  const std::vector hashes = words(41, random);
  const std::vector keys = words(41, random);
  std::uint64_t sum = 0;
  for (std::size_t row = 0; row < hashes.size(); ++row) sum += mix(hashes[row] ^ keys[row]);
  on_every_target([&] {
    for (std::size_t cut = 0; cut < hashes.size(); ++cut) {
      Fingerprint found;
      found.update(std::span(hashes).subspan(cut), &keys[cut]);
      found.update(std::span(hashes).first(cut), keys.data());
      ASSERT_EQ(found.least, std::ranges::min(hashes));
      ASSERT_EQ(found.greatest, std::ranges::max(hashes));
      ASSERT_EQ(found.sum, sum);
    }
  });
}

TEST(Hashing, DrawsTheRowsThatTheirStreamsWould) {
  Random random(2);
  for (const std::size_t count : {0, 1, 63, 64, 65, 1001}) {
    const std::vector keys = words(count, random);
    for (const std::uint64_t most : {std::uint64_t{0}, random.next() / 4, ~std::uint64_t{0}}) {
      std::vector<std::uint32_t> expected;
      for (std::uint32_t row = 0; row < count; ++row) {
        if (Random(7 ^ keys[row]).next() <= most) expected.push_back(row);
      }
      on_every_target([&] { EXPECT_EQ(rows_drawn(keys, 7, most), expected); });
    }
  }
}

}  // namespace
}  // namespace tamis
