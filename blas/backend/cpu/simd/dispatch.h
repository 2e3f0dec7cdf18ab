#pragma once

// Calls the Highway target's own copy of `function`.
#define ND4J_FOR_TARGET(target, function, argument)                                                \
  do {                                                                                             \
    void (*chosen)(Kernels&) = &HWY_STATIC_DISPATCH(function);                                     \
    if ((target) == HWY_AVX2 && (target) != HWY_STATIC_TARGET) chosen = HWY_CHOOSE_AVX2(function); \
    if ((target) == HWY_AVX3 && (target) != HWY_STATIC_TARGET) chosen = HWY_CHOOSE_AVX3(function); \
    chosen(argument);                                                                              \
  } while (false)
