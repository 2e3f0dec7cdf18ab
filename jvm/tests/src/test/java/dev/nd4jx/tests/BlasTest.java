package dev.nd4jx.tests;

import static dev.nd4jx.tests.Checks.assertFails;
import static dev.nd4jx.tests.Checks.assertValues;
import static dev.nd4jx.tests.Checks.matrix;
import static dev.nd4jx.tests.Checks.vector;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.blas.Lapack;
import org.nd4j.linalg.api.blas.Level1;
import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** The expected values are worked from BLAS's definitions. A 9 marks an element that must not be read. */
class BlasTest {
  private final Level1 level1 = Nd4j.getBlasWrapper().level1();
  private final Level2 level2 = Nd4j.getBlasWrapper().level2();
  private final Level3 level3 = Nd4j.getBlasWrapper().level3();
  private final Lapack lapack = Nd4j.getBlasWrapper().lapack();
  private final INDArray x = vector(1, 2);
  // One upper triangle in each storage.
  private final INDArray upper = matrix(2, 2, 1, 9, 4);
  private final INDArray band = matrix(2, 9, 1, 2, 4);
  private final INDArray packed = vector(2, 1, 4);

  private static void assertBecomes(INDArray start, Consumer<INDArray> change, double... expected) {
    for (char order : new char[] {'c', 'f'}) {
      INDArray target = start.dup(order);
      change.accept(target);
      assertValues(target, expected);
    }
  }

  @Test
  void level1() {
    INDArray y = vector(3, -4, 1);
    assertEquals(-5, level1.dot(2, 1, x, y));
    assertEquals(5, level1.dot(2, x.data(), 0, 1, y.data(), 0, 2));
    assertEquals(Math.sqrt(26), level1.nrm2(y), 1e-12);
    assertEquals(8, level1.asum(y));
    assertEquals(1, level1.iamax(y));
    assertEquals(2, level1.iamin(y));
    assertBecomes(y, z -> level1.axpy(2, 10, x, z), 13, 16, 1);
    assertBecomes(y, z -> level1.scal(2, 2, z), 6, -8, 1);
    assertBecomes(upper, z -> level1.axpy(4, 1, band, z), 11, 2, 11, 8);
    assertBecomes(x, z -> level1.swap(vector(5, 6), z), 5, 6);
    INDArray other = vector(10, 20);
    level1.rot(2, x, other, 0.5, 2);
    assertValues(x, 20.5, 41);
    assertValues(other, 3, 6);
  }

  @Test
  void level1WritesThroughViews() {
    INDArray parent = Nd4j.zeros(DataType.DOUBLE, 2, 3);
    level1.copy(vector(1, 2, 3, 4), parent.get(NDArrayIndex.all(), NDArrayIndex.interval(1, 3)));
    assertValues(parent, 0, 1, 2, 0, 3, 4);
  }

  @Test
  void level2Products() {
    assertBecomes(x, y -> level2.gemv('c', 'N', 2, upper, x, 1, y), 9, 36);
    assertBecomes(x, y -> level2.gbmv('c', 'T', 0, 1, 1, band, x, 0, y), 2, 9);
    assertBecomes(x, y -> level2.symv('c', 'U', 1, upper, x, 1, y), 5, 11);
    assertBecomes(x, y -> level2.sbmv('c', 'U', 1, band, x, 1, y), 5, 11);
    assertBecomes(x, y -> level2.spmv('c', 'U', 1, packed, x, 1, y), 5, 11);
    assertBecomes(x, y -> level2.trmv('c', 'U', 'N', 'N', upper, y), 4, 8);
    assertBecomes(x, y -> level2.tbmv('c', 'U', 'T', 'N', band, y), 2, 9);
    assertBecomes(x, y -> level2.tpmv('c', 'U', 'N', 'U', packed, y), 3, 2);
    assertBecomes(vector(4, 8), y -> level2.trsv('c', 'U', 'N', 'N', upper, y), 1, 2);
    assertBecomes(vector(2, 9), y -> level2.tbsv('c', 'U', 'T', 'N', band, y), 1, 2);
    assertBecomes(vector(3, 2), y -> level2.tpsv('c', 'U', 'N', 'U', packed, y), 1, 2);
  }

  @Test
  void level2Updates() {
    assertBecomes(upper, a -> level2.ger('c', 1, x, vector(10, 100), a), 12, 101, 29, 204);
    assertBecomes(upper, a -> level2.syr('c', 'U', 2, 10, x, a), 12, 21, 9, 44);
    assertBecomes(packed, a -> level2.spr('c', 'U', 10, x, a), 12, 21, 44);
    assertBecomes(upper, a -> level2.syr2('c', 'L', 1, x, vector(10, 0), a), 22, 1, 29, 4);
    assertBecomes(packed, a -> level2.spr2('c', 'L', 1, x, vector(10, 0), a), 22, 21, 4);
  }

  @Test
  void level3() {
    INDArray b = matrix(2, 1, 2, 3, 4);
    assertBecomes(b, c -> level3.symm('c', 'R', 'U', 1, upper, b, 1, c), 5, 11, 13, 23);
    assertBecomes(b, c -> level3.syrk('c', 'L', 'T', 1, b, 0, c), 10, 2, 14, 20);
    assertBecomes(b, c -> level3.syr2k('c', 'U', 'N', 1, b, matrix(2, 1, 0, 0, 1), 1, c), 3, 7, 3, 12);
    assertBecomes(b, c -> level3.trmm('c', 'R', 'U', 'N', 'N', 2, upper, c, null), 4, 18, 12, 38);
    assertBecomes(matrix(2, 5, 8, 12, 16), c -> level3.trsm('c', 'L', 'U', 'N', 'N', 1, upper, c), 1, 2, 3, 4);
    assertFails("letters", () -> level3.trsm('c', 'X', 'U', 'N', 'N', 1, upper, b));
  }

  /** Large enough for OpenBLAS's threaded routines, which have overflowed Java's stacks elsewhere. */
  @Test
  void lapackFactorsLargeViews() {
    INDArray original = Nd4j.rand(DataType.DOUBLE, 500, 501).get(NDArrayIndex.all(), NDArrayIndex.interval(1, 501));
    INDArray factors = original.dup();
    INDArray pivots = lapack.getrf(factors);
    INDArray rebuilt = lapack.getPFactor(500, pivots)
                           .castTo(DataType.FLOAT)
                           .mmul(lapack.getLFactor(factors))
                           .mmul(lapack.getUFactor(factors));
    assertTrue(rebuilt.castTo(DataType.DOUBLE).equalsWithEps(original, 1e-3));
    assertTrue(pivots.maxNumber().intValue() <= 500);

    INDArray r = Nd4j.create(DataType.DOUBLE, 500, 500);
    INDArray expected = original.dup();
    lapack.geqrf(original, r);
    assertTrue(original.mmul(r).equalsWithEps(expected, 1e-9));
    assertFails("not positive definite", () -> lapack.potrf(matrix(2, 1, 2, 2, 1), true));
  }
}
