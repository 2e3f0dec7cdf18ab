// Random expressions, fused and step by step. Other tests hold each single step against its oracle.

#include "harness/generator.h"

namespace nd4j::test {
namespace {

// Halves are left out: fused, they round only once.
const DTypes kExactTypes = kWideFloatTypes + kIntegerTypes + DTypes{DType::Bool};

using Step = Expr (*)(const Operand& a, const Operand& b, const Operand& c);
#define STEP(expression) \
  [](const Operand& a, [[maybe_unused]] const Operand& b, [[maybe_unused]] const Operand& c) { return expression; }
constexpr Step kSteps[] = {
    STEP(a + b),
    STEP(a - b),
    STEP(a* b),
    STEP(a / b),
    STEP(maximum(a, b)),
    STEP(where(a < b, b, c)),
    STEP(clip(a, b, c)),
    STEP(abs(a)),
    STEP(sqrt(a)),
    STEP(floor(a)),
    STEP(a * 3),
    STEP(300 - a),
    STEP(a + 0.5),
    STEP(b* c - a),
    STEP(a % b),
    STEP(floor_divide(a, b)),
    STEP(a < b),
    STEP(a == b),
    STEP(logical_and(a, b)),
    STEP(logical_or(a, b)),
    STEP(logical_xor(a, b)),
    STEP(!a),
    STEP(where(a, b, c)),
    STEP(isnan(a)),
    STEP(a > 2),
    STEP(cast(a, DType::Bool)),
    STEP(cast(a, DType::Float32)),
    STEP(cast(minimum(abs(a), 100), DType::Int8)),
};
#undef STEP
constexpr size_t kFloatSteps = 14;

// Each value, as an expression over the first three and as the array that single steps give.
struct Chain {
  std::vector<Expr> fused;
  std::vector<NDArray> stepwise;
  std::string text;

  // With `in_one_type`, the steps are those that keep a float's dtype, which the CPU chains in registers.
  Chain(Generator& random, const Dims& shape, bool in_one_type = false) {
    const DTypes types = in_one_type ? DTypes{random.pick(kWideFloatTypes)} : kExactTypes;
    for (int i = 0; i < 3; ++i) {
      const NDArray x = random.array(i == 0 ? shape : random.broadcastable(shape), random.pick(types), 5);
      fused.emplace_back(x);
      stepwise.push_back(x);
      text += describe(x);
    }
    for (int64_t steps = random.below(random.below(8) == 0 ? 150 : 8) + 1; steps > 0; --steps) {
      const int64_t step = random.below(in_one_type ? kFloatSteps : std::size(kSteps));
      const size_t a = fused.size() - 1;
      const size_t b = random.below(fused.size());
      const size_t c = random.below(fused.size());
      fused.push_back(kSteps[step](fused[a], fused[b], fused[c]));
      stepwise.emplace_back(kSteps[step](stepwise[a], stepwise[b], stepwise[c]));
      text += " step " + std::to_string(step);
    }
  }
};

TEST(Fusion, ChangesNoElement) {
  repeat(800, [](Generator& random) {
    const Chain chain(random, random.shape(3000), random.below(2) == 0);
    EXPECT_TRUE(matches(chain.fused.back(), read(chain.stepwise.back()), kExact)) << chain.text;
  });
}

// The value that is one number for each row has its register taken by a later step.
TEST(Fusion, KeepsWhatIsUniformAlongARow) {
  const NDArray x = make(generated({3, 1000}, [](int64_t i) { return i; }));
  const NDArray column = make(matrix({{1}, {2}, {3}}));
  const Expr shifted = (x + (column + 1)) * 2;
  EXPECT_TRUE(matches((shifted + 1) * 0.5 - shifted,
                      generated({3, 1000},
                                [](int64_t i) {
                                  const int64_t line = i / 1000;
                                  return 0.5L - Number(i + line + 2);
                                }),
                      kExact));
}

TEST(Fusion, ChangesNoReduction) {
  repeat(400, [](Generator& random) {
    const Chain chain(random, random.shape(3000));
    const NDArray& whole = chain.stepwise.back();
    const Axes axes = whole.rank() == 0 || random.below(3) == 0 ? Axes() : Axes(random.below(whole.rank()));
    std::vector reducers{&Reduction::max, &Reduction::argmin, &Reduction::any, &Reduction::all};
    // Float sums depend on the order, which depends on the layout.
    if (!is_float(whole.dtype())) reducers.insert(reducers.end(), {&Reduction::sum, &Reduction::prod});
    for (const auto reduce : reducers) {
      EXPECT_TRUE(
          matches(reduce(chain.fused.back(), axes, false).eval(), read(reduce(whole, axes, false).eval()), kExact))
          << chain.text;
    }
  });
}

TEST(Fusion, ReadsEverythingBeforeWritingSeveralOutputs) {
  repeat(800, [](Generator& random) {
    const Dims shape = random.shape(3000);
    const Chain chain(random, shape, random.below(2) == 0);
    std::vector<NDArray> targets;
    std::vector<Expr> values;
    std::vector<Values> expected;
    for (int i = 0; i < 3; ++i) {
      const int64_t chosen = random.below(chain.fused.size());
      targets.push_back(i == 0 ? chain.stepwise[0] : random.array(shape, random.pick(kWideFloatTypes), 1));
      values.push_back(chain.fused[chosen]);
      expected.push_back(read(chain.stepwise[chosen].broadcast_to(shape).astype(targets[i].dtype())));
    }
    assign_all(targets, values);
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(matches(targets[i], expected[i], kExact)) << i << ": " << chain.text;
  });
}

}  // namespace
}  // namespace nd4j::test
