// Dropout whose mask depends on its seed argument alone, so that a gradient op finds the same one.

#include "core/dtypes.h"
#include "nd4j/elementwise.h"
#include "ops/argument_inputs.h"
#include "ops/gradients.h"
#include "ops/random/topic.h"

namespace nd4j::ops {
namespace {

constexpr int64_t kDropoutRoot = 3019;  // ND4J's.

double keep_probability(const OpContext& op) {
  const double keep = op.float_arg(0, "keepProbability");
  require(keep > 0 && keep <= 1, "keepProbability must be above 0 and at most 1, but is {}", keep);
  return keep;
}

// `kept` where the mask keeps an element, else 0. One draw serves all that the noise shape broadcasts it to.
Expr masked(const OpContext& op, size_t noise_input, const Expr& kept) {
  const NDArray& x = op.input(0);
  const Dims noise = op.has_input(noise_input) ? extents_input(op, noise_input, "noiseShape") : x.shape();
  require(broadcast_shapes(noise, x.shape()) == x.shape(), "noiseShape {} does not broadcast to x {}", noise,
          x.shape());
  const Random random(kDropoutRoot, op.int_arg(0, "seed"));
  const Expr draw = random.unit_at(positions(noise, DType::UInt32), compute_type(x.dtype()));
  return where(draw < keep_probability(op), kept, 0);
}

NDArray output_gradient(const OpContext& op) { return incoming_gradient(op.input(1), op.input(0).shape()); }

}  // namespace

void add_dropout(OpList& ops) {
  const Port noise{"noiseShape", kNumbers, Presence::Optional, true};
  const std::string arguments = "ints: seed; floats: keepProbability";
  ops.push_back({.name = "dropout",
                 .summary = "x / keepProbability with that probability, else 0. The seed alone decides which",
                 .arguments = arguments,
                 .inputs = {{"x", kFloats}, noise},
                 .outputs = {{"z", kFloats}},
                 .listing = {1, 1, true, 1, 1},
                 .expressions = [](const OpContext& op, Exprs& values) {
                   values.push_back(masked(op, 1, op.input(0) / keep_probability(op)));
                 }});
  ops.push_back({.name = "dropout_bp",
                 .summary = "Gradient of `dropout`",
                 .arguments = arguments,
                 .inputs = {{"x", kFloats}, {"dOut", kFloats}, noise},
                 .outputs = {{"dX", kFloats}},
                 .listing = {2, 1, false, 1, 1},
                 .expressions = [](const OpContext& op, Exprs& values) {
                   values.push_back(masked(op, 2, output_gradient(op) / keep_probability(op)));
                 }});
  ops.push_back({.name = "alpha_dropout_bp",
                 .summary = "Gradient of alpha * (x where `dropout` keeps it, else beta) + shift",
                 .arguments = arguments + ", alpha, shift, beta",
                 .inputs = {{"x", kFloats}, {"dOut", kFloats}, noise},
                 .outputs = {{"dX", kFloats}},
                 .listing = {2, 1, false, 4, 1},
                 .expressions = [](const OpContext& op, Exprs& values) {
                   values.push_back(masked(op, 2, output_gradient(op) * op.float_arg(1, "alpha")));
                 }});
}

}  // namespace nd4j::ops
