// Element-wise ops over any number of arrays, which broadcast against each other, except in mergemax.

#include "array/expr_builder.h"
#include "nd4j/elementwise.h"
#include "ops/gradients.h"
#include "ops/maths/reducing.h"
#include "ops/maths/topic.h"

namespace nd4j::ops {
namespace {

using Arrays = std::span<const NDArray>;

template <class Formula>
Expr folded(Arrays arrays, DType dtype) {
  if (arrays.size() == 1) return cast(arrays[0], dtype);
  Expr result = apply_as<Formula>(dtype, arrays[0], arrays[1]);
  for (const NDArray& next : arrays.subspan(2)) result = apply_as<Formula>(dtype, result, next);
  return result;
}

Dims merged_shape(Arrays arrays) {
  Dims shape = arrays[0].shape();
  for (const NDArray& next : arrays) shape = broadcast_shapes(shape, next.shape());
  return shape;
}

// The number of the first array that has NaN, or else the maximum.
Expr winner(Arrays arrays) {
  // Each comparison repeats the maximum's program, so a long one is run first.
  constexpr size_t kMostFused = 6;
  Expr top = folded<formulas::Maximum>(arrays, arrays[0].dtype());
  if (arrays.size() > kMostFused) top = top.eval();
  Expr index = cast(arrays.size() - 1, DType::Int32);
  for (size_t i = arrays.size() - 1; i-- > 0;) {
    const Expr x = cast(arrays[i], top.dtype());
    index = where(logical_or(x == top, isnan(x)), static_cast<int64_t>(i), index);
  }
  return index;
}

Arrays operands_of_gradient(const OpContext& op) { return op.inputs.first(op.inputs.size() - 1); }

// `share` gives the gradient of each operand in turn, from the incoming one.
using Shares = std::function<Expr(size_t)>;

OpDef merge_gradient(const std::string& name, Shares (*shares)(Arrays, const NDArray& g)) {
  return {.name = name + "_bp",
          .summary = "Gradient of `" + name + "`",
          .inputs = {{"x"}, {"more x, and then dOut", kNumbers, Presence::Repeated}},
          .outputs = {{"dX", kNumbers, Presence::Repeated}},
          .listing = {2, 1},
          .shape =
              [](const OpContext& op) {
                incoming_gradient(op.inputs.back(), merged_shape(operands_of_gradient(op)));
                Shapes shapes;
                for (const NDArray& x : operands_of_gradient(op)) shapes.push_back(shape_like(x));
                return shapes;
              },
          .run =
              [shares](const OpContext& op) {
                const Arrays operands = operands_of_gradient(op);
                const NDArray g = incoming_gradient(op.inputs.back(), merged_shape(operands));
                const Shares share = shares(operands, g);
                for (size_t i = 0; i < operands.size(); ++i) assign_unbroadcast(op.output(i), share(i));
              }};
}

OpDef merge(std::string name, std::vector<std::string> synonyms, std::string summary, Expr (*value)(Arrays, DType)) {
  return {.name = std::move(name),
          .synonyms = std::move(synonyms),
          .summary = std::move(summary),
          .inputs = {{"x", kNumbers, Presence::Repeated}},
          .outputs = {{"z"}},
          .listing = {-1, 1},
          .expressions = [value](const OpContext& op, Exprs& out) {
            out.push_back(value(op.inputs, op.input(0).dtype()));
          }};
}

}  // namespace

void add_merges(OpList& ops) {
  ops.push_back(merge("mergeadd", {"mergesum", "add_n", "addn", "accumulaten", "accumulate_n"}, "The sum of the inputs",
                      folded<formulas::Add>));
  ops.push_back(merge("mergeavg", {}, "The mean of the inputs", [](Arrays arrays, DType dtype) {
    return folded<formulas::Add>(arrays, float_type(dtype)) / arrays.size();
  }));
  ops.push_back(merge("mergemax", {"MergeMax"},
                      "The maximum of inputs of one shape; the first to have it takes the gradient",
                      [](Arrays arrays, DType dtype) {
                        const Dims shape = merged_shape(arrays);
                        for (const NDArray& x : arrays)
                          require(x.size() == element_count(shape), "x {} needs the shape {} of the others", x, shape);
                        return folded<formulas::Maximum>(arrays, dtype);
                      }));
  ops.push_back(
      merge_gradient("mergeadd", [](Arrays, const NDArray& g) -> Shares { return [&g](size_t) { return Expr(g); }; }));
  ops.push_back(merge_gradient("mergeavg", [](Arrays arrays, const NDArray& g) -> Shares {
    return [&g, count = arrays.size()](size_t) { return g / count; };
  }));
  ops.push_back(merge_gradient("mergemax", [](Arrays arrays, const NDArray& g) -> Shares {
    return [&g, index = winner(arrays).eval()](size_t i) { return where(index == static_cast<int64_t>(i), g, 0); };
  }));
  ops.push_back({.name = "mergemaxindex",
                 .synonyms = {"MergeMaxIndex"},
                 .summary = "The number of the first input that has NaN, or else the maximum",
                 .arguments = "ints: the result's dtype = int32",
                 .inputs = {{"x", kNumbers, Presence::Repeated}},
                 .outputs = {{"z"}},
                 .listing = {-1, 1},
                 .shape = [](const OpContext& op) -> Shapes {
                   return {{merged_shape(op.inputs), op.ints.empty() ? DType::Int32 : dtype_from_code(op.ints[0])}};
                 },
                 .run = [](const OpContext& op) { op.output(0).assign(winner(op.inputs)); }});
}

}  // namespace nd4j::ops
