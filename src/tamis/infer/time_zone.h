// Instants to the times that clocks show in a zone, and back. The rules are the IANA database's.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tamis {

// It remembers the last offset that it found, so each thread needs its own.
class TimeZone {
 public:
  // A name such as Asia/Shanghai, or an offset such as +08:00 or GMT+08:00. Anything else is an error.
  explicit TimeZone(std::string_view name);

  // Nothing where that would be an error.
  static std::optional<TimeZone> find(std::string_view name);
  // Whether its clocks have not changed since 2000.
  bool is_fixed() const;

  // Ticks count from the start of 1970.
  std::int64_t to_local(std::int64_t ticks, std::int64_t ticks_per_second);
  // A time that the clocks skip or repeat takes the offset from before they changed, as in Java and so in Spark.
  std::int64_t to_utc(std::int64_t ticks, std::int64_t ticks_per_second);

 private:
  const std::chrono::time_zone* zone_ = nullptr;  // Null for a fixed offset.
  std::chrono::sys_info last_{};
};

}  // namespace tamis
