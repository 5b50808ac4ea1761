#include "tamis/image/colours.h"

#include <libheif/heif.h>
#include <tiffio.h>

#include <cstdint>
#include <memory>
#include <stdexcept>

namespace tamis {

ColourFacts tiff_colours(const char* path) {
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> file(TIFFOpen(path, "r"), TIFFClose);
  if (!file) return {};
  std::uint16_t colours = 0;
  std::uint16_t compression = 0;
  // libvips takes such samples for red, green and blue, unless a JPEG codec converts them.
  if (TIFFGetField(file.get(), TIFFTAG_PHOTOMETRIC, &colours) != 0 && colours == PHOTOMETRIC_YCBCR &&
      TIFFGetFieldDefaulted(file.get(), TIFFTAG_COMPRESSION, &compression) != 0 && compression != COMPRESSION_JPEG &&
      compression != COMPRESSION_OJPEG)
    throw std::runtime_error("it is a TIFF in YCbCr, whose colours would come out wrong. Save it as RGB");
  std::uint16_t count = 0;
  const std::uint16_t* meanings = nullptr;
  const bool has_extras = TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &meanings) != 0 && count > 0;
  return {.spare_bands = !has_extras ? 0 : meanings[0] == EXTRASAMPLE_UNSPECIFIED ? count : count - 1};
}

// Without an ICC profile, the file names its colours by the codes of ITU-T H.273.
ColourFacts heif_colours(const char* path) {
  const std::unique_ptr<heif_context, decltype(&heif_context_free)> file(heif_context_alloc(), heif_context_free);
  heif_image_handle* primary = nullptr;
  if (heif_context_read_from_file(file.get(), path, nullptr).code != heif_error_Ok ||
      heif_context_get_primary_image_handle(file.get(), &primary).code != heif_error_Ok)
    return {};
  const std::unique_ptr<heif_image_handle, decltype(&heif_image_handle_release)> image(primary,
                                                                                       heif_image_handle_release);
  heif_color_profile_nclx* found = nullptr;
  if (heif_image_handle_get_raw_color_profile_size(primary) > 0 ||
      heif_image_handle_get_nclx_color_profile(primary, &found).code != heif_error_Ok)
    return {};
  const std::unique_ptr<heif_color_profile_nclx, decltype(&heif_nclx_color_profile_free)> codes(
      found, heif_nclx_color_profile_free);
  if (codes->color_primaries == heif_color_primaries_ITU_R_BT_2020_2_and_2100_0 ||
      codes->transfer_characteristics == heif_transfer_characteristic_ITU_R_BT_2100_0_PQ ||
      codes->transfer_characteristics == heif_transfer_characteristic_ITU_R_BT_2100_0_HLG)
    throw std::runtime_error("it is in HDR or BT.2020, whose colours would come out wrong. Export it as sRGB");
  return {.profile = codes->color_primaries == heif_color_primaries_SMPTE_EG_432_1 ? "p3" : nullptr};
}

}  // namespace tamis
