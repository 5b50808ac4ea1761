#include "tamis/base/memory.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

#include "tamis/base/error.h"
#include "tamis/base/words.h"

namespace tamis {

std::size_t usual_memory() {
  auto least = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  // A line is "0::/group" in the second version of control groups, and "4:memory:/group" in the first. Any group above
  // may have a limit.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_second = line.starts_with("0::/");
    if (!is_second && line.find(":memory:/") == std::string::npos) continue;
    const std::filesystem::path root = is_second ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
      if (std::size_t limit = 0;
          std::ifstream(root / group / (is_second ? "memory.max" : "memory.limit_in_bytes")) >> limit)
        least = std::min(least, limit);
      if (!group.has_relative_path()) break;
    }
  }
  return std::max(kLeastMemory, least / 2);
}

void check_fits(double bytes, std::size_t memory, std::string_view what, const Message& remedy) {
  if (bytes <= static_cast<double>(usable(memory))) return;
  std::size_t enough = memory;
  while (static_cast<double>(usable(enough)) < bytes) enough += enough / 16;
  fail("{} would not fit in {} MB. Give {} or more{}{}", what, grouped(memory >> 20U),
       hint("memory", fmt::format("{}MB", ((enough >> 26U) + 1) << 6U)), remedy.empty() ? "" : ", or ", remedy);
}

void release_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void reuse_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 16 << 20U);
  mallopt(M_TRIM_THRESHOLD, 32 << 20U);
#endif
}

}  // namespace tamis
