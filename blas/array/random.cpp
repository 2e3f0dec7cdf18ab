#include "nd4j/random.h"

#include <bit>
#include <chrono>
#include <numbers>

#include "array/expr_builder.h"
#include "array/random_stream.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"

namespace nd4j {
namespace {

constexpr uint64_t kDefaultNode = 1298567341;
// Box-Muller draws from [kLeastDraw, 1), which keeps the logarithm finite.
constexpr double kLeastDraw = 1e-5;

uint64_t milliseconds_now() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

}  // namespace

Polar polar_at(const Random& random, const Expr& position, int64_t gap, DType type) {
  const auto draw = [&](const Expr& at) { return random.unit_at(at, type) * (1 - kLeastDraw) + kLeastDraw; };
  return {sqrt(-2 * log(draw(position))), 2 * std::numbers::pi * draw(position + static_cast<uint32_t>(gap))};
}

Random::Random(int64_t root, int64_t node)
    : root_(root == 0 ? milliseconds_now() : root), node_(node == 0 ? kDefaultNode : node) {}

Random::Random(int64_t seed) : Random(seed, seed ^ static_cast<int32_t>(0xDEADBEEF)) {}

uint32_t Random::bits_at(uint64_t position) const { return RandomStream(*this).bits_at(position); }

Expr Random::unit_at(const Operand& position, DType dtype) const {
  require(is_float(dtype), "needs a float dtype, but got {}", dtype);
  const Expr bits = apply_as<formulas::RandomBits>(DType::UInt32, position, root_, node_);
  return cast(cast(cast(right_shift(bits, 9), DType::Int32), compute_type(dtype)) * 0x1p-23, dtype);
}

void Random::fill_normal(const NDArray& vector, double mean, double stddev) const {
  require(vector.rank() == 1 && is_float(vector.dtype()), "needs a float vector, but got {}", vector);
  const DType type = compute_type(vector.dtype());
  const int64_t half = (vector.size() + 1) / 2;
  // Element `first + i` takes the cosine of draw i's angle, and the element half a vector on takes the sine.
  const auto fill = [&](int64_t first, int64_t count, size_t halves) {
    const auto [radius, angle] =
        polar_at(*this, positions({count}, DType::UInt32) + static_cast<uint32_t>(first), half, type);
    const NDArray targets[] = {vector.slice(0, first, first + count),
                               vector.slice(0, first + half, first + half + count)};
    const Expr values[] = {radius * cos(angle) * stddev + mean, radius * sin(angle) * stddev + mean};
    assign_all({targets, halves}, {values, halves});
  };
  fill(0, vector.size() / 2, 2);
  if (vector.size() % 2 != 0) fill(half - 1, 1, 1);
}

void Random::advance(uint64_t steps) {
  const auto low = static_cast<uint32_t>(node_);
  const uint32_t mixed = static_cast<uint32_t>(node_ >> 32) ^ low;
  node_ = (uint64_t{std::rotl(mixed, 13)} << 32 | (std::rotl(low, 26) ^ mixed ^ (mixed << 9))) ^ steps ^ 0xDEADBEEF;
}

NDArray Random::uniform(const Dims& shape, double low, double high, DType dtype) {
  require(is_float(dtype), "uniform: needs a float dtype, but got {}", dtype);
  NDArray result = cast(unit_at(positions(shape, DType::UInt32), compute_type(dtype)) * (high - low) + low, dtype);
  advance(result.size());
  return result;
}

NDArray Random::normal(const Dims& shape, double mean, double stddev, DType dtype) {
  NDArray result = empty(shape, dtype);
  named("normal", [&] { fill_normal(result.flatten(), mean, stddev); });
  advance(result.size());
  return result;
}

NDArray Random::bernoulli(const Dims& shape, double probability, DType dtype) {
  NDArray result = cast(unit_at(positions(shape, DType::UInt32), DType::Float32) <= probability, dtype);
  advance(result.size());
  return result;
}

}  // namespace nd4j
