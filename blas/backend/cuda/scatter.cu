#include "backend/combine.h"
#include "backend/sort.h"

namespace nd4j::backend {
namespace {

template <Combine kCombine, class T>
struct Scatter {
  // Integer sums come out the same in any order, so atomics serve.
  static constexpr bool kIsAtomic = kCombine == Combine::Add && std::is_integral_v<T>;

  T* target;
  const T* updates;
  const int64_t* positions;
  const int64_t* order;  // A stable sort of the positions.
  int64_t count;
  int64_t rows;
  int64_t columns;
  int64_t target_step;
  int64_t update_step;

  __device__ void operator()(int64_t element) const {
    int64_t turn = element / columns;
    const int64_t column = element % columns;
    const int64_t row = positions[kIsAtomic ? turn : order[turn]];
    if (row < 0 || row >= rows) return;
    T* const held = target + row * target_step + column;
    if constexpr (kIsAtomic) {
      using Word = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
      atomicAdd(reinterpret_cast<Word*>(held), static_cast<Word>(updates[turn * update_step + column]));
    } else {
      // The thread of a row's first update applies them all.
      if (turn > 0 && positions[order[turn - 1]] == row) return;
      T value = *held;
      for (; turn < count && positions[order[turn]] == row; ++turn)
        value = combined<kCombine>(value, updates[order[turn] * update_step + column]);
      *held = value;
    }
  }

  static void run(const View& target, const View& positions, const View& updates) {
    View order;
    if constexpr (!kIsAtomic) {
      order = View::allocate(positions.shape(), DType::Int64);
      argsort(positions, 0, false, order);
    }
    for_each(
        updates.size(), 0,
        Scatter{static_cast<T*>(target.data()), static_cast<const T*>(updates.data()),
                static_cast<const int64_t*>(positions.data()), static_cast<const int64_t*>(order.data()),
                positions.size(), target.shape()[0], target.shape()[1], target.strides()[0], updates.strides()[0]});
  }
};

}  // namespace

void scatter(Combine combine, const View& target, const View& positions, const View& updates) {
  dispatch_scatter<Scatter>(combine, target, positions, updates);
}

}  // namespace nd4j::backend
