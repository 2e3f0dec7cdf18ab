#pragma once

// Every C entry point checks its raw arguments with these, and turns exceptions into the thread's error state.

#include <span>
#include <type_traits>

#include "core/require.h"
#include "legacy/NativeOps.h"

namespace nd4j::abi {

inline constexpr int kSuccess = 0;
inline constexpr int kValidationFailure = 20;

// Fills this thread's fixed-size message. It never allocates, so it can report bad_alloc too.
void record_current_exception(bool sets_code) noexcept;

// For NativeOps.h: a failure sets the error code, and gives `on_failure` or else zero.
template <class Body, class... Result>
auto guarded(const Body& body, Result... on_failure) noexcept -> decltype(body()) {
  try {
    return body();
  } catch (...) {
    record_current_exception(true);
    return decltype(body())(on_failure...);
  }
}

// For functions that report by status alone. NativeOps' code stays as it is, since only its own callers clear it.
template <class Body>
int attempt(const Body& body) noexcept {
  try {
    body();
    return kSuccess;
  } catch (...) {
    record_current_exception(false);
    return kValidationFailure;
  }
}

template <class Body>
int attempt_as(std::string_view name, const Body& body) {
  return attempt([&] { named(name, body); });
}

template <class T, class Pointee>
T& handle(Pointee* pointer, std::string_view name) {
  require(pointer != nullptr, "{} is null", name);
  return *reinterpret_cast<T*>(pointer);
}

template <class T>
std::span<const T> list(const T* values, int64_t count, std::string_view name) {
  require(count >= 0, "{} has a negative length, {}", name, count);
  require(values != nullptr || count == 0, "{} is null, but has length {}", name, count);
  return {values, static_cast<size_t>(count)};
}

inline size_t byte_count(int64_t bytes) {
  require(bytes >= 0, "a size cannot be negative, but is {}", bytes);
  return static_cast<size_t>(bytes);
}

inline SmallVector<DType, 2> dtypes_from_codes(const int32_t* codes, int64_t count) {
  SmallVector<DType, 2> dtypes;
  for (const int32_t code : list(codes, count, "the list of dtypes")) dtypes.push_back(dtype_from_code(code));
  return dtypes;
}

}  // namespace nd4j::abi
