// The entropies of one column or of a pair, in bits.
#pragma once

#include <string>
#include <vector>

#include "tamis/infer/table.h"

namespace tamis {

struct Measure {
  std::string key;
  std::string label;
  double value = 0;
};

struct EntropyReport {
  std::vector<std::string> columns;
  std::size_t rows = 0;  // Those where every column is known.
  std::vector<Measure> measures;
  std::string note;
  Findings findings;
};

// The table has one column or two.
EntropyReport measure_entropies(const Table& table, std::uint64_t seed, const Job& job);

std::string entropy_json(const EntropyReport& report);

}  // namespace tamis
