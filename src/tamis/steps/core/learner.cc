#include "tamis/steps/core/learner.h"

#include <algorithm>
#include <numeric>

namespace tamis {

std::size_t Training::rows() const { return std::accumulate(counts.begin(), counts.end(), std::size_t{0}); }

std::size_t Training::sample_rows(std::size_t width, double share, std::size_t most) const {
  const std::size_t fewest = std::max<std::size_t>(400, 2000 * sample_cells / kSampleCells);
  return std::clamp(static_cast<std::size_t>(share * static_cast<double>(sample_cells)) / (width + 1), fewest, most);
}

}  // namespace tamis
