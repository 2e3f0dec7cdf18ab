// Seeded random shapes, layouts and dtypes, held against plain loops.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/generator.h"

namespace nd4j::test {
namespace {

TEST(Planner, CopiesAndCastsLikeAPlainLoop) {
  repeat(300, [](Generator& random) {
    const Dims shape = random.shape(20000);
    const NDArray x = random.array(random.broadcastable(shape), random.pick(kAllTypes), 100);
    NDArray z;
    const Guarded guarded = random.place(shape, random.below(2) == 0 ? x.dtype() : random.pick(kAllTypes), 1, z);
    z.assign(x);
    EXPECT_TRUE(matches(z, read(x.broadcast_to(shape)).as(z.dtype()), kExact)) << describe(x) << describe(z);
    EXPECT_TRUE(guarded.guards_intact());
  });
}

TEST(Planner, MapsLikeAPlainLoop) {
  repeat(200, [](Generator& random) {
    const Dims shape = random.shape(20000);
    const NDArray a = random.array(random.broadcastable(shape), random.pick(kNumberTypes), 8);
    const NDArray b = random.array(random.broadcastable(shape), random.pick(kNumberTypes), 8);
    NDArray z;
    const Guarded guarded = random.place(shape, random.pick(kNumberTypes), 8, z);
    const auto [x, y, old] =
        std::tuple(read(a.broadcast_to(shape)).elements, read(b.broadcast_to(shape)).elements, read(z).elements);
    const bool is_chain = random.below(2) == 0;
    z.assign(is_chain ? where(a < b, a * b + z, a + 3) : a + b);
    const Values expected = generated(shape, [&](int64_t i) {
      return !is_chain ? x[i] + y[i] : x[i] < y[i] ? x[i] * y[i] + old[i] : x[i] + 3;
    });
    EXPECT_TRUE(matches(z, expected, kExact)) << describe(a) << describe(b) << describe(z);
    EXPECT_TRUE(guarded.guards_intact());
  });
}

TEST(Planner, OverlappingViewsActAsIfCopiedFirst) {
  repeat(200, [](Generator& random) {
    const NDArray base = random.array({24, 24}, DType::Int32, 1000);
    const int64_t rows = random.below(8) + 1;
    const int64_t columns = random.below(8) + 1;
    const auto window = [&] {
      const NDArray turned = random.below(3) == 0 ? base.T() : base;
      const int64_t step = random.below(2) + 1;
      const NDArray part =
          turned(Slice{random.below(8)}, Slice{random.below(8), {}, step})(Slice{0, rows}, Slice{0, columns});
      return random.below(4) == 0 ? part(Slice{{}, {}, -1}) : part;
    };
    const NDArray from = window();
    const NDArray to = window();
    const auto [x, y] = std::pair(read(from).elements, read(to).elements);
    to += from;
    EXPECT_TRUE(matches(to, generated(to.shape(), [&](int64_t i) { return x[i] + y[i]; })));
  });
}

struct Oracle {
  const char* name;
  Reduction (*reduce)(const Operand&, const Axes&, bool);
  Number (*plain)(const std::vector<Number>&);
};

Number total(const std::vector<Number>& x) { return std::accumulate(x.begin(), x.end(), Number(0)); }
Number squares_about(const std::vector<Number>& x, Number centre) {
  return std::accumulate(x.begin(), x.end(), Number(0),
                         [&](Number sum, Number v) { return sum + (v - centre) * (v - centre); });
}

using List = const std::vector<Number>&;
const Oracle kOracles[] = {
    {"sum", Reduction::sum, total},
    {"mean", Reduction::mean, [](List x) { return total(x) / x.size(); }},
    {"max", Reduction::max, [](List x) { return std::ranges::max(x); }},
    {"min", Reduction::min, [](List x) { return std::ranges::min(x); }},
    {"argmax", Reduction::argmax, [](List x) { return Number(std::ranges::max_element(x) - x.begin()); }},
    {"argmin", Reduction::argmin, [](List x) { return Number(std::ranges::min_element(x) - x.begin()); }},
    {"all", Reduction::all, [](List x) { return Number(std::ranges::count(x, 0) == 0); }},
    {"norm", Reduction::norm, [](List x) { return std::sqrt(squares_about(x, 0)); }},
    {"var", [](const Operand& x, const Axes& axes, bool keep) { return Reduction::var(x, axes, keep); },
     [](List x) { return squares_about(x, total(x) / x.size()) / x.size(); }},
};

TEST(Planner, ReducesLikeAPlainLoop) {
  repeat(400, [](Generator& random) {
    const Dims shape = random.shape(random.below(8) == 0 ? 200000 : 10000);
    const NDArray x = random.array(shape, random.pick(random.below(2) == 0 ? kWideFloatTypes : kAllTypes), 100);
    const NDArray y = random.array(random.broadcastable(shape), x.dtype(), 100);
    const bool is_fused = random.below(3) == 0;
    Dims axes;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (random.below(2) == 0) axes.push_back(static_cast<int64_t>(axis));
    }
    const AxisSet set = resolve_axes(axes, shape.size());
    const Dims kept = reduced_shape(shape, set, true);

    std::vector<std::vector<Number>> groups(element_count(kept));
    const std::vector<int64_t> group_of =
        offsets_of(shape, View(nullptr, x.dtype(), kept, dense_strides(kept)).broadcast(shape).strides());
    const auto [a, b] = std::pair(read(x).elements, read(y.broadcast_to(shape)).elements);
    for (size_t i = 0; i < a.size(); ++i) groups[group_of[i]].push_back(is_fused ? std::min(a[i], b[i]) : a[i]);

    const Oracle& oracle = kOracles[random.below(std::size(kOracles))];
    const Reduction reduction = oracle.reduce(is_fused ? minimum(x, y) : Expr(x), axes, random.below(2) == 0);
    NDArray z;
    const Guarded guarded = random.place(reduction.shape(), reduction.dtype(), 1, z);
    z.assign(reduction);
    EXPECT_TRUE(matches(z, generated(z.shape(), [&](int64_t i) { return oracle.plain(groups[i]); }), {.ulps = 64}))
        << oracle.name << " over " << axes << " of " << describe(x) << (is_fused ? describe(y) : "");
    EXPECT_TRUE(guarded.guards_intact());
  });
}

TEST(Planner, NormalizesRowsLikeAPlainLoop) {
  repeat(80, [](Generator& random) {
    Dims shape = random.shape(10000);
    if (shape.empty()) shape = {70000};
    const int64_t axis = random.below(shape.size());
    const NDArray x = random.array(shape, random.pick(kFloatTypes), 8);
    NDArray z;
    const Guarded guarded = random.place(shape, x.dtype(), 1, z);
    const bool is_log = random.below(2) == 0;
    is_log ? log_softmax(x, axis, z) : softmax(x, axis, z);

    const std::vector<Number> values = read(x.swapaxes(axis, -1)).elements;
    std::vector<Number> totals(values.size() / shape[axis]);
    for (size_t i = 0; i < values.size(); ++i) totals[i / shape[axis]] += std::exp(values[i]);
    const Values expected = generated(z.swapaxes(axis, -1).shape(), [&](int64_t i) {
      const Number share = std::exp(values[i]) / totals[i / shape[axis]];
      return is_log ? std::log(share) : share;
    });
    EXPECT_TRUE(
        matches(z.swapaxes(axis, -1), expected, {.ulps = is_half(x.dtype()) ? 1.0 : 32.0, .scale = is_log ? 1.0 : 0.0}))
        << describe(x) << describe(z);
    EXPECT_TRUE(guarded.guards_intact());
  });
}

TEST(Planner, MultipliesMatricesLikeAPlainLoop) {
  repeat(150, [](Generator& random) {
    constexpr int64_t kSides[] = {1, 1, 2, 3, 7, 8, 13, 16, 33, 70, 270};
    const auto side = [&] { return kSides[random.below(std::size(kSides))]; };
    const int64_t m = side();
    const int64_t k = side();
    const int64_t n = m * k > 20000 ? 35 : side();
    const int64_t batches = m * n * k < 100000 ? random.below(3) + 1 : 1;
    const DType dtype = random.pick(random.below(3) != 0 ? kWideFloatTypes : kNumberTypes);
    const NDArray a = random.array({batches, m, k}, dtype, 4);
    const NDArray b = random.array(random.below(2) == 0 ? Dims{k, n} : Dims{batches, k, n}, dtype, 4);
    NDArray c;
    const Guarded guarded = random.place({batches, m, n}, dtype, 4, c);
    const auto [x, y, old] =
        std::tuple(read(a).elements, read(b.broadcast_to({batches, k, n})).elements, read(c).elements);
    const auto alpha = static_cast<double>(random.below(2) + 1);
    const auto beta = static_cast<double>(random.below(3));
    matmul(a, b, c, alpha, beta);

    const Values expected = generated(c.shape(), [&](int64_t i) {
      const Number* left = &x[i / n * k];
      const Number* right = &y[i / (m * n) * k * n + i % n];
      Number sum = 0;
      for (int64_t j = 0; j < k; ++j) sum += left[j] * right[j * n];
      return alpha * sum + beta * old[i];
    });
    EXPECT_TRUE(matches(c, expected, kExact)) << describe(a) << describe(b) << describe(c);
    EXPECT_TRUE(guarded.guards_intact());
  });
}

TEST(Planner, MultipliesAcrossBlocksAndSlices) {
  // With a[i, j] = i + j and b[j, l] = l - j, the product is a polynomial in i and l.
  for (const auto [m, k, n] : {std::array<int64_t, 3>{2400, 70, 50}, {300, 530, 60}, {20, 300, 512}, {64, 400, 330}}) {
    for (const int orders : {0, 1, 2, 3, 4, 5, 6, 7}) {
      const auto order = [&](int bit) { return (orders & bit) != 0 ? Order::F : Order::C; };
      const NDArray i = arange(m).expand_dims(1);
      const NDArray l = arange(n);
      const NDArray c = empty({m, n}, DType::Int64, order(4));
      matmul(NDArray(i + arange(k)).copy(order(1)), NDArray(l - arange(k).expand_dims(1)).copy(order(2)), c);
      EXPECT_TRUE(array_equal(c, i * l * k + (l - i) * (k * (k - 1) / 2) - (k - 1) * k * (2 * k - 1) / 6)) << m;
    }
  }
}

TEST(Planner, ReshapesWithoutACopyExactlyWhenStridesAllow) {
  repeat(200, [](Generator& random) {
    const NDArray x = random.array(random.shape(2000), DType::Int32, 1000);
    Dims shape;
    for (int64_t rest = x.size(); rest > 1 && shape.size() < 8; rest /= shape.back()) {
      shape.push_back(std::gcd(rest, random.below(2) == 0 ? random.below(40) + 1 : x.shape(random.below(x.rank()))));
    }
    shape.push_back(-1);
    const NDArray y = x.reshape(shape);
    EXPECT_EQ(read(y).elements, read(x).elements);

    // If any strides do, those of the first step along each axis do.
    const std::vector<int64_t> offsets = offsets_of(x.shape(), x.strides());
    Dims strides = dense_strides(y.shape());
    for (int64_t& stride : strides) stride = stride < x.size() ? offsets[stride] : 0;
    EXPECT_EQ(y.data() == x.data(), offsets_of(y.shape(), strides) == offsets) << describe(x) << y.shape();
  });
}

}  // namespace
}  // namespace nd4j::test
