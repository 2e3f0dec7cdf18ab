// Random selections of an array's own elements.

#include <numeric>

#include "array/draws.h"
#include "nd4j/factories.h"
#include "nd4j/sorting.h"
#include "ops/argument_inputs.h"
#include "ops/random/generator.h"
#include "ops/random/topic.h"

namespace nd4j::ops {
namespace {

// Not ND4J's stream of longs, whose low half is the same at every position.
Draws draws_for(const OpContext& op) {
  const Random random = generator_for(op, op.int_arg_or(0, 0));
  return {static_cast<uint64_t>(random.root()), static_cast<uint64_t>(random.node()), 0};
}

// Fisher and Yates.
NDArray permutation(Draws draws, int64_t count) {
  std::vector<int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int64_t i = count - 1; i > 0; --i) std::swap(order[i], order[draws.below(i + 1)]);
  return array(order);
}

void shuffle(const OpContext& op) {
  const NDArray& x = op.input(0);
  if (x.size() <= 1) return op.output(0).assign(x);
  // As in ND4J, a row or a column of any rank counts as a vector.
  const auto longest = std::ranges::find(x.shape(), x.size());
  const int64_t axis = longest == x.shape().end() ? 0 : longest - x.shape().begin();
  take(x, permutation(draws_for(op), x.shape(axis)), axis, op.output(0));
}

Shapes crop_shape(const OpContext& op) {
  const NDArray& x = op.input(0);
  const Dims shape = extents_input(op, 1, "shape");
  require(std::ranges::equal(shape, x.shape(), std::less_equal()), "shape {} must fit within x {}, at the same rank",
          shape, x.shape());
  return {{shape, x.dtype()}};
}

void crop(const OpContext& op) {
  Draws draws = draws_for(op);
  const NDArray& z = op.output(0);
  NDArray window = op.input(0);
  for (int axis = 0; axis < z.rank(); ++axis) {
    const auto start = static_cast<int64_t>(draws.below(window.shape(axis) - z.shape(axis) + 1));
    window = window.slice(axis, start, start + z.shape(axis));
  }
  z.assign(window);
}

}  // namespace

void add_shuffles(OpList& ops) {
  ops.push_back({.name = "random_shuffle",
                 .summary = "x with its slices along axis 0, or the elements of a row, in random order. The order is "
                            "drawn serially, on the host",
                 .arguments = "ints: seed = 0",
                 .inputs = {{"x"}},
                 .outputs = {{"shuffled"}},
                 .listing = {1, 1, true, 0, 0},
                 .effect = OpEffect::Random,
                 .shape = shapes_like_inputs,
                 .run = shuffle});
  ops.push_back({.name = "random_crop",
                 .summary = "A block of x with the given shape, from a uniformly random place",
                 .arguments = "ints: seed = 0",
                 .inputs = {{"x"}, {"shape", kNumbers, Presence::Required, true}},
                 .outputs = {{"block"}},
                 .listing = {2, 1, false, 0, 0},
                 .effect = OpEffect::Random,
                 .shape = crop_shape,
                 .run = crop});
}

}  // namespace nd4j::ops
