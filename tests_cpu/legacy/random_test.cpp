// The random ops, against ND4J's definition of their streams.

#include <bit>
#include <cmath>
#include <numbers>

#include "legacy/calls.h"

namespace nd4j::test {
namespace {

using N = Number;

N unit(uint64_t i) {
  constexpr uint64_t kRoot = kSeed;
  constexpr uint64_t kNode = kRoot ^ 0xFFFFFFFFDEADBEEF;
  const uint64_t a = kRoot | ((i + 2) * (kNode + 24243287));
  const uint64_t b = kNode ^ ((i + 2) * (a + 723829));
  return std::ldexp(N(std::rotl(static_cast<uint32_t>(a ^ b) * 0x9E3779BBU, 5) * 5U >> 9), -23);
}

// Odd, so that the last cosine has no sine, and long enough for values that a truncated normal redraws.
constexpr int64_t kLength = 201;
constexpr int64_t kHalf = (kLength + 1) / 2;

N box_muller(int64_t first, bool takes_sine) {
  const auto draw = [](int64_t i) { return 1e-5L + unit(i) * (1 - 1e-5L); };
  const N angle = 2 * std::numbers::pi_v<N> * draw(first + kHalf);
  return std::sqrt(-2 * std::log(draw(first))) * (takes_sine ? std::sin(angle) : std::cos(angle));
}

N normal(int64_t i) { return box_muller(i % kHalf, i >= kHalf); }

N truncated_normal(int64_t i) {
  for (const N value : {normal(i), box_muller(i, false)}) {
    if (std::abs(value) <= 2) return value;
  }
  return 0;
}

N successes(int64_t i, const std::function<N(int64_t)>& chance_of_trial) {
  N count = 0;
  for (int64_t t = 1; t <= 5; ++t) count += N(unit((i + 1) * t) < chance_of_trial(t - 1));
  return count;
}

N x_at(int64_t i) { return N(i % 7 - 2); }
N chance_at(int64_t i) { return N(i % 8) / 8; }

const Values kX = generated({kLength}, x_at);
const Values kChances = generated({kLength}, chance_at);

// `element` gets a position, and the draw there as the dtype holds it.
struct Op {
  int number;
  const char* name;
  std::vector<Values> inputs;
  std::vector<double> params;
  std::function<N(int64_t, N)> element;
  Tolerance tolerance = {8, 1};
};

bool add(const std::vector<Op>& ops) {
  for (const Op& op : ops) {
    std::vector<Case> rows;
    for (const DType dtype : kFloatTypes) {
      const Values expected = generated({kLength}, [&](int64_t i) { return op.element(i, stored(unit(i), dtype)); });
      rows.push_back({.name = std::string(name_of(dtype)),
                      .inputs = op.inputs,
                      .arguments = {.floats = {op.params.begin(), op.params.end()}},
                      .expect = {expected},
                      .dtypes = {dtype},
                      .tolerance = is_half(dtype) ? Tolerance{1, 1} : op.tolerance});
    }
    const LegacyTable table(ND4J_RANDOM, op.number, op.name, rows);
  }
  return true;
}

// Near a draw of 1, the logarithm magnifies its rounding.
constexpr Tolerance kNormal{32, 4};

const bool kOps = add({
    {0, "Uniform", {}, {-1, 3}, [](int64_t, N u) { return 4 * u - 1; }},
    {1, "DropOut", {kX}, {0.75}, [](int64_t i, N u) { return u < 0.75 ? x_at(i) : 0; }},
    {2, "DropOutInverted", {kX}, {0.75}, [](int64_t i, N u) { return u < 0.75 ? x_at(i) / 0.75 : 0; }},
    {3, "Merge", {kX, kChances}, {0.25}, [](int64_t i, N u) { return u <= 0.25 ? chance_at(i) : x_at(i); }},
    {4, "LinspaceByStep", {}, {2, 99, 0.5}, [](int64_t i, N) { return 2 + N(i) / 2; }},
    {4, "LinspaceByEnds", {}, {2, -48, 0}, [](int64_t i, N) { return 2 - N(i) / 4; }, {8, 50}},
    {5,
     "Choice",
     {row({10, 20, 30, 40}), row({0.25, 0, 0.5, 0.125})},
     {},
     [](int64_t i, N) { return unit(i) <= 0.25 ? 10 : 30 + 10 * N(unit(i) > 0.75); }},
    {6, "Gaussian", {}, {1, 2}, [](int64_t i, N) { return 1 + 2 * normal(i); }, kNormal},
    {6, "GaussianOfMeans", {kX, kX}, {99, 2}, [](int64_t i, N) { return x_at(i) + 2 * normal(i); }, kNormal},
    {7, "Bernoulli", {}, {0.25}, [](int64_t, N u) { return u <= 0.25; }},
    {7, "BernoulliOfChances", {kChances}, {}, [](int64_t i, N u) { return u <= chance_at(i); }},
    {8, "Binomial", {}, {5, 0.25}, [](int64_t i, N) { return successes(i, [](int64_t) { return 0.25; }); }},
    {8, "BinomialPerTrial", {kX, kChances}, {5}, [](int64_t i, N) { return successes(i, chance_at); }},
    {9,
     "BinomialPerElement",
     {kX, kChances},
     {5},
     [](int64_t i, N) { return successes(i, [=](int64_t) { return chance_at(i); }); }},
    {10, "LogNormal", {}, {1, 0.5}, [](int64_t i, N) { return std::exp(1 + normal(i) / 2); }, kNormal},
    {11, "TruncatedNormal", {}, {1, -2}, [](int64_t i, N) { return 1 - 2 * truncated_normal(i); }, kNormal},
    {11,
     "TruncatedNormalOfMeans",
     {kX, kX},
     {99, 1},
     [](int64_t i, N) { return x_at(i) + truncated_normal(i); },
     kNormal},
    {12, "AlphaDropOut", {kX}, {0.5, 2, 1, -4}, [](int64_t i, N u) { return 2 * (u < 0.5 ? x_at(i) : -4) + 1; }},
    {13, "Exponential", {}, {2}, [](int64_t, N u) { return -std::log(u) / 2; }},
    {13, "ExponentialOfX", {kX}, {2}, [](int64_t i, N) { return std::max<N>(x_at(i), 0) / 2; }},
    {14, "InverseExponential", {}, {2}, [](int64_t, N u) { return -std::log1p(-u) / 2; }},
    {14, "InverseExponentialOfX", {kChances}, {2}, [](int64_t i, N) { return -std::log1p(-chance_at(i)) / 2; }},
    {15, "PoissonOfMean0", {kX}, {0}, [](int64_t, N) { return 0; }},
});

// Its relative spread is 2^-60.
const LegacyTable kGamma(ND4J_RANDOM, 16, "Gamma",
                         {{.name = "of_a_huge_shape_is_its_mean",
                           .arguments = {.floats = {0x1p120, 0x1p118}},
                           .expect = {filled({9}, 4)},
                           .dtypes = {DType::BFloat16, DType::Float32, DType::Float64}}});

Values draw(int op, const std::vector<NDArray>& inputs, const NDArray& z, const std::vector<double>& params) {
  run_legacy(ND4J_RANDOM, op, inputs, z, {.floats = {params.begin(), params.end()}}, seeded(kSeed).get());
  return read(z);
}

TEST(LegacyRandom, GivesTheValuesThatNd4jGives) {
  const NDArray z = zeros({4});
  const auto state = seeded(12345);
  run_legacy(ND4J_RANDOM, 0, {}, z, {.floats = {0, 1}}, state.get());
  EXPECT_TRUE(matches(z, row({0.67935026, 0.35508692, 0.84278929, 0.20031321}), {1}));
  EXPECT_EQ(getRandomGeneratorNodeState(state.get()), 0x4E25242A00672BF9);
  EXPECT_EQ(getRandomGeneratorRootState(state.get()), 12345);

  draw(6, {z, z}, z, {0, 1});
  EXPECT_TRUE(matches(z, row({0.48412, 0.44192, -0.73407, 1.36947}), {64, 1}));
}

TEST(LegacyRandom, CountsAlongMemoryOnlyIfTheOperandsLieAlike) {
  const Dims shape{3, 67};
  const auto along_columns = [](int64_t i) { return i % 67 * 3 + i / 67; };
  const auto kept = [](int64_t i) { return N(unit(i) < 0.5); };
  const NDArray by_columns = zeros(shape, DType::Float64, Order::F);
  const NDArray strided = make(filled(shape, 0), DType::Float64, Layout::Strided);

  draw(1, {ones(shape, DType::Float64, Order::F)}, by_columns, {0.5});
  EXPECT_TRUE(matches(by_columns, generated(shape, [&](int64_t i) { return kept(along_columns(i)); })));
  draw(1, {ones(shape, DType::Float64)}, by_columns, {0.5});
  EXPECT_TRUE(matches(by_columns, generated(shape, kept)));
  draw(0, {}, strided, {0, 1});
  EXPECT_TRUE(matches(strided, generated(shape, unit)));

  draw(6, {by_columns, by_columns}, by_columns, {0, 1});
  EXPECT_TRUE(matches(by_columns, generated(shape, [&](int64_t i) { return normal(along_columns(i)); }), kNormal));
  draw(6, {by_columns, make(generated(shape, x_at), DType::Float64)}, by_columns, {0, 1});
  EXPECT_TRUE(
      matches(by_columns, generated(shape, [&](int64_t i) { return x_at(i) + normal(along_columns(i)); }), kNormal));
  draw(6, {strided, strided}, strided, {0, 1});
  EXPECT_TRUE(matches(strided, generated(shape, normal), kNormal));
}

TEST(LegacyRandom, AnExponentialIsFiniteForADrawOf0) {
  // With this state, a ^ b is 0 at position 0.
  const std::shared_ptr<OpaqueRandomGenerator> state(createRandomGenerator(-1, -1447657), deleteRandomGenerator);
  ASSERT_EQ(getRandomGeneratorRelativeFloat(state.get(), 0), 0);
  const NDArray z = zeros({1});
  run_legacy(ND4J_RANDOM, 13, {}, z, {.floats = {1}}, state.get());
  EXPECT_TRUE(matches(z, row({126 * std::numbers::ln2_v<N>})));
}

// The share of the samples that are at most each limit must be within five standard errors of `cdf`.
void expect_distribution(int op, const std::vector<double>& params, const std::vector<N>& limits,
                         const std::function<N(N)>& cdf) {
  constexpr int64_t kCount = 100000;
  const std::vector<N> samples = draw(op, {}, zeros({kCount}, DType::Float64), params).elements;
  for (const N limit : limits) {
    const N share = N(std::ranges::count_if(samples, [=](N sample) { return sample <= limit; })) / kCount;
    const N wanted = cdf(limit);
    EXPECT_LE(std::abs(share - wanted), 5 * std::sqrt(wanted * (1 - wanted) / kCount))
        << "parameter " << params[0] << " at " << limit << ": " << share << " for " << wanted;
  }
}

N poisson_cdf(N mean, N limit) {
  N sum = 0;
  for (int k = 0; k <= limit; ++k) sum += std::exp(k * std::log(mean) - mean - std::lgamma(N(k + 1)));
  return sum;
}

TEST(LegacyRandom, PoissonFollowsItsDistribution) {
  for (const double mean : {0.5, 9.0, 10.0, 100.0, 5000.0}) {
    const N spread = std::sqrt(mean);
    expect_distribution(15, {mean}, {mean - 2 * spread, mean - spread, mean, mean + spread, mean + 3 * spread},
                        [=](N limit) { return poisson_cdf(mean, limit); });
  }
}

TEST(LegacyRandom, GammaFollowsItsDistribution) {
  const std::vector<N> limits{0.05, 0.25, 1, 2, 4};
  expect_distribution(16, {0.5, 2}, limits, [](N limit) { return std::erf(std::sqrt(2 * limit)); });
  for (const double shape : {1.0, 4.0}) {
    expect_distribution(16, {shape, 2}, limits, [=](N limit) { return 1 - poisson_cdf(2 * limit, shape - 1); });
  }
}

TEST(LegacyRandom, SamplersDoNotDependOnThreadsOrLayout) {
  for (const int op : {15, 16}) {
    const auto with = [&](int threads, Layout layout) {
      const WithThreads team(threads);
      return draw(op, {}, make(filled({5000}, 0), DType::Float32, layout), {20, 1}).elements;
    };
    EXPECT_EQ(with(1, Layout::C), with(3, Layout::Strided));
  }
}

TEST(LegacyRandom, ARefusedCallLeavesTheOutputAndTheState) {
  const auto refuses = [](int op, const std::vector<NDArray>& inputs, const OpArguments& arguments,
                          std::string_view error, DType dtype = DType::Float32) {
    const Guarded z({{3}}, dtype);
    const auto state = seeded(kSeed);
    EXPECT_TRUE(fails_with([&] { run_legacy(ND4J_RANDOM, op, inputs, z.array(), arguments, state.get()); }, error));
    EXPECT_TRUE(z.unchanged());
    EXPECT_EQ(getRandomGeneratorNodeState(state.get()), getRandomGeneratorNodeState(seeded(kSeed).get()));
  };
  refuses(0, {}, {}, "random op 0 (UniformDistribution): needs extraParams");
  refuses(0, {}, {.floats = {0, 1}}, "z int32 [3] needs a float dtype", DType::Int32);
  refuses(1, {}, {.floats = {0.5}}, "needs x");
  refuses(1, {ones({2})}, {.floats = {0.5}}, "needs as many elements as z");
  refuses(1, {ones({3}, DType::Float64)}, {.floats = {0.5}}, "needs the dtype of z");
  refuses(3, {ones({3})}, {.floats = {0.5}}, "needs y");
  refuses(5, {ones({4}), ones({2})}, {}, "a probability for each");
  refuses(8, {ones({3}), ones({3})}, {.floats = {4, 0}}, "needs a probability for each of 4 trials");
  refuses(9, {}, {.floats = {-1, 0.5}}, "trials, but got -1");
  refuses(15, {}, {.floats = {-1}}, "needs a finite mean of 0 or more");
  refuses(16, {}, {.floats = {1, 0}}, "needs a positive shape and rate");
}

}  // namespace
}  // namespace nd4j::test
