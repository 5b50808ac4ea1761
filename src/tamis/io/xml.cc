#include "tamis/io/xml.h"

#include <expat.h>
#include <minizip/mz.h>
#include <minizip/mz_strm.h>
#include <minizip/mz_zip.h>
#include <minizip/mz_zip_rw.h>

#include <exception>
#include <vector>

#include "tamis/base/error.h"
#include "tamis/base/files.h"
#include "tamis/io/read.h"

namespace tamis {
namespace {

constexpr std::size_t kDeepest = 64;

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

// Expat's callbacks, through which no exception may pass.
struct Parsing {
  const XmlHandlers* handlers;
  XML_Parser parser;
  std::string text;
  std::size_t depth = 0;
  std::exception_ptr failure;

  template <class Work>
  static void guard(void* data, const Work& work) {
    auto& self = *static_cast<Parsing*>(data);
    try {
      if (!self.failure) work(self);
    } catch (...) {
      self.failure = std::current_exception();
      XML_StopParser(self.parser, XML_FALSE);
    }
  }

  static void open(void* data, const char* name, const char** attributes) {
    guard(data, [&](Parsing& self) {
      if (++self.depth > kDeepest) fail("the workbook's XML is nested more than {} levels deep", kDeepest);
      self.text.clear();
      if (self.handlers->open) self.handlers->open(XmlElement(name, attributes));
    });
  }

  static void close(void* data, const char* name) {
    guard(data, [&](Parsing& self) {
      --self.depth;
      if (self.handlers->close) self.handlers->close(without_prefix(name), self.text);
      self.text.clear();
    });
  }

  static void characters(void* data, const char* text, int size) {
    guard(data, [&](Parsing& self) {
      self.text.append(text, static_cast<std::size_t>(size));
      if (self.text.size() > kLongestCell) fail("a cell is longer than the limit of {} MB", kLongestCell >> 20U);
    });
  }

  // A workbook has no document type, and one could define entities that expand without bound.
  static void document_type(void* data, const char* /*name*/, const char* /*system*/, const char* /*id*/,
                            int /*subset*/) {
    guard(data, [](Parsing&) { fail("the workbook is damaged: its XML declares a document type"); });
  }
};

}  // namespace

XmlElement::XmlElement(const char* name, const char** attributes)
    : name_(without_prefix(name)), attributes_(attributes) {}

std::string_view XmlElement::operator[](std::string_view attribute) const {
  for (const char** pair = attributes_; *pair != nullptr; pair += 2) {
    if (without_prefix(pair[0]) == attribute) return pair[1];
  }
  return {};
}

XmlArchive::XmlArchive(const std::filesystem::path& path)
    : zip_(mz_zip_reader_create(), [](void* reader) { mz_zip_reader_delete(&reader); }) {
  check_is_file(path);
  if (mz_zip_reader_open_file(zip_.get(), path.c_str()) != MZ_OK) {
    fail(
        "this is not an .xlsx workbook: it is damaged, has a password, or is in the old .xls format. Save it again as "
        ".xlsx or CSV");
  }
}

bool XmlArchive::read(const std::string& part, const XmlHandlers& handlers) {
  mz_zip_file* entry = nullptr;
  if (mz_zip_reader_locate_entry(zip_.get(), part.c_str(), 1) != MZ_OK ||
      mz_zip_reader_entry_get_info(zip_.get(), &entry) != MZ_OK) {
    return false;
  }
  const auto stated = static_cast<std::size_t>(entry->uncompressed_size);
  if (stated > kMostUnpacked - unpacked_)
    fail("the workbook unpacks to more than the limit of {} GB", kMostUnpacked >> 30U);
  unpacked_ += stated;
  const auto damaged = [&](std::string_view how) { fail("the workbook is damaged: in {}, {}", part, how); };
  std::unique_ptr<void, decltype(&mz_zip_reader_entry_close)> open_entry(zip_.get(), mz_zip_reader_entry_close);
  if (mz_zip_reader_entry_open(zip_.get()) != MZ_OK) damaged("the data cannot be unpacked");

  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr), XML_ParserFree);
  Parsing parsing{&handlers, parser.get()};
  XML_SetUserData(parser.get(), &parsing);
  XML_SetElementHandler(parser.get(), Parsing::open, Parsing::close);
  XML_SetCharacterDataHandler(parser.get(), Parsing::characters);
  XML_SetStartDoctypeDeclHandler(parser.get(), Parsing::document_type);
  std::vector<char> block(std::size_t{1} << 16U);
  std::size_t total = 0;
  for (int size = 1; size > 0;) {
    size = mz_zip_reader_entry_read(zip_.get(), block.data(), static_cast<int>(block.size()));
    total += static_cast<std::size_t>(std::max(size, 0));
    if (size < 0 || total > stated) damaged("the data cannot be unpacked");
    if (XML_Parse(parser.get(), block.data(), size, static_cast<int>(size == 0)) == XML_STATUS_OK) continue;
    if (parsing.failure) std::rethrow_exception(parsing.failure);
    damaged(XML_ErrorString(XML_GetErrorCode(parser.get())));
  }
  if (mz_zip_reader_entry_close(open_entry.release()) != MZ_OK) damaged("the checksum is wrong");
  return true;
}

}  // namespace tamis
