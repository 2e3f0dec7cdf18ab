// Stores sums with their bias, addend and ReLU, for one Highway target.

#if defined(ND4J_FINISH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ND4J_FINISH_INL_H
#undef ND4J_FINISH_INL_H
#else
#define ND4J_FINISH_INL_H
#endif

#include "backend/cpu/packed.h"
#include "backend/cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {

using Floats = Vec<float>;
inline constexpr auto kFloatLanes = static_cast<int64_t>(Floats::kLanes);

// NaN fails the comparison and so passes through.
HWY_INLINE Floats rectified(Floats x) { return hn::IfThenZeroElse(hn::Le(x.raw, Floats(0).raw), x.raw); }

// To result[offset], which is in this column.
HWY_INLINE void store_finished(Floats sum, const Finish& finish, float* result, int64_t offset, int64_t column) {
  if (finish.bias != nullptr) sum = sum + Floats::load(finish.bias + column);
  if (finish.addend != nullptr) sum = sum + Floats::load(finish.addend + offset);
  (finish.rectifies ? rectified(sum) : sum).store(result + offset);
}

// The same for any number of sums, which are padded to whole vectors.
HWY_NOINLINE inline void store_finished(const float* sums, int64_t count, const Finish& finish, float* result) {
  for (int64_t i = 0; i < count; i += kFloatLanes) {
    const auto lanes = static_cast<size_t>(std::min(kFloatLanes, count - i));
    Floats sum = Floats::load(sums + i);
    if (finish.bias != nullptr) sum = sum + Floats::load(finish.bias + i, lanes, Floats(0));
    if (finish.addend != nullptr) sum = sum + Floats::load(finish.addend + i, lanes, Floats(0));
    (finish.rectifies ? rectified(sum) : sum).store(result + i, lanes);
  }
}

}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
