// Columns to and from the Arrow C data interface, which needs no Arrow library:
// https://arrow.apache.org/docs/format/CDataInterface.html
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tamis/table/column.h"

// The interface's specification fixes these definitions and their guards.
// NOLINTBEGIN
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE
#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4
extern "C" {
struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};
struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};
}
#endif
#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE
extern "C" {
struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};
}
#endif
// NOLINTEND

namespace tamis {

// An empty ArrowSchema or ArrowArray for a producer to fill, which is released with its last owner.
template <class Struct>
std::shared_ptr<Struct> make_arrow() {
  struct Releasing : Struct {
    Releasing() : Struct{} {}
    Releasing(const Releasing&) = delete;
    Releasing& operator=(const Releasing&) = delete;
    ~Releasing() {
      if (this->release != nullptr) this->release(this);
    }
  };
  return std::make_shared<Releasing>();
}

// The bytes of text, and 64-bit values without nulls, are shared and not copied. Decimals become the nearest reals,
// and durations seconds. Lists, structs and binary become opaque.
Column import_column(const ArrowSchema& schema, const std::shared_ptr<const ArrowArray>& array);

// All the chunks of a stream that holds one column.
Column import_column(ArrowArrayStream& stream);
// From a stream of structs.
std::vector<Column> import_table(ArrowArrayStream& stream);

// Fills `schema` and `array`, which the caller must release. Gaps become nulls, and levels become plain text.
void export_column(const Column& column, ArrowSchema& schema, ArrowArray& array);

// The same for several columns as one array of structs.
void export_table(std::vector<std::string> names, std::span<const Column> columns, ArrowSchema& schema,
                  ArrowArray& array);
// As that, but the gaps stay NaN.
void export_reals(std::vector<std::string> names, std::span<const Reals> columns, ArrowSchema& schema,
                  ArrowArray& array);

}  // namespace tamis
