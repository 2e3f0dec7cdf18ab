package dev.nd4jx.engine;

import java.lang.reflect.Field;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.api.ops.executioner.DefaultOpExecutioner;
import org.nd4j.linalg.api.ops.impl.reduce3.EqualsWithEps;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.Eps;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.BinaryMinimalRelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.BinaryRelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.RelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Stabilize;
import org.nd4j.linalg.api.ops.random.BaseRandomOp;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;
import org.nd4j.rng.NativeRandom;

/** Turns ND4J's numbered ops into engine calls. With a context, the operands are the context's. */
public abstract class LegacyExecutioner extends DefaultOpExecutioner {
  /** Enough stack frames to reach the caller of exec. */
  private static final int CALLER_DEPTH = 8;

  @Override
  public INDArray exec(Op op) {
    return exec(op, null);
  }

  @Override
  public INDArray exec(ScalarOp op) {
    return exec(op, (OpContext) null);
  }

  @Override
  public INDArray exec(BroadcastOp op) {
    return exec(op, (OpContext) null);
  }

  @Override
  public INDArray exec(ReduceOp op) {
    return exec(op, (OpContext) null);
  }

  @Override
  public INDArray exec(Variance op) {
    return exec(op, (OpContext) null);
  }

  @Override
  public INDArray exec(IndexAccumulation op) {
    return exec(op, (OpContext) null);
  }

  @Override
  public INDArray exec(RandomOp op, Random random) {
    return run(op, null, random);
  }

  @Override
  public INDArray exec(Op op, OpContext context) {
    return run(op, context, null);
  }

  private INDArray run(Op op, OpContext context, Random random) {
    checkForCompression(op);
    boolean profiled = isProfiled();
    long start = profiled ? profilingConfigurableHookIn(op) : 0;
    if (!profiled) {
      checkScope(op.opName(), op.x());
      checkScope(op.opName(), op.y());
      checkScope(op.opName(), op.z());
    }
    if (op instanceof ScalarOp) {
      scalar((ScalarOp) op, context);
    } else if (op instanceof TransformOp) {
      transform((TransformOp) op, context);
    } else if (op instanceof ReduceOp) {
      reduce((ReduceOp) op, context);
    } else if (op instanceof BroadcastOp) {
      broadcast((BroadcastOp) op, context);
    } else if (op instanceof IndexAccumulation) {
      indexReduce((IndexAccumulation) op, context);
    } else if (op instanceof RandomOp) {
      fill(op, context, random != null ? random : Nd4j.getRandom());
    } else {
      throw unsupported(op);
    }
    if (profiled) profilingConfigurableHookOut(op, context, start);
    return getZ(op, context);
  }

  /** By default the profiler's hooks only check workspaces, but they also read the clock, which a small op notices. */
  boolean isProfiled() {
    ProfilerConfig config = OpProfiler.getInstance().getConfig();
    return config == null || !config.isCheckWorkspaces() || config.isCheckForNAN() || config.isCheckForINF()
        || config.isStackTrace() || config.isCheckElapsedTime() || config.isNotOptimalTAD()
        || config.isNativeStatistics() || isVerbose();
  }

  void checkScope(String opName, INDArray array) {
    if (array != null && array.data() != null && array.data().getParentWorkspace() != null)
      checkWorkspace(opName, array);
  }

  private void scalar(ScalarOp op, OpContext context) {
    INDArray x = requireX(op, context);
    boolean compares = op.getOpType() == Op.Type.SCALAR_BOOL;
    if (getZ(op, context) == null) {
      setZ(compares ? Nd4j.createUninitialized(DataType.BOOL, x.shape()) : x.ulike(), op, context);
    }
    if (op.dimensions() == null) {
      call(compares ? Family.SCALAR_BOOL : Family.SCALAR, op, x, op.scalar(), getZ(op, context), null);
    } else {
      call(compares ? Family.SCALAR_BOOL_TAD : Family.SCALAR_TAD, op, x, getY(op, context), getZ(op, context),
          op.dimensions().toIntVector());
    }
  }

  private void transform(TransformOp op, OpContext context) {
    INDArray x = requireX(op, context);
    INDArray y = op instanceof Eps && isInLineSearch() ? null : getY(op, context);
    if (getZ(op, context) == null) {
      setZ(
          Nd4j.createUninitialized(context != null ? op.resultType(context) : op.resultType(), x.shape()), op, context);
    }
    op.validateDataTypes(context, false);
    Family family = y == null ? transformFamily(op) : pairwiseFamily(op);
    family.run(y == null ? op.opNum() : pairwiseNumber(op), x, y, getZ(op, context), null, parameters(op), false, null);
  }

  /**
   * DL4J's line search has its test backwards: it gives up unless Eps finds every parameter unchanged. It works only
   * because stock drops y, and so runs IsFinite.
   */
  private static boolean isInLineSearch() {
    return StackWalker.getInstance().walk(
        frames -> frames.limit(CALLER_DEPTH).anyMatch(frame -> frame.getClassName().endsWith(".BackTrackLineSearch")));
  }

  private static Family transformFamily(TransformOp op) {
    switch (op.getOpType()) {
      case TRANSFORM_SAME: return Family.TRANSFORM_SAME;
      case TRANSFORM_FLOAT: return Family.TRANSFORM_FLOAT;
      case TRANSFORM_STRICT: return Family.TRANSFORM_STRICT;
      case TRANSFORM_BOOL: return Family.TRANSFORM_BOOL;
      case TRANSFORM_ANY: return Family.TRANSFORM_ANY;
      default: throw unsupported(op);
    }
  }

  private static Family pairwiseFamily(TransformOp op) {
    Op.Type type = op.getOpType();
    return type == Op.Type.TRANSFORM_BOOL || type == Op.Type.PAIRWISE_BOOL ? Family.PAIRWISE_BOOL : Family.PAIRWISE;
  }

  /** These three classes give the number of the op two further on. */
  private static int pairwiseNumber(Op op) {
    boolean isShifted =
        op instanceof RelativeError || op instanceof BinaryRelativeError || op instanceof BinaryMinimalRelativeError;
    return isShifted ? op.opNum() - 2 : op.opNum();
  }

  /** Two classes can keep a parameter in a field that has no getter, and send none. */
  private static Object[] parameters(Op op) {
    Object[] given = op.extraArgs();
    if (op instanceof Stabilize) return new Object[] {field(op, Stabilize.class, "k")};
    if (op instanceof EqualsWithEps && (given == null || given.length < 3)) {
      return new Object[] {0, 0, field(op, EqualsWithEps.class, "eps")};
    }
    return given;
  }

  private static Object field(Op op, Class<?> type, String name) {
    try {
      Field field = type.getDeclaredField(name);
      field.setAccessible(true);
      return field.get(op);
    } catch (ReflectiveOperationException cause) {
      throw new ND4JIllegalStateException(op.opName() + ": cannot read " + name, cause);
    }
  }

  private void broadcast(BroadcastOp op, OpContext context) {
    if (context == null) op.validateDataTypes(false);
    call(op.getOpType() == Op.Type.BROADCAST_BOOL ? Family.BROADCAST_BOOL : Family.BROADCAST, op, requireX(op, context),
        getY(op, context), getZ(op, context), op.dimensions().toIntVector());
  }

  private void reduce(ReduceOp op, OpContext context) {
    INDArray x = requireX(op, context);
    INDArray z = getZ(op, context);
    op.validateDataTypes(context);
    if (op instanceof BaseReduceOp && ((BaseReduceOp) op).isEmptyReduce()) {
      // The TensorFlow importer offers a z of the shape that reducing every axis would give.
      boolean needsResult = z == null || (z.length() == 1 && x.length() != 1);
      setZ(needsResult ? x.dup() : z.assign(x), op, context);
      return;
    }
    Family family = reduceFamily(op);
    // For the other families, a second input holds the axes.
    INDArray y = op.getOpType() == Op.Type.REDUCE3 ? getY(op, context) : null;
    INDArray longer = y != null && y.length() > x.length() && family == Family.REDUCE3 ? y : x;
    int[] axes = axesOf(op.dimensions(), longer);
    if (z == null || z == x) {
      long[] shape = family == Family.REDUCE3_ALL && y != null
          ? new long[] {x.tensorsAlongDimension(axes), y.tensorsAlongDimension(axes)}
          : Shape.reductionShape(longer, axes, true, op.isKeepDims());
      z = Nd4j.createUninitialized(context != null ? op.resultType(context) : op.resultType(), shape);
      setZ(z, op, context);
    }
    boolean biasCorrected = op instanceof Variance && ((Variance) op).isBiasCorrected();
    family.run(op.opNum(), x, y, z, axes, parameters(op), biasCorrected, null);
  }

  private static Family reduceFamily(ReduceOp op) {
    if (op instanceof Variance) return Family.SUMMARY_STATS;
    switch (op.getOpType()) {
      case REDUCE_FLOAT: return Family.REDUCE_FLOAT;
      case REDUCE_SAME: return Family.REDUCE_SAME;
      case REDUCE_BOOL: return Family.REDUCE_BOOL;
      case REDUCE_LONG: return Family.REDUCE_LONG;
      case REDUCE3: return op.isComplexAccumulation() ? Family.REDUCE3_ALL : Family.REDUCE3;
      default: throw unsupported(op);
    }
  }

  private void indexReduce(IndexAccumulation op, OpContext context) {
    INDArray x = requireX(op, context);
    int[] axes = axesOf(op.dimensions(), x);
    if (getZ(op, context) == null || getZ(op, context) == x) {
      setZ(Nd4j.createUninitialized(DataType.INT64, Shape.reductionShape(x, axes, true, op.isKeepDims())), op, context);
    }
    call(Family.INDEX_REDUCE, op, x, null, getZ(op, context), axes);
  }

  private void fill(Op op, OpContext context, Random random) {
    if (!(random instanceof NativeRandom)) {
      throw new IllegalStateException(op.opName() + " needs a generator from Nd4j.getRandomFactory(), not " + random);
    }
    INDArray x = getX(op, context);
    INDArray y = x == null ? null : getY(op, context);
    INDArray z = getZ(op, context);
    if (x == null && op instanceof BaseRandomOp && ((BaseRandomOp) op).isTripleArgRngOp()) {
      x = z;
      y = z;
    }
    Family.RANDOM.run(op.opNum(), x, y, z, null, op.extraArgs(), false, random);
  }

  private static void call(Family family, Op op, INDArray x, INDArray y, INDArray z, int[] axes) {
    family.run(op.opNum(), x, y, z, axes, op.extraArgs(), false, null);
  }

  private static int[] axesOf(INDArray dimensions, INDArray x) {
    return Shape.normalizeAxis(x.rank(), dimensions == null ? null : dimensions.toIntVector());
  }

  private INDArray requireX(Op op, OpContext context) {
    INDArray x = getX(op, context);
    if (x == null) throw new ND4JIllegalStateException(op.opName() + ": x is null");
    return x;
  }

  private static RuntimeException unsupported(Op op) {
    return new UnsupportedOperationException(
        op.getClass().getName() + " is in no family of ops that fits its operands");
  }
}
