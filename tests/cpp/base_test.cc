#include <atomic>

#include "helpers.h"
#include "tamis/base/job.h"
#include "tamis/base/words.h"
#include "tamis/table/arrow_c.h"
#include "tamis/table/levels.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Job, TheFirstFailureByIndexWins) {
  const auto fail_from_300 = [](std::size_t i) {
    if (i >= 300) fail("item {}", i);
  };
  for (int attempt = 0; attempt < 20; ++attempt)
    EXPECT_EQ(error_of([&] { Job().for_each(1000, fail_from_300); }), "item 300");
}

TEST(Job, AStreamEndsItsTasksInOrderAndFailsInOrder) {
  std::vector<int> ended;
  int next = 0;
  const auto take = [&]() -> Job::Task {
    if (next == 52) fail("fetching");
    return [&ended, number = next++] {
      if (number == 50) fail("working");
      return [&ended, number] { ended.push_back(number); };
    };
  };
  EXPECT_EQ(error_of([&] { Job().stream(take); }), "working");
  EXPECT_EQ(ended.size(), 50);
  EXPECT_TRUE(std::ranges::is_sorted(ended));
}

TEST(Job, CancellingStopsALoop) {
  const Job job;
  std::atomic<int> calls = 0;
  const auto work = [&](std::size_t) {
    if (++calls == 10) job.cancel();
  };
  EXPECT_EQ(error_of([&] { job.for_each(100'000, work); }), "cancelled");
  EXPECT_LT(calls, 100'000);
}

TEST(Words, SuggestTheNearestName) {
  const std::vector<std::string> names = {"area", "SalePrice", "价格(万元)"};
  EXPECT_EQ(suggestion("saleprise", names, "Known:"), " Did you mean \"SalePrice\"?");
  EXPECT_THAT(suggestion("价格", names, "Known:"), HasSubstr("价格(万元)\"?"));
  EXPECT_THAT(suggestion("zzz", names, "Known:"), HasSubstr("Known: \"area\""));
}

TEST(Words, ControlCharactersNeverReachATerminal) { EXPECT_EQ(printable("a\033[2J\n\u009b好"), "a\\x1b[2J\\n\\x9b好"); }

TEST(Unicode, WidthsCountChineseTwiceAndAccentsNotAtAll) {
  EXPECT_EQ(display_width("面积e\u0301"), 5);
  EXPECT_EQ(shorten("建筑面积平米", 8), "建筑面…");
}

TEST(Unicode, TidyTrimsAndComposes) {
  std::string storage;
  EXPECT_EQ(tidy("\u3000cafe\u0301\u00a0noir \u200b", storage), "café noir");
  EXPECT_EQ(fold(" ＳＴＲＡßE"), "strasse");
  EXPECT_EQ(find_invalid_utf8(std::string(700, 'a') + "好\xb3\xaf"), 703);
}

std::vector<std::string> cells_of(const Column& column) {
  std::vector<std::string> cells(size(column));
  for (std::size_t row = 0; row < cells.size(); ++row) append_cell(column, row, cells[row]);
  return cells;
}

TEST(Columns, SurviveTheArrowInterface) {
  const Texts texts = own_texts(std::vector<std::string_view>{"朝阳", {}, "a longer piece of text"});
  const Integers integers = Integers::copy_of(std::array<std::int64_t, 3>{-86'400, kIntegerGap, 9'007'199'254});
  for (const Column& column : std::vector<Column>{Reals::copy_of(std::array{0.1, kGap, -1e300}), integers, texts,
                                                  to_levels(texts), Times{integers, 1000, Clock::utc}}) {
    const auto schema = make_arrow<ArrowSchema>();
    const auto array = make_arrow<ArrowArray>();
    export_column(column, *schema, *array);
    EXPECT_EQ(array->null_count, 1);
    EXPECT_EQ(cells_of(import_column(*schema, array)), cells_of(column));
  }
}

TEST(Columns, JoinWithTheirOwnNamesAndTypes) {
  const auto levels = [](std::vector<std::string_view> cells) { return Column(to_levels(own_texts(cells))); };
  EXPECT_THAT(cells_of(concatenate(std::array{levels({"a", "b"}), levels({"b", {}, "c"})})),
              ElementsAre("a", "b", "b", "", "c"));
  const std::array<Column, 2> numbers = {Integers::copy_of(std::array<std::int64_t, 2>{1, kIntegerGap}),
                                         Reals::copy_of(std::array{2.5})};
  EXPECT_THAT(cells_of(concatenate(numbers)), ElementsAre("1", "", "2.5"));
}

}  // namespace
}  // namespace tamis
