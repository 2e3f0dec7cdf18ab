#include "backend/cpu/conversion.h"

#include "core/dtypes.h"

namespace nd4j::cpu {
namespace {

DType hub(DType from, DType to) {
  if (from == DType::Bool) return DType::UInt8;
  if (is_half(from)) return DType::Float32;
  if (is_float(from)) {
    if (size_of(to) < 4) return DType::Int32;
    return from == DType::Float32 ? DType::Float64 : DType::Int64;
  }
  if (to == DType::Bool) return integer_type(size_of(from), true);
  if (is_integer(to)) {
    if (size_of(to) == size_of(from)) return to;
    // Widening extends by the source's sign. Narrowing keeps the low bits, whatever the signs.
    if (size_of(from) < 4) return DType::Int32;
    if (size_of(to) == 8) return DType::Int64;
    if (is_unsigned(from)) return integer_type(size_of(from), true);
    return from == DType::Int64 ? DType::Int32 : integer_type(size_of(to), true);
  }
  if (size_of(from) < 4) return DType::Int32;
  return from == DType::UInt32 ? DType::Int64 : DType::Float64;
}

}  // namespace

Conversion next_conversion(const Kernels& kernels, DType from, DType to) {
  const MapKernel* from_source = kernels.convert[slot(from)];
  const DType next = from_source[slot(to)] != nullptr ? to : hub(from, to);
  return {next, from_source[slot(next)]};
}

}  // namespace nd4j::cpu
