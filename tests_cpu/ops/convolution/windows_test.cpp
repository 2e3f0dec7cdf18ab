// im2col, col2im and pooling, against values worked by hand and against plain loops.

#include <algorithm>
#include <cmath>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

Values image(int64_t height, int64_t width, std::vector<Number> elements) {
  return tensor({1, 1, height, width}, std::move(elements));
}

const Values kNine = image(3, 3, {1, 2, 3, 4, 5, 6, 7, 8, 9});
const Values kNineColumns = tensor({1, 1, 2, 2, 2, 2}, {1, 2, 4, 5, 2, 3, 5, 6, 4, 5, 7, 8, 5, 6, 8, 9});
const Values kNineFolded = image(3, 3, {1, 4, 3, 8, 20, 12, 7, 16, 9});
const Values kIncoming = image(2, 2, {10, 20, 30, 40});
const OpArguments kTwoByTwo{.ints = {2, 2, 1, 1, 0, 0, 1, 1, 0, 0}};
const OpArguments kHalving{.ints = {2, 2, 2, 2, 0, 0, 1, 1, 1, 0}};

Case refused(const std::string& name, std::vector<Values> inputs, const OpArguments& arguments,
             const std::string& error) {
  return {.name = "refuses_" + name, .inputs = std::move(inputs), .arguments = arguments, .error = error};
}

const Case kMisshapenGradient =
    refused("a_misshapen_gradient", {kNine, kNine}, kTwoByTwo, "dOut has shape [1, 1, 3, 3]");

const OpTable kByHand[] = {
    {"im2col",
     Form::General,
     {{.name = "lists_each_tap",
       .inputs = {kNine},
       .arguments = kTwoByTwo,
       .expect = {kNineColumns},
       .dtypes = kNumberTypes},
      {.name = "pads_with_a_value",
       .inputs = {image(1, 1, {5})},
       .arguments = {.ints = {1, 3, 1, 1, 0, 1, 1, 1, 0}, .floats = {7}},
       .expect = {tensor({1, 1, 1, 3, 1, 1}, {7, 5, 7})}},
      {.name = "keeps_given_padding_in_same_mode",
       .inputs = {image(1, 2, {5, 6})},
       .arguments = {.ints = {1, 3, 1, 1, 0, 0, 1, 1, 1}},
       .expect = {tensor({1, 1, 1, 3, 1, 2}, {5, 6, 6, 0, 0, 0})}},
      {.name = "keeps_an_empty_batch",
       .inputs = {filled({0, 1, 3, 3}, 0)},
       .arguments = kHalving,
       .expect = {filled({0, 1, 2, 2, 2, 2}, 0)}},
      refused("a_matrix", {filled({3, 3}, 0)}, kTwoByTwo, "x must be [batch, channels, height, width]"),
      refused("missing_arguments", {kNine}, {.ints = {2, 2}}, "(same) is missing"),
      refused("a_huge_kernel", {kNine}, {.ints = {INT64_MAX, 2, 1, 1, 0, 0, 2, 1, 1}},
              "a kernel's extent must be from 1")}},
    {"im2col_bp",
     Form::General,
     {{.name = "sums_overlaps", .inputs = {kNine, kNineColumns}, .arguments = kTwoByTwo, .expect = {kNineFolded}},
      kMisshapenGradient}},
    {"col2im",
     Form::General,
     {{.name = "sums_overlaps",
       .inputs = {kNineColumns},
       .arguments = {.ints = {1, 1, 0, 0, 3, 3, 1, 1, 0}},
       .expect = {kNineFolded},
       .dtypes = kNumberTypes},
      {.name = "drops_taps_outside_the_image",
       .inputs = {kNineColumns},
       .arguments = {.ints = {1, 1, 1, 0, 1, 2, 1, 1, 0}},
       .expect = {image(1, 2, {8, 20})}},
      refused("an_image", {kNine}, kTwoByTwo, "columns must be [batch, channels, kH, kW, outH, outW]"),
      refused("a_negative_height", {kNineColumns}, {.ints = {1, 1, 0, 0, -3, 3, 1, 1, 0}},
              "an image's extent must be from 0")}},
    {"maxpool2d",
     Form::General,
     {{.name = "takes_each_maximum",
       .inputs = {kNine},
       .arguments = kTwoByTwo,
       .expect = {image(2, 2, {5, 6, 8, 9})},
       .dtypes = kNumberTypes},
      {.name = "never_picks_padding",
       .inputs = {image(1, 3, {-3, -2, -1})},
       .arguments = kHalving,
       .expect = {image(1, 2, {-2, -1})},
       .dtypes = kFloatTypes + kSignedTypes},
      {.name = "keeps_nan",
       .inputs = {image(1, 3, {kNaN, 2, 1})},
       .arguments = kHalving,
       .expect = {image(1, 2, {kNaN, 1})}},
      refused("a_kernel_past_the_image", {image(1, 3, {1, 2, 3})}, kTwoByTwo,
              "the kernel spans 2 elements, but the padded image has only 1"),
      refused("a_stride_of_zero", {kNine}, {.ints = {2, 2, 0, 1, 0, 0, 1, 1, 0}}, "a stride must be from 1")}},
    {"maxpool2d_bp",
     Form::General,
     {{.name = "routes_to_each_maximum",
       .inputs = {kNine, kIncoming},
       .arguments = kTwoByTwo,
       .expect = {image(3, 3, {0, 0, 0, 0, 10, 20, 0, 30, 40})}},
      {.name = "routes_to_the_first_of_equals",
       .inputs = {filled({1, 1, 3, 3}, 1), kIncoming},
       .arguments = kHalving,
       .expect = {image(3, 3, {10, 0, 20, 0, 0, 0, 30, 0, 40})}},
      {.name = "routes_to_the_first_nan",
       .inputs = {image(2, 2, {1, kNaN, kNaN, 5}), image(1, 1, {3})},
       .arguments = kHalving,
       .expect = {image(2, 2, {0, 3, 0, 0})}},
      kMisshapenGradient}},
    {"avgpool2d",
     Form::General,
     {{.name = "leaves_padding_out",
       .inputs = {kNine},
       .arguments = kHalving,
       .expect = {image(2, 2, {3, 4.5, 7.5, 9})}},
      {.name = "counts_padding",
       .inputs = {kNine},
       .arguments = {.ints = {2, 2, 2, 2, 0, 0, 1, 1, 1, 1}},
       .expect = {image(2, 2, {3, 2.25, 3.75, 2.25})}},
      {.name = "sums_halves_in_float32",
       .inputs = {filled({1, 1, 2, 2}, 60000)},
       .arguments = kHalving,
       .expect = {image(1, 1, {60000})},
       .dtypes = {DType::Float16}},
      refused("a_matrix", {filled({3, 3}, 0)}, kTwoByTwo, "x must have rank 4")}},
    {"avgpool2d_bp",
     Form::General,
     {{.name = "shares_out_each_gradient",
       .inputs = {kNine, kIncoming},
       .arguments = kHalving,
       .expect = {image(3, 3, {2.5, 2.5, 10, 2.5, 2.5, 10, 15, 15, 40})}},
      kMisshapenGradient}},
};

struct Axis {
  int64_t extent, taps, stride, padding, dilation, positions;

  // Where a tap lies in the image, or -1 for padding.
  [[nodiscard]] int64_t at(int64_t position, int64_t tap) const {
    const int64_t index = position * stride + tap * dilation - padding;
    return index >= 0 && index < extent ? index : -1;
  }
};

struct Geometry {
  std::string name;
  Axis down;
  Axis across;
  bool same = false;

  [[nodiscard]] OpArguments arguments(bool with_padding, bool nhwc) const {
    return {.ints = {down.taps, across.taps, down.stride, across.stride, with_padding ? down.padding : 0,
                     with_padding ? across.padding : 0, down.dilation, across.dilation, same, 0, nhwc}};
  }
};

const Geometry kGeometries[] = {
    {"tiling", {4, 2, 2, 0, 1, 2}, {7, 2, 2, 0, 1, 3}},
    {"padded", {4, 3, 1, 1, 1, 4}, {5, 3, 2, 2, 1, 4}},
    {"wide", {3, 3, 1, 1, 1, 3}, {35, 3, 1, 1, 1, 35}},
    {"dilated", {6, 2, 1, 0, 3, 3}, {7, 3, 2, 1, 2, 3}},
    {"large", {5, 4, 1, 0, 1, 2}, {6, 5, 1, 1, 1, 4}},
    {"same", {5, 3, 2, 1, 1, 3}, {6, 4, 1, 1, 1, 6}, true},
    {"same_with_gaps", {8, 1, 4, 0, 1, 2}, {5, 2, 1, 1, 2, 5}, true},
};

constexpr int64_t kBatch = 2;
constexpr int64_t kChannels = 3;

// Distinct small integers, so that no window has a tie.
Values images_for(const Geometry& geometry) {
  return generated({kBatch, kChannels, geometry.down.extent, geometry.across.extent},
                   [](int64_t i) { return i * 37 % 101 - 50; });
}

Values channels_last(const Values& nchw) {
  const Dims& shape = nchw.shape;
  const int64_t area = shape[2] * shape[3];
  return generated({shape[0], shape[2], shape[3], shape[1]}, [&](int64_t i) {
    return nchw.elements[(i / (area * kChannels) * kChannels + i % kChannels) * area + i / kChannels % area];
  });
}

// `wins` is the gradient of max pooling when `means` comes in.
struct Expected {
  Values columns, folded, maxima, means, wins;
};

Expected by_plain_loops(const Geometry& geometry, const Values& x) {
  const Axis& down = geometry.down;
  const Axis& across = geometry.across;
  const Dims pooled{kBatch, kChannels, down.positions, across.positions};
  Expected expected{filled({kBatch, kChannels, down.taps, across.taps, down.positions, across.positions}, 0),
                    filled(x.shape, 0), filled(pooled, -kInf), filled(pooled, 0), filled(x.shape, 0)};
  const int64_t windows = down.positions * across.positions;
  const int64_t taps = down.taps * across.taps;
  for (int64_t i = 0; i < kBatch * kChannels * windows; ++i) {
    const int64_t plane = i / windows;
    const int64_t window = i % windows;
    int64_t count = 0;
    int64_t winner = 0;
    for (int64_t tap = 0; tap < taps; ++tap) {
      const int64_t row = down.at(window / across.positions, tap / across.taps);
      const int64_t column = across.at(window % across.positions, tap % across.taps);
      if (row < 0 || column < 0) continue;
      const int64_t source = (plane * down.extent + row) * across.extent + column;
      const Number value = x.elements[source];
      expected.columns.elements[(plane * taps + tap) * windows + window] = value;
      expected.folded.elements[source] += value;
      if (value > expected.maxima.elements[i]) winner = source;
      expected.maxima.elements[i] = x.elements[winner];
      expected.means.elements[i] += value;
      ++count;
    }
    expected.means.elements[i] /= count;
    expected.wins.elements[winner] += expected.means.elements[i];
  }
  return expected;
}

std::vector<OpTable> tables_by_plain_loops() {
  std::vector<OpTable> tables;
  for (const Geometry& geometry : kGeometries) {
    const auto add = [&](const std::string& op, const std::string& suffix, const std::vector<Values>& inputs,
                         const OpArguments& arguments, const Values& output) {
      tables.push_back({op,
                        Form::General,
                        {{.name = geometry.name + suffix,
                          .inputs = inputs,
                          .arguments = arguments,
                          .expect = {output},
                          .dtypes = {DType::Float32},
                          .tolerance = {.scale = 50}}}});
    };
    const auto& [name, down, across, same] = geometry;
    const Values x = images_for(geometry);
    const Expected expected = by_plain_loops(geometry, x);
    add("im2col", "", {x}, geometry.arguments(true, false), expected.columns);
    add("col2im", "", {expected.columns},
        {.ints = {down.stride, across.stride, down.padding, across.padding, down.extent, across.extent, down.dilation,
                  across.dilation, 0}},
        expected.folded);
    add("maxpool2d_bp", "", {x, expected.means}, geometry.arguments(!same, false), expected.wins);
    for (const auto& [op, pooled] : {std::pair{"maxpool2d", expected.maxima}, {"avgpool2d", expected.means}}) {
      add(op, "", {x}, geometry.arguments(!same, false), pooled);
      add(op, "_nhwc", {channels_last(x)}, geometry.arguments(!same, true), channels_last(pooled));
    }
  }
  return tables;
}
const std::vector<OpTable> kByPlainLoops = tables_by_plain_loops();

TEST(WindowOps, GradientsMatchDifferences) {
  for (const Geometry& geometry : kGeometries) {
    if (geometry.name == "wide") continue;  // Differences cost a call for each element.
    SCOPED_TRACE(geometry.name);
    const Values x = images_for(geometry);
    check_gradient("im2col", {x}, geometry.arguments(true, false));
    for (const char* op : {"maxpool2d", "avgpool2d"}) {
      check_gradient(op, {x}, geometry.arguments(true, false));
      OpArguments counting_padding = geometry.arguments(true, true);
      counting_padding.ints[9] = 1;
      check_gradient(op, {channels_last(x)}, counting_padding);
    }
  }
}

// DL4J keeps its columns as [batch, outH, outW, channels, kH, kW] and its images with channels first.
TEST(WindowOps, WorkOnTheLayoutsOfDl4j) {
  const Axis axis{12, 5, 1, 0, 1, 8};
  const Geometry geometry{"", axis, axis};
  const Values x = images_for(geometry);
  const Expected expected = by_plain_loops(geometry, x);
  for_each_simd_level([&] {
    NDArray columns = empty({kBatch, 8, 8, kChannels, 5, 5}).permute({0, 3, 4, 5, 1, 2});
    call_into("im2col", {make(x)}, {&columns, 1}, geometry.arguments(true, false));
    EXPECT_TRUE(matches(columns, expected.columns, kExact));
    NDArray images = empty({kChannels, kBatch, 12, 12}).swapaxes(0, 1);
    call_into("col2im", {columns}, {&images, 1}, {.ints = {1, 1, 0, 0, 12, 12, 1, 1, 0}});
    EXPECT_TRUE(matches(images, expected.folded, kExact));
  });
}

TEST(WindowOps, CoverEveryChannelOfAWideImage) {
  const NDArray x = arange(2 * 2 * 2 * 37, DType::Float32).reshape({2, 2, 2, 37});
  const NDArray g = x(Slice{}, Slice{1}, Slice{1});
  const NDArray expected = zeros_like(x);
  expected(Slice{}, Slice{1}, Slice{1}) = g;
  EXPECT_TRUE(array_equal(call("maxpool2d_bp", {x, g}, {.ints = {2, 2, 2, 2, 0, 0, 1, 1, 0, 0, 1}})[0], expected));
}

TEST(WindowOps, RepeatedIm2colGivesOneResultAndKeepsNoMemory) {
  const NDArray x = ones({64, 1, 28, 28});
  const size_t before = memory_usage().in_use;
  for (int round = 0; round < 20; ++round) {
    const NDArray columns = call("im2col", {x}, {.ints = {5, 5, 1, 1, 0, 0, 1, 1, 0}})[0];
    ASSERT_EQ(columns.shape(), Dims({64, 1, 5, 5, 24, 24}));
    ASSERT_TRUE(all(columns == 1).item<bool>());
    columns.assign(0);
  }
  EXPECT_EQ(memory_usage().in_use, before);
}

}  // namespace
}  // namespace nd4j::test
