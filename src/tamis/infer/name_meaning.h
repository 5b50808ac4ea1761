// What a column's name says that it holds, in English or Chinese.
#pragma once

#include <string>
#include <string_view>

namespace tamis {

struct NameMeaning {
  explicit NameMeaning(std::string_view name);

  bool is_identifier = false;  // user_id, PassengerId, 编号.
  bool is_serial = false;      // "No.", or what pandas calls an index without a name.
  bool is_person = false;      // patient, user_id, 客户姓名.
  bool is_studied = false;     // patient_id, 患者编号: a person whom new rows are unlikely to have again.
  bool is_contact = false;     // phone, 电话.
  bool is_document = false;    // passport, 身份证号.
  bool is_place = false;       // latitude, postcode.
  bool is_thing = false;       // A place, a product or a sort, which new rows will have again.
  bool is_quantity = false;    // A time or an amount.
  bool is_rate = false;        // unit_price, 单价.
  bool is_planned = false;     // price, discount, 促销: it is set before its time.
};

}  // namespace tamis
