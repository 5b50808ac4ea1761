// XML events from the parts of a zip archive, by expat.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "tamis/io/zip.h"

namespace tamis {

// Names come without their prefixes.
class XmlElement {
 public:
  XmlElement(const char* name, const char** attributes);

  std::string_view name() const { return name_; }
  // Empty if it is absent.
  std::string_view operator[](std::string_view attribute) const;

 private:
  std::string_view name_;
  const char** attributes_;
};

struct XmlHandlers {
  std::function<void(const XmlElement&)> open;
  // Gets the element's name, and the text since its last child or its start.
  std::function<void(std::string_view, const std::string&)> close;
};

class XmlArchive {
 public:
  static constexpr std::size_t kMostUnpacked = std::size_t{2} << 30U;  // For all the parts that are read.

  explicit XmlArchive(const std::filesystem::path& path) : zip_(path) {}

  // Returns false if there is no such part.
  bool read(const std::string& part, const XmlHandlers& handlers);

 private:
  ZipArchive zip_;
  std::size_t unpacked_ = 0;
};

}  // namespace tamis
