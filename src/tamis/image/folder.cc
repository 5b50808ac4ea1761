#include "tamis/image/folder.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <cmath>

#include "tamis/base/error.h"
#include "tamis/image/journal.h"
#include "tamis/io/csv/csv_writer.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

namespace fs = std::filesystem;

bool lies_within(const fs::path& inner, const fs::path& outer) {
  const fs::path relative =
      fs::weakly_canonical(fs::absolute(inner)).lexically_relative(fs::weakly_canonical(fs::absolute(outer)));
  return !relative.empty() && *relative.begin() != "..";
}

void check_places(const fs::path& input, const fs::path& output) {
  if (!fs::is_directory(input)) fail("{} is not a folder", input.string());
  if (lies_within(input, output))
    fail("{} holds the originals, which are never replaced. Give another folder with -o", output.string());
  const auto is_foreign = [](const fs::path& entry) { return entry.filename() != "images.csv"; };
  if (lies_within(output, input) && fs::is_directory(output) && !fs::exists(output / Journal::kName) &&
      std::ranges::any_of(fs::directory_iterator(output), is_foreign))
    fail("{} is among the originals and has files of its own. Give another folder with -o", output.string());
}

std::string settings_text(const PictureOptions& options) {
  const auto size = [](Size own) { return fmt::format("{}x{}", own.width, own.height); };
  const Box box = options.box.value_or(Box());
  return fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}", TAMIS_VERSION, box.left, box.top, size(box.size),
                     size(options.fit.value_or(Size())), options.pad, size(options.crop.value_or(Size())),
                     options.by_attention, options.grey, options.background.value_or(std::array{-1, -1, -1}),
                     options.quality, options.most_bytes);
}

class Converter {
 public:
  Converter(fs::path input, fs::path output, const PictureOptions& options, Outputs& outputs)
      : input_(std::move(input)),
        output_(std::move(output)),
        options_(options),
        outputs_(&outputs),
        journal_(output_) {}

  void convert(PictureFile& file) {
    const fs::path from = input_ / file.input;
    const fs::path to = output_ / file.output;
    std::error_code error;
    const std::uintmax_t bytes = fs::file_size(from, error);
    if (!error && access(from.c_str(), R_OK) != 0) error = {errno, std::generic_category()};
    if (error) {
      file.error = "it cannot be read: " + error.message();
      return;
    }
    file.bytes_before = bytes;
    Journal::Entry entry{
        hash_text(file.output),
        hash_text(fmt::format("{} {} {} {}", settings_text(options_), fs::weakly_canonical(from).string(), bytes,
                              fs::last_write_time(from).time_since_epoch().count()))};
    const Journal::Entry* earlier = journal_.find(entry.output, fs::file_size(to, error));
    if (fs::exists(fs::symlink_status(to, error))) {
      if (earlier == nullptr || !fs::is_regular_file(fs::symlink_status(to)) || fs::equivalent(from, to)) {
        file.error = fmt::format("{} is in the way. Tamis did not write it, and so does not replace it", to.string());
        return;
      }
      file.was_done = earlier->stamp == entry.stamp;
    }
    if (file.was_done) {
      file.facts = earlier->facts;
      return;
    }
    Picture picture;
    convert_picture_(from.c_str(), options_, file.format, picture);
    entry.facts = file.facts = picture.facts;
    file.error = picture.error;
    if (!file.error.empty()) return;
    const std::scoped_lock lock(mutex_);
    write_text(outputs_->stage(to), picture.bytes);
    journal_.append(entry);
    outputs_->commit();
  }

 private:
  fs::path input_;
  fs::path output_;
  PictureOptions options_;
  Outputs* outputs_;
  Journal journal_;
  ConvertPicture* convert_picture_ = load_picture_converter();
  std::mutex mutex_;
};

void write_list(std::span<const PictureFile> files, const Destination& destination) {
  Batch table{.rows = files.size()};
  std::vector<std::string> names;
  const auto add_texts = [&](const char* name, const auto& text_of) {
    std::vector<std::string> texts;
    for (const PictureFile& file : files) texts.push_back(text_of(file));
    names.emplace_back(name);
    table.columns.emplace_back(own_texts(Texts::generate(
        texts.size(), [&](std::size_t i) { return texts[i].empty() ? std::string_view() : texts[i]; })));
  };
  const auto add_numbers = [&](const char* name, const auto& number_of) {
    names.emplace_back(name);
    table.columns.emplace_back(Integers::generate(files.size(), [&](std::size_t i) {
      return number_of(files[i]) > 0 ? static_cast<std::int64_t>(number_of(files[i])) : kIntegerGap;
    }));
  };
  add_texts("input", [](const PictureFile& file) { return file.input; });
  add_texts("output", [](const PictureFile& file) { return file.error.empty() ? file.output : ""; });
  add_texts("label", [](const PictureFile& file) { return fs::path(file.input).parent_path().filename().string(); });
  add_numbers("input_width", [](const PictureFile& file) { return file.facts.before.width; });
  add_numbers("input_height", [](const PictureFile& file) { return file.facts.before.height; });
  add_numbers("input_bytes", [](const PictureFile& file) { return file.bytes_before; });
  add_numbers("width", [](const PictureFile& file) { return file.facts.after.width; });
  add_numbers("height", [](const PictureFile& file) { return file.facts.after.height; });
  add_numbers("bytes", [](const PictureFile& file) { return file.facts.bytes; });
  add_texts("error", [](const PictureFile& file) { return file.error; });
  write_text(destination, csv_header(names, ',') + csv_rows(table, ','));
}

}  // namespace

Walk convert_pictures(const fs::path& input, const fs::path& output, const PictureOptions& options,
                      std::optional<PictureFormat> format, Outputs& outputs, const Job& job) {
  check_places(input, output);
  Walk walk = find_pictures(input, output, format, job);
  if (walk.files.empty()) fail("{} has no file that is named as a picture, such as .jpg or .png", input.string());
  Converter converter(input, output, options, outputs);
  job.begin("Converting pictures", walk.files.size());
  job.for_each(walk.files.size(), [&](std::size_t i) {
    if (walk.files[i].error.empty()) converter.convert(walk.files[i]);
    job.advance();
  });
  write_list(walk.files, outputs.stage(output / "images.csv"));
  outputs.commit();
  return walk;
}

Channels channels_of(std::span<const PictureFile> files, bool is_grey) {
  Channels channels;
  for (std::size_t band = 0; band < (is_grey ? 1 : 3); ++band) {
    double pixels = 0;
    double sum = 0;
    double squares = 0;
    for (const PictureFile& file : files) {
      if (!file.error.empty()) continue;
      pixels += 1.0 * file.facts.after.width * file.facts.after.height;
      sum += static_cast<double>(file.facts.sums[band]);
      squares += static_cast<double>(file.facts.squares[band]);
    }
    if (pixels == 0) break;
    channels.means.push_back(sum / pixels / 255);
    channels.deviations.push_back(std::sqrt(std::max(0.0, squares / pixels - std::pow(sum / pixels, 2))) / 255);
  }
  return channels;
}

}  // namespace tamis
