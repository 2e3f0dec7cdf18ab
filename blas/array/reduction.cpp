#include <cmath>

#include "array/evaluate.h"
#include "array/expr_builder.h"
#include "backend/primitives.h"
#include "core/overlap.h"
#include "nd4j/elementwise.h"
#include "nd4j/functions.h"

namespace nd4j {
namespace {

// The type in which the backend reduces, for a result of `dtype`.
DType working_type(const Expr& input, Reducer reducer, DType dtype) {
  const DType held = compute_type(held_type(input));
  if (reducer == Reducer::Max || reducer == Reducer::Min) return held;
  if (reducer == Reducer::ArgMax || reducer == Reducer::ArgMin) return size_of(held) < 4 ? DType::Int32 : held;
  if (is_float(dtype) || reducer > Reducer::Product) {
    const DType source = input.dtype() == DType::Bool && is_float(held) ? held : real_type(input.dtype());
    return dtype == DType::Float64 ? dtype : compute_type(source);
  }
  // A block's sum of small unsigned values is exact in 32 bits, and blocks add up in 64.
  const bool is_small = input.dtype() == DType::Bool || input.dtype() == DType::UInt8 || input.dtype() == DType::UInt16;
  if (is_float(held)) return held;
  return size_of(dtype) <= 4 || (is_small && reducer == Reducer::Sum) ? DType::Int32 : DType::Int64;
}

Scalar result_of_nothing(const Reduction& reduction) {
  const ReduceSpec& spec = reduction.spec();
  const DType dtype = reduction.input().dtype();
  if (spec.reducer == Reducer::Max) return lowest_value(dtype);
  if (spec.reducer == Reducer::Min) return highest_value(dtype);
  return (spec.reducer == Reducer::Product ? 1 : 0) / spec.divisor;
}

DType sum_dtype(const Operand& x) {
  const DType dtype = operand_dtype(x);
  return is_float(dtype) ? dtype : is_unsigned(dtype) ? DType::UInt64 : DType::Int64;
}

DType mean_dtype(const Operand& x) { return is_float(operand_dtype(x)) ? operand_dtype(x) : DType::Float64; }

Expr truth(const Operand& x) { return operand_dtype(x) == DType::Bool ? Expr(x) : x != 0; }

void check_and_prepare(const Reduction& reduction, Expr& input) {
  const ReduceSpec& spec = reduction.spec();
  require((spec.axes & ~all_axes(input.rank())) == 0, "an axis is out of range for shape {}", input.shape());
  require(reduction.dtype() != DType::Utf8, "cannot reduce numbers to dtype utf8");
  const bool needs_elements = spec.reducer == Reducer::ArgMax || spec.reducer == Reducer::ArgMin;
  require(!needs_elements || reduction.count() > 0, "shape {} has no elements along the reduced axes", input.shape());
  ExprBuilder::hold_as(input, working_type(input, spec.reducer, reduction.dtype()));
}

// `output` has the reduction's shape, with or without the reduced axes, and overlaps no input.
void run(const Reduction& reduction, const NDArray& output) {
  if (output.size() == 0) return;
  if (reduction.count() == 0) return output.assign(cast(result_of_nothing(reduction), reduction.dtype()));
  const Expr& input = reduction.input();
  require(has_memory(input.program()) && output.data() != nullptr, "an array has a shape but no memory");
  if (output.rank() == input.rank()) return backend::reduce(input.program(), input.shape(), reduction.spec(), output);

  const AxisSet axes = reduction.spec().axes;
  Dims strides;
  const int64_t* next = output.strides().begin();
  for (int axis = 0; axis < input.rank(); ++axis) strides.push_back(contains(axes, axis) ? 0 : *next++);
  backend::reduce(input.program(), input.shape(), reduction.spec(),
                  output.restrided(reduced_shape(input.shape(), axes, true), strides));
}

}  // namespace

Reduction::Reduction(const Operand& input, const ReduceSpec& spec, DType dtype, bool keepdims)
    : input_(input), spec_(spec), dtype_(dtype), keepdims_(keepdims) {
  check_and_prepare(*this, input_);
}

Reduction::Reduction(const char* name, Reducer reducer, const Operand& x, const Axes& axes, bool keepdims,
                     DType dtype) try
    : input_(x), spec_{reducer, resolve_axes(axes.list, input_.rank())}, dtype_(dtype), keepdims_(keepdims) {
  check_and_prepare(*this, input_);
} catch (const Error& error) {
  throw Error(name, error.cause());
}

int64_t Reduction::count() const {
  int64_t count = 1;
  for (int axis = 0; axis < input_.rank(); ++axis) count *= contains(spec_.axes, axis) ? input_.shape()[axis] : 1;
  return count;
}

NDArray Reduction::eval() const {
  NDArray result = View::allocate(shape(), dtype_);
  run(*this, result);
  return result;
}

void NDArray::assign(const Reduction& value) const {
  const Expr& input = value.input();
  require(shape() == reduced_shape(input.shape(), value.spec().axes, rank() == input.rank()),
          "assign: cannot write a reduction of shape {} to shape {}", value.shape(), shape());
  require_writable(*this);
  const auto overlaps = [&](const View& view) { return view.data() != nullptr && may_overlap(view, *this); };
  // An integer result must wrap to its own dtype before it is converted.
  const bool converts_directly = dtype() == value.dtype() || (is_float(dtype()) && is_float(value.dtype()));
  if (converts_directly && std::ranges::none_of(input.program().inputs, overlaps)) return run(value, *this);
  assign(value.eval().reshape(shape()));
}

Reduction Reduction::sum(const Operand& x, const Axes& axes, bool keepdims) {
  return {"sum", Reducer::Sum, x, axes, keepdims, sum_dtype(x)};
}

Reduction Reduction::prod(const Operand& x, const Axes& axes, bool keepdims) {
  return {"prod", Reducer::Product, x, axes, keepdims, sum_dtype(x)};
}

Reduction Reduction::max(const Operand& x, const Axes& axes, bool keepdims) {
  return {"max", Reducer::Max, x, axes, keepdims, operand_dtype(x)};
}

Reduction Reduction::min(const Operand& x, const Axes& axes, bool keepdims) {
  return {"min", Reducer::Min, x, axes, keepdims, operand_dtype(x)};
}

Reduction Reduction::argmax(const Operand& x, const Axes& axes, bool keepdims) {
  return {"argmax", Reducer::ArgMax, x, axes, keepdims, DType::Int64};
}

Reduction Reduction::argmin(const Operand& x, const Axes& axes, bool keepdims) {
  return {"argmin", Reducer::ArgMin, x, axes, keepdims, DType::Int64};
}

Reduction Reduction::any(const Operand& x, const Axes& axes, bool keepdims) {
  return {"any", Reducer::Max, truth(x), axes, keepdims, DType::Bool};
}

Reduction Reduction::all(const Operand& x, const Axes& axes, bool keepdims) {
  return {"all", Reducer::Min, truth(x), axes, keepdims, DType::Bool};
}

Reduction Reduction::norm(const Operand& x, const Axes& axes, bool keepdims) {
  return {"norm", Reducer::Norm, x, axes, keepdims, mean_dtype(x)};
}

Reduction Reduction::mean(const Operand& x, const Axes& axes, bool keepdims) {
  Reduction reduction("mean", Reducer::Sum, x, axes, keepdims, mean_dtype(x));
  reduction.spec_.divisor = static_cast<double>(reduction.count());
  return reduction;
}

Reduction Reduction::var(const Operand& x, const Axes& axes, bool keepdims, int ddof) {
  Reduction reduction("var", Reducer::SquaredDeviations, x, axes, keepdims, mean_dtype(x));
  reduction.spec_.divisor = static_cast<double>(std::max<int64_t>(reduction.count() - ddof, 0));
  return reduction;
}

Reduction Reduction::stddev(const Operand& x, const Axes& axes, bool keepdims, int ddof) {
  Reduction reduction = named("stddev", [&] { return var(x, axes, keepdims, ddof); });
  reduction.spec_.root = true;
  return reduction;
}

NDArray NDArray::sum(const Axes& axes, bool keepdims) const { return nd4j::sum(*this, axes, keepdims); }
NDArray NDArray::mean(const Axes& axes, bool keepdims) const { return nd4j::mean(*this, axes, keepdims); }
NDArray NDArray::max(const Axes& axes, bool keepdims) const { return nd4j::max(*this, axes, keepdims); }
NDArray NDArray::min(const Axes& axes, bool keepdims) const { return nd4j::min(*this, axes, keepdims); }
NDArray NDArray::argmax(const Axes& axes, bool keepdims) const { return nd4j::argmax(*this, axes, keepdims); }
NDArray NDArray::argmin(const Axes& axes, bool keepdims) const { return nd4j::argmin(*this, axes, keepdims); }

bool array_equal(const Operand& a, const Operand& b) {
  return Expr(a).shape() == Expr(b).shape() && all(a == b).item<bool>();
}

bool allclose(const Operand& a, const Operand& b, double rtol, double atol) {
  return named("allclose", [&] {
    const Expr x = cast(a, DType::Float64);
    const Expr y = cast(b, DType::Float64);
    return all((x == y) | (isfinite(y) & (abs(x - y) <= atol + rtol * abs(y)))).item<bool>();
  });
}

}  // namespace nd4j
