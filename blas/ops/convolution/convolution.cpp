#include "ops/convolution/convolution.h"

#include "core/dtypes.h"
#include "nd4j/elementwise.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"

namespace nd4j::ops {
namespace {

using Pass = backend::ConvolutionPass;

// The composed passes take as many images at a time as have about this many elements in their windows.
constexpr int64_t kChunkElements = 1 << 20;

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

// For each group, y [outputs, images * positions] = w [outputs, inputs * taps] * columns.
void Convolution::compose(Pass pass, const Operands& operands, const NDArray* bias) const {
  const auto& [all_x, w, all_y] = operands;
  const DType dtype = w.dtype();
  const int64_t groups = w.shape(0);
  const int64_t outputs = w.shape(1);
  const int64_t depth = w.size() / (groups * outputs);
  const NDArray weights =
      pass == Pass::WeightGradient ? empty({groups, outputs, depth}, dtype) : w.reshape({groups, outputs, depth});
  const int64_t batch = all_x.shape(0);
  const int64_t chunk =
      std::max<int64_t>(kChunkElements / (element_count(windows_.columns_shape(all_x.shape())) / batch), 1);

  for (int64_t first = 0; first < batch; first += chunk) {
    const NDArray x = all_x.slice(0, first, first + chunk);
    const NDArray y = all_y.slice(0, first, first + chunk);
    const NDArray columns = empty_with_batch_at(windows_.columns_shape(x.shape()), 1 + windows_.rank(), dtype);
    const NDArray results = empty_with_batch_at(y.shape(), 1, dtype);
    const NDArray column_matrices = as_matrices(columns, groups, depth);
    const NDArray result_matrices = as_matrices(results, groups, outputs);
    if (pass != Pass::InputGradient) columns.assign(windows_.columns_of(windows_.padded(x, 0)));
    if (pass != Pass::Forward) results.assign(y);

    if (pass == Pass::Forward) {
      matmul(weights, column_matrices, result_matrices);
      bias != nullptr ? y.assign(results + along_channels(*bias, y.rank())) : y.assign(results);
    } else if (pass == Pass::InputGradient) {
      matmul(weights.swapaxes(1, 2), result_matrices, column_matrices);
      windows_.fold(columns, x);
    } else {
      matmul(result_matrices, column_matrices.swapaxes(1, 2), weights, 1, first == 0 ? 0 : 1);
    }
  }
  if (pass == Pass::WeightGradient) w.assign(weights.reshape(w.shape()));
}

}  // namespace nd4j::ops
