#include "harness/tables.h"

namespace nd4j::test {
namespace {

constexpr Tolerance kNearOne{.ulps = 16, .scale = 1};

const Values kRgb = matrix({{1, 0, 0}, {0.25, 1, 0.625}, {0.25, 0, 0.5}, {0.5, 0.5, 0.5}, {0, 0, 0}, {1, 0, 0.75}});
const Values kHsv = matrix({{0, 1, 1}, {5.0L / 12, 0.75, 1}, {0.75, 1, 0.5}, {0, 0, 0.5}, {0, 0, 0}, {0.875, 1, 1}});
const Values kPrimaries = matrix({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
const Values kYiq =
    matrix({{0.299, 0.59590059, 0.2115}, {0.587, -0.27455667, -0.52273617}, {0.114, -0.32134392, 0.31119955}});
const Values kYuv =
    matrix({{0.299, -0.14714119, 0.61497538}, {0.587, -0.28886916, -0.51496512}, {0.114, 0.43601035, -0.10001026}});

Values transposed(const Values& x) {
  const int64_t rows = x.shape[0];
  return generated({x.shape[1], rows}, [&](int64_t i) { return x.elements[i % rows * x.shape[1] + i / rows]; });
}

OpTable conversion(const std::string& op, const Values& x, const Values& z, std::vector<double> floats = {}) {
  const OpArguments last{.floats = {floats.begin(), floats.end()}};
  const OpArguments first{.ints = {0}, .floats = last.floats};
  return {
      op,
      Form::General,
      {{.name = "converts", .inputs = {x}, .arguments = last, .expect = {z}, .tolerance = kNearOne},
       {.name = "follows_the_channel_axis",
        .inputs = {transposed(x)},
        .arguments = first,
        .expect = {transposed(z)},
        .tolerance = kNearOne},
       {.name = "keeps_an_empty_shape",
        .inputs = {filled({0, 3}, 0)},
        .arguments = last,
        .expect = {filled({0, z.shape[1]}, 0)}},
       {.name = "needs_three_channels", .inputs = {row({1, 2})}, .arguments = last, .error = "must have 3 channels"}}};
}

const OpTable kConversions[] = {
    conversion("rgb_to_hsv", kRgb, kHsv),
    conversion("hsv_to_rgb", kHsv, kRgb),
    conversion("rgb_to_grs", kPrimaries, matrix({{0.2989}, {0.587}, {0.114}})),
    conversion("rgb_to_yiq", kPrimaries, kYiq),
    conversion("rgb_to_yuv", kPrimaries, kYuv),
    conversion("yiq_to_rgb", kPrimaries,
               matrix({{1, 1, 1}, {0.95598634, -0.27201283, -1.10674021}, {0.6208248, -0.64720424, 1.70423049}})),
    conversion("yuv_to_rgb", kPrimaries,
               matrix({{1, 1, 1}, {0, -0.394642334, 2.03206185}, {1.13988303, -0.58062185, 0}})),
    // Half a turn takes each channel to max + min - itself.
    conversion("adjust_hue", kRgb,
               matrix({{0, 1, 1}, {1, 0.25, 0.625}, {0.25, 0.5, 0}, {0.5, 0.5, 0.5}, {0, 0, 0}, {0, 1, 0.25}}), {-0.5}),
    conversion("adjust_saturation", matrix({{1, 0.75, 0.875}, {0.25, 1, 0.625}, {0.5, 0.5, 0.5}, {0, 0, 0}}),
               matrix({{1, 0.5, 0.75}, {0, 1, 0.5}, {0.5, 0.5, 0.5}, {0, 0, 0}}), {2}),
};

OpTable contrast(const std::string& op) {
  const Values x = tensor({2, 2, 1, 2}, {1, 10, 3, 20, 0, 4, 8, 4});
  const Values z = tensor({2, 2, 1, 2}, {0, 5, 4, 25, -4, 4, 12, 4});
  return {op,
          Form::General,
          {{.name = "centres_each_image_and_channel", .inputs = {x}, .arguments = {.floats = {2}}, .expect = {z}},
           {.name = "reads_a_factor_input",
            .inputs = {tensor({1, 2, 1}, {1, 3}), single(3)},
            .expect = {tensor({1, 2, 1}, {-1, 5})}},
           {.name = "needs_a_factor", .inputs = {x}, .error = "factor is missing"}}};
}

const OpTable kContrasts[] = {contrast("adjust_contrast"), contrast("adjust_contrast_v2")};

}  // namespace
}  // namespace nd4j::test
