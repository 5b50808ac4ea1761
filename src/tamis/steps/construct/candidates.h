// The families of columns that the search tries. Each is a formula.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tamis/steps/construct/operands.h"

namespace tamis {

struct FeatureCandidate {
  enum class Form : std::uint8_t {
    curve,  // Of one number.
    value,
    mean,  // The formula gives levels, and the column is their mean target.
  };

  std::string name;
  std::string formula;
  Form form = Form::value;
  std::vector<std::int32_t> codes;  // Of those levels, if they are known already.
  std::size_t levels = 0;
  std::vector<const Operand*> means;  // The operands among `Operands::means` that it names.
  bool is_likely = true;              // Each of its columns says something by itself.
  bool takes_curves = false;          // If it wins, since it is a measure in its own right.
};

using FeatureCandidates = std::vector<FeatureCandidate>;

// Ramps from several quantiles, and the logarithm of a skewed number.
void add_curves(const Operand& x, FeatureCandidates& candidates);
// Ratios, and products of amounts. Numbers of a like size also give their sum and their difference.
void add_arithmetic(const Operand& a, const Operand& b, FeatureCandidates& candidates);
// With each factor centred, so that it is unlike both.
FeatureCandidate interaction(const Operand& first, const Operand& second);
// Of each pair of dates.
void add_differences_of_dates(std::span<const Operand> numbers, FeatureCandidates& candidates);
void add_pair_of_keys(const Key& a, const Key& b, FeatureCandidates& candidates);
// For the columns that are named as a latitude and a longitude: rotated axes, cells of grids, and distances.
void add_places(std::span<const Operand> numbers, FeatureCandidates& candidates);

}  // namespace tamis
