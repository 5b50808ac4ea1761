#include "tamis/infer/name_meaning.h"

#include <algorithm>
#include <span>
#include <vector>

#include "tamis/infer/numbers.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

// Each list has its words between spaces.
constexpr std::string_view kIdentifiers =
    " id uid uuid guid pid mrn 编号 編號 序号 单号 学号 工号 证号 账号 卡号 手机号 病历号 住院号 ";
constexpr std::string_view kNumberings = " no nbr number code key 号 代码 编码 ";
constexpr std::string_view kPeople =
    " user customer cust client patient subject participant respondent person member student employee passenger "
    "borrower"
    " applicant account 用户 客户 患者 病人 会员 学生 员工 受访者 ";
constexpr std::string_view kRecords =
    " order row record transaction session case loan invoice visit sample trip event ";
constexpr std::string_view kContacts =
    " phone telephone tel mobile cellphone fax contact qq 电话 手机 号码 联系方式 卡号 ";
constexpr std::string_view kDocuments = " ssn nino nric passport aadhaar cpf national 身份证 证件 护照 ";
constexpr std::string_view kPlaces = " lat lon lng long latitude longitude zip zipcode postal postcode 经度 纬度 邮编 ";
constexpr std::string_view kThings =
    " shop store branch outlet site station warehouse city town region zone area district county state country location"
    " school team seller vendor supplier hotel route diagnosis product item sku brand model category type class group "
    "department dept channel 店 商品 产品 品牌 类 城市 区 站 "
    "部门 ";
constexpr std::string_view kQuantities =
    " t time timestamp ts date day days week weeks month months quarter year years yr hour hours minute minutes second"
    " seconds ms period step epoch cycle age tenure duration amount amt price cost count total sum qty quantity size"
    " area sqft sqm units gdp population length weight distance depth score value balance income sales revenue salary"
    " 年 月 日 天 周 时 期 龄 额 价 量 数 费 分 积 收入 ";
constexpr std::string_view kRates =
    " rate unit per price ppsf psf avg average ratio pct percent hourly 单价 均价 每 率 / 价 ";
constexpr std::string_view kPlans =
    " price promo promotion onpromotion discount markdown holiday plan planned scheduled budget forecast capacity"
    " 价 促销 折扣 计划 预算 预报 假日 ";

// In lower case. They end at anything but a letter, and before a capital that follows a small letter.
std::vector<std::string> words_of(std::string_view name) {
  const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
  std::vector<std::string> words;
  for (char previous = ' '; const char c : name) {
    const bool goes_on = is_small(to_lower(previous)) && (is_small(c) || !is_small(previous));
    previous = c;
    if (is_small(to_lower(c))) (goes_on ? words.back() : words.emplace_back()) += to_lower(c);
  }
  return words;
}

bool is_listed(std::string_view word, std::string_view list) {
  return list.find(' ' + std::string(word) + ' ') != std::string_view::npos;
}

// Words that are not of letters need no spaces around them.
template <class Matches>
bool any_unspaced(std::string_view list, const Matches& matches) {
  for (std::size_t start = 1, end = 0; start < list.size(); start = end + 1) {
    end = list.find(' ', start);
    if ((list[start] < 'a' || list[start] > 'z') && matches(list.substr(start, end - start))) return true;
  }
  return false;
}

}  // namespace

NameMeaning::NameMeaning(std::string_view name) {
  std::vector<std::string> words = words_of(name);
  // As in CUSTOMERID.
  if (const std::string stem = words.empty() ? "" : words.back().substr(0, words.back().size() - 2);
      !stem.empty() && words.back().ends_with("id") &&
      (is_listed(stem, kPeople) || is_listed(stem, kThings) || is_listed(stem, kRecords))) {
    words.back() = stem;
    words.emplace_back("id");
  }
  const auto has = [&](std::string_view list) {
    return std::ranges::any_of(words, [&](const std::string& word) { return is_listed(word, list); }) ||
           any_unspaced(list, [&](std::string_view word) { return name.find(word) != std::string_view::npos; });
  };
  const std::string folded = fold(name);
  const std::string_view trimmed = std::string_view(folded).substr(0, folded.find_last_not_of(".#_) ") + 1);
  const auto ends_in = [&](std::string_view list) {
    return (!words.empty() && trimmed.ends_with(words.back()) && is_listed(words.back(), list)) ||
           any_unspaced(list, [&](std::string_view word) { return trimmed.ends_with(word); });
  };
  // A person's word stands right before the last one, as in patient_nbr or 客户号.
  const auto is_persons = [&](std::string_view list) {
    return ends_in(list) && (words.size() > 1 ? is_listed(words[words.size() - 2], kPeople) : has(kPeople));
  };
  is_identifier = ends_in(kIdentifiers) || is_persons(kNumberings);
  is_serial = ends_in(" no ") || name == "Unnamed: 0";
  is_person = (ends_in(kPeople) && words.size() <= 1) || ends_in(" 姓名 surname ") || is_persons(" name 名称 ") ||
              is_persons(kIdentifiers) || is_persons(kNumberings);
  is_studied = is_person && is_identifier && has(" patient subject participant respondent 患者 病人 受访者 ");
  is_document = has(kDocuments) && (ends_in(kDocuments) || ends_in(kIdentifiers) || ends_in(kNumberings)) &&
                !ends_in(" national ");
  is_contact = has(kContacts);
  is_place = has(kPlaces);
  is_thing = is_place || has(kThings);
  is_quantity = has(kQuantities);
  is_rate = has(kRates);
  is_planned = has(kPlans) && !has(" total amount 总 额 ");
}

}  // namespace tamis
