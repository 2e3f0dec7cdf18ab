// BLAS's band, packed, symmetric and triangular storage, to and from ordinary matrices.

#include "array/linalg.h"
#include "backend/for_each.h"
#include "core/require.h"
#include "nd4j/factories.h"

namespace nd4j::linalg {
namespace {

// Moves element `at` of a column-major matrix. Both arrays are in float64, which holds either dtype exactly.
struct MoveElement {
  MatrixForm form;
  bool packs;
  int64_t rows;
  int64_t stored_rows;
  double* dense;
  double* stored;

  [[nodiscard]] ND4J_BODY bool holds(int64_t i, int64_t j) const { return i - j <= form.below && j - i <= form.above; }

  [[nodiscard]] ND4J_BODY double& slot(int64_t i, int64_t j) const {
    if (form.storage == Storage::Packed) return stored[i + j * (form.below == 0 ? j + 1 : 2 * rows - j - 1) / 2];
    return stored[(form.storage == Storage::Band ? form.above + i - j : i) + j * stored_rows];
  }

  ND4J_BODY void operator()(int64_t at) const {
    const int64_t i = at % rows;
    const int64_t j = at / rows;
    if (form.unit_diagonal && i == j) {
      if (!packs) dense[at] = 1;
    } else if (packs) {
      if (holds(i, j)) slot(i, j) = dense[at];
    } else {
      dense[at] = holds(i, j) ? slot(i, j) : form.symmetric && holds(j, i) ? slot(j, i) : 0;
    }
  }
};

void check(const NDArray& stored, const MatrixForm& form, const NDArray& dense) {
  check_matrix(dense, "the matrix");
  const int64_t n = dense.shape(1);
  require(stored.dtype() == dense.dtype(), "the matrix is {}, but its storage is {}", dense, stored);
  require(form.below >= 0 && form.above >= 0, "{} and {} cannot count diagonals", form.below, form.above);
  require(dense.shape(0) == n || !(form.symmetric || form.storage == Storage::Packed), "{} is not square", dense);
  switch (form.storage) {
    case Storage::Full: require(stored.shape() == dense.shape(), "{} cannot store a matrix {}", stored, dense); break;
    case Storage::Band:
      require(stored.rank() == 2 && stored.shape(1) >= n && form.below < stored.shape(0) - form.above,
              "{} cannot store a matrix {} with {} diagonals below and {} above", stored, dense, form.below,
              form.above);
      break;
    case Storage::Packed:
      require(form.below == 0 || form.above == 0, "packed storage holds only one triangle");
      require(stored.size() >= n * (n + 1) / 2, "{} cannot store a triangle of a matrix {}", stored, dense);
      break;
  }
}

NDArray column_major_doubles(const NDArray& array) {
  const NDArray copy = empty(array.shape(), DType::Float64, Order::F);
  copy.assign(array);
  return copy;
}

void move_elements(const NDArray& stored, const MatrixForm& form, const NDArray& dense, bool packs) {
  check(stored, form, dense);
  if (dense.size() == 0) return;
  const NDArray matrix = column_major_doubles(dense);
  const NDArray storage = column_major_doubles(stored);
  const int64_t stored_rows = form.storage == Storage::Packed ? 0 : stored.shape(0);
  backend::for_each(
      dense.size(), 4,
      MoveElement{form, packs, dense.shape(0), stored_rows, matrix.data<double>(), storage.data<double>()});
  packs ? stored.assign(storage) : dense.assign(matrix);
}

}  // namespace

void unpack(const NDArray& stored, const MatrixForm& form, const NDArray& dense) {
  move_elements(stored, form, dense, false);
}

void pack(const NDArray& dense, const MatrixForm& form, const NDArray& stored) {
  move_elements(stored, form, dense, true);
}

}  // namespace nd4j::linalg
