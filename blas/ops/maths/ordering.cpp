// Ops that rank elements, or find the distinct ones. NaN ranks last in either direction, and equals nothing.

#include <cmath>

#include "backend/gather.h"
#include "backend/scan.h"
#include "backend/sort.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "nd4j/sorting.h"
#include "ops/maths/indexing.h"
#include "ops/maths/reducing.h"
#include "ops/maths/topic.h"

namespace nd4j::ops {
namespace {

// The elements of x at row-major positions that are known to be in range.
NDArray picked(const NDArray& x, const NDArray& places) {
  NDArray result = empty({places.size()}, x.dtype());
  if (places.size() > 0) backend::gather(x.flatten(), 0, places.contiguous().flatten(), result);
  return result;
}

NDArray dense_rows(const NDArray& x, int64_t length) { return x.contiguous().reshape({x.size() / length, length}); }

int64_t one_integer(const OpContext& op, size_t input, std::string_view name) {
  require(op.input(input).size() == 1, "{} {} is not one number", name, op.input(input));
  return op.input(input).item<int64_t>();
}

struct TopK {
  int64_t k;
  bool sorted;

  explicit TopK(const OpContext& op) : k(op.int_arg_or(0, 1)), sorted(op.bool_arg_or(0, true)) {
    // Java's TopK class sends two integers: sorted, and then k.
    if (op.bools.empty() && op.ints.size() == 2 && (k == 0 || k == 1) && op.ints[1] > 0) {
      sorted = k == 1;
      k = op.ints[1];
    }
    if (op.has_input(1)) k = one_integer(op, 1, "k");
    const NDArray& x = op.input(0);
    require(x.rank() > 0 && k >= 0 && k <= x.shape(-1), "k is {}, but must be from 0 to the last extent of x {}", k, x);
  }
};

Shapes top_shapes(const OpContext& op) {
  const TopK top(op);
  Dims shape = op.input(0).shape();
  shape.back() = top.k;
  return {{shape, op.input(0).dtype()}, {shape, DType::Int64}};
}

void top_k(const OpContext& op) {
  if (op.output(0).size() == 0) return;
  const TopK top(op);
  const NDArray rows = dense_rows(op.input(0), op.input(0).shape(-1));
  const NDArray places = empty({rows.shape(0), top.k}, DType::Int64);
  backend::top_positions(rows, places);
  if (!top.sorted) backend::sort(places, 1, false, places);
  op.output(1).assign(places.reshape(op.output(1).shape()));
  if (rows.shape(0) > 1) places += positions({rows.shape(0), 1}) * rows.shape(1);
  op.output(0).assign(picked(rows, places).reshape(op.output(0).shape()));
}

int64_t k_of_test(const OpContext& op) { return op.has_input(2) ? one_integer(op, 2, "k") : op.int_arg(0, "k"); }

Shapes in_top_shape(const OpContext& op) {
  const NDArray& predictions = op.input(0);
  require(predictions.rank() == 2 && op.input(1).size() == predictions.shape(0),
          "predictions {} must be a matrix with a row for each of the targets {}", predictions, op.input(1));
  k_of_test(op);
  return {{{predictions.shape(0)}, DType::Bool}};
}

void in_top_k(const OpContext& op) {
  const NDArray& predictions = op.input(0);
  const int64_t classes = predictions.shape(1);
  const Expr targets = cast(op.input(1).flatten(), DType::Int64);
  require(all(logical_and(targets >= 0, targets < classes)).item<bool>(), "a target is out of range for {} classes",
          classes);
  const NDArray scores = picked(predictions, positions(targets.shape()) * classes + targets);
  op.output(0).assign(logical_and(sum(predictions > scores.expand_dims(1), 1) < k_of_test(op), isfinite(scores)));
}

void assign_nth(const NDArray& x, int64_t length, int64_t n, bool descending, const NDArray& out) {
  if (out.size() == 0) return;
  const NDArray values = empty({out.size()}, x.dtype());
  backend::nth_elements(dense_rows(x, length), n, descending, values);
  out.assign(values.reshape(out.shape()));
}

Shapes nth_shape(const OpContext& op) {
  const NDArray& x = op.input(0);
  require(x.rank() > 0, "x {} has no last axis", x);
  return {{Dims(x.shape().begin(), x.shape().end() - 1), x.dtype()}};
}

void nth_element(const OpContext& op) {
  const NDArray& x = op.input(0);
  const int64_t n = one_integer(op, 1, "n");
  require(n >= 0 && n < x.shape(-1), "n is {}, which is out of range for the last axis of x {}", n, x);
  assign_nth(x, x.shape(-1), n, op.int_arg_or(0, op.bool_arg_or(0, false) ? 1 : 0) != 0, op.output(0));
}

int64_t percentile_position(const OpContext& op, const Groups& groups) {
  const double q = op.float_arg(0, "q");
  const double interpolation = op.float_arg_or(1, 2);
  require(q >= 0 && q <= 100, "q is {}, but must be from 0 to 100", q);
  require(interpolation == 0 || interpolation == 1 || interpolation == 2, "interpolation is {}, but must be 0, 1 or 2",
          interpolation);
  require(groups.length() > 0, "x {} has no elements along the axes", groups.x());
  const double exact = static_cast<double>(groups.length() - 1) * q / 100;
  return static_cast<int64_t>(interpolation == 0 ? std::floor(exact)
                                                 : std::ceil(interpolation == 1 ? exact : exact - 0.5));
}

Shapes percentile_shape(const OpContext& op) {
  const Groups groups(op.input(0), op.ints);
  percentile_position(op, groups);
  return {{groups.result_shape(op.float_arg_or(2, 0) != 0), groups.x().dtype()}};
}

void percentile(const OpContext& op) {
  const Groups groups(op.input(0), op.ints);
  assign_nth(groups.x().permute(groups.spanned_last()), groups.length(), percentile_position(op, groups), false,
             op.output(0));
}

Expr differs_from_previous(const NDArray& sorted) { return sorted[Slice{1}] != sorted[Slice{0, -1}]; }

Shapes unique_shapes(const OpContext& op, bool with_counts) {
  const NDArray& x = op.input(0);
  const int64_t count = x.size() == 0 ? 0 : 1 + sum(differs_from_previous(sort(x.flatten()))).item<int64_t>();
  Shapes shapes{{{count}, x.dtype()}, {{x.size()}, DType::Int64}};
  if (with_counts) shapes.push_back({{count}, DType::Int64});
  return shapes;
}

// A stable sort puts equal elements in runs, each of which starts with its first appearance.
void unique(const OpContext& op) {
  const NDArray x = op.input(0).flatten();
  const int64_t size = x.size();
  if (size == 0) return;
  const NDArray order = argsort(x);
  // One more run starts past the end.
  const NDArray starts_run = ones({size + 1}, DType::Bool);
  starts_run[Slice{1, size}] = differs_from_previous(picked(x, order));
  const NDArray bounds = backend::true_positions(starts_run);
  const NDArray firsts = picked(order, bounds[Slice{0, -1}]);
  const NDArray runs_by_appearance = argsort(firsts);
  op.output(0).assign(picked(x, picked(firsts, runs_by_appearance)));

  const NDArray run_numbers = starts_run[Slice{1}].astype(DType::Int64).reshape({1, size, 1});
  backend::scan(run_numbers, {.exclusive = true}, run_numbers);
  const NDArray labels = placed(positions(firsts.shape()), runs_by_appearance);
  op.output(1).assign(placed(picked(labels, run_numbers), order));
  if (op.outputs.size() > 2) op.output(2).assign(picked(bounds[Slice{1}] - bounds[Slice{0, -1}], runs_by_appearance));
}

OpDef unique_op(std::string name, bool with_counts) {
  OpDef op{
      .name = std::move(name),
      .summary = std::string("The distinct elements in order of appearance, and each element's position among them") +
                 (with_counts ? "; then how often each occurs" : ""),
      .inputs = {{"x", kNumbers, Presence::Required, true}},
      .outputs = {{"values"}, {"positions"}},
      .listing = {1, with_counts ? 3 : 2},
      .shape = [with_counts](const OpContext& call) { return unique_shapes(call, with_counts); },
      .run = unique};
  if (with_counts) op.outputs.push_back({"counts"});
  return op;
}

NDArray is_kept(const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray& removed = op.input(1);
  require(x.dtype() == removed.dtype(), "x {} and removed {} need one dtype", x, removed);
  const DType type = is_float(x.dtype()) ? DType::Float64 : DType::Int64;
  return is_missing(x.astype(type).flatten(), sort(removed.astype(type).flatten()));
}

Shapes difference_shapes(const OpContext& op) {
  const Dims shape{sum(is_kept(op)).item<int64_t>()};
  return {{shape, op.input(0).dtype()}, {shape, DType::Int64}};
}

void list_difference(const OpContext& op) {
  const NDArray kept = backend::true_positions(is_kept(op));
  op.output(0).assign(picked(op.input(0), kept));
  op.output(1).assign(kept);
}

}  // namespace

void add_ordering(OpList& ops) {
  const Port k{"k", kNumbers, Presence::Optional, true};
  ops.push_back({.name = "top_k",
                 .summary =
                     "The k largest elements along the last axis, and their positions. Ties go to the first, and "
                     "NaN ranks last. Unless sorted, they keep x's order",
                 .arguments = "ints: k = 1, unless it is an input; bools: sorted = true. Or ints: sorted, k",
                 .inputs = {{"x"}, k},
                 .outputs = {{"values"}, {"positions"}},
                 .listing = {1, 2, false, 0, -1},
                 .shape = top_shapes,
                 .run = top_k});
  ops.push_back({.name = "in_top_k",
                 .summary = "Whether each row's prediction for its target is finite, with fewer than k above it",
                 .arguments = "ints: k, unless it is an input",
                 .inputs = {{"predictions"}, {"targets"}, k},
                 .outputs = {{"z"}},
                 .listing = {2, 1, true, 0, 1},
                 .shape = in_top_shape,
                 .run = in_top_k});
  ops.push_back({.name = "nth_element",
                 .summary = "The element that sorting the last axis would put at position n",
                 .arguments = "ints: descending = 0",
                 .inputs = {{"x"}, {"n"}},
                 .outputs = {{"z"}},
                 .listing = {2, 1},
                 .shape = nth_shape,
                 .run = nth_element});
  ops.push_back(
      {.name = "percentile",
       .summary = "The element q% of the way up the sorted elements along the axes",
       .arguments = "ints: axes = all; floats: q, interpolation = 2 (0 lower, 1 higher, 2 nearest), keepDims = 0",
       .inputs = {{"x"}},
       .outputs = {{"z"}},
       .listing = {1, 1, false, 1, -2},
       .shape = percentile_shape,
       .run = percentile});
  ops.push_back(unique_op("unique", false));
  ops.push_back(unique_op("unique_with_counts", true));
  ops.push_back({.name = "listdiff",
                 .summary = "The elements of x that are not in removed, and their positions",
                 .inputs = {{"x", kNumbers, Presence::Required, true}, {"removed", kNumbers, Presence::Required, true}},
                 .outputs = {{"values"}, {"positions"}},
                 .listing = {2, 2},
                 .shape = difference_shapes,
                 .run = list_difference});
}

}  // namespace nd4j::ops
