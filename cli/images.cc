#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "command.h"
#include "tamis/base/error.h"
#include "tamis/base/json.h"
#include "tamis/base/memory.h"
#include "tamis/base/words.h"
#include "tamis/image/conversion.h"
#include "tamis/report/terminal/screen.h"

namespace tamis::cli {
namespace {

struct Flags {
  std::string input;
  std::string output;
  PictureWords words;
};

void run(const Flags& flags, Session& session) {
  reuse_memory();
  const Conversion found = convert_folder(flags.input, flags.output, flags.words, session.outputs(), session.job());
  const auto& [means, deviations] = found.channels;
  Page page(Session::width());
  page.section("Read");
  page.paragraph(
      fmt::format("{}: {}{}", flags.input, counted(found.pictures, "picture"),
                  found.others > 0 ? fmt::format(", and {} passed over", counted(found.others, "other file")) : ""));
  page.section("Wrote");
  page.paragraph(
      fmt::format("{}: {} and images.csv{}", flags.output, counted(found.written, "picture"),
                  found.done > 0 ? fmt::format(". {} already done", counted(found.done, "was", "were")) : ""));
  page.section("Channels");
  if (!means.empty())
    page.paragraph(fmt::format("mean [{:.4f}], sd [{:.4f}], on a scale from 0 to 1", fmt::join(means, ", "),
                               fmt::join(deviations, ", ")));
  session.print(session.wants_json() ? pretty_json(found.json()) : page.text());
  found.check();
}

}  // namespace

Command images_command() {
  const auto flags = std::make_shared<Flags>();
  PictureOptions& options = flags->words.options;
  return {
      .name = "images",
      .summary = "Resize, crop and convert a tree of pictures into another.",
      .example = "tamis images photos -o ready --crop 224x224 --format jpeg",
      .groups =
          {{"SHAPE",
            {
                {"DIR", "", &flags->input, "The folder of pictures.", true},
                {"--box", "X,Y,W,H", &flags->words.box, "First cut out this part."},
                {"--fit", "WxH", &flags->words.fit, "Shrink to lie within this size."},
                {"--pad", "", &options.pad, "Then fill the rest of that size."},
                {"--crop", "WxH", &flags->words.crop, "Scale to cover this size, and cut off the rest."},
                {"--focus", "PART", &flags->words.focus, "What a crop keeps: centre (default) or attention."},
                {"--grey,--gray", "", &options.grey, "One channel."},
                {"--background", "R,G,B", &flags->words.background, "The colour of padding, and behind transparency."},
            }},
           {"OUTPUT",
            {
                {"-o,--output", "DIR", &flags->output, "The folder to write to.", true},
                {"--format", "FORMAT", &flags->words.format, "jpeg, png or webp. By default, each keeps its own."},
                {"--quality", "Q", &options.quality, "Of JPEG and WebP, from 1 to 100. Default: 90."},
                {"--max-bytes", "SIZE", &flags->words.most_bytes, "Lower the quality to fit a size, such as 50KB."},
                {"--max-pixels", "N", &flags->words.most_pixels, "Refuse a picture with more. Default: 120000000."},
            }}},
      .run = [flags](Session& session) { run(*flags, session); },
  };
}

}  // namespace tamis::cli
