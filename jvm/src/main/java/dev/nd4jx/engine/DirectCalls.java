package dev.nd4jx.engine;

import java.lang.ref.Reference;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * INDArray's commonest methods with no op object, whose construction costs several times as much as a small op. The
 * caller has seen that {@link #areAllowed} holds, and that no array is compressed, empty or out of its workspace.
 */
public final class DirectCalls {
  /** In the order of the legacy scalar ops' numbers. */
  public enum Arithmetic {
    ADD("add"),
    SUBTRACT("subtract"),
    MULTIPLY("multiply"),
    DIVIDE("divide"),
    REVERSE_DIVIDE("reversedivide"),
    REVERSE_SUBTRACT("reversesubtract");

    private final long hash;

    Arithmetic(String name) {
      hash = hashOf(name);
    }
  }

  public enum Reduction {
    SUM(Family.REDUCE_SAME, 0),
    MAX(Family.REDUCE_SAME, 1),
    MIN(Family.REDUCE_SAME, 2),
    MEAN(Family.REDUCE_FLOAT, 0),
    VARIANCE(Family.SUMMARY_STATS, 0),
    DEVIATION(Family.SUMMARY_STATS, 1),
    ARG_MAX(Family.INDEX_REDUCE, 0);

    private final Family family;
    private final int number;

    Reduction(Family family, int number) {
      this.family = family;
      this.number = number;
    }
  }

  private static final long MATMUL = hashOf("matmul");
  private static final int ASSIGN = 0;
  private static final long[] FLOAT_SCALAR = {0, ShapeInfos.flags(DataType.FLOAT, false), 1, 'c'};
  private static final long[] DOUBLE_SCALAR = {0, ShapeInfos.flags(DataType.DOUBLE, false), 1, 'c'};

  private DirectCalls() {}

  private static long hashOf(String name) {
    return Nd4j.getExecutioner().getCustomOperations().get(name).getHash();
  }

  /** The profiler's hooks need an op object. */
  public static boolean areAllowed() {
    return !((LegacyExecutioner) Nd4j.getExecutioner()).isProfiled();
  }

  public static void apply(Arithmetic op, INDArray x, INDArray y, INDArray z) {
    runNamed(op.hash, x, y, z);
  }

  /** For FLOAT and DOUBLE arrays in host memory, since the number travels in the frame. */
  public static void apply(Arithmetic op, INDArray x, double y, INDArray z) {
    boolean isFloat = x.dataType() == DataType.FLOAT;
    CallFrame frame = CallFrame.open(Family.CALL_BYTES, CallFrame.wordsFor(x) + CallFrame.wordsFor(z) + 8);
    frame.clear(Family.CALL_BYTES);
    frame.putInt(0, Family.SCALAR.ordinal());
    frame.putInt(4, op.ordinal());
    frame.putArray(8, x, false);
    int value = frame.append(Double.BYTES);
    if (isFloat) {
      frame.putInt(value, Float.floatToRawIntBits((float) y));
    } else {
      frame.putDouble(value, y);
    }
    frame.putLong(32, frame.address(value));
    frame.putLong(40, frame.appendWords(isFloat ? FLOAT_SCALAR : DOUBLE_SCALAR));
    frame.putArray(56, z, true);
    int status = Engine.runLegacy(frame.address(0));
    Reference.reachabilityFence(x);
    Reference.reachabilityFence(z);
    frame.finish(status, null);
  }

  public static void multiplyMatrices(INDArray a, INDArray b, INDArray product) {
    runNamed(MATMUL, a, b, product);
  }

  public static void assign(INDArray target, INDArray source) {
    Family.TRANSFORM_ANY.run(ASSIGN, source, null, target, null, null, false, null);
  }

  /** From an array of the engine's own. */
  static void assign(INDArray target, long source, long sourceShapeInfo) {
    CallFrame frame = CallFrame.open(Family.CALL_BYTES, CallFrame.wordsFor(target));
    frame.clear(Family.CALL_BYTES);
    frame.putInt(0, Family.TRANSFORM_ANY.ordinal());
    frame.putLong(8, source);
    frame.putLong(16, sourceShapeInfo);
    frame.putArray(56, target, true);
    int status = Engine.runLegacy(frame.address(0));
    Reference.reachabilityFence(target);
    frame.finish(status, null);
  }

  public static void reduce(Reduction op, INDArray x, int[] axes, boolean biasCorrected, INDArray z) {
    op.family.run(op.number, x, null, z, axes, null, biasCorrected, null);
  }

  private static void runNamed(long hash, INDArray x, INDArray y, INDArray z) {
    CallFrame frame =
        CallFrame.open(NamedCall.CALL_BYTES, CallFrame.wordsFor(x) + CallFrame.wordsFor(y) + CallFrame.wordsFor(z));
    frame.clear(NamedCall.CALL_BYTES);
    int inputs = frame.putList(0, 2, CallFrame.ARRAY_BYTES);
    frame.putArray(inputs, x, false);
    frame.putArray(inputs + CallFrame.ARRAY_BYTES, y, false);
    frame.putArray(frame.putList(16, 1, CallFrame.ARRAY_BYTES), z, true);
    int status = Engine.runOp(hash, frame.address(0));
    Reference.reachabilityFence(x);
    Reference.reachabilityFence(y);
    Reference.reachabilityFence(z);
    frame.finish(status, null);
  }
}
