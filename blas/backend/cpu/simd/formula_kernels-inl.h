// Turns formulas into MapKernels, for one Highway target.

#if defined(ND4J_FORMULA_KERNELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ND4J_FORMULA_KERNELS_INL_H
#undef ND4J_FORMULA_KERNELS_INL_H
#else
#define ND4J_FORMULA_KERNELS_INL_H
#endif

#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/math-inl.h"
#include "backend/cpu/simd/tail-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {

#include "formulas/all.h"

template <class F, class T>
HWY_FLATTEN HWY_NOINLINE void formula_kernel(void* out, const void* a, const void* b, const void* c, size_t count,
                                             unsigned uniform) {
  constexpr size_t kLanes = Vec<T>::kLanes;
  const size_t whole = count / kLanes * kLanes;
  HWY_ALIGN T spread[F::kArity][kLanes];
  const T* next[] = {static_cast<const T*>(a), static_cast<const T*>(b), static_cast<const T*>(c)};
  size_t steps[] = {kLanes, kLanes, kLanes};
  for (int i = 0; i < F::kArity; ++i) {
    if ((uniform >> i & 1) == 0) continue;
    Vec<T>(*next[i]).store(spread[i]);
    next[i] = spread[i];
    steps[i] = 0;
  }

  // A partial last vector is widened backwards to a whole one. It comes first, since the output may be an argument.
  HWY_ALIGN T last[kLanes];
  const bool overlaps = whole != count && whole != 0;
  if (overlaps) {
    const auto near_end = [&](int i) { return i >= F::kArity || steps[i] == 0 ? next[i] : next[i] + count - kLanes; };
    formula_kernel<F, T>(last, near_end(0), near_end(1), near_end(2), kLanes, uniform);
  }

  T* const end = static_cast<T*>(out) + whole;
  for (T* to = static_cast<T*>(out); to != end; to += kLanes) {
    if constexpr (F::kArity == 1) {
      F()(Vec<T>::load(next[0])).store(to);
    } else if constexpr (F::kArity == 2) {
      F()(Vec<T>::load(next[0]), Vec<T>::load(next[1])).store(to);
    } else {
      F()(Vec<T>::load(next[0]), Vec<T>::load(next[1]), Vec<T>::load(next[2])).store(to);
    }
    for (int i = 0; i < F::kArity; ++i) next[i] += steps[i];
  }
  if (overlaps) {
    Vec<T>::load(last).store(static_cast<T*>(out) + count - kLanes);
  } else if (whole != count) {
    const Tail tail{count, kLanes, sizeof(T), sizeof(T), F::kArity, uniform};
    run_padded(formula_kernel<F, T>, end, next[0], next[1], next[2], tail);
  }
}

template <class F, class... Types>
void add_formula_for(MapKernel* by_dtype) {
  ((by_dtype[slot(dtype_of<Types>)] = formula_kernel<F, Types>), ...);
}

template <class F, class... All>
constexpr size_t number_of(List<All...> /*all*/) {
  size_t number = 0;
  static_cast<void>(((std::is_same_v<F, All> || (++number, false)) || ...));
  return number;
}

template <class F>
void add_formula(Kernels& kernels) {
  MapKernel* by_dtype = kernels.formula[number_of<F>(AllFormulas())];
  if constexpr (F::kDomain == Domain::Words) add_formula_for<F, uint32_t>(by_dtype);
  if constexpr (F::kDomain == Domain::Numbers || F::kDomain == Domain::Reals)
    add_formula_for<F, float, double>(by_dtype);
  if constexpr (F::kDomain == Domain::Numbers || F::kDomain == Domain::Integers) {
    add_formula_for<F, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t>(by_dtype);
  }
}

template <class... Formulas>
void add_formulas(Kernels& kernels, List<Formulas...> /*formulas*/) {
  (add_formula<Formulas>(kernels), ...);
}

}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
