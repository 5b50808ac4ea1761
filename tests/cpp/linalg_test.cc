#include <numeric>

#include "helpers.h"
#include "tamis/linalg/dense.h"
#include "tamis/linalg/products.h"
#include "tamis/linalg/spectrum.h"

namespace tamis {
namespace {

double plain_dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

RowBlocks blocks_of(const Dense& a) {
  return {a.rows(), a.width(),
          [view = a.view()](std::size_t first, Panel block) { copy_cells(view, first, 0, block); }};
}

// A diagonal of `roots` times a reflection, so that the eigenvalues of its products are their squares.
Dense with_roots(const std::vector<double>& roots) {
  Random random(1);
  const Dense mirror = normal_matrix(roots.size(), 1, random);
  const double squares = plain_dot(mirror.column(0), mirror.column(0));
  Dense a(roots.size(), roots.size());
  for (std::size_t j = 0; j < a.width(); ++j) {
    for (std::size_t i = 0; i < a.rows(); ++i)
      a(i, j) = roots[i] * ((i == j ? 1 : 0) - 2 * mirror(i, 0) * mirror(j, 0) / squares);
  }
  return a;
}

std::vector<double> falling_roots(std::size_t count) {
  std::vector<double> roots(count);
  for (std::size_t i = 0; i < count; ++i) roots[i] = 1 + 10 / static_cast<double>(i + 1);
  return roots;
}

TEST(Gram, IsThePlainSumsWithAnyThreads) {
  Random random(0);
  for (const auto& [rows, width] : {std::pair(1, 1), std::pair(9001, 7), std::pair(150, 401)}) {
    const Dense a = normal_matrix(rows, width, random);
    const Dense sums = gram(blocks_of(a), Job(1));
    EXPECT_EQ(sums.values(), gram(blocks_of(a), Job(3)).values());
    const Dense upper = triangular_factor(blocks_of(a), Job(2));
    for (std::size_t j = 0; j < a.width(); j += 3) {
      for (std::size_t i = 0; i < a.width(); i += 2) {
        ASSERT_NEAR(sums(i, j), plain_dot(a.column(i), a.column(j)), 1e-9);
        ASSERT_NEAR(plain_dot(upper.column(i), upper.column(j)), sums(i, j), 1e-9);
      }
    }
  }
}

TEST(SymmetricProduct, ReadsOnlyTheLowerHalf) {
  on_every_target([] {
    Random random(0);
    for (const std::size_t size : {1, 3, 4, 13, 150}) {
      const Dense x = normal_matrix(size, 1, random);
      const Dense whole = gram(panel_of(normal_matrix(5, size, random)), Job(1));
      Dense lower = whole;
      for (std::size_t j = 0; j < size; ++j) std::ranges::fill(lower.column(j).first(j), kGap);
      std::vector<double> found(size);
      multiply_symmetric<double>(panel_of(lower), x.column(0), found, Job(2));
      for (std::size_t i = 0; i < size; ++i) ASSERT_NEAR(found[i], plain_dot(whole.column(i), x.column(0)), 1e-10);
    }
  });
}

TEST(Cholesky, SolvesAndRefusesWhatIsNotDefinite) {
  Dense matrix = gram(panel_of(with_roots(falling_roots(450))), Job(2));
  Dense right(450, std::vector(matrix.column(7).begin(), matrix.column(7).end()));
  DenseCholesky::of(matrix, Job(2)).value().solve(panel_of(right));
  for (std::size_t i = 0; i < right.rows(); ++i) ASSERT_NEAR(right(i, 0), i == 7 ? 1 : 0, 1e-12);
  matrix(449, 0) = 100;
  EXPECT_FALSE(DenseCholesky::of(matrix, Job(2)));
}

TEST(LeadingSpectrum, MissesNoCopyOfAnEigenvalue) {
  for (const std::size_t copies : {1, 4}) {
    std::vector<double> roots = falling_roots(300);
    std::fill_n(roots.begin() + 1, copies, roots[1]);
    const Dense products = gram(panel_of(with_roots(roots)), Job(1));
    const Spectrum found = leading_spectrum(products, 6, Job(2));
    for (std::size_t k = 0; k < 6; ++k) {
      EXPECT_NEAR(found.values[k], roots[k] * roots[k], 1e-10);
      for (std::size_t i = 0; i < 300; ++i)
        ASSERT_NEAR(plain_dot(products.column(i), found.vectors.column(k)), found.values[k] * found.vectors(i, k),
                    1e-9);
    }
  }
}

TEST(LeadingSpectrum, ByFloatsHasDoublePrecisionOrGivesNothing) {
  std::vector<double> roots = falling_roots(800);
  const auto by_floats = [&](int threads) {
    return leading_spectrum_by_floats(blocks_of(with_roots(roots)), 6, Job(threads));
  };
  const Spectrum found = by_floats(1).value();
  for (std::size_t k = 0; k < 6; ++k) EXPECT_NEAR(found.values[k], roots[k] * roots[k], 1e-10);
  EXPECT_EQ(found.vectors.values(), by_floats(3).value().vectors.values());
  roots[2] = roots[3] = roots[1];
  if (const auto repeated = by_floats(2)) {
    EXPECT_NEAR(repeated->values[3], roots[3] * roots[3], 1e-10);
  }
  roots[0] = 1e6;
  EXPECT_FALSE(by_floats(2));
}

}  // namespace
}  // namespace tamis
