package dev.nd4jx.engine;

import java.lang.ref.Reference;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.rng.Random;

/** The families of legacy ops, in the order of Nd4jFamily. */
public enum Family {
  TRANSFORM_SAME,
  TRANSFORM_FLOAT,
  TRANSFORM_STRICT,
  TRANSFORM_BOOL,
  TRANSFORM_ANY,
  SCALAR,
  SCALAR_BOOL,
  SCALAR_TAD,
  SCALAR_BOOL_TAD,
  PAIRWISE,
  PAIRWISE_BOOL,
  BROADCAST,
  BROADCAST_BOOL,
  REDUCE_FLOAT,
  REDUCE_SAME,
  REDUCE_BOOL,
  REDUCE_LONG,
  REDUCE3,
  REDUCE3_ALL,
  INDEX_REDUCE,
  SUMMARY_STATS,
  RANDOM;

  static final int CALL_BYTES = 128;
  private static final int[] NO_AXES = {};
  private static final Object[] NO_PARAMETERS = {};

  /** Runs an op of this family. All but z may be null, and parameters that are not numbers count as 0. */
  void run(int op, INDArray x, INDArray y, INDArray z, int[] axes, Object[] parameters, boolean biasCorrected,
      Random random) {
    if (axes == null) axes = NO_AXES;
    if (parameters == null) parameters = NO_PARAMETERS;
    long words = CallFrame.wordsFor(x) + CallFrame.wordsFor(y) + CallFrame.wordsFor(z);
    CallFrame frame = CallFrame.open(CALL_BYTES, words + axes.length + parameters.length);
    frame.putInt(0, ordinal());
    frame.putInt(4, op);
    frame.putArray(8, x, false);
    frame.putArray(32, y, false);
    frame.putArray(56, z, true);
    int at = frame.putList(80, axes.length, Long.BYTES);
    for (int i = 0; i < axes.length; i++) frame.putLong(at + i * Long.BYTES, axes[i]);
    at = frame.putList(96, parameters.length, Double.BYTES);
    for (int i = 0; i < parameters.length; i++) {
      frame.putDouble(
          at + i * Double.BYTES, parameters[i] instanceof Number ? ((Number) parameters[i]).doubleValue() : 0);
    }
    frame.putBoolean(112, biasCorrected);
    frame.putRandom(120, random);

    int status = Engine.runLegacy(frame.address(0));
    Reference.reachabilityFence(x);
    Reference.reachabilityFence(y);
    Reference.reachabilityFence(z);
    frame.finish(status, random);
  }
}
