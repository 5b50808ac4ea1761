#include "tamis/io/encoding.h"

#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {
namespace {

// To ICU, cp949 and its like are IBM's code pages. To Python and most people they are those of Windows.
std::string icu_name(const std::string& encoding) {
  for (const int page : {874, 932, 936, 949, 950, 1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 1258}) {
    if (ucnv_compareNames(encoding.c_str(), fmt::format("cp{}", page).c_str()) == 0)
      return fmt::format("windows-{}", page);
  }
  return encoding;
}

std::shared_ptr<UConverter> open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  std::shared_ptr<UConverter> converter(ucnv_open(icu_name(encoding).c_str(), &status), ucnv_close);
  ucnv_setToUCallBack(converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0) misuse("{} does not know {}", hint("encoding"), in_quotes(encoding));
  return converter;
}

}  // namespace

bool names_utf8(const std::string& encoding) {
  return ucnv_compareNames(encoding.c_str(), "utf-8") == 0 || ucnv_compareNames(encoding.c_str(), "utf-8-sig") == 0;
}

Transcoder::Transcoder(const std::string& encoding)
    : encoding_(encoding), from_(open_converter(encoding)), to_(open_converter("UTF-8")) {}

std::string Transcoder::convert(std::string_view chunk) {
  std::string text(4 * chunk.size() + 64, '\0');
  char* out = text.data();
  const char* in = chunk.empty() ? "" : chunk.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_convertEx(to_.get(), from_.get(), &out, out + text.size(), &in, in + chunk.size(), pivot_.data(), &pivot_source_,
                 &pivot_target_, pivot_.data() + pivot_.size(), 0, static_cast<UBool>(chunk.empty()), &status);
  text.resize(static_cast<std::size_t>(out - text.data()));
  line_ += static_cast<std::size_t>(std::ranges::count(text, '\n'));
  if (U_FAILURE(status) != 0) fail("line {} is not valid {}. {}", line_, encoding_, encoding_advice());
  return text;
}

std::string to_utf8(std::string_view text, const std::string& encoding) {
  Transcoder transcoder(encoding);
  const std::string most = transcoder.convert(text);
  return most + transcoder.convert("");
}

}  // namespace tamis
