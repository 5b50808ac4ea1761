#include "tamis/table/spill.h"

#include "helpers.h"

namespace tamis {
namespace {

TEST(Spill, GivesItsFilesBackInTheLastPass) {
  const std::shared_ptr<Spill> spill = Spill::with_room_for(1000);
  if (!spill) GTEST_SKIP() << "the folder for temporary files is not on a disk";
  for (const double value : {1.0, 2.0}) spill->batches.push_back(spill->write({1, {Reals::copy_of({&value, 1})}}));
  const auto value_in = [&](std::size_t i) { return std::get<Reals>(spill->read(spill->fetch(i)).columns[0])[0]; };
  const std::weak_ptr first = spill->batches[0].file;
  EXPECT_EQ(value_in(0), 1);
  EXPECT_TRUE(spill->is_sound());
  spill->expect_last_pass();
  EXPECT_EQ(value_in(0), 1);
  EXPECT_TRUE(first.expired());
  EXPECT_EQ(value_in(1), 2);
  EXPECT_FALSE(spill->is_sound());
}

}  // namespace
}  // namespace tamis
