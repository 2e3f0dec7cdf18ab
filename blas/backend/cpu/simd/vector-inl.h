// The vector type that formulas run on, for one Highway target.

#if defined(ND4J_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ND4J_VECTOR_INL_H
#undef ND4J_VECTOR_INL_H
#else
#define ND4J_VECTOR_INL_H
#endif

#include <hwy/highway.h>

#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct Vec {
  using Lane = T;
  using Tag = hn::ScalableTag<T>;
  using Raw = hn::Vec<Tag>;
  static constexpr bool kFloat = std::is_floating_point_v<T>;
  static constexpr bool kSigned = std::is_signed_v<T>;
  static constexpr size_t kLanes = hn::MaxLanes(Tag());

  Raw raw;

  HWY_INLINE Vec() {}  // NOLINT(modernize-use-equals-default): a defaulted one misses the target's attributes
  HWY_INLINE Vec(Raw value) : raw(value) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  HWY_INLINE explicit Vec(Number value) : raw(hn::Set(Tag(), static_cast<T>(value))) {}

  static HWY_INLINE Vec load(const T* from) { return hn::LoadU(Tag(), from); }
  HWY_INLINE void store(T* to) const { hn::StoreU(raw, Tag(), to); }

  // Partial vectors. Lanes past `count` are `padding`, and their memory is not touched.
  static HWY_INLINE Vec load(const T* from, size_t count, Vec padding) {
    return hn::LoadNOr(padding.raw, Tag(), from, count);
  }
  HWY_INLINE void store(T* to, size_t count) const { hn::StoreN(raw, Tag(), to, count); }
};

template <class T>
struct Mask {
  hn::Mask<hn::ScalableTag<T>> raw;
};

template <class T>
HWY_INLINE Mask<T> operator&(Mask<T> a, Mask<T> b) {
  return {hn::And(a.raw, b.raw)};
}

template <class T>
HWY_INLINE Mask<T> operator|(Mask<T> a, Mask<T> b) {
  return {hn::Or(a.raw, b.raw)};
}

template <class T>
HWY_INLINE Mask<T> operator!(Mask<T> a) {
  return {hn::Not(a.raw)};
}

template <class T>
HWY_INLINE bool any(Mask<T> mask) {
  return !hn::AllFalse(hn::ScalableTag<T>(), mask.raw);
}

template <class T>
HWY_INLINE bool all(Mask<T> mask) {
  return hn::AllTrue(hn::ScalableTag<T>(), mask.raw);
}

template <class T>
HWY_INLINE Vec<T> select(Mask<T> mask, Vec<T> a, Vec<T> b) {
  return hn::IfThenElse(mask.raw, a.raw, b.raw);
}

template <class T>
HWY_INLINE Mask<T> operator==(Vec<T> a, Vec<T> b) {
  return {hn::Eq(a.raw, b.raw)};
}

template <class T>
HWY_INLINE Mask<T> operator<(Vec<T> a, Vec<T> b) {
  return {hn::Lt(a.raw, b.raw)};
}

template <class T>
HWY_INLINE Mask<T> operator<=(Vec<T> a, Vec<T> b) {
  return {hn::Le(a.raw, b.raw)};
}

template <class T>
HWY_INLINE Mask<T> operator>(Vec<T> a, Vec<T> b) {
  return {hn::Gt(a.raw, b.raw)};
}

template <class T>
HWY_INLINE Mask<T> operator>=(Vec<T> a, Vec<T> b) {
  return {hn::Ge(a.raw, b.raw)};
}

// Highway's own is false for NaN on some targets.
template <class T>
HWY_INLINE Mask<T> operator!=(Vec<T> a, Vec<T> b) {
  return !(a == b);
}

template <class T>
HWY_INLINE Vec<T> operator+(Vec<T> a, Vec<T> b) {
  return hn::Add(a.raw, b.raw);
}

template <class T>
HWY_INLINE Vec<T> operator-(Vec<T> a, Vec<T> b) {
  return hn::Sub(a.raw, b.raw);
}

template <class T>
HWY_INLINE Vec<T> operator*(Vec<T> a, Vec<T> b) {
  return hn::Mul(a.raw, b.raw);
}

template <class T>
HWY_INLINE Vec<T> operator&(Vec<T> a, Vec<T> b) {
  return hn::And(a.raw, b.raw);
}

template <class T>
HWY_INLINE Vec<T> operator|(Vec<T> a, Vec<T> b) {
  return hn::Or(a.raw, b.raw);
}

template <class T>
HWY_INLINE Vec<T> operator^(Vec<T> a, Vec<T> b) {
  return hn::Xor(a.raw, b.raw);
}

template <class T>
HWY_INLINE Vec<T> operator-(Vec<T> a) {
  if constexpr (Vec<T>::kFloat) {
    return hn::Neg(a.raw);
  } else {
    return Vec<T>(0) - a;
  }
}

template <class T>
struct Stored {
  T lanes[Vec<T>::kLanes];

  explicit Stored(Vec<T> vector) { vector.store(lanes); }
};

template <class Function, class T, class... More>
HWY_INLINE Vec<T> per_lane(Function function, Vec<T> first, More... more) {
  constexpr size_t kLanes = Vec<T>::kLanes;
  T a[kLanes];
  first.store(a);
  const auto run = [&](const auto&... others) {
    for (size_t i = 0; i < kLanes; ++i) a[i] = static_cast<T>(function(a[i], others.lanes[i]...));
  };
  run(Stored<T>(more)...);
  return Vec<T>::load(a);
}

template <class T>
HWY_INLINE Vec<T> operator/(Vec<T> a, Vec<T> b) {
  if constexpr (Vec<T>::kFloat) {
    return hn::Div(a.raw, b.raw);
  } else {
    // The hardware traps on a zero divisor, and on the lowest integer over -1.
    const Mask<T> by_zero = b == Vec<T>(0);
    const Mask<T> negates = (b == Vec<T>(-1)) & (b < Vec<T>(0));
    const Vec<T> safe = select(by_zero | negates, Vec<T>(1), b);
    Vec<T> quotient;
    if constexpr (sizeof(T) == 8) {
      quotient = per_lane([](T x, T y) { return x / y; }, a, safe);
    } else {
      quotient = hn::Div(a.raw, safe.raw);
    }
    return select(by_zero, b, select(negates, -a, quotient));
  }
}

template <class T>
HWY_INLINE Vec<T> operator%(Vec<T> a, Vec<T> b) {
  return select(b == Vec<T>(0), b, a - a / b * b);
}

// A mask of all ones is a NaN.
template <class T>
HWY_INLINE Vec<T> with_nan_of(Vec<T> result, Vec<T> a, Vec<T> b) {
  if constexpr (Vec<T>::kFloat) {
    return hn::Or(result.raw, hn::VecFromMask(hn::ScalableTag<T>(), hn::IsEitherNaN(a.raw, b.raw)));
  } else {
    return result;
  }
}

template <class T>
HWY_INLINE Vec<T> max(Vec<T> a, Vec<T> b) {
  return with_nan_of<T>(hn::Max(a.raw, b.raw), a, b);
}

template <class T>
HWY_INLINE Vec<T> min(Vec<T> a, Vec<T> b) {
  return with_nan_of<T>(hn::Min(a.raw, b.raw), a, b);
}

template <class T>
HWY_INLINE Vec<T> abs(Vec<T> a) {
  if constexpr (Vec<T>::kSigned) {
    return hn::Abs(a.raw);
  } else {
    return a;
  }
}

template <class T>
HWY_INLINE Vec<T> shift_left(Vec<T> a, Vec<T> count) {
  return hn::Shl(a.raw, count.raw);
}

template <class T>
HWY_INLINE Vec<T> shift_right(Vec<T> a, Vec<T> count) {
  return hn::Shr(a.raw, count.raw);
}

template <class T>
HWY_INLINE Vec<T> count_ones(Vec<T> a) {
  const hn::ScalableTag<std::make_unsigned_t<T>> bits;
  return hn::BitCast(hn::ScalableTag<T>(), hn::PopulationCount(hn::BitCast(bits, a.raw)));
}

// Rounds twice on SSE2, which has no such instruction.
template <class T>
HWY_INLINE Vec<T> fma(Vec<T> a, Vec<T> b, Vec<T> c) {
  return hn::MulAdd(a.raw, b.raw, c.raw);
}

template <class T>
HWY_INLINE Vec<T> copysign(Vec<T> magnitude, Vec<T> sign) {
  return hn::CopySign(magnitude.raw, sign.raw);
}

template <class T>
HWY_INLINE Vec<T> sqrt(Vec<T> a) {
  return hn::Sqrt(a.raw);
}

// SSE2's emulated rounding loses the sign of a zero.
template <class T>
HWY_INLINE Vec<T> floor(Vec<T> a) {
  return copysign<T>(hn::Floor(a.raw), a);
}

template <class T>
HWY_INLINE Vec<T> ceil(Vec<T> a) {
  return copysign<T>(hn::Ceil(a.raw), a);
}

template <class T>
HWY_INLINE Vec<T> trunc(Vec<T> a) {
  return copysign<T>(hn::Trunc(a.raw), a);
}

template <class T>
HWY_INLINE Vec<T> rint(Vec<T> a) {
  return copysign<T>(hn::Round(a.raw), a);
}

template <int kBytes, class T>
HWY_INLINE Vec<T> bytes_down(Vec<T> v) {
  const hn::ScalableTag<uint8_t> bytes;
  return hn::BitCast(hn::ScalableTag<T>(), hn::ShiftRightBytes<kBytes>(bytes, hn::BitCast(bytes, v.raw)));
}

// Combines the lanes with `combine`, in a fixed order.
template <class T, class Combine>
HWY_INLINE T across_lanes(Vec<T> v, Combine combine) {
  constexpr size_t kBytes = Vec<T>::kLanes * sizeof(T);
  if constexpr (kBytes >= 64) v = combine(v, Vec<T>(hn::ConcatUpperUpper(hn::ScalableTag<T>(), v.raw, v.raw)));
  if constexpr (kBytes >= 32) v = combine(v, Vec<T>(hn::SwapAdjacentBlocks(v.raw)));
  v = combine(v, bytes_down<8>(v));
  if constexpr (sizeof(T) <= 4) v = combine(v, bytes_down<4>(v));
  if constexpr (sizeof(T) <= 2) v = combine(v, bytes_down<2>(v));
  if constexpr (sizeof(T) == 1) v = combine(v, bytes_down<1>(v));
  return hn::GetLane(v.raw);
}

}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
