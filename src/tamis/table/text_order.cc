#include "tamis/table/text_order.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace tamis {
namespace {

// Eight bytes from `start` on, which sort as the text does. Zeros stand for those past its end.
std::uint64_t key_of(std::string_view text, std::size_t start) {
  std::uint64_t key = 0;
  for (std::size_t i = start; i < start + 8; ++i)
    key = key << 8U | (i < text.size() ? static_cast<unsigned char>(text[i]) : 0U);
  return key;
}

// The length of the start that all share, blank texts aside.
std::size_t shared_start(std::span<const std::string_view> texts) {
  std::string_view shared;
  bool is_first = true;
  for (const std::string_view text : texts) {
    if (text.empty()) continue;
    if (std::exchange(is_first, false)) shared = text;
    shared = {shared.begin(), std::ranges::mismatch(shared, text).in1};
  }
  return shared.size();
}

}  // namespace

// Most texts differ within eight bytes of what they share. Those bytes are sorted as numbers, and only ties as text.
std::vector<std::uint32_t> text_order(std::span<const std::string_view> texts) {
  std::vector<std::uint32_t> order(texts.size());
  std::iota(order.begin(), order.end(), 0U);
  if (std::ranges::is_sorted(texts)) return order;
  const std::size_t start = shared_start(texts);
  std::vector<hwy::K64V64> keys(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) keys[i] = {.value = i, .key = key_of(texts[i], start)};
  hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
  for (std::size_t first = 0, end = 0; first < keys.size(); first = end) {
    for (; end < keys.size() && keys[end].key == keys[first].key; ++end)
      order[end] = static_cast<std::uint32_t>(keys[end].value);
    std::ranges::sort(std::span(order).subspan(first, end - first), {},
                      [&](std::uint32_t i) { return std::pair(texts[i], i); });
  }
  return order;
}

}  // namespace tamis
