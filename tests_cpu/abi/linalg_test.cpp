#include "harness/abi.h"
#include "nd4j/c_linalg.h"

namespace nd4j::test {
namespace {

// Converts to the argument that the C functions take.
class Argument {
 public:
  explicit Argument(const NDArray& array) : handle_(array), borrowed_(handle_.borrowed()) {}
  operator const Nd4jArray*() const { return &borrowed_; }
  [[nodiscard]] const NDArray& operator*() const { return handle_.array(); }

 private:
  Handle handle_;
  Nd4jArray borrowed_;
};

constexpr Tolerance kClose{64, 1};

testing::AssertionResult refused(int status, std::string_view text) {
  if (status != 0 && std::string_view(nd4j_last_error()).find(text) != std::string_view::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ", " << nd4j_last_error();
}

class Linalg : public testing::TestWithParam<std::tuple<DType, Layout>> {
 protected:
  static Argument of(const Values& values) {
    return Argument(make(values, std::get<DType>(GetParam()), std::get<Layout>(GetParam())));
  }
};

TEST_P(Linalg, LuPivotsOnTheLargestElement) {
  const Argument a = of(matrix({{1, 2}, {4, 4}, {2, 6}}));
  const Argument pivots = of(row({0, 0}).as(DType::Int32));
  ASSERT_EQ(nd4j_lu(a, pivots), 0);
  EXPECT_TRUE(matches(*a, matrix({{4, 4}, {0.5, 4}, {0.25, 0.25}})));
  EXPECT_TRUE(matches(*pivots, row({2, 3})));
  EXPECT_TRUE(refused(nd4j_lu(a, of(row({0, 0}))), "needs 2 int32 values"));
}

TEST_P(Linalg, QrGivesOrthonormalColumns) {
  const Values given = matrix({{3, 1}, {4, 3}, {0, 0}});
  const Argument a = of(given);
  const Argument r = of(filled({2, 2}, 9));
  ASSERT_EQ(nd4j_qr(a, r), 0);
  EXPECT_TRUE(matches(abs(*r), matrix({{5, 3}, {0, 1}}), kClose));
  EXPECT_TRUE(matches(matmul(*a, *r), given, kClose));
  EXPECT_TRUE(refused(nd4j_qr(of(matrix({{1, 2}})), nullptr), "fewer rows than columns"));
}

TEST_P(Linalg, CholeskyReadsOneTriangle) {
  const Argument lower = of(matrix({{4, kNaN}, {2, 10}}));
  const Argument upper = of(matrix({{4, 2}, {kNaN, 10}}));
  ASSERT_EQ(nd4j_cholesky(lower, true), 0);
  ASSERT_EQ(nd4j_cholesky(upper, false), 0);
  EXPECT_TRUE(matches(*lower, matrix({{2, 0}, {1, 3}})));
  EXPECT_TRUE(matches(*upper, matrix({{2, 1}, {0, 3}})));

  const Values indefinite = matrix({{1, 2}, {2, 1}});
  const Argument kept = of(indefinite);
  EXPECT_TRUE(refused(nd4j_cholesky(kept, true), "minor of order 2"));
  EXPECT_TRUE(matches(*kept, indefinite));
}

TEST_P(Linalg, SvdRebuildsTheMatrix) {
  const Values given = matrix({{3, 2, 2}, {2, 3, -2}});
  const Argument s = of(row({0, 0}));
  const Argument u = of(filled({2, 2}, 0));
  const Argument vt = of(filled({3, 3}, 0));
  ASSERT_EQ(nd4j_svd(of(given), s, u, vt), 0);
  EXPECT_TRUE(matches(*s, row({5, 3}), kClose));
  EXPECT_TRUE(matches(matmul(*u * *s, (*vt).slice(0, 0, 2)), given, kClose));
  EXPECT_TRUE(refused(nd4j_svd(of(given), s, vt, nullptr), "[2, 2]"));
  EXPECT_TRUE(refused(nd4j_svd(of(filled({2, 2}, kNaN)), s, nullptr, nullptr), "NaN"));
}

TEST_P(Linalg, EigenvaluesAscend) {
  const Argument a = of(matrix({{2, 1}, {kNaN, 2}}));
  const Argument values = of(row({0, 0}));
  ASSERT_EQ(nd4j_symmetric_eigen(a, false, true, values), 0);
  EXPECT_TRUE(matches(*values, row({1, 3}), kClose));
  EXPECT_TRUE(matches(matmul(*a * *values, (*a).T()), matrix({{2, 1}, {1, 2}}), kClose));
}

TEST_P(Linalg, SolvesEitherTriangle) {
  const Argument a = of(matrix({{2, 1}, {3, 4}}));
  const Argument forward = of(matrix({{2, 4}, {11, 10}}));
  const Argument backward = of(matrix({{4}, {8}}));
  ASSERT_EQ(nd4j_solve_triangular(a, true, forward), 0);
  ASSERT_EQ(nd4j_solve_triangular(a, false, backward), 0);
  EXPECT_TRUE(matches(*forward, matrix({{1, 2}, {2, 1}})));
  EXPECT_TRUE(matches(*backward, matrix({{1}, {2}})));
  EXPECT_TRUE(refused(nd4j_solve_triangular(a, true, of(matrix({{1}}))), "[2, 1]"));
}

TEST_P(Linalg, UnpacksEachForm) {
  const Argument dense = of(filled({3, 3}, 9));
  const Argument packed = of(row({1, 2, 3, 4, 5, 6}));
  ASSERT_EQ(nd4j_unpack_matrix(packed, ND4J_PACKED | ND4J_SYMMETRIC, 0, 2, dense), 0);
  EXPECT_TRUE(matches(*dense, matrix({{1, 2, 4}, {2, 3, 5}, {4, 5, 6}})));
  ASSERT_EQ(nd4j_unpack_matrix(packed, ND4J_PACKED | ND4J_UNIT_DIAGONAL, 2, 0, dense), 0);
  EXPECT_TRUE(matches(*dense, matrix({{1, 0, 0}, {2, 1, 0}, {3, 5, 1}})));
  const Argument band = of(matrix({{9, 1, 2}, {3, 4, 5}, {6, 7, 9}}));
  ASSERT_EQ(nd4j_unpack_matrix(band, ND4J_BAND, 1, 1, dense), 0);
  EXPECT_TRUE(matches(*dense, matrix({{3, 1, 0}, {6, 4, 2}, {0, 7, 5}})));
  EXPECT_TRUE(refused(nd4j_unpack_matrix(band, ND4J_BAND, 2, 1, dense), "cannot store"));
  EXPECT_TRUE(refused(nd4j_unpack_matrix(of(row({1, 2})), ND4J_PACKED, 0, 2, dense), "cannot store"));
}

TEST_P(Linalg, PacksOnlyWhatTheFormHolds) {
  const Argument stored = of(filled({2, 2}, 9));
  ASSERT_EQ(nd4j_pack_matrix(of(matrix({{1, 2}, {3, 4}})), ND4J_FULL, 1, 0, stored), 0);
  EXPECT_TRUE(matches(*stored, matrix({{1, 9}, {3, 4}})));
}

TEST_P(Linalg, DescribesAndUpdatesTadsWithNoPack) {
  const Argument x = of(matrix({{1, 2}, {3, 4}, {5, 6}}));
  const Argument offsets = of(row({9, 9, 9}).as(DType::Int64));
  const int64_t axis = 1;
  int64_t tad[8] = {};
  ASSERT_EQ(nd4j_describe_tads(static_cast<const Nd4jArray*>(x)->shape_info, &axis, 1, tad, offsets), 0);
  const Number step = (*x).strides()[0];
  EXPECT_TRUE(matches(*offsets, row({0, step, 2 * step})));
  EXPECT_EQ(Dims(tad, tad + 3), (Dims{1, 2, (*x).strides()[1]}));

  const Argument updates = of(matrix({{10, 20}, {30, 40}}));
  ASSERT_EQ(nd4j_update_tads(0, x, of(row({2, 2}).as(DType::Int32)), updates, &axis, 1), 0);
  EXPECT_TRUE(refused(nd4j_update_tads(0, x, of(row({0, 3}).as(DType::Int32)), updates, &axis, 1), "index 3"));
  EXPECT_TRUE(matches(*x, matrix({{1, 2}, {3, 4}, {45, 66}})));
}

INSTANTIATE_TEST_SUITE_P(All, Linalg,
                         testing::Combine(testing::Values(DType::Float32, DType::Float64),
                                          testing::ValuesIn(kLayouts)));

}  // namespace
}  // namespace nd4j::test
