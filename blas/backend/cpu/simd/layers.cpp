// The rows of the normalisations and of an LSTM's cells.

#include "backend/cpu/layer_kernels.h"
#include "backend/cpu/packed.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/layers.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd/formula_kernels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {
namespace {

constexpr auto kLanes = static_cast<int64_t>(F32::kLanes);

// One vector's place within rows of equal length.
template <bool kWhole>
struct Lanes {
  int64_t at;
  size_t count;

  [[nodiscard]] HWY_INLINE F32 load(const float* row, F32 padding = F32(0)) const {
    return kWhole ? F32::load(row + at) : F32::load(row + at, count, padding);
  }
  HWY_INLINE void store(F32 value, float* row) const { kWhole ? value.store(row + at) : value.store(row + at, count); }
};

template <class Step>
HWY_INLINE void for_each_vector(int64_t begin, int64_t end, const Step& step) {
  for (; begin + kLanes <= end; begin += kLanes) step(Lanes<true>{begin, 0});
  if (begin < end) step(Lanes<false>{begin, static_cast<size_t>(end - begin)});
}

// Of term(x - centre), which must be 0 at 0. Several sums hide the adder's latency, and blocks bound the rounding.
template <class Term>
HWY_INLINE F32 sum_about(F32 centre, const float* x, int64_t count, const Term& term) {
  constexpr int64_t kBlock = 128 * kLanes;
  F32 total(0);
  for (int64_t at = 0; at < count;) {
    const int64_t end = std::min(at + kBlock, count);
    F32 sums[] = {F32(0), F32(0), F32(0), F32(0)};
    for (; at + 4 * kLanes <= end; at += 4 * kLanes) {
      for (int i = 0; i < 4; ++i) sums[i] = sums[i] + term(F32::load(x + at + i * kLanes) - centre);
    }
    for_each_vector(at, end, [&](auto lanes) HWY_ATTR { sums[0] = sums[0] + term(lanes.load(x, centre) - centre); });
    total = total + ((sums[0] + sums[1]) + (sums[2] + sums[3]));
    at = end;
  }
  return hn::SumOfLanes(F32::Tag(), total.raw);
}

struct Standard {
  F32 mean;
  F32 scale;
};

HWY_INLINE Standard standard_of(const float* x, float epsilon, int64_t count) {
  const F32 share(1.0F / static_cast<float>(count));
  // Measured from one of the elements, the mean of equal ones is exact.
  const F32 mean = F32(x[0]) + sum_about(F32(x[0]), x, count, [&](F32 offset) HWY_ATTR { return offset * share; });
  const F32 root =
      sqrt(sum_about(mean, x, count, [&](F32 offset) HWY_ATTR { return offset * share * offset; }) + F32(epsilon));
  return {mean, select(root == F32(0), root, F32(1) / root)};
}

HWY_FLATTEN void standardize(const float* x, const float* gain, const float* bias, float epsilon, int64_t count,
                             float* y) {
  const Standard standard = standard_of(x, epsilon, count);
  for_each_vector(0, count, [&](auto lanes) HWY_ATTR {
    const F32 value = (lanes.load(x) - standard.mean) * standard.scale;
    const F32 factor = gain != nullptr ? lanes.load(gain) : F32(1);
    lanes.store(bias != nullptr ? fma(value, factor, lanes.load(bias)) : value * factor, y);
  });
}

struct Moments {
  F32 total;
  F32 moment;

  HWY_INLINE void add(const Moments& other) {
    total = total + other.total;
    moment = moment + other.moment;
  }
};

// The sums of terms(lanes) along a row, in every lane. Blocks bound the rounding.
template <class Terms>
HWY_INLINE Moments sum_moments(int64_t count, const Terms& terms) {
  constexpr int64_t kBlock = 32 * kLanes;
  Moments sums{F32(0), F32(0)};
  for (int64_t at = 0; at < count; at += kBlock) {
    Moments block{F32(0), F32(0)};
    for_each_vector(at, std::min(at + kBlock, count), [&](auto lanes) HWY_ATTR { block.add(terms(lanes)); });
    sums.add(block);
  }
  return {hn::SumOfLanes(F32::Tag(), sums.total.raw), hn::SumOfLanes(F32::Tag(), sums.moment.raw)};
}

HWY_FLATTEN void standardize_gradient(const float* x, const float* gain, const float* dy, int64_t count, float* dx,
                                      float* sums) {
  const Standard standard = standard_of(x, 0, count);
  const auto value_at = [&](auto lanes)
                            HWY_ATTR { return (lanes.load(x, standard.mean) - standard.mean) * standard.scale; };
  const Moments row = sum_moments(count, [&](auto lanes) HWY_ATTR {
    const F32 g = lanes.load(dy);
    const F32 weighted = g * value_at(lanes);
    lanes.store(lanes.load(sums) + weighted, sums);
    lanes.store(lanes.load(sums + count) + g, sums + count);
    return Moments{g * lanes.load(gain), weighted * lanes.load(gain)};
  });
  const F32 offset = row.total / F32(count);
  const F32 slope = row.moment / F32(count);
  for_each_vector(0, count, [&](auto lanes) HWY_ATTR {
    lanes.store((lanes.load(dy) * lanes.load(gain) - offset - value_at(lanes) * slope) * standard.scale, dx);
  });
}

HWY_FLATTEN void row_moments(const float* x, const float* dy, float mean, int64_t count, float* total, float* moment) {
  const F32 centre(mean);
  const Moments row = sum_moments(count, [&](auto lanes) HWY_ATTR {
    return Moments{lanes.load(dy), lanes.load(dy) * (lanes.load(x, centre) - centre)};
  });
  *total = hn::GetLane(row.total.raw);
  *moment = hn::GetLane(row.moment.raw);
}

HWY_FLATTEN void add_moments(const float* x, const float* dy, const float* means, int64_t count, float* totals,
                             float* moments) {
  for_each_vector(0, count, [&](auto lanes) HWY_ATTR {
    const F32 g = lanes.load(dy);
    lanes.store(lanes.load(moments) + g * (lanes.load(x) - lanes.load(means)), moments);
    lanes.store(lanes.load(totals) + g, totals);
  });
}

// Short passes, so that the processor overlaps the long chains of several vectors.
HWY_FLATTEN void lstm_cells(float* gates, int64_t gate_stride, const int* order, int64_t count, float* c, float* h) {
  float* input = gates + order[0] * gate_stride;
  float* forget = gates + order[1] * gate_stride;
  const float* candidate = gates + order[2] * gate_stride;
  float* output = gates + order[3] * gate_stride;
  for (float* sums : {input, forget, output})
    for_each_vector(0, count, [&](auto lanes) HWY_ATTR { lanes.store(sigmoid(lanes.load(sums)), sums); });
  for_each_vector(0, count, [&](auto lanes) HWY_ATTR {
    lanes.store(fma(lanes.load(forget), lanes.load(c), lanes.load(input) * tanh(lanes.load(candidate))), c);
  });
  for_each_vector(0, count, [&](auto lanes) HWY_ATTR { lanes.store(lanes.load(output) * tanh(lanes.load(c)), h); });
}

const LayerKernels& table() {
  static constexpr LayerKernels kTable{standardize, standardize_gradient, row_moments, add_moments, lstm_cells};
  return kTable;
}

}  // namespace
}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const nd4j::cpu::LayerKernels& nd4j::cpu::layer_kernels() {
  return at_simd_level(&HWY_STATIC_DISPATCH(table), HWY_CHOOSE_AVX2(table), HWY_CHOOSE_AVX3(table))();
}
#endif
