#include <cmath>

#include "harness/tables.h"

namespace nd4j::test {
namespace {

const Values kWide = matrix({{1, 2, 3}, {4, 5, 6}});
const Values kDefinite = matrix({{4, 2}, {2, 10}});
const Values kSwapped = matrix({{1, 3}, {2, 2}});
const Values kSingular = matrix({{1, 2}, {2, 4}});
const Values kColumn = matrix({{7}, {6}});
const Case kNotSquare{.name = "needs_squares", .inputs = {kWide}, .error = "square matrices"};
const Case kNotDefinite{.name = "needs_a_definite_matrix", .inputs = {kSingular}, .error = "not positive definite"};
const Case kWrongRows{
    .name = "refuses_unequal_rows", .inputs = {kDefinite, matrix({{1}})}, .error = "the same number of rows"};
constexpr Tolerance kLoose{32, 1};

const OpTable kInverse("matrix_inverse", Form::General,
                       {{.name = "undoes_row_swaps",
                         .inputs = {matrix({{0, 2, 0}, {1, 0, 4}, {2, 0, 0}})},
                         .expect = {matrix({{0, 0, 0.5}, {0.5, 0, 0}, {0, 0.25, -0.125}})}},
                        {.name = "inverts_each_of_a_batch",
                         .inputs = {tensor({2, 1, 1}, {2, 4})},
                         .expect = {tensor({2, 1, 1}, {0.5, 0.25})}},
                        {.name = "refuses_a_singular_matrix",
                         .inputs = {matrix({{1, 2}, {2, 4}})},
                         .expect = {filled({2, 2}, 0)},
                         .error = "singular"},
                        {.name = "needs_squares", .inputs = {kWide}, .error = "square matrices"}});

OpTable least_squares(const std::string& op) {
  return {op,
          Form::General,
          {{.name = "fits_a_mean", .inputs = {matrix({{1}, {1}}), kColumn}, .expect = {matrix({{6.5}})}},
           {.name = "regularises",
            .inputs = {matrix({{1}, {1}}), kColumn},
            .arguments = {.floats = {2}},
            .expect = {matrix({{3.25}})}},
           {.name = "finds_the_smallest", .inputs = {matrix({{1, 2}}), matrix({{5}})}, .expect = {matrix({{1}, {2}})}},
           {.name = "survives_a_low_rank", .inputs = {kSingular, matrix({{5}, {10}})}, .expect = {matrix({{1}, {2}})}},
           {.name = "uses_the_svd",
            .inputs = {kSwapped, kColumn},
            .arguments = {.floats = {9}, .bools = {false}},
            .expect = {matrix({{1}, {2}})},
            .tolerance = kLoose},
           kWrongRows}};
}

const OpTable kTables[] = {
    {"cholesky",
     Form::General,
     {{.name = "reads_the_lower_triangle",
       .inputs = {matrix({{4, kNaN}, {2, 10}})},
       .expect = {matrix({{2, 0}, {1, 3}})}},
      kNotDefinite,
      kNotSquare}},
    {"lu",
     Form::General,
     {{.name = "pivots", .inputs = {kSwapped}, .expect = {matrix({{2, 2}, {0.5, 2}}), row({1, 0}).as(DType::Int32)}},
      kNotSquare}},
    {"matrix_determinant",
     Form::General,
     {{.name = "has_a_sign", .inputs = {kSwapped}, .expect = {single(-4)}},
      {.name = "is_zero_if_singular", .inputs = {kSingular}, .expect = {single(0)}},
      {.name = "is_one_for_nothing", .inputs = {filled({2, 0, 0}, 0)}, .expect = {row({1, 1})}},
      kNotSquare}},
    {"log_matrix_determinant",
     Form::General,
     {{.name = "drops_the_sign", .inputs = {kSwapped}, .expect = {single(std::log(4.0L))}}, kNotSquare}},
    {"logdet",
     Form::General,
     {{.name = "doubles_the_factor", .inputs = {kDefinite}, .expect = {single(std::log(36.0L))}}, kNotDefinite}},
    {"qr",
     Form::General,
     {{.name = "follows_the_sign_of_the_diagonal",
       .inputs = {matrix({{-3}, {4}})},
       .expect = {matrix({{0.6}, {-0.8}}), matrix({{-5}})}},
      {.name = "reflects_a_square_once",
       .inputs = {matrix({{3, 5}, {4, 0}})},
       .expect = {matrix({{0.6, 0.8}, {0.8, -0.6}}), matrix({{5, 3}, {0, 4}})}},
      {.name = "needs_matrices", .inputs = {row({1})}, .error = "does not hold matrices"}}},
    {"svd",
     Form::General,
     {{.name = "gives_values",
       .inputs = {matrix({{3, 2, 2}, {2, 3, -2}})},
       .arguments = {.ints = {0, 0, 16}},
       .expect = {row({5, 3})}},
      {.name = "refuses_nan", .inputs = {matrix({{kNaN}})}, .arguments = {.ints = {0, 0, 16}}, .error = "holds NaN"}}},
    {"eig",
     Form::General,
     {{.name = "takes_a_diagonal",
       .inputs = {matrix({{2, 0}, {0, 3}})},
       .expect = {matrix({{2, 0}, {3, 0}}), tensor({2, 2, 2}, {1, 0, 0, 0, 0, 0, 1, 0})}},
      kNotSquare}},
    {"solve",
     Form::General,
     {{.name = "pivots", .inputs = {kSwapped, kColumn}, .expect = {matrix({{1}, {2}})}},
      {.name = "transposes",
       .inputs = {kSwapped, matrix({{5}, {7}})},
       .arguments = {.bools = {true}},
       .expect = {matrix({{1}, {2}})}},
      {.name = "refuses_a_singular_matrix",
       .inputs = {kSingular, kColumn},
       .expect = {kColumn},
       .error = "a is singular"},
      kWrongRows}},
    {"triangular_solve",
     Form::General,
     {{.name = "reads_the_lower_triangle", .inputs = {kSwapped, kColumn}, .expect = {matrix({{7}, {-4}})}},
      {.name = "transposes_the_upper",
       .inputs = {kSwapped, kColumn},
       .arguments = {.bools = {false, true}},
       .expect = {matrix({{7}, {-7.5}})}},
      kWrongRows}},
    least_squares("lstsq"),
    least_squares("solve_ls"),
    {"sqrtm",
     Form::General,
     {{.name = "takes_any_shape_of_spectrum",
       .inputs = {tensor({2, 2, 2}, {4, 5, 0, 9, 0, -2, 2, 0})},
       .expect = {tensor({2, 2, 2}, {2, 1, 0, 3, 1, -1, 1, 1})},
       .tolerance = kLoose},
      {.name = "takes_singular_matrices",
       .inputs = {tensor({2, 2, 2}, {2, 2, 2, 2, 0, 0, 0, 0})},
       .expect = {tensor({2, 2, 2}, {1, 1, 1, 1, 0, 0, 0, 0})},
       .dtypes = {DType::Float32},
       .tolerance = kLoose},
      {.name = "refuses_a_negative_eigenvalue", .inputs = {kSwapped}, .error = "no real principal square root"}}},
};

// On both sides of each change of method, with a dtype and an order n.
class Factorizations : public testing::TestWithParam<std::tuple<DType, int64_t>> {
 protected:
  const DType dtype = std::get<0>(GetParam());
  const int64_t n = std::get<1>(GetParam());

  [[nodiscard]] NDArray random(int64_t rows, int64_t columns) const {
    return make(generated({2, 3, rows, columns}, [](int64_t i) { return std::sin(Number(i * i * i + 1)); }), dtype);
  }
  [[nodiscard]] bool close(const Operand& a, const Operand& b) const {
    const double tolerance = dtype == DType::Float32 ? 2e-3 : 1e-10;
    return allclose(a, b, tolerance, tolerance);
  }
  [[nodiscard]] bool is_orthonormal(const NDArray& q) const { return close(matmul(flip(q), q), eye(q.shape(-1))); }
  static NDArray flip(const NDArray& x) { return x.swapaxes(-1, -2); }
};

TEST_P(Factorizations, SquareOnesRebuildTheirInput) {
  const NDArray x = random(n, n);
  const NDArray definite = matmul(x, flip(x)) + eye(n, dtype);
  const NDArray lower = call("cholesky", {definite})[0];
  EXPECT_TRUE(close(matmul(lower, flip(lower)), definite));
  EXPECT_TRUE(close(call("logdet", {definite})[0], call("log_matrix_determinant", {definite})[0]));
  EXPECT_TRUE(fails_with([&] { call("cholesky", {-definite}); }, "not positive definite"));
  const NDArray root = call("sqrtm", {definite})[0];
  EXPECT_TRUE(close(matmul(root, root), definite));
  EXPECT_TRUE(close(matmul(x, call("matrix_inverse", {x})[0]), eye(n)));
  EXPECT_TRUE(close(matmul(x, call("solve", {x, random(n, 30)[0]})[0]), random(n, 30)[0]));

  const std::vector<NDArray> lu = call("lu", {x(1, 2)});
  const NDArray upper = call("triu", {lu[0]})[0];
  EXPECT_TRUE(close(matmul(lu[0] - upper + eye(n, dtype), upper), take(x(1, 2), lu[1])));

  const std::vector<NDArray> eig = call("eig", {x});
  const NDArray a = eig[0](ellipsis, newaxis, Slice{}, 0);
  const NDArray b = eig[0](ellipsis, newaxis, Slice{}, 1);
  const NDArray real = eig[1](ellipsis, 0);
  const NDArray imaginary = eig[1](ellipsis, 1);
  EXPECT_TRUE(close(matmul(x, real), a * real - b * imaginary) &&
              close(matmul(x, imaginary), a * imaginary + b * real));
  EXPECT_TRUE(close(norm(eig[1], {-3, -1}), 1));
}

TEST_P(Factorizations, OblongOnesRebuildTheirInput) {
  const NDArray low_rank = matmul(random(n + 1, 1), random(1, n));
  for (const NDArray& x : {random(n, n), random(n + 2, n), random(n, n + 2), low_rank, zeros({n, n}, dtype)}) {
    for (const bool full : {false, true}) {
      SCOPED_TRACE(testing::Message() << x.shape() << (full ? ", full" : ", thin"));
      const std::vector<NDArray> qr = call("qr", {x}, {.bools = {full}});
      EXPECT_TRUE(close(matmul(qr[0], qr[1]), x) && is_orthonormal(qr[0]) && close(qr[1], call("triu", {qr[1]})[0]));
      const std::vector<NDArray> svd = call("svd", {x}, {.ints = {full, 1, 16}});
      EXPECT_TRUE(close(matmul(svd[1].slice(-1, 0, n) * svd[0].expand_dims(-2), flip(svd[2].slice(-1, 0, n))), x));
      EXPECT_TRUE(is_orthonormal(svd[1]) && is_orthonormal(svd[2]));
      EXPECT_TRUE(array_equal(svd[0], sort(svd[0], -1, Direction::Descending)));
    }
  }
  // The residual of a least-squares fit is orthogonal to the columns.
  const NDArray a = random(n + 2, n);
  const NDArray b = random(n + 2, 2);
  for (const bool fast : {false, true})
    EXPECT_TRUE(close(matmul(flip(a), matmul(a, call("lstsq", {a, b}, {.bools = {fast}})[0]) - b), 0));
}

INSTANTIATE_TEST_SUITE_P(Sizes, Factorizations,
                         testing::Combine(testing::ValuesIn(kWideFloatTypes), testing::Values(1, 3, 4, 9, 16, 33)));

}  // namespace
}  // namespace nd4j::test
