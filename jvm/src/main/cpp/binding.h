#pragma once

// What the generated JNI includes: the engine's C headers, and adapters from JavaCPP's argument types to theirs.

#include <jni.h>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "block_pool.h"
#include "legacy/NativeOps.h"
#include "nd4j/c_api.h"
#include "nd4j/c_graph.h"
#include "nd4j/c_linalg.h"

// JavaCPP takes the size of every class that it passes.
struct OpaqueConstantDataBuffer {};
struct OpaqueConstantShapeBuffer {};
struct OpaqueContext {};
struct OpaqueDataBuffer {};
struct OpaqueLaunchContext {};
struct OpaqueRandomGenerator {};
struct OpaqueResultWrapper {};
struct OpaqueShapeList {};
struct OpaqueTadPack {};
struct OpaqueVariable {};
struct OpaqueVariablesSet {};

// CallFrame.java writes these structs.
static_assert(sizeof(Nd4jArray) == 24 && offsetof(Nd4jArray, shape_info) == 8 && offsetof(Nd4jArray, capacity) == 16);
static_assert(sizeof(Nd4jOpCall) == 104 && offsetof(Nd4jOpCall, outputs) == 16 && offsetof(Nd4jOpCall, ints) == 32 &&
              offsetof(Nd4jOpCall, floats) == 48 && offsetof(Nd4jOpCall, bools) == 64 &&
              offsetof(Nd4jOpCall, dtypes) == 80 && offsetof(Nd4jOpCall, random) == 96);
static_assert(sizeof(Nd4jLegacyCall) == 128 && offsetof(Nd4jLegacyCall, x) == 8 &&
              offsetof(Nd4jLegacyCall, axes) == 80 && offsetof(Nd4jLegacyCall, params) == 96 &&
              offsetof(Nd4jLegacyCall, bias_corrected) == 112 && offsetof(Nd4jLegacyCall, random) == 120);
static_assert(ND4J_RANDOM == 21, "Family.java lists the families");

namespace nd4jx {

// Java has its own pointer types, and passes some addresses as long.
template <class To, class From>
To converted(const From& value) {
  if constexpr (std::is_same_v<From, std::string>) {
    return value.c_str();
  } else {
    return (To)value;
  }
}

struct Address {
  const void* pointer;
  template <class T>
  operator T() const {
    return (T)pointer;
  }
};

template <class Result, class... Parameters, class... Arguments>
auto invoke(Result (*function)(Parameters...), const Arguments&... arguments) {
  if constexpr (std::is_pointer_v<Result> && !std::is_same_v<Result, const char*>) {
    return Address{function(converted<Parameters>(arguments)...)};
  } else {
    return function(converted<Parameters>(arguments)...);
  }
}

template <auto kFunction, class... Arguments>
auto call(const Arguments&... arguments) {
  return invoke(kFunction, arguments...);
}

// ND4J does not check the error code after every call, so each one raises its own failure.
template <auto kFunction, class... Arguments>
auto checked(const Arguments&... arguments) {
  struct Check {
    ~Check() noexcept(false) {
      if (lastErrorCode() != 0) throw std::runtime_error(lastErrorMessage());
    }
  } const on_return;
  return invoke(kFunction, arguments...);
}

// Has JavaCPP empty our caches before it finds the process too large.
void join_memory_trimming(JNIEnv* env, jclass caller);

}  // namespace nd4jx
