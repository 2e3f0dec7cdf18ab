#pragma once

#include <fmt/base.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "nd4j/error.h"
#include "nd4j/view.h"

namespace nd4j {

[[noreturn]] void throw_formatted(fmt::string_view format, fmt::format_args arguments);

// Dims print as "[2, 3]", a DType by name, and a View as "float32 [2, 3]".
template <class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<const Arguments&...> format,
                                                 const Arguments&... arguments) {
  throw_formatted(format.get(), fmt::make_format_args(arguments...));
}

template <class... Arguments>
[[gnu::always_inline]] inline void require(bool condition, fmt::format_string<const Arguments&...> format,
                                           const Arguments&... arguments) {
  if (!condition) [[unlikely]]
    fail(format, arguments...);
}

// Runs `body`, and puts `op` in front of any Error it throws. The outermost name wins: it is the one the user called.
template <class Body>
decltype(auto) named(std::string_view op, Body&& body) {
  try {
    return body();
  } catch (const Error& error) {
    throw Error(op, error.cause());
  }
}

inline std::string describe(DType dtype) { return std::string(name_of(dtype)); }
inline std::string describe(const Dims& dims) { return to_string(dims); }
inline std::string describe(const View& view) { return describe(view.dtype()) + " " + to_string(view.shape()); }

}  // namespace nd4j

template <class T>
  requires std::same_as<T, nd4j::DType> || std::same_as<T, nd4j::Dims> || std::derived_from<T, nd4j::View>
struct fmt::formatter<T> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(const T& value, format_context& context) const {
    return fmt::format_to(context.out(), "{}", std::string_view(nd4j::describe(value)));
  }
};
