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

std::optional<View> channel_moments(const View& x, const View& dy, const View& mean) {
  const int64_t outer = x.shape(0);
  const int64_t channels = x.shape(1);
  const int64_t inner = x.shape(2);
  if (!kernel_takes(inner == 1 ? channels : inner, {&x, &dy, &mean})) return std::nullopt;
  const cpu::LayerKernels& kernels = cpu::layer_kernels();
  const int64_t part_length = inner == 1 ? 64 : 1;
  View sums = View::allocate({divide_up(outer, part_length), 2, channels}, DType::Float32);
  const double nanoseconds = 0.2 * static_cast<double>(x.size());
  if (inner > 1) {
    cpu::parallel_for(outer * channels, nanoseconds, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        float* total = floats(sums) + row + row / channels * channels;
        kernels.row_moments(floats(x) + row * inner, floats(dy) + row * inner, floats(mean)[row % channels], inner,
                            total, total + channels);
      }
    });
    return sums;
  }
  cpu::parallel_for(sums.shape(0), nanoseconds, [&](int64_t begin, int64_t end) {
    std::fill(floats(sums) + 2 * begin * channels, floats(sums) + 2 * end * channels, 0.0F);
    for (int64_t row = begin * part_length; row < std::min(end * part_length, outer); ++row) {
      float* totals = floats(sums) + 2 * (row / part_length) * channels;
      kernels.add_moments(floats(x) + row * channels, floats(dy) + row * channels, floats(mean), channels, totals,
                          totals + channels);
    }
  });
  return sums;
}

}  // namespace nd4j::backend
