#include "tamis/stats/pearson.h"

#include <algorithm>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/linalg/dense.h"
#include "tamis/linalg/products.h"
#include "tamis/stats/column_moments.h"
#include "tamis/stats/sorting.h"
#include "tamis/stats/standard.h"

namespace tamis {
namespace {

bool are_one_view(const Matrix& a, const Matrix& b) { return a.columns == b.columns && a.stride == b.stride; }

struct Side {
  Side(const Matrix& matrix, const Job& job) : x(&matrix), moments(column_moments(matrix, job)) {
    for (std::size_t j = 0; j < moments.size(); ++j) {
      if (moments[j].count() > 0 && (std::isinf(moments[j].min()) || std::isinf(moments[j].max())))
        fail("column {} has an infinite value", j + 1);
    }
    has_gaps = std::ranges::any_of(moments, [&](const Moments& own) { return own.count() < x->rows; });
  }

  // Whether sums over the column's known rows are taken directly. Otherwise they are the whole less the gaps'.
  bool is_sparse(std::size_t j) const { return 2 * moments[j].count() < x->rows; }

  const Matrix* x;
  std::vector<Moments> moments;
  bool has_gaps = false;
};

// Z-scores of some rows, with 0 for a gap.
struct Block {
  Block(const Side& side, std::size_t first, std::size_t count, const Job& job)
      : raw(side.x->slice(first, count)), cells(count * raw.width()), z{cells.writable(), count, raw.width()} {
    if (raw.stride != 1) copy_cells(*side.x, first, 0, z);
    job.sized_for(count == side.x->rows ? cells.size() : 0).for_each(z.width, [&](std::size_t j) {
      to_z_scores(raw.stride == 1 ? raw.column(j) : z.column(j), side.moments[j], z.column(j));
    });
  }

  Matrix raw;
  Reals cells;
  Panel z;
};

// For each column of `by`, adds up the z, z² and presence of every column of `of`, over the rows that are its gaps or,
// if it is sparse, that are not.
void add_partial_sums(const Block& of, const Block& by, const Side& side, Dense& sums) {
  constexpr std::size_t kRows = 96;
  const std::size_t width = of.z.width;
  Reals lines(kRows * 3 * width);
  const std::vector<double> ones(kRows, 1);
  std::array<const double*, kRows + 1> chosen{};
  for (std::size_t first = 0; first < of.z.rows; first += kRows) {
    const std::size_t count = std::min(kRows, of.z.rows - first);
    for (std::size_t row = 0; row < count; ++row) {
      double* line = lines.writable() + row * 3 * width;
      for (std::size_t j = 0; j < width; ++j) {
        line[j] = of.z.column(j)[first + row];
        line[2 * width + j] = of.raw(first + row, j);
      }
      for (std::size_t j = 0; j < width; ++j) line[width + j] = line[j] * line[j];
      for (std::size_t j = 2 * width; j < 3 * width; ++j) line[j] = std::isnan(line[j]) ? 0 : 1;
    }
    for (std::size_t j = 0; j < by.z.width; ++j) {
      const bool is_sparse = side.is_sparse(j);
      std::size_t found = 0;
      for (std::size_t row = 0; row < count; ++row) {
        chosen[found] = lines.data() + row * 3 * width;
        found += std::isnan(by.raw(first + row, j)) != is_sparse ? 1 : 0;
      }
      add_combination(std::span(chosen).first(found), ones, sums.column(j));
    }
  }
}

struct Sums {
  Dense products;
  Dense of_a;  // By the columns of b, if it has gaps.
  Dense of_b;

  void add(const Sums& other) {
    for (const auto part : {&Sums::products, &Sums::of_a, &Sums::of_b}) {
      std::vector<double>& own = (this->*part).values();
      if (own.empty())
        this->*part = other.*part;
      else
        std::ranges::transform(own, (other.*part).values(), own.begin(), std::plus());
    }
  }
};

Sums sums_of(const Side& a, const Side& b, bool is_same, std::size_t first, std::size_t count, const Job& job) {
  const Block left(a, first, count, job);
  const Block right = is_same ? left : Block(b, first, count, job);
  Sums sums{is_same ? gram(left.z, job) : cross_products(left.z.view(), right.z.view(), job),
            Dense(b.has_gaps ? 3 * a.x->width() : 0, b.x->width()),
            Dense(a.has_gaps && !is_same ? 3 * b.x->width() : 0, a.x->width())};
  if (b.has_gaps) add_partial_sums(left, right, b, sums.of_a);
  if (a.has_gaps && !is_same) add_partial_sums(right, left, a, sums.of_b);
  return sums;
}

// Column i of one side over the rows where column j of the other is known.
struct Part {
  Part(const Side& own, std::size_t i, const Side& other, std::size_t j, const Dense& sums) {
    rows = static_cast<double>(own.moments[i].count());
    squares = own.moments[i].deviation() > 0 ? rows : 0;
    size = squares;
    if (!other.has_gaps) return;
    const double keeps = other.is_sparse(j) ? 0 : 1;
    const auto part = [&](double whole, std::size_t which) {
      return keeps * whole + (1 - 2 * keeps) * sums(which * own.x->width() + i, j);
    };
    sum = part(0, 0);
    squares = part(squares, 1);
    rows = part(rows, 2);
    size = keeps > 0 ? size : squares;
  }

  double spread() const { return squares - sum * sum / rows; }
  // Differences of sums lose digits if the rows that are left vary little.
  bool is_sound() const { return spread() > 1e-3 * size; }

  double rows, sum = 0, squares, size;
};

// `keeps(row)` chooses rows, and the others get gaps.
template <class Keeps>
void write_ranks(const Sorted& sorted, std::span<double> out, const Keeps& keeps) {
  std::ranges::fill(out, kGap);
  double below = 0;
  for (std::size_t first = 0, last = 0; first < sorted.rows.size(); first = last) {
    double equal = 0;
    for (; last < sorted.rows.size() && sorted.values[last] == sorted.values[first]; ++last)
      equal += keeps(sorted.rows[last]) ? 1 : 0;
    for (std::size_t i = first; i < last; ++i)
      out[sorted.rows[i]] = keeps(sorted.rows[i]) ? below + (equal + 1) / 2 : kGap;
    below += equal;
  }
}

}  // namespace

Correlations pearson(const Matrix& a, const Matrix& b, const Job& job) {
  if (a.rows != b.rows) fail("the columns have {} and {} rows", a.rows, b.rows);
  const bool is_same = are_one_view(a, b);
  const Side left(a, job);
  const Side right = is_same ? left : Side(b, job);
  // Each block has sums of its own, so it must be large beside them.
  const std::size_t block = std::max(Tiling(a.rows, a.width()).rows, 8 * std::min(a.width(), b.width()));
  Sums sums;
  std::size_t next = 0;
  job.sized_for(a.rows > block ? a.rows * a.width() / 8 : 0).stream([&]() -> Job::Task {
    if (next >= a.rows) return {};
    return [&, first = std::exchange(next, next + block)] {
      return [&, part = std::make_shared<Sums>(
                     sums_of(left, right, is_same, first, std::min(block, a.rows - first), job))] { sums.add(*part); };
    };
  });
  Correlations result{Dense(a.width(), b.width()), Dense(a.width(), b.width())};
  job.sized_for(result.values.values().size()).for_each(b.width(), [&](std::size_t j) {
    for (std::size_t i = is_same ? j : 0; i < a.width(); ++i) {
      const Part x(left, i, right, j, sums.of_a);
      const Part y(right, j, left, i, is_same ? sums.of_a : sums.of_b);
      double r = kGap;
      if (x.rows > 1 && x.is_sound() && y.is_sound()) {
        r = is_same && i == j
                ? 1
                : std::clamp((sums.products(i, j) - x.sum * y.sum / x.rows) / std::sqrt(x.spread() * y.spread()), -1.0,
                             1.0);
      } else if (x.rows > 1 && x.size > 0 && y.size > 0) {
        Correlation exact;
        exact.update(column_of(a, i), column_of(b, j));
        r = exact.value();
      }
      result.values(i, j) = r;
      result.rows(i, j) = x.rows;
      if (is_same) std::tie(result.values(j, i), result.rows(j, i)) = std::pair(r, x.rows);
    }
  });
  return result;
}

Correlations spearman(const Matrix& a, const Matrix& b, const Job& job) {
  if (a.rows != b.rows) fail("the columns have {} and {} rows", a.rows, b.rows);
  const bool is_same = are_one_view(a, b);
  const std::size_t second = is_same ? 0 : a.width();
  std::vector<Sorted> sorted(second + b.width());
  Dense ranks(a.rows, sorted.size());
  job.for_each(sorted.size(), [&](std::size_t j) {
    sorted[j] = sort_values(j < a.width() ? column_of(a, j) : column_of(b, j - second));
    write_ranks(sorted[j], ranks.column(j), [](std::size_t) { return true; });
  });
  Matrix left = ranks.view();
  Matrix right = left;
  left.columns.resize(a.width());
  right.columns.erase(right.columns.begin(), right.columns.begin() + static_cast<std::ptrdiff_t>(second));
  Correlations result = pearson(left, right, job);
  job.for_each(b.width(), [&](std::size_t j) {
    Dense pair(a.rows, 2);
    for (std::size_t i = is_same ? j + 1 : 0; i < a.width(); ++i) {
      if (result.rows(i, j) == static_cast<double>(std::max(sorted[i].rows.size(), sorted[second + j].rows.size())))
        continue;
      write_ranks(sorted[i], pair.column(0), [&](std::size_t row) { return !std::isnan(b(row, j)); });
      write_ranks(sorted[second + j], pair.column(1), [&](std::size_t row) { return !std::isnan(a(row, i)); });
      Correlation exact;
      exact.update(pair.column(0), pair.column(1));
      result.values(i, j) = exact.value();
      if (is_same) result.values(j, i) = exact.value();
      job.check();
    }
  });
  return result;
}

}  // namespace tamis
