#include "ops/arrays/rows.h"

namespace nd4j::test {
namespace {

const Values kTarget = matrix({{8, 16}, {3, 4}, {5, 6}});
const Values kUpdates = matrix({{2, 4}, {1, 2}, {4, 2}});
const Case kRefusesAnIndexOutside{.name = "refuses_an_index_outside",
                                  .inputs = {kTarget, integers({0, 3, 0}), kUpdates},
                                  .expect = {kTarget},
                                  .error = "index 3 is out of range"};

const OpTable kScatters[] = {
    {"scatter_add",
     Form::General,
     {{.name = "applies_each_update",
       .inputs = {kTarget, integers({0, 2, 0}), kUpdates},
       .expect = {matrix({{14, 22}, {3, 4}, {6, 8}})},
       .dtypes = kNumberTypes},
      kRefusesAnIndexOutside,
      {.name = "takes_a_scalar_index",
       .inputs = {kTarget, single(1).as(DType::Int32), row({1, 1})},
       .expect = {matrix({{8, 16}, {4, 5}, {5, 6}})}},
      {.name = "takes_a_scalar_update",
       .inputs = {kTarget, integers({0, 2, 0}), single(1)},
       .expect = {matrix({{10, 18}, {3, 4}, {6, 7}})}},
      {.name = "takes_coordinates",
       .inputs = {kTarget, matrix({{0, 1}, {2, 0}}).as(DType::Int32), row({1, 2})},
       .expect = {matrix({{8, 17}, {3, 4}, {7, 6}})}},
      {.name = "takes_no_updates", .inputs = {kTarget, integers({}), filled({0}, 0)}, .expect = {kTarget}},
      {.name = "checks_the_updates",
       .inputs = {kTarget, integers({0}), kUpdates},
       .error = "the updates must have shape [1, 2]"}}},
    {"scatter_sub",
     Form::General,
     {{.name = "applies_each_update",
       .inputs = {kTarget, integers({0, 2, 0}), kUpdates},
       .expect = {matrix({{2, 10}, {3, 4}, {4, 4}})},
       .dtypes = kFloatTypes + kSignedTypes},
      kRefusesAnIndexOutside}},
    {"scatter_mul",
     Form::General,
     {{.name = "applies_each_update",
       .inputs = {kTarget, integers({0, 2, 0}), kUpdates},
       .expect = {matrix({{64, 128}, {3, 4}, {5, 12}})},
       .dtypes = kNumberTypes},
      kRefusesAnIndexOutside}},
    {"scatter_div",
     Form::General,
     {{.name = "applies_each_update",
       .inputs = {kTarget, integers({0, 2, 0}), kUpdates},
       .expect = {matrix({{1, 2}, {3, 4}, {5, 3}})},
       .dtypes = kNumberTypes},
      kRefusesAnIndexOutside,
      {.name = "never_traps",
       .inputs = {row({5, -2147483648}), integers({0, 1}), row({0, -1})},
       .expect = {row({0, -2147483648})},
       .dtypes = {DType::Int32}}}},
    {"scatter_max",
     Form::General,
     {{.name = "applies_each_update",
       .inputs = {kTarget, integers({0, 2, 0}), kUpdates},
       .expect = {kTarget},
       .dtypes = kNumberTypes},
      kRefusesAnIndexOutside,
      {.name = "propagates_nan",
       .inputs = {row({kNaN, 1}), integers({0, 1, 1}), row({2, kNaN, 3})},
       .expect = {row({kNaN, kNaN})}}}},
    {"scatter_min",
     Form::General,
     {{.name = "applies_each_update",
       .inputs = {kTarget, integers({0, 2, 0}), kUpdates},
       .expect = {matrix({{2, 2}, {3, 4}, {1, 2}})},
       .dtypes = kNumberTypes},
      kRefusesAnIndexOutside,
      {.name = "propagates_nan",
       .inputs = {row({kNaN, 1}), integers({0, 1, 1}), row({2, kNaN, 3})},
       .expect = {row({kNaN, kNaN})}}}},
    {"scatter_upd",
     Form::General,
     {{.name = "lets_the_last_win",
       .inputs = {kTarget, integers({0, 2, 0}), kUpdates},
       .expect = {matrix({{4, 2}, {3, 4}, {1, 2}})},
       .dtypes = kNumberTypes},
      {.name = "refuses_a_negative_index",
       .inputs = {row({1}), integers({-1}), row({2})},
       .expect = {row({1})},
       .error = "index -1"}}},
    {"scatter_update",
     Form::General,
     {{.name = "takes_indices_as_an_input",
       .inputs = {row({1, 2, 3}), integers({2}), row({7})},
       .expect = {row({1, 2, 7})}},
      {.name = "subtracts_columns_from_updates",
       .inputs = {counting({2, 3}), matrix({{10, 20}, {30, 40}})},
       .arguments = {.ints = {4, 1, 0, 2, 2, 0}},
       .expect = {matrix({{19, 2, 7}, {36, 5, 24}})}},
      {.name = "divides_rows_into_updates",
       .inputs = {matrix({{1, 2}, {4, 8}}), tensor({1, 2}, {8, 8})},
       .arguments = {.ints = {5, 1, 1, 1, 1}},
       .expect = {matrix({{1, 2}, {2, 1}})}},
      {.name = "refuses_an_unknown_operation",
       .inputs = {counting({2, 3}), counting({2, 3})},
       .arguments = {.ints = {7}},
       .error = "operation 7"},
      {.name = "refuses_a_short_list",
       .inputs = {counting({2, 3}), counting({2, 3})},
       .arguments = {.ints = {0, 1, 1, 2, 0}},
       .error = "a count of indices"}}},
    {"scatter_nd",
     Form::General,
     {{.name = "adds_onto_zeros",
       .inputs = {matrix({{0, 1}, {2, 0}, {0, 1}}).as(DType::Int32), row({1, 2, 3}), integers({3, 2})},
       .expect = {matrix({{0, 4}, {0, 0}, {2, 0}})}},
      {.name = "checks_each_coordinate",
       .inputs = {tensor({1, 2}, {0, 2}).as(DType::Int32), row({1}), integers({3, 2})},
       .expect = {kTarget},
       .error = "index 2"}}},
    {"scatter_nd_add",
     Form::General,
     {{.name = "adds_elements",
       .inputs = {kTarget, matrix({{0, 1}, {2, 0}, {0, 1}}).as(DType::Int32), row({1, 2, 3})},
       .expect = {matrix({{8, 20}, {3, 4}, {7, 6}})}},
      {.name = "checks_the_updates",
       .inputs = {kTarget, matrix({{0, 1}, {2, 0}, {0, 1}}).as(DType::Int32), row({1, 2})},
       .error = "the updates must have shape [3]"}}},
    {"scatter_nd_sub",
     Form::General,
     {{.name = "subtracts_rows",
       .inputs = {kTarget, tensor({1, 1}, {1}).as(DType::Int32), tensor({1, 2}, {1, 2})},
       .expect = {matrix({{8, 16}, {2, 2}, {5, 6}})}},
      {.name = "refuses_a_scalar_index",
       .inputs = {kTarget, single(0).as(DType::Int32), single(1)},
       .error = "coordinates"}}},
    {"scatter_nd_update",
     Form::General,
     {{.name = "lets_the_last_win",
       .inputs = {kTarget, matrix({{0, 1}, {2, 0}, {0, 1}}).as(DType::Int32), row({1, 2, 3})},
       .expect = {matrix({{8, 3}, {3, 4}, {2, 6}})}},
      {.name = "checks_each_coordinate",
       .inputs = {kTarget, tensor({1, 2}, {1, -1}).as(DType::Int32), row({1})},
       .expect = {kTarget},
       .error = "index -1"}}},
    {"compat_sparse_to_dense",
     Form::General,
     {{.name = "fills_with_the_default",
       .inputs = {row({0, 1, 1, 0}).as(DType::Int64), row({2, 2}).as(DType::Int64), row({1, 2}), single(9)},
       .expect = {matrix({{9, 1}, {2, 9}})}},
      {.name = "needs_coordinates_for_each_value",
       .inputs = {row({0, 1}).as(DType::Int64), row({2, 2}).as(DType::Int64), row({1, 2})},
       .error = "needs coordinates"}}},
    {"invert_permutation",
     Form::General,
     {{.name = "inverts", .inputs = {row({2, 0, 1})}, .expect = {row({1, 2, 0})}, .dtypes = kNumberTypes},
      {.name = "refuses_a_repeat", .inputs = {row({1, 1})}, .expect = {row({0, 0})}, .error = "not a permutation"}}},
    {"bincount",
     Form::General,
     {{.name = "counts", .inputs = {integers({1, 3, 1})}, .expect = {integers({0, 2, 0, 1})}},
      {.name = "sums_weights_within_limits",
       .inputs = {integers({1, 3, 1}), row({1, 2, 4})},
       .arguments = {.ints = {0, 3}},
       .expect = {row({0, 5, 0})}},
      {.name = "takes_limits_as_inputs",
       .inputs = {integers({1}), single(3).as(DType::Int32), single(5).as(DType::Int32)},
       .expect = {integers({0, 1, 0})}},
      {.name = "takes_a_length_and_no_weights",
       .inputs = {integers({1, 4}), single(3).as(DType::Int32), filled({0}, 0)},
       .expect = {row({0, 1, 0})}},
      {.name = "refuses_a_negative_value", .inputs = {integers({1, -1})}, .error = "must not be negative"}}},
    {"confusion_matrix",
     Form::General,
     {{.name = "counts_pairs",
       .inputs = {row({0, 1, 1}), row({1, 0, 0})},
       .expect = {matrix({{0, 1}, {2, 0}}).as(DType::Int64)}},
      {.name = "sums_weights",
       .inputs = {integers({0, 0}), integers({1, 1}), row({2, 3})},
       .arguments = {.ints = {2}, .dtypes = {DType::Int32}},
       .expect = {matrix({{0, 5}, {0, 0}}).as(DType::Int32)}},
      {.name = "refuses_a_missing_class",
       .inputs = {integers({2}), integers({0})},
       .arguments = {.ints = {2}},
       .error = "index 2"}}},
    {"histogram",
     Form::General,
     {{.name = "spans_the_values",
       .inputs = {row({0, 0, 5, 10})},
       .arguments = {.ints = {4}},
       .expect = {row({2, 0, 1, 1}).as(DType::Int64)},
       .dtypes = kNumberTypes},
      {.name = "puts_equal_values_first",
       .inputs = {row({3, 3})},
       .arguments = {.ints = {2}},
       .expect = {row({2, 0}).as(DType::Int64)}},
      {.name = "needs_a_bin", .inputs = {row({1})}, .arguments = {.ints = {0}}, .error = "at least one bin"},
      {.name = "refuses_nan", .inputs = {row({1, kNaN})}, .arguments = {.ints = {2}}, .error = "not finite"}}},
    {"histogram_fixed_width",
     Form::General,
     {{.name = "clips_to_the_range",
       .inputs = {row({-1, 0, 1.5, 2, 5, 15}), row({0, 5}), single(5).as(DType::Int32)},
       .expect = {row({2, 1, 1, 0, 2}).as(DType::Int64)}},
      {.name = "refuses_a_backward_range", .inputs = {row({1}), row({2, 1})}, .error = "must ascend"}}},
};

// Sums of these round differently in any other order.
TEST(Scatters, DuplicatesApplyInOrderOnAnyNumberOfThreads) {
  for (const auto& [count, width] : {std::pair<int64_t, int64_t>{9000, 1}, {9000, 19}, {20, 8200}}) {
    std::vector<float> updates(count * width);
    std::vector<int> indices(count);
    std::vector<float> sums(7 * width);
    for (int64_t i = 0; i < count * width; ++i) {
      indices[i / width] = static_cast<int>(i / width * 5 % 7);
      updates[i] = 1.0F / static_cast<float>(i % 1013 + 1);
      sums[indices[i / width] * width + i % width] += updates[i];
    }
    for (const int threads : {1, 3}) {
      const WithThreads scope(threads);
      EXPECT_EQ(call("scatter_add", {zeros({7, width}), array(indices), array(updates, {count, width})})[0]
                    .to_vector<float>(),
                sums);
    }
  }
}

// Large enough to bypass the cache.
TEST(Scatters, AGatherUndoesALargeScatter) {
  constexpr int64_t kSize = 7 << 20;
  for (const int64_t width : {16, 224}) {
    const NDArray x = positions({kSize / width, width}, DType::UInt32);
    const NDArray indices = positions({kSize / width}) * 11 % (kSize / width);
    const NDArray scattered = call("scatter_upd", {zeros_like(x), indices, x})[0];
    EXPECT_TRUE(array_equal(scattered[11], x[1]));
    EXPECT_TRUE(array_equal(call("gather", {scattered, indices})[0], x));
  }
}

TEST(Scatters, ThreadsShareALongCount) {
  const WithThreads scope(3);
  EXPECT_TRUE(matches(call("bincount", {positions({100001}) % 4})[0], row({25001, 25000, 25000, 25000})));
}

TEST(Scatters, UpdatesMayBeTheOutput) {
  NDArray z = array({1.F, 2.F, 3.F});
  call_into("scatter_add", {ones({3}), array({2, 0, 1}), z}, {&z, 1});
  EXPECT_TRUE(matches(z, row({3, 4, 2})));
}

}  // namespace
}  // namespace nd4j::test
