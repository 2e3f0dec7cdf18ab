#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/real.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd/formula_kernels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {
namespace {

void add_kernels(Kernels& kernels) { add_formulas(kernels, RealFormulas() + ActivationFormulas() + SpecialFormulas()); }

}  // namespace
}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void nd4j::cpu::add_real_kernels(Kernels& kernels, int64_t target) { ND4J_FOR_TARGET(target, add_kernels, kernels); }
#endif
