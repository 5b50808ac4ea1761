// The one file that uses libvips.
#include <fmt/format.h>

#include <gmodule.h>
#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <vips/vips8>

#include "tamis/image/colours.h"
#include "tamis/image/picture.h"

namespace tamis {
namespace {

using vips::VImage;

constexpr int kLeastQuality = 10;
constexpr int kLongestWebp = 16'383;

bool start_vips() {
  if (VIPS_INIT("tamis") != 0) throw std::runtime_error("libvips could not start");
  // In a wheel, the reader of HEIF lies beside the libraries.
  if (vips_type_find("VipsOperation", "heifload") == 0) g_module_open("libtamis-heif.so", G_MODULE_BIND_LOCAL);
  vips_concurrency_set(1);
  vips_cache_set_max(0);
  // Only the decoders of ordinary pictures may see a file.
  vips_operation_block_set("VipsForeignLoad", TRUE);
  for (const char* format : {"Jpeg", "Png", "Webp", "Tiff", "Nsgif", "Heif"})
    vips_operation_block_set(fmt::format("VipsForeignLoad{}", format).c_str(), FALSE);
  g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char*, void*) {}, nullptr);
  return true;
}

struct Input {
  vips::VSource source;
  std::string loader;
  ColourFacts colours;

  VImage load(vips::VOption* options) const {
    VImage image;
    VImage::call(loader.c_str(), options->set("source", source)
                                     ->set("access", VIPS_ACCESS_SEQUENTIAL)
                                     ->set("fail_on", VIPS_FAIL_ON_ERROR)
                                     ->set("out", &image));
    if (colours.spare_bands > 0 && colours.spare_bands < image.bands())
      image = image.extract_band(0, VImage::option()->set("n", image.bands() - colours.spare_bands));
    return image;
  }
};

// As a source, since libvips would read options into a name with brackets.
Input open_input(const char* path) {
  const vips::VSource source = vips::VSource::new_from_file(path);
  const char* loader = vips_foreign_find_load_source(source.get_source());
  if (loader == nullptr) throw std::runtime_error("it is not a JPEG, PNG, WebP, TIFF, GIF or HEIF picture");
  const auto is = [&](std::string_view format) {
    return std::string_view(loader).find(format) != std::string_view::npos;
  };
  return {source, loader, is("Tiff") ? tiff_colours(path) : is("Heif") ? heif_colours(path) : ColourFacts()};
}

// The factor that takes a picture, or its box, to the size that is wanted.
double scale_of(Size size, const PictureOptions& options) {
  const Size wanted = options.crop.value_or(options.fit.value_or(size));
  const auto [less, more] = std::minmax({1.0 * wanted.width / size.width, 1.0 * wanted.height / size.height});
  return options.crop ? more : std::min(1.0, less);
}

// A JPEG can be decoded at a half, a quarter or an eighth of its size, for much less work. Some of the shrinking is
// left to a better filter.
VImage decode(const Input& input, const VImage& header, double scale) {
  int shrink = 1;
  while (shrink < 8 && 2 * shrink * scale <= 0.75) shrink *= 2;
  return shrink > 1 && input.loader.find("Jpeg") != std::string::npos
             ? input.load(VImage::option()->set("shrink", shrink))
             : header;
}

VImage in_srgb(VImage image, const ColourFacts& colours) {
  if (colours.profile != nullptr && image.bands() >= 3)
    return image.icc_transform("srgb", VImage::option()->set("input_profile", colours.profile));
  const bool is_cmyk = image.interpretation() == VIPS_INTERPRETATION_CMYK;
  if (image.get_typeof(VIPS_META_ICC_NAME) != 0 || is_cmyk) {
    std::size_t length = 0;
    const void* profile = is_cmyk ? nullptr : image.get_blob(VIPS_META_ICC_NAME, &length);
    if (is_cmyk || vips_icc_is_compatible_profile(image.get_image(), profile, length) != 0)
      image = image.icc_transform(
          "srgb", VImage::option()->set("embedded", true)->set("input_profile", is_cmyk ? "cmyk" : "srgb"));
  }
  return image.colourspace(VIPS_INTERPRETATION_sRGB).cast(VIPS_FORMAT_UCHAR);
}

VImage resized(const VImage& image, Size size) {
  if (size.width == image.width() && size.height == image.height()) return image;
  const auto resize = [&](const VImage& from) {
    return from.resize(1.0 * size.width / from.width(),
                       VImage::option()->set("vscale", 1.0 * size.height / from.height()));
  };
  // The colour of a transparent pixel must not bleed into its neighbours.
  return image.has_alpha() ? resize(image.premultiply()).unpremultiply().rint().cast(image.format()) : resize(image);
}

// Upright, in sRGB and of the wanted size.
VImage shaped(const Input& input, const PictureOptions& options, Size& upright) {
  VImage image = input.load(VImage::option());
  const bool is_turned = vips_image_get_orientation_swap(image.get_image()) != 0;
  upright = is_turned ? Size{image.height(), image.width()} : Size{image.width(), image.height()};
  if (static_cast<std::size_t>(upright.width) * static_cast<std::size_t>(upright.height) > options.most_pixels)
    throw std::runtime_error(fmt::format("it has {}x{} pixels, and the limit is {}. Give --max-pixels to raise it",
                                         upright.width, upright.height, options.most_pixels));
  // Lab may come packed, which no filter can average. Its white is D50, as that of ICC profiles is.
  if (image.coding() == VIPS_CODING_LABQ || image.interpretation() == VIPS_INTERPRETATION_LABS) {
    image =
        image.colourspace(VIPS_INTERPRETATION_LAB).icc_export(VImage::option()->set("output_profile", "srgb")).copy();
    image.remove(VIPS_META_ICC_NAME);
  }
  if (image.format() != VIPS_FORMAT_UCHAR && image.format() != VIPS_FORMAT_USHORT)
    throw std::runtime_error("its pixels are not of 8 or 16 unsigned bits, so their range is not known");
  const Box box = options.box.value_or(Box{.size = upright});
  if (box.left + box.size.width > upright.width || box.top + box.size.height > upright.height)
    throw std::runtime_error(
        fmt::format("the box does not lie within its {}x{} pixels", upright.width, upright.height));
  const double scale = scale_of(box.size, options);
  const auto scaled = [&](int length) { return static_cast<int>(std::clamp(std::round(length * scale), 1.0, 1e7)); };
  const Size size{scaled(box.size.width), scaled(box.size.height)};
  if (options.crop &&
      static_cast<std::size_t>(size.width) * static_cast<std::size_t>(size.height) > options.most_pixels)
    throw std::runtime_error("it is too narrow to be enlarged for that crop");
  // Turning needs all the pixels at once, so it is done when they are fewest.
  if (options.box) {
    if (vips_image_get_orientation(image.get_image()) > 1) image = image.copy_memory().autorot();
    image = resized(image.crop(box.left, box.top, box.size.width, box.size.height), size).copy_memory();
  } else {
    image =
        resized(decode(input, image, scale), is_turned ? Size{size.height, size.width} : size).copy_memory().autorot();
  }
  image = in_srgb(image, input.colours);
  if (!options.crop) return image;
  return image.smartcrop(options.crop->width, options.crop->height,
                         VImage::option()->set("interesting", options.by_attention ? VIPS_INTERESTING_ATTENTION
                                                                                   : VIPS_INTERESTING_CENTRE));
}

void add_sums(const VImage& image, PictureFacts& facts) {
  const auto bands = static_cast<std::size_t>(image.bands());
  const VImage held = image.copy_memory();
  const auto* pixel = static_cast<const std::uint8_t*>(held.data());
  std::array<std::array<std::uint64_t, 256>, 3> counts{};
  for (std::size_t left = VIPS_IMAGE_N_PELS(held.get_image()); left > 0; --left, pixel += bands) {
    for (std::size_t band = 0; band < 3; ++band) ++counts[band][pixel[bands < 3 ? 0 : band]];
  }
  for (std::size_t band = 0; band < 3; ++band) {
    for (std::uint64_t value = 0; value < 256; ++value) {
      facts.sums[band] += counts[band][value] * value;
      facts.squares[band] += counts[band][value] * value * value;
    }
  }
}

// No metadata is kept.
std::string encoded(const VImage& image, PictureFormat format, int quality) {
  vips::VOption* options = VImage::option()->set("keep", VIPS_FOREIGN_KEEP_NONE);
  if (format != PictureFormat::png) options->set("Q", quality);
  void* bytes = nullptr;
  std::size_t size = 0;
  image.write_to_buffer(fmt::format(".{}", kPictureFormats[static_cast<std::size_t>(format)]).c_str(), &bytes, &size,
                        options);
  const std::unique_ptr<void, decltype(&g_free)> owner(bytes, g_free);
  return {static_cast<const char*>(bytes), size};
}

// The best quality that is small enough, by bisection.
std::string encoded_within(const VImage& image, PictureFormat format, const PictureOptions& options) {
  std::string best = encoded(image, format, options.quality);
  if (options.most_bytes == 0 || best.size() <= options.most_bytes) return best;
  if (format == PictureFormat::png)
    throw std::runtime_error(
        fmt::format("as a PNG it takes {} bytes. Give a smaller size, or --format jpeg or webp", best.size()));
  best.clear();
  for (int low = kLeastQuality, high = options.quality - 1; low <= high;) {
    const int middle = (low + high) / 2;
    std::string tried = encoded(image, format, middle);
    std::tie(low, high) = tried.size() <= options.most_bytes ? std::pair(middle + 1, high) : std::pair(low, middle - 1);
    if (tried.size() <= options.most_bytes) best = std::move(tried);
  }
  if (best.empty())
    throw std::runtime_error(fmt::format("it takes over {} bytes even at quality {}. Give a smaller size",
                                         options.most_bytes, kLeastQuality));
  return best;
}

void convert(const char* path, const PictureOptions& options, PictureFormat format, Picture& picture) {
  [[maybe_unused]] static const bool started = start_vips();
  VImage image = shaped(open_input(path), options, picture.facts.before);
  const std::array<int, 3> rgb = options.background.value_or(std::array{255, 255, 255});
  const auto flat = [&](const VImage& from) {
    return from.has_alpha()
               ? from.flatten(VImage::option()->set("background", std::vector<double>(rgb.begin(), rgb.end())))
               : from;
  };
  const auto toned = [&](const VImage& from) {
    return options.grey ? from.colourspace(VIPS_INTERPRETATION_B_W) : from;
  };
  if (options.background || format == PictureFormat::jpeg) image = flat(image);
  if (options.pad) {
    std::vector<double> fill(rgb.begin(), rgb.end());
    fill.resize(static_cast<std::size_t>(image.bands()));
    image = image.gravity(VIPS_COMPASS_DIRECTION_CENTRE, options.fit->width, options.fit->height,
                          VImage::option()->set("extend", VIPS_EXTEND_BACKGROUND)->set("background", fill));
  }
  if (format == PictureFormat::webp && std::max(image.width(), image.height()) > kLongestWebp)
    throw std::runtime_error(
        fmt::format("a WebP's sides have at most {} pixels. Give --fit or another format", kLongestWebp));
  image = image.copy_memory();
  add_sums(toned(flat(image)), picture.facts);
  picture.bytes = encoded_within(toned(image).copy_memory(), format, options);
  picture.facts.after = {image.width(), image.height()};
  picture.facts.bytes = picture.bytes.size();
}

}  // namespace
}  // namespace tamis

extern "C" [[gnu::visibility("default")]] void tamis_convert_picture(const char* path,
                                                                     const tamis::PictureOptions& options,
                                                                     tamis::PictureFormat format,
                                                                     tamis::Picture& picture) {
  try {
    tamis::convert(path, options, format, picture);
  } catch (const vips::VError&) {
    // libvips has one message for all threads, so its words may be about another file.
    picture.error = "it is damaged or cut short, or is in a form that cannot be converted";
  } catch (const std::exception& error) {
    picture.error = error.what();
  }
  vips_error_clear();
}
