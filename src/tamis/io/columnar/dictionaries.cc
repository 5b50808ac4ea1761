#include "tamis/io/columnar/dictionaries.h"

#include <arrow/array.h>
#include <arrow/array/array_dict.h>
#include <arrow/record_batch.h>

#include <map>

#include "tamis/io/columnar/arrow_status.h"

namespace tamis {
namespace {

using RecordBatch = std::shared_ptr<arrow::RecordBatch>;

struct Merged {
  std::shared_ptr<arrow::DictionaryUnifier> unifier;
  std::shared_ptr<arrow::Array> values;
};

const arrow::DictionaryArray& coded(const arrow::Array& column) {
  return static_cast<const arrow::DictionaryArray&>(column);
}

}  // namespace

ColumnarFile with_fixed_dictionaries(ColumnarFile file) {
  std::map<int, Merged> merged;
  for (int j = 0; j < file.schema->num_fields(); ++j) {
    if (const auto type = std::dynamic_pointer_cast<arrow::DictionaryType>(file.schema->field(j)->type()))
      merged[j].unifier = checked(arrow::DictionaryUnifier::Make(type->value_type()));
  }
  if (merged.empty()) return file;
  for (const auto next = file.start(); const RecordBatch batch = next();) {
    for (auto& [j, own] : merged) check(own.unifier->Unify(*coded(*batch->column(j)).dictionary()));
  }
  for (auto& [j, own] : merged) {
    const auto field = file.schema->field(j);
    const auto& type = static_cast<const arrow::DictionaryType&>(*field->type());
    std::shared_ptr<arrow::DataType> narrowest;
    check(own.unifier->GetResult(&narrowest, &own.values));
    const auto& needed = static_cast<const arrow::DictionaryType&>(*narrowest).index_type();
    const auto& codes = needed->bit_width() > type.index_type()->bit_width() ? needed : type.index_type();
    file.schema =
        checked(file.schema->SetField(j, field->WithType(arrow::dictionary(codes, type.value_type(), type.ordered()))));
    own.unifier = checked(arrow::DictionaryUnifier::Make(type.value_type()));
    check(own.unifier->Unify(*own.values));
  }
  file.start = [merged, schema = file.schema, start = std::move(file.start)] {
    return [merged, schema, next = start()]() -> RecordBatch {
      const RecordBatch batch = next();
      if (!batch) return nullptr;
      arrow::ArrayVector columns = batch->columns();
      for (const auto& [j, own] : merged) {
        auto& column = columns[static_cast<std::size_t>(j)];
        std::shared_ptr<arrow::Buffer> places;
        check(own.unifier->Unify(*coded(*column).dictionary(), &places));
        column =
            checked(coded(*column).Transpose(schema->field(j)->type(), own.values, places->data_as<std::int32_t>()));
      }
      return arrow::RecordBatch::Make(schema, batch->num_rows(), std::move(columns));
    };
  };
  return file;
}

}  // namespace tamis
