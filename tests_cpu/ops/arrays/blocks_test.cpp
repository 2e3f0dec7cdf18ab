#include "ops/arrays/rows.h"

namespace nd4j::test {
namespace {

const OpTable kBlocks[] = {
    {"space_to_batch",
     Form::General,
     {{.name = "pads_and_deals",
       .inputs = {counting({1, 2, 3, 1}), matrix({{1, 1}, {0, 1}}).as(DType::Int32)},
       .arguments = {.ints = {2}},
       .expect = {tensor({4, 2, 2, 1}, {0, 0, 4, 6, 0, 0, 5, 0, 1, 3, 0, 0, 2, 0, 0, 0})}},
      {.name = "refuses_a_remainder",
       .inputs = {counting({1, 2, 3, 1}), filled({2, 2}, 0).as(DType::Int32)},
       .arguments = {.ints = {2}},
       .error = "not a multiple of 2"}}},
    {"batch_to_space",
     Form::General,
     {{.name = "collects_and_crops",
       .inputs = {tensor({4, 2, 2, 1}, {0, 0, 4, 6, 0, 0, 5, 0, 1, 3, 0, 0, 2, 0, 0, 0}),
                  matrix({{1, 1}, {0, 1}}).as(DType::Int32)},
       .arguments = {.ints = {2}},
       .expect = {counting({1, 2, 3, 1})}},
      {.name = "refuses_a_remainder",
       .inputs = {counting({1, 2, 3, 1}), filled({2, 2}, 0).as(DType::Int32)},
       .arguments = {.ints = {2}},
       .error = "not a multiple"}}},
    {"space_to_batch_nd",
     Form::General,
     {{.name = "pads_and_deals",
       .inputs = {counting({2, 6}), integers({3}), tensor({1, 2}, {2, 1}).as(DType::Int32)},
       .expect = {matrix({{0, 2, 5}, {0, 8, 11}, {0, 3, 6}, {0, 9, 12}, {1, 4, 0}, {7, 10, 0}})},
       .dtypes = kNumberTypes},
      {.name = "refuses_an_empty_block",
       .inputs = {counting({2, 6}), integers({0}), tensor({1, 2}, {2, 1}).as(DType::Int32)},
       .error = "must be positive"}}},
    {"batch_to_space_nd",
     Form::General,
     {{.name = "collects_and_crops",
       .inputs = {matrix({{0, 2, 5}, {0, 8, 11}, {0, 3, 6}, {0, 9, 12}, {1, 4, 0}, {7, 10, 0}}), integers({3}),
                  tensor({1, 2}, {2, 1}).as(DType::Int32)},
       .expect = {counting({2, 6})}},
      {.name = "refuses_a_large_crop",
       .inputs = {counting({2, 6}), integers({2}), tensor({1, 2}, {9, 9}).as(DType::Int32)},
       .error = "exceed the extent"}}},
    {"space_to_depth",
     Form::General,
     {{.name = "has_channels_last",
       .inputs = {counting({1, 2, 4, 2})},
       .arguments = {.ints = {2, 1}},
       .expect = {tensor({1, 1, 2, 8}, {1, 2, 3, 4, 9, 10, 11, 12, 5, 6, 7, 8, 13, 14, 15, 16})}},
      {.name = "has_channels_first",
       .inputs = {tensor({1, 2, 2, 4}, {1, 3, 5, 7, 9, 11, 13, 15, 2, 4, 6, 8, 10, 12, 14, 16})},
       .arguments = {.ints = {2, 0}},
       .expect = {tensor({1, 8, 1, 2}, {1, 5, 2, 6, 3, 7, 4, 8, 9, 13, 10, 14, 11, 15, 12, 16})}},
      {.name = "refuses_a_remainder",
       .inputs = {counting({1, 2, 3, 1})},
       .arguments = {.ints = {2, 1}},
       .error = "not a multiple of 2"}}},
    {"depth_to_space",
     Form::General,
     {{.name = "has_channels_last",
       .inputs = {tensor({1, 1, 2, 8}, {1, 2, 3, 4, 9, 10, 11, 12, 5, 6, 7, 8, 13, 14, 15, 16})},
       .arguments = {.ints = {2, 1}},
       .expect = {counting({1, 2, 4, 2})}},
      {.name = "has_channels_first",
       .inputs = {tensor({1, 8, 1, 2}, {1, 5, 2, 6, 3, 7, 4, 8, 9, 13, 10, 14, 11, 15, 12, 16})},
       .arguments = {.ints = {2, 0}},
       .expect = {tensor({1, 2, 2, 4}, {1, 3, 5, 7, 9, 11, 13, 15, 2, 4, 6, 8, 10, 12, 14, 16})}},
      {.name = "refuses_a_remainder",
       .inputs = {counting({1, 2, 3, 1})},
       .arguments = {.ints = {2, 1}},
       .error = "not a multiple of 4"}}},
    {"mirror_pad",
     Form::General,
     {{.name = "reflects",
       .inputs = {counting({2, 3}), matrix({{1, 0}, {2, 1}}).as(DType::Int32)},
       .arguments = {.ints = {0}},
       .expect = {matrix({{6, 5, 4, 5, 6, 5}, {3, 2, 1, 2, 3, 2}, {6, 5, 4, 5, 6, 5}})}},
      {.name = "repeats_the_edge",
       .inputs = {counting({2, 3}), matrix({{0, 2}, {1, 0}}).as(DType::Int32)},
       .arguments = {.ints = {1}},
       .expect = {matrix({{1, 1, 2, 3}, {4, 4, 5, 6}, {4, 4, 5, 6}, {1, 1, 2, 3}})}},
      {.name = "refuses_a_wide_border",
       .inputs = {counting({2, 3}), matrix({{2, 0}, {0, 0}}).as(DType::Int32)},
       .arguments = {.ints = {0}},
       .error = "is not from 0 to 1"}}},
    {"roll",
     Form::General,
     {{.name = "rolls_as_a_vector",
       .inputs = {counting({2, 3})},
       .arguments = {.ints = {-2}},
       .expect = {matrix({{3, 4, 5}, {6, 1, 2}})}},
      {.name = "rolls_each_axis",
       .inputs = {counting({3, 4}), integers({1, -5, 1}), integers({0, 1, 0})},
       .expect = {matrix({{6, 7, 8, 5}, {10, 11, 12, 9}, {2, 3, 4, 1}})}},
      {.name = "takes_an_empty_array",
       .inputs = {filled({0, 2}, 0)},
       .arguments = {.ints = {1, 0}},
       .expect = {filled({0, 2}, 0)}},
      {.name = "needs_a_shift_for_each_axis",
       .inputs = {counting({2, 3}), integers({1, 2, 3}), integers({0, 1})},
       .error = "need one shift"}}},
    {"parallel_stack",
     Form::General,
     {{.name = "adds_a_first_axis", .inputs = {row({1, 2, 3}), row({4, 5, 6})}, .expect = {counting({2, 3})}},
      {.name = "refuses_two_shapes", .inputs = {counting({2, 3}), row({1})}, .error = "the inputs differ"}}},
    {"reverse_bp",
     Form::General,
     {{.name = "takes_axes_as_an_input",
       .inputs = {counting({2, 3}), integers({1}), counting({2, 3})},
       .expect = {matrix({{3, 2, 1}, {6, 5, 4}})}},
      {.name = "refuses_a_missing_axis",
       .inputs = {counting({2, 3}), counting({2, 3})},
       .arguments = {.ints = {2}},
       .error = "axis 2"}}},
    {"tile_bp",
     Form::General,
     {{.name = "takes_counts_as_an_input",
       .inputs = {row({0, 0}), integers({3}), counting({6})},
       .expect = {row({9, 12})}},
      {.name = "takes_a_scalar_gradient",
       .inputs = {row({1, 2}), single(2)},
       .arguments = {.ints = {3}},
       .expect = {row({6, 6})}},
      {.name = "is_zero_without_copies",
       .inputs = {row({1, 2}), filled({0}, 0)},
       .arguments = {.ints = {0}},
       .expect = {row({0, 0})}},
      {.name = "checks_the_gradient",
       .inputs = {row({1, 2}), row({1, 2, 3})},
       .arguments = {.ints = {2}},
       .error = "dOut has shape"}}},
    {"tile_to_shape",
     Form::General,
     {{.name = "adds_axes",
       .inputs = {row({1, 2})},
       .arguments = {.ints = {2, 4}},
       .expect = {matrix({{1, 2, 1, 2}, {1, 2, 1, 2}})}},
      {.name = "refuses_a_remainder",
       .inputs = {row({1, 2})},
       .arguments = {.ints = {3}},
       .error = "not made of copies"}}},
    {"tile_to_shape_bp",
     Form::General,
     {{.name = "sums_the_copies", .inputs = {row({0, 0}), counting({2, 4})}, .expect = {row({16, 20})}},
      {.name = "refuses_a_remainder", .inputs = {row({1, 2}), counting({2, 3})}, .error = "not made of copies"}}},
};

TEST(Blocks, Gradients) {
  check_gradient("reverse", {counting({2, 3})}, {.ints = {1}});
  check_gradient("tile", {counting({2, 3})}, {.ints = {2, 3}});
  check_gradient("tile_to_shape", {counting({1, 3})}, {.ints = {2, 2, 6}});
}

// Large enough to bypass the cache.
TEST(Blocks, ReversesALargeArray) {
  for (const int64_t width : {16, 131}) {
    const NDArray x = positions({(7 << 20) / width, width}, DType::UInt32);
    const NDArray rows = call("reverse", {x}, {.ints = {0}})[0];
    EXPECT_TRUE(array_equal(call("reverse", {rows}, {.ints = {1}})[0], x.size() - 1 - x));
  }
}

TEST(Blocks, TilesManyShortRows) {
  const NDArray x = positions({9000, 4});
  EXPECT_TRUE(array_equal(call("tile", {x}, {.ints = {1, 3}})[0], concatenate({x, x, x}, 1)));
}

TEST(Blocks, PadsManyShortRows) {
  constexpr int64_t kRows = 9001;
  const NDArray x = arange(kRows * 5).reshape({kRows, 5});
  const NDArray widths = make(matrix({{2, 1}, {1, 2}}), DType::Int32);
  const auto reflected = [](int64_t at, int64_t extent) { return at < extent ? std::abs(at) : 2 * extent - 2 - at; };
  for (const int64_t mode : {0, 1}) {
    const Values expected = generated({kRows + 3, 8}, [&](int64_t i) -> Number {
      const int64_t line = reflected(i / 8 - 2, kRows);
      const int64_t column = reflected(i % 8 - 1, 5);
      return mode == 0 && (line != i / 8 - 2 || column != i % 8 - 1) ? -1 : line * 5 + column;
    });
    EXPECT_TRUE(matches(call("pad", {x, widths}, {.ints = {mode}, .floats = {-1}})[0], expected));
  }
}

TEST(Blocks, PadsALargeArrayBorderByBorder) {
  const Values expected =
      generated({103, 103}, [](int64_t i) { return i / 103 >= 1 && i / 103 <= 100 && i % 103 >= 3 ? 1 : 7; });
  EXPECT_TRUE(matches(call("pad", {ones({100, 100}), array({1, 2, 3, 0})}, {.ints = {0}, .floats = {7}})[0], expected));
}

}  // namespace
}  // namespace nd4j::test
