package dev.nd4jx.blas;

import dev.nd4jx.engine.CallFrame;
import dev.nd4jx.engine.Engine;
import org.nd4j.linalg.api.blas.impl.BaseLapack;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The engine takes the precision and sizes from the arrays, and reports failure by exception, never through `info`. */
public final class EngineLapack extends BaseLapack {
  @Override
  public INDArray getrf(INDArray a) {
    return asIntegers(super.getrf(a));
  }

  /** The superclass puts the pivots in an integer buffer, under a shapeInfo with the matrix's dtype. */
  private static INDArray asIntegers(INDArray pivots) {
    return Nd4j.create(pivots.data(), pivots.shape());
  }

  @Override
  public void sgetrf(int m, int n, INDArray a, INDArray pivots, INDArray info) {
    CallFrame.call(at -> Engine.lu(at[0], at[1]), a, asIntegers(pivots));
  }

  @Override
  public void dgetrf(int m, int n, INDArray a, INDArray pivots, INDArray info) {
    sgetrf(m, n, a, pivots, info);
  }

  @Override
  public void sgeqrf(int m, int n, INDArray a, INDArray r, INDArray info) {
    CallFrame.call(at -> Engine.qr(at[0], at[1]), a, r);
  }

  @Override
  public void dgeqrf(int m, int n, INDArray a, INDArray r, INDArray info) {
    sgeqrf(m, n, a, r, info);
  }

  @Override
  public void spotrf(byte triangle, int n, INDArray a, INDArray info) {
    CallFrame.call(at -> Engine.cholesky(at[0], Matrices.isLower((char) triangle)), a);
  }

  @Override
  public void dpotrf(byte triangle, int n, INDArray a, INDArray info) {
    spotrf(triangle, n, a, info);
  }

  @Override
  public void sgesvd(
      byte jobU, byte jobVt, int m, int n, INDArray a, INDArray s, INDArray u, INDArray vt, INDArray info) {
    CallFrame.call(at -> Engine.svd(at[0], at[1], at[2], at[3]), a, s, u, vt);
  }

  @Override
  public void dgesvd(
      byte jobU, byte jobVt, int m, int n, INDArray a, INDArray s, INDArray u, INDArray vt, INDArray info) {
    sgesvd(jobU, jobVt, m, n, a, s, u, vt, info);
  }

  @Override
  public int ssyev(char job, char triangle, int n, INDArray a, INDArray values) {
    boolean vectors = Character.toUpperCase(job) == 'V';
    CallFrame.call(at -> Engine.symmetricEigen(at[0], Matrices.isLower(triangle), vectors, at[1]), a, values);
    return 0;
  }

  @Override
  public int dsyev(char job, char triangle, int n, INDArray a, INDArray values) {
    return ssyev(job, triangle, n, a, values);
  }

  @Override
  public void getri(int n, INDArray a, int leading, int[] pivots, INDArray work, int workLength, int info) {
    throw new UnsupportedOperationException("getri: no ND4J backend has this routine; use InvertMatrix");
  }
}
