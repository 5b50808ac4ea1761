#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "tamis/base/error.h"
#include "tamis/base/random.h"
#include "tamis/table/matrix.h"

namespace tamis {

inline double normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

inline Dense normal_matrix(std::size_t rows, std::size_t width, Random& random) {
  Dense matrix(rows, width);
  for (double& value : matrix.values()) value = normal(random);
  return matrix;
}

// The message of the error that `work` throws, or nothing.
template <class Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

// Runs `work` with each set of vector instructions that this machine has.
template <class Work>
void on_every_target(const Work& work) {
  for (std::int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    const std::int64_t target = targets & -targets;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    work();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace tamis
