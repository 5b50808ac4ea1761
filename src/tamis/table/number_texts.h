// Spells many numbers at once, for text files. Each gets the shortest digits that read back to the same bits, and a gap
// gets none. One that would look as if it had a thousands separator, such as 1.125, ends in a 0.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace tamis {

class NumberTexts {
 public:
  static constexpr std::size_t kLongest = 24;
  // How far `write` may reach past its start.
  static constexpr std::size_t kRoom = 2 * kLongest + 2;

  // A place has kLongest characters, and then a byte for each of these.
  enum Field : std::uint8_t {
    kHasSign,
    kFirst,     // Where the whole part starts among the characters.
    kWhole,     // Its length. The fraction follows it.
    kUnsigned,  // The length of both, with the point.
  };
  static constexpr std::size_t kPlaceWords = 4;
  static constexpr std::size_t kMostLanes = 8;  // So many places are spare at the end.

  // A place for each, instead of the earlier ones.
  void spell(std::span<const double> values);

  // Returns the end of the number. The copies have a fixed size, so nothing here branches.
  char* write(std::size_t place, char* out) const {
    const auto* text = reinterpret_cast<const std::uint8_t*>(&words_[place * kPlaceWords]);  // NOLINT(*-cast)
    const std::uint8_t* whole = text + text[kLongest + kFirst];
    const std::size_t whole_length = text[kLongest + kWhole];
    const std::size_t length = text[kLongest + kUnsigned];
    char* start = out + text[kLongest + kHasSign];
    *out = '-';
    std::memcpy(start, whole, kLongest);
    start[whole_length] = '.';
    std::memcpy(start + whole_length + 1, whole + whole_length, kLongest);
    return start + length;
  }

 private:
  std::vector<std::int64_t> words_;
};

}  // namespace tamis
