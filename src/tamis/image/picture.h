// Converts one picture. This is the interface of a module that is loaded on demand, since libvips is slow to load.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tamis {

struct Size {
  int width = 0;
  int height = 0;
};

struct Box {
  int left = 0;
  int top = 0;
  Size size;
};

enum class PictureFormat : std::uint8_t { jpeg, png, webp };
inline constexpr std::array<std::string_view, 3> kPictureFormats = {"jpeg", "png", "webp"};

// Sizes and places are those of the upright picture.
struct PictureOptions {
  std::optional<Box> box;    // Cut out before anything else.
  std::optional<Size> fit;   // Shrink to lie within this.
  bool pad = false;          // And fill the rest.
  std::optional<Size> crop;  // Scale to cover this, and cut off the rest.
  bool by_attention = false;
  bool grey = false;
  std::optional<std::array<int, 3>> background;  // Without one, padding is white, and only JPEG loses its transparency.
  int quality = 90;
  std::size_t most_bytes = 0;  // 0 for no limit.
  std::size_t most_pixels = 120'000'000;
};

// Plain data, which is also kept between runs.
struct PictureFacts {
  Size before;
  Size after;
  std::size_t bytes = 0;
  // Of the red, green and blue from 0 to 255, over any transparency laid on the background.
  std::array<std::uint64_t, 3> sums{};
  std::array<std::uint64_t, 3> squares{};
};

struct Picture {
  PictureFacts facts;
  std::string bytes;
  std::string error;  // Empty if it was converted.
};

// Any number of threads may call it. Each picture takes one core.
using ConvertPicture = void(const char* path, const PictureOptions& options, PictureFormat format, Picture& picture);

// Loads the module, and fails if it cannot.
ConvertPicture* load_picture_converter();

}  // namespace tamis
