// Outputs appear whole or not at all, and never replace an input.
#pragma once

#include <filesystem>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

namespace tamis {

struct Destination {
  std::filesystem::path path;     // What the user asked for, which gives the format. "-" is standard output.
  std::filesystem::path staging;  // Where to write.
};

// Each file is written beside its place under a hidden name. `commit` moves them all into place; without it, they and
// any folders made for them are removed. Those of a killed run go with the next run there.
class Outputs {
 public:
  Outputs() = default;
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs() { discard(); }

  // A file, or the parts of a table.
  void protect(const std::filesystem::path& input);

  // Creates the file at once, so that a place that cannot be written fails before any long work.
  Destination stage(const std::filesystem::path& path);

  // Has `commit` remove a file that an earlier run wrote with the one that is staged last, unless it is an input.
  void retire(const std::filesystem::path& path);

  // The file staged last goes away first and comes back last, so it never stands beside files of another run. Runs
  // that end together in one folder take turns.
  void commit();

  // For a thread that is about to end the process: removes what is staged, and blocks any other call for good.
  void abandon();

 private:
  bool is_protected(const std::filesystem::path& path) const;
  void discard();

  std::mutex mutex_;
  std::vector<std::filesystem::path> inputs_;
  std::vector<Destination> staged_;
  std::vector<std::filesystem::path> retired_;
  std::vector<std::filesystem::path> folders_;
  std::set<std::filesystem::path> swept_;
  std::vector<int> locks_;
};

void write_text(const Destination& destination, std::string_view text);

}  // namespace tamis
