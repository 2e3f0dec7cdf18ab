package dev.nd4jx.blas;

import static dev.nd4jx.blas.Matrices.FULL;
import static dev.nd4jx.blas.Matrices.SYMMETRIC;
import static dev.nd4jx.blas.Matrices.applyTriangle;
import static dev.nd4jx.blas.Matrices.diagonalForm;
import static dev.nd4jx.blas.Matrices.isLeft;
import static dev.nd4jx.blas.Matrices.multiply;
import static dev.nd4jx.blas.Matrices.transposedIf;
import static dev.nd4jx.blas.Matrices.transposes;
import static dev.nd4jx.blas.Matrices.unpack;
import static dev.nd4jx.blas.Matrices.updateTriangle;

import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Level 3 as matrix products. Arrays know their own layout, so `order` is not read. */
public final class EngineLevel3 implements Level3 {
  /** ND4J's own callers pass letters that mean nothing, so none is read. */
  @Override
  public void gemm(
      char order, char transposeA, char transposeB, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
    multiply(alpha, a, b, beta, c);
  }

  @Override
  public void gemm(
      INDArray a, INDArray b, INDArray c, boolean transposeA, boolean transposeB, double alpha, double beta) {
    multiply(alpha, a, transposeA, b, transposeB, beta, c);
  }

  @Override
  public void symm(
      char order, char side, char triangle, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
    INDArray dense = unpack(a, FULL | SYMMETRIC, triangle, a.size(0));
    multiply(alpha, isLeft(side) ? dense : b, isLeft(side) ? b : dense, beta, c);
  }

  @Override
  public void syrk(char order, char triangle, char transpose, double alpha, INDArray a, double beta, INDArray c) {
    updateTriangle(alpha, transposedIf(transposes(transpose), a), null, beta, c, FULL, triangle);
  }

  @Override
  public void syr2k(
      char order, char triangle, char transpose, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
    boolean transposed = transposes(transpose);
    updateTriangle(alpha, transposedIf(transposed, a), transposedIf(transposed, b), beta, c, FULL, triangle);
  }

  /** As in BLAS, the result replaces b. */
  @Override
  public void trmm(char order, char side, char triangle, char transpose, char diagonal, double alpha, INDArray a,
      INDArray b, INDArray unused) {
    apply(false, side, triangle, transpose, diagonal, alpha, a, b);
  }

  @Override
  public void trsm(
      char order, char side, char triangle, char transpose, char diagonal, double alpha, INDArray a, INDArray b) {
    apply(true, side, triangle, transpose, diagonal, alpha, a, b);
  }

  private static void apply(
      boolean solves, char side, char triangle, char transpose, char diagonal, double alpha, INDArray a, INDArray b) {
    // b * a is the transpose of a' * b'.
    boolean right = !isLeft(side);
    applyTriangle(
        solves, a, FULL | diagonalForm(diagonal), triangle, transposes(transpose) != right, transposedIf(right, b));
    if (alpha != 1) b.muli(alpha);
  }
}
