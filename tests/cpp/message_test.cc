#include <gtest/gtest.h>

#include "tamis/base/error.h"
#include "tamis/base/findings.h"

namespace tamis {
namespace {

std::string in_brackets(const Hint& hint) { return fmt::format("<{}|{}|{}>", hint.option, hint.column, hint.value); }

TEST(Message, LetsEachFrontEndWordItsHints) {
  const Message inner = compose("give {1} or {0}", hint("keep_codes"), hint("type", "number", "my age"));
  const Message whole = compose("{:.1f}: {}, {}", 2.0, inner, hint("missing", -9));
  EXPECT_EQ(whole.worded(), "2.0: give --type 'my age=number' or --keep-codes, --missing=-9");
  EXPECT_EQ(whole.worded(in_brackets), "2.0: give <type|my age|number> or <keep_codes||>, <missing||-9>");
  EXPECT_EQ(whole.hints().size(), 3U);
}

TEST(Message, NeverTakesTextForAHint) {
  const Finding finding{.column = "--keep {}", .text = "--drop x", .undo = hint("keep", "it's")};
  EXPECT_EQ(describe_finding(finding, in_brackets), "--keep {}: --drop x (undo: <keep||it's>)");
  EXPECT_EQ(as_flag(*finding.undo), R"(--keep 'it'\''s')");
}

TEST(Message, KeepsItsHintsThroughThePlacesOfAnError) {
  try {
    within("a.csv", [] { within("step 2", [] { fail("give {}", hint("target")); }); });
    FAIL();
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "a.csv: step 2: give --target");
    EXPECT_EQ(error.message().worded(in_brackets), "a.csv: step 2: give <target||>");
  }
}

}  // namespace
}  // namespace tamis
