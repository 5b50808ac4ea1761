#include "tamis/image/walk.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "tamis/base/error.h"
#include "tamis/image/journal.h"
#include "tamis/io/bytes.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

namespace fs = std::filesystem;

// The format that a file with this extension gets by default.
std::optional<PictureFormat> own_format(const std::string& extension) {
  using enum PictureFormat;
  static const std::map<std::string, PictureFormat> formats = {
      {".jpg", jpeg}, {".jpeg", jpeg}, {".jfif", jpeg}, {".heic", jpeg}, {".heif", jpeg}, {".avif", jpeg},
      {".png", png},  {".tif", png},   {".tiff", png},  {".gif", png},   {".bmp", png},   {".webp", webp}};
  const auto found = formats.find(extension);
  return found == formats.end() ? std::nullopt : std::optional(found->second);
}

// Names that differ only in case count as one, as they do on some disks. A file that needs no new extension keeps its
// name; where others would meet, they keep their old extension too: "cat.gif.png".
void name_outputs(std::vector<PictureFile>& files) {
  constexpr std::array<std::string_view, 3> kExtensions = {".jpg", ".png", ".webp"};
  const auto renamed = [&](const PictureFile& file) {
    return fs::path(file.input).replace_extension(kExtensions[static_cast<std::size_t>(file.format)]).string();
  };
  std::map<std::string, int> wanted;
  for (const PictureFile& file : files) ++wanted[fold(renamed(file))];
  std::unordered_set<std::string> taken;
  for (PictureFile& file : files) {
    const std::string name = renamed(file);
    if ((name == file.input || wanted[fold(name)] == 1) && taken.insert(fold(name)).second) file.output = name;
  }
  for (PictureFile& file : files) {
    for (int number = 1; file.output.empty(); ++number) {
      const std::string name = fmt::format("{}{}{}", file.input, number > 1 ? fmt::format("-{}", number) : "",
                                           kExtensions[static_cast<std::size_t>(file.format)]);
      if (taken.insert(fold(name)).second) file.output = name;
    }
  }
}

}  // namespace

Walk find_pictures(const fs::path& input, const fs::path& output, std::optional<PictureFormat> format, const Job& job) {
  job.begin("Looking for pictures");
  Walk walk;
  struct Folder {
    fs::path relative;
    std::vector<fs::path> above;  // The real places of the output, and of the folders that lead here.
  };
  for (std::vector<Folder> waiting = {{"", {fs::weakly_canonical(fs::absolute(output))}}}; !waiting.empty();) {
    job.check();
    Folder folder = std::move(waiting.back());
    waiting.pop_back();
    std::error_code error;
    const fs::path place = fs::canonical(input / folder.relative, error);
    if (std::ranges::count(folder.above, place) > 0 ||
        (!folder.relative.empty() && fs::exists(place / Journal::kName, error)))
      continue;
    folder.above.push_back(place);
    const fs::directory_iterator entries(place, error);
    if (error)
      walk.files.push_back(
          {.input = folder.relative / "", .output = "-", .error = "it cannot be read: " + error.message()});
    for (const fs::directory_entry& entry : entries) {
      const fs::path name = entry.path().filename();
      if (name.string().starts_with('.')) continue;
      if (entry.is_directory(error)) {
        waiting.push_back({folder.relative / name, folder.above});
      } else if (const auto own = own_format(extension_of(name))) {
        walk.files.push_back({.input = folder.relative / name, .format = format.value_or(*own)});
      } else {
        ++walk.others;
      }
    }
  }
  std::ranges::sort(walk.files, {}, &PictureFile::input);
  name_outputs(walk.files);
  return walk;
}

}  // namespace tamis
