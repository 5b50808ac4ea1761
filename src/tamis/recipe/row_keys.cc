#include "tamis/recipe/row_keys.h"

#include <algorithm>

#include "tamis/base/random.h"

namespace tamis {
namespace {

// The chance that two different rows have the same cell, from evenly spaced rows.
double chance_of_equal_cells(const Column& column) {
  const std::size_t count = std::min<std::size_t>(size(column), 4096);
  std::vector<std::uint32_t> rows(count);
  for (std::size_t i = 0; i < count; ++i) rows[i] = static_cast<std::uint32_t>(i * size(column) / count);
  std::vector<std::uint64_t> hashes(count);
  hash_cells(take(column, rows), hashes);
  std::ranges::sort(hashes);
  double pairs = 0;
  for (std::size_t i = 1, run = 0; i < count; ++i) {
    run = hashes[i] == hashes[i - 1] ? run + 1 : 0;
    pairs += static_cast<double>(run);
  }
  return count < 2 ? 0 : 2 * pairs / static_cast<double>(count * (count - 1));
}

}  // namespace

Buffer<std::uint64_t> keys_by_position(std::size_t rows) {
  return Buffer<std::uint64_t>::generate(rows, [](std::size_t row) { return mix(0, row); });
}

Buffer<std::uint64_t> row_keys(const Batch& rows, const Layout& layout, const Job& job) {
  constexpr double kRare = 0.5;
  constexpr std::size_t kBlock = 8192;
  std::vector<const Column*> features;
  auto chance_twins = static_cast<double>(rows.rows);
  for (std::size_t j = 0; j < layout.size(); ++j) {
    if (layout[j].kind == Kind::identifier || layout[j].kind == Kind::other || layout[j].role == Role::passed) continue;
    features.push_back(&rows.columns[j]);
    if (chance_twins > kRare) chance_twins *= chance_of_equal_cells(rows.columns[j]);
  }
  if (chance_twins > kRare) return keys_by_position(rows.rows);
  Buffer<std::uint64_t> keys(rows.rows);
  job.for_each((rows.rows + kBlock - 1) / kBlock, [&](std::size_t block) {
    const std::span hashes(keys.writable() + block * kBlock, std::min(kBlock, rows.rows - block * kBlock));
    std::ranges::fill(hashes, 0);
    for (const Column* column : features) hash_cells(slice(*column, block * kBlock, hashes.size()), hashes);
  });
  return keys;
}

}  // namespace tamis
