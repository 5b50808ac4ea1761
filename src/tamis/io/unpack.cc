#include "tamis/io/unpack.h"

#include <bzlib.h>
#include <zlib.h>
#include <zstd.h>
#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "tamis/base/error.h"

namespace tamis {
namespace {

using Bytes = std::span<char>;

constexpr std::size_t kLongestStep = std::size_t{1} << 30U;

[[noreturn]] void fail_to_unpack() { fail("it cannot be unpacked: the file is damaged or cut short"); }

// Each of these unpacks one stream. `step` moves past the bytes that it took and gave, and says whether that ended it.
class Gzip {
 public:
  Gzip() {
    if (inflateInit2(&stream_, MAX_WBITS + 32) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() { inflateEnd(&stream_); }

  bool step(Bytes& in, Bytes& out) {
    std::tie(stream_.next_in, stream_.avail_in) =
        std::pair(static_cast<Bytef*>(static_cast<void*>(in.data())), static_cast<uInt>(in.size()));
    std::tie(stream_.next_out, stream_.avail_out) =
        std::pair(static_cast<Bytef*>(static_cast<void*>(out.data())), static_cast<uInt>(out.size()));
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) fail_to_unpack();
    std::tie(in, out) = std::pair(in.last(stream_.avail_in), out.last(stream_.avail_out));
    return status == Z_STREAM_END;
  }

 private:
  z_stream stream_{};
};

class Bzip2 {
 public:
  Bzip2() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  Bzip2(const Bzip2&) = delete;
  Bzip2& operator=(const Bzip2&) = delete;
  ~Bzip2() { BZ2_bzDecompressEnd(&stream_); }

  bool step(Bytes& in, Bytes& out) {
    std::tie(stream_.next_in, stream_.avail_in) = std::pair(in.data(), static_cast<unsigned>(in.size()));
    std::tie(stream_.next_out, stream_.avail_out) = std::pair(out.data(), static_cast<unsigned>(out.size()));
    const int status = BZ2_bzDecompress(&stream_);
    if (status != BZ_OK && status != BZ_STREAM_END) fail_to_unpack();
    std::tie(in, out) = std::pair(in.last(stream_.avail_in), out.last(stream_.avail_out));
    return status == BZ_STREAM_END;
  }

 private:
  bz_stream stream_{};
};

class Zstd {
 public:
  bool step(Bytes& in, Bytes& out) {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_.get(), &to, &from);
    if (ZSTD_isError(status) != 0) fail_to_unpack();
    std::tie(in, out) = std::pair(in.subspan(from.pos), out.subspan(to.pos));
    return status == 0;
  }

 private:
  std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream_{ZSTD_createDStream(), ZSTD_freeDStream};
};

template <class Codec>
class Unpacker {
 public:
  explicit Unpacker(ByteReader packed) : packed_(std::move(packed)) {}

  std::size_t read(char* start, std::size_t size) {
    std::size_t done = 0;
    while (done < size) {
      if (in_.empty()) in_ = {block_.data(), packed_(block_.data(), block_.size())};
      const bool is_spent = in_.empty();
      if (is_spent && !codec_) break;
      if (!codec_) codec_ = std::make_unique<Codec>();
      Bytes out(start + done, std::min(size - done, kLongestStep));
      if (codec_->step(in_, out)) codec_.reset();
      if (is_spent && codec_ && out.data() == start + done) fail_to_unpack();
      done = static_cast<std::size_t>(out.data() - start);
    }
    return done;
  }

 private:
  ByteReader packed_;
  std::vector<char> block_ = std::vector<char>(std::size_t{1} << 16U);
  Bytes in_;
  std::unique_ptr<Codec> codec_;  // Null between streams.
};

template <class Codec>
ByteReader reader_of(ByteReader packed) {
  return std::bind_front(&Unpacker<Codec>::read, std::make_shared<Unpacker<Codec>>(std::move(packed)));
}

}  // namespace

ByteReader unpacked(ByteReader packed, Compression compression) {
  if (compression == Compression::none) return packed;
  if (compression == Compression::zstd) return reader_of<Zstd>(std::move(packed));
  return (compression == Compression::gzip ? reader_of<Gzip> : reader_of<Bzip2>)(std::move(packed));
}

}  // namespace tamis
