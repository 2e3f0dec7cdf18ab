// Ops that make, read or keep the diagonals of each matrix in the last two axes.

#include "nd4j/elementwise.h"
#include "ops/gradients.h"
#include "ops/linalg/batches.h"
#include "ops/linalg/topic.h"

namespace nd4j::ops {
namespace {

using linalg::diagonals;
using linalg::keep_band;

Shapes eye_shape(const OpContext& op) {
  Dims sizes = op.inputs.empty() ? Dims(op.ints) : Dims();
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const Dims more = op.input_ints(i);
    sizes.append(more.begin(), more.end());
  }
  std::span<const int64_t> rest = sizes;
  const bool by_columns = !rest.empty() && rest[0] == -'f';
  if (by_columns || (!rest.empty() && rest[0] == -'c')) rest = rest.subspan(1);
  require(!rest.empty(), "needs the number of rows");
  Dims shape(rest.subspan(std::min<size_t>(rest.size(), 2)));
  shape.push_back(rest[0]);
  shape.push_back(rest[rest.size() > 1 ? 1 : 0]);
  const DType dtype =
      op.floats.empty() ? op.dtype_arg_or(0, DType::Float32) : dtype_from_code(Scalar(op.floats[0]).as<int64_t>());
  return {{shape, dtype, by_columns ? Order::F : Order::C}};
}

// A negative count keeps a whole triangle.
int64_t band_width(const OpContext& op, size_t side, std::string_view name) {
  const bool is_input = op.ints.size() < 2 && op.has_input(1);
  if (is_input) require(op.input(1 + side).size() == 1, "{} {} is not one number", name, op.input(1 + side));
  const int64_t count = is_input ? op.input(1 + side).item<int64_t>() : op.int_arg(side, name);
  return count < 0 ? INT64_MAX : count;
}

void band_part(const OpContext& op) {
  keep_band(op.input(0), band_width(op, 0, "numLower"), band_width(op, 1, "numUpper"), op.output(0));
}

// A vector stands for each row of a square matrix.
Dims upper_shape(const NDArray& x) {
  require(x.rank() > 0, "x {} is not a vector and does not hold matrices", x);
  return x.rank() == 1 ? Dims{x.size(), x.size()} : x.shape();
}

void keep_upper(const OpContext& op, const NDArray& x, const NDArray& out) {
  keep_band(x, -std::max(op.int_arg_or(0, 0), -INT64_MAX), INT64_MAX, out);
}

void upper_gradient(const OpContext& op) {
  const NDArray& out = op.output(0);
  const NDArray g = incoming_gradient(op.input(1), upper_shape(op.input(0)));
  if (out.rank() > 1) return keep_upper(op, g, out);
  const NDArray kept = View::allocate(g.shape(), out.dtype());
  keep_upper(op, g, kept);
  assign_unbroadcast(out, kept);
}

Shapes diagonal_matrices_shape(const OpContext& op) {
  const NDArray& diagonal = op.input(0);
  require(diagonal.rank() > 0, "diagonal {} has no last axis", diagonal);
  Dims shape = diagonal.shape();
  shape.push_back(diagonal.shape(-1));
  return {{shape, diagonal.dtype()}};
}

Shapes set_diagonal_shape(const OpContext& op) {
  const NDArray& x = matrices(op.input(0));
  const Dims shape = batch_shape(x, {std::min(x.shape(-2), x.shape(-1))});
  require(op.input(1).shape() == shape, "diagonal {} needs shape {} for x {}", op.input(1), shape, x);
  return {shape_like(x)};
}

}  // namespace

void add_bands(OpList& ops) {
  ops.push_back({.name = "eye",
                 .summary = "Matrices with ones on the diagonal and zeros elsewhere",
                 .arguments = "ints, or the inputs' values: [-99 for order c or -102 for f], rows, columns = rows, "
                              "batch extents; floats: dtype = float32",
                 .inputs = {{"rows", kIntegers, Presence::Optional, true},
                            {"columns", kIntegers, Presence::Optional, true},
                            {"batch", kIntegers, Presence::Optional, true}},
                 .outputs = {{"z"}},
                 .listing = {-2, 1, false, -2, -2},
                 .shape = eye_shape,
                 .run = [](const OpContext& op) { assign_identity(op.output(0)); }});
  ops.push_back({.name = "tri",
                 .summary = "A matrix with ones on and below a diagonal, and zeros above it",
                 .arguments = "ints: rows, columns = rows, diagonal = 0; dtypes: the result's = float32",
                 .outputs = {{"z"}},
                 .listing = {-2, 1, false, 0, 1},
                 .shape = [](const OpContext& op) -> Shapes {
                   const int64_t rows = op.int_arg(0, "rows");
                   return {{{rows, op.int_arg_or(1, rows)}, op.dtype_arg_or(0, DType::Float32)}};
                 },
                 .run =
                     [](const OpContext& op) {
                       keep_band(cast(1, op.output(0).dtype()), INT64_MAX, op.int_arg_or(2, 0), op.output(0));
                     }});
  ops.push_back({.name = "triu",
                 .summary = "x with zeros below a diagonal; a vector stands for each row of a square matrix",
                 .arguments = "ints: diagonal = 0",
                 .inputs = {{"x"}},
                 .outputs = {{"z"}},
                 .listing = {1, 1},
                 .shape = [](const OpContext& op) -> Shapes {
                   return {{upper_shape(op.input(0)), op.input(0).dtype(), op.input(0).order()}};
                 },
                 .run = [](const OpContext& op) { keep_upper(op, op.input(0), op.output(0)); },
                 .handles_overlap = true});
  ops.push_back({.name = "triu_bp",
                 .summary = "Gradient of `triu`",
                 .arguments = "ints: diagonal = 0",
                 .inputs = {{"x"}, {"dOut"}},
                 .outputs = {{"dX"}},
                 .listing = {2, 1},
                 .shape = [](const OpContext& op) -> Shapes {
                   incoming_gradient(op.input(1), upper_shape(op.input(0)));
                   return {shape_like(op.input(0))};
                 },
                 .run = upper_gradient});
  ops.push_back(
      {.name = "matrix_band_part",
       .synonyms = {"band_part"},
       .summary = "x with zeros outside a band of diagonals; a negative count keeps a whole triangle",
       .arguments = "ints: numLower, numUpper, unless they are inputs",
       .inputs = {{"x"}, {"numLower", kNumbers, Presence::Optional}, {"numUpper", kNumbers, Presence::Optional}},
       .outputs = {{"z"}},
       .listing = {1, 1, true},
       .shape = [](const OpContext& op) -> Shapes { return {shape_like(matrices(op.input(0)))}; },
       .run = band_part,
       .handles_overlap = true});
  ops.push_back({.name = "matrix_diag",
                 .summary = "Square matrices with the last axis on their diagonals, and zeros elsewhere",
                 .inputs = {{"diagonal"}},
                 .outputs = {{"z"}},
                 .listing = {1, 1},
                 .shape = diagonal_matrices_shape,
                 .run = [](const OpContext& op) {
                   op.output(0).assign(0);
                   diagonals(op.output(0)).assign(op.input(0));
                 }});
  ops.push_back(
      {.name = "matrix_diag_part",
       .summary = "The diagonal of each matrix",
       .inputs = {{"x"}},
       .outputs = {{"diagonal"}},
       .listing = {1, 1},
       .expressions = [](const OpContext& op, Exprs& out) { out.push_back(diagonals(matrices(op.input(0)))); }});
  ops.push_back({.name = "matrix_set_diag",
                 .synonyms = {"MatrixSetDiag"},
                 .summary = "x with new diagonals",
                 .inputs = {{"x"}, {"diagonal"}},
                 .outputs = {{"z"}},
                 .listing = {2, 1},
                 .shape = set_diagonal_shape,
                 .run = [](const OpContext& op) {
                   op.output(0).assign(op.input(0));
                   diagonals(op.output(0)).assign(op.input(1));
                 }});
  ops.push_back({.name = "trace",
                 .summary = "The sum of each matrix's diagonal",
                 .inputs = {{"x"}},
                 .outputs = {{"z"}},
                 .listing = {1, 1},
                 .reduction = [](const OpContext& op) -> Reduction {
                   const NDArray& x = matrices(op.input(0));
                   return {diagonals(x), {Reducer::Sum, AxisSet{1} << (x.rank() - 2)}, x.dtype()};
                 }});
}

}  // namespace nd4j::ops
