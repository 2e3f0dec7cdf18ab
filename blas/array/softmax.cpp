#include "backend/primitives.h"
#include "core/dtypes.h"
#include "core/overlap.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"

namespace nd4j {
namespace {

using backend::RowNorm;

void normalize(RowNorm norm, const NDArray& x, int64_t axis, const NDArray& out) {
  require(out.shape() == x.shape() && is_float(out.dtype()), "x {} needs a float output of its shape, but got {}", x,
          out);
  if (x.rank() == 0) return normalize(norm, x.expand_dims(0), axis, out.expand_dims(0));
  const int at = resolve_axis(axis, x.rank());
  if (x.size() == 0) return;
  require(x.data() != nullptr && out.data() != nullptr, "an array has a shape but no memory");
  require_writable(out);
  const bool is_safe = !may_overlap(x, out) || same_elements(x, out);
  if (is_safe && x.dtype() == out.dtype() && backend::normalize_rows(norm, x, at, out)) return;

  const Expr values = cast(x, compute_type(promote(x.dtype(), out.dtype())));
  const Expr shifted = values - max(values, at, true);
  const NDArray total = sum(exp(shifted), at, true);
  out.assign(norm == RowNorm::Softmax ? exp(shifted) * NDArray(reciprocal(total)) : shifted - NDArray(log(total)));
}

NDArray output_for(const NDArray& x) { return empty(x.shape(), real_type(x.dtype()), x.order()); }

}  // namespace

void softmax(const NDArray& x, int64_t axis, const NDArray& out) {
  named("softmax", [&] { normalize(RowNorm::Softmax, x, axis, out); });
}

void log_softmax(const NDArray& x, int64_t axis, const NDArray& out) {
  named("log_softmax", [&] { normalize(RowNorm::LogSoftmax, x, axis, out); });
}

NDArray softmax(const NDArray& x, int64_t axis) {
  NDArray out = output_for(x);
  softmax(x, axis, out);
  return out;
}

NDArray log_softmax(const NDArray& x, int64_t axis) {
  NDArray out = output_for(x);
  log_softmax(x, axis, out);
  return out;
}

}  // namespace nd4j
