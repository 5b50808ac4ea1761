#pragma once

#include <cstring>
#include <map>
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
  explicit Archive(std::string_view bytes) : reading_(true), unread_(bytes) {}

  const std::string& bytes() const { return written_; }

  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

 private:
  template <class T>
  void transfer(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      copy(&value, sizeof(T));
    } else if constexpr (requires { value.serialise(*this); }) {
      value.serialise(*this);
    } else {
      value.resize(length(value.size()));
      for (auto& item : value) transfer(item);
    }
  }

  template <class Key, class Value, class Less>
  void transfer(std::map<Key, Value, Less>& map) {
    std::vector<Key> keys;
    keys.reserve(map.size());
    for (const auto& entry : map) keys.push_back(entry.first);
    transfer(keys);
    if (reading_) map.clear();
    for (const Key& key : keys) transfer(map[key]);
  }

  std::size_t length(std::size_t size) {
    copy(&size, sizeof size);
    if (reading_ && size > unread_.size()) fail("a serialised state is cut short");
    return size;
  }

  void copy(void* value, std::size_t size) {
    if (!reading_) {
      written_.append(static_cast<const char*>(value), size);
      return;
    }
    if (size > unread_.size()) fail("a serialised state is cut short");
    std::memcpy(value, unread_.data(), size);
    unread_.remove_prefix(size);
  }

  bool reading_ = false;
  std::string_view unread_;
  std::string written_;
};

}  // namespace tamis
