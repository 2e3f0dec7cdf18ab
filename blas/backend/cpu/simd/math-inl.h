// The real functions of the formula vocabulary, for one Highway target. SLEEF supplies them, except those that
// activations and softmax spend their time in: inlined, they run two to five times as fast as a call.

#if defined(ND4J_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ND4J_MATH_INL_H
#undef ND4J_MATH_INL_H
#else
#define ND4J_MATH_INL_H
#endif

#include <cmath>
#include <limits>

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
ND4J_SLEEF_UNARY(erf, F64, ND4J_SLEEF_F64(erf, u10))
ND4J_SLEEF_UNARY(erfc, F64, ND4J_SLEEF_F64(erfc, u15))
ND4J_SLEEF(ND4J_SLEEF_UNARY, lgamma, u10, u10)
ND4J_SLEEF(ND4J_SLEEF_BINARY, atan2, u35, u10)
ND4J_SLEEF(ND4J_SLEEF_BINARY, pow, u10, u10)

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
#if HWY_NATIVE_FMA
  // A quotient below 2^23 is right, or one too high. Either way the fused difference is exact.
  const Vec<T> quotient = hn::Trunc((abs(x) / abs(y)).raw);
  if (all((quotient < Vec<T>(1 << 23)) & Mask<T>{hn::IsFinite(y.raw)})) {
    const Vec<T> rest = hn::NegMulAdd(quotient.raw, abs(y).raw, abs(x).raw);
    return hn::CopySign(select(rest < Vec<T>(0), rest + abs(y), rest).raw, x.raw);
  }
#endif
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

// Highest power first. The coefficients below are near-minimax fits, each within a quarter of a ULP.
template <class T, class... Rest>
HWY_INLINE Vec<T> polynomial(Vec<T> x, T first, Rest... rest) {
  Vec<T> sum(first);
  ((sum = fma(sum, x, Vec<T>(rest))), ...);
  return sum;
}

template <class T>
using Bits = Vec<hwy::MakeSigned<T>>;
template <class T>
inline constexpr int kFractionBits = hwy::MantissaBits<T>();

template <class T>
HWY_INLINE Bits<T> bits_of(Vec<T> x) {
  return hn::BitCast(typename Bits<T>::Tag(), x.raw);
}

template <class T>
HWY_INLINE Vec<T> from_bits(Bits<T> bits) {
  return hn::BitCast(typename Vec<T>::Tag(), bits.raw);
}

// Adding this leaves the nearest integer in the low bits, with the exponent's bias added.
template <class T>
inline constexpr T kRounder = sizeof(T) == 4 ? 0x1.8p23 + 127 : 0x1.8p52 + 1023;

// 2^n, from n + kRounder.
template <class T>
HWY_INLINE Vec<T> power_of_two(Vec<T> rounded) {
  return from_bits<T>(hn::ShiftLeft<kFractionBits<T>>(bits_of(rounded).raw));
}

// ln 2, split so that a multiple of the first part is exact.
template <class T>
inline constexpr T kLn2High = sizeof(T) == 4 ? 0x1.63p-1 : 0x1.62e42feep-1;
template <class T>
inline constexpr T kLn2Low = static_cast<T>(sizeof(T) == 4 ? -2.1219444005469057e-4 : 1.9082149292705877e-10);

// Keeps a NaN in x: x86's min and max then return their second argument, and Arm's fminnm the other one.
template <class T>
HWY_INLINE Vec<T> clamped(Vec<T> x, double low, double high) {
  if constexpr (HWY_ARCH_X86) return hn::Min(Vec<T>(high).raw, hn::Max(Vec<T>(low).raw, x.raw));
  return min(max(x, Vec<T>(low)), Vec<T>(high));
}

// e^x = 2^n * (1 + fraction)
template <class T>
struct Exponential {
  using V = Vec<T>;
  V rounded;  // n + kRounder
  V n;
  V fraction;

  HWY_INLINE explicit Exponential(V x)
      : rounded(fma(x, V(1.4426950408889634), V(kRounder<T>))), n(rounded - V(kRounder<T>)) {
    const V coarse = fma(n, V(-kLn2High<T>), x);
    const V r = fma(n, V(-kLn2Low<T>), coarse);
    const V square = r * r;
    if constexpr (sizeof(T) == 4) {
      fraction =
          fma(polynomial(r, 0.00138825178F, 0.00836653821F, 0.0416672006F, 0.166665435F, 0.49999997F), square, r);
    } else {
      // Even and odd powers apart, to halve the chain of dependent steps.
      const V even = polynomial(square, 2.091479665457699e-09, 2.755727335284493e-07, 2.4801587325811654e-05,
                                0.0013888888888883653, 0.04166666666666667, 0.5);
      const V odd = polynomial(square, 2.5105246725855422e-08, 2.7557255328775363e-06, 0.00019841269874876956,
                               0.008333333333326119, 0.1666666666666667);
      fraction = fma(fma(odd, r, even), square, r);
    }
  }

  // Scales in two steps, so that the result can be subnormal or infinite.
  [[nodiscard]] HWY_INLINE V value() const {
    const V half = fma(n, V(0.5), V(kRounder<T>));
    const V first = power_of_two(half);
    return fma(fraction, first, first) * power_of_two(rounded - (half - V(kRounder<T>)));
  }

  // e^x + addend, for a normal 2^n.
  [[nodiscard]] HWY_INLINE V plus(V addend) const {
    const V scale = power_of_two(rounded);
    return fma(fraction, scale, scale + addend);
  }
};

template <class T>
HWY_INLINE Vec<T> exp(Vec<T> x) {
  if (HWY_LIKELY(!any(abs(x) > Vec<T>(sizeof(T) == 4 ? 69 : 670)))) {
    const Exponential<T> e(x);
    const Vec<T> scale = power_of_two(e.rounded);
    return fma(e.fraction, scale, scale);
  }
  return Exponential<T>(sizeof(T) == 4 ? clamped(x, -105, 89) : clamped(x, -746, 710)).value();
}

HWY_INLINE F32 expm1(F32 x) {
  const Exponential<float> e(clamped(x, -20, 89));
  return copysign(select(x > F32(20), e.value(), e.plus(F32(-1))), x);
}

template <class T>
HWY_INLINE Vec<T> tanh(Vec<T> x) {
  using V = Vec<T>;
  const V magnitude = clamped(abs(x), 0, 20);
  const V square = magnitude * magnitude;
  V curve;
  if constexpr (sizeof(T) == 4) {
    curve = polynomial(square, -0.00571704516F, 0.020650588F, -0.0537434965F, 0.133314908F, -0.333332837F);
  } else {
    curve = polynomial(square, 6.485163482777922e-06, -3.120110142576322e-05, 9.257116129553425e-05,
                       -0.00023759064960553755, 0.0005896606577756978, -0.001455775412047804, 0.0035921217511549622,
                       -0.008863235103240878, 0.021869488519008305, -0.05396825396789699, 0.13333333333333042,
                       -0.3333333333333333);
  }
  const V far = V(1) - V(2) / Exponential<T>(magnitude + magnitude).plus(V(1));
  return copysign(select(magnitude < V(0.625), fma(curve * square, magnitude, magnitude), far), x);
}

HWY_INLINE F32 erf(F32 x) {
  const F32 magnitude = clamped(abs(x), 0, 4);
  const F32 curve = polynomial(magnitude * magnitude, -0.000599449791F, 0.00499403756F, -0.0267673489F, 0.112818435F,
                               -0.376124978F, 0.128379151F);
  // Further out, the logarithm of erfc is nearly a parabola.
  const F32 slope = polynomial(magnitude, -1.15903276e-05F, 0.000326333597F, -0.00365653448F, 0.0237912145F,
                               -0.106269971F, -0.635131776F, -0.128653184F);
  const F32 far = Exponential<float>(fma(slope, magnitude, -magnitude)).plus(F32(-1));
  return copysign(select(magnitude < F32(0.921875), fma(curve, magnitude, magnitude), far), x);
}

// erfc(a) * e^(a^2) * (1 + 2 * a) stays near 1, and is smooth in (a - 2) / (a + 2).
HWY_INLINE F32 erfc(F32 x) {
  const F32 a = clamped(abs(x), 0, 10.1);
  const F32 curve =
      polynomial((a - F32(2)) / (a + F32(2)), -0.000402280712F, -0.00123654434F, 0.00130892836F, 0.0086368937F,
                 -0.00805456005F, -0.0542053804F, 0.164053723F, -0.16603142F, -0.0927638412F, 0.276978403F);
  const F32 square = a * a;
  // What the square lost in rounding, which the exponential magnifies. A half of a has an exact square.
  const F32 high = from_bits<float>(bits_of(a) & Bits<float>(-4096));
  const F32 lost = HWY_NATIVE_FMA ? fma(a, a, -square) : (high * high - square) + (a - high) * (a + high);
  const Exponential<float> e(-square);
  const F32 growth = e.fraction - fma(lost, e.fraction, lost);
  const F32 scaled = (F32(1) + (fma(curve, growth, growth) + curve)) / fma(a, F32(2), F32(1));
  // Scales in two steps, so that the result can be subnormal.
  const F32 result = scaled * power_of_two(e.rounded + F32(64)) * F32(0x1p-64);
  return select(x < F32(0), F32(2) - result, result);
}

// log(x * 2^extra_exponent) + correction, for a normal, positive, finite x.
template <class T>
HWY_INLINE Vec<T> log_of_normal(Vec<T> x, Vec<T> extra_exponent, Vec<T> correction) {
  using V = Vec<T>;
  using Unsigned = hn::ScalableTag<hwy::MakeUnsigned<T>>;
  // x = 2^n * (1 + f), with 1 + f between the square roots of 1/2 and 2.
  const Bits<T> raised = bits_of(x) + bits_of(V(1)) - bits_of(V(0.7071067811865476));
  const Bits<T> biased =
      hn::BitCast(typename Bits<T>::Tag(), hn::ShiftRight<kFractionBits<T>>(hn::BitCast(Unsigned(), raised.raw)));
  const V f = from_bits<T>(bits_of(x) + bits_of(V(1)) - Bits<T>(hn::ShiftLeft<kFractionBits<T>>(biased.raw))) - V(1);
  const V n =
      from_bits<T>(biased | bits_of(V(sizeof(T) == 4 ? 0x1.8p23 : 0x1.8p52))) - (V(kRounder<T>) - extra_exponent);
  const V small = fma(n, V(kLn2Low<T>), correction);
  if constexpr (sizeof(T) == 4) {
    const V curve = polynomial(f, -0.0763449669F, 0.127615765F, -0.131601825F, 0.142017573F, -0.166233569F,
                               0.200012267F, -0.250008196F, 0.333333313F, -0.5F);
    return fma(n, V(kLn2High<T>), f + fma(curve, f * f, small));
  } else {
    // log(1 + f) = 2 * atanh(s), rearranged so that the exact f leads.
    const V s = f / (V(2) + f);
    const V half_square = V(0.5) * f * f;
    const V curve = polynomial(s * s, 0.1461780715341737, 0.15331611722055002, 0.1818289243253687, 0.22222211089379496,
                               0.28571428626253836, 0.3999999999989889, 0.666666666666667);
    return fma(n, V(kLn2High<T>), f + (fma(s, fma(curve, s * s, half_square), small) - half_square));
  }
}

template <class T>
HWY_INLINE Mask<T> is_normal_and_positive(Vec<T> x) {
  return (x >= Vec<T>(std::numeric_limits<T>::min())) & (x < Vec<T>(INFINITY));
}

template <class T>
HWY_INLINE Vec<T> log(Vec<T> x) {
  using V = Vec<T>;
  if (HWY_LIKELY(all(is_normal_and_positive(x)))) return log_of_normal(x, V(0), V(0));
  const Mask<T> subnormal = x < V(std::numeric_limits<T>::min());
  const V result = log_of_normal(select(subnormal, x * V(0x1p54), x), select(subnormal, V(-54), V(0)), V(0));
  return select(x > V(0), select(x < V(INFINITY), result, x), select(x == V(0), V(-INFINITY), V(NAN)));
}

HWY_INLINE F32 log1p(F32 x) {
  const F32 sum = F32(1) + x;
  // To first order, the rounding error of the sum adds error / sum.
  const F32 result = copysign(log_of_normal(sum, F32(0), (x - (sum - F32(1))) / sum), x);
  if (HWY_LIKELY(all(is_normal_and_positive(sum)))) return result;
  return select(is_normal_and_positive(sum), result, log(sum));
}

}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
