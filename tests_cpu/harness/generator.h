#pragma once

// Seeded random shapes, layouts and dtypes, for property tests.

#include <algorithm>
#include <numeric>
#include <random>

#include "harness/tables.h"

namespace nd4j::test {

class Generator {
 public:
  explicit Generator(unsigned seed) : engine_(seed) {}

  int64_t below(size_t bound) { return static_cast<int64_t>(engine_() % bound); }
  DType pick(const DTypes& dtypes) { return dtypes[below(dtypes.size())]; }

  // Extents sit on both sides of the planner's thresholds.
  Dims shape(int64_t most_elements) {
    constexpr int64_t kExtents[] = {1, 1, 2, 2, 3, 4, 5, 8, 9, 17, 31, 33, 47, 49, 64, 130, 257, 1030, 4100};
    for (;;) {
      Dims shape(below(6));
      for (int64_t& extent : shape) extent = kExtents[below(std::size(kExtents))];
      if (element_count(shape) <= most_elements) return shape;
    }
  }

  Dims broadcastable(const Dims& shape) {
    if (below(2) == 0) return shape;
    Dims smaller(shape.begin() + below(shape.size() + 1), shape.end());
    for (int64_t& extent : smaller) extent = below(3) == 0 ? 1 : extent;
    return smaller;
  }

  // Whole numbers in [0, bound), under a random order of axes.
  Guarded place(const Dims& shape, DType dtype, size_t bound, NDArray& view) {
    Dims order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    if (below(2) == 0) std::ranges::shuffle(order, engine_);
    Dims stored_shape(shape.size());
    for (size_t axis = 0; axis < shape.size(); ++axis) stored_shape[order[axis]] = shape[axis];
    const Layout layout = below(2) == 0 ? Layout::C : kLayouts[below(std::size(kLayouts))];
    Guarded placed(generated(stored_shape, [&](int64_t) { return below(bound); }), dtype, layout);
    view = placed.array().permute(order);
    return placed;
  }

  NDArray array(const Dims& shape, DType dtype, size_t bound) {
    NDArray view;
    place(shape, dtype, bound, view);
    return view;
  }

 private:
  std::mt19937 engine_;
};

inline std::string describe(const NDArray& x) {
  return std::string(name_of(x.dtype())) + to_string(x.shape()) + " by " + to_string(x.strides()) + "; ";
}

// Runs `trial` with fresh seeds at each SIMD level, up to the first failure.
inline void repeat(unsigned trials, const std::function<void(Generator&)>& trial) {
  unsigned seed = 0;
  for_each_simd_level([&] {
    for (unsigned i = 0; i < trials && !testing::Test::HasFailure(); ++i) {
      SCOPED_TRACE("seed " + std::to_string(++seed));
      const WithThreads threads(static_cast<int>(seed % 3) + 1);
      Generator random(seed);
      trial(random);
    }
  });
}

inline const DTypes kAllTypes = kNumberTypes + DTypes{DType::Bool};

}  // namespace nd4j::test
