// The file that a command reads, and the flags that say how. Every command shares them.
#pragma once

#include <memory>
#include <string>

#include "command.h"
#include "tamis/base/error.h"
#include "tamis/infer/table.h"
#include "tamis/io/read_words.h"
#include "tamis/recipe/recipe.h"

namespace tamis::cli {

class Input {
 public:
  Argument file() {
    return {"FILE", "", &path_,
            "CSV, JSON, Parquet, Arrow, Excel, SAS, SPSS, Stata or ARFF; a folder, pattern or zip; or - for standard "
            "input.",
            true};
  }
  // A recipe already knows the kinds of the columns, and which of them it needs.
  ArgumentGroup flags(bool with_kinds = true);

  const std::string& path() const { return path_; }
  const std::string& encoding() const { return words_.encoding; }
  std::string name() const { return display_name(path_); }

  // Without the folders above it, for a page that may be shared.
  std::string short_name() const;

  TypingOptions typing() const;
  const Settings& settings() const { return settings_; }
  std::uint64_t seed() const { return settings_.seed.value_or(0); }
  // The flag that gives one of those.
  Argument flag(std::string_view option, std::string_view letter = {}, std::string_view help = {}) {
    return flag_for(find_setting(settings_, option), letter, help);
  }

  // With a recipe, cells are read as its training rows were.
  std::unique_ptr<Source> open(Session& session, GapRows gap_rows = GapRows::drop,
                               const Recipe* recipe = nullptr) const;

  // Another file, which is read with the same flags.
  Input with_path(std::string path) const {
    Input other = *this;
    other.path_ = std::move(path);
    return other;
  }

  // Runs `work`, and names this file in any complaint about the data.
  template <class Work>
  decltype(auto) blame(const Work& work) const {
    return within(name(), work);
  }

 private:
  std::string path_;
  ReadWords words_;
  std::string names_;
  Settings settings_;
};

}  // namespace tamis::cli
