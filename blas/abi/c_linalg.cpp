#include "nd4j/c_linalg.h"

#include "abi/guard.h"
#include "abi/storage.h"
#include "array/linalg.h"

using namespace nd4j;
using namespace nd4j::abi;

namespace {

// An argument that may be null. The pointer lasts to the end of the call's expression.
struct Optional {
  std::optional<NDArray> array;

  Optional(const Nd4jArray* given, std::string_view name) {
    if (given != nullptr) array = array_of(*given, name);
  }
  operator const NDArray*() const { return array ? &*array : nullptr; }
};

linalg::Triangle triangle(bool lower) { return lower ? linalg::Triangle::Lower : linalg::Triangle::Upper; }

linalg::MatrixForm matrix_form(int32_t form, int64_t below, int64_t above) {
  const int32_t storage = form & ~(ND4J_SYMMETRIC | ND4J_UNIT_DIAGONAL);
  require(storage >= ND4J_FULL && storage <= ND4J_PACKED, "there is no matrix form {}", form);
  return {static_cast<linalg::Storage>(storage), below, above, (form & ND4J_SYMMETRIC) != 0,
          (form & ND4J_UNIT_DIAGONAL) != 0};
}

}  // namespace

int nd4j_lu(const Nd4jArray* a, const Nd4jArray* pivots) noexcept {
  return attempt_as("lu", [&] { linalg::lu(required_array(a, "a"), required_array(pivots, "pivots")); });
}

int nd4j_qr(const Nd4jArray* a, const Nd4jArray* r) noexcept {
  return attempt_as("qr", [&] { linalg::qr(required_array(a, "a"), Optional(r, "r")); });
}

int nd4j_cholesky(const Nd4jArray* a, bool lower) noexcept {
  return attempt_as("cholesky", [&] { linalg::cholesky(required_array(a, "a"), triangle(lower)); });
}

int nd4j_svd(const Nd4jArray* a, const Nd4jArray* s, const Nd4jArray* u, const Nd4jArray* vt) noexcept {
  return attempt_as("svd", [&] {
    linalg::svd(required_array(a, "a"), required_array(s, "s"), Optional(u, "u"), Optional(vt, "vt"));
  });
}

int nd4j_symmetric_eigen(const Nd4jArray* a, bool lower, bool vectors, const Nd4jArray* values) noexcept {
  return attempt_as("symmetric_eigen", [&] {
    linalg::symmetric_eigen(required_array(a, "a"), triangle(lower), vectors, required_array(values, "values"));
  });
}

int nd4j_solve_triangular(const Nd4jArray* a, bool lower, const Nd4jArray* b) noexcept {
  return attempt_as("solve_triangular",
                    [&] { linalg::solve_triangular(required_array(a, "a"), triangle(lower), required_array(b, "b")); });
}

int nd4j_unpack_matrix(const Nd4jArray* stored, int32_t form, int64_t below, int64_t above,
                       const Nd4jArray* dense) noexcept {
  return attempt_as("unpack_matrix", [&] {
    linalg::unpack(required_array(stored, "stored"), matrix_form(form, below, above), required_array(dense, "dense"));
  });
}

int nd4j_pack_matrix(const Nd4jArray* dense, int32_t form, int64_t below, int64_t above,
                     const Nd4jArray* stored) noexcept {
  return attempt_as("pack_matrix", [&] {
    linalg::pack(required_array(dense, "dense"), matrix_form(form, below, above), required_array(stored, "stored"));
  });
}
