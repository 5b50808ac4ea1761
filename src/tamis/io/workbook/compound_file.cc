#include "tamis/io/workbook/compound_file.h"

#include <cstdint>
#include <vector>

#include "tamis/infer/numbers.h"

namespace tamis {
namespace {

constexpr std::uint32_t kLastSector = 0xfffffffa;  // Greater numbers end a chain, or stand for no entry.
constexpr std::size_t kEntryBytes = 128;
constexpr std::size_t kMiniSectorBytes = 64;

// Equal sectors, and a table that gives the one after each.
struct Sectors {
  std::string_view bytes;
  std::size_t size;
  std::string table;

  // Writers may leave the last sector short.
  std::string_view at(std::uint32_t sector) const {
    if (sector * size >= bytes.size()) fail("the workbook is damaged or cut short");
    return bytes.substr(sector * size, size);
  }

  std::string chain_from(std::uint32_t sector) const {
    std::string stream;
    for (; sector <= kLastSector; sector = value_at<std::uint32_t>(table, sector * std::size_t{4})) {
      stream += at(sector);
      if (stream.size() > bytes.size()) fail("the workbook is damaged: its sectors form a loop");
    }
    return stream;
  }
};

Sectors main_sectors(std::string_view file) {
  const auto shift = value_at<std::uint16_t>(file, 30);
  const std::size_t size = shift == 12 ? 4096 : 512;
  if ((shift != 9 && shift != 12) || file.size() < size) fail("the workbook is damaged or cut short");
  Sectors sectors{file.substr(size), size};
  // The header lists the first 109 sectors of the table, and a chain of its own lists the others.
  std::string list(file.substr(76, 436));
  for (auto next = value_at<std::uint32_t>(file, 68); next <= kLastSector && list.size() < file.size();) {
    list += sectors.at(next).substr(0, size - 4);
    next = value_at<std::uint32_t>(sectors.at(next), size - 4);
  }
  const std::size_t count = std::min<std::size_t>(value_at<std::uint32_t>(file, 44), file.size() / size);
  for (std::size_t i = 0; i < count; ++i) {
    if (const auto sector = value_at<std::uint32_t>(list, 4 * i); sector <= kLastSector)
      sectors.table += sectors.at(sector);
  }
  return sectors;
}

bool has_name(std::string_view entry, std::string_view name) {
  for (std::size_t i = 0; i <= name.size(); ++i) {
    if (to_lower(entry[2 * i]) != (i < name.size() ? name[i] : '\0') || entry[2 * i + 1] != '\0') return false;
  }
  return true;
}

// Embedded objects have streams of the same names, further down.
std::optional<std::string_view> find_top_entry(std::string_view directory, std::string_view name) {
  std::vector<std::uint32_t> pending = {value_at<std::uint32_t>(directory, 76)};
  for (std::size_t steps = 0; !pending.empty() && steps < directory.size(); ++steps) {
    const std::size_t index = pending.back();
    pending.pop_back();
    if (index >= directory.size() / kEntryBytes) continue;
    const std::string_view entry = directory.substr(index * kEntryBytes, kEntryBytes);
    if (has_name(entry, name)) return entry;
    pending.insert(pending.end(), {value_at<std::uint32_t>(entry, 68), value_at<std::uint32_t>(entry, 72)});
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> read_compound_stream(std::string_view file, std::string_view name) {
  const Sectors sectors = main_sectors(file);
  const std::string directory = sectors.chain_from(value_at<std::uint32_t>(file, 48));
  const std::optional<std::string_view> entry = find_top_entry(directory, name);
  if (!entry) return std::nullopt;
  const auto start = value_at<std::uint32_t>(*entry, 116);
  const auto size = value_at<std::uint32_t>(*entry, 120);
  if (size >= value_at<std::uint32_t>(file, 56)) return sectors.chain_from(start).substr(0, size);
  // Short streams lie in small sectors, inside the root's own stream.
  const std::string small = sectors.chain_from(value_at<std::uint32_t>(directory, 116));
  const Sectors mini{small, kMiniSectorBytes, sectors.chain_from(value_at<std::uint32_t>(file, 60))};
  return mini.chain_from(start).substr(0, size);
}

}  // namespace tamis
