#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

namespace tamis {

// Slices of one buffer that follow each other, as a view of it. `cells_of` gives each part's slice.
template <class Parts, class CellsOf>
auto rejoin_cells(const Parts& parts, const CellsOf& cells_of) {
  const auto& first = std::invoke(cells_of, parts[0]);
  using Whole = std::optional<std::remove_cvref_t<decltype(first)>>;
  std::size_t size = 0;
  for (const auto& part : parts) {
    const auto& own = std::invoke(cells_of, part);
    if (own.owner() != first.owner() || own.data() != first.data() + size) return Whole();
    size += own.size();
  }
  return Whole(std::in_place, std::span(first.data(), size), first.owner());
}

}  // namespace tamis
