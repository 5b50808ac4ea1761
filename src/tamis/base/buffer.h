#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace tamis {

// Uninitialised memory. Large blocks ask for huge pages, which makes touching them first several times cheaper.
std::shared_ptr<void> allocate_bytes(std::size_t size);

// A run of values that shares the ownership of its memory, which may be another library's. Copies and slices are
// cheap. Only the code that allocated a buffer writes to it, and only before handing it on.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(std::span<const T> values, std::shared_ptr<const void> owner) : values_(values), owner_(std::move(owner)) {}

  // `size` values, not initialised.
  explicit Buffer(std::size_t size) : owner_(allocate_bytes(size * sizeof(T))) {
    values_ = {static_cast<const T*>(owner_.get()), size};
  }

  static Buffer copy_of(std::span<const T> values) {
    Buffer buffer(values.size());
    std::ranges::copy(values, buffer.writable());
    return buffer;
  }

  // A buffer of `value_at(i)` for each i below `size`.
  template <class Function>
  static Buffer generate(std::size_t size, const Function& value_at) {
    Buffer buffer(size);
    T* out = buffer.writable();
    for (std::size_t i = 0; i < size; ++i) out[i] = value_at(i);
    return buffer;
  }

  T* writable() { return const_cast<T*>(values_.data()); }
  const T* data() const { return values_.data(); }
  std::size_t size() const { return values_.size(); }
  bool empty() const { return values_.empty(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }
  const T& operator[](std::size_t i) const { return values_[i]; }
  const std::shared_ptr<const void>& owner() const { return owner_; }

  Buffer slice(std::size_t first, std::size_t count) const { return {values_.subspan(first, count), owner_}; }

  // The same values, which also keep `other` alive: for values that point into it.
  Buffer holding(std::shared_ptr<const void> other) const {
    using Owner = std::shared_ptr<const void>;
    return {values_, std::make_shared<std::pair<Owner, Owner>>(owner_, std::move(other))};
  }

 private:
  std::span<const T> values_;
  std::shared_ptr<const void> owner_;
};

}  // namespace tamis
