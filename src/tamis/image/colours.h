// What a picture's file says about its colours, and libvips does not. It is part of the module.
#pragma once

namespace tamis {

struct ColourFacts {
  int spare_bands = 0;            // Those at the end of a TIFF that are neither colour nor transparency.
  const char* profile = nullptr;  // The name of libvips's own profile for its colours, if that is not sRGB.
};

// Both throw if the colours would come out wrong.
ColourFacts tiff_colours(const char* path);
ColourFacts heif_colours(const char* path);

}  // namespace tamis
