#include "tamis/table/column.h"

#include <fmt/compile.h>

#include <array>
#include <chrono>
#include <cmath>
#include <optional>
#include <vector>

#include "tamis/base/error.h"
#include "tamis/table/levels.h"
#include "tamis/table/rejoin.h"

namespace tamis {
namespace {

// The buffer that holds one value for each cell.
template <class T>
const Buffer<T>& cells(const Buffer<T>& column) {
  return column;  // NOLINT(bugprone-return-const-ref-from-parameter): never called with a temporary.
}
const Buffer<std::int32_t>& cells(const Levels& column) { return column.codes; }
const Integers& cells(const Times& column) { return column.ticks; }

template <class T>
Column with_cells(const Buffer<T>& /*column*/, Buffer<T> values) {
  return values;
}
Column with_cells(const Levels& column, Buffer<std::int32_t> codes) {
  Levels levels{std::move(codes), column.names, column.boolean, column.is_ordered, column.is_fixed};
  return !levels.is_ordered && !levels.is_fixed && has_idle_names(levels.names.size(), levels.codes.size())
             ? compact(levels)
             : levels;
}
Column with_cells(const Times& column, Integers ticks) {
  return Times{std::move(ticks), column.ticks_per_second, column.clock, column.zone};
}

bool lacks(double value) { return std::isnan(value); }
bool lacks(std::int64_t value) { return value == kIntegerGap; }
bool lacks(std::int32_t code) { return code == kLevelGap; }
bool lacks(std::string_view text) { return text.data() == nullptr; }

template <class T, class Get>
Buffer<T> join(std::span<const Column> parts, const Get& get) {
  std::size_t rows = 0;
  for (const Column& part : parts) rows += size(part);
  Buffer<T> whole(rows);
  T* out = whole.writable();
  for (const Column& part : parts) out = std::ranges::copy(get(part), out).out;
  return whole;
}

// Slices of one column that follow each other, as a view of it.
template <class Typed>
std::optional<Column> rejoin(std::span<const Column> parts) {
  const auto* first = std::get_if<Typed>(parts.data());
  for (const Column& part : parts) {
    const auto* own = std::get_if<Typed>(&part);
    if (own == nullptr) return std::nullopt;
    if constexpr (std::is_same_v<Typed, Levels>) {
      if (own->names.data() != first->names.data()) return std::nullopt;
    }
    if constexpr (std::is_same_v<Typed, Times>) {
      if (own->clock != first->clock || own->ticks_per_second != first->ticks_per_second) return std::nullopt;
    }
  }
  const auto whole =
      rejoin_cells(parts, [](const Column& part) -> decltype(auto) { return cells(std::get<Typed>(part)); });
  return whole ? std::optional<Column>(with_cells(*first, *whole)) : std::nullopt;
}

Texts join_texts(std::span<const Texts> parts) {
  std::size_t count = 0;
  for (const Texts& part : parts) count += part.size();
  Texts whole(count);
  std::string_view* out = whole.writable();
  for (const Texts& part : parts) out = std::ranges::copy(part, out).out;
  return whole.holding(std::make_shared<std::vector<Texts>>(parts.begin(), parts.end()));
}

Levels join_levels(std::span<const Column> parts) {
  std::vector<Texts> lists;
  std::int32_t offset = 0;
  auto codes = join<std::int32_t>(parts, [&](const Column& part) {
    const Levels levels = to_levels(part);
    if (lists.empty() || lists.back().data() != levels.names.data()) {
      offset += lists.empty() ? 0 : static_cast<std::int32_t>(lists.back().size());
      lists.push_back(levels.names);
    }
    return Buffer<std::int32_t>::generate(levels.codes.size(), [&, shift = offset](std::size_t row) {
      return levels.codes[row] == kLevelGap ? kLevelGap : levels.codes[row] + shift;
    });
  });
  return {std::move(codes), join_texts(lists),
          std::holds_alternative<Levels>(parts[0]) && std::get<Levels>(parts[0]).boolean};
}

SparseReals slice_sparse(const SparseReals& sparse, std::size_t first, std::size_t count) {
  const auto entries_before = [&](std::size_t row) {
    return static_cast<std::size_t>(std::ranges::lower_bound(sparse.rows, row) - sparse.rows.begin());
  };
  const std::size_t start = entries_before(first);
  const Reals values = sparse.values.slice(start, entries_before(first + count) - start);
  const auto row_at = [&](std::size_t i) { return static_cast<std::uint32_t>(sparse.rows[start + i] - first); };
  return {count, Buffer<std::uint32_t>::generate(values.size(), row_at), values};
}

void append_time(const Times& times, std::int64_t ticks, std::string& out) {
  const std::int64_t per_day = times.ticks_per_second * 86'400;
  const std::int64_t day = day_of(ticks, times);
  const std::int64_t within_day = ticks % per_day + (ticks % per_day < 0 ? per_day : 0);
  if (times.clock != Clock::time_of_day) {
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
    fmt::format_to(std::back_inserter(out), FMT_COMPILE("{:04}-{:02}-{:02}"), int{date.year()}, unsigned{date.month()},
                   unsigned{date.day()});
    if (times.clock == Clock::date) return;
    out += ' ';
  }
  const std::int64_t second = within_day / times.ticks_per_second;
  fmt::format_to(std::back_inserter(out), FMT_COMPILE("{:02}:{:02}:{:02}"), second / 3600, second / 60 % 60,
                 second % 60);
  if (const std::int64_t fraction = within_day % times.ticks_per_second; fraction != 0) {
    fmt::format_to(std::back_inserter(out), ".{:09}", fraction * (1'000'000'000 / times.ticks_per_second));
    out.erase(out.find_last_not_of('0') + 1);
  }
  if (times.clock == Clock::utc) out += 'Z';
}

template <class Number>
void append_number(Number value, std::string& out) {
  std::array<char, 32> digits;
  out.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
}

}  // namespace

double SparseReals::operator[](std::size_t row) const {
  const std::uint32_t* found = std::ranges::lower_bound(rows, row);
  return found != rows.end() && *found == row ? values[static_cast<std::size_t>(found - rows.begin())] : 0;
}

std::size_t size(const Column& column) {
  return std::visit(
      Overload{[](const Opaque& opaque) { return opaque.size; }, [](const SparseReals& sparse) { return sparse.size; },
               [](const auto& typed) { return cells(typed).size(); }},
      column);
}

bool is_gap(const Column& column, std::size_t row) {
  return std::visit(
      Overload{[](const Opaque&) { return false; }, [&](const SparseReals& sparse) { return lacks(sparse[row]); },
               [&](const auto& typed) { return lacks(cells(typed)[row]); }},
      column);
}

std::size_t count_gaps(const Column& column) {
  return std::visit(Overload{[](const Opaque&) { return std::size_t{0}; },
                             [](const SparseReals& sparse) {
                               return static_cast<std::size_t>(
                                   std::ranges::count_if(sparse.values, [](double value) { return lacks(value); }));
                             },
                             [](const auto& typed) {
                               std::size_t gaps = 0;
                               for (const auto& value : cells(typed)) gaps += lacks(value) ? 1 : 0;
                               return gaps;
                             }},
                    column);
}

Column slice(const Column& column, std::size_t first, std::size_t count) {
  return std::visit(Overload{[&](const Opaque& opaque) -> Column { return Opaque{count, opaque.type}; },
                             [&](const SparseReals& sparse) -> Column { return slice_sparse(sparse, first, count); },
                             [&](const auto& typed) { return with_cells(typed, cells(typed).slice(first, count)); }},
                    column);
}

Column take(const Column& column, std::span<const std::uint32_t> rows) {
  const auto gather = [&]<class T>(const Buffer<T>& from) {
    return Buffer<T>::generate(rows.size(), [&](std::size_t i) {
      constexpr std::size_t kAhead = 64;
      if (i + kAhead < rows.size()) __builtin_prefetch(&from[rows[i + kAhead]]);
      return from[rows[i]];
    });
  };
  return std::visit(Overload{[&](const Opaque& opaque) -> Column { return Opaque{rows.size(), opaque.type}; },
                             [&](const SparseReals&) -> Column { return gather(to_reals(column)); },
                             [&](const Texts& texts) -> Column { return gather(texts).holding(texts.owner()); },
                             [&](const auto& typed) { return with_cells(typed, gather(cells(typed))); }},
                    column);
}

Column concatenate(std::span<const Column> parts) {
  if (parts.empty()) return Reals();
  if (parts.size() == 1) return parts[0];
  for (const auto as_view : {rejoin<Reals>, rejoin<Integers>, rejoin<Times>, rejoin<Levels>}) {
    if (std::optional<Column> whole = as_view(parts)) return std::move(*whole);
  }
  const auto is_opaque = [](const Column& part) { return std::holds_alternative<Opaque>(part); };
  if (const auto found = std::ranges::find_if(parts, is_opaque); found != parts.end()) {
    Opaque whole{0, std::get<Opaque>(*found).type};
    for (const Column& part : parts) whole.size += size(part);
    return whole;
  }
  if (std::ranges::any_of(parts, [](const Column& part) { return std::holds_alternative<Levels>(part); })) {
    Levels joined = join_levels(parts);
    const auto* first = std::get_if<Levels>(parts.data());
    joined.is_ordered = first != nullptr && first->is_ordered;
    joined.is_fixed = first != nullptr && first->is_fixed && joined.names.size() == first->names.size();
    return joined;
  }
  const auto is_integers = [](const Column& part) { return std::holds_alternative<Integers>(part); };
  if (std::ranges::all_of(parts, is_integers)) {
    return join<std::int64_t>(parts, [](const Column& part) { return std::get<Integers>(part); });
  }
  return std::visit(Overload{[&](const Texts&) -> Column {
                               std::vector<Texts> texts;
                               for (const Column& part : parts) texts.push_back(std::get<Texts>(part));
                               return join_texts(texts);
                             },

                             [&](Times times) -> Column {
                               times.ticks = join<std::int64_t>(
                                   parts, [](const Column& part) { return std::get<Times>(part).ticks; });
                               for (const Column& part : parts)
                                 times.clock = std::max(times.clock, std::get<Times>(part).clock);
                               return times;
                             },
                             [&](const auto&) -> Column { return join<double>(parts, to_reals); }},
                    parts[0]);
}

Reals to_reals(const Column& numbers) {
  if (const auto* reals = std::get_if<Reals>(&numbers)) return *reals;
  if (std::holds_alternative<SparseReals>(numbers)) {
    Column dense = numbers;
    densify({&dense, 1});
    return std::get<Reals>(dense);
  }
  if (!std::holds_alternative<Integers>(numbers)) fail("a column that must hold plain numbers has other cells");
  const auto& integers = std::get<Integers>(numbers);
  return Reals::generate(integers.size(), [&](std::size_t row) {
    return integers[row] == kIntegerGap ? kGap : static_cast<double>(integers[row]);
  });
}

void densify(std::span<Column> columns) {
  std::size_t cells = 0;
  for (const Column& column : columns) {
    if (const auto* sparse = std::get_if<SparseReals>(&column)) cells += sparse->size;
  }
  Reals block = cells > 0 ? Reals::generate(cells, [](std::size_t) { return 0.0; }) : Reals();
  for (std::size_t first = 0; Column& column : columns) {
    const auto* sparse = std::get_if<SparseReals>(&column);
    if (sparse == nullptr) continue;
    sparse->scatter(block.writable() + first);
    column = block.slice(first, sparse->size);
    first += size(column);
  }
}

Texts own_texts(std::span<const std::string_view> texts) {
  std::size_t length = 0;
  for (const std::string_view text : texts) length += text.size();
  // One block holds the views and then their bytes.
  const std::shared_ptr<void> block = allocate_bytes(texts.size_bytes() + length + 1);
  auto* views = static_cast<std::string_view*>(block.get());
  char* out = static_cast<char*>(block.get()) + texts.size_bytes();
  for (std::size_t i = 0; i < texts.size(); ++i) {
    views[i] = lacks(texts[i]) ? std::string_view() : std::string_view(out, texts[i].size());
    out = std::ranges::copy(texts[i], out).out;
  }
  return {{views, texts.size()}, block};
}

void append_cell(const Column& column, std::size_t row, std::string& out) {
  if (is_gap(column, row)) return;
  std::visit(Overload{[&](const Reals& reals) { append_number(reals[row], out); },
                      [&](const SparseReals& sparse) { append_number(sparse[row], out); },
                      [&](const Integers& integers) { append_number(integers[row], out); },
                      [&](const Times& times) { append_time(times, times.ticks[row], out); },
                      [&](const Opaque& opaque) { fail("cells of type {} have no form as text", opaque.type); },
                      [&](const auto& texts) { out += texts[row]; }},
             column);
}

}  // namespace tamis
