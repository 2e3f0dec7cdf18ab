package dev.nd4jx.blas;

import static dev.nd4jx.blas.Matrices.BAND;
import static dev.nd4jx.blas.Matrices.FULL;
import static dev.nd4jx.blas.Matrices.PACKED;
import static dev.nd4jx.blas.Matrices.SYMMETRIC;
import static dev.nd4jx.blas.Matrices.applyTriangle;
import static dev.nd4jx.blas.Matrices.column;
import static dev.nd4jx.blas.Matrices.diagonalForm;
import static dev.nd4jx.blas.Matrices.multiply;
import static dev.nd4jx.blas.Matrices.transposes;
import static dev.nd4jx.blas.Matrices.unpack;
import static dev.nd4jx.blas.Matrices.updateTriangle;

import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Level 2 as matrix products. Arrays know their own layout, so `order` is not read. */
public final class EngineLevel2 implements Level2 {
  /** ND4J's own callers pass letters that mean nothing, so `transpose` is not read either. */
  @Override
  public void gemv(char order, char transpose, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
    multiply(alpha, a, column(x), beta, column(y));
  }

  @Override
  public void gbmv(
      char order, char transpose, int below, int above, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
    boolean transposed = transposes(transpose);
    INDArray dense = unpack(a, BAND, below, above, (transposed ? x : y).length(), (transposed ? y : x).length());
    multiply(alpha, dense, transposed, column(x), false, beta, column(y));
  }

  @Override
  public void ger(char order, double alpha, INDArray x, INDArray y, INDArray a) {
    multiply(alpha, column(x), false, column(y), true, 1, a);
  }

  @Override
  public void symv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
    multiply(alpha, unpack(a, FULL | SYMMETRIC, triangle, x.length()), column(x), beta, column(y));
  }

  @Override
  public void sbmv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
    multiply(alpha, unpack(a, BAND | SYMMETRIC, triangle, x.length()), column(x), beta, column(y));
  }

  @Override
  public void spmv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
    multiply(alpha, unpack(a, PACKED | SYMMETRIC, triangle, x.length()), column(x), beta, column(y));
  }

  @Override
  public void syr(char order, char triangle, int n, double alpha, INDArray x, INDArray a) {
    updateTriangle(alpha, column(x), null, 1, a, FULL, triangle);
  }

  @Override
  public void syr2(char order, char triangle, double alpha, INDArray x, INDArray y, INDArray a) {
    updateTriangle(alpha, column(x), column(y), 1, a, FULL, triangle);
  }

  @Override
  public void spr(char order, char triangle, double alpha, INDArray x, INDArray a) {
    updateTriangle(alpha, column(x), null, 1, a, PACKED, triangle);
  }

  @Override
  public void spr2(char order, char triangle, double alpha, INDArray x, INDArray y, INDArray a) {
    updateTriangle(alpha, column(x), column(y), 1, a, PACKED, triangle);
  }

  @Override
  public void trmv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
    applyTriangle(false, a, FULL | diagonalForm(diagonal), triangle, transposes(transpose), column(x));
  }

  @Override
  public void tbmv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
    applyTriangle(false, a, BAND | diagonalForm(diagonal), triangle, transposes(transpose), column(x));
  }

  @Override
  public void tpmv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
    applyTriangle(false, a, PACKED | diagonalForm(diagonal), triangle, transposes(transpose), column(x));
  }

  @Override
  public void trsv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
    applyTriangle(true, a, FULL | diagonalForm(diagonal), triangle, transposes(transpose), column(x));
  }

  @Override
  public void tbsv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
    applyTriangle(true, a, BAND | diagonalForm(diagonal), triangle, transposes(transpose), column(x));
  }

  @Override
  public void tpsv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
    applyTriangle(true, a, PACKED | diagonalForm(diagonal), triangle, transposes(transpose), column(x));
  }
}
