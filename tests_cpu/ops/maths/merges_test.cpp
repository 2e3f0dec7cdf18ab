#include "harness/tables.h"

namespace nd4j::test {
namespace {

const Values kA = row({1, 5, 3});
const Values kB = row({4, 5, 0});
const Case kMismatch{.name = "refuses_two_shapes", .inputs = {kA, row({1, 2}), kA}, .error = "broadcast"};

const OpTable kMerges[] = {
    {"mergeadd",
     Form::Elementwise,
     {{.name = "adds", .inputs = {kA, kB, kA}, .expect = {row({6, 15, 6})}, .dtypes = kNumberTypes},
      {.name = "adds_many", .inputs = std::vector(40, kA), .expect = {row({40, 200, 120})}, .dtypes = {DType::Float32}},
      kMismatch}},
    {"mergeavg",
     Form::Elementwise,
     {{.name = "averages", .inputs = {kA, kB}, .expect = {row({2.5, 5, 1.5})}}, kMismatch}},
    {"mergemax",
     Form::Elementwise,
     {{.name = "picks", .inputs = {kA, kB}, .expect = {row({4, 5, 3})}, .dtypes = kNumberTypes},
      {.name = "does_not_broadcast", .inputs = {kA, single(1)}, .error = "needs the shape [3] of the others"},
      kMismatch}},
    {"mergemaxindex",
     Form::Elementwise,
     {{.name = "finds_the_first", .inputs = {kA, kB, row({0, 0, kNaN})}, .expect = {row({1, 0, 2}).as(DType::Int32)}},
      {.name = "takes_many_and_a_dtype",
       .inputs = {kA, kA, kA, kA, kA, kA, kA, kB},
       .arguments = {.ints = {10}},
       .expect = {row({7, 0, 0}).as(DType::Int64)}},
      kMismatch}},
    {"mergeadd_bp",
     Form::General,
     {{.name = "copies", .inputs = {kA, single(1), kB}, .expect = {kB, single(9)}}, kMismatch}},
    {"mergeavg_bp",
     Form::General,
     {{.name = "shares", .inputs = {kA, kB, single(4)}, .expect = {filled({3}, 2), filled({3}, 2)}}, kMismatch}},
    {"mergemax_bp",
     Form::General,
     {{.name = "gives_a_tie_to_the_first",
       .inputs = {kA, kB, row({1, 2, 3})},
       .expect = {row({0, 2, 3}), row({1, 0, 0})}},
      kMismatch}},
};

TEST(Merges, GradientsMatchDifferences) {
  for (const std::string op : {"mergeadd", "mergeavg", "mergemax"})
    check_gradient(op, {kA, row({2, 1, 4}), row({0, 7, 1})});
}

}  // namespace
}  // namespace nd4j::test
