#include "harness/tables.h"

namespace nd4j::test {
namespace {

// The filtered rows come from PyTorch's `interpolate`, or from the kernels' textbook forms in NumPy.
constexpr Tolerance kSevenDigits{.ulps = 8, .scale = 8};

Values size(Number height, Number width) { return row({height, width}).as(DType::Int32); }
Values strip(const std::vector<Number>& pixels) { return tensor({1, std::ssize(pixels), 1}, pixels); }
Values single_precision(const Values& values) { return values.as(DType::Float32); }

const Values kFour = strip({1, 5, 2, 8});
const Values kSeven = strip({1, 5, 2, 8, 3, 7, 4});
const Values kSquare = tensor({1, 2, 2, 1}, {0, 4, 8, 12});

Case resized(const std::string& name, const Values& x, const OpArguments& arguments,
             const std::vector<Number>& pixels) {
  return {.name = name,
          .inputs = {x, size(1, pixels.size())},
          .arguments = arguments,
          .expect = {single_precision(strip(pixels))},
          .dtypes = {DType::Float32, DType::Float64, DType::UInt8},
          .tolerance = kSevenDigits};
}

Case picked(const std::string& name, const OpArguments& arguments, const std::vector<Number>& pixels) {
  return {.name = name,
          .inputs = {kFour, size(1, pixels.size())},
          .arguments = arguments,
          .expect = {strip(pixels)},
          .dtypes = kNumberTypes};
}

const Case kNoSize{.name = "refuses_an_empty_size", .inputs = {kFour, size(0, 2)}, .error = "size must be a positive"};

const OpTable kImageResize(
    "image_resize", Form::General,
    {
        resized("interpolates_between_centres", strip({0, 4}), {}, {0, 1, 3, 4}),
        resized("antialiases_bilinear", kSeven, {.bools = {false, true}}, {2.9285714, 5.1764706, 5.0714286}),
        resized("antialiases_bicubic", kSeven, {.ints = {2}, .bools = {false, true}},
                {2.8830645, 5.1196581, 5.1653226}),
        resized("gaussian", kSeven, {.ints = {4}, .bools = {false, true}}, {3.1520951, 4.9362691, 5.1551593}),
        resized("lanczos3", kSeven, {.ints = {5}, .bools = {false, true}}, {2.8110283, 5.2005035, 5.1632622}),
        resized("lanczos5", kSeven, {.ints = {6}, .bools = {false, true}}, {2.7751586, 5.2492013, 5.1226829}),
        resized("mitchell", kSeven, {.ints = {7}, .bools = {false, true}}, {2.9994527, 5.0210728, 5.1538041}),
        resized("bicubic_repeats_the_edge", kFour, {.ints = {2}, .floats = {-0.75}, .bools = {false, false, false}},
                {0.578125, 2.0117188, 4.4101562, 4.53125, 2.1875, 3.0429688, 6.5351562, 8.6328125}),
        picked("nearest_uses_centres", {.ints = {1}}, {5, 8}),
        picked("nearest_rounds_half_down", {.ints = {1, 1, 1}}, {1, 2}),
        picked("nearest_rounds_up", {.ints = {1, 0, 3}}, {1, 2, 8}),
        {.name = "fits_the_aspect",
         .inputs = {kFour, size(9, 8)},
         .arguments = {.ints = {1}, .bools = {true}},
         .expect = {tensor({2, 8, 1}, {1, 1, 5, 5, 2, 2, 8, 8, 1, 1, 5, 5, 2, 2, 8, 8})}},
        {.name = "refuses_a_method",
         .inputs = {kFour, size(1, 1)},
         .arguments = {.ints = {8}},
         .error = "method must be from 0 to 7"},
    });

const OpTable kResizeImages("resize_images", Form::General,
                            {resized("takes_a_method", kFour, {.ints = {3}}, {3, 5}),
                             resized("picks_in_float32", kFour, {.ints = {1}}, {1, 2}), kNoSize});

const OpTable kResizeArea("resize_area", Form::General,
                          {resized("weighs_by_cover", kFour, {}, {2, 3.5, 6.5}),
                           resized("repeats_when_growing", strip({1, 5}), {}, {1, 1, 5, 5}), kNoSize});

const OpTable kResizeBicubic(
    "resize_bicubic", Form::General,
    {resized("aligns_corners", kFour, {.bools = {true}}, {1, 3.28125, 5, 3.3125, 2, 4.71875, 8}),
     resized("drops_outside_taps", kFour, {.bools = {false, true}},
             {0.6470588, 1.8248175, 4.3206107, 4.53125, 2.28125, 3.1221374, 6.7956204, 8.5294118}),
     kNoSize});

const OpTable kResizeBilinear(
    "resize_bilinear", Form::General,
    {
        {.name = "holds_the_last_pixel",
         .inputs = {kSquare},
         .arguments = {.ints = {2, 4}},
         .expect = {tensor({1, 2, 4, 1}, {0, 2, 4, 4, 8, 10, 12, 12})}},
        {.name = "aligns_corners",
         .inputs = {kSquare, size(3, 3)},
         .arguments = {.bools = {true}},
         .expect = {tensor({1, 3, 3, 1}, {0, 2, 4, 4, 6, 8, 8, 10, 12})}},
        {.name = "keeps_an_empty_batch",
         .inputs = {filled({0, 2, 2, 3}, 0), size(3, 4)},
         .expect = {filled({0, 3, 4, 3}, 0)}},
        {.name = "refuses_both_alignments",
         .inputs = {kSquare, size(3, 3)},
         .arguments = {.bools = {true, true}},
         .error = "cannot both be set"},
        {.name = "refuses_a_matrix", .inputs = {filled({2, 2}, 0), size(3, 3)}, .error = "images must be [batch"},
    });

const OpTable kResizeNearest("resize_nearest_neighbor", Form::General,
                             {picked("floors", {}, {1, 5, 2}), picked("aligns_corners", {.bools = {true}}, {1, 2, 8}),
                              picked("uses_centres", {.bools = {false, true}}, {1, 2, 8}), kNoSize});

// Bilinear interpolation reproduces a linear function, on each path that the channel count and direction choose.
TEST(Resize, ReproducesARampAtAnyChannelCount) {
  for (const int64_t channels : {1, 2, 3, 4, 21, 70}) {
    const auto ramp = [&](int64_t height, int64_t width) {
      return generated({2, height, width, channels}, [=](int64_t i) {
        const int64_t pixel = i / channels;
        const int64_t image = pixel / width / height;
        return Number(pixel % width) / (width - 1) + 2 * Number(pixel / width % height) / (height - 1) + i % channels +
               image;
      });
    };
    for (const int64_t height : {3, 9}) {
      const NDArray z = call("resize_bilinear", {make(ramp(5, 33))}, {.ints = {height, 65}, .bools = {true}})[0];
      EXPECT_TRUE(matches(z, ramp(height, 65))) << channels << " channels";
      const NDArray picks = call("resize_nearest_neighbor", {z}, {.ints = {3, 5}, .bools = {true}})[0];
      EXPECT_TRUE(matches(picks, ramp(3, 5))) << channels << " channels";
    }
  }
}

}  // namespace
}  // namespace nd4j::test
