#include <algorithm>
#include <numeric>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

Values indices(const Values& values) { return values.as(DType::Int64); }

const Values kX = matrix({{5, 9, 1, 9}, {2, 3, 8, 4}});
const Values kRepeats = row({7, 2, 7, 5, 2, 7});
const Values kNothing = filled({0}, 0);
const Case kNoInput{.name = "needs_an_input", .error = "is missing"};

const OpTable kTables[] = {
    {"top_k",
     Form::General,
     {{.name = "sorts",
       .inputs = {kX},
       .arguments = {.ints = {3}},
       .expect = {matrix({{9, 9, 5}, {8, 4, 3}}), indices(matrix({{1, 3, 0}, {2, 3, 1}}))},
       .dtypes = kNumberTypes},
      {.name = "keeps_the_order",
       .inputs = {kX, indices(single(3))},
       .arguments = {.bools = {false}},
       .expect = {matrix({{5, 9, 9}, {3, 8, 4}}), indices(matrix({{0, 1, 3}, {1, 2, 3}}))}},
      {.name = "takes_the_java_form",
       .inputs = {row({1, kNaN, 3})},
       .arguments = {.ints = {1, 2}},
       .expect = {row({3, 1}), indices(row({2, 0}))}},
      {.name = "takes_none", .inputs = {row({1})}, .arguments = {.ints = {0}}, .expect = {kNothing, indices(kNothing)}},
      {.name = "refuses_too_many", .inputs = {kX}, .arguments = {.ints = {5}}, .error = "k is 5"}}},
    {"in_top_k",
     Form::General,
     {{.name = "counts_a_tie_as_in",
       .inputs = {kX, indices(row({3, 3}))},
       .arguments = {.ints = {1}},
       .expect = {row({1, 0}).as(DType::Bool)}},
      {.name = "refuses_a_wrong_target",
       .inputs = {kX, indices(row({0, 4}))},
       .arguments = {.ints = {1}},
       .error = "out of range for 4 classes"}}},
    {"nth_element",
     Form::General,
     {{.name = "ascends", .inputs = {kX, indices(single(1))}, .expect = {row({5, 3})}, .dtypes = kNumberTypes},
      {.name = "descends", .inputs = {kX, indices(single(1))}, .arguments = {.ints = {1}}, .expect = {row({9, 4})}},
      {.name = "refuses_a_wrong_n", .inputs = {kX, indices(single(4))}, .error = "n is 4"}}},
    {"percentile",
     Form::General,
     {{.name = "takes_the_nearest",
       .inputs = {kX},
       .arguments = {.floats = {40}},
       .expect = {single(4)},
       .dtypes = kNumberTypes},
      {.name = "takes_the_lower",
       .inputs = {kX},
       .arguments = {.ints = {0}, .floats = {90, 0}},
       .expect = {row({2, 3, 1, 4})}},
      {.name = "takes_the_higher",
       .inputs = {kX},
       .arguments = {.ints = {1}, .floats = {10, 1, 1}},
       .expect = {matrix({{5}, {3}})}},
      {.name = "refuses_a_wrong_q", .inputs = {kX}, .arguments = {.floats = {101}}, .error = "q is 101"}}},
    {"unique",
     Form::General,
     {{.name = "keeps_the_order",
       .inputs = {kRepeats},
       .expect = {row({7, 2, 5}), indices(row({0, 1, 0, 2, 1, 0}))},
       .dtypes = kNumberTypes},
      {.name = "joins_zeros_but_not_nans",
       .inputs = {row({kNaN, 0, kNaN, -0.0})},
       .expect = {row({kNaN, 0, kNaN}), indices(row({0, 1, 2, 1}))}},
      {.name = "takes_one", .inputs = {single(3)}, .expect = {row({3}), indices(row({0}))}},
      {.name = "takes_nothing", .inputs = {kNothing}, .expect = {kNothing, indices(kNothing)}},
      kNoInput}},
    {"unique_with_counts",
     Form::General,
     {{.name = "counts",
       .inputs = {kRepeats},
       .expect = {row({7, 2, 5}), indices(row({0, 1, 0, 2, 1, 0})), indices(row({3, 2, 1}))}},
      kNoInput}},
    {"listdiff",
     Form::General,
     {{.name = "keeps_repeats",
       .inputs = {kRepeats, row({9, 7, 0})},
       .expect = {row({2, 5, 2}), indices(row({1, 3, 4}))},
       .dtypes = kNumberTypes},
      {.name = "removes_nothing", .inputs = {row({4}), kNothing}, .expect = {row({4}), indices(row({0}))}},
      {.name = "removes_all", .inputs = {kRepeats, kRepeats}, .expect = {kNothing, indices(kNothing)}},
      {.name = "refuses_two_dtypes", .inputs = {kRepeats, indices(kRepeats)}, .error = "need one dtype"}}},
};

TEST(TopK, MatchesAStableSortOfLongRows) {
  constexpr int64_t kLength = 5003;
  for (const int64_t stride : {1, 7919}) {
    const Values x = generated({kLength}, [&](int64_t i) { return i * stride % kLength / 50 - 60; });
    std::vector<int64_t> order(kLength);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](int64_t a, int64_t b) { return x.elements[a] > x.elements[b]; });
    for (const DType dtype : {DType::Int8, DType::Float16, DType::Float32, DType::Float64}) {
      for (const int64_t k : {1, 10, 70, 3000}) {
        EXPECT_EQ(call("top_k", {make(x, dtype)}, {.ints = {k}})[1].to_vector<int64_t>(),
                  std::vector(order.begin(), order.begin() + k))
            << dtype << ", k = " << k;
      }
    }
  }
}

}  // namespace
}  // namespace nd4j::test
