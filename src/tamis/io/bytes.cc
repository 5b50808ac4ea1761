#include "tamis/io/bytes.h"

#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/io/transform.h>
#include <arrow/util/compression.h>
#include <unicode/ucnv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#include "tamis/base/files.h"
#include "tamis/infer/numbers.h"
#include "tamis/io/arrow_status.h"
#include "tamis/io/read_pool.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::string_view kEncodingAdvice =
    "Name its encoding with --encoding, such as gbk, gb18030, utf-16 or windows-1252";

std::shared_ptr<UConverter> open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  std::shared_ptr<UConverter> converter(ucnv_open(encoding.c_str(), &status), ucnv_close);
  ucnv_setToUCallBack(converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0) misuse("--encoding does not know {}", in_quotes(encoding));
  return converter;
}

// Converts a stream chunk by chunk. An empty chunk ends it.
class Transcoder {
 public:
  explicit Transcoder(const std::string& encoding)
      : encoding_(encoding), from_(open_converter(encoding)), to_(open_converter("UTF-8")) {}

  std::shared_ptr<arrow::Buffer> convert(std::string_view chunk) {
    std::string text(4 * chunk.size() + 64, '\0');
    char* out = text.data();
    const char* in = chunk.empty() ? "" : chunk.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convertEx(to_.get(), from_.get(), &out, out + text.size(), &in, in + chunk.size(), pivot_.data(),
                   &pivot_source_, &pivot_target_, pivot_.data() + pivot_.size(), 0, static_cast<UBool>(chunk.empty()),
                   &status);
    text.resize(static_cast<std::size_t>(out - text.data()));
    line_ += static_cast<std::size_t>(std::ranges::count(text, '\n'));
    if (U_FAILURE(status) != 0) fail("line {} is not valid {}. {}", line_, encoding_, kEncodingAdvice);
    return arrow::Buffer::FromString(std::move(text));
  }

 private:
  std::string encoding_;
  std::shared_ptr<UConverter> from_;
  std::shared_ptr<UConverter> to_;
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_source_ = pivot_.data();
  UChar* pivot_target_ = pivot_.data();
  std::size_t line_ = 1;
};

std::shared_ptr<arrow::io::RandomAccessFile> spool(const std::filesystem::path& path) {
  const auto close = [](std::FILE* file) { std::ignore = std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> in(path == "-" ? fdopen(dup(STDIN_FILENO), "rb")
                                                                   : std::fopen(path.c_str(), "rb"));
  const std::unique_ptr<std::FILE, decltype(close)> copy(std::tmpfile());
  std::array<char, 65'536> block{};
  bool copying = in && copy;
  while (copying && std::feof(in.get()) == 0) {
    const std::size_t size = std::fread(block.data(), 1, block.size(), in.get());
    copying = std::ferror(in.get()) == 0 && std::fwrite(block.data(), 1, size, copy.get()) == size;
  }
  if (!copying || std::fflush(copy.get()) != 0) {
    fail("it could not be copied to a temporary file: {}", std::generic_category().message(errno));
  }
  return checked(arrow::io::ReadableFile::Open(dup(fileno(copy.get()))));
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
  return extension == ".zst" ? arrow::Compression::ZSTD : arrow::Compression::UNCOMPRESSED;
}

std::shared_ptr<arrow::io::RandomAccessFile> open_file(const std::filesystem::path& path) {
  if (path != "-") check_is_file(path);
  if (path == "-" || !std::filesystem::is_regular_file(path)) return spool(path);
  return checked(arrow::io::ReadableFile::Open(path.string(), read_pool()));
}

TextFile::TextFile(std::shared_ptr<arrow::io::RandomAccessFile> file, arrow::Compression::type compression,
                   std::string encoding)
    : file_(std::move(file)), compression_(compression), encoding_(std::move(encoding)) {
  // Python's name for UTF-8 with a byte order mark.
  if (ucnv_compareNames(encoding_.c_str(), "utf-8") == 0 || ucnv_compareNames(encoding_.c_str(), "utf-8-sig") == 0)
    encoding_.clear();
}

void TextFile::rewind() {
  text_ = raw_ = checked(arrow::io::RandomAccessFile::GetStream(file_, 0, checked(file_->GetSize())));
  if (compression_ != arrow::Compression::UNCOMPRESSED) {
    text_ =
        checked(arrow::io::CompressedInputStream::Make(checked(arrow::util::Codec::Create(compression_)).get(), text_));
  }
  if (encoding_.empty()) return;
  text_ = std::make_shared<arrow::io::TransformInputStream>(
      text_, [transcoder = std::make_shared<Transcoder>(encoding_)](const std::shared_ptr<arrow::Buffer>& chunk) {
        return arrow::Result(transcoder->convert(std::string_view(*chunk)));
      });
}

std::size_t TextFile::read(char* out, std::size_t size) {
  return static_cast<std::size_t>(checked(text_->Read(static_cast<std::int64_t>(size), out)));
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
  fail("line {} is not UTF-8 text. {}", first_line + count_line_ends(text.substr(0, bad)), kEncodingAdvice);
}

}  // namespace tamis
