#include "tamis/table/batch.h"

#include <fmt/format.h>

#include "tamis/table/levels.h"
#include "tamis/table/rejoin.h"

namespace tamis {
namespace {

// Sets each of the buffers that a batch may have beside its columns to `make(member)`, if `model` has it.
template <class Make>
void for_each_extra(const Batch& model, Batch& batch, const Make& make) {
  std::tie(batch.lines_are_rows, batch.parts, batch.number) = std::tie(model.lines_are_rows, model.parts, model.number);
  std::tie(batch.has_semicolons, batch.stores_numbers) = std::tie(model.has_semicolons, model.stores_numbers);
  if (!model.lines.empty()) batch.lines = make(&Batch::lines);
  if (!model.target.empty()) batch.target = make(&Batch::target);
  if (!model.weights.empty()) batch.weights = make(&Batch::weights);
  if (!model.blocks.empty()) batch.blocks = make(&Batch::blocks);
  if (!model.keys.empty()) batch.keys = make(&Batch::keys);
}

}  // namespace

std::string Batch::place_at(std::int64_t position) const {
  const std::string_view noun = lines.empty() || lines_are_rows ? "row" : "line";
  if (!parts) return fmt::format("{} {}", noun, position);
  return fmt::format("{} {} of {}", noun, position % kLinesInPart,
                     (*parts)[static_cast<std::size_t>(position / kLinesInPart)]);
}

void find_rows(const Batch& whole, const Batch& part, std::uint32_t& row, std::vector<std::uint32_t>& rows) {
  for (std::size_t i = 0; i < part.rows; ++i) {
    while (whole.position(row) < part.position(i)) ++row;
    rows.push_back(row);
  }
}

std::size_t bytes_in(const Batch& batch) {
  std::size_t bytes = (batch.columns.size() + 2) * batch.rows * sizeof(double);
  for (const Column& column : batch.columns) {
    const auto* levels = std::get_if<Levels>(&column);
    for (const std::string_view name : levels != nullptr ? levels->names : Texts())
      bytes += sizeof(std::string_view) + name.size();
  }
  return bytes;
}

Batch slice(const Batch& batch, std::size_t first, std::size_t count) {
  Batch part{.rows = count, .first_row = batch.first_row + first};
  part.columns.reserve(batch.columns.size());
  for (const Column& column : batch.columns) part.columns.push_back(slice(column, first, count));
  for_each_extra(batch, part, [&](auto member) { return (batch.*member).slice(first, count); });
  return part;
}

Batch take(const Batch& batch, std::span<const std::uint32_t> rows, const Job& job) {
  Batch part{.rows = rows.size(), .columns = std::vector<Column>(batch.columns.size())};
  job.sized_for(rows.size() * batch.columns.size()).for_each(batch.columns.size(), [&](std::size_t j) {
    part.columns[j] = take(batch.columns[j], rows);
  });
  for_each_extra(batch, part, [&]<class T>(Buffer<T> Batch::* member) {
    return Buffer<T>::generate(rows.size(), [&](std::size_t i) { return (batch.*member)[rows[i]]; });
  });
  if (batch.lines.empty()) {
    part.lines_are_rows = true;
    part.lines = Integers::generate(
        rows.size(), [&](std::size_t i) { return static_cast<std::int64_t>(batch.first_row + rows[i] + 1); });
  }
  return part;
}

Batch extract(const Batch& batch, std::span<const std::uint32_t> rows) {
  Batch part = take(batch, rows, Job(1));
  for (Column& column : part.columns) {
    if (auto* texts = std::get_if<Texts>(&column)) *texts = own_texts(*texts);
    auto* levels = std::get_if<Levels>(&column);
    if (levels == nullptr) continue;
    *levels = compact(*levels);
    levels->names = own_texts(levels->names);
  }
  return part;
}

Batch concatenate(std::vector<Batch> parts, const Job& job) {
  if (parts.size() == 1) return std::move(parts[0]);
  Batch whole{.columns = std::vector<Column>(parts[0].columns.size()), .first_row = parts[0].first_row};
  for (const Batch& part : parts) whole.rows += part.rows;
  job.for_each(whole.columns.size(), [&](std::size_t j) {
    std::vector<Column> pieces;
    pieces.reserve(parts.size());
    for (Batch& part : parts) pieces.push_back(std::move(part.columns[j]));
    whole.columns[j] = concatenate(pieces);
  });
  for_each_extra(*std::ranges::max_element(parts, {}, &Batch::rows), whole, [&]<class T>(Buffer<T> Batch::* member) {
    if (const auto view = rejoin_cells(parts, member); view && view->size() == whole.rows) return *view;
    Buffer<T> joined(whole.rows);
    T* out = joined.writable();
    for (const Batch& part : parts) out = std::ranges::copy(part.*member, out).out;
    return joined;
  });
  return whole;
}

}  // namespace tamis
