// Any input must be read, or refused with a tamis::Error. Everything else is a fault.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "tamis/base/error.h"
#include "tamis/infer/table.h"
#include "tamis/io/csv/csv_writer.h"

namespace tamis::fuzz {

inline void require(bool holds) {
  if (!holds) std::abort();
}

inline std::string_view text_of(const std::uint8_t* data, std::size_t size) {
  return {static_cast<const char*>(static_cast<const void*>(data)), size};
}

template <class Work>
void may_refuse(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    require(error.fault() != Fault::cancelled);
  }
}

// Opens, types and writes a table.
template <class Open>
void read_or_refuse(const Open& open) {
  may_refuse([&] {
    const Job job(1);
    Table table = read_table(*open(), {}, job, {.sketches = true});
    refine_kinds(table, {}, job);
    for (const Column& column : table.rows.columns) require(size(column) == table.rows.rows);
    require(!csv_rows(table.rows, ',').empty());
  });
}

}  // namespace tamis::fuzz
