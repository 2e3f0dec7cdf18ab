#include "ops/convolution/convolution.h"

#include "backend/loop.h"
#include "backend/tasks.h"
#include "core/dtypes.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"

namespace nd4j::ops {
namespace {

using Pass = backend::ConvolutionPass;

// The weights' gradient is summed in at most this many parts.
constexpr int64_t kMostParts = 16;

// A dense array with the axes of `shape`, stored with the first of them in the place of the one at `position`.
NDArray empty_with_batch_at(const Dims& shape, int position, DType dtype) {
  Dims stored = shape;
  std::rotate(stored.begin(), stored.begin() + 1, stored.begin() + position + 1);
  element_count(stored);  // Refuses a size whose strides would overflow.
  Dims strides = dense_strides(stored);
  std::rotate(strides.begin(), strides.begin() + position, strides.begin() + position + 1);
  return View::allocate(shape, strides, dtype);
}

NDArray as_matrices(const NDArray& dense, int64_t groups, int64_t rows) {
  const Dims shape{groups, rows, dense.size() / (groups * rows)};
  return dense.restrided(shape, dense_strides(shape));
}

}  // namespace

NDArray along_channels(const NDArray& bias, int rank) {
  Dims shape(rank - 1, 1);
  shape[0] = bias.size();
  return bias.reshape(shape);
}

void Convolution::forward(const NDArray& x, const NDArray& w, const NDArray* bias, const NDArray& y) const {
  run(Pass::Forward, {x, w, y}, bias);
}

void Convolution::input_gradient(const NDArray& dx, const NDArray& w, const NDArray& dy) const {
  run(Pass::InputGradient, {dx, w, dy}, nullptr);
}

void Convolution::weight_gradient(const NDArray& x, const NDArray& dw, const NDArray& dy) const {
  run(Pass::WeightGradient, {x, dw, dy}, nullptr);
}

void Convolution::run(Pass pass, const Operands& given, const NDArray* bias) const {
  const size_t written = backend::written_operand(pass);
  const NDArray& result = given[written];
  if (std::ranges::any_of(given, [](const NDArray& array) { return array.size() == 0; })) {
    return bias != nullptr ? result.assign(along_channels(*bias, result.rank())) : result.assign(0);
  }

  // A backend may decline a half type, and take float32.
  for (DType dtype = result.dtype();; dtype = compute_type(dtype)) {
    Operands operands = given;
    for (size_t i = 0; i < operands.size(); ++i) {
      if (given[i].dtype() != dtype) operands[i] = i == written ? empty(result.shape(), dtype) : given[i].astype(dtype);
    }
    NDArray offsets;
    if (bias != nullptr) offsets = (bias->dtype() == dtype ? *bias : bias->astype(dtype)).flatten().contiguous();
    const NDArray* added = bias != nullptr ? &offsets : nullptr;
    if (!backend::convolve(pass, windows_.geometry(), {operands[0], operands[1], operands[2], added})) {
      if (dtype != compute_type(dtype)) continue;
      compose(pass, operands, added);
    }
    if (dtype != result.dtype()) result.assign(operands[written]);
    return;
  }
}

// Each task takes its images a few at a time, so that their columns stay in its core's cache.
void Convolution::compose(Pass pass, const Operands& operands, const NDArray* bias) const {
  const auto& [x, w, y] = operands;
  const int64_t batch = x.shape(0);
  const Dims matrix_shape{w.shape(0), w.shape(1), w.size() / (w.shape(0) * w.shape(1))};
  const int64_t column_elements = element_count(windows_.columns_shape(x.shape())) / batch;
  // Weights are fetched once for each chunk, so large ones need more images.
  const int64_t chunk_elements =
      std::max(backend::blocking().block_bytes / static_cast<int64_t>(size_of(w.dtype())), 4 * w.size());
  const int64_t chunk = std::max<int64_t>(chunk_elements / column_elements, 1);
  const int64_t parts = std::min(batch / chunk >= 2 ? backend::divide_up(batch, chunk) : 1, kMostParts);
  const bool sums = pass == Pass::WeightGradient;
  const NDArray weights =
      sums ? empty({parts, matrix_shape[0], matrix_shape[1], matrix_shape[2]}, w.dtype()) : w.reshape(matrix_shape);

  const double nanoseconds =
      static_cast<double>(batch * column_elements) * (0.3 + 0.02 * static_cast<double>(w.shape(1)));
  backend::run_tasks(parts, nanoseconds / static_cast<double>(parts), [&](int64_t begin, int64_t end) {
    for (int64_t part = begin; part < end; ++part) {
      const int64_t start = batch * part / parts;
      const int64_t stop = batch * (part + 1) / parts;
      const int64_t step = backend::divide_up(stop - start, backend::divide_up(stop - start, chunk));
      for (int64_t first = start; first < stop; first += step) {
        const int64_t last = std::min(first + step, stop);
        compose_chunk(pass, {x.slice(0, first, last), sums ? weights[part] : weights, y.slice(0, first, last)}, bias,
                      first > start);
      }
    }
  });
  if (sums) w.assign(sum(weights, 0).reshape(w.shape()));
}

// For each group, y [outputs, images * positions] = w [outputs, inputs * taps] * columns.
void Convolution::compose_chunk(Pass pass, const Operands& operands, const NDArray* bias, bool adds) const {
  const auto& [x, weights, y] = operands;
  const int64_t groups = weights.shape(0);
  const NDArray columns = empty_with_batch_at(windows_.columns_shape(x.shape()), 1 + windows_.rank(), x.dtype());
  const bool is_in_place = y.shape(0) == 1 && y.is_dense();
  const NDArray results = is_in_place ? y : empty_with_batch_at(y.shape(), 1, x.dtype());
  const NDArray column_matrices = as_matrices(columns, groups, weights.shape(2));
  const NDArray result_matrices = as_matrices(results, groups, weights.shape(1));
  if (pass != Pass::InputGradient) columns.assign(windows_.columns_of(windows_.padded(x, 0)));
  if (pass != Pass::Forward && !is_in_place) results.assign(y);

  if (pass == Pass::Forward) {
    matmul(weights, column_matrices, result_matrices);
    if (bias != nullptr) return y.assign(results + along_channels(*bias, y.rank()));
    if (!is_in_place) y.assign(results);
  } else if (pass == Pass::InputGradient) {
    matmul(weights.swapaxes(1, 2), result_matrices, column_matrices);
    windows_.fold(columns, x);
  } else {
    matmul(result_matrices, column_matrices.swapaxes(1, 2), weights, 1, adds ? 1 : 0);
  }
}

}  // namespace nd4j::ops
