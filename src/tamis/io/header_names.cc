#include "tamis/io/header_names.h"

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/names.h"

namespace tamis {

std::vector<std::string> distinct_names(std::span<const std::string> header, Findings& findings) {
  UniqueNames unique;
  std::vector<std::string> names(header.size());
  // Names that are given come first, so that a made-up one never takes their place.
  for (std::size_t j = 0; j < header.size(); ++j) {
    if (!header[j].empty() && unique.reserve(header[j])) names[j] = header[j];
  }
  std::vector<std::string> renamed;
  for (std::size_t j = 0; j < header.size(); ++j) {
    if (!names[j].empty()) continue;
    names[j] = unique.claim(header[j].empty() ? fmt::format("column_{}", j + 1) : header[j]);
    if (!header[j].empty()) renamed.push_back(printable(names[j]));
  }
  if (!renamed.empty()) {
    findings.push_back({Topic::layout, "", renamed.size(), "repeated names were numbered: " + listed(renamed, 5)});
  }
  return names;
}

}  // namespace tamis
