#include "tamis/models/linear/softmax.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/models/linear/softmax.cc"
#include <hwy/foreach_target.h>
// It must come before these.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;

// A vector's worth of rows, or the last few.
template <bool Whole>
struct Rows {
  std::size_t first;
  std::size_t count;

  HWY_INLINE Vector load(const double* column) const {
    return Whole ? hn::LoadU(d, column + first) : hn::LoadN(d, column + first, count);
  }

  HWY_INLINE void store(Vector values, double* column) const {
    Whole ? hn::StoreU(values, d, column + first) : hn::StoreN(values, d, column + first, count);
  }
};

// For values that are not above 0.
HWY_INLINE Vector exponential(Vector values) { return hn::Exp(d, hn::Max(values, hn::Set(d, -800))); }

// Returns the losses of rows with these labels.
template <bool Whole>
HWY_INLINE Vector convert(Rows<Whole> rows, Panel values, Vector labels) {
  const Vector one = hn::Set(d, 1);
  Vector top = rows.load(values.cells);
  if (values.width == 1) {
    const Vector odds = exponential(hn::Neg(hn::Abs(top)));
    rows.store(hn::Div(hn::IfThenElse(hn::Gt(top, hn::Zero(d)), one, odds), hn::Add(one, odds)), values.cells);
    return hn::Add(hn::Log1p(d, odds), hn::Max(hn::Zero(d), hn::IfThenElse(hn::Eq(labels, one), hn::Neg(top), top)));
  }
  Vector own = top;
  for (std::size_t k = 1; k < values.width; ++k) {
    const Vector value = rows.load(values.column(k).data());
    top = hn::Max(top, value);
    own = hn::IfThenElse(hn::Eq(labels, hn::Set(d, static_cast<double>(k))), value, own);
  }
  Vector sum = hn::Zero(d);
  for (std::size_t k = 0; k < values.width; ++k) {
    const Vector odds = exponential(hn::Sub(rows.load(values.column(k).data()), top));
    rows.store(odds, values.column(k).data());
    sum = hn::Add(sum, odds);
  }
  for (std::size_t k = 0; k < values.width; ++k)
    rows.store(hn::Div(rows.load(values.column(k).data()), sum), values.column(k).data());
  return hn::Add(hn::Sub(top, own), hn::Log(d, sum));
}

// Without labels, it only converts.
double convert_rows(Panel values, const double* labels, const double* weights, Panel slopes) {
  Vector loss = hn::Zero(d);
  const auto visit = [&](auto rows) HWY_ATTR {
    const Vector label = labels != nullptr ? rows.load(labels) : hn::Zero(d);
    const Vector losses = convert(rows, values, label);
    if (labels == nullptr) return;
    const Vector weight = rows.load(weights);
    loss = hn::MulAdd(weight, losses, loss);
    for (std::size_t k = 0; k < values.width; ++k) {
      const auto is_own = hn::Eq(label, hn::Set(d, static_cast<double>(values.width == 1 ? 1 : k)));
      const Vector error = hn::Sub(rows.load(values.column(k).data()), hn::IfThenElseZero(is_own, hn::Set(d, 1)));
      rows.store(hn::Mul(weight, error), slopes.column(k).data());
    }
  };
  std::size_t row = 0;
  for (; row + hn::Lanes(d) <= values.rows; row += hn::Lanes(d)) visit(Rows<true>{row, hn::Lanes(d)});
  if (row < values.rows) visit(Rows<false>{row, values.rows - row});
  return hn::ReduceSum(d, loss);
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(convert_rows);

void to_probabilities(Panel values) { HWY_DYNAMIC_DISPATCH(convert_rows)(values, nullptr, nullptr, {}); }

double to_probabilities(Panel values, const double* labels, const double* weights, Panel slopes) {
  return HWY_DYNAMIC_DISPATCH(convert_rows)(values, labels, weights, slopes);
}

}  // namespace tamis
#endif
