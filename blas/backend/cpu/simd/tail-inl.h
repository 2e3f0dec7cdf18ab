// The one place where map kernels handle a partial vector, for one Highway target.

#if defined(ND4J_TAIL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ND4J_TAIL_INL_H
#undef ND4J_TAIL_INL_H
#else
#define ND4J_TAIL_INL_H
#endif

#include <cstring>

#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {

struct Tail {
  size_t count;
  size_t lanes;
  size_t input_width;
  size_t output_width;
  int arity;
  unsigned uniform;
};

// Runs `kernel` on one whole vector that holds the tail, padded with zeros.
HWY_NOINLINE inline void run_padded(MapKernel kernel, void* out, const void* a, const void* b, const void* c,
                                    const Tail& tail) {
  using Bytes = Vec<uint8_t>;
  using Words = Vec<uint32_t>;
  HWY_ALIGN uint32_t padded[4][Words::kLanes];
  const void* arguments[] = {a, b, c};
  const size_t input_bytes = tail.count * tail.input_width;
  for (int i = 0; i < tail.arity; ++i) {
    if ((tail.uniform >> i & 1) != 0) continue;
    // AVX2 can mask words, but not bytes.
    if (tail.input_width >= 4) {
      Words::load(static_cast<const uint32_t*>(arguments[i]), input_bytes / 4, Words(0)).store(padded[i]);
    } else {
      Bytes::load(static_cast<const uint8_t*>(arguments[i]), input_bytes, Bytes(0))
          .store(reinterpret_cast<uint8_t*>(padded[i]));
    }
    arguments[i] = padded[i];
  }
  kernel(padded[3], arguments[0], arguments[1], arguments[2], tail.lanes, tail.uniform);
  std::memcpy(out, padded[3], tail.count * tail.output_width);
}

}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
