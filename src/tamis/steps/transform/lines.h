// The straight lines by which the step "scale" takes a column to its new values.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/linalg/panel.h"
#include "tamis/stats/moments.h"
#include "tamis/stats/quantiles.h"
#include "tamis/stats/weighted_moments.h"
#include "tamis/steps/core/options.h"

namespace tamis {

// (value − centre) / spread · factor + shift.
struct Line {
  double centre = 0;
  double spread = 1;
  double factor = 1;
  double shift = 0;
  bool constant = false;  // The training values had no spread, so 1 stands for it.

  bool has_range() const { return factor != 1 || shift != 0; }
  void apply(std::span<const double> values, double* out) const;
  void invert(std::span<const double> values, double* out) const;
};

// The step's options, for any method but "log".
class LineFormula {
 public:
  explicit LineFormula(const Options& options);

  // Without probabilities, unless the method goes by quantiles.
  Quantiles blank_quantiles() const;
  // From the quantiles if the method goes by them, and else from the moments.
  Line operator()(const WeightedMoments& moments, const Quantiles& quantiles) const;
  Line operator()(const Moments& moments, const Quantiles& quantiles) const {
    return (*this)(WeightedMoments::of(moments), quantiles);
  }
  // For each column of a matrix of any stride, which costs far less for each than a recipe does. No value is infinite.
  std::vector<Line> of_columns(const Matrix& x, std::span<const WeightedMoments> moments, const Job& job) const;
  std::vector<Line> of_columns(const SparseLines& x, bool by_rows, std::span<const WeightedMoments> moments,
                               const Job& job) const;

 private:
  enum class Method : std::uint8_t { zscore, minmax, decimal, log, robust };

  Line line_of(const WeightedMoments& moments, const Quantiles& quantiles) const;
  std::vector<Line> by_moments(std::span<const WeightedMoments> moments) const;
  Line by_quantiles(std::span<const double> values) const;

  Method method_;
  bool centres_;
  bool spreads_;
  const std::vector<double>* range_;
  const std::vector<double>* quantiles_;
};

// Takes each column of a matrix of any stride along its line, or back. False if a value is infinite.
bool apply_lines(std::span<const Line> lines, const Matrix& x, bool inverts, Panel out, const Job& job);

// The same for the entries of a sparse matrix, by lines that keep 0 where it is.
bool apply_lines(std::span<const Line> lines, const SparseLines& x, bool by_rows, bool inverts, double* out,
                 const Job& job);

}  // namespace tamis
