#pragma once

// Arrays as plain data, and the means to place them in memory and compare them without the engine's loops.

#include <gtest/gtest.h>

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "nd4j/nd4j.h"

namespace nd4j::test {

// Holds every 64-bit integer and every double exactly.
using Number = long double;
inline constexpr Number kNaN = std::numeric_limits<Number>::quiet_NaN();
inline constexpr Number kInf = std::numeric_limits<Number>::infinity();

// Row-major elements. With no dtype, the harness tries several.
struct Values {
  Dims shape;
  std::vector<Number> elements;
  std::optional<DType> dtype;

  [[nodiscard]] Values as(DType fixed) const { return {shape, elements, fixed}; }
};

Values single(Number value);
Values row(std::vector<Number> elements);
Values matrix(const std::vector<std::vector<Number>>& rows);
Values tensor(const Dims& shape, std::vector<Number> elements);
Values filled(const Dims& shape, Number value);
// Element i is element(i).
Values generated(const Dims& shape, const std::function<Number(int64_t)>& element);

enum class Layout : uint8_t { C, F, Strided, Reversed };
inline constexpr Layout kLayouts[] = {Layout::C, Layout::F, Layout::Strided, Layout::Reversed};
const char* name_of(Layout layout);

// An array inside a larger block whose other bytes hold a pattern. No layout starts on a vector boundary.
class Guarded {
 public:
  // With no elements in `values`, the array holds the pattern too.
  Guarded(const Values& values, DType dtype, Layout layout = Layout::C);

  [[nodiscard]] const NDArray& array() const { return array_; }
  [[nodiscard]] bool guards_intact() const;
  [[nodiscard]] bool unchanged() const;
  // The whole block, and the array's offset in it in bytes.
  [[nodiscard]] const NDArray& block() const { return block_; }
  [[nodiscard]] int64_t byte_offset() const { return byte_offset_; }

 private:
  NDArray block_;
  NDArray array_;
  int64_t byte_offset_;
  std::vector<uint8_t> initial_;
  std::vector<bool> is_element_;
};

inline NDArray make(const Values& values, DType dtype = DType::Float32, Layout layout = Layout::C) {
  return Guarded(values, values.dtype.value_or(dtype), layout).array();
}

// Each element's offset, in row-major order.
std::vector<int64_t> offsets_of(const Dims& shape, const Dims& strides);
Values read(const NDArray& array);
// What the dtype makes of a number: floats round, integers truncate and wrap, and bool tests for zero.
Number stored(Number value, DType dtype);

// How far a float may be from the right value: `ulps` times its dtype's epsilon, relative to the larger of that value
// and `scale`. Integers and bool must be exact, and NaN matches only NaN.
struct Tolerance {
  double ulps = 8;
  double scale = 0;
};
inline constexpr Tolerance kExact{0};

testing::AssertionResult matches(const NDArray& actual, const Values& expected, Tolerance tolerance = {});
// Whether `action` throws an Error with `text` in its message.
testing::AssertionResult fails_with(const std::function<void()>& action, std::string_view text);

void for_each_simd_level(const std::function<void()>& body);

// Sets the thread count until the end of the scope.
class WithThreads {
 public:
  explicit WithThreads(int count) { set_thread_count(count); }
  WithThreads(const WithThreads&) = delete;
  WithThreads& operator=(const WithThreads&) = delete;
  ~WithThreads() { set_thread_count(0); }
};

}  // namespace nd4j::test
