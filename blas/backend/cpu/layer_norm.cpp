#include "backend/cpu/layer_kernels.h"
#include "backend/cpu/packed.h"
#include "backend/cpu/threads.h"
#include "backend/layers.h"

bool nd4j::backend::standardize_rows(const View& x, const View* gain, const View* bias, double epsilon, const View& y) {
  // A shorter row spends its time combining lanes, and a longer one leaves the cache between passes.
  constexpr int64_t kShortest = 16;
  constexpr int64_t kLongest = 64 << 10;
  const int64_t length = x.shape(-1);
  const auto suits = [](const View* view) {
    return view == nullptr || (view->dtype() == DType::Float32 && view->is_dense());
  };
  if (length < kShortest || length > kLongest || !suits(&x) || !suits(gain) || !suits(bias) || !suits(&y)) return false;
  const auto data = [](const View* view) { return view != nullptr ? cpu::floats(*view) : nullptr; };
  const auto standardize = cpu::layer_kernels().standardize;
  const int64_t rows = x.size() / length;
  cpu::parallel_for(rows, static_cast<double>(rows * (length + 100)) * 0.2, [&](int64_t begin, int64_t end) {
    for (int64_t at = begin * length; at < end * length; at += length)
      standardize(data(&x) + at, data(gain), data(bias), static_cast<float>(epsilon), length, data(&y) + at);
  });
  return true;
}
