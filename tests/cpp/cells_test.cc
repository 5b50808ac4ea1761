#include "helpers.h"
#include "tamis/infer/dates.h"
#include "tamis/infer/plain.h"
#include "tamis/infer/table.h"
#include "tamis/text/marks.h"

namespace tamis {
namespace {

using testing::HasSubstr;

TEST(Marks, AreThoseThatALoopFinds) {
  Random random(0);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text(random.below(400), 'x');
    const double share = random.uniform();
    std::vector<std::uint32_t> expected;
    for (std::uint32_t at = 0; at < text.size(); ++at) {
      if (random.uniform() > share) continue;
      text[at] = random.below(2) == 0 ? ',' : '\n';
      expected.push_back(at);
    }
    const auto marks = find_marks(text, ',', '\n', expected.size()).value_or(Buffer<std::uint32_t>());
    ASSERT_EQ(std::vector(marks.begin(), marks.end()), expected);
    const std::size_t count = random.below(expected.size() + 2);
    ASSERT_EQ(find_marks(text, ',', '\n', count).has_value(), count == expected.size());
  }
}

TEST(Numbers, PlainOnesEqualTheCLibrarys) {
  constexpr std::string_view kBytes = "0123456789123456789123456789123456789123456789...-/:x";
  Random random(1);
  for (int trial = 0; trial < 200'000; ++trial) {
    std::string text(1 + random.below(17), ' ');
    for (char& c : text) c = kBytes[random.below(kBytes.size())];
    char* end = nullptr;
    const double expected = std::strtod(text.c_str(), &end);
    const std::string_view digits = std::string_view(text).substr(text[0] == '-' ? 1 : 0);
    if (is_gap_word(text) || (digits.starts_with('0') && !digits.starts_with("0."))) continue;
    const auto plain = read_plain_numbers(own_texts(std::array<std::string_view, 1>{text}));
    ASSERT_EQ(plain.has_value(), *end == '\0') << text;
    ASSERT_EQ(plain ? to_reals(plain->column)[0] : expected, expected) << text;
  }
}

TEST(Numbers, AreReadInEverySpelling) {
  struct Case {
    std::string_view text;
    char decimal;
    double value;
    std::string_view unit;
  };
  for (const Case& test : std::vector<Case>{{"-1,240.5", '.', -1240.5},
                                            {"1.240,5", ',', 1240.5},
                                            {"1\u202f240,5", ',', 1240.5},
                                            {"1'240.5", '.', 1240.5},
                                            {"12,34,567", '.', 1234567},
                                            {"1,5E-3", ',', 0.0015},
                                            {"－１２．５", '.', -12.5},
                                            {"+.5", '.', 0.5},
                                            {"7.", '.', 7},
                                            {"(1,200.50)", '.', -1200.5},
                                            {"12,50-", ',', -12.5},
                                            {"1.1%", '.', 0.011, "%"},
                                            {"-$5", '.', -5, "$"},
                                            {"€ -5,5", ',', -5.5, "€"},
                                            {"￥30", '.', 30, "¥"},
                                            {"84,844元/平", '.', 84844, "元/平"},
                                            {"90 m2", '.', 90, "m2"},
                                            {"90㎡", '.', 90, "㎡"},
                                            {"5 eV", '.', 5, "eV"}}) {
    const auto number = scan_number(test.text);
    ASSERT_TRUE(number && number->with(test.decimal)) << test.text;
    EXPECT_EQ(number->with(test.decimal)->real, test.value) << test.text;
    EXPECT_EQ(number->unit, test.unit) << test.text;
  }
}

TEST(Numbers, AreNotFoundInOtherThings) {
  for (const std::string_view text :
       {"", "-", ".", "0x1F", "4室3厅", "3+", "3-4", "1,2,3", "1.2.3", "k12", "138 1234 5678", "1/2", "e5"}) {
    EXPECT_FALSE(scan_number(text)) << text;
  }
  for (const std::string_view code : {"00731", "123456789012345678901", "+8613812345678"})
    EXPECT_TRUE(scan_number(code)->code) << code;
}

TEST(Dates, AreReadInEverySpelling) {
  constexpr std::int64_t kDay = 1'704'412'800;  // 5 January 2024.
  for (const auto& [text, seconds] :
       std::vector<std::pair<std::string_view, std::int64_t>>{{"2024-01-05", 0},
                                                              {"2024/1/5", 0},
                                                              {"2024.01.05", 0},
                                                              {"20240105", 0},
                                                              {"2024年1月5日", 0},
                                                              {"２０２４年01月05号", 0},
                                                              {"5 Jan 2024", 0},
                                                              {"05-JAN-24", 0},
                                                              {"Friday, January 5th, 2024", 0},
                                                              {"2024-01", -4 * 86'400},
                                                              {"Jan 2024", -4 * 86'400},
                                                              {"2024-01-05T09:30:00+08:00", 5400},
                                                              {"2024-01-05 00:00:00 -0130", 5400},
                                                              {"20240105T013000Z", 5400},
                                                              {"2024-01-05 12:30 AM", 1800},
                                                              {"2024年1月5日 下午1:30", 48'600},
                                                              {"2024年1月5日1时30分", 5400},
                                                              {"Fri, 05 Jan 2024 01:30:00 GMT", 5400}}) {
    const auto date = scan_date(text);
    ASSERT_TRUE(date) << text;
    EXPECT_EQ(date->ticks(DateOrder::unknown, 1), kDay + seconds) << text;
  }
  EXPECT_EQ(scan_date("5/1/2024")->ticks(DateOrder::dmy, 1), kDay);
  EXPECT_EQ(scan_date("1/5/24")->ticks(DateOrder::mdy, 1), kDay);
  EXPECT_FALSE(scan_date("1/5/2024")->fixed());
}

TEST(Dates, AreNotFoundInOtherThings) {
  for (const std::string_view text :
       {"2023-02-29", "2024-13-01", "1.2.10", "2020-21", "25:00", "2024-01-05 24:01", "Maybe", "May", "12345678"}) {
    EXPECT_FALSE(scan_date(text)) << text;
  }
}

Table typed(const std::vector<std::string_view>& cells, std::size_t batch_rows = 1000) {
  MemorySource source({"v"}, {.rows = cells.size(), .columns = {own_texts(cells)}}, batch_rows);
  return read_table(source, {}, Job());
}

std::string spelt(const Table& table) {
  std::string text(name_of(table.schema.fields[0].kind));
  for (std::size_t row = 0; row < table.rows.rows; ++row) append_cell(table.rows.columns[0], row, text += '|');
  return text;
}

// A batch that looks plain must not settle anything that a later one can overturn.
TEST(Typing, DecidesFromAllTheValuesWhateverTheBatches) {
  for (const auto& [cells, expected] : std::vector<std::pair<std::vector<std::string_view>, std::string_view>>{
           {{"1", "NA", "2.5"}, "number|1||2.5"},
           {{"1.234", "7", "2,5"}, "number|1234|7|2.5"},
           {{"1,234", "2.5"}, "number|1234|2.5"},
           {{"731", "1.0", "NA", "x", "y"}, "category|731|1.0|NA|x|y"},
           {{"731", "", "00731"}, "category|731||00731"},
           {{"1", "2", "3", "4", "5", "soon"}, "number|1|2|3|4|5|"},
           {{"2 kg", "3 kg", "4 kg", "5 kg", "6 kg", "500 g"}, "category|2 kg|3 kg|4 kg|5 kg|6 kg|500 g"},
           {{"5", "$6", "7"}, "number|5|6|7"},
           {{"9007199254740993", "?"}, "number|9007199254740993|"},
           {{"2024-01-05", "", "2024-01-06 10:00"}, "date|2024-01-05 00:00:00||2024-01-06 10:00:00"},
           {{"01/02/2024", "13/02/2024"}, "date|2024-02-01|2024-02-13"},
           {{"2024-01-05 00:00:01", "2024-01-05 00:00:00.000000001"},
            "date|2024-01-05 00:00:01|2024-01-05 00:00:00.000000001"},
           {{"20240105", "20240229", "19991231"}, "date|2024-01-05|2024-02-29|1999-12-31"},
           {{"20240105", "20240230", "19991231"}, "number|20240105|20240230|19991231"}}) {
    for (const std::size_t batch_rows : {1U, 2U, 1000U})
      EXPECT_EQ(spelt(typed(cells, batch_rows)), expected) << batch_rows;
  }
}

TEST(Typing, AsksWhereCellsCouldMeanTwoThings) {
  EXPECT_THAT(error_of([] { typed({"12", "1,234"}); }), HasSubstr("\"1,234\" on row 2 could have"));
  EXPECT_THAT(error_of([] { typed({"750", "1.250"}); }), HasSubstr("--decimal"));
  EXPECT_THAT(error_of([] { typed({"1,5", "2.5"}); }), HasSubstr("mixes decimal"));
  EXPECT_THAT(error_of([] { typed({"01/02/2024", "03/04/2024"}); }), HasSubstr("--date-order dmy"));
  EXPECT_THAT(error_of([] { typed({"13/02/2024", "02/13/2024"}); }), HasSubstr("more than one order"));
  EXPECT_THAT(error_of([] { typed({"2024-01-05 10:00Z", "2024-01-05 10:00"}); }), HasSubstr("with a zone"));
}

}  // namespace
}  // namespace tamis
