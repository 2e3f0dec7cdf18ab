#include <cmath>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

// ND4J's first draws for this seed.
Random seeded(12345);
const std::vector<Number> kDraws{0.67935026, 0.35508692, 0.84278929, 0.20031321};

Values extents(std::vector<Number> values) { return row(std::move(values)).as(DType::Int64); }

Case stream(SmallVector<double, 4> floats, const std::function<Number(int64_t)>& element) {
  return {.name = "follows_the_stream",
          .inputs = {extents({4})},
          .arguments = {.floats = std::move(floats), .random = &seeded},
          .expect = {generated({4}, element)},
          .dtypes = {DType::Float32},
          .tolerance = {.ulps = 64, .scale = 1}};
}

const Case kNegative{.name = "refuses_a_negative_extent",
                     .inputs = {extents({-1})},
                     .arguments = {.floats = {1}},
                     .error = "cannot have a negative extent"};

const OpTable kUniform("randomuniform", Form::General,
                       {stream({1, 3}, [](int64_t i) { return 1 + 2 * kDraws[i]; }),
                        {.name = "draws_integers",
                         .inputs = {row({4}), single(-5), single(5)},
                         .arguments = {.ints = {static_cast<int64_t>(DType::Int8), 12345}},
                         .expect = {row({1, -2, 3, -3}).as(DType::Int8)}},
                        {.name = "refuses_an_empty_range",
                         .inputs = {extents({4})},
                         .arguments = {.ints = {static_cast<int64_t>(DType::Int32)}, .floats = {2, 2}},
                         .error = "needs min below max"},
                        kNegative});
const OpTable kNormal("random_normal", Form::General,
                      {stream({0, 1}, [](int64_t i) { return std::array{0.48412, 0.44192, -0.73407, 1.36947}[i]; }),
                       kNegative});
const OpTable kBernoulli("random_bernoulli", Form::General,
                         {stream({0.5}, [](int64_t i) { return kDraws[i] <= 0.5; }), kNegative});
const OpTable kExponential("random_exponential", Form::General,
                           {stream({2}, [](int64_t i) { return -std::log(kDraws[i]) / 2; }), kNegative});

const OpTable kGamma("random_gamma", Form::General,
                     {{.name = "appends_the_broadcast_parameters",
                       .inputs = {extents({2}), row({-1, 0, -2}), matrix({{1}, {2}})},
                       .expect = {filled({2, 2, 3}, kNaN)}},
                      {.name = "needs_alpha", .inputs = {extents({2})}, .error = "input alpha is missing"}});
const OpTable kPoisson(
    "random_poisson", Form::General,
    {{.name = "appends_lambda", .inputs = {extents({2}), row({0, -1})}, .expect = {matrix({{0, kNaN}, {0, kNaN}})}},
     {.name = "needs_lambda", .inputs = {extents({2})}, .error = "input lambda is missing"}});

const OpTable kMultinomial(
    "random_multinomial", Form::General,
    {{.name = "samples_each_row",
      .inputs = {matrix({{-kInf, 0, -kInf}, {0, kNaN, 900}}), single(2)},
      .expect = {matrix({{1, 1}, {2, 2}}).as(DType::Int64)}},
     {.name = "samples_each_column",
      .inputs = {matrix({{0, 900}, {900, 0}}), single(3)},
      .arguments = {.ints = {0, static_cast<int64_t>(DType::Int32)}},
      .expect = {matrix({{1, 0}, {1, 0}, {1, 0}}).as(DType::Int32)}},
     {.name = "needs_a_class", .inputs = {filled({2, 0}, 0), single(1)}, .error = "at least one class"}});

const OpTable kGetSeed(
    "get_seed", Form::General,
    {{.name = "gives_the_root", .arguments = {.random = &seeded}, .expect = {single(12345).as(DType::Int64)}},
     {.name = "refuses_inputs", .inputs = {single(1), single(1)}, .error = "takes at most"}});
const OpTable kSetSeed("set_seed", Form::General,
                       {{.name = "gives_the_seed", .inputs = {single(7)}, .expect = {single(7).as(DType::Float32)}},
                        {.name = "needs_a_seed", .error = "the seed is missing"}});

TEST(Distributions, TheCallersGeneratorAdvances) {
  Random own(12345);
  EXPECT_TRUE(matches(call("randomuniform", {array({4})}, {.random = &own})[0], row(kDraws)));
  EXPECT_FALSE(matches(call("randomuniform", {array({4})}, {.random = &own})[0], row(kDraws)));
}

TEST(Distributions, TheThreadsGeneratorAdvancesAndCanBeSeeded) {
  const auto draw = [] { return call("randomuniform", {array({4})})[0]; };
  call("set_seed", {}, {.ints = {12345}});
  EXPECT_EQ(call("get_seed", {})[0].item<int64_t>(), 12345);
  EXPECT_TRUE(matches(draw(), row(kDraws)));
  EXPECT_FALSE(matches(draw(), row(kDraws)));
}

constexpr int kSamples = 100'000;

void expect_moments(const char* op, const std::vector<NDArray>& inputs, OpArguments arguments, double mean,
                    double variance) {
  SCOPED_TRACE(op);
  const auto sample = [&](int threads) {
    Random random = seeded;
    arguments.random = &random;
    const WithThreads scope(threads);
    return call(op, inputs, arguments)[0];
  };
  const NDArray samples = sample(1);
  for (const int threads : {2, 7}) EXPECT_TRUE(array_equal(samples, sample(threads))) << threads << " threads";
  EXPECT_NEAR(nd4j::mean(samples).item<double>(), mean, 5 * std::sqrt(variance / kSamples));
  EXPECT_NEAR(var(samples).item<double>(), variance, 0.05 * variance);
}

TEST(Distributions, HaveTheirMomentsOnAnyNumberOfThreads) {
  const NDArray shape = array({kSamples});
  expect_moments("randomuniform", {shape}, {.floats = {2, 8}}, 5, 3);
  expect_moments("randomuniform", {shape}, {.ints = {static_cast<int64_t>(DType::Int64)}, .floats = {-6e12, 0}}, -3e12,
                 3e24);
  expect_moments("random_normal", {shape}, {.floats = {1, 2}}, 1, 4);
  expect_moments("random_bernoulli", {shape}, {.floats = {0.2}}, 0.2, 0.16);
  expect_moments("random_exponential", {shape}, {.floats = {2}}, 0.5, 0.25);
  expect_moments("random_gamma", {shape, scalar(3.0F), scalar(2.0F)}, {}, 1.5, 0.75);
  expect_moments("random_gamma", {shape, scalar(0.5)}, {}, 0.5, 0.5);
  expect_moments("random_poisson", {shape, scalar(3.0F)}, {.dtypes = {DType::Int64}}, 3, 3);
  expect_moments("random_poisson", {shape, scalar(40.0F)}, {}, 40, 40);
  expect_moments("random_multinomial", {log(array({{1.0, 1.0, 2.0}})), scalar(kSamples)}, {}, 1.25, 0.6875);
}

// TensorFlow's random crop takes the remainder of such a draw.
TEST(Distributions, WideIntegersHaveEvenLowBits) {
  const NDArray z = call("randomuniform", {array({kSamples})}, {.ints = {static_cast<int64_t>(DType::Int32), 1}})[0];
  EXPECT_NEAR(mean(z % 4).item<double>(), 1.5, 0.02);
}

}  // namespace
}  // namespace nd4j::test
