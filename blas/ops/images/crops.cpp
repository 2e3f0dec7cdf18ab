// Parts cut from NHWC images: boxes at any scale, and a grid of patches.

#include <cmath>

#include "array/staging.h"
#include "ops/argument_inputs.h"
#include "ops/convolution/windows.h"
#include "ops/images/runs.h"
#include "ops/images/topic.h"

namespace nd4j::ops {
namespace {

// Where a crop's positions lie along one axis of the image, in float32 as in TensorFlow.
struct CropAxis {
  float start;
  float step;
  int64_t last;

  ND4J_BODY CropAxis(float from, float to, int64_t extent, int64_t count)
      : start((count > 1 ? from : 0.5F * (from + to)) * static_cast<float>(extent - 1)),
        step(count > 1 ? (to - from) * static_cast<float>(extent - 1) / static_cast<float>(count - 1) : 0),
        last(extent - 1) {}

  struct Sample {
    int64_t low = -1;  // Negative outside the image.
    int64_t high = 0;
    float fraction = 0;
  };

  [[nodiscard]] ND4J_BODY Sample at(int64_t i, bool nearest) const {
    const float position = start + static_cast<float>(i) * step;
    if (position >= 0 && position <= static_cast<float>(last)) {
      const auto whole = static_cast<int64_t>(position);
      const int64_t low = whole < last ? whole : last;
      const float fraction = position - static_cast<float>(low);
      const int64_t high = fraction > 0 && low < last ? low + 1 : low;
      return {nearest && fraction >= 0.5F ? high : low, high, fraction};
    }
    return {};
  }
};

template <class T>
struct CropBoxes {
  const T* images;
  const float* boxes;
  const int64_t* owners;
  T* crops;
  int64_t image_height;
  int64_t image_width;
  int64_t channel_count;
  int64_t height;
  int64_t width;
  T outside;
  bool nearest;

  // kChannels is channel_count, or 0 for any.
  template <int kChannels>
  ND4J_BODY void run(int64_t line, int64_t begin, int64_t end) const {
    const int64_t channels = kChannels == 0 ? channel_count : kChannels;
    const int64_t crop = line / height;
    const float* box = boxes + 4 * crop;
    const CropAxis::Sample y = CropAxis(box[0], box[2], image_height, height).at(line % height, nearest);
    const CropAxis columns(box[1], box[3], image_width, width);
    const T* image = images + owners[crop] * image_height * image_width * channels;
    const T* top = image + (y.low < 0 ? 0 : y.low) * image_width * channels;
    const T* bottom = image + y.high * image_width * channels;
    for (int64_t i = begin; i < end; ++i) {
      const CropAxis::Sample x = columns.at(i, nearest);
      T* pixel = crops + (line * width + i) * channels;
      if (y.low < 0 || x.low < 0) {
        for (int64_t c = 0; c < channels; ++c) pixel[c] = outside;
      } else if (nearest) {
        for (int64_t c = 0; c < channels; ++c) pixel[c] = top[x.low * channels + c];
      } else {
        for (int64_t c = 0; c < channels; ++c) {
          const int64_t left = x.low * channels + c;
          const int64_t right = x.high * channels + c;
          pixel[c] =
              mix(mix(top[left], top[right], x.fraction), mix(bottom[left], bottom[right], x.fraction), y.fraction);
        }
      }
    }
  }

  ND4J_BODY static T mix(T a, T b, float fraction) { return a + (b - a) * fraction; }

  ND4J_BODY void operator()(int64_t line, int64_t begin, int64_t end) const {
    if (channel_count == 3) return run<3>(line, begin, end);
    run<0>(line, begin, end);
  }
};

const NDArray& batch_of_images(const OpContext& op) {
  const NDArray& x = op.input(0);
  require(x.rank() == 4, "images must be [batch, height, width, channels], but are {}", x);
  return x;
}

Shapes crops_shape(const OpContext& op) {
  const NDArray& x = batch_of_images(op);
  const NDArray& boxes = op.input(1);
  require(x.shape(1) > 0 && x.shape(2) > 0, "images must have a positive height and width, but are {}", x);
  require(boxes.size() == 0 || (boxes.rank() == 2 && boxes.shape(1) == 4), "boxes must be [count, 4], but are {}",
          boxes);
  const int64_t count = boxes.size() / 4;
  require(op.input(2).size() == count, "boxIndices needs an entry for each of {} boxes, but is {}", count, op.input(2));
  const Dims size = extents_input(op, 3, "size");
  require(size.size() == 2 && size[0] > 0 && size[1] > 0, "size must be a positive height and width, but is {}", size);
  const int64_t method = op.int_arg_or(0, 0);
  require(method == 0 || method == 1, "method must be 0 (bilinear) or 1 (nearest), but is {}", method);
  return {{{count, size[0], size[1], x.shape(3)}, is_float(x.dtype()) ? x.dtype() : DType::Float32}};
}

void crop_and_resize(const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray owners = staging::read_as(op.input(2), DType::Int64);
  for (const int64_t owner : owners.to_vector<int64_t>())
    require(owner >= 0 && owner < x.shape(0), "box index {} is out of range for {} images", owner, x.shape(0));
  staging::fill_reals(op.output(0), [&]<class T>(const NDArray& crops, T* elements) {
    const NDArray pixels = staging::read_as(x, crops.dtype());
    const NDArray boxes = staging::read_as(op.input(1), DType::Float32);
    images::for_each_run(crops.shape(0) * crops.shape(1), crops.shape(2), 2 + 0.5 * static_cast<double>(x.shape(3)),
                         CropBoxes<T>{pixels.data<T>(), boxes.data<float>(), owners.data<int64_t>(), elements,
                                      x.shape(1), x.shape(2), x.shape(3), crops.shape(1), crops.shape(2),
                                      static_cast<T>(op.float_arg_or(0, 0)), op.int_arg_or(0, 0) == 1});
  });
}

NDArray channels_first(const OpContext& op) { return batch_of_images(op).permute({0, 3, 1, 2}); }

Windows patch_windows(const OpContext& op) {
  const Padding padding = op.int_arg(6, "same") != 0 ? Padding::Same : Padding::Given;
  const int64_t arguments[] = {op.ints[0], op.ints[1], op.ints[2], op.ints[3], 0, 0, op.ints[4], op.ints[5]};
  return {channels_first(op).shape(), arguments, padding};
}

Shapes patches_shape(const OpContext& op) {
  const Dims shape = patch_windows(op).columns_shape(channels_first(op).shape());
  return {{{shape[0], shape[4], shape[5], element_count({shape[2], shape[3], shape[1]})}, op.input(0).dtype()}};
}

void extract_patches(const OpContext& op) {
  staging::fill_as(op.output(0), op.input(0).dtype(), [&](const NDArray& dense) {
    const Windows windows = patch_windows(op);
    const NDArray patches = windows.columns_of(windows.padded(channels_first(op), 0)).permute({0, 4, 5, 2, 3, 1});
    dense.reshape(patches.shape()).assign(patches);
  });
}

}  // namespace

void add_crops(OpList& ops) {
  ops.push_back({.name = "crop_and_resize",
                 .summary =
                     "Each box (y1, x1, y2, x2, as fractions) of the NHWC image that its index names, resized to "
                     "`size`; integers give float32",
                 .arguments = "ints: method = 0 (bilinear, nearest); floats: the value outside the image = 0",
                 .inputs = {{"images"}, {"boxes"}, {"boxIndices"}, {"size", kNumbers, Presence::Required, true}},
                 .outputs = {{"crops"}},
                 .listing = {4, 1, false, 0, 0},
                 .shape = crops_shape,
                 .run = crop_and_resize});
  ops.push_back({.name = "extract_image_patches",
                 .summary = "Every window of NHWC images, as [batch, outH, outW, kH * kW * channels]",
                 .arguments = "ints: kH, kW, strideH, strideW, dilationH, dilationW, same",
                 .inputs = {{"images"}},
                 .outputs = {{"patches"}},
                 .listing = {1, 1, false, 0, 7},
                 .shape = patches_shape,
                 .run = extract_patches});
}

}  // namespace nd4j::ops
