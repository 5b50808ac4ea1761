// Prints the best of five times to read and type a file, and its rows.
#include "tamis/io/read.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "tamis/infer/table.h"

int main(int count, char** words) {
  if (count != 2) return 2;
  auto best = std::chrono::duration<double>::max();
  std::size_t rows = 0;
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const tamis::Table table = tamis::read_table(*tamis::open_table(words[1], {}), {}, tamis::Job());
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
    rows = table.rows.rows;
  }
  fmt::print("{} {}\n", best.count(), rows);
}
