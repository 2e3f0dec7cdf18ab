// The formula vocabulary for NVRTC, where a "vector" is one element. It includes no library header, since parsing one
// would take ten times as long as the kernel. Unmarked functions are device functions.

using int8 = signed char;
using int16 = short;
using int32 = int;
using int64 = long long;
using uint8 = unsigned char;
using uint16 = unsigned short;
using uint32 = unsigned int;
using uint64 = unsigned long long;
using float32 = float;
using float64 = double;
struct float16 {
  uint16 bits;
};
struct bfloat16 {
  uint16 bits;
};

template <class A, class B>
inline constexpr bool kSame = false;
template <class A>
inline constexpr bool kSame<A, A> = true;
template <class T>
inline constexpr bool kIsFloat = kSame<T, float> || kSame<T, double>;
template <class T>
inline constexpr bool kIsHalf = kSame<T, float16> || kSame<T, bfloat16>;

// Elements travel between memory and formulas in the low bits of a 64-bit word.
template <class T>
T from_bits(uint64 bits) {
  if constexpr (kSame<T, double>) {
    return __longlong_as_double(bits);
  } else if constexpr (kSame<T, float>) {
    return __uint_as_float(static_cast<uint32>(bits));
  } else if constexpr (kSame<T, bool>) {
    return static_cast<uint8>(bits) != 0;
  } else if constexpr (kIsHalf<T>) {
    return {static_cast<uint16>(bits)};
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
uint64 to_bits(T value) {
  if constexpr (kSame<T, double>) {
    return __double_as_longlong(value);
  } else if constexpr (kSame<T, float>) {
    return __float_as_uint(value);
  } else if constexpr (kIsHalf<T>) {
    return value.bits;
  } else {
    return static_cast<uint64>(value) & ~0ULL >> (64 - 8 * sizeof(T));
  }
}

// Gives what the CPU's conversions give.
template <class To, class From>
To convert(From x) {
  if constexpr (kSame<To, From>) {
    return x;
  } else if constexpr (kSame<From, float16>) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return convert<To>(wide);
  } else if constexpr (kSame<From, bfloat16>) {
    return convert<To>(__uint_as_float(uint32{x.bits} << 16));
  } else if constexpr (kIsHalf<To> && kSame<From, float>) {
    To narrow;
    if constexpr (kSame<To, float16>) {
      asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(x));
    } else {
      asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(x));
    }
    return narrow;
  } else if constexpr (kIsHalf<To> && sizeof(From) < 4) {
    return convert<To>(static_cast<float>(x));
  } else if constexpr (kIsHalf<To>) {
    // Truncates, with the last bit set if any were lost, so that the second rounding is still right.
    const auto exact = static_cast<double>(x);
    const float truncated = __double2float_rz(exact);
    return convert<To>(__uint_as_float(__float_as_uint(truncated) | (truncated != exact ? 1 : 0)));
  } else if constexpr (kIsFloat<From> && !kIsFloat<To> && !kSame<To, bool>) {
    if (x != x) return 0;
    if constexpr (sizeof(To) < 4) return static_cast<To>(static_cast<int32>(x));
    if constexpr (kSame<To, uint32>) return static_cast<To>(static_cast<int64>(x));
    return static_cast<To>(x);
  } else {
    return static_cast<To>(x);
  }
}

template <class T>
struct Vec {
  using Lane = T;
  static constexpr bool kFloat = kIsFloat<T>;
  static constexpr bool kSigned = static_cast<T>(-1) < static_cast<T>(0);

  T raw;

  template <class Number>
  explicit Vec(Number value) : raw(static_cast<T>(value)) {}

  // Integers wrap, which only unsigned arithmetic promises.
  auto wrapping() const {
    if constexpr (kFloat) {
      return raw;
    } else if constexpr (sizeof(T) == 8) {
      return static_cast<uint64>(raw);
    } else {
      return static_cast<uint32>(raw);
    }
  }

  Vec operator-() const { return Vec(-wrapping()); }
  Vec operator+(Vec b) const { return Vec(wrapping() + b.wrapping()); }
  Vec operator-(Vec b) const { return Vec(wrapping() - b.wrapping()); }
  Vec operator*(Vec b) const { return Vec(wrapping() * b.wrapping()); }
  Vec operator/(Vec b) const {
    if (!kFloat && b.raw == 0) return b;
    if (!kFloat && kSigned && b.raw == static_cast<T>(-1)) return -*this;
    return Vec(raw / b.raw);
  }
  Vec operator%(Vec b) const { return b.raw == 0 ? b : *this - *this / b * b; }
  Vec operator&(Vec b) const { return Vec(raw & b.raw); }
  Vec operator|(Vec b) const { return Vec(raw | b.raw); }
  Vec operator^(Vec b) const { return Vec(raw ^ b.raw); }
  bool operator==(Vec b) const { return raw == b.raw; }
  bool operator!=(Vec b) const { return raw != b.raw; }
  bool operator<(Vec b) const { return raw < b.raw; }
  bool operator<=(Vec b) const { return raw <= b.raw; }
  bool operator>(Vec b) const { return raw > b.raw; }
  bool operator>=(Vec b) const { return raw >= b.raw; }

  friend Vec select(bool mask, Vec a, Vec b) { return mask ? a : b; }
  friend Vec max(Vec a, Vec b) { return a > b || a != a ? a : b; }
  friend Vec min(Vec a, Vec b) { return a < b || a != a ? a : b; }
  friend Vec abs(Vec a) {
    if constexpr (kFloat) {
      return Vec(::fabs(a.raw));
    } else {
      return a < Vec(0) ? -a : a;
    }
  }
  friend Vec shift_left(Vec a, Vec count) { return Vec(a.wrapping() << count.raw); }
  friend Vec shift_right(Vec a, Vec count) { return Vec(a.raw >> count.raw); }
  friend Vec count_ones(Vec a) { return Vec(__popcll(to_bits(a.raw))); }
  friend Vec fma(Vec a, Vec b, Vec c) { return Vec(::fma(a.raw, b.raw, c.raw)); }
  friend Vec copysign(Vec a, Vec b) { return Vec(::copysign(a.raw, b.raw)); }
  friend Vec fmod(Vec a, Vec b) { return Vec(::fmod(a.raw, b.raw)); }
  friend Vec remainder(Vec a, Vec b) { return Vec(::remainder(a.raw, b.raw)); }
  friend Vec pow(Vec a, Vec b) { return Vec(::pow(a.raw, b.raw)); }
  friend Vec atan2(Vec a, Vec b) { return Vec(::atan2(a.raw, b.raw)); }
  friend Vec floor(Vec a) { return Vec(::floor(a.raw)); }
  friend Vec ceil(Vec a) { return Vec(::ceil(a.raw)); }
  friend Vec trunc(Vec a) { return Vec(::trunc(a.raw)); }
  friend Vec rint(Vec a) { return Vec(::rint(a.raw)); }
  friend Vec sqrt(Vec a) { return Vec(::sqrt(a.raw)); }
  friend Vec cbrt(Vec a) { return Vec(::cbrt(a.raw)); }
  friend Vec exp(Vec a) { return Vec(::exp(a.raw)); }
  friend Vec exp2(Vec a) { return Vec(::exp2(a.raw)); }
  friend Vec expm1(Vec a) { return Vec(::expm1(a.raw)); }
  friend Vec log(Vec a) { return Vec(::log(a.raw)); }
  friend Vec log2(Vec a) { return Vec(::log2(a.raw)); }
  friend Vec log10(Vec a) { return Vec(::log10(a.raw)); }
  friend Vec log1p(Vec a) { return Vec(::log1p(a.raw)); }
  friend Vec sin(Vec a) { return Vec(::sin(a.raw)); }
  friend Vec cos(Vec a) { return Vec(::cos(a.raw)); }
  friend Vec tan(Vec a) { return Vec(::tan(a.raw)); }
  friend Vec asin(Vec a) { return Vec(::asin(a.raw)); }
  friend Vec acos(Vec a) { return Vec(::acos(a.raw)); }
  friend Vec atan(Vec a) { return Vec(::atan(a.raw)); }
  friend Vec sinh(Vec a) { return Vec(::sinh(a.raw)); }
  friend Vec cosh(Vec a) { return Vec(::cosh(a.raw)); }
  friend Vec tanh(Vec a) { return Vec(::tanh(a.raw)); }
  friend Vec asinh(Vec a) { return Vec(::asinh(a.raw)); }
  friend Vec acosh(Vec a) { return Vec(::acosh(a.raw)); }
  friend Vec atanh(Vec a) { return Vec(::atanh(a.raw)); }
  friend Vec erf(Vec a) { return Vec(::erf(a.raw)); }
  friend Vec erfc(Vec a) { return Vec(::erfc(a.raw)); }
  friend Vec lgamma(Vec a) { return Vec(::lgamma(a.raw)); }
};

template <class Function, class T, class... More>
Vec<T> per_lane(Function function, Vec<T> first, More... more) {
  return Vec<T>(function(first.raw, more.raw...));
}

#include "formulas/all.h"

template <int kNumber, class First, class... Rest>
auto nth(List<First, Rest...> /*formulas*/) {
  if constexpr (kNumber == 0) {
    return First();
  } else {
    return nth<kNumber - 1>(List<Rest...>());
  }
}

template <int kNumber, class T, class... More>
T formula(T first, More... more) {
  return decltype(nth<kNumber>(AllFormulas()))()(Vec<T>(first), Vec<T>(more)...).raw;
}
