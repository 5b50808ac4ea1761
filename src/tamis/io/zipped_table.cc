#include "tamis/io/zipped_table.h"

#include <algorithm>
#include <array>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/numbers.h"
#include "tamis/io/zip.h"

namespace tamis {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kAlwaysUnpacked = std::size_t{1} << 30U;
constexpr std::size_t kMostRatio = 500;

bool is_litter(const std::string& name) {
  return name.starts_with("__MACOSX/") || fs::path(name).filename().string().starts_with('.');
}

bool is_description(std::string name) {
  constexpr auto kStarts = std::to_array<std::string_view>({"readme", "licen", "说明"});
  constexpr auto kEnds =
      std::to_array<std::string_view>({".md", ".pdf", ".htm", ".html", ".doc", ".docx", ".rtf", ".names"});
  name = fs::path(name).filename().string();
  std::ranges::transform(name, name.begin(), to_lower);
  return name.empty() ||
         std::ranges::any_of(kStarts, [&](std::string_view start) { return name.starts_with(start); }) ||
         std::ranges::any_of(kEnds, [&](std::string_view end) { return name.ends_with(end); });
}

std::string find_table(std::vector<std::string> names) {
  std::erase_if(names, is_litter);
  if (!std::ranges::all_of(names, is_description)) std::erase_if(names, is_description);
  if (names.empty()) fail("it is a zip archive with nothing in it");
  if (names.size() > 1) {
    for (std::string& name : names) name = in_quotes(name);
    fail("it is a zip archive of {}, and one table is needed. Unpack it, and give the file or folder that you want",
         listed(names, 5));
  }
  return names[0];
}

}  // namespace

ZippedTable unzip_table(const fs::path& path) {
  ZipArchive archive(path);
  ZippedTable table{.name = find_table(archive.names())};
  const std::size_t size = archive.size_of(table.name).value_or(0);
  if (size > kAlwaysUnpacked && size / kMostRatio > fs::file_size(path))
    fail("it would unpack to over {} times its size, which is the limit beyond 1 GB", kMostRatio);
  archive.read(table.name, [&](std::string_view bytes) { table.file.append(bytes); });
  return table;
}

}  // namespace tamis
