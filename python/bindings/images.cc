#include <nanobind/stl/filesystem.h>

#include <nlohmann/json.hpp>

#include "bindings.h"
#include "tamis/image/conversion.h"

namespace tamis::python {
namespace {

std::string convert_images(const std::filesystem::path& input, const std::filesystem::path& output,
                           const nb::dict& given, int threads) {
  PictureWords words;
  take_word(given, "box", words.box), take_word(given, "fit", words.fit), take_word(given, "crop", words.crop),
      take_word(given, "focus", words.focus);
  take_word(given, "background", words.background), take_word(given, "format", words.format),
      take_word(given, "max_bytes", words.most_bytes);
  take_word(given, "max_pixels", words.most_pixels), take_word(given, "pad", words.options.pad),
      take_word(given, "grey", words.options.grey);
  take_word(given, "quality", words.options.quality);
  Outputs outputs;
  Conversion found;
  run(threads, kMuchWork, [&](const Job& job) { found = convert_folder(input, output, words, outputs, job); });
  found.check();
  return found.json().dump();
}

}  // namespace

void bind_images(nb::module_& module) { module.def("convert_images", convert_images); }

}  // namespace tamis::python
