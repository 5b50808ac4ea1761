#include "harness.h"
#include "tamis/recipe/plan_file.h"

// A plan that is read must be written as one that reads back the same.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tamis;
  std::string text;
  fuzz::may_refuse([&] { text = plan_text(parse_plan(fuzz::text_of(data, size))); });
  fuzz::require(text.empty() || plan_text(parse_plan(text)) == text);
  return 0;
}
