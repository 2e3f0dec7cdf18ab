// The real functions of the formula vocabulary, for one Highway target. SLEEF supplies them, except the float32 ones
// that activations and softmax spend their time in: inlined, those run two to five times as fast as a call.

#if defined(ND4J_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ND4J_MATH_INL_H
#undef ND4J_MATH_INL_H
#else
#define ND4J_MATH_INL_H
#endif

#include <cmath>

#include "backend/cpu/simd/vector-inl.h"

// sleef.h declares a target's functions only if the whole file is compiled for that target.
#undef ND4J_SLEEF_F32
#undef ND4J_SLEEF_F64
#if HWY_TARGET == HWY_AVX3
#define ND4J_SLEEF_F32(name, ulp) Sleef_##name##f16_##ulp##avx512f
#define ND4J_SLEEF_F64(name, ulp) Sleef_##name##d8_##ulp##avx512f
#elif HWY_TARGET == HWY_AVX2
#define ND4J_SLEEF_F32(name, ulp) Sleef_##name##f8_##ulp##avx2
#define ND4J_SLEEF_F64(name, ulp) Sleef_##name##d4_##ulp##avx2
#elif HWY_TARGET == HWY_SSE2
#define ND4J_SLEEF_F32(name, ulp) Sleef_##name##f4_##ulp##sse2
#define ND4J_SLEEF_F64(name, ulp) Sleef_##name##d2_##ulp##sse2
#else
#define ND4J_SLEEF_F32(name, ulp) Sleef_##name##f4_##ulp##advsimd
#define ND4J_SLEEF_F64(name, ulp) Sleef_##name##d2_##ulp##advsimd
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ND4J_SLEEF_UNARY(function, V, symbol)                     \
  extern "C" decltype(V::Raw::raw) symbol(decltype(V::Raw::raw)); \
  HWY_INLINE V function(V x) { return V::Raw{symbol(x.raw.raw)}; }
#define ND4J_SLEEF_BINARY(function, V, symbol)                                           \
  extern "C" decltype(V::Raw::raw) symbol(decltype(V::Raw::raw), decltype(V::Raw::raw)); \
  HWY_INLINE V function(V x, V y) { return V::Raw{symbol(x.raw.raw, y.raw.raw)}; }
#define ND4J_SLEEF(arity, name, ulp32, ulp64) \
  arity(name, F32, ND4J_SLEEF_F32(name, ulp32)) arity(name, F64, ND4J_SLEEF_F64(name, ulp64))
// NOLINTEND(bugprone-macro-parentheses)

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {

using F32 = Vec<float>;
using F64 = Vec<double>;

ND4J_SLEEF(ND4J_SLEEF_UNARY, cbrt, u10, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, exp2, u10, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, log2, u35, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, log10, u10, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, sin, u35, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, cos, u35, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, asin, u35, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, acos, u35, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, atan, u35, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, erf, u10, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, erfc, u15, u15)
ND4J_SLEEF(ND4J_SLEEF_UNARY, lgamma, u10, u10)
ND4J_SLEEF(ND4J_SLEEF_BINARY, atan2, u35, u10)
ND4J_SLEEF(ND4J_SLEEF_BINARY, pow, u10, u10)
ND4J_SLEEF_UNARY(exp, F64, ND4J_SLEEF_F64(exp, u10))
ND4J_SLEEF_UNARY(log, F64, ND4J_SLEEF_F64(log, u10))
ND4J_SLEEF_UNARY(tanh, F64, ND4J_SLEEF_F64(tanh, u10))

// These go wrong for huge or subnormal arguments. The wrappers below mend those lanes.
namespace limited {
ND4J_SLEEF(ND4J_SLEEF_UNARY, atanh, u10, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, tan, u35, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, sinh, u10, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, cosh, u10, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, asinh, u10, u10)
ND4J_SLEEF(ND4J_SLEEF_UNARY, acosh, u10, u10)
ND4J_SLEEF(ND4J_SLEEF_BINARY, fmod, , )
ND4J_SLEEF_UNARY(expm1, F64, ND4J_SLEEF_F64(expm1, u10))
ND4J_SLEEF_UNARY(log1p, F64, ND4J_SLEEF_F64(log1p, u10))
}  // namespace limited

template <class T, class Exact, class... Arguments>
HWY_INLINE Vec<T> patched(Vec<T> result, Mask<T> out_of_range, Exact exact, Arguments... arguments) {
  if (HWY_UNLIKELY(any(out_of_range))) return select(out_of_range, per_lane(exact, arguments...), result);
  return result;
}

template <class T>
HWY_INLINE Mask<T> near_exp_overflow(Vec<T> x) {
  return abs(x) > Vec<T>(sizeof(T) == 4 ? 88 : 709);
}

// For a function that is x to first order.
template <class T>
HWY_INLINE Vec<T> linear_near_zero(Vec<T> result, Vec<T> x) {
  return select(abs(x) < Vec<T>(1e-30), x, result);
}

template <class T>
HWY_INLINE Vec<T> tan(Vec<T> x) {
  return linear_near_zero(limited::tan(x), x);
}

template <class T>
HWY_INLINE Vec<T> atanh(Vec<T> x) {
  return linear_near_zero(limited::atanh(x), x);
}

template <class T>
HWY_INLINE Vec<T> sinh(Vec<T> x) {
  return patched(limited::sinh(x), near_exp_overflow(x), [](long double lane) { return std::sinh(lane); }, x);
}

template <class T>
HWY_INLINE Vec<T> cosh(Vec<T> x) {
  return patched(limited::cosh(x), near_exp_overflow(x), [](long double lane) { return std::cosh(lane); }, x);
}

template <class T>
HWY_INLINE Vec<T> asinh(Vec<T> x) {
  return patched(
      linear_near_zero(limited::asinh(x), x), abs(x) > Vec<T>(1e18), [](double lane) { return std::asinh(lane); }, x);
}

template <class T>
HWY_INLINE Vec<T> acosh(Vec<T> x) {
  return patched(limited::acosh(x), x > Vec<T>(1e18), [](double lane) { return std::acosh(lane); }, x);
}

template <class T>
HWY_INLINE Vec<T> fmod(Vec<T> x, Vec<T> y) {
  const Mask<T> extreme = (abs(x) > abs(y) * Vec<T>(1e30)) | (abs(x) > Vec<T>(1e30));
  return patched(limited::fmod(x, y), extreme, [](T a, T b) { return std::fmod(a, b); }, x, y);
}

template <class T>
HWY_INLINE Vec<T> remainder(Vec<T> x, Vec<T> y) {
  return per_lane([](T a, T b) { return std::remainder(a, b); }, x, y);
}

HWY_INLINE F64 expm1(F64 x) {
  return patched(limited::expm1(x), x > F64(709), [](double lane) { return std::expm1(lane); }, x);
}

HWY_INLINE F64 log1p(F64 x) {
  const Mask<double> extreme = (x > F64(1e300)) | ((abs(x) < F64(1e-300)) & (x != F64(0)));
  return patched(limited::log1p(x), extreme, [](double lane) { return std::log1p(lane); }, x);
}

// Highest power first. The coefficients below are minimax fits, each within a quarter of a ULP.
template <class T, class... Rest>
HWY_INLINE Vec<T> polynomial(Vec<T> x, T first, Rest... rest) {
  Vec<T> sum(first);
  ((sum = fma(sum, x, Vec<T>(rest))), ...);
  return sum;
}

using I32 = Vec<int32_t>;
HWY_INLINE I32 bits_of(F32 x) { return hn::BitCast(I32::Tag(), x.raw); }
HWY_INLINE F32 from_bits(I32 bits) { return hn::BitCast(F32::Tag(), bits.raw); }
HWY_INLINE F32 power_of_two(I32 n) { return from_bits(hn::ShiftLeft<23>((n + I32(127)).raw)); }

// ln 2, split so that a multiple of the first part is exact.
inline constexpr float kLn2High = 0.693359375F;
inline constexpr float kLn2Low = -2.12194440e-4F;

// Keeps a NaN in x: x86's min and max then return their second argument, and Arm's fminnm the other one.
HWY_INLINE F32 clamped(F32 x, float low, float high) {
  if constexpr (HWY_ARCH_X86) return hn::Min(F32(high).raw, hn::Max(F32(low).raw, x.raw));
  return min(max(x, F32(low)), F32(high));
}

// e^x = 2^n * (1 + fraction)
struct Exponential {
  I32 n;
  F32 fraction;
};

HWY_INLINE Exponential split_exponential(F32 x) {
  const F32 rounder(0x1.8p23F);  // Adding it leaves the nearest integer in the low bits.
  const F32 shifted = fma(x, F32(1.44269504F), rounder);
  const F32 n = shifted - rounder;
  const F32 r = fma(n, F32(-kLn2Low), fma(n, F32(-kLn2High), x));
  const F32 curve = polynomial(r, 0.00138825178F, 0.00836653821F, 0.0416672006F, 0.166665435F, 0.49999997F);
  return {bits_of(shifted) - bits_of(rounder), fma(curve, r * r, r)};
}

// In two steps, so that the result can be subnormal or infinite.
HWY_INLINE F32 scaled_up(const Exponential& e) {
  const I32 half = hn::ShiftRight<1>(e.n.raw);
  const F32 first = power_of_two(half);
  return fma(e.fraction, first, first) * power_of_two(e.n - half);
}

HWY_INLINE F32 exp(F32 x) { return scaled_up(split_exponential(clamped(x, -105, 89))); }

HWY_INLINE F32 expm1(F32 x) {
  const Exponential e = split_exponential(clamped(x, -20, 89));
  const F32 scale = power_of_two(e.n);
  return copysign(select(x > F32(20), scaled_up(e), fma(e.fraction, scale, scale - F32(1))), x);
}

HWY_INLINE F32 tanh(F32 x) {
  const F32 magnitude = clamped(abs(x), 0, 10);
  const F32 square = magnitude * magnitude;
  const F32 curve = polynomial(square, -0.00571704516F, 0.020650588F, -0.0537434965F, 0.133314908F, -0.333332837F);
  const Exponential e = split_exponential(magnitude + magnitude);
  const F32 scale = power_of_two(e.n);
  const F32 far = F32(1) - F32(2) / fma(e.fraction, scale, scale + F32(1));
  return copysign(select(magnitude < F32(0.625F), fma(curve * square, magnitude, magnitude), far), x);
}

// log(x * 2^extra_exponent) + correction, for a normal, positive, finite x.
HWY_INLINE F32 log_of_normal(F32 x, F32 extra_exponent, F32 correction) {
  const I32 exponent = hn::ShiftRight<23>((bits_of(x) - bits_of(F32(0.70710678F))).raw);
  const F32 f = from_bits(bits_of(x) - I32(hn::ShiftLeft<23>(exponent.raw))) - F32(1);
  const F32 n = F32(hn::ConvertTo(F32::Tag(), exponent.raw)) + extra_exponent;
  const F32 curve = polynomial(f, -0.0763449669F, 0.127615765F, -0.131601825F, 0.142017573F, -0.166233569F,
                               0.200012267F, -0.250008196F, 0.333333313F, -0.5F);
  return fma(n, F32(kLn2High), f + fma(curve, f * f, fma(n, F32(kLn2Low), correction)));
}

HWY_INLINE Mask<float> is_normal_and_positive(F32 x) { return (x >= F32(0x1p-126F)) & (x < F32(INFINITY)); }

HWY_INLINE F32 log(F32 x) {
  if (HWY_LIKELY(!any(!is_normal_and_positive(x)))) return log_of_normal(x, F32(0), F32(0));
  const Mask<float> subnormal = x < F32(0x1p-126F);
  const F32 result = log_of_normal(select(subnormal, x * F32(0x1p23F), x), select(subnormal, F32(-23), F32(0)), F32(0));
  return select(x > F32(0), select(x < F32(INFINITY), result, x), select(x == F32(0), F32(-INFINITY), F32(NAN)));
}

HWY_INLINE F32 log1p(F32 x) {
  const F32 sum = F32(1) + x;
  // To first order, the rounding error of the sum adds error / sum.
  const F32 result = copysign(log_of_normal(sum, F32(0), (x - (sum - F32(1))) / sum), x);
  if (HWY_LIKELY(!any(!is_normal_and_positive(sum)))) return result;
  return select(is_normal_and_positive(sum), result, log(sum));
}

}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
