#include "tamis/io/bytes.h"

#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/io/transform.h>
#include <arrow/util/compression.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#include "tamis/base/files.h"
#include "tamis/infer/numbers.h"
#include "tamis/io/arrow_status.h"
#include "tamis/io/columnar/read_pool.h"
#include "tamis/io/encoding.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

using Stream = std::shared_ptr<arrow::io::InputStream>;

Stream filtered(Stream stream, TextFilter filter) {
  return std::make_shared<arrow::io::TransformInputStream>(
      std::move(stream), [filter = std::move(filter)](const std::shared_ptr<arrow::Buffer>& chunk) {
        return arrow::Result(arrow::Buffer::FromString(filter(std::string_view(*chunk))));
      });
}

[[noreturn]] void fail_to_copy() {
  fail("it could not be copied to a temporary file: {}", std::generic_category().message(errno));
}

void close_file(std::FILE* file) {
  if (file != nullptr) std::ignore = std::fclose(file);
}

std::size_t count_of(char wanted, std::string_view text) {
  std::size_t count = 0;
  // Sums of one byte let the compiler compare a whole vector at a time.
  for (constexpr std::size_t kRun = 240; text.size() >= kRun; text.remove_prefix(kRun)) {
    std::uint8_t run = 0;
    for (std::size_t i = 0; i < kRun; ++i) run += text[i] == wanted ? 1 : 0;
    count += run;
  }
  return count + static_cast<std::size_t>(std::ranges::count(text, wanted));
}

}  // namespace

std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(), to_lower);
  return extension;
}

arrow::Compression::type compression_of(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".gz") return arrow::Compression::GZIP;
  if (extension == ".bz2") return arrow::Compression::BZ2;
  return extension == ".zst" ? arrow::Compression::ZSTD : arrow::Compression::UNCOMPRESSED;
}

TemporaryFile::TemporaryFile() : file_(std::tmpfile(), close_file) {
  if (!file_) fail_to_copy();
}

void TemporaryFile::append(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() || std::fflush(file_.get()) != 0)
    fail_to_copy();
}

std::filesystem::path TemporaryFile::path() const { return fmt::format("/proc/self/fd/{}", fileno(file_.get())); }

std::optional<TemporaryFile> copy_if_piped(const std::filesystem::path& path) {
  if (path != "-") check_is_file(path);
  if (path != "-" && std::filesystem::is_regular_file(path)) return std::nullopt;
  const std::shared_ptr<std::FILE> in(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rb"),
                                      close_file);
  if (!in) fail_to_copy();
  TemporaryFile copy;
  std::array<char, 65'536> block{};
  while (std::feof(in.get()) == 0) {
    copy.append({block.data(), std::fread(block.data(), 1, block.size(), in.get())});
    if (std::ferror(in.get()) != 0) fail_to_copy();
  }
  return copy;
}

std::shared_ptr<arrow::io::RandomAccessFile> open_file(const std::filesystem::path& path) {
  const std::optional<TemporaryFile> copy = copy_if_piped(path);
  return checked(arrow::io::ReadableFile::Open((copy ? copy->path() : path).string(), read_pool()));
}

TextFile::TextFile(std::shared_ptr<arrow::io::RandomAccessFile> file, arrow::Compression::type compression,
                   std::string encoding)
    : file_(std::move(file)), compression_(compression), encoding_(std::move(encoding)) {
  if (names_utf8(encoding_)) encoding_.clear();
}

void TextFile::rewind() {
  text_ = raw_ = checked(arrow::io::RandomAccessFile::GetStream(file_, 0, checked(file_->GetSize())));
  if (compression_ != arrow::Compression::UNCOMPRESSED) {
    text_ =
        checked(arrow::io::CompressedInputStream::Make(checked(arrow::util::Codec::Create(compression_)).get(), text_));
  }
  if (!encoding_.empty())
    text_ = filtered(text_, std::bind_front(&Transcoder::convert, std::make_shared<Transcoder>(encoding_)));
  if (make_filter_) text_ = filtered(text_, make_filter_());
}

std::size_t TextFile::read(char* out, std::size_t size) {
  return static_cast<std::size_t>(checked(text_->Read(static_cast<std::int64_t>(size), out)));
}

std::string TextFile::head() {
  std::string text(1024, '\0');
  rewind();
  text.resize(read(text.data(), text.size()));
  return text;
}

double TextFile::share_read() const {
  return static_cast<double>(checked(raw_->Tell())) /
         static_cast<double>(std::max<std::int64_t>(1, checked(file_->GetSize())));
}

std::size_t count_line_ends(std::string_view text) {
  std::size_t count = count_of('\n', text);
  for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    count += at + 1 < text.size() && text[at + 1] == '\n' ? 0 : 1;
  }
  return count;
}

void check_utf8(std::string_view text, std::size_t first_line) {
  // UTF-16 without a byte order mark can be valid UTF-8, apart from its zeros.
  const std::size_t bad = std::min(find_invalid_utf8(text), text.find('\0'));
  if (bad == std::string_view::npos) return;
  fail("line {} is not UTF-8 text. {}", first_line + count_line_ends(text.substr(0, bad)), encoding_advice());
}

}  // namespace tamis
