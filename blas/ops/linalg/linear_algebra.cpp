// Tensor products and inverses.

#include "array/linalg.h"
#include "core/dtypes.h"
#include "core/require.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "nd4j/sorting.h"
#include "ops/linalg/topic.h"

namespace nd4j::ops {
namespace {

// An operand's axes in two groups, and their extents.
struct Split {
  Dims summed;
  Dims kept;
  Dims summed_shape;
  Dims kept_shape;
};

// Reads a count and that many axes from the front of `ints`.
Split read_split(const NDArray& operand, std::span<const int64_t>& ints) {
  require(!ints.empty() && ints[0] >= 0 && ints[0] < std::ssize(ints),
          "needs, for a and for b, a count and that many axes");
  Split split;
  AxisSet seen = 0;
  for (const int64_t given : ints.subspan(1, ints[0])) {
    const int axis = resolve_axis(given, operand.rank());
    require(!contains(seen, axis), "axis {} of {} is given twice", axis, operand);
    seen |= AxisSet{1} << axis;
    split.summed.push_back(axis);
    split.summed_shape.push_back(operand.shape(axis));
  }
  for (int axis = 0; axis < operand.rank(); ++axis) {
    if (contains(seen, axis)) continue;
    split.kept.push_back(axis);
    split.kept_shape.push_back(operand.shape(axis));
  }
  ints = ints.subspan(1 + ints[0]);
  return split;
}

Dims joined(Dims first, const Dims& second) {
  first.append(second.begin(), second.end());
  return first;
}

std::array<Split, 2> splits_of(const OpContext& op) {
  std::span<const int64_t> ints = op.ints;
  const std::array splits{read_split(op.input(0), ints), read_split(op.input(1), ints)};
  require(splits[0].summed_shape == splits[1].summed_shape && op.input(0).dtype() == op.input(1).dtype(),
          "axes {} of a {} do not match axes {} of b {}", splits[0].summed, op.input(0), splits[1].summed, op.input(1));
  return splits;
}

// The kept axes as rows, and the summed ones as columns.
NDArray as_matrix(const NDArray& operand, const Split& split) {
  return operand.permute(joined(split.kept, split.summed))
      .reshape({element_count(split.kept_shape), element_count(split.summed_shape)});
}

// With P * a = L * U, the inverse solves L * U * x = P. `a` is destroyed.
NDArray inverse_of(const NDArray& a) {
  const int64_t n = a.shape(0);
  const NDArray pivots = empty({n}, DType::Int32);
  linalg::lu(a, pivots);
  const NDArray identity = eye(n, a.dtype());
  require(!any(logical_and(identity != 0, a == 0)).item<bool>(), "x is singular");
  std::vector<int64_t> rows = arange(n).to_vector<int64_t>();
  const std::vector<int64_t> partners = pivots.to_vector<int64_t>();
  for (int64_t i = 0; i < n; ++i) std::swap(rows[i], rows[partners[i] - 1]);
  const NDArray x = take(identity, array(rows));
  linalg::solve_triangular(where(identity != 0, 1, a), linalg::Triangle::Lower, x);
  linalg::solve_triangular(a, linalg::Triangle::Upper, x);
  return x;
}

void invert(const OpContext& op) {
  const NDArray& x = op.input(0);
  if (x.size() == 0) return;
  const NDArray matrices = x.astype(compute_type(x.dtype())).reshape({-1, x.shape(-1), x.shape(-1)});
  for (int64_t i = 0; i < matrices.shape(0); ++i) matrices[i].assign(inverse_of(matrices[i]));
  op.output(0).assign(matrices.reshape(x.shape()));
}

}  // namespace

void add_linear_algebra(OpList& ops) {
  ops.push_back({.name = "matrix_inverse",
                 .summary = "The inverse of each matrix in the last two axes; a singular one is an error",
                 .inputs = {{"x", kFloats}},
                 .outputs = {{"z", kFloats}},
                 .listing = {1, 1, true},
                 .shape = [](const OpContext& op) -> Shapes {
                   const NDArray& x = op.input(0);
                   require(x.rank() >= 2 && x.shape(-1) == x.shape(-2), "x {} does not hold square matrices", x);
                   return {shape_like(x)};
                 },
                 .run = invert});
  ops.push_back({.name = "tensormmul",
                 .synonyms = {"tensordot"},
                 .summary = "Sums a * b over pairs of axes; the result has a's other axes and then b's",
                 .arguments = "ints: a count and a's axes, then a count and b's",
                 .inputs = {{"a"}, {"b"}},
                 .outputs = {{"z"}},
                 .listing = {2, 1, false, 0, -1},
                 .shape = [](const OpContext& op) -> Shapes {
                   const auto [a, b] = splits_of(op);
                   return {{joined(a.kept_shape, b.kept_shape), op.input(0).dtype()}};
                 },
                 .run =
                     [](const OpContext& op) {
                       const auto [a, b] = splits_of(op);
                       const NDArray product = matmul(as_matrix(op.input(0), a), as_matrix(op.input(1), b).T());
                       op.output(0).assign(product.reshape(op.output(0).shape()));
                     }});
}

}  // namespace nd4j::ops
