#pragma once

// The formulas as the rest of the library sees them: numbers and traits, with no vocabulary to run them.

#include <math.h>  // NOLINT(modernize-deprecated-headers): formulas call the global functions, as under CUDA

#include <array>
#include <concepts>
#include <cstdint>

namespace nd4j::formulas {

#include "formulas/all.h"

struct Traits {
  uint8_t number;
  Domain domain;
  uint8_t arity;
  bool is_predicate;
  int cost;
};

inline constexpr auto kCatalogue = []<class... Formulas>(List<Formulas...>) {
  static_assert(sizeof...(Formulas) <= UINT8_MAX);
  uint8_t number = 0;
  return std::array{Traits{number++, Formulas::kDomain, Formulas::kArity, Formulas::kPredicate, Formulas::kCost}...};
}(AllFormulas());

template <class Wanted>
inline constexpr Traits kTraits = []<class... Formulas>(List<Formulas...>) {
  size_t number = 0;
  static_cast<void>(((std::same_as<Wanted, Formulas> || (++number, false)) || ...));
  return kCatalogue.at(number);
}(AllFormulas());

}  // namespace nd4j::formulas
