#include "tamis/expr/kernels.h"

#include "tamis/base/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tamis/expr/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tamis::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;

template <class Operation>
HWY_INLINE void transform(std::span<const double> a, const double* b, double* out, const Operation& operation) {
  const std::size_t lanes = hn::Lanes(d);
  std::size_t i = 0;
  for (; i + lanes <= a.size(); i += lanes)
    hn::StoreU(operation(hn::LoadU(d, a.data() + i), hn::LoadU(d, b + i)), d, out + i);
  if (const std::size_t rest = a.size() - i; rest > 0)
    hn::StoreN(operation(hn::LoadN(d, a.data() + i, rest), hn::LoadN(d, b + i, rest)), d, out + i, rest);
}

HWY_INLINE Vector finite_or_gap(Vector v) { return hn::IfThenElse(hn::IsFinite(v), v, hn::Set(d, kGap)); }

HWY_INLINE Vector truth_or_gap(hn::Mask<Tag> holds, Vector x, Vector y) {
  return hn::IfThenElse(holds, hn::Set(d, 1), hn::IfThenElseZero(hn::IsEitherNaN(x, y), hn::Set(d, kGap)));
}

}  // namespace

void apply_binary(Op op, std::span<const double> a, const double* b, double* out) {
  switch (op) {
    case Op::add:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR { return finite_or_gap(hn::Add(x, y)); });
    case Op::subtract:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR { return finite_or_gap(hn::Sub(x, y)); });
    case Op::multiply:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR { return finite_or_gap(hn::Mul(x, y)); });
    case Op::divide:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR { return finite_or_gap(hn::Div(x, y)); });
    case Op::less:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR { return truth_or_gap(hn::Lt(x, y), x, y); });
    case Op::equal:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR { return truth_or_gap(hn::Eq(x, y), x, y); });
    case Op::either:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR {
        return truth_or_gap(hn::Or(hn::Eq(x, hn::Set(d, 1)), hn::Eq(y, hn::Set(d, 1))), x, y);
      });
    case Op::both:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR {
        return hn::IfThenZeroElse(hn::Or(hn::Eq(x, hn::Zero(d)), hn::Eq(y, hn::Zero(d))), hn::Mul(x, y));
      });
    case Op::coalesce:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR { return hn::IfThenElse(hn::IsNaN(x), y, x); });
    default:
      misuse("this operation does not take two numbers");
  }
}

void replace_where(std::span<const double> condition, const double* values, double* out) {
  for (std::size_t i = 0; i < condition.size(); i += hn::Lanes(d)) {
    const std::size_t count = std::min(hn::Lanes(d), condition.size() - i);
    const auto holds = hn::Eq(hn::LoadN(d, condition.data() + i, count), hn::Set(d, 1));
    hn::StoreN(hn::IfThenElse(holds, hn::LoadN(d, values + i, count), hn::LoadN(d, out + i, count)), d, out + i, count);
  }
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(apply_binary);
HWY_EXPORT(replace_where);

void apply_binary(Op op, std::span<const double> a, const double* b, double* out) {
  HWY_DYNAMIC_DISPATCH(apply_binary)(op, a, b, out);
}

void replace_where(std::span<const double> condition, const double* values, double* out) {
  HWY_DYNAMIC_DISPATCH(replace_where)(condition, values, out);
}

}  // namespace tamis
#endif
