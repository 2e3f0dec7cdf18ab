// Chains of cheap formulas that hand their results on in registers. Each link ends in a jump to the next, with eight
// vectors as its arguments, which is as many as the calling conventions keep in registers.

#include <utility>

#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/chains.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd/formula_kernels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {
namespace {

using Source = ChainKernels::Source;
constexpr size_t kHeld = 8;

template <class T, class Raw = Vec<T>::Raw>
using LinkFunction = void (*)(const Link*, void* const* slots, size_t at, Raw, Raw, Raw, Raw, Raw, Raw, Raw, Raw);

template <class T, Source kSource>
class Argument {
 public:
  HWY_INLINE Argument(const void* slot, size_t at) : data_(static_cast<const T*>(slot) + at) {
    if constexpr (kSource == Source::Uniform) uniform_ = Vec<T>(*static_cast<const T*>(slot));
  }

  [[nodiscard]] HWY_INLINE Vec<T> vector(size_t i, Vec<T> held) const {
    if constexpr (kSource == Source::Tile) return Vec<T>::load(data_ + i * Vec<T>::kLanes);
    return kSource == Source::Uniform ? uniform_ : held;
  }

 private:
  const T* data_;
  Vec<T> uniform_{0};
};

template <class F, class T, size_t kForm, class Raw = Vec<T>::Raw>
HWY_FLATTEN void formula_link(const Link* link, void* const* slots, size_t at, Raw v0, Raw v1, Raw v2, Raw v3, Raw v4,
                              Raw v5, Raw v6, Raw v7) {
  const Argument<T, ChainKernels::source_in(kForm, 0)> a(slots[link->slots[0]], at);
  const Argument<T, ChainKernels::source_in(kForm, 1)> b(slots[link->slots[1]], at);
  const Argument<T, ChainKernels::source_in(kForm, 2)> c(slots[link->slots[2]], at);
  const auto value = [&](size_t i, Vec<T> held) HWY_ATTR {
    if constexpr (F::kArity == 1) {
      return F()(a.vector(i, held)).raw;
    } else if constexpr (F::kArity == 2) {
      return F()(a.vector(i, held), b.vector(i, held)).raw;
    } else {
      return F()(a.vector(i, held), b.vector(i, held), c.vector(i, held)).raw;
    }
  };
  // One by one, since GCC evaluates arguments backwards, and puts an array on the stack.
  v0 = value(0, v0), v1 = value(1, v1), v2 = value(2, v2), v3 = value(3, v3);
  v4 = value(4, v4), v5 = value(5, v5), v6 = value(6, v6), v7 = value(7, v7);
  reinterpret_cast<LinkFunction<T>>(link[1].code)(link + 1, slots, at, v0, v1, v2, v3, v4, v5, v6, v7);
}

template <class T, bool kIsLast, class Raw = Vec<T>::Raw>
HWY_FLATTEN void store_link(const Link* link, void* const* slots, size_t at, Raw v0, Raw v1, Raw v2, Raw v3, Raw v4,
                            Raw v5, Raw v6, Raw v7) {
  T* const to = static_cast<T*>(slots[link->slots[0]]) + at;
  const Vec<T> held[] = {v0, v1, v2, v3, v4, v5, v6, v7};
#pragma GCC unroll 8
  for (size_t i = 0; i < kHeld; ++i) held[i].store(to + i * Vec<T>::kLanes);
  if constexpr (!kIsLast)
    reinterpret_cast<LinkFunction<T>>(link[1].code)(link + 1, slots, at, v0, v1, v2, v3, v4, v5, v6, v7);
}

template <class T>
size_t run_chain(const Link* first, void* const* slots, size_t count) {
  constexpr size_t kStride = kHeld * Vec<T>::kLanes;
  const auto none = Vec<T>(0).raw;
  size_t at = 0;
  for (; at + kStride <= count; at += kStride)
    reinterpret_cast<LinkFunction<T>>(first->code)(first, slots, at, none, none, none, none, none, none, none, none);
  return at;
}

template <class F, class T, size_t... kForms>
void add_forms(ChainKernels& kernels, std::index_sequence<kForms...> /*forms*/) {
  Link::Code* const forms = kernels.formula[number_of<F>(AllFormulas())];
  ((forms[kForms] = reinterpret_cast<Link::Code>(formula_link<F, T, kForms>)), ...);
}

template <class T, class... Formulas>
void add_links(ChainKernels& kernels, List<Formulas...> /*formulas*/) {
  kernels.run = run_chain<T>;
  kernels.store = reinterpret_cast<Link::Code>(store_link<T, false>);
  kernels.last_store = reinterpret_cast<Link::Code>(store_link<T, true>);
  (add_forms<Formulas, T>(kernels, std::make_index_sequence<ChainKernels::forms_of(Formulas::kArity)>()), ...);
}

void add_kernels([[maybe_unused]] Kernels& kernels) {
  // SSE2 serves few machines, and is not worth the time to compile.
#if HWY_TARGET != HWY_SSE2
  using Cheap = List<Identity, Add, Subtract, Multiply, Divide, Negate, Abs, Sign, Maximum, Minimum, Select, Equal,
                     NotEqual, Less, LessEqual, MultiplyAdd, Sqrt, Floor, ReluGradient, HardSigmoid,
                     HardSigmoidDerivative, HardTanhDerivative>;
  add_links<float>(kernels.chains[0], Cheap());
  add_links<double>(kernels.chains[1], Cheap());
#endif
}

}  // namespace
}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void nd4j::cpu::add_chain_kernels(Kernels& kernels, int64_t target) { ND4J_FOR_TARGET(target, add_kernels, kernels); }
#endif
