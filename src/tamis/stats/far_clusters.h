// Repeated values that lie far from all the others, such as 96 and 98 among counts, or a timeout among delays.
#pragma once

#include <span>
#include <vector>

namespace tamis {

struct FarCluster {
  double least = 0;
  double greatest = 0;
  double margin = 0;  // A value this near it is nearer by far than to the others.
  std::size_t count = 0;
};

struct FarClusters {
  std::vector<FarCluster> clusters;  // Rising.
  double median = 0;                 // Of the other values.
};

// `sorted` has no gaps. A cluster is further from the rest than they spread, and than ten of their last steps.
FarClusters find_far_clusters(std::span<const double> sorted);

}  // namespace tamis
