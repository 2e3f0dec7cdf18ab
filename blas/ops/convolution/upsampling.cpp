// Repeats each element of an image along its spatial axes.

#include "core/require.h"
#include "ops/convolution/topic.h"
#include "ops/convolution/windows.h"
#include "ops/gradients.h"

namespace nd4j::ops {
namespace {

// The windows of the large images that each hold the copies of one element.
Windows blocks_of(const Dims& large, const Dims& factors) {
  Windows::AxisList axes;
  for (size_t i = 0; i < factors.size(); ++i)
    axes.push_back({large[2 + i], factors[i], factors[i], 0, 1, large[2 + i] / factors[i]});
  return Windows(axes);
}

NDArray images(const OpContext& op, size_t input, size_t rank, ImageFormat format) {
  const NDArray& array = op.input(input);
  require(array.shape().size() == rank + 2, "{} must have rank {}, but has shape {}", input == 0 ? "x" : "dOut",
          rank + 2, array.shape());
  return format.channels_first(array);
}

// Unlike the other image ops, these have their channels last unless told otherwise.
ImageFormat format_from(const OpContext& op, size_t argument) { return {op.int_arg_or(argument, 0) == 0}; }

Dims enlarged_shape(const OpContext& op, size_t rank) {
  Dims shape = images(op, 0, rank, format_from(op, rank)).shape();
  for (size_t i = 0; i < rank; ++i) {
    const int64_t factor = op.int_arg(i, "factor");
    require(factor >= 1 && factor <= INT32_MAX / std::max<int64_t>(shape[2 + i], 1),
            "a factor must be positive and give an extent below 2^31, but is {}", factor);
    shape[2 + i] *= factor;
  }
  return shape;
}

Windows blocks_of_gradient(const OpContext& op, size_t rank) {
  const Dims small = images(op, 0, rank, format_from(op, 0)).shape();
  const Dims large = images(op, 1, rank, format_from(op, 0)).shape();
  Dims factors;
  Dims expected = small;
  for (size_t axis = 2; axis < small.size(); ++axis) {
    factors.push_back(std::max<int64_t>(large[axis] / std::max<int64_t>(small[axis], 1), 1));
    expected[axis] *= factors.back();
  }
  require(large == expected, "dOut {} is no upsampling of x {}", op.input(1).shape(), op.input(0).shape());
  return blocks_of(large, factors);
}

void repeat_into(const NDArray& z, const NDArray& x, const Dims& factors) {
  const Windows blocks = blocks_of(z.shape(), factors);
  blocks.columns_of(z).assign(blocks.spread(x));
}

// Repeating along the innermost axis moves single elements. Done first, it leaves the other axes whole rows to copy.
void upsample(const NDArray& z, const NDArray& x, Dims factors) {
  constexpr int64_t kLeastWorthTwoSteps = 4096;
  if (z.strides().back() != 1 || z.size() < kLeastWorthTwoSteps) return repeat_into(z, x, factors);
  Dims shape = x.shape();
  shape.back() = z.shape(-1);
  const NDArray widened = View::allocate(shape, x.dtype());
  Dims innermost(factors.size(), 1);
  std::swap(innermost.back(), factors.back());
  repeat_into(widened, x, innermost);
  repeat_into(z, widened, factors);
}

void add_pair(OpList& ops, size_t rank, const std::vector<std::string>& synonyms) {
  const std::string name = "upsampling" + std::to_string(rank) + "d";
  const std::string flag = rank == 2 ? "nchw = 0" : "ncdhw = 0";
  ops.push_back({.name = name,
                 .synonyms = synonyms,
                 .summary = "Images with each element repeated along the spatial axes",
                 .arguments = "ints: a factor for each spatial axis, " + flag,
                 .inputs = {{"x"}},
                 .outputs = {{"z"}},
                 .listing = {1, 1, false, 0, static_cast<int>(rank)},
                 .shape = [rank](const OpContext& op) -> Shapes {
                   return {{format_from(op, rank).restored(enlarged_shape(op, rank)), op.input(0).dtype()}};
                 },
                 .run =
                     [rank](const OpContext& op) {
                       const ImageFormat format = format_from(op, rank);
                       upsample(format.channels_first(op.output(0)), format.channels_first(op.input(0)),
                                op.ints.first(rank));
                     }});
  ops.push_back({.name = name + "_bp",
                 .synonyms = synonyms.empty() ? synonyms : std::vector{synonyms[0] + "_bp"},
                 .summary = "Gradient of `" + name + "`, whose factors follow from the shapes",
                 .arguments = "ints: " + flag,
                 .inputs = {{"x"}, {"dOut", kFloats}},
                 .outputs = {{"dX", kFloats}},
                 .listing = {2, 1},
                 .shape = [rank](const OpContext& op) -> Shapes {
                   blocks_of_gradient(op, rank);
                   return {{op.input(0).shape(), op.input(1).dtype(), op.input(0).order()}};
                 },
                 .run =
                     [rank](const OpContext& op) {
                       const ImageFormat format = format_from(op, 0);
                       blocks_of_gradient(op, rank).combine(Reducer::Sum, format.channels_first(op.input(1)),
                                                            format.channels_first(op.output(0)));
                     }});
}

}  // namespace

void add_upsampling(OpList& ops) {
  add_pair(ops, 2, {"upsampling"});
  add_pair(ops, 3, {});
}

}  // namespace nd4j::ops
