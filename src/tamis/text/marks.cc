#include "tamis/text/marks.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/text/marks.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

std::optional<Buffer<std::uint32_t>> find_marks(std::string_view text, char first, char second, std::size_t count) {
  constexpr std::size_t kWord = 64;
  constexpr std::size_t kRun = 12;  // Offsets are written in runs, since a loop that ends at the last is mispredicted.
  const hn::CappedTag<std::uint8_t, kWord> d;
  const auto* bytes = static_cast<const std::uint8_t*>(static_cast<const void*>(text.data()));
  Buffer<std::uint32_t> marks(count + kWord + kRun);
  std::uint32_t* out = marks.writable();
  std::size_t found = 0;
  std::uint32_t at = 0;
  for (; at + kWord <= text.size() && found <= count; at += kWord) {
    std::uint64_t bits = 0;
    for (std::size_t lane = 0; lane < kWord; lane += hn::Lanes(d)) {
      const auto v = hn::LoadU(d, bytes + at + lane);
      const auto is_mark = hn::Or(hn::Eq(v, hn::Set(d, static_cast<std::uint8_t>(first))),
                                  hn::Eq(v, hn::Set(d, static_cast<std::uint8_t>(second))));
      bits |= hn::BitsFromMask(d, is_mark) << lane;
    }
    std::uint32_t* run = out + found;
    found += static_cast<std::size_t>(std::popcount(bits));
    for (; bits != 0; run += kRun) {
      for (std::size_t i = 0; i < kRun; ++i, bits &= bits - 1)
        run[i] = at + static_cast<std::uint32_t>(std::countr_zero(bits));
    }
  }
  for (; at < text.size() && found <= count; ++at) {
    if (text[at] == first || text[at] == second) out[found++] = at;
  }
  return found == count ? std::optional(marks.slice(0, count)) : std::nullopt;
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(find_marks);

std::optional<Buffer<std::uint32_t>> find_marks(std::string_view text, char first, char second, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(find_marks)(text, first, second, count);
}

}  // namespace tamis
#endif
