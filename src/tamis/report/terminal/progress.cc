#include "tamis/report/terminal/progress.h"

#include <chrono>
#include <cmath>

#include <fmt/format.h>

#include "tamis/base/words.h"
#include "tamis/text/display.h"

namespace tamis {

using namespace std::chrono_literals;

std::string describe(const Progress& progress) {
  std::string text = fitted(progress.stage, 34);
  if (progress.pass > 0) text += fmt::format(", pass {}, {}", progress.pass, counted(progress.rows, "row"));
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - progress.start;
  if (spent < 1s || progress.done == 0 || progress.done >= progress.total) return text;
  const double left =
      spent.count() * static_cast<double>(progress.total - progress.done) / static_cast<double>(progress.done);
  return text +
         (left < 100 ? fmt::format(", {:.0f} s left", std::ceil(left)) : fmt::format(", {:.0f} min left", left / 60));
}

}  // namespace tamis
