// Applies the tables of taps.h, one axis at a time.

#include "ops/images/resample.h"

#include <cstring>

#include "array/staging.h"
#include "ops/images/runs.h"

namespace nd4j::ops::images {
namespace {

// Resamples the middle axis of [outer, inputs, inner]. kTaps is the table's width, or 0 for any.
template <class T, int kTaps>
struct Pass {
  const T* input;
  T* output;
  const int64_t* sources;
  const T* weights;
  int64_t taps;
  int64_t inputs;
  int64_t outputs;
  int64_t inner;

  // kLanes neighbours of the inner axis, whose sums stay in registers.
  template <int kLanes>
  ND4J_BODY void blend(const T* from, int64_t position, T* to) const {
    const int64_t count = kTaps == 0 ? taps : kTaps;
    T sums[kLanes] = {};
    for (int64_t tap = position * count; tap < (position + 1) * count; ++tap) {
      const T* source = from + sources[tap] * inner;
      const T weight = weights[tap];
      for (int lane = 0; lane < kLanes; ++lane) sums[lane] += weight * source[lane];
    }
    for (int lane = 0; lane < kLanes; ++lane) to[lane] = sums[lane];
  }

  ND4J_BODY void blend_range(int64_t outer, int64_t position, int64_t begin, int64_t end) const {
    const T* from = input + outer * inputs * inner;
    T* to = output + (outer * outputs + position) * inner;
    for (; begin + 16 <= end; begin += 16) blend<16>(from + begin, position, to + begin);
    for (; begin + 4 <= end; begin += 4) blend<4>(from + begin, position, to + begin);
    for (; begin < end; ++begin) blend<1>(from + begin, position, to + begin);
  }
};

// For a long inner axis: runs lie along it.
template <class T, int kTaps>
struct BlendLines {
  Pass<T, kTaps> pass;

  ND4J_BODY void operator()(int64_t line, int64_t begin, int64_t end) const {
    pass.blend_range(line / pass.outputs, line % pass.outputs, begin, end);
  }
};

// For a short one, such as a pixel's channels: runs lie along the resampled axis.
template <class T, int kTaps>
struct BlendPixels {
  Pass<T, kTaps> pass;

  template <int kChannels>
  ND4J_BODY void run(int64_t outer, int64_t begin, int64_t end) const {
    const T* from = pass.input + outer * pass.inputs * kChannels;
    T* to = pass.output + outer * pass.outputs * kChannels;
    for (int64_t x = begin; x < end; ++x) pass.template blend<kChannels>(from, x, to + x * kChannels);
  }

  ND4J_BODY void operator()(int64_t outer, int64_t begin, int64_t end) const {
    if (pass.inner == 1) return run<1>(outer, begin, end);
    if (pass.inner == 3) return run<3>(outer, begin, end);
    for (int64_t x = begin; x < end; ++x) pass.blend_range(outer, x, 0, pass.inner);
  }
};

template <class T, int kTaps>
void run_pass(const Pass<T, kTaps>& pass, int64_t outer) {
  const auto taps = static_cast<double>(pass.taps);
  if (pass.inner >= 64) {
    for_each_run(outer * pass.outputs, pass.inner, 0.1 * taps, BlendLines<T, kTaps>{pass});
  } else {
    const double nanoseconds = taps * (0.5 + 0.1 * static_cast<double>(pass.inner));
    for_each_run(outer, pass.outputs, nanoseconds, BlendPixels<T, kTaps>{pass});
  }
}

// Both arrays are dense, and differ only in the extent of `axis`.
template <class T>
void resample_axis(const NDArray& input, int axis, const Sampling& sampling, const NDArray& output) {
  const Taps taps = taps_for(sampling, input.shape(axis), output.shape(axis));
  const NDArray sources = array(taps.sources);
  const NDArray weights = array(std::vector<T>(taps.weights.begin(), taps.weights.end()));
  const int64_t inner = axis == 1 ? input.shape(2) * input.shape(3) : input.shape(3);
  const auto run = [&]<int kTaps>(std::integral_constant<int, kTaps>) {
    run_pass(Pass<T, kTaps>{input.data<T>(), output.data<T>(), sources.data<int64_t>(), weights.data<T>(), taps.width,
                            input.shape(axis), output.shape(axis), inner},
             input.size() / (input.shape(axis) * inner));
  };
  if (taps.width == 2) return run(std::integral_constant<int, 2>());
  run(std::integral_constant<int, 0>());
}

struct CopyPixels {
  const char* input;
  char* output;
  const int64_t* rows;
  const int64_t* columns;
  int64_t input_height;
  int64_t input_width;
  int64_t height;
  int64_t width;
  int64_t pixel_bytes;

  // kBytes is pixel_bytes, or 0 for any.
  template <int kBytes>
  ND4J_BODY void run(int64_t line, int64_t begin, int64_t end) const {
    const int64_t bytes = kBytes == 0 ? pixel_bytes : kBytes;
    const char* from = input + (line / height * input_height + rows[line % height]) * input_width * bytes;
    char* to = output + line * width * bytes;
    for (int64_t x = begin; x < end; ++x) ::memcpy(to + x * bytes, from + columns[x] * bytes, bytes);
  }

  ND4J_BODY void operator()(int64_t line, int64_t begin, int64_t end) const {
    switch (pixel_bytes) {
      case 1: return run<1>(line, begin, end);
      case 3: return run<3>(line, begin, end);
      case 4: return run<4>(line, begin, end);
      case 12: return run<12>(line, begin, end);
      default: return run<0>(line, begin, end);
    }
  }
};

void pick_nearest(const NDArray& input, const Sampling& sampling, const NDArray& output) {
  const NDArray rows = array(taps_for(sampling, input.shape(1), output.shape(1)).sources);
  const NDArray columns = array(taps_for(sampling, input.shape(2), output.shape(2)).sources);
  const int64_t pixel_bytes = input.shape(3) * static_cast<int64_t>(size_of(input.dtype()));
  for_each_run(output.shape(0) * output.shape(1), output.shape(2), 0.5 + 0.03 * static_cast<double>(pixel_bytes),
               CopyPixels{static_cast<const char*>(input.data()), static_cast<char*>(output.data()),
                          rows.data<int64_t>(), columns.data<int64_t>(), input.shape(1), input.shape(2),
                          output.shape(1), output.shape(2), pixel_bytes});
}

}  // namespace

void resample(const NDArray& images, const Sampling& sampling, const NDArray& output) {
  if (sampling.method == Method::Nearest) {
    return staging::fill_as(output, images.dtype(), [&](const NDArray& dense) {
      pick_nearest(staging::read_as(images, images.dtype()), sampling, dense);
    });
  }
  staging::fill_reals(output, [&]<class T>(const NDArray& dense, T* /*elements*/) {
    // The pass along a row is the slower, so it goes where there are fewer rows.
    const int first = output.shape(1) < images.shape(1) ? 1 : 2;
    Dims shape = images.shape();
    shape[first] = output.shape(first);
    const NDArray halfway = empty(shape, dense.dtype());
    resample_axis<T>(staging::read_as(images, dense.dtype()), first, sampling, halfway);
    resample_axis<T>(halfway, 3 - first, sampling, dense);
  });
}

}  // namespace nd4j::ops::images
