#include <map>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

const OpTable kShuffle("random_shuffle", Form::General,
                       {{.name = "moves_whole_rows",
                         .inputs = {matrix({{1, 2}, {1, 2}, {1, 2}})},
                         .expect = {matrix({{1, 2}, {1, 2}, {1, 2}})}},
                        {.name = "keeps_a_scalar", .inputs = {single(3)}, .expect = {single(3)}},
                        {.name = "needs_an_input", .error = "input x is missing"}});

const OpTable kCrop(
    "random_crop", Form::General,
    {{.name = "keeps_a_full_axis",
      .inputs = {matrix({{1, 2}, {1, 2}}), row({1, 2}).as(DType::Int32)},
      .expect = {matrix({{1, 2}})},
      .dtypes = kNumberTypes},
     {.name = "refuses_a_larger_shape", .inputs = {row({1}), row({2}).as(DType::Int32)}, .error = "must fit within"}});

// Each of the op's 24 possible results comes about as often as the others.
void expect_even_outcomes(const char* op, const std::vector<NDArray>& inputs) {
  call("set_seed", {}, {.ints = {5}});
  std::map<std::vector<int64_t>, int> counts;
  for (int i = 0; i < 6000; ++i) ++counts[call(op, inputs)[0].to_vector<int64_t>()];
  EXPECT_EQ(counts.size(), 24);
  for (const auto& [outcome, count] : counts) EXPECT_NEAR(count, 250, 70) << op;
}

TEST(RandomShuffle, EveryOrderIsAsLikely) { expect_even_outcomes("random_shuffle", {arange(4)}); }

TEST(RandomCrop, EveryPlaceIsAsLikely) {
  expect_even_outcomes("random_crop", {arange(35).reshape({5, 7}), array({2, 2})});
}

}  // namespace
}  // namespace nd4j::test
