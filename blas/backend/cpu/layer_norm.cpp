#include <algorithm>

#include "backend/cpu/layer_kernels.h"
#include "backend/cpu/packed.h"
#include "backend/cpu/threads.h"
#include "backend/layers.h"

namespace nd4j::backend {
namespace {

using cpu::floats;

bool kernel_takes(int64_t length, std::initializer_list<const View*> views) {
  // A shorter row spends its time combining lanes, and a longer one leaves the cache between passes.
  constexpr int64_t kShortest = 16;
  constexpr int64_t kLongest = 64 << 10;
  return length >= kShortest && length <= kLongest && std::ranges::all_of(views, [](const View* view) {
           return view == nullptr || (view->dtype() == DType::Float32 && view->is_dense());
         });
}

}  // namespace

bool standardize_rows(const View& x, const View* gain, const View* bias, double epsilon, const View& y) {
  const int64_t length = x.shape(-1);
  if (!kernel_takes(length, {&x, gain, bias, &y})) return false;
  const auto data = [](const View* view) { return view != nullptr ? floats(*view) : nullptr; };
  const auto standardize = cpu::layer_kernels().standardize;
  const int64_t rows = x.size() / length;
  cpu::parallel_for(rows, static_cast<double>(rows * (length + 100)) * 0.2, [&](int64_t begin, int64_t end) {
    for (int64_t at = begin * length; at < end * length; at += length)
      standardize(floats(x) + at, data(gain), data(bias), static_cast<float>(epsilon), length, floats(y) + at);
  });
  return true;
}

bool standardize_rows_gradient(const View& x, const View& gain, const View& dy, const View& dx, const View& sums) {
  const int64_t length = x.shape(-1);
  if (!kernel_takes(length, {&x, &gain, &dy, &dx, &sums})) return false;
  const auto differentiate = cpu::layer_kernels().standardize_gradient;
  const int64_t rows = x.size() / length;
  const int64_t parts = sums.shape(0);
  const int64_t part_size = divide_up(rows, parts) * length;
  cpu::parallel_for(parts, static_cast<double>(rows * (length + 100)) * 0.5, [&](int64_t begin, int64_t end) {
    for (int64_t part = begin; part < end; ++part) {
      float* own = floats(sums) + 2 * part * length;
      std::fill_n(own, 2 * length, 0.0F);
      for (int64_t at = part * part_size; at < std::min((part + 1) * part_size, x.size()); at += length)
        differentiate(floats(x) + at, floats(gain), floats(dy) + at, length, floats(dx) + at, own);
    }
  });
  return true;
}

}  // namespace nd4j::backend
