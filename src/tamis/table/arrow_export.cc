#include <array>
#include <vector>

#include "tamis/base/error.h"
#include "tamis/table/arrow_c.h"

namespace tamis {
namespace {

// What an exported array points into.
struct Exported {
  const char* format = "";
  std::array<const void*, 3> buffers{};
  std::int64_t buffer_count = 2;
  std::vector<std::shared_ptr<const void>> owners;

  template <class T>
  void set(std::size_t index, const Buffer<T>& buffer) {
    buffers[index] = buffer.data();
    owners.push_back(buffer.owner());
  }
};

template <class Test>
Buffer<std::uint8_t> pack_bits(std::size_t rows, const Test& test) {
  return Buffer<std::uint8_t>::generate((rows + 7) / 8, [&](std::size_t byte) {
    unsigned bits = 0;
    for (std::size_t row = byte * 8; row < std::min(rows, byte * 8 + 8); ++row)
      bits |= (test(row) ? 1U : 0U) << row % 8;
    return static_cast<std::uint8_t>(bits);
  });
}

template <class Cells>
void export_strings(const Cells& cells, std::size_t rows, Exported& out) {
  std::size_t length = 0;
  out.set(1, Integers::generate(rows + 1, [&](std::size_t row) {
            return static_cast<std::int64_t>(length += row == 0 ? 0 : cells[row - 1].size());
          }));
  Buffer<char> bytes(length);
  char* next = bytes.writable();
  for (std::size_t row = 0; row < rows; ++row) next = std::ranges::copy(cells[row], next).out;
  out.set(2, bytes);
  out.buffer_count = 3;
  out.format = "U";
}

void export_times(const Times& times, Exported& out) {
  const auto converted = [&]<class T>(T /*type*/, std::int64_t multiplier, std::int64_t divisor) {
    return Buffer<T>::generate(times.ticks.size(), [&](std::size_t row) {
      return times.ticks[row] == kIntegerGap ? T{0} : static_cast<T>(times.ticks[row] * multiplier / divisor);
    });
  };
  const bool nanoseconds = times.ticks_per_second > 1'000'000;
  if (times.clock == Clock::date) {
    out.format = "tdD";
    out.set(1, converted(std::int32_t{}, 1, times.ticks_per_second * 86'400));
    return;
  }
  if (times.clock == Clock::time_of_day) out.format = nanoseconds ? "ttn" : "ttu";
  if (times.clock == Clock::local) out.format = nanoseconds ? "tsn:" : "tsu:";
  if (times.clock == Clock::utc) out.format = nanoseconds ? "tsn:UTC" : "tsu:UTC";
  out.set(1, converted(std::int64_t{}, nanoseconds ? 1 : 1'000'000 / times.ticks_per_second, 1));
}

void export_cells(const Column& column, std::size_t gaps, ArrowSchema& schema, ArrowArray& array) {
  auto out = std::make_unique<Exported>();
  const std::size_t rows = size(column);
  if (const auto* reals = std::get_if<Reals>(&column); reals != nullptr && gaps > 0)
    out->set(0, pack_bits(rows, [values = reals->data()](std::size_t row) { return !std::isnan(values[row]); }));
  else if (gaps > 0)
    out->set(0, pack_bits(rows, [&](std::size_t row) { return !is_gap(column, row); }));
  std::visit(Overload{[&](const Reals& reals) {
                        out->format = "g";
                        out->set(1, reals);
                      },
                      [&](const SparseReals&) {
                        out->format = "g";
                        out->set(1, to_reals(column));
                      },
                      [&](const Integers& integers) {
                        out->format = "l";
                        out->set(1, integers);
                      },
                      [&](const Texts& texts) { export_strings(texts, rows, *out); },
                      [&](const Levels& levels) {
                        if (levels.is_fixed) {
                          out->format = "i";
                          out->set(1, Buffer<std::int32_t>::generate(
                                          rows, [&](std::size_t row) { return std::max(0, levels.codes[row]); }));
                          return;
                        }
                        if (!levels.boolean) {
                          export_strings(levels, rows, *out);
                          return;
                        }
                        out->format = "b";
                        out->set(1, pack_bits(rows, [&](std::size_t row) { return levels[row] == "true"; }));
                      },
                      [&](const Times& times) { export_times(times, *out); },
                      [](const Opaque& opaque) { fail("cells of type {} cannot be written", opaque.type); }},
             column);
  schema = {.format = out->format, .name = "", .flags = ARROW_FLAG_NULLABLE, .release = [](ArrowSchema* released) {
              released->release = nullptr;
            }};
  array = {.length = static_cast<std::int64_t>(rows),
           .null_count = static_cast<std::int64_t>(gaps),
           .n_buffers = out->buffer_count,
           .buffers = out->buffers.data(),
           .release = [](ArrowArray* released) {
             const std::unique_ptr<Exported> owned(static_cast<Exported*>(released->private_data));
             released->release = nullptr;
           }};
  array.private_data = out.release();
}

// What a struct's schema or array points into. A consumer may move the children out.
template <class Struct>
struct Children {
  std::vector<Struct> items;
  std::vector<Struct*> pointers;
  std::vector<std::string> names;
  const void* no_nulls = nullptr;

  explicit Children(std::size_t count) : items(count) {
    for (Struct& item : items) pointers.push_back(&item);
  }

  static void release(Struct* parent) {
    const std::unique_ptr<Children> owned(static_cast<Children*>(parent->private_data));
    for (Struct& item : owned->items) {
      if (item.release != nullptr) item.release(&item);
    }
    parent->release = nullptr;
  }
};

template <class Struct>
void add_dictionary(Struct& indices, const Struct& names) {
  auto both = std::make_unique<Children<Struct>>(2);
  both->items = {indices, names};
  indices.dictionary = &both->items[1];
  indices.release = Children<Struct>::release;
  indices.private_data = both.release();
}

template <class Cells, class Export>
void export_struct(std::vector<std::string> names, std::span<const Cells> columns, ArrowSchema& schema,
                   ArrowArray& array, const Export& export_one) {
  auto schemas = std::make_unique<Children<ArrowSchema>>(columns.size());
  auto arrays = std::make_unique<Children<ArrowArray>>(columns.size());
  schemas->names = std::move(names);
  for (std::size_t j = 0; j < columns.size(); ++j) {
    export_one(columns[j], schemas->items[j], arrays->items[j]);
    schemas->items[j].name = schemas->names.at(j).c_str();
  }
  schema = {.format = "+s",
            .name = "",
            .n_children = std::ssize(columns),
            .children = schemas->pointers.data(),
            .release = Children<ArrowSchema>::release};
  array = {.length = columns.empty() ? 0 : arrays->items[0].length,
           .n_buffers = 1,
           .n_children = std::ssize(columns),
           .buffers = &arrays->no_nulls,
           .children = arrays->pointers.data(),
           .release = Children<ArrowArray>::release};
  schema.private_data = schemas.release();
  array.private_data = arrays.release();
}

}  // namespace

void export_column(const Column& column, ArrowSchema& schema, ArrowArray& array) {
  export_cells(column, count_gaps(column), schema, array);
  if (const auto* levels = std::get_if<Levels>(&column); levels != nullptr && levels->is_fixed) {
    ArrowSchema names_schema;
    ArrowArray names_array;
    export_cells(levels->names, 0, names_schema, names_array);
    add_dictionary(schema, names_schema);
    add_dictionary(array, names_array);
  }
}

void export_table(std::vector<std::string> names, std::span<const Column> columns, ArrowSchema& schema,
                  ArrowArray& array) {
  export_struct(std::move(names), columns, schema, array, export_column);
}

void export_reals(std::vector<std::string> names, std::span<const Reals> columns, ArrowSchema& schema,
                  ArrowArray& array) {
  export_struct(std::move(names), columns, schema, array,
                [](const Reals& cells, auto&... structs) { export_cells(cells, 0, structs...); });
}

}  // namespace tamis
