#include "tamis/steps/clean/formula_leaks.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "tamis/base/words.h"
#include "tamis/infer/name_meaning.h"
#include "tamis/select/identities.h"
#include "tamis/stats/entropy.h"

namespace tamis {
namespace {

constexpr std::size_t kMostSums = 4;
constexpr std::size_t kMostFactors = 600;

bool is_near(double value, double wanted) { return std::abs(value - wanted) <= 0.02 * wanted; }

// Of weights that are all positive.
double total_of(std::span<const SumPart> parts) {
  double total = 0;
  for (const SumPart& part : parts) total += part.weight > 0 ? part.weight : kGap;
  return total;
}

// On the rows where the likeliest columns are known, as long as half are left.
std::vector<SumPart> find_sum_without_gaps(const Matrix& x, std::span<const double> target) {
  std::vector<std::uint32_t> rows(x.rows);
  std::iota(rows.begin(), rows.end(), 0);
  for (std::size_t j = 0; j < std::min<std::size_t>(x.width(), 20); ++j) {
    std::vector<std::uint32_t> known = rows;
    std::erase_if(known, [&](std::uint32_t row) { return std::isnan(x(row, j)); });
    if (2 * known.size() >= x.rows) rows = std::move(known);
  }
  return rows.size() == x.rows ? std::vector<SumPart>()
                               : find_sum(take_rows(x, rows).view(), take_rows(as_matrix(target), rows).values());
}

// A total in any unit, a mean, a weighted mean or the time between two dates. Other weights are a model that fits
// exactly.
bool is_bookkeeping(std::span<const SumPart> parts, bool has_dates) {
  const double size = std::abs(parts[0].weight);
  const bool are_equal =
      std::ranges::all_of(parts, [&](const SumPart& part) { return is_near(std::abs(part.weight), size); });
  return is_near(total_of(parts), 1) ||
         (are_equal && (has_dates || is_near(size, std::pow(10, std::round(std::log10(size))))));
}

// A subtotal may hide its own parts, so the search is made again without the largest part that it found.
void add_sums(Matrix x, std::span<const Slot* const> slots, std::span<const double> target,
              std::span<FormulaLeak> leaks) {
  const std::vector<double> nothing(x.rows);
  const auto is_date = [&](const SumPart& part) { return slots[part.column]->kind == Kind::date; };
  for (std::size_t round = 0; round < kMostSums; ++round) {
    std::vector<SumPart> parts = find_sum(x, target);
    if (parts.empty()) parts = find_sum_without_gaps(x, target);
    if (parts.empty()) return;
    // A column may fit a little of the rounding.
    std::erase_if(parts, [size = std::abs(parts[0].weight)](const SumPart& part) {
      return part.share < 1e-3 && !is_near(std::abs(part.weight), size);
    });
    if (parts.size() < 2) return;
    const bool has_dates = std::ranges::any_of(parts, is_date);
    const bool go = is_bookkeeping(parts, has_dates);
    for (const SumPart& part : parts) {
      if (leaks[part.column].goes || (go && is_date(part) && part.weight < 0))
        continue;  // The start is known before the end.
      std::vector<std::string> others;
      for (const SumPart& other : parts) {
        if (other.column != part.column) others.push_back(in_quotes(slots[other.column]->name));
      }
      leaks[part.column] = {fmt::format("its {} with {} gives the target",
                                        has_dates ? "difference"
                                        : go && std::abs(parts[0].weight) < 0.98 && is_near(total_of(parts), 1) ? "mean"
                                        : go ? "sum"
                                             : "weighted sum",
                                        listed(others, 4)),
                            go};
    }
    x.columns[parts[0].column] = nothing.data();
  }
}

// By its name or the other's, or else by its many values, since it was found by dividing.
std::size_t rate_of(const Product& product, const Matrix& x, std::span<const Slot* const> slots) {
  const auto signs = [&](std::size_t j) {
    const NameMeaning name(slots[j]->name);
    return std::tuple(name.is_rate, !name.is_quantity, codes_of(Reals(x.column(j), nullptr)).counts.size());
  };
  return signs(product.first) > signs(product.second) ? product.first : product.second;
}

void add_products(Matrix x, std::span<const Slot* const> slots, std::span<const double> target,
                  std::span<FormulaLeak> leaks) {
  x.columns.resize(std::min(x.width(), kMostFactors));
  for (const Product& product : find_products(x, target)) {
    // Where the target is itself a rate, the total is what gives it away.
    const std::size_t own = product.is_quotient ? product.first : rate_of(product, x, slots);
    const std::size_t other = product.first + product.second - own;
    if (leaks[own].goes || leaks[other].goes) continue;
    leaks[own] = {fmt::format("its {} {} {}gives the target", product.is_quotient ? "ratio to" : "product with",
                              in_quotes(slots[other]->name), product.is_exact ? "" : "nearly "),
                  product.is_exact};
  }
}

}  // namespace

std::vector<FormulaLeak> find_formula_leaks(const Matrix& x, std::span<const Slot* const> slots,
                                            std::span<const double> target) {
  std::vector<FormulaLeak> leaks(x.width());
  add_sums(x, slots, target, leaks);
  add_products(x, slots, target, leaks);
  return leaks;
}

}  // namespace tamis
