// Products other than matmul.

#include <utility>

#include "core/require.h"
#include "nd4j/elementwise.h"
#include "nd4j/functions.h"
#include "ops/gradients.h"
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

// Writes left * right to `out`, whose leading axes are the product's rows and whose others are its columns.
void multiply_into(const NDArray& left, const NDArray& right, const NDArray& out) {
  if (out.size() == 0) return;
  if (const std::optional<View> direct = out.reshaped({left.shape(0), right.shape(1)}))
    return matmul(left, right, *direct);
  out.assign(matmul(left, right).reshape(out.shape()));
}

void tensor_product(const OpContext& op) {
  const auto [a, b] = splits_of(op);
  multiply_into(as_matrix(op.input(0), a), as_matrix(op.input(1), b).T(), op.output(0));
}

NDArray gradient_of_product(const OpContext& op, const Split& a, const Split& b) {
  return incoming_gradient(op.input(2), joined(a.kept_shape, b.kept_shape));
}

void tensor_product_gradients(const OpContext& op) {
  const auto [a, b] = splits_of(op);
  const NDArray g = gradient_of_product(op, a, b).reshape({element_count(a.kept_shape), element_count(b.kept_shape)});
  multiply_into(g, as_matrix(op.input(1), b), op.output(0).permute(joined(a.kept, a.summed)));
  multiply_into(g.T(), as_matrix(op.input(0), a), op.output(1).permute(joined(b.kept, b.summed)));
}

// The inputs of batched_gemm. Java's BatchMmul leaves out the alphas and betas when it is made from arrays.
struct Batch {
  const OpContext& op;
  size_t count;
  bool has_scales;

  explicit Batch(const OpContext& call)
      : op(call), count(call.int_arg(8, "batch")), has_scales(call.inputs.size() / 2 != count) {
    require(count > 0 && op.inputs.size() % 2 == 0 && op.inputs.size() / 2 - (has_scales ? 1 : 0) == count,
            "a batch of {} needs alphas, betas, and that many a and b, but got {} inputs", op.ints[8],
            op.inputs.size());
    for (size_t i = 0; has_scales && i < 2; ++i) {
      require(op.input(i).size() == 1 || std::cmp_equal(op.input(i).size(), count),
              "alphas and betas need 1 or {} values, but got {}", count, op.input(i));
    }
  }

  // Side 0 is a, and side 1 is b. CBLAS's number for a transpose is 112.
  [[nodiscard]] NDArray factor(size_t side, size_t i) const {
    const NDArray& x = op.input((has_scales ? 2 : 0) + side * count + i);
    require(x.rank() == 2, "{} is not a matrix", x);
    return op.ints[side] == 1 || op.ints[side] == 112 ? x.T() : x;
  }

  [[nodiscard]] std::vector<double> scales(size_t input, double fallback) const {
    std::vector<double> values = has_scales ? op.input(input).to_vector<double>() : std::vector{fallback};
    values.resize(count, values[0]);
    return values;
  }
};

Shapes batch_shapes(const OpContext& op) {
  const Batch batch(op);
  Shapes shapes;
  for (size_t i = 0; i < batch.count; ++i) {
    const NDArray a = batch.factor(0, i);
    shapes.push_back({matmul_shape(a.shape(), batch.factor(1, i).shape()), a.dtype(), Order::F});
  }
  return shapes;
}

void multiply_batch(const OpContext& op) {
  const Batch batch(op);
  const std::vector<double> alphas = batch.scales(0, 1);
  const std::vector<double> betas = batch.scales(1, 0);
  for (size_t i = 0; i < batch.count; ++i)
    matmul(batch.factor(0, i), batch.factor(1, i), op.output(i), alphas[i], betas[i]);
}

Shapes cross_shape(const OpContext& op) {
  const NDArray& a = op.input(0);
  require(a.shape() == op.input(1).shape() && a.rank() > 0 && a.shape(-1) == 3,
          "a {} and b {} need one shape, with a last extent of 3", a, op.input(1));
  return {shape_like(a)};
}

void cross(const OpContext& op) {
  const auto part = [&](size_t input, int64_t i) { return op.input(input).selected(-1, i % 3); };
  SmallVector<NDArray, 3> targets;
  Exprs values;
  for (int64_t i = 0; i < 3; ++i) {
    targets.push_back(op.output(0).selected(-1, i));
    values.push_back(part(0, i + 1) * part(1, i + 2) - part(0, i + 2) * part(1, i + 1));
  }
  assign_all(targets, values);
}

}  // namespace

void add_products(OpList& ops) {
  const std::string axes = "ints: a count and a's axes, then a count and b's";
  ops.push_back({.name = "tensormmul",
                 .synonyms = {"tensordot"},
                 .summary = "Sums a * b over pairs of axes; the result has a's other axes and then b's",
                 .arguments = axes,
                 .inputs = {{"a"}, {"b"}},
                 .outputs = {{"z"}},
                 .listing = {2, 1, false, 0, -1},
                 .shape = [](const OpContext& op) -> Shapes {
                   const auto [a, b] = splits_of(op);
                   return {{joined(a.kept_shape, b.kept_shape), op.input(0).dtype()}};
                 },
                 .run = tensor_product});
  ops.push_back({.name = "tensormmul_bp",
                 .summary = "Gradient of `tensormmul`",
                 .arguments = axes,
                 .inputs = {{"a", kFloats}, {"b", kFloats}, {"dOut", kFloats}},
                 .outputs = {{"dA", kFloats}, {"dB", kFloats}},
                 .listing = {3, 2, false, 0, -1},
                 .shape = [](const OpContext& op) -> Shapes {
                   const auto [a, b] = splits_of(op);
                   gradient_of_product(op, a, b);
                   return {shape_like(op.input(0)), shape_like(op.input(1))};
                 },
                 .run = tensor_product_gradients});
  ops.push_back({.name = "batched_gemm",
                 .summary = "alpha * a * b + beta * the output's old values, for each pair. The inputs are [alphas, "
                            "betas], each a, and then each b",
                 .arguments = "ints: transposeA, transposeB, six extents that the shapes override, batch",
                 .inputs = {{"x", kFloats, Presence::Repeated}},
                 .outputs = {{"z", kFloats, Presence::Repeated}},
                 .listing = {-1, -1, false, 0, 9},
                 .shape = batch_shapes,
                 .run = multiply_batch,
                 .reads_outputs = [](const OpContext& op) { return Batch(op).has_scales; }});
  ops.push_back({.name = "cross",
                 .summary = "The cross product along the last axis",
                 .inputs = {{"a"}, {"b"}},
                 .outputs = {{"z"}},
                 .listing = {2, 1},
                 .shape = cross_shape,
                 .run = cross});
}

}  // namespace nd4j::ops
