// Changes of dtype, by value or by bits, and the dtypes' limits.

#include <cfloat>

#include "core/dtypes.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "ops/maths/topic.h"

namespace nd4j::ops {
namespace {

OpDef conversion(std::string name, DType dtype) {
  return {.name = std::move(name),
          .summary = "x as " + describe(dtype),
          .inputs = {{"x"}},
          .outputs = {{"z"}},
          .listing = {1, 1, true},
          .expressions = [dtype](const OpContext& op, Exprs& out) { out.push_back(cast(op.input(0), dtype)); }};
}

DType wanted_dtype(const OpContext& op) {
  const DType dtype = op.ints.empty() && !op.dtypes.empty() ? op.dtypes[0] : dtype_from_code(op.int_arg(0, "dtype"));
  require(dtype != DType::Utf8, "dtype {} is not a number or bool", dtype);
  return dtype;
}

Shapes bitcast_shape(const OpContext& op) {
  const NDArray& x = op.input(0);
  const DType dtype = wanted_dtype(op);
  const auto from = static_cast<int64_t>(size_of(x.dtype()));
  const auto to = static_cast<int64_t>(size_of(dtype));
  Dims shape = x.shape();
  if (from > to) shape.push_back(from / to);
  if (from < to) {
    const bool fits = x.rank() > 0 && x.shape(-1) == to / from;
    require(fits || x.size() == 0, "x {} needs a last axis of extent {} to become {}", x, to / from, dtype);
    if (fits) shape.pop_back();
  }
  return {{shape, dtype}};
}

// The array's memory as unsigned parts of this many bytes. An element of several parts gives a new last axis.
NDArray as_parts(const NDArray& array, size_t bytes) {
  const DType part = integer_type(bytes, false);
  const auto count = static_cast<int64_t>(size_of(array.dtype()) / bytes);
  if (count == 1) return array.reinterpreted(part);
  Dims shape = array.shape();
  Dims strides = array.strides();
  for (int64_t& stride : strides) stride *= count;
  shape.push_back(count);
  strides.push_back(1);
  return View(array.data(), part, shape, strides, array.owner());
}

void bitcast(const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray& out = op.output(0);
  if (x.size() == 0) return;
  const size_t bytes = std::min(size_of(x.dtype()), size_of(out.dtype()));
  const NDArray parts = as_parts(x, bytes);
  // A bool may hold only 0 or 1.
  out.dtype() == DType::Bool ? out.assign(parts) : as_parts(out, bytes).assign(parts);
}

Scalar limit_of(DType dtype, bool largest) {
  switch (dtype) {
    case DType::Float16: return largest ? 65504 : 0x1p-14;
    case DType::BFloat16: return largest ? 0x1.fep127 : 0x1p-126;
    case DType::Float32: return largest ? FLT_MAX : FLT_MIN;
    case DType::Float64: return largest ? DBL_MAX : DBL_MIN;
    default: return largest ? highest_value(dtype) : lowest_value(dtype);
  }
}

Shapes packed_shape(const OpContext& op) {
  const NDArray& x = op.input(0);
  require(x.rank() > 0 && x.shape(-1) % 8 == 0, "x {} needs a last axis whose extent is a multiple of 8", x);
  require(op.input(1).size() == 1, "threshold {} is not one number", op.input(1));
  Dims shape = x.shape();
  shape.back() /= 8;
  return {{shape, DType::UInt8}};
}

void pack_comparisons(const OpContext& op) {
  const NDArray& x = op.input(0);
  if (x.size() == 0) return;
  // Eight flags fill a word, a byte each. The product gathers them in its top byte, with the first one highest.
  constexpr uint64_t kGather = 0x8040201008040201;
  const NDArray words = empty(op.output(0).shape(), DType::UInt64);
  const NDArray flags = as_parts(words, 1).reshape(x.shape()).reinterpreted(DType::Bool);
  flags.assign(x.dtype() == DType::Bool ? Expr(x) : x > op.input(1).squeeze());
  op.output(0).assign(right_shift(words * kGather, 56));
}

}  // namespace

void add_conversions(OpList& ops) {
  ops.push_back(conversion("to_double", DType::Float64));
  ops.push_back(conversion("to_float16", DType::Float16));
  ops.push_back(conversion("to_float32", DType::Float32));
  ops.push_back(conversion("to_int32", DType::Int32));
  ops.push_back(conversion("to_int64", DType::Int64));
  ops.push_back(conversion("to_uint32", DType::UInt32));
  ops.push_back(conversion("to_uint64", DType::UInt64));
  ops.push_back(
      {.name = "bitcast",
       .synonyms = {"BitCast"},
       .summary = "x's bytes as another dtype; a narrower one adds a last axis, and a wider one takes it away",
       .arguments = "ints: dtype",
       .inputs = {{"x"}},
       .outputs = {{"z"}},
       .listing = {1, 1, false, 0, 1},
       .shape = bitcast_shape,
       .run = bitcast});
  ops.push_back(
      {.name = "min_max_datatype",
       .summary = "A dtype's largest finite value, or its smallest, which for a float is the least positive normal one",
       .arguments = "ints: dtype, wantMax",
       .outputs = {{"z"}},
       .listing = {-2, 1, false, 0, 2},
       .expressions = [](const OpContext& op, Exprs& out) {
         const DType dtype = wanted_dtype(op);
         out.push_back(cast(limit_of(dtype, op.int_arg(1, "wantMax") != 0), dtype));
       }});
  ops.push_back(
      {.name = "compare_and_bitpack",
       .summary =
           "x > threshold, or a bool x itself, with eight results along the last axis to a uint8, high bit first",
       .inputs = {{"x"}, {"threshold"}},
       .outputs = {{"z", kIntegers}},
       .listing = {2, 1},
       .shape = packed_shape,
       .run = pack_comparisons});
}

}  // namespace nd4j::ops
