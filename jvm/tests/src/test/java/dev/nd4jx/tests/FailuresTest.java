package dev.nd4jx.tests;

import static dev.nd4jx.tests.Checks.assertFails;
import static dev.nd4jx.tests.Checks.assertValues;
import static dev.nd4jx.tests.Checks.matrix;
import static dev.nd4jx.tests.Checks.vector;

import java.io.File;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.nativeblas.NativeOpsHolder;

/** Bad calls, many of which kill or corrupt a JVM on stock. */
class FailuresTest {
  @Test
  void opsNameTheCause() {
    assertFails("matmul",
        () -> Nd4j.exec(new DynamicCustomOp("matmul", new INDArray[] {Nd4j.ones(2, 3), Nd4j.ones(2, 3)}, null)));
    assertFails("Assign", () -> Nd4j.ones(3).assign(Nd4j.ones(1000)));
    assertFails("no_such_op", () -> Nd4j.exec(new DynamicCustomOp("no_such_op", new INDArray[0], null)));
  }

  @Test
  void callsThatTheClientDoesNotCheckThrowToo() {
    assertFails("missing.npy", () -> Nd4j.createFromNpyFile(new File("missing.npy")));
    assertFails(
        "missing.bin", () -> NativeOpsHolder.getInstance().getDeviceNativeOps().mmapFile(null, "missing.bin", 8));
    assertFails("sort", () -> Nd4j.sort(Nd4j.create("b", "a"), true));
  }

  @Test
  void shapesPastTheirBufferAreRefused() {
    INDArray tooLong = Nd4j.create(vector(1, 2).data(), new long[] {1 << 28}, new long[] {1}, 0, 'c');
    INDArray backwards = Nd4j.create(vector(1, 2).data(), new long[] {2}, new long[] {-(1 << 28)}, 0, 'c');
    for (INDArray array : new INDArray[] {tooLong, backwards}) {
      assertFails("buffer", () -> array.addi(1));
      assertFails("buffer", () -> array.addi(array));
      assertFails("buffer", () -> array.sumNumber());
      assertFails("buffer", () -> Nd4j.sort(array, true));
      assertFails("buffer", () -> Nd4j.shuffle(array, 0));
      assertFails("buffer", () -> Nd4j.getExecutioner().inspectArray(array));
    }
    assertFails("does not fit", () -> Nd4j.createBuffer(vector(1, 2).data(), 1, 5));
    assertFails("ByteBuffer", () -> Nd4j.createBuffer(ByteBuffer.allocateDirect(8), DataType.FLOAT, 1 << 24));
    assertFails("cannot hold",
        () -> Nd4j.getNDArrayFactory().convertDataEx(DataTypeEx.DOUBLE, Nd4j.ones(4).data(), DataTypeEx.FLOAT16));
    assertFails(
        "one dtype", () -> Nd4j.accumulate(vector(0, 0), new INDArray[] {vector(1, 2), Nd4j.ones(DataType.INT8, 2)}));
  }

  @Test
  void indicesAndAxesAreChecked() {
    INDArray table = matrix(2, 1, 2, 3, 4);
    assertFails("1000000", () -> Nd4j.factory().pullRows(table, 1, new int[] {1_000_000}));
    assertFails("index -5",
        () -> Nd4j.scatterUpdate(ScatterUpdate.UpdateOp.ADD, table, Nd4j.createFromArray(0, -5), table.dup(), 1));
    assertFails("[7]", () -> Nd4j.sort(table, 7, true));
    assertFails("as many elements", () -> table.get(NDArrayIndex.indices(0, 900_000), NDArrayIndex.all()));
    assertValues(table, 1, 2, 3, 4);
  }

  @Test
  void stringIndicesAreChecked() {
    INDArray strings = Nd4j.create("a", "b");
    for (long index : new long[] {-100_000_000, -1, 2}) {
      assertFails("index " + index, () -> strings.getString(index));
      assertFails("index " + index, () -> strings.dup().getString(index));
      assertFails("index " + index,
          () -> Nd4j.exec(new DynamicCustomOp("identity_n", new INDArray[] {strings}, null))[0].getString(index));
    }
  }

  @Test
  void impossibleSizesAreRefused() {
    assertFails("out of memory", () -> Nd4j.create(DataType.FLOAT, 1L << 50));
    assertFails("is invalid", () -> Nd4j.create(DataType.FLOAT, 1L << 32, 1L << 32));
    long[] tooManyAxes = new long[33];
    Arrays.fill(tooManyAxes, 1);
    assertFails("32 axes", () -> Nd4j.create(DataType.FLOAT, tooManyAxes));
  }

  @Test
  void aTruncatedNpyImageIsRefused() {
    byte[] image = Nd4j.toNpyByteArray(Nd4j.ones(1000));
    for (int length : new int[] {4, 20, image.length - 1}) {
      assertFails("not a whole .npy", () -> Nd4j.createNpyFromByteArray(Arrays.copyOf(image, length)));
    }
  }

  @Test
  void viewsOfAClosedArrayThrow() {
    INDArray parent = Nd4j.ones(1000, 1000);
    INDArray view = parent.get(NDArrayIndex.point(5), NDArrayIndex.all());
    parent.close();
    assertFails("close", () -> view.getDouble(3));
    assertFails("close", () -> view.putScalar(3, 1));
    assertFails("close", () -> view.addi(1));
    assertFails("close", () -> Nd4j.sort(view, true));
  }

  @Test
  void integerDivisionByZeroRaisesNoSignal() {
    assertValues(Nd4j.createFromArray(7, Integer.MIN_VALUE).div(Nd4j.createFromArray(0, -1)), 0, Integer.MIN_VALUE);
  }
}
