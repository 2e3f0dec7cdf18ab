#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>

namespace nd4j {

template <class Signature>
class FunctionRef;

// A callable parameter that, unlike std::function, never allocates. It must not outlive the call.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <std::invocable<Arguments...> Callable>
  FunctionRef(const Callable& callable)
      : callable_(std::addressof(callable)), invoke_([](const void* erased, Arguments... arguments) -> Result {
          return (*static_cast<const Callable*>(erased))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const { return invoke_(callable_, std::forward<Arguments>(arguments)...); }

 private:
  const void* callable_;
  Result (*invoke_)(const void*, Arguments...);
};

}  // namespace nd4j
