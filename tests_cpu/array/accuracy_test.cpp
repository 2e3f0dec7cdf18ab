// Vector maths against the C library in long double, and reductions and casts at their hard cases.

#include <bit>
#include <cmath>
#include <random>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

struct Function {
  const char* name;
  Expr (*ours)(const Operand&);
  Number (*exact)(Number);
  // The most steps from the correctly rounded result. For the functions that NumPy tabulates, these are its bounds.
  int float_ulps;
  int double_ulps;
};

const Function kFunctions[] = {
    {"acos", acos, acosl, 3, 1},    {"acosh", acosh, acoshl, 2, 1}, {"asin", asin, asinl, 4, 1},
    {"asinh", asinh, asinhl, 2, 1}, {"atan", atan, atanl, 3, 1},    {"atanh", atanh, atanhl, 2, 1},
    {"cbrt", cbrt, cbrtl, 2, 2},    {"cos", cos, cosl, 2, 1},       {"cosh", cosh, coshl, 3, 1},
    {"exp", exp, expl, 3, 1},       {"exp2", exp2, exp2l, 2, 1},    {"expm1", expm1, expm1l, 3, 1},
    {"log", log, logl, 4, 1},       {"log10", log10, log10l, 4, 1}, {"log1p", log1p, log1pl, 2, 1},
    {"log2", log2, log2l, 3, 1},    {"sin", sin, sinl, 2, 1},       {"sinh", sinh, sinhl, 2, 1},
    {"tan", tan, tanl, 4, 1},       {"tanh", tanh, tanhl, 2, 2},    {"erf", erf, erfl, 2, 2},
    {"erfc", erfc, erfcl, 4, 5},    {"sqrt", sqrt, sqrtl, 0, 1},    {"floor", floor, floorl, 0, 0},
    {"ceil", ceil, ceill, 0, 0},    {"trunc", trunc, truncl, 0, 0}, {"rint", rint, rintl, 0, 0},
};

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;

// Special values, the edges of overflow, everyday values, and any bit pattern at all.
template <class T>
std::vector<T> arguments() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{
      0, 0.5, 1, 2.5, Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  std::mt19937_64 engine(1);
  for (int i = 0; i < 1500; ++i) {
    const double unit = std::generate_canonical<double, 53>(engine);
    values.push_back(std::bit_cast<T>(static_cast<Bits<T>>(engine())));
    values.push_back(static_cast<T>(std::ldexp(unit, i % 10 - 2)));
    if (i < 200) values.push_back(static_cast<T>(std::log(Limits::max()) + (i < 100 ? 2 * unit - 1 : 40 * unit)));
  }
  for (size_t i = 0, count = values.size(); i < count; ++i) values.push_back(-values[i]);
  return values;
}

template <class T>
void check_ulps(const Function& function, int bound) {
  const std::vector<T> x = arguments<T>();
  for_each_simd_level([&] {
    const std::vector<T> results = function.ours(array(x)).eval().template to_vector<T>();
    for (size_t i = 0; i < x.size(); ++i) {
      const auto exact = static_cast<T>(function.exact(x[i]));
      const bool is_close =
          std::isnan(exact) || std::isnan(results[i])
              ? std::isnan(exact) && std::isnan(results[i])
              : std::signbit(exact) == std::signbit(results[i]) && std::isinf(exact) == std::isinf(results[i]) &&
                    std::abs(std::bit_cast<Bits<T>>(exact) - std::bit_cast<Bits<T>>(results[i])) <= bound;
      ASSERT_TRUE(is_close) << function.name << "(" << testing::PrintToString(x[i]) << ") is "
                            << testing::PrintToString(results[i]) << " in " << dtype_of<T> << ", but should be "
                            << testing::PrintToString(exact);
    }
  });
}

TEST(Accuracy, VectorMathsStaysWithinItsBounds) {
  for (const Function& function : kFunctions) {
    check_ulps<float>(function, function.float_ulps);
    check_ulps<double>(function, function.double_ulps);
  }
}

TEST(Accuracy, HalvesRoundOnceToNearestEven) {
  EXPECT_EQ(float16(1.0).bits, 0x3C00);
  EXPECT_EQ(float16(65519.9).bits, 0x7BFF);
  EXPECT_EQ(float16(65520.0).bits, 0x7C00);
  EXPECT_EQ(float16(-0x1p-24).bits, 0x8001);
  EXPECT_EQ(bfloat16(-2.0).bits, 0xC000);
  for_each_simd_level([] {
    const NDArray near_ties =
        array({1 + 0x1p-11, 1 + 0x1p-11 + 0x1p-40, 1 + 0x3p-11, 1 + 0x1p-8 + 0x1p-40, 1e300, 0x1p-25 + 0x1p-60});
    EXPECT_TRUE(
        matches(cast(near_ties, DType::Float16), row({1, 1 + 0x1p-10, 1 + 0x1p-9, 1 + 0x1p-8, kInf, 0x1p-24}), kExact));
    EXPECT_TRUE(matches(cast(near_ties, DType::BFloat16), row({1, 1, 1, 1 + 0x1p-7, kInf, 0x1p-25}), kExact));
    for (const DType half : {DType::Float16, DType::BFloat16}) {
      const NDArray every = arange(65536, DType::UInt16).reinterpreted(half);
      EXPECT_TRUE(matches(cast(every, DType::Float32), read(every).as(DType::Float32), kExact));
      EXPECT_TRUE(matches(cast(cast(every, DType::Float32).eval(), half), read(every), kExact));
    }
  });
}

TEST(Accuracy, CastsKeepEveryValueThatFits) {
  const std::vector<Number> edges{0,          1,         -1,        127,       -128,      255,
                                  32767,      -32768,    65535,     INT32_MAX, INT32_MIN, UINT32_MAX,
                                  0x1p53 + 1, INT64_MAX, INT64_MIN, UINT64_MAX};
  for_each_simd_level([&] {
    for (const DType from : kIntegerTypes) {
      const NDArray x = make(row(edges), from);
      for (const DType to : kFixedWidthDTypes)
        EXPECT_TRUE(matches(cast(x, to), read(x).as(to), kExact)) << "from " << from;
    }
    for (const DType from : kWideFloatTypes) {
      EXPECT_TRUE(matches(cast(make(row({-2.9, 2.9, kNaN, -0x1p40}), from), DType::Int64), row({-2, 2, 0, -0x1p40})));
      EXPECT_TRUE(matches(cast(make(row({0x1.8p31, 0.9}), from), DType::UInt32), row({0x1.8p31, 0})));
      EXPECT_TRUE(matches(cast(make(row({0x1.8p63}), from), DType::UInt64), row({0x1.8p63})));
      EXPECT_TRUE(matches(cast(make(row({1e-30, kNaN, -0.0}), from), DType::Bool), row({1, 1, 0})));
    }
  });
}

// Just under a multiple of y, the quotient rounds up to a whole number.
TEST(Accuracy, RemaindersAreExact) {
  const Values y = generated({4000}, [](int64_t i) { return static_cast<float>(std::sin(i + 1) * 7); });
  const Values x = generated({4000}, [&](int64_t i) {
    const auto multiple = static_cast<float>(std::abs(y.elements[i]) * std::floor(std::exp2(Number(i) / 150)));
    return std::copysign(i % 2 == 0 ? multiple : std::nextafter(multiple, 0.0F), y.elements[i]);
  });
  const Values expected = generated({4000}, [&](int64_t i) { return std::fmod(x.elements[i], y.elements[i]); });
  for_each_simd_level([&] { EXPECT_TRUE(matches(make(x) % make(y), expected, kExact)); });
}

TEST(Accuracy, LongSumsDoNotStall) {
  const NDArray x = ones({20'000'000});
  EXPECT_EQ(sum(x).item<double>(), 20'000'000);
  EXPECT_EQ(sum(x.broadcast_to({2, 20'000'000}).T(), 0)[1].item<double>(), 20'000'000);
  EXPECT_TRUE(matches(mean(full({100'000, 9}, 0.1), 0), filled({9}, 0.1), {.ulps = 16}));
  EXPECT_EQ(sum(ones({60'000}, DType::Float16)).item<double>(), 60'000);
}

TEST(Accuracy, SquaresSurviveAnyMagnitude) {
  for_each_simd_level([] {
    for (const int64_t axis : {0, 1}) {
      const auto spread = [&](double first, double second, DType dtype) {
        const NDArray x = make(generated({40, 40}, [&](int64_t i) { return i / 40 % 2 == 0 ? first : second; }), dtype);
        return axis == 0 ? x : x.T().copy();
      };
      const Number root = std::sqrt(Number(20));
      EXPECT_TRUE(matches(norm(spread(3e30, 4e30, DType::Float32), axis), filled({40}, 5e30 * root)));
      EXPECT_TRUE(matches(norm(spread(3e-200, 4e-200, DType::Float64), axis), filled({40}, 5e-200 * root)));
      EXPECT_TRUE(matches(norm(spread(3e200, 4e200, DType::Float64), axis), filled({40}, 5e200 * root)));
      EXPECT_TRUE(matches(norm(spread(1, NAN, DType::Float64), axis), filled({40}, kNaN)));
      EXPECT_TRUE(matches(var(spread(1e7, 1e7 + 2, DType::Float32), axis), filled({40}, 1)));
      EXPECT_TRUE(matches(var(spread(1e15, 1e15 + 2, DType::Float64), axis), filled({40}, 1)));
      EXPECT_TRUE(matches(stddev(spread(-3e38, 3e38, DType::Float32), axis), filled({40}, 3e38)));
    }
  });
}

TEST(Accuracy, NanWinsWhereverItIs) {
  for_each_simd_level([] {
    for (const int64_t at : {0, 1, 37, 4999}) {
      for (const Order order : {Order::C, Order::F}) {
        const NDArray x = ones({9, 5000}, DType::Float32, order);
        x(ellipsis, Slice{at, {}, 50}) = NAN;
        EXPECT_TRUE(matches(max(x, 1), filled({9}, kNaN)));
        EXPECT_TRUE(matches(min(x), single(kNaN)));
        EXPECT_TRUE(matches(argmin(x, 1), filled({9}, at)));
        EXPECT_TRUE(matches(argmax(x), single(at)));
      }
    }
  });
}

TEST(Accuracy, ResultsDoNotDependOnThreads) {
  const NDArray x = Random(7).normal({1500, 700});
  const auto results = [&](int threads) {
    const WithThreads scope(threads);
    return concatenate(
        {sum(x).flatten(), sum(x, 0), var(x, 0), mean(tanh(x), 1), softmax(x)[1499], Random(3).normal({99999})});
  };
  const NDArray serial = results(1);
  EXPECT_TRUE(array_equal(results(2), serial));
  EXPECT_TRUE(array_equal(results(7), serial));
}

}  // namespace
}  // namespace nd4j::test
