#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>
#include <vector>

#include "tamis/base/error.h"
#include "tamis/table/arrow_c.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

using Owner = std::shared_ptr<const void>;

bool bit(const void* bits, std::size_t i) {
  return (static_cast<const std::uint8_t*>(bits)[i / 8] >> (i % 8) & 1U) != 0;
}

// An array's cells by row, with its offset and nulls taken care of.
struct Cells {
  const ArrowArray* array;
  Owner owner;

  std::size_t size() const { return static_cast<std::size_t>(array->length); }
  std::size_t offset() const { return static_cast<std::size_t>(array->offset); }
  bool has_nulls() const { return array->null_count != 0 && array->buffers[0] != nullptr; }

  template <class T>
  const T* values() const {
    return size() == 0 ? nullptr : static_cast<const T*>(array->buffers[1]) + offset();
  }

  template <class T, class Function>
  Buffer<T> map(T gap, const Function& value_at) const {
    if (!has_nulls()) return Buffer<T>::generate(size(), value_at);
    return Buffer<T>::generate(size(),
                               [&](std::size_t i) { return bit(array->buffers[0], offset() + i) ? value_at(i) : gap; });
  }

  // A bit for each of at most 56 cells.
  std::uint64_t nulls_among(std::size_t first, std::size_t count) const {
    const std::size_t start = offset() + first;
    const auto* bytes = static_cast<const std::uint8_t*>(array->buffers[0]) + start / 8;
    std::uint64_t valid = 0;
    for (std::size_t i = 0; 8 * i < start % 8 + count; ++i) valid |= std::uint64_t{bytes[i]} << 8 * i;
    return ~(valid >> start % 8) & ((std::uint64_t{1} << count) - 1);
  }

  template <class From, class To>
  Buffer<To> as(To gap) const {
    if (size() == 0) return {};
    const From* from = values<From>();
    if constexpr (std::is_same_v<From, To>) {
      if (!has_nulls()) return {{from, size()}, owner};
    }
    // Each block is copied whole and then mended, which has no branch for each cell.
    constexpr std::size_t kBlock = 56;
    Buffer<To> out(size());
    for (std::size_t first = 0; first < size(); first += kBlock) {
      const std::size_t count = std::min(kBlock, size() - first);
      To* to = out.writable() + first;
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): Arrow's int8 is a number.
      for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<To>(from[first + i]);
      for (std::uint64_t nulls = has_nulls() ? nulls_among(first, count) : 0; nulls != 0; nulls &= nulls - 1)
        to[std::countr_zero(nulls)] = gap;
    }
    return out;
  }
};

// Values that a signed 64-bit cell with a gap marker cannot hold keep their digits as text.
template <class Wide>
Column import_wide_integers(const Cells& cells) {
  const Wide* values = cells.values<Wide>();
  const auto fits = cells.map(true, [&](std::size_t i) {
    return std::in_range<std::int64_t>(values[i]) && std::cmp_not_equal(values[i], kIntegerGap);
  });
  if (std::ranges::find(fits, false) == fits.end()) return cells.as<Wide>(kIntegerGap);
  std::vector<std::string> digits(cells.size());
  return own_texts(cells.map(std::string_view(),
                             [&](std::size_t i) -> std::string_view { return digits[i] = std::to_string(values[i]); }));
}

double from_half(std::uint16_t bits) {
  const int exponent = static_cast<int>(bits >> 10U & 31U);
  const double fraction = bits & 1023U;
  double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? std::numeric_limits<double>::infinity() : kGap;
  return (bits & 0x8000U) != 0 ? -size : size;
}

// The format is "d:precision,scale" or "d:precision,scale,bits".
Column import_decimals(std::string_view format, const Cells& cells) {
  int scale = 0;
  std::size_t bits = 128;
  const char* end = format.data() + format.size();
  const char* after = std::from_chars(format.data() + format.find(',') + 1, end, scale).ptr;
  if (after != end) std::from_chars(after + 1, end, bits);
  if (bits > 128) return Opaque{cells.size(), "256-bit decimal"};
  return cells.map(kGap, [&, width = bits / 8](std::size_t i) {
    const auto* bytes = static_cast<const std::int8_t*>(cells.array->buffers[1]) + (cells.offset() + i) * width;
    __extension__ __int128 digits = bytes[width - 1] < 0 ? -1 : 0;
    std::memcpy(&digits, bytes, width);
    const std::string text = fmt::format("{}e{}", digits, -scale);
    double value = kGap;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  });
}

constexpr std::string_view kEmpty = "";  // NOLINT(readability-redundant-string-init): a view without data is a gap.

template <class Offset>
Texts import_strings(const Cells& cells) {
  const auto* offsets = cells.values<Offset>();
  const auto text_at = [&](std::size_t i) {
    const auto length = static_cast<std::size_t>(offsets[i + 1] - offsets[i]);
    return length == 0 ? kEmpty
                       : std::string_view(static_cast<const char*>(cells.array->buffers[2]) + offsets[i], length);
  };
  return cells.map(std::string_view(), text_at).holding(cells.owner);
}

Texts import_string_views(const Cells& cells) {
  struct View {
    std::uint32_t length, prefix, buffer, offset;
  };
  const auto* views = cells.values<View>();
  const auto text_at = [&](std::size_t i) -> std::string_view {
    const View& view = views[i];
    if (view.length <= 12) return {static_cast<const char*>(static_cast<const void*>(&view)) + 4, view.length};
    return {static_cast<const char*>(cells.array->buffers[2 + view.buffer]) + view.offset, view.length};
  };
  return cells.map(std::string_view(), text_at).holding(cells.owner);
}

std::int64_t ticks_per_second(char unit) {
  if (unit == 's') return 1;
  if (unit == 'm') return 1'000;
  return unit == 'u' ? 1'000'000 : 1'000'000'000;
}

Column import_times(std::string_view format, const Cells& cells) {
  const std::int64_t rate = ticks_per_second(format[2]);
  if (format == "tdD") {
    const auto* days = cells.values<std::int32_t>();
    return Times{cells.map(kIntegerGap, [&](std::size_t i) { return days[i] * std::int64_t{86'400}; }), 1, Clock::date};
  }
  if (format[1] == 't' && rate <= 1'000) return Times{cells.as<std::int32_t>(kIntegerGap), rate, Clock::time_of_day};
  if (format[1] == 'i') return Opaque{cells.size(), "interval"};
  const Integers ticks = cells.as<std::int64_t>(kIntegerGap);
  if (format[1] == 'd') return Times{ticks, rate, Clock::date};
  if (format[1] == 't') return Times{ticks, rate, Clock::time_of_day};
  if (format[1] == 's' && format.size() > 4)
    return Times{ticks, rate, Clock::utc, std::make_shared<std::string>(format.substr(4))};
  if (format[1] == 's') return Times{ticks, rate, Clock::local};
  return cells.map(kGap, [&](std::size_t i) { return static_cast<double>(ticks[i]) / static_cast<double>(rate); });
}

Column import_plain(std::string_view format, const Cells& cells) {
  static constexpr std::array<std::string_view, 2> kTruths = {"false", "true"};
  switch (format[0]) {
    case 'n':
      return Reals::generate(cells.size(), [](std::size_t) { return kGap; });
    case 'b': {
      const auto truth_at = [&](std::size_t i) { return bit(cells.array->buffers[1], cells.offset() + i) ? 1 : 0; };
      return Levels{cells.map(kLevelGap, truth_at), Texts(kTruths, nullptr), true};
    }
    case 'c':
      return cells.as<std::int8_t>(kIntegerGap);
    case 'C':
      return cells.as<std::uint8_t>(kIntegerGap);
    case 's':
      return cells.as<std::int16_t>(kIntegerGap);
    case 'S':
      return cells.as<std::uint16_t>(kIntegerGap);
    case 'i':
      return cells.as<std::int32_t>(kIntegerGap);
    case 'I':
      return cells.as<std::uint32_t>(kIntegerGap);
    case 'l':
      return import_wide_integers<std::int64_t>(cells);
    case 'L':
      return import_wide_integers<std::uint64_t>(cells);
    case 'e':
      return cells.map(kGap, [&](std::size_t i) { return from_half(cells.values<std::uint16_t>()[i]); });
    case 'f':
      return cells.as<float>(kGap);
    case 'g':
      return cells.as<double>(kGap);
    case 'd':
      return import_decimals(format, cells);
    case 'u':
      return import_strings<std::int32_t>(cells);
    case 'U':
      return import_strings<std::int64_t>(cells);
    case 't':
      return import_times(format, cells);
    case '_':  // Polars' own 128-bit integers.
      return format == "_pli128" ? import_decimals("d:38,0", cells) : Opaque{cells.size(), std::string(format)};
    case '+':
      return Opaque{cells.size(), format == "+s" || format == "+m" ? "struct" : "list"};
    default:
      return format == "vu" ? Column(import_string_views(cells)) : Opaque{cells.size(), "binary"};
  }
}

template <class Use>
void for_each_array(ArrowArrayStream& stream, const Use& use) {
  const auto check = [&](int status) {
    if (status == 0) return;
    const char* message = stream.get_last_error(&stream);
    fail("an Arrow stream failed: {}", message != nullptr ? message : "no reason given");
  };
  const auto schema = make_arrow<ArrowSchema>();
  check(stream.get_schema(&stream, schema.get()));
  for (;;) {
    const auto array = make_arrow<ArrowArray>();
    check(stream.get_next(&stream, array.get()));
    if (array->release == nullptr) return;
    use(*schema, array);
  }
}

// Only wide integers can come out as text in one chunk and not in another.
Column join_chunks(std::vector<Column>& chunks) {
  if (std::ranges::any_of(chunks, [&](const Column& chunk) { return chunk.index() != chunks[0].index(); })) {
    for (Column& chunk : chunks) chunk = to_levels(chunk);
  }
  return concatenate(chunks);
}

}  // namespace

Column import_column(const ArrowSchema& schema, const std::shared_ptr<const ArrowArray>& array) {
  Column column = import_plain(schema.format, {array.get(), array});
  if (schema.dictionary == nullptr) return column;
  const Column values = import_plain(schema.dictionary->format, {array->dictionary, array});
  if (const auto* opaque = std::get_if<Opaque>(&values)) return Opaque{size(column), opaque->type};
  const auto& indices = std::get<Integers>(column);
  const auto entry_of = [&, entries = size(values)](std::size_t row) {
    if (static_cast<std::size_t>(indices[row]) >= entries) fail("a category's code is out of range");
    return static_cast<std::uint32_t>(indices[row]);
  };
  // Each batch of a file carries the whole dictionary.
  const bool is_ordered = (schema.flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0;
  const bool is_idle = !is_ordered && has_idle_names(size(values), indices.size());
  std::vector<std::uint32_t> used;
  for (std::size_t row = 0; is_idle && row < indices.size(); ++row) {
    if (indices[row] != kIntegerGap) used.push_back(entry_of(row));
  }
  Levels levels = to_levels(is_idle ? take(values, used) : values);
  levels.is_ordered = is_ordered;
  std::size_t next = 0;
  levels.codes = Buffer<std::int32_t>::generate(indices.size(), [&](std::size_t row) {
    return indices[row] == kIntegerGap ? kLevelGap : levels.codes[is_idle ? next++ : entry_of(row)];
  });
  return levels;
}

Column import_column(ArrowArrayStream& stream) {
  std::vector<Column> chunks;
  for_each_array(stream, [&](const ArrowSchema& schema, const std::shared_ptr<ArrowArray>& array) {
    chunks.push_back(import_column(schema, array));
  });
  return join_chunks(chunks);
}

std::vector<Column> import_table(ArrowArrayStream& stream) {
  std::vector<std::vector<Column>> chunks;
  for_each_array(stream, [&](const ArrowSchema& schema, const std::shared_ptr<ArrowArray>& rows) {
    chunks.resize(static_cast<std::size_t>(rows->n_children));
    for (std::size_t j = 0; j < chunks.size(); ++j) {
      const auto array = make_arrow<ArrowArray>();
      *array = std::exchange(*rows->children[j], {});
      chunks[j].push_back(slice(import_column(*schema.children[j], array), static_cast<std::size_t>(rows->offset),
                                static_cast<std::size_t>(rows->length)));
    }
  });
  std::vector<Column> columns(chunks.size());
  std::ranges::transform(chunks, columns.begin(), join_chunks);
  return columns;
}

}  // namespace tamis
