#include "tamis/expr/kernels.h"

#include <cmath>

#include "tamis/base/error.h"
#include "tamis/stats/quantile_levels.h"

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
HWY_INLINE void transform(std::span<const double> a, std::span<const double> b, std::span<double> out,
                          const Operation& operation) {
  const std::size_t lanes = hn::Lanes(d);
  const auto load = [&](std::span<const double> cells, std::size_t i, std::size_t count) HWY_ATTR {
    return cells.size() == 1 ? hn::Set(d, cells[0]) : hn::LoadN(d, cells.data() + i, count);
  };
  std::size_t i = 0;
  for (; i + lanes <= out.size(); i += lanes)
    hn::StoreU(operation(load(a, i, lanes), load(b, i, lanes)), d, out.data() + i);
  if (const std::size_t rest = out.size() - i; rest > 0)
    hn::StoreN(operation(load(a, i, rest), load(b, i, rest)), d, out.data() + i, rest);
}

// By the C library, whose last digit is right.
template <class Function>
void transform_each(std::span<const double> a, std::span<const double> b, std::span<double> out,
                    const Function& function) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    const double x = a[a.size() == 1 ? 0 : i];
    const double y = b[b.size() == 1 ? 0 : i];
    const double result = std::isunordered(x, y) ? kGap : function(x, y);
    out[i] = std::isfinite(result) ? result : kGap;
  }
}

HWY_INLINE Vector finite_or_gap(Vector v) { return hn::IfThenElse(hn::IsFinite(v), v, hn::Set(d, kGap)); }

HWY_INLINE Vector truth_or_gap(hn::Mask<Tag> holds, Vector x, Vector y) {
  return hn::IfThenElse(holds, hn::Set(d, 1), hn::IfThenElseZero(hn::IsEitherNaN(x, y), hn::Set(d, kGap)));
}

}  // namespace

void apply_binary(Op op, std::span<const double> a, std::span<const double> b, std::span<double> out) {
  switch (op) {
    case Op::add:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR { return finite_or_gap(hn::Add(x, y)); });
    case Op::subtract:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR { return finite_or_gap(hn::Sub(x, y)); });
    case Op::multiply:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR { return finite_or_gap(hn::Mul(x, y)); });
    case Op::divide:
      // Where Highway has no vectors, it takes 0 / 0 for 0.
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR {
        return hn::IfThenElse(hn::Eq(y, hn::Zero(d)), hn::Set(d, kGap), finite_or_gap(hn::Div(x, y)));
      });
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
    case Op::least:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR {
        return hn::IfThenElse(hn::Or(hn::IsNaN(x), hn::Lt(y, x)), y, x);
      });
    case Op::greatest:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR {
        return hn::IfThenElse(hn::Or(hn::IsNaN(x), hn::Gt(y, x)), y, x);
      });
    case Op::modulo:
      return transform_each(a, b, out, [](double x, double y) { return std::fmod(x, y); });
    case Op::pow:
      return transform_each(a, b, out, [](double x, double y) { return y == 2 ? x * x : std::pow(x, y); });
    case Op::coalesce:
      return transform(a, b, out, [](Vector x, Vector y) HWY_ATTR { return hn::IfThenElse(hn::IsNaN(x), y, x); });
    default:
      misuse("this operation does not take two numbers");
  }
}

void apply_unary(Op op, std::span<const double> a, double* out) {
  const auto by_vectors = [&](const auto& function) HWY_ATTR {
    transform(a, a, {out, a.size()}, [&](Vector x, Vector /*same*/) HWY_ATTR { return function(x); });
  };
  const auto by_values = [&](double (*function)(double)) {
    transform_each(a, a, {out, a.size()}, [&](double x, double /*same*/) { return function(x); });
  };
  switch (op) {
    case Op::logical_not:
      return by_vectors([](Vector x) HWY_ATTR { return hn::Sub(hn::Set(d, 1), x); });
    case Op::abs:
      return by_vectors([](Vector x) HWY_ATTR { return hn::Abs(x); });
    case Op::floor:
      return by_vectors([](Vector x) HWY_ATTR { return hn::Floor(x); });
    case Op::ceil:
      return by_vectors([](Vector x) HWY_ATTR { return hn::Ceil(x); });
    case Op::round_even:
      return by_vectors([](Vector x) HWY_ATTR { return hn::Round(x); });
    case Op::round:
      return by_vectors(
          [](Vector x) HWY_ATTR { return hn::Trunc(hn::Add(x, hn::CopySign(hn::Set(d, 0.49999999999999994), x))); });
    case Op::sqrt:
      return by_vectors([](Vector x) HWY_ATTR { return finite_or_gap(hn::Sqrt(x)); });
    case Op::ln:
      return by_values([](double x) { return std::log(x); });
    case Op::log10:
      return by_values([](double x) { return std::log10(x); });
    case Op::exp:
      return by_values([](double x) { return std::exp(x); });
    case Op::sin:
      return by_values([](double x) { return std::sin(x); });
    case Op::cos:
      return by_values([](double x) { return std::cos(x); });
    case Op::probit:
      return by_values(probit);
    default:
      misuse("this operation does not take one number");
  }
}

void replace_where(std::span<const double> condition, const double* values, double* out) {
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= condition.size(); i += hn::Lanes(d)) {
    const auto holds = hn::Eq(hn::LoadU(d, condition.data() + i), hn::Set(d, 1));
    hn::StoreU(hn::IfThenElse(holds, hn::LoadU(d, values + i), hn::LoadU(d, out + i)), d, out + i);
  }
  for (; i < condition.size(); ++i) out[i] = condition[i] == 1 ? values[i] : out[i];
}

}  // namespace tamis::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tamis {

HWY_EXPORT(apply_binary);
HWY_EXPORT(replace_where);
HWY_EXPORT(apply_unary);

void apply_unary(Op op, std::span<const double> a, double* out) { HWY_DYNAMIC_DISPATCH(apply_unary)(op, a, out); }

void apply_binary(Op op, std::span<const double> a, std::span<const double> b, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(apply_binary)(op, a, b, out);
}

void replace_where(std::span<const double> condition, const double* values, double* out) {
  HWY_DYNAMIC_DISPATCH(replace_where)(condition, values, out);
}

}  // namespace tamis
#endif
