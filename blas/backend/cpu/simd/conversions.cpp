// Conversions to and from a few hub types. conversion.h chains them for the other pairs.

#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/conversions.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd/tail-inl.h"
#include "backend/cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {
namespace {

// Converts whole vectors of the wider type with `Convert`, and the rest through a padded one.
template <class From, class To, class Convert>
void conversion_kernel(void* out, const void* in, const void* /*b*/, const void* /*c*/, size_t count,
                       unsigned /*uniform*/) {
  using Wide = hn::ScalableTag<std::conditional_t<(sizeof(From) > sizeof(To)), From, To>>;
  const hn::Rebind<From, Wide> from_tag;
  const hn::Rebind<To, Wide> to_tag;
  constexpr size_t kLanes = hn::MaxLanes(Wide());
  const auto* from = static_cast<const From*>(in);
  auto* to = static_cast<To*>(out);
  size_t i = 0;

#pragma GCC unroll 4
  for (; i + kLanes <= count; i += kLanes) hn::StoreU(Convert()(to_tag, hn::LoadU(from_tag, from + i)), to_tag, to + i);
  if (i != count) {
    const Tail tail{count - i, kLanes, sizeof(From), sizeof(To), 1, 0};
    run_padded(conversion_kernel<From, To, Convert>, to + i, from + i, nullptr, nullptr, tail);
  }
}

// Without F16C, Highway's float16 conversions know no infinity or NaN.
template <class T>
constexpr bool kLacksSpecialValues = HWY_TARGET == HWY_SSE2 && std::is_same_v<T, hwy::float16_t>;

struct Widen {
  template <class Tag, class V>
  HWY_INLINE auto operator()(Tag to, V x) const {
    const auto wide = hn::PromoteTo(to, x);
    if constexpr (kLacksSpecialValues<hn::TFromV<V>>) {
      return hn::IfThenElse(hn::Ge(hn::Abs(wide), hn::Set(to, 65536)), hn::Or(wide, hn::Inf(to)), wide);
    } else {
      return wide;
    }
  }
};

struct Narrow {
  template <class Tag, class V>
  HWY_INLINE auto operator()(Tag to, V x) const {
    const auto narrow = hn::DemoteTo(to, x);
    if constexpr (kLacksSpecialValues<hn::TFromD<Tag>>) {
      const hn::RebindToSigned<Tag> bits;
      const hn::RebindToSigned<hn::DFromV<V>> wide_bits;
      const auto is_nan = hn::DemoteTo(bits, hn::VecFromMask(wide_bits, hn::RebindMask(wide_bits, hn::IsNaN(x))));
      return hn::BitCast(to, hn::Or(hn::BitCast(bits, narrow), is_nan));
    } else {
      return narrow;
    }
  }
};

struct IntegerToFloat {
  template <class Tag, class V>
  HWY_INLINE auto operator()(Tag to, V x) const {
    return hn::ConvertTo(to, x);
  }
};

struct ByteToFloat {
  template <class Tag, class V>
  HWY_INLINE auto operator()(Tag to, V x) const {
    return hn::ConvertTo(to, hn::PromoteTo(hn::RebindToSigned<Tag>(), x));
  }
};

// Saturates, and takes NaN to 0.
struct FloatToInteger {
  template <class Tag, class V>
  HWY_INLINE auto operator()(Tag to, V x) const {
    const V number = hn::IfThenZeroElse(hn::IsNaN(x), x);
    if constexpr (sizeof(hn::TFromD<Tag>) == sizeof(hn::TFromV<V>)) {
      return hn::ConvertTo(to, number);
    } else {
      return hn::DemoteTo(to, number);
    }
  }
};

// Rounds to float32 with the last bit set if any were lost, so that a second rounding, to 16 bits, is still right.
struct DoubleToHalf {
  template <class Tag, class V>
  HWY_INLINE auto operator()(Tag to, V x) const {
    const hn::Rebind<uint64_t, Tag> bits;
    const auto lost = hn::Set(bits, (uint64_t{1} << 29) - 1);
    const auto raw = hn::BitCast(bits, x);
    const auto odd = hn::AndNot(lost, hn::Or(raw, hn::Add(hn::And(raw, lost), lost)));
    return Narrow()(to, hn::DemoteTo(hn::Rebind<float, Tag>(), hn::BitCast(hn::DFromV<V>(), odd)));
  }
};

// The compiler vectorises these well, packing several source vectors into each result.
template <class From, class To, bool kTruth>
void plain_kernel(void* out, const void* in, const void* /*b*/, const void* /*c*/, size_t count, unsigned /*uniform*/) {
  const auto* from = static_cast<const From*>(in);
  auto* to = static_cast<To*>(out);
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8_t is a number here
  for (size_t i = 0; i < count; ++i) to[i] = kTruth ? static_cast<To>(from[i] != 0) : static_cast<To>(from[i]);
}

// Two vectors at a time, which halves the shuffles of Highway's one-vector form.
void float_to_bfloat16(void* out, const void* in, const void* /*b*/, const void* /*c*/, size_t count,
                       unsigned /*uniform*/) {
  using Words = Vec<int32_t>;
  const hn::ScalableTag<int16_t> halves;
  const auto rounded = [](const float* from) HWY_ATTR {
    const Vec<float> x = Vec<float>::load(from);
    const Words bits = hn::BitCast(Words::Tag(), x.raw);
    const Words nearest = bits + Words(0x7FFF) + (Words(hn::ShiftRight<16>(bits.raw)) & Words(1));
    // Rounding could carry a NaN over into zero.
    return hn::ShiftRight<16>(
        hn::Or(nearest.raw, hn::BitCast(Words::Tag(), hn::VecFromMask(Vec<float>::Tag(), hn::IsNaN(x.raw)))));
  };
  const auto* from = static_cast<const float*>(in);
  auto* to = static_cast<int16_t*>(out);
  size_t i = 0;
  for (; i + 2 * Words::kLanes <= count; i += 2 * Words::kLanes) {
    hn::StoreU(hn::OrderedDemote2To(halves, rounded(from + i), rounded(from + i + Words::kLanes)), halves, to + i);
  }
  if (i != count) conversion_kernel<float, hwy::bfloat16_t, Narrow>(to + i, from + i, nullptr, nullptr, count - i, 0);
}

template <class T>
constexpr size_t slot_of() {
  if constexpr (std::is_same_v<T, hwy::float16_t>) {
    return slot(DType::Float16);
  } else if constexpr (std::is_same_v<T, hwy::bfloat16_t>) {
    return slot(DType::BFloat16);
  } else {
    return slot(dtype_of<T>);
  }
}

template <class From, class To, class Convert>
void add(Kernels& kernels) {
  kernels.convert[slot_of<From>()][slot_of<To>()] = conversion_kernel<From, To, Convert>;
}

template <class From, class... To>
void add_plain(Kernels& kernels) {
  ((kernels.convert[slot_of<From>()][slot_of<To>()] = plain_kernel<From, To, false>), ...);
}

template <class... From>
void add_truth(Kernels& kernels) {
  ((kernels.convert[slot_of<From>()][slot(DType::Bool)] = plain_kernel<From, uint8_t, true>), ...);
}

template <class... Halves>
void add_halves(Kernels& kernels) {
  (add<Halves, float, Widen>(kernels), ...);
  (add<float, Halves, Narrow>(kernels), ...);
  (add<double, Halves, DoubleToHalf>(kernels), ...);
}

void add_kernels(Kernels& kernels) {
  add_halves<hwy::float16_t, hwy::bfloat16_t>(kernels);
  kernels.convert[slot(DType::Float32)][slot(DType::BFloat16)] = float_to_bfloat16;
  add<float, double, Widen>(kernels);
  add<double, float, Narrow>(kernels);
  add<float, int32_t, FloatToInteger>(kernels);
  add<double, int32_t, FloatToInteger>(kernels);
  add<double, int64_t, FloatToInteger>(kernels);
  add<double, uint64_t, FloatToInteger>(kernels);
  add<int64_t, double, IntegerToFloat>(kernels);
  add<uint64_t, double, IntegerToFloat>(kernels);
  add_plain<int8_t, int32_t>(kernels);
  add<uint8_t, int32_t, Widen>(kernels);
  add<uint8_t, float, ByteToFloat>(kernels);
  add_plain<uint8_t, int64_t>(kernels);
  add_plain<int16_t, int32_t>(kernels);
  add_plain<uint16_t, int32_t>(kernels);
  add_plain<int32_t, int8_t, int16_t, int64_t, float, double>(kernels);
  add_plain<uint32_t, int64_t>(kernels);
  add_plain<int64_t, int32_t, float>(kernels);
  add_plain<uint64_t, float>(kernels);
  add_truth<int8_t, int16_t, int32_t, int64_t, float, double>(kernels);
}

}  // namespace
}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void nd4j::cpu::add_conversion_kernels(Kernels& kernels, int64_t target) {
  ND4J_FOR_TARGET(target, add_kernels, kernels);
}
#endif
