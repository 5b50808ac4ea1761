#include "tamis/infer/indicators.h"

#include <fmt/format.h>

namespace tamis {

std::vector<Field> indicator_fields(const Field& field) {
  std::vector<Field> fields;
  for (const MarkIndicator& indicator : field.indicators) {
    Field& added = fields.emplace_back(field);
    added.name = indicator.name;
    added.source = field.name;
    added.indicates = indicator.mark;
    added.sentinels.clear();
    added.indicators.clear();
  }
  return fields;
}

Finding describe_marks(const Field& field, const CellsSeen& marked) {
  return {
      Topic::layout, field.name, marked.count,
      fmt::format("{} a bound, flag or remark, and {} (such as {})", counted(marked.count, "cell has", "cells have"),
                  marked.count == 1 ? "keeps its number" : "keep their numbers", marked.example)};
}

}  // namespace tamis
