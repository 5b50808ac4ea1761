#include "tamis/image/journal.h"

#include <sstream>

#include "tamis/base/error.h"

namespace tamis {
namespace {

template <class Entry, class Visit>
void for_each_number(Entry& entry, const Visit& visit) {
  auto& facts = entry.facts;
  visit(entry.output), visit(entry.stamp), visit(facts.bytes);
  for (auto* size : {&facts.before, &facts.after}) visit(size->width), visit(size->height);
  for (std::size_t band = 0; band < 3; ++band) visit(facts.sums[band]), visit(facts.squares[band]);
}

}  // namespace

// An entry is a line of numbers that ends in a full stop, so one that a kill cut short is passed over.
Journal::Journal(const std::filesystem::path& folder) : path_(folder / kName) {
  std::ifstream file(path_);
  for (std::string line; std::getline(file, line);) {
    Entry entry;
    std::istringstream numbers(line);
    for_each_number(entry, [&](auto& number) { numbers >> number; });
    if (numbers && line.ends_with('.')) entries_[{entry.output, entry.facts.bytes}] = entry;
  }
}

const Journal::Entry* Journal::find(std::uint64_t output, std::size_t bytes) const {
  const auto found = entries_.find({output, bytes});
  return found == entries_.end() ? nullptr : &found->second;
}

void Journal::append(const Entry& entry) {
  if (!file_.is_open()) file_.open(path_, std::ios::app);
  file_ << '\n';
  for_each_number(entry, [&](auto number) { file_ << number << ' '; });
  if (!(file_ << '.' << std::flush)) fail("{} cannot be written", path_.string());
}

}  // namespace tamis
