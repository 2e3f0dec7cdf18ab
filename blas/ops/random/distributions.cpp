// Arrays of samples, and the generator's seed.

#include <cmath>

#include "core/dtypes.h"
#include "legacy/legacy.h"
#include "legacy/samplers.h"
#include "nd4j/elementwise.h"
#include "ops/argument_inputs.h"
#include "ops/random/generator.h"
#include "ops/random/topic.h"
#include "ops/scalar_output.h"

namespace nd4j::ops {
namespace {

// The legacy ops whose streams the named ones share.
enum class Stream : uint8_t { Uniform = 0, Gaussian = 6, Bernoulli = 7, Exponential = 13 };

void fill_from(Stream stream, Random random, std::initializer_list<double> parameters, const NDArray& z) {
  if (z.size() == 0) return;
  legacy::execute({.family = ND4J_RANDOM,
                   .op = static_cast<int>(stream),
                   .z = &z,
                   .double_params = {parameters.begin(), parameters.size()},
                   .random = &random});
}

// Java often chooses the dtype by passing an output.
DType float_dtype(const OpContext& op, DType fallback = DType::Float32) {
  if (!op.outputs.empty() && is_float(op.outputs[0].dtype())) return op.outputs[0].dtype();
  const DType dtype = op.dtype_arg_or(0, fallback);
  return is_integer(dtype) ? dtype : real_type(dtype);
}

Shapes samples_shape(const OpContext& op) {
  const DType dtype = float_dtype(op);
  require(is_float(dtype), "the dtype must be a float, but is {}", dtype);
  return {{extents_input(op, 0, "shape"), dtype}};
}

DType uniform_dtype(const OpContext& op) {
  // The ONNX importer sends the code 0.
  if (op.int_arg_or(0, 0) != 0) return dtype_from_code(op.ints[0]);
  return op.outputs.empty() ? op.dtype_arg_or(0, DType::Float32) : op.outputs[0].dtype();
}

Scalar bound(const OpContext& op, size_t i, Scalar fallback) {
  if (op.has_input(i + 1)) return single_number(op, i + 1, i == 0 ? "min" : "max");
  return i < op.floats.size() ? op.floats[i] : fallback;
}

// An 80-bit or wider long double holds every 64-bit integer.
long double exact_value(Scalar x) {
  if (x.dtype() == DType::Float64) return x.as<double>();
  if (x.dtype() == DType::UInt64) return static_cast<long double>(x.as<uint64_t>());
  return static_cast<long double>(x.as<int64_t>());
}

void uniform_integers(const OpContext& op, const Random& random, const NDArray& z) {
  const long double highest = exact_value(highest_value(z.dtype()));
  const long double low = std::trunc(exact_value(bound(op, 0, 0)));
  const long double high = std::trunc(exact_value(bound(op, 1, highest_value(z.dtype()))));
  require(low < high && low >= exact_value(lowest_value(z.dtype())) && high <= highest + 1,
          "needs min below max, within the range of {}, but got {} and {}", z.dtype(), static_cast<double>(low),
          static_cast<double>(high));
  const uint64_t start = low < 0 ? static_cast<uint64_t>(static_cast<int64_t>(low)) : static_cast<uint64_t>(low);
  const auto span = static_cast<uint64_t>(std::min<long double>(high - low, UINT64_MAX));
  // ND4J's stream scales a 23-bit draw, which is even only over a short span.
  if (span > 1 << 16) return legacy::sample_integers(random, start, span, z);
  const Expr unit = random.unit_at(positions(z.shape(), DType::UInt32), DType::Float64);
  z.assign(cast(unit * span, DType::Int64) + static_cast<int64_t>(start));
}

void uniform(const OpContext& op) {
  const Random random = generator_for(op, op.int_arg_or(1, 0));
  const NDArray& z = op.output(0);
  if (z.size() == 0) return;
  if (is_integer(z.dtype())) return uniform_integers(op, random, z);
  fill_from(Stream::Uniform, random, {bound(op, 0, 0).as<double>(), bound(op, 1, 1).as<double>()}, z);
}

// `shape`, followed by the shape of the parameters, which are the other inputs.
Shapes parameterised_shape(const OpContext& op) {
  Dims shape = extents_input(op, 0, "shape");
  const NDArray& second = op.input(op.has_input(2) ? 2 : 1);
  for (const int64_t extent : broadcast_shapes(op.input(1).shape(), second.shape())) shape.push_back(extent);
  return {{shape, float_dtype(op, real_type(op.input(1).dtype()))}};
}

template <class Sample>
void sample_as_reals(const NDArray& z, const Sample& sample) {
  if (is_float(z.dtype())) return sample(z);
  const NDArray reals = View::allocate(z.shape(), DType::Float64);
  sample(reals);
  z.assign(reals);
}

void gamma(const OpContext& op) {
  sample_as_reals(op.output(0), [&](const NDArray& z) {
    legacy::sample_gamma(generator_for(op, op.int_arg_or(0, 0)), op.input(1),
                         op.has_input(2) ? Operand(op.input(2)) : Operand(1), z);
  });
}

void poisson(const OpContext& op) {
  sample_as_reals(op.output(0), [&](const NDArray& z) {
    legacy::sample_poisson(generator_for(op, op.int_arg_or(0, 0)), op.input(1), z);
  });
}

Shapes multinomial_shape(const OpContext& op) {
  const NDArray& logits = op.input(0);
  require(logits.rank() == 2, "logits must be a matrix, but are {}", logits);
  const int axis = resolve_axis(op.int_arg_or(0, -1), 2);
  require(logits.shape(axis) > 0, "logits need at least one class on axis {}, but are {}", axis, logits);
  Dims shape = logits.shape();
  shape[axis] = single_number(op, 1, "numSamples").as<int64_t>();
  require(shape[axis] >= 0, "numSamples cannot be negative, but is {}", shape[axis]);
  return {{shape, op.int_arg_or(1, 0) > 0 ? dtype_from_code(op.ints[1]) : op.dtype_arg_or(0, DType::Int64)}};
}

void multinomial(const OpContext& op) {
  const int64_t axis = op.int_arg_or(0, -1);
  legacy::sample_classes(generator_for(op), op.input(0).swapaxes(axis, 1), op.output(0).swapaxes(axis, 1));
}

void add_seed_ops(OpList& ops) {
  const Port ignored{"ignored", kAnyType, Presence::Optional};
  ops.push_back({.name = "get_seed",
                 .summary = "The root state of the call's generator, as an int64 scalar",
                 .inputs = {ignored},
                 .outputs = {{"seed"}},
                 .listing = {-2, 1, false, 0, 0},
                 .effect = OpEffect::Random,
                 .shape = [](const OpContext&) -> Shapes { return scalar_output(DType::Int64); },
                 .run = [](const OpContext& op) { op.output(0).assign(ambient_generator(op).root()); }});
  ops.push_back({.name = "set_seed",
                 .summary = "Seeds the call's generator, or the thread's if the call has none, and gives the seed",
                 .arguments = "ints: seed, or else the input is",
                 .inputs = {{"seed", kNumbers, Presence::Optional}},
                 .outputs = {{"seed"}},
                 .listing = {-2, 1, false, 0, -2},
                 .effect = OpEffect::Random,
                 .shape = [](const OpContext& op) -> Shapes {
                   require(!op.ints.empty() || (op.has_input(0) && op.input(0).size() == 1),
                           "the seed is missing: give it as an integer argument or an input of one number");
                   return scalar_output(DType::Float32);
                 },
                 .run =
                     [](const OpContext& op) {
                       const int64_t seed = op.ints.empty() ? op.input(0).item<int64_t>() : op.ints[0];
                       ambient_generator(op) = Random(seed);
                       op.output(0).assign(seed);
                     }});
}

}  // namespace

void add_distributions(OpList& ops) {
  const Port shape{"shape", kNumbers, Presence::Required, true};
  const auto add = [&](OpDef op) {
    op.outputs = {{"samples"}};
    op.effect = OpEffect::Random;
    ops.push_back(std::move(op));
  };
  add({.name = "randomuniform",
       .summary = "Floats or integers, uniform from `min` up to but without `max`. A seed other than 0 replaces the "
                  "call's generator",
       .arguments =
           "ints: dtype = float32, seed = 0; floats, unless they are inputs: min = 0, max = 1, or the greatest "
           "integer",
       .inputs = {shape, {"min", kNumbers, Presence::Optional}, {"max", kNumbers, Presence::Optional}},
       .listing = {-1, 1, true, 0, -2},
       .shape = [](const OpContext& op) -> Shapes {
         const DType dtype = uniform_dtype(op);
         require(is_float(dtype) || is_integer(dtype), "the dtype must be a float or an integer, but is {}", dtype);
         return {{extents_input(op, 0, "shape"), dtype}};
       },
       .run = uniform});
  add({.name = "random_normal",
       .synonyms = {"randomnormal"},
       .summary = "Normal samples",
       .arguments = "floats: mean = 0, stddev = 1; dtypes: dtype = float32",
       .inputs = {shape},
       .listing = {1, 1, true, 2, 0},
       .shape = samples_shape,
       .run = [](const OpContext& op) {
         fill_from(Stream::Gaussian, generator_for(op), {op.float_arg_or(0, 0), op.float_arg_or(1, 1)}, op.output(0));
       }});
  const auto add_one_parameter = [&](const char* name, const char* summary, const char* parameter, Stream stream) {
    add({.name = name,
         .summary = summary,
         .arguments = std::string("floats: ") + parameter + "; dtypes: dtype = float32",
         .inputs = {shape},
         .listing = {1, 1, true, 1, 0},
         .shape =
             [parameter](const OpContext& op) {
               const double value = op.float_arg(0, parameter);
               require(value >= 0, "{} must be 0 or more, but is {}", parameter, value);
               return samples_shape(op);
             },
         .run = [stream](const OpContext& op) { fill_from(stream, generator_for(op), {op.floats[0]}, op.output(0)); }});
  };
  add_one_parameter("random_bernoulli", "1 with the given probability, else 0", "probability", Stream::Bernoulli);
  add_one_parameter("random_exponential", "Exponential samples, with mean 1 / lambda", "lambda", Stream::Exponential);
  add({.name = "random_gamma",
       .summary = "Gamma samples with mean alpha / beta, of `shape` followed by the parameters' shape; NaN where a "
                  "parameter is not positive",
       .arguments = "ints: seed = 0; dtypes: dtype = that of alpha",
       // Given a beta, Java's RandomGamma sends the shape and alpha twice.
       .inputs = {shape,
                  {"alpha"},
                  {"beta", kNumbers, Presence::Optional},
                  {"ignored", kNumbers, Presence::Optional},
                  {"ignored", kNumbers, Presence::Optional}},
       .listing = {2, 1, false, 0, 0},
       .shape = parameterised_shape,
       .run = gamma});
  add({.name = "random_poisson",
       .summary = "Poisson samples, of `shape` followed by lambda's shape; NaN where lambda is negative",
       .arguments = "ints: seed = 0; dtypes: dtype = that of lambda",
       .inputs = {shape, {"lambda"}},
       .listing = {2, 1, false, 0, 0},
       .shape = parameterised_shape,
       .run = poisson});
  add({.name = "random_multinomial",
       .summary = "Class numbers drawn by the softmax of a matrix of logits; the samples replace the class axis",
       .arguments = "ints: classAxis = -1, dtype = int64",
       .inputs = {{"logits", kFloats}, {"numSamples", kNumbers, Presence::Required, true}},
       .listing = {2, 1, false, 0, 0},
       .shape = multinomial_shape,
       .run = multinomial});
  add_seed_ops(ops);
}

}  // namespace nd4j::ops
