#include "tamis/stats/power.h"

#include <algorithm>
#include <cmath>

#include "tamis/table/column.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/stats/power.cc"
#include <hwy/foreach_target.h>
// These must follow it.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Vector = hn::Vec<hn::ScalableTag<double>>;
constexpr hn::ScalableTag<double> d;

// `of_size` gets each value's size and the value. Its result takes the value's sign.
template <class Function>
HWY_INLINE void transform_sizes(std::span<const double> values, double* out, const Function& of_size) {
  const auto transform = [&](Vector x) HWY_ATTR {
    const auto gaps = hn::IsNaN(x);
    return hn::IfThenElse(gaps, x, hn::CopySign(of_size(hn::IfThenZeroElse(gaps, hn::Abs(x)), x), x));
  };
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d))
    hn::StoreU(transform(hn::LoadU(d, &values[i])), d, out + i);
  if (const std::size_t rest = values.size() - i; rest > 0)
    hn::StoreN(transform(hn::LoadN(d, &values[i], rest)), d, out + i, rest);
}

void signed_logs(std::span<const double> values, double* out) {
  transform_sizes(values, out, [](Vector size, Vector /*x*/) HWY_ATTR { return hn::Log1p(d, size); });
}

void raise_logs(std::span<const double> logs, double power, double* out) {
  transform_sizes(logs, out, [power](Vector size, Vector x) HWY_ATTR {
    const Vector own = hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::Set(d, 2 - power), hn::Set(d, power));
    const Vector raised = hn::Expm1(d, hn::Clamp(hn::Mul(own, size), hn::Set(d, -100), hn::Set(d, 600)));
    return hn::IfThenElse(hn::Eq(own, hn::Zero(d)), size, hn::Div(raised, own));
  });
}

}  // namespace
}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(signed_logs);
HWY_EXPORT(raise_logs);

void signed_logs(std::span<const double> values, double* out) { HWY_DYNAMIC_DISPATCH(signed_logs)(values, out); }

void raise_logs(std::span<const double> logs, double power, double* out) {
  HWY_DYNAMIC_DISPATCH(raise_logs)(logs, power, out);
}

void yeo_johnson(std::span<const double> values, double power, double* out) {
  if (power == 1) {
    std::ranges::transform(values, out, [](double value) { return value; });
    return;
  }
  signed_logs(values, out);
  raise_logs({out, values.size()}, power, out);
}

double invert_yeo_johnson(double value, double power) {
  if (power == 1) return value;
  const double own = value < 0 ? 2 - power : power;
  const double size = std::expm1(own == 0 ? std::abs(value) : std::log1p(own * std::abs(value)) / own);
  return std::isfinite(size) ? std::copysign(size, value) : kGap;
}

}  // namespace tamis
#endif
