#include "tamis/io/workbook/xml.h"

#include <expat.h>

#include <exception>

#include "tamis/base/error.h"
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

bool XmlArchive::read(const std::string& part, const XmlHandlers& handlers) {
  const std::optional<std::size_t> size = zip_.size_of(part);
  if (!size) return false;
  if (*size > kMostUnpacked - unpacked_)
    fail("the workbook unpacks to more than the limit of {} GB", kMostUnpacked >> 30U);
  unpacked_ += *size;
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr), XML_ParserFree);
  Parsing parsing{&handlers, parser.get()};
  XML_SetUserData(parser.get(), &parsing);
  XML_SetElementHandler(parser.get(), Parsing::open, Parsing::close);
  XML_SetCharacterDataHandler(parser.get(), Parsing::characters);
  XML_SetStartDoctypeDeclHandler(parser.get(), Parsing::document_type);
  const auto parse = [&](std::string_view bytes) {
    if (XML_Parse(parser.get(), bytes.data(), static_cast<int>(bytes.size()), bytes.empty() ? 1 : 0) == XML_STATUS_OK)
      return;
    if (parsing.failure) std::rethrow_exception(parsing.failure);
    fail("the workbook is damaged: in {}, {}", part, XML_ErrorString(XML_GetErrorCode(parser.get())));
  };
  zip_.read(part, parse);
  parse("");
  return true;
}

}  // namespace tamis
