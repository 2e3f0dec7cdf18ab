// Reductions that give a position.

#include "core/require.h"
#include "legacy/condition.h"
#include "ops/maths/topic.h"

namespace nd4j::ops {
namespace {

OpDef index_reduction(const std::string& name, const std::string& extreme, Reducer reducer, bool by_magnitude = false) {
  return {.name = name,
          .summary = "The row-major position, among the reduced axes, of the first NaN or else the first " + extreme +
                     (by_magnitude ? " magnitude" : " element"),
          .arguments = "ints: axes = the second input, or all; bools: keepDims = false; dtypes: the result's = int64",
          .inputs = {{"x"}, {"axes", kIntegers, Presence::Optional, true}},
          .outputs = {{"positions", kIntegers}},
          .listing = {1, 1, false, 0, -2},
          .reduction = [reducer, by_magnitude](const OpContext& op) -> Reduction {
            const NDArray& x = op.input(0);
            const Dims axes = op.ints.empty() && op.has_input(1) ? op.input_ints(1) : Dims(op.ints);
            return {by_magnitude ? legacy::magnitude(x) : Expr(x),
                    {reducer, resolve_axes(axes, x.rank())},
                    op.dtype_arg_or(0, DType::Int64),
                    op.bool_arg_or(0, false)};
          }};
}

}  // namespace

void add_index_reductions(OpList& ops) {
  ops.push_back(index_reduction("argmax", "largest", Reducer::ArgMax));
  ops.push_back(index_reduction("argmin", "smallest", Reducer::ArgMin));
  ops.push_back(index_reduction("argamax", "largest", Reducer::ArgMax, true));
  ops.push_back(index_reduction("argamin", "smallest", Reducer::ArgMin, true));
}

}  // namespace nd4j::ops
