// TAMIS_TARGET=AVX2, or another of Highway's names, runs every test with those instructions.
#include <cstdlib>

#include "helpers.h"

int main(int count, char** words) {
  testing::InitGoogleMock(&count, words);
  if (const char* wanted = std::getenv("TAMIS_TARGET")) {
    const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
    const auto found =
        std::ranges::find(targets, std::string_view(wanted),
                          [](std::int64_t target) -> std::string_view { return hwy::TargetName(target); });
    if (found == targets.end()) {
      fmt::print("This build or this machine has no target {}\n", wanted);
      return 1;
    }
    // A better target has a lower bit. The others stay, for Highway's own library to fall back on.
    hwy::DisableTargets(*found - 1);
  }
  return RUN_ALL_TESTS();
}
