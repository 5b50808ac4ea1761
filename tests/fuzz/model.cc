#include "harness.h"
#include "tamis/explain/shap.h"
#include "tamis/models/import/foreign.h"

// A model that is read must explain a row, or refuse to.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tamis;
  fuzz::may_refuse([&] {
    const std::string_view text = fuzz::text_of(data, size);
    const Forest forest =
        (text.starts_with("tree") ? read_lightgbm(text) : read_xgboost(text, {.is_binary = text.starts_with("{L")}))
            .forest;
    if (forest.features * forest.outputs() > 10'000) return;
    const Dense row(1, forest.features);
    std::vector<double> values(forest.features * forest.outputs());
    predict(forest, row.view(), Job(1));
    shap_values(forest, row.view(), values, Job(1));
  });
  return 0;
}
