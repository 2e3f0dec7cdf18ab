#include "backend/primitives.h"
#include "core/dtypes.h"
#include "core/overlap.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"

namespace nd4j {
namespace {

Dims batch_shape(const Dims& shape) { return {shape.begin(), shape.end() - std::min<size_t>(shape.size(), 2)}; }

View with_batches(const View& matrices, const Dims& product_shape) {
  Dims shape = batch_shape(product_shape);
  shape.append(matrices.shape().end() - 2, matrices.shape().end());
  return matrices.broadcast(shape);
}

void launch(const View& a, const View& b, const View& c, double alpha, double beta) {
  backend::Matmul(a, b, c).run(a, b, c, alpha, beta);
}

// All three have one dtype that the backend takes.
void multiply(const View& a, const View& b, const View& c, double alpha, double beta) {
  if (b.rank() == 1) return multiply(a, b.expanded(1), c.expanded(-1), alpha, beta);
  if (a.rank() == 1) return multiply(a.expanded(0), b, c.expanded(-2), alpha, beta);
  if (c.rank() == 2) return launch(a, b, c, alpha, beta);
  if (b.rank() == 2) {
    // One tall product is faster than a batch of short ones.
    const std::optional<View> tall_a = a.reshaped({-1, a.shape(-1)});
    const std::optional<View> tall_c = c.reshaped({-1, c.shape(-1)});
    if (tall_a && tall_c) return launch(*tall_a, b, *tall_c, alpha, beta);
  }
  launch(with_batches(a, c.shape()), with_batches(b, c.shape()), c, alpha, beta);
}

// Wrapping products do not depend on sign, and narrow ones are the low bits of wider ones.
DType working_type(DType dtype) { return is_float(dtype) ? dtype : size_of(dtype) == 8 ? DType::Int64 : DType::Int32; }

NDArray converted(const NDArray& x, DType dtype) { return x.dtype() == dtype ? x : x.astype(dtype); }

bool is_small_integer(double value) {
  return value >= -0x1p31 && value < 0x1p31 && value == static_cast<int32_t>(value);
}

void multiply_into(const NDArray& a, const NDArray& b, const NDArray& out, double alpha, double beta) {
  const DType dtype = promote(a.dtype(), b.dtype());
  require(dtype != DType::Utf8, "needs numbers, but got dtype utf8");
  if (out.size() == 0) return;
  require(out.data() != nullptr && (a.size() == 0 || (a.data() != nullptr && b.data() != nullptr)),
          "an array has a shape but no memory");
  require_writable(out);
  const DType type = working_type(is_float(out.dtype()) ? promote(dtype, out.dtype()) : dtype);
  const bool scales_itself = is_float(type) || (alpha == 1 && beta == 0);
  if (a.size() > 0 && out.dtype() == type && scales_itself && !may_overlap(a, out) && !may_overlap(b, out)) {
    if (a.dtype() == type && b.dtype() == type) return multiply(a, b, out, alpha, beta);
    return multiply(converted(a, type), converted(b, type), out, alpha, beta);
  }

  const NDArray product = empty(out.shape(), compute_type(type));
  if (a.size() == 0) {
    product.assign(0);
  } else {
    multiply(converted(a, product.dtype()), converted(b, product.dtype()), product, 1, 0);
  }
  // Whole factors keep integers exact.
  const auto factor = [](double value) {
    return is_small_integer(value) ? Scalar(static_cast<int32_t>(value)) : Scalar(value);
  };
  const Expr scaled = cast(product, is_float(type) ? product.dtype() : dtype) * factor(alpha);
  out.assign(beta == 0 ? scaled : scaled + out * factor(beta));
}

}  // namespace

Dims matmul_shape(const Dims& a, const Dims& b) {
  return named("matmul", [&] {
    require(!a.empty() && !b.empty(), "needs vectors or matrices, but got shapes {} and {}", a, b);
    const int64_t depth = b[b.size() - std::min<size_t>(b.size(), 2)];
    require(a.back() == depth, "a {} has {} columns, but b {} has {} rows", a, a.back(), b, depth);
    Dims shape = broadcast_shapes(batch_shape(a), batch_shape(b));
    if (a.size() > 1) shape.push_back(a[a.size() - 2]);
    if (b.size() > 1) shape.push_back(b.back());
    return shape;
  });
}

NDArray matmul(const NDArray& a, const NDArray& b) {
  return named("matmul", [&] {
    NDArray out = empty(matmul_shape(a.shape(), b.shape()), promote(a.dtype(), b.dtype()));
    multiply_into(a, b, out, 1, 0);
    return out;
  });
}

void matmul(const NDArray& a, const NDArray& b, const NDArray& out, double alpha, double beta) {
  named("matmul", [&] {
    const Dims shape = matmul_shape(a.shape(), b.shape());
    require(out.shape() == shape, "the product of {} and {} has shape {}, but the output has {}", a.shape(), b.shape(),
            shape, out.shape());
    multiply_into(a, b, out, alpha, beta);
  });
}

}  // namespace nd4j
