// Arrow's failures as Tamis's errors.
#pragma once

#include <arrow/result.h>
#include <arrow/status.h>
#include <arrow/util/io_util.h>

#include <system_error>
#include <utility>

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {

inline void check(const arrow::Status& status) {
  if (status.ok()) return;
  if (const int code = arrow::internal::ErrnoFromStatus(status)) fail("{}", std::generic_category().message(code));
  fail("{}", printable(status.message()));
}

template <class T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace tamis
