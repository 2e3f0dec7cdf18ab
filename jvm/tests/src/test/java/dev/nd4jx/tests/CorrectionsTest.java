package dev.nd4jx.tests;

import static dev.nd4jx.tests.Checks.assertFails;
import static dev.nd4jx.tests.Checks.assertValues;
import static dev.nd4jx.tests.Checks.matrix;
import static dev.nd4jx.tests.Checks.vector;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce3.EqualsWithEps;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.Eps;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.BinaryMinimalRelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.BinaryRelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.RelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.PowPairwise;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.bool.Not;
import org.nd4j.linalg.api.ops.random.impl.Choice;
import org.nd4j.linalg.api.ops.random.impl.GaussianDistribution;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** The right values where stock-differences.txt has stock wrong, and the engine's tests cannot show it. */
class CorrectionsTest {
  private static INDArray bools() {
    return Nd4j.create(DataType.BOOL, 2);
  }

  @Test
  void classesRunTheOpTheyMean() {
    assertValues(Nd4j.exec(new RelativeError(vector(1, 0), vector(3, 0))), 0.5, 0);
    assertValues(Nd4j.exec(new BinaryRelativeError(vector(1, 9), vector(3, 11), 0.25)), 1, 0);
    assertValues(Nd4j.exec(new BinaryMinimalRelativeError(vector(1, 10), vector(3, 30), 0.25, 5)), 0, 1);
    assertValues(Nd4j.exec(new Eps(vector(1, 2), vector(1, 3), bools())), 1, 0);
    assertValues(Nd4j.exec(new Not(vector(1, 2), vector(1, 3), bools(), 0)), 0, 1);
    assertValues(Transforms.stabilize(vector(1, 100), 2), 1, 3.79297773665 / 2);
    assertValues(Nd4j.exec(new EqualsWithEps(vector(0, 0), vector(0.1, 0.5), false, 0.25)), 1);
    assertFails("unknown", () -> Nd4j.exec(new PowPairwise(vector(1, 2))));
  }

  @Test
  void narrowTypesReduceWithoutWrapping() {
    INDArray bytes = vector(30, 40).castTo(DataType.UINT8);
    assertValues(bytes.norm2(), 50);
    assertValues(Nd4j.scalar(Transforms.manhattanDistance(bytes, bytes.add(1))), 2);
    assertValues(vector(1, 2).castTo(DataType.INT32).entropy(), -2 * Math.log(2));
    assertValues(vector(1024, 1024, 1.0 / 1024).castTo(DataType.HALF).prod(), 1024);
  }

  @Test
  void layoutsDoNotChangeResults() {
    INDArray parent = Nd4j.zeros(DataType.DOUBLE, 2, 3);
    Nd4j.exec(new GaussianDistribution(parent.getColumn(1), 5, 0));
    assertValues(parent, 0, 5, 0, 0, 5, 0);
    assertValues(Nd4j.exec(new Choice(matrix(2, 1, 2, 3, 4), matrix(2, 0, 1, 0, 0).dup('f'), vector(0, 0))), 2, 2);
    assertValues(Nd4j.createNpyFromByteArray(Nd4j.toNpyByteArray(matrix(2, 1, 2, 3, 4).dup('f'))), 1, 2, 3, 4);
    assertValues(Nd4j.createNpyFromByteArray(Nd4j.toNpyByteArray(matrix(2, 1, 2, 3, 4).getColumn(1))), 2, 4);
  }

  @Test
  void scalarsSpreadAndReducedAxesGo() {
    assertValues(vector(1, 2).assign(Nd4j.scalar(7.0)), 7, 7);
    assertValues(vector(0.5, 1.5).putWhereWithMask(Nd4j.createFromArray(false, true), 7), 0.5, 7);
    assertArrayEquals(new long[] {2}, matrix(1, 1, 2).var(0).shape());
    assertValues(matrix(1, 3, -4).norm2(0), 3, 4);
  }
}
