#include "tamis/image/picture.h"

#include <dlfcn.h>

#include "tamis/base/error.h"

namespace tamis {

// The program's run path leads to the module.
ConvertPicture* load_picture_converter() {
  void* module = dlopen("libtamis_vips.so", RTLD_LAZY | RTLD_LOCAL);
  void* function = module == nullptr ? nullptr : dlsym(module, "tamis_convert_picture");
  if (function == nullptr)
    fail("pictures need libvips, or beside a wheel: pip install 'tamis[pictures]'. {}",
         dlerror());  // NOLINT(concurrency-mt-unsafe)
  return reinterpret_cast<ConvertPicture*>(function);
}

}  // namespace tamis
