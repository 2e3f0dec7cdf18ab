// The resize ops, which differ only in how their arguments choose a Sampling.

#include <cmath>

#include "ops/argument_inputs.h"
#include "ops/images/resample.h"
#include "ops/images/topic.h"

namespace nd4j::ops {
namespace {

using images::Coordinates;
using images::Method;
using images::Rounding;
using images::Sampling;

struct Resize {
  Sampling sampling;
  bool keeps_aspect = false;
  bool keeps_dtype = false;  // Otherwise the result is float32.
};

template <class Enum>
Enum choice(int64_t code, Enum last, std::string_view name) {
  require(code >= 0 && code <= static_cast<int>(last), "{} must be from 0 to {}, but is {}", name,
          static_cast<int>(last), code);
  return static_cast<Enum>(code);
}

// TensorFlow 1's conventions.
Sampling corner_sampling(Method method, bool align_corners, bool half_pixel) {
  require(!align_corners || !half_pixel, "alignCorners and halfPixel cannot both be set");
  const Coordinates centred = method == Method::Nearest ? Coordinates::HalfPixelUnshifted : Coordinates::HalfPixel;
  return {.method = method,
          .coordinates = half_pixel ? centred : Coordinates::Asymmetric,
          .rounding = align_corners ? Rounding::HalfUp : Rounding::Floor,
          .align_corners = align_corners,
          .exclude_outside = half_pixel,
          .cubic_coefficient = half_pixel ? -0.5 : -0.75};
}

template <Method kMethod>
Resize fixed_method(const OpContext& op) {
  const bool half_pixel = kMethod != Method::Area && op.bool_arg_or(1, false);
  return {.sampling = corner_sampling(kMethod, op.bool_arg_or(0, false), half_pixel),
          .keeps_dtype = kMethod == Method::Nearest || (kMethod == Method::Bilinear && is_float(op.input(0).dtype()))};
}

Resize resize_images(const OpContext& op) {
  const int64_t code =
      op.has_input(2) ? single_number(op, 2, "method").as<int64_t>() : op.int_arg_or(op.has_input(1) ? 0 : 2, 0);
  return {.sampling = corner_sampling(choice(code, Method::Area, "method"), op.bool_arg_or(0, false), false),
          .keeps_aspect = op.bool_arg_or(1, false)};
}

Resize image_resize(const OpContext& op) {
  const Method method = choice(op.int_arg_or(0, 0), Method::Mitchell, "method");
  const bool is_nearest = method == Method::Nearest;
  const double coefficient = op.float_arg_or(0, -0.5);
  require(std::isfinite(coefficient), "cubicCoefficient must be finite, but is {}", coefficient);
  return {.sampling = {.method = method,
                       .coordinates =
                           choice(op.int_arg_or(1, is_nearest ? 2 : 1), Coordinates::HalfPixelUnshifted, "coordinates"),
                       .rounding = choice(op.int_arg_or(2, 0), Rounding::Ceil, "rounding"),
                       .antialias = op.bool_arg_or(1, false),
                       .exclude_outside = op.bool_arg_or(2, true),
                       .cubic_coefficient = coefficient},
          .keeps_aspect = op.bool_arg_or(0, false),
          .keeps_dtype = is_nearest};
}

Shape resized_shape(const OpContext& op, const Resize& resize) {
  const NDArray& x = op.input(0);
  require(x.rank() == 3 || x.rank() == 4, "images must be [batch, height, width, channels] or one image, but are {}",
          x);
  const int64_t height = x.shape(-3);
  const int64_t width = x.shape(-2);
  require(height > 0 && width > 0, "images must have a positive height and width, but are {}", x);
  Dims size = op.has_input(1) ? extents_input(op, 1, "size") : Dims{op.int_arg(0, "height"), op.int_arg(1, "width")};
  require(size.size() == 2 && std::min(size[0], size[1]) > 0 && std::max(size[0], size[1]) <= INT32_MAX,
          "size must be a positive 32-bit height and width, but is {}", size);
  if (resize.keeps_aspect) {
    const auto real = [](int64_t extent) { return static_cast<double>(extent); };
    const double scale = std::min(real(size[0]) / real(height), real(size[1]) / real(width));
    size = {std::max<int64_t>(std::llrint(scale * real(height)), 1),
            std::max<int64_t>(std::llrint(scale * real(width)), 1)};
  }
  Dims shape = x.shape();
  shape[x.rank() - 3] = size[0];
  shape[x.rank() - 2] = size[1];
  // A caller's float64 output gets float64 arithmetic.
  const bool is_wide = !op.outputs.empty() && op.outputs[0].dtype() == DType::Float64;
  const DType real_dtype = is_wide ? DType::Float64 : DType::Float32;
  return {shape, resize.keeps_dtype ? x.dtype() : real_dtype};
}

NDArray as_batch(const NDArray& x) { return x.rank() == 4 ? x : x.expand_dims(0); }

OpDef resize_op(OpDef op, Resize (*read)(const OpContext&)) {
  op.outputs = {{"resized"}};
  op.shape = [read](const OpContext& call) -> Shapes { return {resized_shape(call, read(call))}; };
  op.run = [read](const OpContext& call) {
    images::resample(as_batch(call.input(0)), read(call).sampling, as_batch(call.output(0)));
  };
  return op;
}

}  // namespace

void add_resizes(OpList& ops) {
  const Port size{"size", kNumbers, Presence::Required, true};
  const Port optional_size{"size", kNumbers, Presence::Optional, true};
  const std::string size_arguments = "ints: height, width, if there is no size input; bools: alignCorners = false";
  const std::string corner_arguments = size_arguments + ", halfPixel = false";
  ops.push_back(resize_op(
      {.name = "image_resize",
       .summary = "NHWC or HWC images at a new height and width, as `tf.image.resize`; float32 unless the method is "
                  "nearest. `keepAspect` gives the largest size of the same proportions that fits",
       .arguments = "ints: method = 0 (bilinear, nearest, bicubic, area, Gaussian, Lanczos 3, Lanczos 5, Mitchell), "
                    "coordinates = 1, or 2 for nearest (asymmetric, half pixel, half pixel for nearest), rounding = 0 "
                    "(floor, half down, half up, ceiling); floats: cubicCoefficient = -0.5; bools: keepAspect = false, "
                    "antialias = false, excludeOutside = true",
       .inputs = {{"images"}, size},
       .listing = {2, 1, false, -2, -2}},
      image_resize));
  ops.push_back(resize_op({.name = "resize_images",
                           .summary = "NHWC or HWC images at a new size, in float32, by TensorFlow 1's conventions",
                           .arguments = "ints: height, width, if there is no size input, then method = 0 (bilinear, "
                                        "nearest, bicubic, area); bools: alignCorners = false, keepAspect = false",
                           .inputs = {{"images"}, optional_size, {"method", kIntegers, Presence::Optional, true}},
                           .listing = {1, 1, false, 0, 0}},
                          resize_images));
  ops.push_back(
      resize_op({.name = "resize_area",
                 .summary = "NHWC or HWC images in which each pixel is the mean of what it covers, in float32",
                 .arguments = size_arguments,
                 .inputs = {{"images"}, optional_size},
                 .listing = {1, 1, false, 0, -2}},
                fixed_method<Method::Area>));
  ops.push_back(resize_op({.name = "resize_bicubic",
                           .summary = "NHWC or HWC images resized by cubic interpolation, in float32",
                           .arguments = "bools: alignCorners = false, halfPixel = false",
                           .inputs = {{"images"}, size},
                           .listing = {2, 1, false, 0, 0}},
                          fixed_method<Method::Bicubic>));
  ops.push_back(resize_op({.name = "resize_bilinear",
                           .summary = "NHWC or HWC images resized by linear interpolation; integers give float32",
                           .arguments = corner_arguments,
                           .inputs = {{"images"}, optional_size},
                           .listing = {1, 1, false, 0, -2}},
                          fixed_method<Method::Bilinear>));
  ops.push_back(resize_op({.name = "resize_nearest_neighbor",
                           .summary = "NHWC or HWC images resized by copying the nearest pixel",
                           .arguments = corner_arguments,
                           .inputs = {{"images"}, optional_size},
                           .listing = {1, 1, false, 0, -2}},
                          fixed_method<Method::Nearest>));
}

}  // namespace nd4j::ops
