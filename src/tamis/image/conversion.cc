#include "tamis/image/conversion.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/memory.h"
#include "tamis/base/words.h"

namespace tamis {
namespace {

constexpr std::size_t kErrorsShown = 10;

// Whole numbers up to `most`, in the form of `example`.
std::vector<int> numbers_of(const Hint& flag, std::string_view word, std::string_view example, int least, int most) {
  const char separator = example.find(',') == std::string_view::npos ? 'x' : ',';
  std::vector<int> numbers;
  for (const auto part : std::views::split(word, separator)) {
    int& number = numbers.emplace_back(-1);
    if (std::from_chars(part.data(), part.data() + part.size(), number).ptr != part.data() + part.size()) number = -1;
  }
  if (std::ssize(numbers) != 1 + std::ranges::count(example, separator) || std::ranges::min(numbers) < least ||
      std::ranges::max(numbers) > most)
    misuse("{} takes numbers from {} to {}, as in {}, not {}", flag, least, most, example, in_quotes(word));
  return numbers;
}

std::optional<Size> size_of(const Hint& flag, const std::optional<std::string>& word) {
  if (!word) return std::nullopt;
  const std::vector<int> numbers = numbers_of(flag, *word, "224x224", 1, 16'000);
  return Size{numbers[0], numbers[1]};
}

PictureOptions options_of(const PictureWords& words) {
  PictureOptions options = words.options;
  options.fit = size_of(hint("fit"), words.fit);
  options.crop = size_of(hint("crop"), words.crop);
  options.by_attention = choose(hint("focus"), words.focus.value_or("centre"),
                                std::to_array<std::string_view>({"centre", "center", "attention"})) == 2;
  if (words.box) {
    const std::vector<int> box = numbers_of(hint("box"), *words.box, "10,20,640,480", 0, 1'000'000);
    if (std::min(box[2], box[3]) == 0) misuse("{} needs a width and a height", hint("box"));
    options.box = {box[0], box[1], {box[2], box[3]}};
  }
  if (words.background) {
    const std::vector<int> rgb = numbers_of(hint("background"), *words.background, "0,0,0", 0, 255);
    options.background = {rgb[0], rgb[1], rgb[2]};
  }
  if (words.most_bytes) options.most_bytes = bytes_of(hint("max_bytes"), *words.most_bytes);
  options.most_pixels = words.most_pixels.value_or(options.most_pixels);
  if (options.fit && options.crop) misuse("{} scales by itself. Leave out {}", hint("crop"), hint("fit"));
  if (options.pad && !options.fit) misuse("{} needs {}", hint("pad"), hint("fit"));
  if (words.focus && !options.crop) misuse("{} needs {}", hint("focus"), hint("crop"));
  if (options.quality < 1 || options.quality > 100) misuse("{} must be from 1 to 100", hint("quality"));
  return options;
}

}  // namespace

Json Conversion::json() const {
  return {{"pictures", pictures},  {"written", written},     {"already_done", done},     {"failed", failed},
          {"other_files", others}, {"mean", channels.means}, {"sd", channels.deviations}};
}

void Conversion::check() const {
  if (failed > 0) fail("{} could not be converted. images.csv has every error:{}", counted(failed, "picture"), errors);
}

Conversion convert_folder(const std::filesystem::path& input, const std::filesystem::path& output,
                          const PictureWords& words, Outputs& outputs, const Job& job) {
  std::optional<PictureFormat> format;
  if (words.format)
    format = static_cast<PictureFormat>(
        choose(hint("format"), words.format == "jpg" ? "jpeg" : *words.format, kPictureFormats));
  const Walk walk = convert_pictures(input, output, options_of(words), format, outputs, job);
  Conversion found{
      .pictures = walk.files.size(), .others = walk.others, .channels = channels_of(walk.files, words.options.grey)};
  for (const PictureFile& file : walk.files) {
    if (!file.error.empty() && ++found.failed <= kErrorsShown)
      found.errors += printable(file.input + ": " + file.error).insert(0, "\n  ");
    found.done += file.was_done ? 1 : 0;
  }
  found.written = found.pictures - found.failed - found.done;
  return found;
}

}  // namespace tamis
