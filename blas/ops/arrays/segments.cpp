// Reductions over the slices that share a segment id, and their gradients.

#include <limits>
#include <tuple>

#include "array/indexing.h"
#include "core/dtypes.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"
#include "ops/arrays/moving.h"
#include "ops/gradients.h"

namespace nd4j::ops {
namespace {

enum class Kind : uint8_t { Sum, Mean, SqrtN, Prod, Max, Min };

struct Form {
  Kind kind;
  bool is_sorted;
};

// ND4J passes [1, n] or [n, 1] for a vector of ids.
NDArray ids_of(const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray& ids = op.input(1);
  const bool is_vector = ids.rank() == 2 && x.rank() > 0 && ids.size() == x.shape(0) && ids.shape(0) == 1 &&
                         (x.rank() == 1 || x.shape(0) != 1);
  const bool is_column = ids.rank() == 2 && ids.shape(1) == 1 && (x.rank() < 2 || x.shape(1) != 1);
  return is_vector ? ids.selected(0, 0) : is_column ? ids.selected(1, 0) : View(ids);
}

int64_t count_sorted_segments(const NDArray& ids) {
  require(ids.rank() == 1, "the ids must be a vector, but are {}", ids);
  return ids.size() == 0 ? 0 : std::clamp<int64_t>(ids[-1].item<int64_t>(), -1, kMaxElements) + 1;
}

// Negative ids belong to no segment.
NDArray checked_ids(const NDArray& ids, int64_t segments, bool is_sorted) {
  if (!is_sorted) return checked_positions(ids, segments, Negatives::Keep);
  require(ids.rank() == 1, "the ids must be a vector, but are {}", ids);
  require(ids.size() < 2 || !any(ids.slice(0, 1, ids.size()) < ids.slice(0, 0, -1)).item<bool>(),
          "the ids must be in ascending order");
  return checked_positions(ids, segments);
}

// Each segment's count of slices, shaped to broadcast over a result of this rank.
NDArray sizes_of(const NDArray& ids, const Dims& shape) {
  Dims column(shape.size(), 1);
  column[0] = shape[0];
  return count_positions(ids, shape[0]).reshape(column);
}

NDArray divisors(Kind kind, const NDArray& ids, const Dims& shape, DType dtype) {
  const Expr sizes = cast(maximum(sizes_of(ids, shape), 1), dtype);
  return kind == Kind::Mean ? sizes : sqrt(sizes);
}

// What TensorFlow gives for the extreme of an empty segment.
Scalar empty_extreme(Form form, DType dtype) {
  if (form.is_sorted) return 0;
  const bool is_max = form.kind == Kind::Max;
  if (!is_float(dtype)) return is_max ? lowest_value(dtype) : highest_value(dtype);
  const double largest = dtype == DType::Float16    ? 65504
                         : dtype == DType::BFloat16 ? 0x1.fep127
                         : dtype == DType::Float32  ? std::numeric_limits<float>::max()
                                                    : std::numeric_limits<double>::max();
  return is_max ? -largest : largest;
}

void reduce_segments(Form form, const NDArray& x, const NDArray& ids, const NDArray& z) {
  const DType dtype = z.dtype();
  if (z.size() == 0) return;
  if (form.kind == Kind::Max || form.kind == Kind::Min) {
    const bool is_max = form.kind == Kind::Max;
    const Expr start = cast(is_max ? lowest_value(dtype) : highest_value(dtype), dtype);
    z.assign(NDArray(where(sizes_of(ids, z.shape()) > 0, start, cast(empty_extreme(form, dtype), dtype))));
    return scatter_rows(is_max ? Combine::Max : Combine::Min, z, ids, x);
  }
  if (form.kind == Kind::Sum || form.kind == Kind::Prod) {
    z.assign(form.kind == Kind::Sum ? 0 : 1);
    return scatter_rows(form.kind == Kind::Sum ? Combine::Add : Combine::Multiply, z, ids, x);
  }
  // A mean may fit a dtype whose sum does not.
  const DType wide = scatter_type(dtype);
  const NDArray sums = wide == dtype ? z : empty(z.shape(), wide);
  reduce_segments({Kind::Sum}, x, ids, sums);
  const bool is_whole = form.kind == Kind::Mean && !is_float(wide);
  const NDArray divisor = divisors(form.kind, ids, z.shape(), is_whole ? wide : real_type(wide));
  z.assign(is_whole ? trunc_divide(sums, divisor) : sums / divisor);
}

OpDef forward_op(const std::string& name, const std::string& result, Form form) {
  OpDef op{.name = name,
           .summary = "For each id, the " + result + " of the slices of x that have it",
           .inputs = {{"x"}, {"ids", kNumbers, Presence::Required, form.is_sorted}},
           .outputs = {{"z"}},
           .listing = {2, 1}};
  const bool is_extreme = form.kind == Kind::Max || form.kind == Kind::Min;
  if (form.is_sorted) {
    op.summary += std::string("; the ids ascend") + (is_extreme ? ", and an absent one gives 0" : "");
  } else {
    op.summary += std::string("; negative ids are left out") +
                  (is_extreme ? ", and an absent one gives the dtype's far finite limit" : "");
    op.arguments = "ints: the count of segments, unless `count` is given";
    op.inputs.push_back(shaping("count", Presence::Optional));
  }
  op.shape = [form](const OpContext& call) -> Shapes {
    const NDArray ids = ids_of(call);
    const Dims slice = slice_shape(call.input(0), ids);
    const int64_t segments = form.is_sorted      ? count_sorted_segments(ids)
                             : call.has_input(2) ? integer_of(call, 2)
                                                 : call.int_arg(0, "count");
    require(segments >= 0, "the count of segments is {}", segments);
    return {{with_rows(segments, slice), call.input(0).dtype()}};
  };
  op.run = [form](const OpContext& call) {
    const NDArray& z = call.output(0);
    reduce_segments(form, call.input(0), checked_ids(ids_of(call), z.shape(0), form.is_sorted), z);
  };
  return op;
}

// The gradient's own extent counts the segments, since Java does not know their number if that was an input.
int64_t count_gradient_segments(const OpContext& op, const NDArray& ids, const Dims& slice, bool is_sorted) {
  if (is_sorted) return count_sorted_segments(ids);
  if (op.input(2).rank() == std::ssize(slice) + 1) return op.input(2).shape(0);
  return op.has_input(3) ? integer_of(op, 3) : op.int_arg(0, "count");
}

void segment_gradient(const OpContext& op, Form form) {
  const NDArray& x = op.input(0);
  const NDArray& dx = op.output(0);
  const NDArray given_ids = ids_of(op);
  const Dims slice = slice_shape(x, given_ids);
  const Dims shape = with_rows(count_gradient_segments(op, given_ids, slice, form.is_sorted), slice);
  const NDArray gradient = incoming_gradient(op.input(2), shape);
  const NDArray ids = checked_ids(given_ids, shape[0], form.is_sorted);
  op.output(1).assign(op.input(1));
  if (dx.size() == 0 || gradient.size() == 0) return dx.assign(0);

  const bool leaves_some_out = !form.is_sorted && ids.min().item<int64_t>() < 0;
  const NDArray sources = leaves_some_out ? NDArray(maximum(ids, 0)) : ids;
  // Writes each slice's own segment of `values`.
  const auto spread = [&](const NDArray& values, const NDArray& target) {
    gather_slices(values.dtype() == target.dtype() ? values : values.astype(target.dtype()), 0, sources, target);
    return target;
  };
  const auto reduced = [&](Kind kind, const NDArray& values) {
    NDArray result = empty(shape, values.dtype());
    reduce_segments({kind, form.is_sorted}, values, ids, result);
    return result;
  };

  if (form.kind == Kind::Sum) {
    spread(gradient, dx);
  } else if (form.kind == Kind::Mean || form.kind == Kind::SqrtN) {
    spread(gradient / divisors(form.kind, ids, shape, compute_type(dx.dtype())), dx);
  } else if (form.kind != Kind::Prod) {
    const NDArray extremes = spread(reduced(form.kind, x), empty(x.shape(), x.dtype()));
    dx.assign(where(x == extremes, spread(gradient, dx), 0));
  } else if (!any(x == 0).item<bool>()) {
    dx.assign(spread(gradient * reduced(Kind::Prod, x), dx) / x);
  } else {
    // Only an element with no other zero in its segment has a gradient.
    const NDArray is_zero = cast(x == 0, DType::Int32);
    const NDArray factors = where(x == 0, 1, x);
    const NDArray zeros = spread(reduced(Kind::Sum, is_zero), empty(x.shape(), DType::Int32));
    dx.assign(where(zeros == is_zero, spread(gradient * reduced(Kind::Prod, factors), dx) / factors, 0));
  }
  if (leaves_some_out) {
    Dims column = given_ids.shape();
    column.resize(x.rank(), 1);
    dx.assign(where(ids.reshape(column) < 0, 0, dx));
  }
}

OpDef gradient_op(const std::string& name, Form form) {
  const bool is_extreme = form.kind == Kind::Max || form.kind == Kind::Min;
  OpDef op{.name = name + "_bp",
           .summary =
               "Gradient of `" + name + (is_extreme ? "`, given in full to each tie" : "`") + ", and a copy of the ids",
           .inputs = {{"x", kFloats}, {"ids"}, {"dOut", kFloats}},
           .outputs = {{"dX", kFloats}, {"ids"}},
           .listing = {3, 2, false, 0, form.is_sorted ? 0 : 1},
           .shape = [](const OpContext& call) -> Shapes {
             slice_shape(call.input(0), ids_of(call));
             return {shape_like(call.input(0)), shape_like(call.input(1))};
           },
           .run = [form](const OpContext& call) { segment_gradient(call, form); }};
  if (!form.is_sorted) {
    op.arguments = "ints: the count of segments, if neither dOut nor `count` gives it";
    op.inputs.push_back({"count", kNumbers, Presence::Optional});
  }
  return op;
}

}  // namespace

void add_segments(OpList& ops) {
  const std::tuple<std::string, std::string, Kind> kinds[] = {{"sum", "sum", Kind::Sum},
                                                              {"mean", "mean", Kind::Mean},
                                                              {"sqrt_n", "sum over the root of the count", Kind::SqrtN},
                                                              {"prod", "product", Kind::Prod},
                                                              {"max", "maximum", Kind::Max},
                                                              {"min", "minimum", Kind::Min}};
  for (const auto& [suffix, result, kind] : kinds) {
    for (const bool is_sorted : {true, false}) {
      if (is_sorted && kind == Kind::SqrtN) continue;
      const std::string name = (is_sorted ? "segment_" : "unsorted_segment_") + suffix;
      ops.push_back(forward_op(name, result, {kind, is_sorted}));
      ops.push_back(gradient_op(name, {kind, is_sorted}));
    }
  }
}

}  // namespace nd4j::ops
