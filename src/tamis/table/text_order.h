#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace tamis {

// The positions of the texts, in the order of their code points. Equal texts keep their order.
std::vector<std::uint32_t> text_order(std::span<const std::string_view> texts);

}  // namespace tamis
