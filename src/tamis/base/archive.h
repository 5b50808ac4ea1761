#pragma once

#include <array>
#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tamis/base/error.h"

namespace tamis {

// Carries a state between processes that run the same build. It is not a file format. A type lists its members once,
// in `void serialise(Archive& archive) { archive(a, b); }`, which both writes and reads them.
class Archive {
 public:
  // An archive that writes.
  Archive() = default;
  // An archive that reads `bytes`, which must outlive it.
  explicit Archive(std::string_view bytes) : mode_(Mode::reading), unread_(bytes) {}

  // The bytes that writing `value` would take.
  template <class T>
  static std::size_t size_of(T& value) {
    Archive archive;
    archive.mode_ = Mode::measuring;
    archive(value);
    return archive.size_;
  }

  const std::string& bytes() const { return written_; }
  bool is_reading() const { return mode_ == Mode::reading; }

  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

 private:
  enum class Mode : std::uint8_t { writing, reading, measuring };

  template <class T>
  void transfer(T& value) {
    if constexpr (requires { value.serialise(*this); }) {
      value.serialise(*this);
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      copy(&value, sizeof(T));
    } else {
      if constexpr (requires { value.resize(0); }) value.resize(length(value.size()));
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        copy(value.data(), value.size() * sizeof(typename T::value_type));
      } else {
        for (auto& item : value) transfer(item);
      }
    }
  }

  template <class T>
  void transfer(std::optional<T>& optional) {
    bool is_there = optional.has_value();
    transfer(is_there);
    if (is_reading()) optional = is_there ? std::optional(T()) : std::nullopt;
    if (optional) transfer(*optional);
  }

  template <class T>
  void transfer(std::set<T>& set) {
    std::vector<T> items(set.begin(), set.end());
    transfer(items);
    if (is_reading()) set = {items.begin(), items.end()};
  }

  template <class Key, class Value, class Less>
  void transfer(std::map<Key, Value, Less>& map) {
    std::vector<Key> keys;
    keys.reserve(map.size());
    for (const auto& entry : map) keys.push_back(entry.first);
    transfer(keys);
    if (is_reading()) {
      map.clear();
      for (Key& key : keys) map.try_emplace(map.end(), std::move(key));
    }
    for (auto& entry : map) transfer(entry.second);
  }

  std::size_t length(std::size_t size) {
    copy(&size, sizeof size);
    if (is_reading() && size > unread_.size()) fail("a serialised state is cut short");
    return size;
  }

  void copy(void* value, std::size_t size) {
    size_ += size;
    if (mode_ == Mode::writing) written_.append(static_cast<const char*>(value), size);
    if (!is_reading() || size == 0) return;
    if (size > unread_.size()) fail("a serialised state is cut short");
    std::memcpy(value, unread_.data(), size);
    unread_.remove_prefix(size);
  }

  Mode mode_ = Mode::writing;
  std::string_view unread_;
  std::string written_;
  std::size_t size_ = 0;
};

}  // namespace tamis
