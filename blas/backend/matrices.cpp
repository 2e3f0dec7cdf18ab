#include "backend/matrices.h"

#include "backend/primitives.h"

namespace nd4j::backend {

MatrixStorage storage_of(int64_t rows, int64_t columns, int64_t row_stride, int64_t column_stride) {
  if (column_stride == 1 || columns == 1) {
    const int64_t leading = rows == 1 ? columns : row_stride;
    if (leading >= columns) return {false, leading};
  }
  const int64_t leading = columns == 1 ? rows : column_stride;
  return {true, (row_stride == 1 || rows == 1) && leading >= rows ? leading : 0};
}

MatrixStorage storage_of(const View& matrices) {
  const int last = matrices.rank() - 1;
  return storage_of(matrices.shape()[last - 1], matrices.shape()[last], matrices.strides()[last - 1],
                    matrices.strides()[last]);
}

void copy(const View& from, const View& to) {
  const View* const outputs[] = {&to};
  map({.code = {{Opcode::Load, from.dtype()}}, .results = {0}, .inputs = {from}}, outputs);
}

View dense_copy(const View& from, DType type) {
  View to = View::allocate(from.shape(), type);
  copy(from, to);
  return to;
}

View dense_operand(const View& from, DType type) {
  Dims distinct = from.shape();
  for (int axis = 0; axis < from.rank() - 2; ++axis) {
    if (from.strides()[axis] == 0) distinct[axis] = 1;
  }
  return dense_copy(from.restrided(distinct, from.strides()), type).broadcast(from.shape());
}

}  // namespace nd4j::backend
