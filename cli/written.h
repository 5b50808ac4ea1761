// The output of a command that writes one table.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "input.h"
#include "tamis/select/rankings.h"

namespace tamis::cli {

class TableOutput {
 public:
  Argument flag() {
    return {"-o,--output", "OUT", &path_,
            "A .csv, .tsv, .csv.gz, .csv.zst, .parquet or .arrow file; - for standard output.", true};
  }

  Destination stage(const Input& input, Session& session) const;

  struct Summary {
    std::size_t rows = 0;
    std::size_t columns = 0;
    Findings findings;
    std::vector<Field> fields;  // To say how their cells were spelt.
    // For SHAP values.
    std::vector<std::string> sources;
    Ranking sizes;
  };

  // Puts the file in its place, and says what was written.
  void finish(const Input& input, const Summary& summary, Session& session) const;

 private:
  std::string path_;
};

}  // namespace tamis::cli
