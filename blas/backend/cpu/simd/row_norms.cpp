#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/row_norms.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {
namespace {

template <class T>
HWY_INLINE Vec<T> row_maximum(const T* x, size_t whole, Vec<T> tail) {
  using V = Vec<T>;
  // NaN need not win here: it reaches every output through the sum.
  V largest[] = {tail, tail};
  size_t i = 0;
  for (; i + 2 * V::kLanes <= whole; i += 2 * V::kLanes) {
    largest[0] = hn::Max(largest[0].raw, V::load(x + i).raw);
    largest[1] = hn::Max(largest[1].raw, V::load(x + i + V::kLanes).raw);
  }
  if (i != whole) largest[0] = hn::Max(largest[0].raw, V::load(x + i).raw);
  return hn::MaxOfLanes(typename V::Tag(), hn::Max(largest[0].raw, largest[1].raw));
}

template <class T, bool kLog>
HWY_FLATTEN void softmax_kernel(void* output, const void* input, size_t count) {
  using V = Vec<T>;
  constexpr size_t kBlock = 128 * V::kLanes;  // Summing in blocks bounds the rounding error.
  const auto* x = static_cast<const T*>(input);
  auto* out = static_cast<T*>(output);
  const size_t rest = count % V::kLanes;
  const size_t whole = count - rest;
  const V tail = rest == 0 ? V(-INFINITY) : V::load(x + whole, rest, V(-INFINITY));
  const V largest = row_maximum(x, whole, tail);

  const V tail_weights = rest == 0 ? V(0) : exp(tail - largest);
  V total = tail_weights;
  for (size_t begin = 0; begin < whole; begin += kBlock) {
    V sum(0);
    for (size_t i = begin; i < std::min(begin + kBlock, whole); i += V::kLanes) {
      const V weights = exp(V::load(x + i) - largest);
      if constexpr (!kLog) weights.store(out + i);
      sum = sum + weights;
    }
    total = total + sum;
  }
  total = hn::SumOfLanes(typename V::Tag(), total.raw);

  if constexpr (kLog) {
    const V log_total = log(total);
    for (size_t i = 0; i < whole; i += V::kLanes) (V::load(x + i) - largest - log_total).store(out + i);
    if (rest != 0) (tail - largest - log_total).store(out + whole, rest);
  } else {
    const V scale = V(1) / total;
    for (size_t i = 0; i < whole; i += V::kLanes) (V::load(out + i) * scale).store(out + i);
    if (rest != 0) (tail_weights * scale).store(out + whole, rest);
  }
}

// Each lane has a column of its own, so no step works across lanes.
template <class T, bool kLog>
HWY_FLATTEN void column_softmax_kernel(void* block, size_t rows, size_t stride) {
  using V = Vec<T>;
  constexpr size_t kBlock = 128;
  auto* x = static_cast<T*>(block);
  // Two vectors side by side keep the multipliers busy when columns are short.
  for (T* top = x; top != x + stride; top += 2 * V::kLanes) {
    V largest[] = {V::load(top), V::load(top + V::kLanes)};
    V total[] = {V(0), V(0)};
    const auto for_each = [&](size_t begin, size_t end, auto step) HWY_ATTR {
      for (size_t row = begin; row < end; ++row) {
        step(top + row * stride, 0);
        step(top + row * stride + V::kLanes, 1);
      }
    };
    for_each(1, rows, [&](T* at, int v) HWY_ATTR { largest[v] = hn::Max(largest[v].raw, V::load(at).raw); });
    for (size_t begin = 0; begin < rows; begin += kBlock) {
      V sum[] = {V(0), V(0)};
      for_each(begin, std::min(begin + kBlock, rows), [&](T* at, int v) HWY_ATTR {
        const V shifted = V::load(at) - largest[v];
        const V weights = exp(shifted);
        (kLog ? shifted : weights).store(at);
        sum[v] = sum[v] + weights;
      });
      for (int v = 0; v < 2; ++v) total[v] = total[v] + sum[v];
    }
    for (V& value : total) value = kLog ? log(value) : V(1) / value;
    for_each(0, rows,
             [&](T* at, int v) HWY_ATTR { (kLog ? V::load(at) - total[v] : V::load(at) * total[v]).store(at); });
  }
}

template <class T>
void add_for_type(Kernels& kernels) {
  kernels.row_norm[0][slot(dtype_of<T>)] = {softmax_kernel<T, false>, column_softmax_kernel<T, false>};
  kernels.row_norm[1][slot(dtype_of<T>)] = {softmax_kernel<T, true>, column_softmax_kernel<T, true>};
}

void add_kernels(Kernels& kernels) {
  add_for_type<float>(kernels);
  add_for_type<double>(kernels);
}

}  // namespace
}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void nd4j::cpu::add_row_norm_kernels(Kernels& kernels, int64_t target) {
  ND4J_FOR_TARGET(target, add_kernels, kernels);
}
#endif
