#include "ops/maths/indexing.h"

#include "backend/for_each.h"

namespace nd4j::ops {
namespace {

struct Unravel {
  const int64_t* found;
  int64_t* rows;
  int64_t row_stride;
  int64_t column_stride;
  int rank;
  int64_t extents[kMaxRank];

  ND4J_BODY void operator()(int64_t i) const {
    int64_t rest = found[i];
    for (int axis = rank - 1; axis > 0; --axis) {
      const int64_t quotient = rest / extents[axis];
      rows[i * row_stride + axis * column_stride] = rest - quotient * extents[axis];
      rest = quotient;
    }
    rows[i * row_stride] = rest;
  }
};

struct Place {
  const int64_t* values;
  const int64_t* places;
  int64_t* result;

  ND4J_BODY void operator()(int64_t i) const { result[places[i]] = values[i]; }
};

template <class T>
struct Search {
  const T* values;
  const T* sorted;
  int64_t length;
  bool* missing;

  // The range halves whatever the comparison says, so there is no branch to mispredict.
  ND4J_BODY void operator()(int64_t i) const {
    const T value = values[i];
    int64_t low = 0;
    for (int64_t span = length; span > 1; span -= span / 2) low += sorted[low + span / 2] <= value ? span / 2 : 0;
    missing[i] = length == 0 || sorted[low] != value;
  }
};

template <class T>
void search(const NDArray& values, const NDArray& sorted, const NDArray& missing) {
  backend::for_each(values.size(), 20,
                    Search<T>{values.data<T>(), sorted.data<T>(), sorted.size(), missing.data<bool>()});
}

}  // namespace

void write_coordinates(const NDArray& found, const Dims& shape, const NDArray& rows) {
  Unravel body{found.data<int64_t>(), rows.data<int64_t>(),           rows.strides()[0],
               rows.strides()[1],     static_cast<int>(shape.size()), {}};
  for (size_t axis = 0; axis < shape.size(); ++axis) body.extents[axis] = shape[axis];
  backend::for_each(found.size(), body.rank, body);
}

NDArray placed(const NDArray& values, const NDArray& places) {
  NDArray result = View::allocate(values.shape(), DType::Int64);
  backend::for_each(values.size(), 2, Place{values.data<int64_t>(), places.data<int64_t>(), result.data<int64_t>()});
  return result;
}

NDArray is_missing(const NDArray& values, const NDArray& sorted) {
  NDArray missing = View::allocate(values.shape(), DType::Bool);
  is_float(values.dtype()) ? search<double>(values, sorted, missing) : search<int64_t>(values, sorted, missing);
  return missing;
}

}  // namespace nd4j::ops
