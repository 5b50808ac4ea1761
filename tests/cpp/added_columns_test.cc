// Features with several inputs, which stand beside them.
#include "tamis/steps/core/added_columns.h"
#include "step_helpers.h"

namespace tamis {
namespace {

using testing::ElementsAre;

// The product of two numbers, or else whether the first is the lesser, as a word.
AddedColumn load_pair(const Options& /*options*/, JsonReader& entry) {
  if (!entry.flag("word"))
    return {entry.texts("of"), [](std::span<const Expr> x) { return expr::multiply(x[0], x[1]); }};
  return {entry.texts("of"), [](std::span<const Expr> x) {
            return expr::choice(std::array{std::pair(expr::less(x[0], x[1]), expr::text("less"))}, expr::text("more"));
          }};
}

class AddedColumnsTest : public testing::Test {
 protected:
  AddedColumnsTest() {
    const Json entries = parse_json(R"([{"name": "square", "of": ["plain", "copy"], "word": false},
                                        {"name": "size", "of": ["square", "constant"], "word": true},
                                        {"name": "unused", "of": ["tiny", "empty"], "word": false}])");
    chain_.append({{"pair"}, make_added_columns({}, entries, load_pair)});
  }

  Sample sample_;
  Chain chain_{sample_.layout};
};

TEST_F(AddedColumnsTest, AreFeaturesOfTheirOwnWithAllTheirSources) {
  ASSERT_EQ(chain_.output().size(), sample_.layout.size() + 3);
  const Slot& size = chain_.output()[sample_.layout.size() + 1];
  EXPECT_EQ(size.kind, Kind::category);
  EXPECT_EQ(size.feature, "size");
  EXPECT_THAT(size.all_sources(), ElementsAre("constant", "copy", "plain"));
}

TEST_F(AddedColumnsTest, AreEncodedAndPrunedBackToWhatTheyNeed) {
  fit_onto(chain_, {"encode", {{"columns", "size"}, {"drop", "binary"}}}, sample_);
  fit_onto(chain_, {"drop", {{"pattern", "*"}, {"except", "size"}}}, sample_);
  chain_.prune();
  EXPECT_THAT(names_of(chain_.input()), ElementsAre("plain", "copy", "constant"));
  EXPECT_THAT(names_of(chain_.output()), ElementsAre("size_more"));
  EXPECT_EQ(saved(*chain_.steps()[0].step)["columns"].size(), 2U);
  Batch rows = sample_.new_rows();
  keep_columns(rows, sample_.layout, chain_.input());
  chain_.apply(rows);
  const auto& plain = std::get<Reals>(sample_.rows.columns[0]);
  for (std::size_t row = 0; row < kRows; ++row)
    ASSERT_EQ(std::get<Reals>(rows.columns[0])[row], plain[row] * plain[row] < 0.1 ? 0 : 1);
}

}  // namespace
}  // namespace tamis
