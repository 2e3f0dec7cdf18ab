#include "harness/tables.h"

namespace nd4j::test {
namespace {

// Whether draws 0 to 5 of ND4J's generator, at root 3019 and node 7, are below 0.5.
const std::vector<Number> kKept{1, 0, 0, 1, 1, 1};
const OpArguments kHalf{.ints = {7}, .floats = {0.5, 3, 1, -1}};

Values kept(Number value, int64_t period = 6) {
  return generated({2, 3}, [=](int64_t i) { return kKept[i % period] * value; });
}

const OpTable kDropout(
    "dropout", Form::General,
    {{.name = "scales_what_it_keeps", .inputs = {filled({2, 3}, 3)}, .arguments = kHalf, .expect = {kept(6)}},
     {.name = "broadcasts_the_noise",
      .inputs = {filled({2, 3}, 3), row({1, 3}).as(DType::Int32)},
      .arguments = kHalf,
      .expect = {kept(6, 3)}},
     {.name = "refuses_a_probability",
      .inputs = {row({1})},
      .arguments = {.ints = {7}, .floats = {0}},
      .error = "keepProbability must be above 0"}});

OpTable gradient(const std::string& op, Number slope) {
  return {op,
          Form::General,
          {{.name = "passes_where_x_is_zero_too",
            .inputs = {filled({2, 3}, 0), filled({2, 3}, 5)},
            .arguments = kHalf,
            .expect = {kept(5 * slope)}},
           {.name = "refuses_a_larger_noise",
            .inputs = {row({1}), row({1}), row({2}).as(DType::Int32)},
            .arguments = kHalf,
            .error = "does not broadcast"}}};
}

const OpTable kGradients[] = {gradient("dropout_bp", 2), gradient("alpha_dropout_bp", 3)};

TEST(Dropout, Gradient) { check_gradient("dropout", {matrix({{1, 0, -2}, {3, 4, 0.5}})}, kHalf); }

}  // namespace
}  // namespace nd4j::test
