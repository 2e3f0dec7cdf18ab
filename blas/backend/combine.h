#pragma once

// The arithmetic of a scatter, which its implementations share.

#include <type_traits>

#include "backend/for_each.h"
#include "backend/scatter.h"

namespace nd4j::backend {

template <Combine kCombine, class T>
ND4J_BODY T combined(T held, T update) {
  using enum Combine;
  if constexpr (kCombine == Assign) {
    return update;
  } else if constexpr (kCombine == Max) {
    return update > held || update != update ? update : held;  // NOLINT(misc-redundant-expression): NaN
  } else if constexpr (kCombine == Min) {
    return update < held || update != update ? update : held;  // NOLINT(misc-redundant-expression): NaN
  } else if constexpr (kCombine == ReverseSubtract) {
    return combined<Subtract>(update, held);
  } else if constexpr (kCombine == ReverseDivide) {
    return combined<Divide>(update, held);
  } else if constexpr (kCombine == Divide) {
    if constexpr (std::is_integral_v<T>) {
      if (update == 0) return 0;
      if (std::is_signed_v<T> && update == static_cast<T>(-1)) return combined<Subtract>(T{0}, held);
    }
    return held / update;
  } else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
    using Wrapping = std::make_unsigned_t<T>;
    return static_cast<T>(combined<kCombine>(static_cast<Wrapping>(held), static_cast<Wrapping>(update)));
  } else {
    return kCombine == Add ? held + update : kCombine == Subtract ? held - update : held * update;
  }
}

// Calls Scatter<combine, element type>::run. Assignment moves bits, so there only the width counts.
template <template <Combine, class> class Scatter, Combine kCombine>
void dispatch_dtype(const View& target, const View& positions, const View& updates) {
  if constexpr (kCombine == Combine::Assign) {
    switch (size_of(target.dtype())) {
      case 1: return Scatter<kCombine, uint8_t>::run(target, positions, updates);
      case 2: return Scatter<kCombine, uint16_t>::run(target, positions, updates);
      case 4: return Scatter<kCombine, uint32_t>::run(target, positions, updates);
      default: return Scatter<kCombine, uint64_t>::run(target, positions, updates);
    }
  } else {
    switch (target.dtype()) {
      case DType::Float32: return Scatter<kCombine, float>::run(target, positions, updates);
      case DType::Float64: return Scatter<kCombine, double>::run(target, positions, updates);
      case DType::Int32: return Scatter<kCombine, int32_t>::run(target, positions, updates);
      case DType::Int64: return Scatter<kCombine, int64_t>::run(target, positions, updates);
      default: return Scatter<kCombine, uint64_t>::run(target, positions, updates);
    }
  }
}

template <template <Combine, class> class Scatter>
void dispatch_scatter(Combine combine, const View& target, const View& positions, const View& updates) {
  using enum Combine;
  switch (combine) {
    case Add: return dispatch_dtype<Scatter, Add>(target, positions, updates);
    case Subtract: return dispatch_dtype<Scatter, Subtract>(target, positions, updates);
    case Multiply: return dispatch_dtype<Scatter, Multiply>(target, positions, updates);
    case Divide: return dispatch_dtype<Scatter, Divide>(target, positions, updates);
    case ReverseSubtract: return dispatch_dtype<Scatter, ReverseSubtract>(target, positions, updates);
    case ReverseDivide: return dispatch_dtype<Scatter, ReverseDivide>(target, positions, updates);
    case Assign: return dispatch_dtype<Scatter, Assign>(target, positions, updates);
    case Max: return dispatch_dtype<Scatter, Max>(target, positions, updates);
    case Min: return dispatch_dtype<Scatter, Min>(target, positions, updates);
  }
}

}  // namespace nd4j::backend
