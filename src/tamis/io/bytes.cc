#include "tamis/io/bytes.h"

#include <simdjson.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#include "tamis/base/error.h"
#include "tamis/base/files.h"
#include "tamis/infer/numbers.h"
#include "tamis/io/encoding.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

ByteReader filtered(ByteReader source, TextFilter filter) {
  struct State {
    std::string ready;
    std::size_t given = 0;
    bool has_ended = false;
  };
  return [source = std::move(source), filter = std::move(filter), state = std::make_shared<State>()](char* out,
                                                                                                     std::size_t size) {
    for (std::size_t done = 0;;) {
      const std::size_t count = state->ready.copy(out + done, size - done, state->given);
      state->given += count;
      done += count;
      if (done == size || state->has_ended) return done;
      std::string chunk(size, '\0');
      chunk.resize(source(chunk.data(), size));
      *state = {filter(chunk), 0, chunk.empty()};
    }
  };
}

[[noreturn]] void fail_to_read() { fail("{}", std::generic_category().message(errno)); }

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

Compression compression_of(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".gz") return Compression::gzip;
  if (extension == ".bz2") return Compression::bzip2;
  return extension == ".zst" ? Compression::zstd : Compression::none;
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

File open_file(const std::filesystem::path& path) {
  const std::optional<TemporaryFile> copy = copy_if_piped(path);
  const std::shared_ptr<std::FILE> file(std::fopen((copy ? copy->path() : path).c_str(), "rbe"), close_file);
  const off_t size = file ? lseek(fileno(file.get()), 0, SEEK_END) : -1;
  if (size < 0) fail_to_read();
  return {static_cast<std::size_t>(size), [file](std::size_t offset, char* out, std::size_t wanted) {
            std::size_t done = 0;
            for (ssize_t count = 1; done < wanted && count != 0;
                 done += static_cast<std::size_t>(std::max<ssize_t>(count, 0))) {
              count = pread(fileno(file.get()), out + done, wanted - done, static_cast<off_t>(offset + done));
              if (count < 0 && errno != EINTR) fail_to_read();
            }
            return done;
          }};
}

File as_file(std::string bytes) {
  const auto held = std::make_shared<const std::string>(std::move(bytes));
  return {held->size(),
          [held](std::size_t offset, char* out, std::size_t size) { return held->copy(out, size, offset); }};
}

TextFile::TextFile(File file, Compression compression, std::string encoding)
    : file_(std::move(file)), compression_(compression), encoding_(std::move(encoding)) {
  if (names_utf8(encoding_)) encoding_.clear();
}

void TextFile::rewind() {
  offset_ = std::make_shared<std::size_t>(0);
  const auto next = [file = file_, offset = offset_](char* out, std::size_t size) {
    const std::size_t count = file.read(*offset, out, std::min(size, file.size - *offset));
    *offset += count;
    return count;
  };
  text_ = unpacked(next, compression_);
  if (!encoding_.empty())
    text_ = filtered(text_, std::bind_front(&Transcoder::convert, std::make_shared<Transcoder>(encoding_)));
  if (make_filter_) text_ = filtered(text_, make_filter_());
}

std::string TextFile::head() {
  std::string text(1024, '\0');
  rewind();
  text.resize(read(text.data(), text.size()));
  return text;
}

double TextFile::share_read() const {
  return static_cast<double>(*offset_) / static_cast<double>(std::max<std::size_t>(1, file_.size));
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
  const std::size_t zero = text.find('\0');
  if (zero == std::string_view::npos && simdjson::validate_utf8(text)) return;
  const std::size_t bad = std::min(find_invalid_utf8(text), zero);
  fail("line {} is not UTF-8 text. {}", first_line + count_line_ends(text.substr(0, bad)), encoding_advice());
}

}  // namespace tamis
