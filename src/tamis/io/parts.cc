#include "tamis/io/parts.h"

#include <glob.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>
#include <set>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/io/file_type.h"

namespace tamis {
namespace {

namespace fs = std::filesystem;

using Keys = std::map<std::string, std::string>;

// Hidden files, and such as _SUCCESS, are no parts.
bool is_hidden(const fs::path& path) {
  const std::string name = path.filename().string();
  return name.starts_with('.') || name.starts_with("~$") ||
         (name.starts_with('_') && name.find('=') == std::string::npos);
}

// Such a table keeps the files of its old versions, and only its log says which rows are current.
void refuse_versioned(const fs::path& folder) {
  std::error_code error;
  const fs::path start = fs::weakly_canonical(fs::absolute(folder.empty() ? "." : folder), error);
  for (fs::path above = start.has_filename() ? start : start.parent_path(); above.has_filename();
       above = above.parent_path()) {
    const auto is_iceberg_log = [](const fs::path& path) {
      return path.string().ends_with("metadata.json") && path.filename() != "metadata.json";
    };
    const std::string_view kind = fs::is_directory(above / "_delta_log", error) ? "a Delta Lake"
                                  : fs::is_directory(above / ".hoodie", error)  ? "a Hudi"
                                  : std::ranges::any_of(fs::directory_iterator(above / "metadata", error),
                                                        is_iceberg_log, &fs::directory_entry::path)
                                      ? "an Iceberg"
                                      : "";
    if (!kind.empty())
      fail(
          "it is {} table, whose files also hold deleted rows. Read it with Spark or its own library, and save it as "
          "Parquet",
          kind);
    if (above.filename() != "data" && above.filename().string().find('=') == std::string::npos) return;
  }
}

void add_tables(const fs::path& top, std::vector<fs::path>& parts) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(top, fs::directory_options::follow_directory_symlink, error), end;
       !error && entry != end; entry.increment(error)) {
    const fs::path& path = entry->path();
    if (is_hidden(path) || path.filename().string().find('=') == std::string::npos) entry.disable_recursion_pending();
    if (!is_hidden(path) && named_format(path) && !entry->is_directory()) parts.push_back(path);
  }
  if (error) fail("it cannot be read: {}", error.message());
}

// %2F is a slash.
std::string unescaped(std::string_view name) {
  std::string plain;
  for (; !name.empty(); name.remove_prefix(1)) {
    unsigned char code = 0;
    const bool is_escape =
        name[0] == '%' && name.size() >= 3 && std::from_chars(&name[1], &name[1] + 2, code, 16).ptr == &name[1] + 2;
    plain += is_escape ? static_cast<char>(code) : name[0];
    name.remove_prefix(is_escape ? 2 : 0);
  }
  return plain;
}

// What the folders between `top` and a part say of its rows, as Spark and Hive write them.
Keys keys_of(const fs::path& part, const fs::path& top) {
  Keys keys;
  const auto own = std::mismatch(part.begin(), part.end(), top.begin(), top.end()).first;
  for (auto folder = own; folder != part.end() && std::next(folder) != part.end(); ++folder) {
    const std::string name = folder->string();
    const std::size_t sign = name.find('=');
    if (sign == std::string::npos || sign == 0) continue;
    const std::string value = name.substr(sign + 1);
    keys[unescaped(name.substr(0, sign))] = value == "__HIVE_DEFAULT_PARTITION__" ? "" : unescaped(value);
  }
  return keys;
}

class PartsSource final : public Source {
 public:
  PartsSource(fs::path top, std::vector<fs::path> paths, ReadOptions options)
      : top_(std::move(top)), paths_(std::move(paths)), options_(std::move(options)) {
    for (const fs::path& path : paths_)
      labels_->push_back((fs::is_directory(top_) ? path.lexically_relative(top_) : path).string());
    if (format_of(paths_[0]) == Format::json_lines) gather_keys();
    const std::shared_ptr<const Part> first = open_from(0);
    if (!first) fail("none of its parts has rows");
    first_ = first->number;
    dialect_ = first->source->dialect();
    dialect_.format = fmt::format("{} of {}", counted(paths_.size(), "part"), dialect_.format);
  }

  const std::vector<std::string>& names() const override { return names_; }
  Dialect dialect() const override { return dialect_; }

  Findings findings() const override {
    Findings all = findings_;
    for (const auto& part : recent_) note(*part, all);
    return all;
  }

  double share_fetched() const override {
    return recent_.empty() ? 0
                           : (static_cast<double>(recent_.back()->number) + recent_.back()->source->share_fetched()) /
                                 static_cast<double>(paths_.size());
  }

  void rewind() override {
    findings_.clear();
    recent_ = {open_from(first_)};
    if (!recent_[0]) fail("it changed while it was being read");
  }

  Piece next() override {
    for (;;) {
      const std::shared_ptr<const Part> part = recent_.back();
      if (Piece piece = within((*labels_)[part->number], [&] { return part->source->next(); }))
        return
            [this, part, piece = std::move(piece)] { return shaped(within((*labels_)[part->number], piece), *part); };
      std::shared_ptr<const Part> following = open_from(part->number + 1);
      if (!following) return {};
      // A part is closed once none of its pieces is left.
      while (recent_.front().use_count() == 1) {
        note(*recent_.front(), findings_);
        recent_.erase(recent_.begin());
      }
      recent_.push_back(std::move(following));
    }
  }

 private:
  static constexpr std::size_t kMostFindings = 10;

  struct Part {
    std::size_t number = 0;
    std::unique_ptr<Source> source;
    std::vector<std::string> constants;  // They follow its own columns.
    std::vector<std::size_t> positions;  // Of the table's columns among those.
  };

  // Spark leaves out a key whose value is null, so a whole part may lack it.
  void gather_keys() {
    std::vector<std::string> keys;
    std::set<std::string> known;
    for (std::size_t number = 0; number < paths_.size(); ++number) {
      const std::unique_ptr<Source> source = open_source(number);
      if (source)
        std::ranges::copy_if(source->names(), std::back_inserter(keys),
                             [&](const std::string& key) { return known.insert(key).second; });
    }
    json_keys_ = std::move(keys);
  }

  // Null if it has no rows.
  std::unique_ptr<Source> open_source(std::size_t number) const {
    ReadOptions options = options_;
    if (options.gap_rows == GapRows::keep_inner && number + 1 < paths_.size()) options.gap_rows = GapRows::keep_all;
    return within((*labels_)[number], [&]() -> std::unique_ptr<Source> {
      try {
        return open_table(paths_[number], options);
      } catch (const NoRows&) {
        return nullptr;
      }
    });
  }

  // The next part that has rows, or null.
  std::shared_ptr<const Part> open_from(std::size_t number) {
    for (; number < paths_.size(); ++number) {
      if (auto part = open(number)) return part;
    }
    return nullptr;
  }

  std::shared_ptr<const Part> open(std::size_t number) {
    auto part = std::make_shared<Part>(number, open_source(number));
    if (!part->source) return nullptr;
    return within((*labels_)[number], [&] {
      std::vector<std::string> own = part->source->names();
      const std::set<std::string> present(own.begin(), own.end());
      std::ranges::copy_if(json_keys_, std::back_inserter(own),
                           [&](const std::string& key) { return !present.contains(key); });
      part->constants.resize(own.size() - present.size());
      for (auto& [name, value] : keys_of(paths_[number], top_)) {
        if (std::ranges::count(own, name) > 0) continue;
        own.push_back(name);
        part->constants.push_back(std::move(value));
      }
      if (names_.empty()) names_ = own;
      std::map<std::string_view, std::size_t> positions;
      for (const std::string& name : own) positions.emplace(name, positions.size());
      for (const std::string& name : names_) {
        const auto found = positions.extract(name);
        if (found.empty()) fail("it lacks the column {}, which {} has", in_quotes(name), (*labels_)[first_]);
        part->positions.push_back(found.mapped());
      }
      if (!positions.empty())
        fail("it has the column {}, which {} lacks", in_quotes(positions.begin()->first), (*labels_)[first_]);
      part->source->rewind();
      return part;
    });
  }

  Batch shaped(Batch own, const Part& part) const {
    for (const std::string& value : part.constants) {
      const Texts text = own_texts(std::array{value.empty() ? std::string_view() : std::string_view(value)});
      own.columns.emplace_back(Texts::generate(own.rows, [&](std::size_t) { return text[0]; }).holding(text.owner()));
    }
    Batch batch{.rows = own.rows,
                .lines_are_rows = own.lines.empty() || own.lines_are_rows,
                .parts = labels_,
                .has_semicolons = own.has_semicolons,
                .stores_numbers = own.stores_numbers};
    batch.lines = Integers::generate(own.rows, [&](std::size_t row) {
      return static_cast<std::int64_t>(part.number) * kLinesInPart + own.position(row);
    });
    for (const std::size_t position : part.positions) batch.columns.push_back(std::move(own.columns[position]));
    return batch;
  }

  void note(const Part& part, Findings& findings) const {
    for (Finding finding : part.source->findings()) {
      finding.text = compose("{}: {}", (*labels_)[part.number], finding.text);
      if (findings.size() < kMostFindings) findings.push_back(std::move(finding));
    }
  }

  fs::path top_;
  std::vector<fs::path> paths_;
  ReadOptions options_;
  std::shared_ptr<std::vector<std::string>> labels_ = std::make_shared<std::vector<std::string>>();
  std::vector<std::string> names_;
  std::vector<std::string> json_keys_;  // Of all the parts.
  std::size_t first_ = 0;               // The first part that has rows.
  Dialect dialect_;
  std::vector<std::shared_ptr<const Part>> recent_;
  Findings findings_;  // Of the parts before those.
};

}  // namespace

std::vector<fs::path> find_parts(const fs::path& path) {
  std::vector<fs::path> parts;
  std::error_code error;
  if (fs::is_directory(path, error)) {
    refuse_versioned(path);
    add_tables(path, parts);
    // An archive is often kept beside what came out of it.
    const auto is_zip = [](const fs::path& part) { return format_of(part) == Format::zip; };
    if (!std::ranges::all_of(parts, is_zip)) std::erase_if(parts, is_zip);
    if (parts.empty()) fail("it is a folder without tables");
  } else if (!fs::exists(path, error) && path.string().find_first_of("*?[") != std::string::npos) {
    glob_t found{};
    const std::unique_ptr<glob_t, decltype(&globfree)> owner(&found, globfree);
    const int status = glob(path.c_str(), GLOB_MARK, nullptr, &found);  // NOLINT(concurrency-mt-unsafe)
    if (status != 0) fail("no file matches it");
    for (const std::string_view each : std::span(found.gl_pathv, found.gl_pathc)) {
      const bool is_folder = each.ends_with('/');
      if (is_hidden(each.substr(0, each.size() - (is_folder ? 1 : 0))) && !is_hidden(path)) continue;
      is_folder ? add_tables(each, parts) : void(parts.emplace_back(each));
    }
    if (!parts.empty()) refuse_versioned(parts[0].parent_path());
  }
  std::ranges::sort(parts, [](const fs::path& a, const fs::path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return parts;
}

std::unique_ptr<Source> open_parts(const fs::path& path, std::vector<fs::path> parts, const ReadOptions& options) {
  for (const fs::path& part : parts) {
    if (format_of(part) != format_of(parts[0]))
      fail("it has tables of two formats, {} and {}. Give a pattern, in quotes, such as \"*{}\"",
           parts[0].filename().string(), part.filename().string(), parts[0].extension().string());
  }
  return std::make_unique<PartsSource>(path, std::move(parts), options);
}

}  // namespace tamis
