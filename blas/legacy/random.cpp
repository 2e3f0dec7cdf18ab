// The random ops, which keep ND4J's seeded streams.

#include "array/random_stream.h"
#include "legacy/samplers.h"
#include "legacy/tables.h"
#include "nd4j/factories.h"

namespace nd4j::legacy {
namespace {

using In = const RandomOperands&;

// Each element's draw from [0, 1), which a half dtype may round up to 1.
Expr unit(In in) { return in.random.unit_at(positions(in.z.shape(), DType::UInt32), in.z.dtype()); }

void uniform(In in) { in.z.assign(unit(in) * (in.params.real(1) - in.params.real(0)) + in.params[0]); }

void alpha_dropout(In in) {
  in.z.assign(in.params[1] * where(unit(in) < in.params[0], *in.x, in.params[3]) + in.params[2]);
}

// In float64, which holds positions past 2^24.
void linspace(In in) {
  const Expr position = positions(in.z.shape(), DType::Float64);
  if (in.params.real(2) != 0) return in.z.assign(in.params[0] + position * in.params[2]);
  const Expr weight = position / std::max<int64_t>(in.z.size() - 1, 1);
  in.z.assign(in.params[0] * (1 - weight) + weight * in.params[1]);
}

// The first half of the elements take the cosine of a pair of draws, and the second half the sine of the same pairs.
int64_t half_size(In in) { return (in.z.size() + 1) / 2; }

Expr standard_normal(In in) {
  const Expr position = positions(in.z.shape(), in.z.size() <= UINT32_MAX ? DType::UInt32 : DType::Int64);
  const Expr takes_sine = position >= half_size(in);
  const Expr pair = cast(where(takes_sine, position - half_size(in), position), DType::UInt32);
  const auto [radius, angle] = polar_at(in.random, pair, half_size(in), compute_type(in.z.dtype()));
  return radius * where(takes_sine, sin(angle), cos(angle));
}

Expr scaled_and_shifted(In in, const Expr& standard) {
  return standard * in.params[1] + (in.y != nullptr ? Operand(*in.y) : in.params[0]);
}

void gaussian(In in) {
  // A vector can take both values of a pair in one pass.
  const std::optional<View> vector = in.y == nullptr ? in.z.reshaped({in.z.size()}) : std::nullopt;
  if (vector) return in.random.fill_normal(*vector, in.params.real(0), in.params.real(1));
  in.z.assign(scaled_and_shifted(in, standard_normal(in)));
}

// One redraw, and then the mean. In the first half the redraw repeats the draw, and seeded models depend on that.
void truncated_normal(In in) {
  const Expr first = standard_normal(in);
  const auto [radius, angle] =
      polar_at(in.random, positions(in.z.shape(), DType::UInt32), half_size(in), compute_type(in.z.dtype()));
  const Expr second = radius * cos(angle);
  // Scaling each arm keeps every operand short enough to fuse.
  const Expr fallback = scaled_and_shifted(in, where(abs(second) > 2, 0, second));
  in.z.assign(where(abs(first) > 2, fallback, scaled_and_shifted(in, first)));
}

template <Chances kChances>
void binomial(In in) {
  const double trials = in.params.real(0);
  require(trials >= 0 && trials <= INT32_MAX, "needs from 0 to {} trials, but got {}", INT32_MAX, trials);
  sample_binomial(in.random, static_cast<int64_t>(trials),
                  in.y != nullptr ? *in.y : full({}, in.params[1], in.z.dtype()), kChances, in.z);
}

// A draw of 0 is raised to the least normal number, which has a finite logarithm.
Expr positive_unit(In in) {
  const DType dtype = in.z.dtype();
  return maximum(unit(in), dtype == DType::Float64 ? 0x1p-1022 : dtype == DType::Float16 ? 0x1p-14 : 0x1p-126);
}

void exponential(In in) { in.z.assign((in.x != nullptr ? relu(*in.x) : -log(positive_unit(in))) / in.params[0]); }

void inverse_exponential(In in) {
  in.z.assign(-log1p(-(in.x != nullptr ? Expr(*in.x) : positive_unit(in))) / in.params[0]);
}

void poisson(In in) {
  const double mean = in.params.real(0);
  require(mean >= 0 && std::isfinite(mean), "needs a finite mean of 0 or more, but got {}", mean);
  sample_poisson(in.random, mean, in.z);
}

void gamma(In in) {
  const double shape = in.params.real(0);
  const double rate = in.params.real(1);
  require(shape > 0 && std::isfinite(shape) && rate > 0, "needs a positive shape and rate, but got {} and {}", shape,
          rate);
  sample_gamma(in.random, shape, rate, in.z);
}

using enum RandomInputs;

}  // namespace

constinit const Table<RandomOp> kRandom{
    {0, "UniformDistribution", None, uniform},
    {1, "DropOut", X, [](In in) { in.z.assign(where(unit(in) < in.params[0], *in.x, 0)); }},
    {2, "DropOutInverted", X, [](In in) { in.z.assign(where(unit(in) < in.params[0], *in.x / in.params[0], 0)); }},
    {3, "ProbablisticMerge", XAndY, [](In in) { in.z.assign(where(unit(in) <= in.params[0], *in.y, *in.x)); }},
    {4, "Linspace", None, linspace},
    {5, "Choice", Lists, [](In in) { sample_choice(in.random, *in.x, *in.y, in.z); }},
    {6, "GaussianDistribution", OptionalY, gaussian},
    {7, "BernoulliDistribution", OptionalX,
     [](In in) { in.z.assign(unit(in) <= (in.x != nullptr ? Operand(*in.x) : in.params[0])); }},
    {8, "BinomialDistribution", OptionalList, binomial<Chances::PerTrial>},
    {9, "BinomialDistributionEx", OptionalY, binomial<Chances::PerElement>},
    {10, "LogNormalDistribution", OptionalY,
     [](In in) { in.z.assign(exp(scaled_and_shifted(in, standard_normal(in)))); }},
    {11, "TruncatedNormalDistribution", OptionalY, truncated_normal},
    {12, "AlphaDropOut", X, alpha_dropout},
    {13, "ExponentialDistribution", OptionalX, exponential},
    {14, "ExponentialDistributionInv", OptionalX, inverse_exponential},
    {15, "PoissonDistribution", None, poisson},
    {16, "GammaDistribution", None, gamma},
};

}  // namespace nd4j::legacy
