#include <fmt/ranges.h>

#include <charconv>
#include <nlohmann/json.hpp>
#include <ranges>

#include "command.h"
#include "tamis/base/error.h"
#include "tamis/base/json.h"
#include "tamis/base/memory.h"
#include "tamis/base/words.h"
#include "tamis/image/folder.h"
#include "tamis/report/terminal/screen.h"

namespace tamis::cli {
namespace {

constexpr std::size_t kErrorsShown = 10;

struct Flags {
  std::string input;
  std::string output;
  std::optional<std::string> box, fit, crop, focus, background, format, most_bytes;
  std::optional<std::uint64_t> most_pixels;
  PictureOptions options;
};

// Whole numbers up to `most`, in the form of `example`.
std::vector<int> numbers_of(std::string_view flag, std::string_view word, std::string_view example, int least,
                            int most) {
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

std::optional<Size> size_of(std::string_view flag, const std::optional<std::string>& word) {
  if (!word) return std::nullopt;
  const std::vector<int> numbers = numbers_of(flag, *word, "224x224", 1, 16'000);
  return Size{numbers[0], numbers[1]};
}

PictureOptions options_of(const Flags& flags) {
  PictureOptions options = flags.options;
  options.fit = size_of("--fit", flags.fit);
  options.crop = size_of("--crop", flags.crop);
  options.by_attention = choose("--focus", flags.focus.value_or("centre"),
                                std::to_array<std::string_view>({"centre", "center", "attention"})) == 2;
  if (flags.box) {
    const std::vector<int> box = numbers_of("--box", *flags.box, "10,20,640,480", 0, 1'000'000);
    if (std::min(box[2], box[3]) == 0) misuse("--box needs a width and a height");
    options.box = {box[0], box[1], {box[2], box[3]}};
  }
  if (flags.background) {
    const std::vector<int> rgb = numbers_of("--background", *flags.background, "0,0,0", 0, 255);
    options.background = {rgb[0], rgb[1], rgb[2]};
  }
  if (flags.most_bytes) options.most_bytes = bytes_of("--max-bytes", *flags.most_bytes);
  options.most_pixels = flags.most_pixels.value_or(options.most_pixels);
  if (options.fit && options.crop) misuse("--crop scales by itself. Leave out --fit");
  if (options.pad && !options.fit) misuse("--pad needs --fit");
  if (flags.focus && !options.crop) misuse("--focus needs --crop");
  if (options.quality < 1 || options.quality > 100) misuse("--quality must be from 1 to 100");
  return options;
}

void run(const Flags& flags, Session& session) {
  std::optional<PictureFormat> format;
  if (flags.format)
    format =
        static_cast<PictureFormat>(choose("--format", flags.format == "jpg" ? "jpeg" : *flags.format, kPictureFormats));
  reuse_memory();
  const Walk walk =
      convert_pictures(flags.input, flags.output, options_of(flags), format, session.outputs(), session.job());
  std::size_t failed = 0;
  std::string errors;
  for (const PictureFile& file : walk.files) {
    if (!file.error.empty() && ++failed <= kErrorsShown)
      errors += printable(file.input + ": " + file.error).insert(0, "\n  ");
  }
  const auto done = static_cast<std::size_t>(std::ranges::count(walk.files, true, &PictureFile::was_done));
  const std::size_t written = walk.files.size() - failed - done;
  const auto [means, deviations] = channels_of(walk.files, flags.options.grey);
  Page page(Session::width());
  page.section("Read");
  page.paragraph(
      fmt::format("{}: {}{}", flags.input, counted(walk.files.size(), "picture"),
                  walk.others > 0 ? fmt::format(", and {} passed over", counted(walk.others, "other file")) : ""));
  page.section("Wrote");
  page.paragraph(fmt::format("{}: {} and images.csv{}", flags.output, counted(written, "picture"),
                             done > 0 ? fmt::format(". {} already done", counted(done, "was", "were")) : ""));
  page.section("Channels");
  if (!means.empty())
    page.paragraph(fmt::format("mean [{:.4f}], sd [{:.4f}], on a scale from 0 to 1", fmt::join(means, ", "),
                               fmt::join(deviations, ", ")));
  session.print(session.wants_json() ? pretty_json({{"pictures", walk.files.size()},
                                                    {"written", written},
                                                    {"already_done", done},
                                                    {"failed", failed},
                                                    {"other_files", walk.others},
                                                    {"mean", means},
                                                    {"sd", deviations}})
                                     : page.text());
  if (failed > 0) fail("{} could not be converted. images.csv has every error:{}", counted(failed, "picture"), errors);
}

}  // namespace

Command images_command() {
  const auto flags = std::make_shared<Flags>();
  PictureOptions& options = flags->options;
  return {
      .name = "images",
      .summary = "Resize, crop and convert a tree of pictures into another.",
      .example = "tamis images photos -o ready --crop 224x224 --format jpeg",
      .groups = {{"SHAPE",
                  {
                      {"DIR", "", &flags->input, "The folder of pictures.", true},
                      {"--box", "X,Y,W,H", &flags->box, "First cut out this part."},
                      {"--fit", "WxH", &flags->fit, "Shrink to lie within this size."},
                      {"--pad", "", &options.pad, "Then fill the rest of that size."},
                      {"--crop", "WxH", &flags->crop, "Scale to cover this size, and cut off the rest."},
                      {"--focus", "PART", &flags->focus, "What a crop keeps: centre (default) or attention."},
                      {"--grey,--gray", "", &options.grey, "One channel."},
                      {"--background", "R,G,B", &flags->background, "The colour of padding, and behind transparency."},
                  }},
                 {"OUTPUT",
                  {
                      {"-o,--output", "DIR", &flags->output, "The folder to write to.", true},
                      {"--format", "FORMAT", &flags->format, "jpeg, png or webp. By default, each keeps its own."},
                      {"--quality", "Q", &options.quality, "Of JPEG and WebP, from 1 to 100. Default: 90."},
                      {"--max-bytes", "SIZE", &flags->most_bytes, "Lower the quality to fit a size, such as 50KB."},
                      {"--max-pixels", "N", &flags->most_pixels, "Refuse a picture with more. Default: 120000000."},
                  }}},
      .run = [flags](Session& session) { run(*flags, session); },
  };
}

}  // namespace tamis::cli
