#include "tamis/table/number_texts.h"

#include <bit>
#include <cmath>

#include "helpers.h"

namespace tamis {
namespace {

std::vector<std::string> spelt(std::span<const double> values) {
  NumberTexts numbers;
  numbers.spell(values);
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::array<char, NumberTexts::kRoom> text{};
    texts.emplace_back(text.data(), numbers.write(i, text.data()));
  }
  return texts;
}

void expect_as_fmt(const std::vector<double>& values) {
  std::vector<std::string> expected;
  for (const double value : values) {
    std::string& text = expected.emplace_back(std::isnan(value) ? "" : fmt::format("{}", value));
    if (std::abs(value) >= 1 && std::abs(value) < 1000 && text.size() > 4 && text[text.size() - 4] == '.') text += '0';
  }
  on_every_target([&] {
    const std::vector<std::string> texts = spelt(values);
    for (std::size_t i = 0; i < values.size(); ++i) ASSERT_EQ(texts[i], expected[i]);
  });
}

TEST(NumberTexts, SpellsKnownValues) {
  const std::vector values = {0.0,   -0.0,     kGap,     1.0,   -12.5, 0.1, 0.1 + 0.2,
                              1.125, -999.001, 1000.125, 0.125, 1e-4,  1e22};
  EXPECT_THAT(spelt(values), testing::ElementsAre("0", "-0", "", "1", "-12.5", "0.1", "0.30000000000000004", "1.1250",
                                                  "-999.0010", "1000.125", "0.125", "0.0001", "1e+22"));
}

TEST(NumberTexts, AgreesWithFmtBesideRoundNumbers) {
  using Limits = std::numeric_limits<double>;
  std::vector<double> centres = {Limits::max(), Limits::min(), Limits::denorm_min()};
  for (int power = -20; power < 60; ++power) centres.push_back(std::ldexp(1, power));
  for (int power = -12; power < 18; ++power) {
    for (const int digits : {1, 2, 5, 9, 99'999'999, 12'345'678, 100'000'001})
      centres.push_back(std::stod(fmt::format("{}e{}", digits, power)));
  }
  std::vector<double> values = {-kGap};
  for (const double centre : centres) {
    for (const double towards : {0.0, Limits::infinity()}) {
      double value = centre;
      for (int step = 0; step < 12; ++step, value = std::nextafter(value, towards))
        values.insert(values.end(), {value, -value});
    }
  }
  expect_as_fmt(values);
}

TEST(NumberTexts, AgreesWithFmtOnRandomNumbers) {
  Random random(3);
  std::vector<double> values;
  for (int i = 0; i < 20'000; ++i) {
    const double value = std::ldexp(1 + random.uniform(), static_cast<int>(random.below(72)) - 18);
    // Numbers with few bits can lie just halfway between two spellings.
    const std::uint64_t few_bits = std::bit_cast<std::uint64_t>(value) & ~std::uint64_t{0} << random.below(53);
    values.insert(values.end(), {value, std::bit_cast<double>(few_bits), std::bit_cast<double>(random.next()),
                                 std::stod(fmt::format("{:.{}e}", value, random.below(17)))});
  }
  expect_as_fmt(values);
}

}  // namespace
}  // namespace tamis
