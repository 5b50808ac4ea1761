#include <algorithm>

#include "helpers.h"
#include "tamis/linalg/dense.h"
#include "tamis/linalg/products.h"
#include "tamis/stats/association.h"
#include "tamis/stats/quantiles.h"

namespace tamis {
namespace {

TEST(Moments, MatchTheClosedFormAtAnyOffsetAndMagnitude) {
  constexpr double kCount = 10'001;
  on_every_target([&] {
    for (const auto& [offset, unit] : {std::pair(0.0, 1.0), {1e15, 1.0}, {0.0, 0x1p1000}, {0.0, 0x1p-1060}}) {
      std::vector<double> values = {kGap};
      for (int i = 0; i < kCount; ++i) values.push_back(offset + unit * i);
      const Moments moments(values);
      EXPECT_EQ(moments.count(), kCount);
      EXPECT_DOUBLE_EQ(moments.mean(), offset + unit * 5000);
      EXPECT_NEAR(moments.deviation() / unit, std::sqrt((kCount * kCount - 1) / 12), unit < 1 ? 1e-4 : 1e-10);
    }
  });
}

TEST(Moments, OfEqualValuesAreExact) {
  const Moments moments(std::vector<double>(7777, 0.1));
  EXPECT_EQ(moments.mean(), 0.1);
  EXPECT_EQ(moments.deviation(), 0);
}

TEST(Correlation, MergedFromUnevenPartsEqualsTheDefinition) {
  Random random(1);
  std::vector<double> x(5000);
  std::vector<double> y(x.size());
  std::array<long double, 6> sums{};
  for (std::size_t i = 0; i < x.size(); ++i) {
    const long double a = x[i] = normal(random) + static_cast<double>(i) / 1000;
    const long double b = y[i] = i % 9 == 0 ? kGap : normal(random) - x[i];
    const std::array terms = {1.0L, a, b, a * a, b * b, a * b};
    for (std::size_t k = 0; k < sums.size() && !std::isnan(y[i]); ++k) sums[k] += terms[k];
  }
  const auto [n, a, b, aa, bb, ab] = sums;
  Correlation whole;
  for (std::size_t first = 0, count = 1; first < x.size();
       first += count, count = std::min(3 * count, x.size() - first)) {
    Correlation part;
    part.update(std::span(x).subspan(first, count), std::span(y).subspan(first, count));
    whole.merge(part);
  }
  EXPECT_NEAR(whole.value(), static_cast<double>((n * ab - a * b) / std::sqrt((n * aa - a * a) * (n * bb - b * b))),
              1e-13);
}

TEST(TargetAssociation, OfClassesIsTheCorrelationRatio) {
  TargetAssociation link(3);
  link.update(std::array{1.0, 3.0, 4.0, 6.0, 7.0, 9.0, kGap}, std::array{0.0, 0.0, 1.0, 1.0, 2.0, 2.0, 2.0});
  EXPECT_NEAR(link.strength(), std::sqrt(36.0 / 42), 1e-15);
}

// With so small a state, every way that a pass can mislead the next is met.
TEST(Quantiles, AreExactForAnyShapeBatchingAndCapacity) {
  const std::vector<double> probabilities = {0, 0.25, 0.5, 0.501, 0.75, 1};
  on_every_target([&] {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
      Random random(seed);
      std::vector<double> values(1 + random.below(6000));
      for (std::size_t i = 0; i < values.size(); ++i) {
        const std::array shapes = {normal(random), std::floor(3 * random.uniform()), static_cast<double>(i),
                                   static_cast<double>(i % 64),
                                   random.uniform() < 0.7 ? 0 : std::exp(50 * normal(random))};
        values[i] = i % 11 == 10 ? kGap : shapes[seed % shapes.size()];
      }
      Quantiles state(probabilities, std::size_t{4} << seed % 7);
      const std::size_t batch = 1 + random.below(900);
      for (bool known = false; !known; known = state.end_pass()) {
        const Quantiles blank = state;
        for (std::size_t first = 0; first < values.size(); first += batch) {
          Quantiles part = blank;
          part.update(std::span(values).subspan(first, std::min(batch, values.size() - first)));
          state.merge(part);
        }
      }
      std::erase_if(values, [](double value) { return std::isnan(value); });
      std::ranges::sort(values);
      for (std::size_t i = 0; i < probabilities.size(); ++i) {
        const double position = probabilities[i] * static_cast<double>(values.size() - 1);
        const double below = values[static_cast<std::size_t>(position)];
        const double above = values[static_cast<std::size_t>(std::ceil(position))];
        ASSERT_DOUBLE_EQ(state[i], std::lerp(below, above, position - std::floor(position))) << "seed " << seed;
      }
    }
  });
}

TEST(Quantiles, TakeOnePassWithAPilotAndAreExactIfItMisleads) {
  Random random(6);
  const std::vector<double> probabilities = {0, 0.25, 0.5, 0.75, 1};
  for (const double step : {1e-9, 0.5}) {
    std::vector<double> values(50'001);
    std::ranges::generate(values,
                          [&] { return random.below(9) == 0 ? kGap : step * std::round(normal(random) / step); });
    for (const double shift : {0.0, 0.1, -100.0, 100.0}) {
      Quantiles state(probabilities);
      state.expect(values.size(), 2000, Reals::generate(1000, [&](std::size_t i) { return values[i] + shift; }));
      std::size_t passes = 0;
      for (bool known = false; !known; known = state.end_pass(), ++passes) {
        Quantiles later = state;
        state.update(std::span(values).first(777));
        later.update(std::span(values).subspan(777));
        state.merge(later);
      }
      EXPECT_LE(passes, shift == 0 ? 1 : 3);
      for (std::size_t i = 0; const double expected : quantiles_of(values, probabilities))
        EXPECT_EQ(state[i++], expected);
    }
  }
}

TEST(Quantiles, KeepWithinTheirCapacityIfManyHaveAPilot) {
  Random random(7);
  const Reals values = Reals::generate(50'000, [&](std::size_t) { return random.uniform(); });
  std::vector<double> probabilities(99);
  std::ranges::generate(probabilities, [i = 0]() mutable { return ++i / 100.0; });
  Quantiles state(probabilities);
  state.expect(values.size(), 2000, values.slice(0, 1000));
  state.update(values);
  EXPECT_LT(Archive::size_of(state), 2 * sizeof(double) * 2000);
}

TEST(Quantiles, InterpolateLinearly) {
  EXPECT_THAT(quantiles_of(std::array{9.0, 2.0, 3.0, 4.0, 5.0, 1.0}, {0.25, 0.75}), testing::ElementsAre(2.25, 4.75));
  EXPECT_TRUE(std::isnan(quantiles_of(std::array{kGap}, {0.5})[0]));
}

TEST(Products, EqualPlainLoopsAtAwkwardSizes) {
  on_every_target([] {
    Random random(2);
    const Dense a = normal_matrix(1031, 29, random);
    const Dense b = normal_matrix(29, 5, random);
    const Dense square = gram(panel_of(a), Job());
    const Dense product = multiply(a.view(), b.view(), Job());
    for (std::size_t i = 0; i < a.width(); ++i) {
      for (std::size_t j = 0; j < a.width(); ++j) {
        ASSERT_NEAR(square(i, j), std::inner_product(a.column(i).begin(), a.column(i).end(), a.column(j).begin(), 0.0),
                    1e-10);
      }
    }
    for (std::size_t row = 0; row < a.rows(); ++row) {
      double sum = 0;
      for (std::size_t k = 0; k < a.width(); ++k) sum += a(row, k) * b(k, row % 5);
      ASSERT_NEAR(product(row, row % 5), sum, 1e-12);
    }
  });
}

TEST(Quantiles, AreExactWhateverIsExpected) {
  Random random(5);
  for (const std::size_t known : {1U, 3U, 5001U}) {
    std::vector<double> values(20'000, kGap);
    std::generate_n(values.begin(), known, [&] { return normal(random); });
    Quantiles median({0.5}, 64);
    median.expect(1'000'000, 32'768);
    for (bool done = false; !done; done = median.end_pass()) median.update(values);
    std::sort(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(known));
    EXPECT_EQ(median[0], values[known / 2]);
  }
}

}  // namespace
}  // namespace tamis
